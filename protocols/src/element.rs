//! Elements of an app, as callers see them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Rect, error::json_name, role::Role, text::quote_short, window::WindowInfo};

/// `@k3f:e8`: a tag for one run of one session, and a number that stays with its element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ref {
    pub tag: String,
    pub number: u32,
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{}:e{}", self.tag, self.number)
    }
}

impl Serialize for Ref {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema, strum::VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Focused,
    Disabled,
    Checked,
    Mixed,
    Pressed,
    Selected,
    Expanded,
    Collapsed,
    Readonly,
    Required,
    Invalid,
    Modal,
    Password,
    /// Scrolled out of view, or in a closed menu.
    Offscreen,
    /// Read from the window's pixels, and not described by its app.
    FromPixels,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Element {
    #[serde(rename = "ref")]
    #[schemars(with = "String")]
    pub reference: Ref,
    #[schemars(with = "String")]
    pub role: Role,
    pub name: String,
    pub value: Option<String>,
    pub states: Vec<State>,
    pub actions: Vec<String>,
    #[serde(flatten)]
    pub details: Details,
    /// Absent when the toolkit will not say, as for the items of a closed menu.
    pub bounds: Option<Rect>,
    pub window: WindowInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children: Option<Vec<Element>>,
}

/// What takes an app extra questions to tell. Tools that look give it, and actions give it only if their target asks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Details {
    /// The one that the app gives it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    /// How sure the reading of its pixels is, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<f64>,
}

/// What differs between two readings of a window.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ElementChanges {
    pub appeared: Vec<Element>,
    pub changed: Vec<Element>,
    pub gone: Vec<Element>,
    /// How many more there are.
    pub omitted: usize,
    /// How many others have only scrolled into or out of view.
    pub scrolled: usize,
    /// The same in words, with what matters most first.
    #[serde(skip)]
    pub lines: Vec<String>,
}

/// A run of text that is formatted alike. What its app does not tell is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Format {
    pub text: String,
    /// In a spreadsheet, its cell's address.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<String>,
    pub font: Option<String>,
    /// In points.
    pub size: Option<f64>,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikethrough: bool,
    /// `super` or `sub`.
    pub script: Option<String>,
    /// As `#rrggbb`.
    pub color: Option<String>,
    pub background: Option<String>,
    /// `left`, `center`, `right` or `justify`.
    pub align: Option<String>,
}

/// `"Title": Calibri, 44 pt, bold, #000000, center`
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks = [
            (self.bold, "bold"),
            (self.italic, "italic"),
            (self.underline, "underline"),
            (self.strikethrough, "strikethrough"),
        ];
        let mut parts = vec![self.font.clone(), self.size.map(|size| format!("{size} pt"))];
        parts.extend(marks.map(|(is_set, mark)| is_set.then(|| mark.into())));
        parts.extend([self.script.as_ref().map(|it| format!("{it}script")), self.color.clone()]);
        parts.extend([
            self.background.as_ref().filter(|it| *it != "#ffffff").map(|it| format!("on {it}")),
            self.align.clone(),
        ]);
        let cell = self.cell.as_ref().map(|cell| format!("{cell} ")).unwrap_or_default();
        write!(
            f,
            "{cell}{}: {}",
            quote_short(&self.text, 80),
            parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )
    }
}

/// `checkbox "Subscribe" [checked]`
pub fn describe(role: Role, name: &str, value: Option<&str>, states: &[State]) -> String {
    let mut line = role.to_string();
    if !name.is_empty() {
        line = format!("{line} {}", quote_short(name, 160));
    }
    if let Some(value) = value.filter(|value| !value.is_empty()) {
        line = format!("{line} = {}", quote_short(value, 160));
    }
    states.iter().fold(line, |line, state| format!("{line} [{}]", json_name(state)))
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.reference, describe(self.role, &self.name, self.value.as_deref(), &self.states))?;
        let looks_inert = self.role.is_static_text() || matches!(self.role, Role::Generic | Role::Group | Role::Image);
        if looks_inert && !self.actions.is_empty() { f.write_str(" [clickable]") } else { Ok(()) }
    }
}
