//! Windows and screenshots.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_range, check_target, session::check_name};
use crate::{Error, Level, Point, Result, element::Element, limits::MAX_SCREEN, window::WindowInfo};

/// List the windows, topmost first.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ListWindows {}

impl Arguments for ListWindows {
    type Answer = Windows;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Windows {
    pub windows: Vec<WindowInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum WindowAction {
    Focus,
    Move,
    Resize,
    Minimize,
    Maximize,
    Fullscreen,
    Restore,
    Close,
}

/// Focus, arrange or close a window.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Window {
    /// An id (w3), title or app id
    pub window: String,
    pub action: WindowAction,
    pub x: Option<i32>,
    pub y: Option<i32>,
    pub width: Option<i32>,
    pub height: Option<i32>,
}

impl Arguments for Window {
    type Answer = Arranged;

    fn check(&self) -> Result<()> {
        check_range("width", self.width, 1, MAX_SCREEN.0 as i32)?;
        check_range("height", self.height, 1, MAX_SCREEN.1 as i32)?;
        let (placed, sized) = (self.x.or(self.y).is_some(), self.width.or(self.height).is_some());
        match self.action {
            WindowAction::Move if !placed => Err(Error::invalid("move needs x or y", "Give the new top left corner.")),
            WindowAction::Resize if !sized => Err(Error::invalid("resize needs width or height", "Give the new size.")),
            WindowAction::Move | WindowAction::Resize => Ok(()),
            _ if placed || sized => {
                Err(Error::invalid("x, y, width and height go with move and resize", "Leave them out."))
            }
            _ => Ok(()),
        }
    }

    fn level(&self) -> Option<Level> {
        (self.action == WindowAction::Close).then_some(Level::L2)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Arranged {
    pub window: WindowInfo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Png,
    Jpeg,
}

/// Take a picture of the screen, a window, an element or a region.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Screenshot {
    /// This window alone, even if covered
    pub window: Option<String>,
    /// A ref or selector
    pub target: Option<String>,
    /// [x, y, width, height]
    pub region: Option<Vec<i32>>,
    /// Shrink to this width
    pub max_width: Option<i64>,
    pub format: Option<Format>,
    /// Draw the pointer
    pub pointer: bool,
    /// Draw refs on the controls
    pub marks: bool,
    /// Draw refs on just these targets, such as agent_lint's findings
    pub mark: Vec<String>,
    /// Also save it under this name
    pub name: Option<String>,
    /// The `computer` tool's: how much to shrink or enlarge it.
    #[serde(skip)]
    pub factor: Option<f64>,
}

impl Arguments for Screenshot {
    type Answer = Captured;

    fn check(&self) -> Result<()> {
        check_target(&self.target)?;
        check_range("max_width", self.max_width, 16, i32::MAX.into())?;
        if let Some(region) = &self.region {
            if !matches!(region[..], [_, _, width, height] if width > 0 && height > 0) {
                return Err(Error::invalid(
                    "region is not a rectangle",
                    "Give [x, y, width, height], with a size above zero.",
                ));
            }
            if self.window.is_some() || self.target.is_some() {
                return Err(Error::invalid("region cannot go with window or target", "Give one of them."));
            }
        }
        self.name.as_deref().map_or(Ok(()), |name| check_name("screenshot", name))
    }
}

/// The picture comes with it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Captured {
    pub image: String,
    pub width: u32,
    pub height: u32,
    pub origin: Point,
    pub image_scale: f64,
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub marks: Option<Vec<Element>>,
}
