//! Turns a toolkit's positions into screen pixels.
//!
//! On Wayland no toolkit knows where it is on screen. Each reports positions from some origin of its own, and the
//! compositor knows where that origin is.

use std::cell::RefCell;

use aquarium_protocols::{
    Point, Rect,
    window::{Frame, Frames},
};

use super::{Scene, padding::Correction};
use crate::{
    Reach,
    raw::{Coordinates, RawNode},
    toolkit::{PopupOrigin, Profile},
};

/// Where the positions in one part of a tree count from.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    pub coordinates: Coordinates,
    /// The logical screen position of the toolkit's (0,0).
    origin: Point,
    /// The toolkit's units in a logical pixel.
    units: f64,
    /// Which of the window's popups this part is drawn in.
    pub(super) popup: Option<usize>,
    /// By how many screen pixels `origin` may be wrong.
    pub(super) doubt: Point,
}

/// Places the objects of one window.
pub struct Layout {
    pub profile: &'static Profile,
    pub reach: Reach,
    pub(super) screen: Rect,
    pub(super) window_bounds: Rect,
    pub(super) base: Anchor,
    popups: Vec<Frame>,
    pub(super) scale: f64,
    /// The toolkit's positions are those of the screen.
    is_exact: bool,
    used_popups: RefCell<Vec<usize>>,
}

fn size_gap(a: Rect, b: Rect) -> u32 {
    a.width.abs_diff(b.width).max(a.height.abs_diff(b.height))
}

/// Where the toolkit's (0,0) is, given the extents that it reports for the window.
fn frame_origin(Frame { surface, geometry }: Frame, extents: Rect) -> Point {
    let corner = if size_gap(extents, geometry) <= 1 {
        geometry.origin()
    } else if size_gap(extents, surface) <= 1 {
        surface.origin()
    } else {
        // The extents leave out decorations that the toolkit draws: equal borders, and a title bar.
        let border = geometry.width.saturating_sub(extents.width) / 2;
        let title = geometry.height.saturating_sub(extents.height).saturating_sub(border);
        geometry.origin().plus(Point::new(border, title))
    };
    corner.minus(extents.origin())
}

fn scaled_point(point: Point, factor: f64) -> Point {
    Rect::new(point.x, point.y, 0, 0).scaled(factor).origin()
}

impl Layout {
    /// `frame` is the window's own object.
    pub fn new(scene: &Scene, profile: &'static Profile, frame: &RawNode) -> Self {
        let coordinates = profile.placement.coordinates;
        let extents = frame.extents(coordinates).unwrap_or_default();
        let at_corner = Rect::new(0, 0, extents.width, extents.height);
        let alone = || Frames { window: Frame { surface: at_corner, geometry: at_corner }, popups: Vec::new() };
        let Frames { window, popups } = scene.frames.clone().unwrap_or_else(alone);
        let is_exact = scene.frames.is_some() && scene.window.x11 && profile.placement.is_exact_on_x11;
        let misfit = |units: &f64| {
            let logical = extents.scaled(1.0 / units);
            size_gap(logical, window.geometry).min(size_gap(logical, window.surface))
        };
        let units = [1.0, scene.scale, scene.scale.ceil()].into_iter().min_by_key(misfit).unwrap_or(1.0);
        let origin = if is_exact { Point::default() } else { frame_origin(window, extents.scaled(1.0 / units)) };
        Self {
            profile,
            reach: scene.reach,
            screen: scene.screen,
            window_bounds: scene.window.bounds,
            base: Anchor { coordinates, origin, units, popup: None, doubt: Point::default() },
            popups,
            scale: scene.scale,
            is_exact,
            used_popups: RefCell::default(),
        }
    }

    pub(super) fn corrected(&self, anchor: Anchor, Correction { shift, doubt }: Correction) -> Anchor {
        Anchor { origin: anchor.origin.plus(scaled_point(shift, 1.0 / self.scale)), doubt, ..anchor }
    }

    /// The anchor for an embedded toolkit, which counts from the corner of the widget that holds it.
    pub(super) fn embedded_in(&self, anchor: Anchor, coordinates: Coordinates, holder: Rect) -> Anchor {
        Anchor { coordinates, origin: scaled_point(holder.origin(), 1.0 / self.scale), ..anchor }
    }

    fn logical(anchor: Anchor, extents: Rect) -> Rect {
        extents.scaled(1.0 / anchor.units).moved_by(anchor.origin)
    }

    pub fn on_screen(&self, anchor: Anchor, extents: Rect) -> Rect {
        extents.scaled(self.scale / anchor.units).moved_by(scaled_point(anchor.origin, self.scale))
    }

    pub fn in_toolkit_terms(&self, anchor: Anchor, point: Point) -> Point {
        scaled_point(scaled_point(point, 1.0 / self.scale).minus(anchor.origin), anchor.units)
    }

    pub(super) fn popup_bounds(&self, anchor: Anchor) -> Option<Rect> {
        Some(self.popups.get(anchor.popup?)?.geometry.scaled(self.scale))
    }

