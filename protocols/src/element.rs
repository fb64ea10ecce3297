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
}

impl ElementChanges {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let mut groups = [("~", &self.changed), ("+", &self.appeared), ("-", &self.gone)];
        if self.appeared.first().is_some_and(|first| matches!(first.role, Role::Dialog | Role::Window)) {
            groups.swap(0, 1);
        }
        for (sign, elements) in groups {
            lines.extend(elements.iter().map(|element| format!("{sign} {element}")));
        }
        if self.omitted > 0 {
            lines.push(format!("… and {} more; take a snapshot to see how things stand", self.omitted));
        }
        lines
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
