//! Which surface is where. Drawing, hit tests and element positions all read this one account.

use aquarium_protocols::{
    Point, Rect,
    seat::Hit,
    window::{Frame, Frames, WindowId},
};
use smithay::{
    backend::renderer::utils::with_renderer_surface_state,
    desktop::{PopupManager, WindowSurfaceType, utils::under_from_surface_tree},
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    utils::{Logical, Point as SmithayPoint},
    wayland::compositor::get_parent,
};

use super::{SHALLOW, Window, from_smithay, geometry_of, has_buffer};
use crate::{Desktop, xwayland::Overlay};

/// A surface with its subsurfaces, in logical pixels of the screen.
pub(crate) struct Layer {
    pub surface: WlSurface,
    pub origin: Point,
    /// Without the shadow.
    pub bounds: Rect,
    /// Absent for an X11 menu whose app has no window.
    pub window: Option<WindowId>,
    pub is_popup: bool,
    pub excluded: bool,
}

pub(crate) struct Under {
    pub hit: Hit,
    pub surface: WlSurface,
    pub origin: SmithayPoint<f64, Logical>,
}

impl Layer {
    fn at(surface: WlSurface, corner: Point, window: Option<&Window>, is_popup: bool) -> Self {
        let geometry = geometry_of(&surface);
        let origin = corner.minus(geometry.origin());
        let (window, excluded) = (window.map(|it| it.id), window.is_some_and(|it| it.excluded));
        Self { surface, origin, bounds: geometry.moved_by(origin), window, is_popup, excluded }
    }

    fn frame(&self) -> Frame {
        let size =
            with_renderer_surface_state(&self.surface, |state| state.surface_size()).flatten().unwrap_or_default();
        Frame { surface: Rect::new(self.origin.x, self.origin.y, size.w, size.h), geometry: self.bounds }
    }
}

impl Desktop {
    fn own_layer(&self, window: &Window) -> Option<Layer> {
        Some(Layer::at(window.surface.clone()?, window.bounds.origin(), Some(window), false))
    }

    fn overlay_layer(&self, overlay: &Overlay) -> Option<Layer> {
        let surface = overlay.surface.clone().filter(has_buffer)?;
        let corner = from_smithay(overlay.window.geometry()).origin();
        let layer = Layer::at(surface, corner, overlay.owner.and_then(|id| self.stack.get(id)), true);
        Some(Layer { excluded: overlay.excluded, ..layer })
    }

    /// Topmost first.
    pub(crate) fn popup_layers(&self, window: &Window) -> Vec<Layer> {
        if window.x11().is_some() {
            let owned = self.x11.overlays.iter().rev().filter(|overlay| overlay.owner == Some(window.id));
            return owned.filter_map(|overlay| self.overlay_layer(overlay)).collect();
        }
        let popups = window.surface.iter().flat_map(PopupManager::popups_for_surface);
        popups
            .filter(|(popup, _)| has_buffer(popup.wl_surface()))
            .map(|(popup, offset)| {
                let corner = window.bounds.origin().plus(Point::new(offset.x, offset.y));
                Layer::at(popup.wl_surface().clone(), corner, Some(window), true)
            })
            .collect()
    }

    /// A window and its popups, topmost first.
    pub(crate) fn window_layers(&self, window: &Window) -> Vec<Layer> {
        self.popup_layers(window).into_iter().chain(self.own_layer(window)).collect()
    }

    /// All that is on screen, topmost first. Popups are above every window.
    pub(crate) fn layers(&self) -> impl Iterator<Item = Layer> {
        self.layers_of(|_, _| true)
    }

    /// Every popup, and the windows that are picked by their depth in the stack and by themselves.
    pub(crate) fn layers_of(&self, picks: impl Fn(usize, &Window) -> bool) -> impl Iterator<Item = Layer> {
        let has_popups = !self.globals.xdg_shell.popup_surfaces().is_empty();
        let overlays = self.x11.overlays.iter().rev().filter_map(|overlay| self.overlay_layer(overlay));
        let wayland = self.stack.visible_from_top().filter(move |window| has_popups && window.x11().is_none());
        let windows = self.stack.visible_from_top().enumerate().filter(move |(depth, window)| picks(*depth, window));
        let windows = windows.filter_map(|(_, window)| self.own_layer(window));
        overlays.chain(wayland.flat_map(|window| self.popup_layers(window))).chain(windows)
    }

    pub fn frames(&self, id: WindowId) -> Option<Frames> {
        let window = self.stack.get(id).filter(|window| window.mapped)?;
        let popups = self.popup_layers(window).iter().rev().map(Layer::frame).collect();
        Some(Frames { window: self.own_layer(window)?.frame(), popups })
    }

    pub(crate) fn to_logical(&self, point: Point) -> SmithayPoint<f64, Logical> {
        // Off the pixel's edge, so that an app which scales the point back lands on the same pixel.
        let inset = if self.scale == 1.0 { 0.0 } else { 0.25 };
        ((f64::from(point.x) + inset) / self.scale, (f64::from(point.y) + inset) / self.scale).into()
    }

    pub(crate) fn under(&self, point: Point) -> Option<Under> {
        let logical = self.to_logical(point);
        let near = Point::new(logical.x as i32, logical.y as i32);
        self.layers_of(|depth, window| depth < SHALLOW || window.reach().contains(near)).find_map(|layer| {
            let origin = (layer.origin.x, layer.origin.y);
            let (surface, origin) = under_from_surface_tree(&layer.surface, logical, origin, WindowSurfaceType::ALL)?;
            let popup = layer.is_popup.then(|| layer.bounds.scaled(self.scale));
            let hit = Hit { window: layer.window, popup, excluded: layer.excluded };
            Some(Under { hit, surface, origin: origin.to_f64() })
        })
    }

    pub fn hit(&self, point: Point) -> Option<Hit> {
        self.under(point).map(|under| under.hit)
    }

    /// Whether a point leads to a subsurface, such as a list of suggestions.
    pub fn is_on_overlay(&self, point: Point) -> bool {
        self.under(point).is_some_and(|under| get_parent(&under.surface).is_some())
    }
}
