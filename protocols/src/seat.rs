//! Plain data that the compositor and the engine share.

use crate::{Rect, window::WindowId};

/// The types of plain text, best first. X11 apps ask for those in capitals.
pub const PLAIN_TEXT: [&str; 5] = ["text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "TEXT", "STRING"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    Clipboard,
    Primary,
}

/// What takes the pointer at some point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hit {
    pub window: Option<WindowId>,
    /// The popup's bounds, if it is one.
    pub popup: Option<Rect>,
    pub excluded: bool,
}

/// A moment to measure drawing from.
#[derive(Clone, Debug, Default)]
pub struct DamageMark {
    /// How many frames had been drawn, and how many windows made.
    pub count: u64,
    pub windows_made: u32,
    /// The areas that were being redrawn all the time.
    pub restless: Vec<Rect>,
    pub ignored: Vec<Rect>,
}

impl DamageMark {
    /// An app may damage this many pixels around what it draws.
    pub const MARGIN: i32 = 8;

    /// Drawing within `area` will not count as a change.
    pub fn ignore(&mut self, area: Rect) {
        self.ignored.push(area.grown_by(Self::MARGIN));
    }
}
