//! Where an element is on screen.
//!
//! On Wayland no toolkit knows. Each reports positions from some origin of its own, and the
//! compositor knows where that origin is. `docs/toolkits.md` has the table.

use std::cell::RefCell;

use aquarium_compositor::{Frame, Frames};
use aquarium_protocols::{Point, Rect, window::WindowInfo};
use atspi::{CoordType, Role as Raw};

use super::{Toolkit, app::Tops};

/// A popup's own frame and margins make it up to this much larger than the menu or list in it.
const POPUP_SLACK: u32 = 28;
/// A GTK 4 popover reports the size of its surface, apart from a submenu's offset.
const GTK4_POPUP_SLACK: u32 = 6;

/// Turns the toolkit's positions, in one part of a tree, into screen pixels.
#[derive(Clone, Copy)]
pub(super) struct Anchor {
    pub coordinates: CoordType,
    /// The logical screen position of the toolkit's (0,0).
    origin: Point,
    /// The toolkit's units in a logical pixel.
    units: f64,
    /// Which of the window's popups this part is drawn in.
    pub popup: Option<usize>,
}

pub(super) struct Stage {
    pub toolkit: Toolkit,
    pub screen: Rect,
    frames: Frames,
    scale: f64,
    /// On X11, toolkits do know where they are.
    is_exact: bool,
    pub base: Anchor,
    used_popups: RefCell<Vec<usize>>,
}

fn size_gap(a: Rect, b: Rect) -> u32 {
    a.width.abs_diff(b.width).max(a.height.abs_diff(b.height))
}

/// Where the frame's own (0,0) is.
fn frame_origin(frame: Frame, extents: Rect) -> Point {
    let Frame { surface, geometry } = frame;
    let corner = if size_gap(extents, geometry) <= 1 {
        geometry.origin()
    } else if size_gap(extents, surface) <= 1 {
        surface.origin()
    } else {
        // The frame leaves out decorations that the toolkit draws: equal borders, and a title bar.
        let border = geometry.width.saturating_sub(extents.width) / 2;
        let title = geometry.height.saturating_sub(extents.height).saturating_sub(border);
        geometry.origin().plus(Point::new(border, title))
    };
    corner.minus(extents.origin())
}

impl Stage {
    pub fn new(window: &WindowInfo, frames: Frames, scale: f64, screen: Rect, tops: &Tops) -> Self {
        let toolkit = tops.toolkit;
        let is_exact = window.x11 && toolkit != Toolkit::Gtk4;
        let gap =
            |extents: Rect| size_gap(extents, frames.window.geometry).min(size_gap(extents, frames.window.surface));
        let units = [1.0, scale, scale.ceil()]
            .into_iter()
            .min_by_key(|units| gap(tops.extents.scaled(1.0 / units)))
            .unwrap_or(1.0);
        let base = Anchor {
            coordinates: if toolkit == Toolkit::Gtk4 { CoordType::Window } else { CoordType::Screen },
            origin: if is_exact {
                Point::default()
            } else {
                frame_origin(frames.window, tops.extents.scaled(1.0 / units))
            },
            units,
            popup: None,
        };
        Self { toolkit, screen, frames, scale, is_exact, base, used_popups: RefCell::default() }
    }

    fn logical(anchor: Anchor, extents: Rect) -> Rect {
        extents.scaled(1.0 / anchor.units).moved_by(anchor.origin)
    }

    pub fn on_screen(&self, anchor: Anchor, extents: Rect) -> Rect {
        let origin = Rect::new(anchor.origin.x, anchor.origin.y, 0, 0).scaled(self.scale).origin();
        extents.scaled(self.scale / anchor.units).moved_by(origin)
    }

    pub fn in_toolkit_terms(&self, anchor: Anchor, point: Point) -> Point {
        let logical = Rect::new(point.x, point.y, 0, 0).scaled(1.0 / self.scale);
        logical.moved_by(Point::default().minus(anchor.origin)).scaled(anchor.units).origin()
    }

    pub fn popup_bounds(&self, anchor: Anchor) -> Option<Rect> {
        Some(self.frames.popups.get(anchor.popup?)?.geometry.scaled(self.scale))
    }

    /// All that can be seen of the part of the tree that `anchor` is for.
    pub fn room(&self, anchor: Anchor) -> Rect {
        // A GTK 3 popover is a subsurface, which may hang over the window's edge.
        let room = self.popup_bounds(anchor).unwrap_or(self.screen);
        room.intersection(self.screen).unwrap_or_default()
    }

