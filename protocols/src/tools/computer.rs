//! Anthropic's computer-use actions, under their own names.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Arguments, Invocation, Tool, Toolset, check_range, input::Direction};
use crate::{
    Error, Result,
    error::json_name,
    keys::{parse_keys, parse_modifiers},
    limits::{MAX_HOLD_SECONDS, MAX_TIMEOUT_MS},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Screenshot,
    Zoom,
    LeftClick,
    RightClick,
    MiddleClick,
    DoubleClick,
    TripleClick,
    LeftClickDrag,
    MouseMove,
    LeftMouseDown,
    LeftMouseUp,
    Scroll,
    Type,
    Key,
    HoldKey,
    Wait,
    CursorPosition,
}

/// Use the session's mouse and keyboard, and take screenshots. Coordinates are pixels of the last screenshot.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Computer {
    pub action: Action,
    /// [x, y]; by default, where the pointer is
    pub coordinate: Option<Vec<f64>>,
    /// [x, y], where a drag starts
    pub start_coordinate: Option<Vec<f64>>,
    /// What to type; keys such as ctrl+s; or modifiers to hold during a click or a scroll
    pub text: Option<String>,
    /// Modifiers to hold during a click
    pub key: Option<String>,
    /// Keep the typed text out of answers and traces
    pub secret: Option<bool>,
    /// Times to press the keys
    pub repeat: Option<i64>,
    pub scroll_direction: Option<Direction>,
    /// Wheel notches
    pub scroll_amount: Option<i64>,
    /// Seconds to hold or to wait
    pub duration: Option<f64>,
    /// [x1, y1, x2, y2], the corners to zoom in on
    pub region: Option<Vec<f64>>,
}

/// Anthropic's toolset makes a tool of each action. Returns the call of `computer` that a call by such a name means.
pub fn by_action(name: &str, args: &Value, toolsets: &[Toolset]) -> Option<(&'static str, Value)> {
    Action::deserialize(Value::from(name)).ok()?;
    let mut args = if args.is_null() { Default::default() } else { args.as_object()?.clone() };
    args.insert("action".into(), name.into());
    let (tool, args) = ("computer", Value::Object(args));
    // A few are also the names of our own commands, whose other arguments tell them apart.
    let is_meant =
        Tool::named(name).is_err() || (Toolset::Computer.is_on(toolsets) && Invocation::parse(tool, &args).is_ok());
    is_meant.then_some((tool, args))
}

impl Computer {
    pub fn modifiers(&self) -> Vec<String> {
        let given = [&self.text, &self.key].into_iter().flatten();
        given.flat_map(|keys| keys.split(['+', ' '])).filter(|key| !key.is_empty()).map(Into::into).collect()
    }
}

impl Arguments for Computer {
    type Answer = Delegated;

    fn check(&self) -> Result<()> {
        for (name, point) in [("coordinate", &self.coordinate), ("start_coordinate", &self.start_coordinate)] {
            if point.as_ref().is_some_and(|point| point.len() != 2) {
                return Err(Error::invalid(format!("{name} is not a point"), "Give [x, y]."));
            }
        }
        let needs = |name: &str, is_given: bool| match is_given {
            true => Ok(()),
            false => Err(Error::invalid(format!("{} needs {name}", json_name(self.action)), "Give it.")),
        };
        let duration = |most: u64| {
            needs("duration", self.duration.is_some())
                .and_then(|()| check_range("duration", self.duration, 0.0, most as f64))
        };
        match self.action {
            Action::Screenshot | Action::CursorPosition | Action::LeftMouseDown | Action::LeftMouseUp => Ok(()),
            Action::Zoom => needs(
                "region, as [x1, y1, x2, y2] with x1 < x2 and y1 < y2",
                matches!(self.region.as_deref(), Some([a, b, c, d]) if a < c && b < d),
            ),
            Action::Type | Action::Key => needs("text", self.text.is_some()),
            Action::HoldKey => {
                needs("text", self.text.is_some())?;
                parse_keys(self.text.as_deref().unwrap_or_default()).and_then(|_| duration(MAX_HOLD_SECONDS))
            }
            Action::Wait => duration(MAX_TIMEOUT_MS / 1000),
            action => {
                needs(
                    "coordinate",
                    self.coordinate.is_some() || !matches!(action, Action::MouseMove | Action::LeftClickDrag),
                )?;
                needs("scroll_direction", self.scroll_direction.is_some() || action != Action::Scroll)?;
                parse_modifiers(&self.modifiers()).map(drop)
            }
        }
    }
}

/// It also has the keys of the tool that does the action; for `cursor_position`, `x` and `y`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Delegated {
    #[serde(flatten)]
    pub own: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<serde_json::Value>,
}
