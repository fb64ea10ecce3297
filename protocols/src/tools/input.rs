//! The pointer and the keyboard.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_range, check_target};
use crate::{
    Error, Level, Point, Result,
    element::Element,
    keys::{parse_key, parse_keys, parse_modifiers},
    limits::{MAX_DRAG_POINTS, MAX_KEY_PRESSES, MAX_SCROLL_NOTCHES, MAX_TYPED_CHARS},
    window::WindowInfo,
};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Place {
    /// A ref or selector; or give x and y
    pub target: Option<String>,
    /// Where to look for target
    pub window: Option<String>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    /// x and y are pixels of this screenshot (i7)
    pub image: Option<String>,
}

impl Place {
    pub fn is_given(&self) -> bool {
        self.target.is_some() || self.x.is_some()
    }

    pub(super) fn check_optional(&self) -> Result<()> {
        check_target(&self.target)?;
        if self.x.is_some() != self.y.is_some() {
            return Err(Error::invalid("x and y go together", "Give both."));
        }
        if self.target.is_some() && self.x.is_some() {
            return Err(Error::invalid("a place is a target or x and y, not both", "Leave one out."));
        }
        if self.window.is_some() && self.x.is_some() {
            return Err(Error::invalid(
                "window goes with target; x and y are pixels of the screen",
                "Leave window out. For pixels of a window's screenshot, give its id as image.",
            ));
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        self.check_optional()?;
        if self.is_given() {
            return Ok(());
        }
        Err(Error::invalid("no place was given", r#"Give a target such as button "Save", or x and y."#))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
    Back,
    Forward,
}

/// Click an element or a point. Returns once the app has handled it, with what changed.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Click {
    #[serde(flatten)]
    pub place: Place,
    pub button: Option<Button>,
    /// 2 for a double click
    pub count: Option<i64>,
    /// ctrl, shift, alt, super
    #[serde(default)]
    pub modifiers: Vec<String>,
}

impl Arguments for Click {
    type Answer = Pointed;

    fn check(&self) -> Result<()> {
        self.place.check()?;
        check_range("count", self.count, 1, 10)?;
        parse_modifiers(&self.modifiers).map(drop)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pointed {
    pub point: Point,
    pub element: Option<Element>,
    pub window: Option<WindowInfo>,
}

/// Move the pointer onto an element or a point.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Hover {
    #[serde(flatten)]
    pub place: Place,
}

impl Arguments for Hover {
    type Answer = Pointed;

    fn check(&self) -> Result<()> {
        self.place.check()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
}

/// Turn the wheel over an element, a point, or else the middle of the window.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Scroll {
    #[serde(flatten)]
    pub place: Place,
    pub direction: Option<Direction>,
    /// Notches; default 3
    pub amount: Option<i64>,
    #[serde(default)]
    pub modifiers: Vec<String>,
}

impl Arguments for Scroll {
    type Answer = Pointed;

    fn check(&self) -> Result<()> {
        self.place.check_optional()?;
        parse_modifiers(&self.modifiers)?;
        check_range("amount", self.amount, 1, MAX_SCROLL_NOTCHES.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Before,
    After,
}

/// Press at one place, move, and release at another.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Drag {
    #[serde(flatten)]
    pub place: Place,
    pub to_target: Option<String>,
    pub to_x: Option<f64>,
    pub to_y: Option<f64>,
    /// Drop it on this side of to_target
    pub position: Option<Side>,
    /// Points to go through: x1, y1, x2, y2…
    #[serde(default)]
    pub path: Vec<f64>,
    pub button: Option<Button>,
    #[serde(default)]
    pub modifiers: Vec<String>,
}

impl Drag {
    pub fn destination(&self) -> Place {
        Place {
            target: self.to_target.clone(),
            window: None,
            x: self.to_x,
            y: self.to_y,
            image: self.place.image.clone(),
        }
    }
}

impl Arguments for Drag {
    type Answer = Dragged;

    fn check(&self) -> Result<()> {
        self.place.check()?;
        check_target(&self.to_target)?;
        if self.destination().check().is_err() {
            return Err(Error::invalid("a drag needs one destination", "Give to_target, or both to_x and to_y."));
        }
        if self.position.is_some() && self.to_target.is_none() {
            return Err(Error::invalid("position goes with to_target", "Give to_target, or leave position out."));
        }
        if !self.path.len().is_multiple_of(2) {
            return Err(Error::invalid("path has an x with no y", "Give pairs, as in [10, 20, 30, 20]."));
        }
        check_range("the number of points in path", Some(self.path.len() / 2), 0, MAX_DRAG_POINTS)?;
        parse_modifiers(&self.modifiers).map(drop)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Dragged {
    #[serde(flatten)]
    pub from: Pointed,
    pub to: Point,
    /// What it was dropped on.
    pub to_element: Option<Element>,
}

/// Type any Unicode text at the caret. To replace a field's text, use agent_set_value.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Type {
    pub text: String,
    /// Focus this first
    pub target: Option<String>,
    pub window: Option<String>,
    /// Then press Enter
    #[serde(default)]
    pub submit: bool,
    /// As it stands: no auto-indent, auto-correct or Enter
    #[serde(default)]
    pub literal: bool,
    /// Keep the text out of answers and traces
    #[serde(default)]
    pub secret: bool,
}

pub(super) fn check_typeable(name: &str, text: &str) -> Result<()> {
    if text.chars().nth(MAX_TYPED_CHARS).is_some() {
        return Err(Error::invalid(
            format!("{name} is longer than {MAX_TYPED_CHARS} characters"),
            "Send it in parts, or set the clipboard and paste it.",
        ));
    }
    match text.chars().position(|c| c.is_control() && !matches!(c, '\n' | '\r' | '\t')) {
        Some(at) => Err(Error::invalid(
            format!("character {} of {name} is a control character, which no key types", at + 1),
            "Take it out, and press keys such as Escape or ctrl+c with agent_key.",
        )),
        None => Ok(()),
    }
}

impl Arguments for Type {
    type Answer = Typed;

    fn check(&self) -> Result<()> {
        check_target(&self.target)?;
        check_typeable("text", &self.text)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Typed {
    pub characters: usize,
    pub element: Option<Element>,
}

/// Press keys or shortcuts.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Keys {
    /// Such as ctrl+s, Enter, or "Tab Tab Enter"
    pub keys: String,
    /// Times to repeat them
    pub count: Option<i64>,
}

impl Arguments for Keys {
    type Answer = Pressed;

    fn check(&self) -> Result<()> {
        check_range("count", self.count, 1, MAX_KEY_PRESSES as i64)?;
        let presses = self.keys.split_whitespace().count() * self.count.unwrap_or(1) as usize;
        check_range("the number of key presses", Some(presses), 0, MAX_KEY_PRESSES)?;
        parse_keys(&self.keys).map(drop)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Pressed {
    pub presses: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HoldState {
    Down,
    Up,
}

/// Hold a key or a pointer button down, or let it up. It is released after 30 s at the latest.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Hold {
    pub key: Option<String>,
    pub button: Option<Button>,
    pub state: HoldState,
}

impl Arguments for Hold {
    type Answer = Holding;

    fn check(&self) -> Result<()> {
        match (&self.key, self.button) {
            (Some(key), None) => parse_key(key).map(drop),
            (None, Some(_)) => Ok(()),
            _ => Err(Error::invalid("hold takes a key or a button", "Give exactly one of them.")),
        }
    }

    fn level(&self) -> Option<Level> {
        self.key.is_some().then_some(Level::L4)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Holding {
    pub state: HoldState,
}
