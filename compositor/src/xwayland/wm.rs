//! The X11 window manager: X11 apps' windows, menus and selections.

use std::os::fd::OwnedFd;

use aquarium_protocols::{Point, Rect, limits::MAX_WINDOWS, seat::Selection, window::WindowState};
use smithay::{
    delegate_xwayland_shell,
    utils::{Logical, Rectangle},
    wayland::{
        selection::SelectionTarget,
        xwayland_shell::{XWaylandShellHandler, XWaylandShellState},
    },
    xwayland::{
        X11Surface, X11Wm, XwmHandler,
        xwm::{Reorder, ResizeEdge, WmWindowProperty, X11Window, XwmId},
    },
};
use x11rb::properties::WmSizeHintsSpecification;

use super::Overlay;
use crate::{
    Desktop,
    clipboard::{Holder, selection_of, target_of},
    layout::{self, Edges},
    window::{Shell, from_smithay, to_smithay},
};

/// Where the app has been told to put it, as with `-geometry`.
fn place_asked_for(window: &X11Surface) -> Option<Rect> {
    let is_asked_for = matches!(window.size_hints()?.position?, (WmSizeHintsSpecification::UserSpecified, ..));
    is_asked_for.then(|| from_smithay(window.geometry()))
}

impl Desktop {
    pub(crate) fn offer_to_x11(&mut self, selection: Selection) {
        let types = Some(self.selection_types(selection)).filter(|types| !types.is_empty());
        if let Some(manager) = self.x11.manager() {
            let _ = manager.new_selection(target_of(selection), types);
            // smithay leaves that request in its buffer; any call that waits for a reply sends it.
            let _ = manager.get_randr_primary_output();
        }
    }

    pub(crate) fn request_x11_selection(&mut self, selection: Selection, mime: String, pipe: OwnedFd) -> bool {
        let event_loop = self.event_loop.clone();
        self.x11.manager().is_some_and(|it| it.send_selection(target_of(selection), mime, pipe, event_loop).is_ok())
    }

    pub(super) fn drop_x11_selection(&mut self, selection: Selection) {
        if matches!(self.holder(selection), Some(Holder::X11)) {
            self.offer_to_wayland(selection, Vec::new(), Holder::X11);
        }
    }

    fn request_x11_state(&mut self, window: &X11Surface, state: WindowState) {
        if let Some(id) = self.stack.id_of_x11(window) {
            self.set_window_state(id, state);
        }
    }

    fn forget_x11_window(&mut self, window: &X11Surface) {
        self.x11.overlays.retain(|overlay| overlay.window.window_id() != window.window_id());
        if let Some(id) = self.stack.id_of_x11(window) {
            self.remove_window(id);
        }
        self.stale = true;
    }
}

impl XwmHandler for Desktop {
    fn xwm_state(&mut self, id: XwmId) -> &mut X11Wm {
        let index = self.x11.managers.iter().position(|manager| manager.id() == id);
        &mut self.x11.managers[index.unwrap_or_default()]
    }

    fn disconnected(&mut self, id: XwmId) {
        if self.x11.manager().is_some_and(|manager| manager.id() == id) {
            self.stop_xwayland();
        }
        self.x11.managers.retain(|manager| manager.id() != id);
    }

    fn new_window(&mut self, _: XwmId, window: X11Surface) {
        self.x11.note_read(&window);
        if let Some(companion) = self.x11.companion() {
            companion.declare_no_frame(window.window_id());
        }
    }

    fn new_override_redirect_window(&mut self, _: XwmId, _: X11Surface) {}

    fn map_window_request(&mut self, _: XwmId, surface: X11Surface) {
        if !self.x11.admits_request(&surface)
            || self.stack.windows.len() >= MAX_WINDOWS
            || self.stack.id_of_x11(&surface).is_some()
        {
            return;
        }
        let size = layout::fitted(surface.geometry().size.into(), self.logical_screen());
        self.stack.add(Shell::X11(Box::new(surface.clone())), None, self.x11.pid_of(&surface), Rect::default());
        let Some(usual) = self.stack.windows.last().map(|window| self.first_place(window, size)) else { return };
        let place = place_asked_for(&surface).map_or(usual, |asked| {
            layout::kept_within(Rect { x: asked.x, y: asked.y, ..usual }, self.logical_screen())
        });
        if let Some(window) = self.stack.windows.last_mut() {
            window.bounds = place;
        }
        let _ = surface.configure(to_smithay(place));
        let _ = surface.set_mapped(true);
    }

    /// Java may pass over what it is told before its window shows, and then draws nothing.
    fn map_window_notify(&mut self, _: XwmId, surface: X11Surface) {
        let _ = surface.configure(None);
    }

