//! Windows, as callers see them.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Rect, error::json_name, text::quote_short};

/// Written `w3`. Never reused within a session.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(into = "String", try_from = "String")]
pub struct WindowId(pub u32);

impl fmt::Display for WindowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "w{}", self.0)
    }
}

impl FromStr for WindowId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.strip_prefix('w').and_then(|number| number.parse().ok()).map(Self).ok_or("not a window id")
    }
}

impl From<WindowId> for String {
    fn from(id: WindowId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for WindowId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WindowState {
    Normal,
    Minimized,
    Maximized,
    Fullscreen,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Popup {
    pub bounds: Rect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WindowInfo {
    pub id: WindowId,
    pub title: String,
    pub app_id: String,
    pub pid: Option<u32>,
    pub bounds: Rect,
    pub focused: bool,
    pub state: WindowState,
    pub parent: Option<WindowId>,
    pub x11: bool,
    pub popups: Vec<Popup>,
    /// Its app is not among the allowed ones: it is blanked, unread and takes no input.
    pub excluded: bool,
}

/// A window or a popup, in logical pixels of the screen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// With the shadow.
    pub surface: Rect,
    pub geometry: Rect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frames {
    pub window: Frame,
    /// Outermost first.
    pub popups: Vec<Frame>,
}

impl WindowInfo {
    /// `w3 "Save As"`
    pub fn label(&self) -> String {
        format!("{} {}", self.id, quote_short(&self.title, 80))
    }
}

impl fmt::Display for WindowInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} app={} {}", self.label(), quote_short(&self.app_id, 60), self.bounds)?;
        if let Some(pid) = self.pid {
            write!(f, " pid={pid}")?;
        }
        if let Some(parent) = self.parent {
            write!(f, " parent={parent}")?;
        }
        let state = json_name(self.state);
        let flags = [
            (self.focused, "focused"),
            (self.state != WindowState::Normal, state.as_str()),
            (self.x11, "x11"),
            (self.excluded, "excluded"),
        ];
        for (_, flag) in flags.iter().filter(|(set, _)| *set) {
            write!(f, " [{flag}]")?;
        }
        self.popups.iter().try_for_each(|popup| write!(f, " [popup {}]", popup.bounds))
    }
}