    /// All that can be seen of the part of the tree that `anchor` is for.
    pub(super) fn room(&self, anchor: Anchor) -> Rect {
        self.popup_bounds(anchor).unwrap_or(self.screen).intersection(self.screen).unwrap_or_default()
    }

    /// Whether the window has a popup in which no object has been placed yet.
    pub fn has_unexplained_popup(&self) -> bool {
        (0..self.popups.len()).any(|index| !self.used_popups.borrow().contains(&index))
    }

    pub(super) fn note_used(&self, anchor: Anchor) {
        let mut used = self.used_popups.borrow_mut();
        if let Some(popup) = anchor.popup.filter(|popup| !used.contains(popup)) {
            used.push(popup);
        }
    }

    /// The anchor for items that count from their popup's surface.
    pub(super) fn on_popup_surface(&self, index: usize) -> Option<Anchor> {
        let origin = self.popups.get(index)?.surface.origin();
        Some(if self.is_exact {
            Anchor { popup: Some(index), ..self.base }
        } else {
            Anchor { coordinates: Coordinates::Window, origin, units: 1.0, popup: Some(index), ..self.base }
        })
    }

    /// The anchor for an object that fills one of the popups, if it does.
    pub(super) fn filled_popup(&self, anchor: Anchor, extents: Rect) -> Option<Anchor> {
        let placement = &self.profile.placement;
        let placed = Self::logical(anchor, extents);
        let misfit = |popup: &Frame| match placement.popup_origin {
            PopupOrigin::Container => size_gap(placed, popup.surface),
            _ => size_gap(placed, popup.geometry).min(size_gap(placed, popup.surface)),
        };
        let mut later = self.popups.iter().enumerate().skip(anchor.popup.map_or(0, |index| index + 1));
        let (index, popup) = later.find(|(index, popup)| {
            misfit(popup) <= placement.popup_slack && !self.used_popups.borrow().contains(index)
        })?;
        // A menu may fit the popup of its submenu too.
        let fits_its_own = |own: &Frame| own.surface.encloses(placed) && misfit(own) <= misfit(popup);
        if placement.popup_origin == PopupOrigin::Window
            && anchor.popup.is_some_and(|it| fits_its_own(&self.popups[it]))
        {
            return None;
        }
        let origin = match placement.popup_origin {
            PopupOrigin::Surface | PopupOrigin::SurfaceOfItems => return self.on_popup_surface(index),
            PopupOrigin::Container => popup.surface.origin().minus(extents.origin()),
            PopupOrigin::Window => anchor.origin.plus(self.slide_of(popup, placed)),
        };
        Some(Anchor { origin, popup: Some(index), doubt: Point::default(), ..anchor })
    }

    /// The anchor for a menu item that spans one of the popups, if it does.
    pub(super) fn spanned_popup(&self, anchor: Anchor, extents: Rect) -> Option<Anchor> {
        const BORDER: i32 = 3;
        let is_spanned = |popup: Rect| popup.encloses(extents) && popup.width - extents.width <= 2 * BORDER;
        let mut later = self.popups.iter().enumerate().skip(anchor.popup.map_or(0, |index| index + 1));
        self.on_popup_surface(later.find(|(_, popup)| is_spanned(popup.surface))?.0)
    }

    /// How far the compositor has slid a popup to keep it on screen, which the toolkit may not know.
    fn slide_of(&self, popup: &Frame, placed: Rect) -> Point {
        let has_shadow = size_gap(placed, popup.surface) < size_gap(placed, popup.geometry);
        let actual = if has_shadow { popup.surface } else { popup.geometry };
        let shown = if placed.height > actual.height { Rect { height: 1, ..placed } } else { placed };
        if self.is_exact || actual.grown_by(1).encloses(shown) {
            return Point::default();
        }
        actual.centre().minus(placed.centre())
    }

    /// The anchor for an option of a page's combo box. Its position is right, but its list has no size to go by.
    pub(super) fn popup_around(&self, anchor: Anchor, extents: Rect) -> Anchor {
        let x = Self::logical(anchor, extents).centre().x;
        let popup = self.popups.iter().rposition(|popup| (popup.geometry.x..popup.geometry.right()).contains(&x));
        Anchor { popup, ..anchor }
    }

    /// A browser may measure a page in device pixels, and the rest of its window in logical ones.
    pub(super) fn in_page(&self, anchor: Anchor, extents: Rect, holder: Rect) -> Anchor {
        let candidates = [anchor.units, self.scale, self.scale.ceil()].map(|units| Anchor { units, ..anchor });
        candidates.into_iter().min_by_key(|it| size_gap(self.on_screen(*it, extents), holder)).unwrap_or(anchor)
    }

    /// Moves an object that is the size of its holder onto that holder.
    pub(super) fn aligned_with_holder(&self, anchor: Anchor, extents: Rect, holder: Rect) -> Anchor {
        let placed = self.on_screen(anchor, extents);
        if size_gap(placed, holder) > 2 {
            return anchor;
        }
        let shift = scaled_point(holder.origin().minus(placed.origin()), 1.0 / self.scale);
        Anchor { origin: anchor.origin.plus(shift), ..anchor }
    }
}