    fn mapped_override_redirect_window(&mut self, _: XwmId, window: X11Surface) {
        let pid = self.x11.pid_of(&window);
        let owner = self.stack.visible_from_top().find(|it| it.x11().is_some() && it.pid == pid).map(|it| it.id);
        self.x11.overlays.push(Overlay { window, surface: None, owner, excluded: !(self.admit)(pid) });
        self.stale = true;
    }

    fn unmapped_window(&mut self, _: XwmId, window: X11Surface) {
        self.forget_x11_window(&window);
        if !window.is_override_redirect() {
            let _ = window.set_mapped(false);
        }
    }

    fn destroyed_window(&mut self, _: XwmId, window: X11Surface) {
        self.forget_x11_window(&window);
    }

    fn configure_request(
        &mut self,
        _: XwmId,
        surface: X11Surface,
        x: Option<i32>,
        y: Option<i32>,
        width: Option<u32>,
        height: Option<u32>,
        _: Option<Reorder>,
    ) {
        if !self.x11.admits_request(&surface) {
            return;
        }
        let (now, screen) = (from_smithay(surface.geometry()), self.logical_screen());
        let size = (width.map_or(now.width, |it| it as i32), height.map_or(now.height, |it| it as i32));
        let (width, height) = layout::fitted(size, screen);
        let window = self.stack.id_of_x11(&surface).and_then(|id| self.stack.get_mut(id));
        let corner = match &window {
            Some(window) if window.state != WindowState::Normal => return drop(surface.configure(None)),
            Some(window) if !window.mapped => now.origin(),
            _ => Point::new(x.unwrap_or(now.x), y.unwrap_or(now.y)),
        };
        let place = layout::kept_within(Rect::new(corner.x, corner.y, width, height), screen);
        let _ = surface.configure(to_smithay(place));
        if let Some(window) = window {
            window.move_to(place.origin());
            self.stale = true;
        }
    }

    fn configure_notify(&mut self, _: XwmId, _: X11Surface, _: Rectangle<i32, Logical>, _: Option<X11Window>) {
        self.stale = true;
    }

    fn property_notify(&mut self, _: XwmId, _: X11Surface, _: WmWindowProperty) {
        self.has_news = true;
    }

    fn maximize_request(&mut self, _: XwmId, window: X11Surface) {
        self.request_x11_state(&window, WindowState::Maximized);
    }

    fn unmaximize_request(&mut self, _: XwmId, window: X11Surface) {
        self.request_x11_state(&window, WindowState::Normal);
    }

    fn fullscreen_request(&mut self, _: XwmId, window: X11Surface) {
        self.request_x11_state(&window, WindowState::Fullscreen);
    }

    fn unfullscreen_request(&mut self, _: XwmId, window: X11Surface) {
        self.request_x11_state(&window, WindowState::Normal);
    }

    fn minimize_request(&mut self, _: XwmId, window: X11Surface) {
        self.request_x11_state(&window, WindowState::Minimized);
    }

    fn move_request(&mut self, _: XwmId, window: X11Surface, _button: u32) {
        if let Some(id) = self.stack.id_of_x11(&window) {
            self.begin_window_drag(id, None);
        }
    }

    fn resize_request(&mut self, _: XwmId, window: X11Surface, _button: u32, edge: ResizeEdge) {
        use ResizeEdge::{Bottom, BottomLeft, BottomRight, Left, Right, Top, TopLeft, TopRight};
        let edges = Edges {
            left: matches!(edge, Left | TopLeft | BottomLeft),
            top: matches!(edge, Top | TopLeft | TopRight),
            right: matches!(edge, Right | TopRight | BottomRight),
            bottom: matches!(edge, Bottom | BottomLeft | BottomRight),
        };
        if let Some(id) = self.stack.id_of_x11(&window) {
            self.begin_window_drag(id, Some(edges));
        }
    }

    fn allow_selection_access(&mut self, _: XwmId, _: SelectionTarget) -> bool {
        true
    }

    fn send_selection(&mut self, _: XwmId, target: SelectionTarget, mime: String, pipe: OwnedFd) {
        self.send_selection_to(selection_of(target), mime, pipe);
    }

    fn new_selection(&mut self, _: XwmId, target: SelectionTarget, types: Vec<String>) {
        self.offer_to_wayland(selection_of(target), types, Holder::X11);
    }

    fn cleared_selection(&mut self, _: XwmId, target: SelectionTarget) {
        self.drop_x11_selection(selection_of(target));
    }
}

impl XWaylandShellHandler for Desktop {
    fn xwayland_shell_state(&mut self) -> &mut XWaylandShellState {
        &mut self.globals.xwayland_shell
    }
}

delegate_xwayland_shell!(Desktop);