    pub fn has_unexplained_popup(&self) -> bool {
        (0..self.frames.popups.len()).any(|index| !self.used_popups.borrow().contains(&index))
    }

    pub fn note_used(&self, anchor: Anchor) {
        self.used_popups.borrow_mut().extend(anchor.popup);
    }

    pub fn has_gtk3_menus(&self) -> bool {
        matches!(self.toolkit, Toolkit::Gtk3 | Toolkit::LibreOffice)
    }

    /// For the items of a GTK 3 menu, which count from their popup's surface.
    pub fn in_gtk3_popup(&self, index: usize) -> Option<Anchor> {
        let popup = self.frames.popups.get(index)?;
        Some(match self.is_exact {
            true => Anchor { popup: Some(index), ..self.base },
            false => Anchor {
                coordinates: CoordType::Window,
                origin: popup.surface.origin(),
                units: 1.0,
                popup: Some(index),
            },
        })
    }

    /// The anchor for an object that fills one of the popups, if it does.
    pub fn filled_popup(&self, anchor: Anchor, raw: Raw, extents: Rect, may_be_any: bool) -> Option<Anchor> {
        let is_popup_like = may_be_any || matches!(raw, Raw::Menu | Raw::PopupMenu | Raw::ToolTip | Raw::Window);
        let placed = Self::logical(anchor, extents);
        let gap = |popup: &Frame| match self.toolkit {
            Toolkit::Gtk4 => size_gap(placed, popup.surface),
            _ => size_gap(placed, popup.geometry).min(size_gap(placed, popup.surface)),
        };
        let slack = if self.toolkit == Toolkit::Gtk4 { GTK4_POPUP_SLACK } else { POPUP_SLACK };
        let later = self.frames.popups.iter().enumerate().skip(anchor.popup.map_or(0, |index| index + 1));
        let mut unused = later.filter(|(index, popup)| {
            is_popup_like && gap(popup) <= slack && !self.used_popups.borrow().contains(index)
        });
        let (index, popup) = unused.next()?;
        if self.has_gtk3_menus() {
            return self.in_gtk3_popup(index);
        }
        if self.toolkit == Toolkit::Gtk4 {
            return Some(Anchor {
                origin: popup.surface.origin().minus(extents.origin()),
                popup: Some(index),
                ..anchor
            });
        }
        // The toolkit may not know that the compositor slid its popup onto the screen.
        let home = if size_gap(placed, popup.surface) < size_gap(placed, popup.geometry) {
            popup.surface
        } else {
            popup.geometry
        };
        let is_right = self.is_exact
            || home.grown_by(1).encloses(if placed.height > home.height {
                Rect { height: 1, ..placed }
            } else {
                placed
            });
        let shift = if is_right { Point::default() } else { home.centre().minus(placed.centre()) };
        Some(Anchor { origin: anchor.origin.plus(shift), popup: Some(index), ..anchor })
    }

    /// For an option of a page's combo box: its position is right, but its list has no size to go by.
    pub fn popup_around(&self, anchor: Anchor, extents: Rect) -> Anchor {
        let centre = Self::logical(anchor, extents).centre();
        Anchor {
            popup: self
                .frames
                .popups
                .iter()
                .rposition(|popup| (popup.geometry.x..popup.geometry.right()).contains(&centre.x)),
            ..anchor
        }
    }

    /// Chromium gives web content in device pixels, and the rest of its window in logical ones.
    pub fn in_web_document(&self, anchor: Anchor, extents: Rect, holder: Rect) -> Anchor {
        let candidates =
            [anchor, Anchor { units: self.scale, ..anchor }, Anchor { units: self.scale.ceil(), ..anchor }];
        candidates.into_iter().min_by_key(|it| size_gap(self.on_screen(*it, extents), holder)).unwrap_or(anchor)
    }

    /// LibreOffice's own widgets count from the top of the window, as if it had no menu bar.
    pub fn in_office_content(&self, anchor: Anchor, extents: Rect, holder: Rect) -> Anchor {
        let placed = self.on_screen(anchor, extents);
        if self.toolkit != Toolkit::LibreOffice || size_gap(placed, holder) > 2 {
            return anchor;
        }
        let shift = holder.origin().minus(placed.origin());
        Anchor {
            origin: anchor.origin.plus(Rect::new(shift.x, shift.y, 0, 0).scaled(1.0 / self.scale).origin()),
            ..anchor
        }
    }
}
