//! What the pointer has done lately.

use std::cell::Cell;

use aquarium_protocols::{Point, Rect, tools::input::Button};
use tokio::time::Instant;

use crate::time::durations::DOUBLE_CLICK;

/// Toolkits take two clicks within this many logical pixels for a double click. A combo box of Qt ignores the second.
const DOUBLE_CLICK_REACH: f64 = 10.0;

#[derive(Default)]
pub(crate) struct Clicks {
    last: Cell<Option<(Point, Button, Instant)>>,
    /// The plain button that the pointer was last sent to.
    pub last_button: Cell<Option<Rect>>,
}

impl Clicks {
    pub(super) fn note(&self, point: Point, button: Button) {
        self.last.set(Some((point, button, Instant::now())));
    }

    pub(super) fn was_last_at(&self, point: Point) -> bool {
        self.last.get().is_some_and(|(last, ..)| last == point)
    }

    /// Where a click would count as the second of a double click, and until when.
    pub fn double_click_zone(&self, button: Option<Button>, scale: f64) -> Option<(Rect, Instant)> {
        let (point, _, at) =
            self.last.get().filter(|(_, last, at)| Some(*last) == button && at.elapsed() < DOUBLE_CLICK)?;
        Some((Rect::new(point.x, point.y, 1, 1).grown_by((DOUBLE_CLICK_REACH * scale) as i32 - 1), at + DOUBLE_CLICK))
    }
}
