//! xdg-shell: Wayland apps' windows and popups.

use aquarium_protocols::{Rect, limits::MAX_WINDOWS, window::WindowState};
use smithay::{
    delegate_xdg_dialog, delegate_xdg_shell,
    desktop::PopupKind,
    reexports::{
        wayland_protocols::xdg::shell::server::xdg_toplevel::ResizeEdge,
        wayland_server::{
            Resource,
            protocol::{wl_output::WlOutput, wl_seat::WlSeat, wl_surface::WlSurface},
        },
    },
    utils::Serial,
    wayland::shell::xdg::{
        PopupSurface, PositionerState, ShellClient, ToplevelSurface, XdgShellHandler, XdgShellState,
        dialog::XdgDialogHandler,
    },
};

use crate::{Desktop, layout::Edges, window::Shell};

impl Desktop {
    /// Answers the empty commit with which a window or popup asks for its first configure.
    pub(super) fn send_first_configure(&mut self, surface: &WlSurface) {
        let window = self.stack.id_of(surface).and_then(|id| self.stack.get(id));
        if let Some(Shell::Xdg(toplevel)) = window.map(|window| &window.shell) {
            if !toplevel.is_initial_configure_sent() {
                toplevel.send_configure();
            }
        } else if let Some(PopupKind::Xdg(popup)) = self.popups.tracked.find_popup(surface)
            && !popup.is_initial_configure_sent()
        {
            self.keep_popup_on_screen(&popup);
            let _ = popup.send_configure();
        }
    }

    fn request_state(&mut self, toplevel: &ToplevelSurface, state: WindowState) {
        if let Some(id) = self.stack.id_of(toplevel.wl_surface()) {
            self.set_window_state(id, state);
        }
    }

    fn request_drag(&mut self, toplevel: &ToplevelSurface, serial: Serial, edges: Option<Edges>) {
        if let Some(id) = self.stack.id_of(toplevel.wl_surface())
            && self.pointer.handle.has_grab(serial)
        {
            self.begin_window_drag(id, edges);
        }
    }
}

impl XdgShellHandler for Desktop {
    fn xdg_shell_state(&mut self) -> &mut XdgShellState {
        &mut self.globals.xdg_shell
    }

    fn new_client(&mut self, client: ShellClient) {
        self.note_shell_client(client);
    }

    fn client_pong(&mut self, client: ShellClient) {
        self.pings.answered(&client);
    }

    fn client_destroyed(&mut self, client: ShellClient) {
        self.pings.forget(&client);
    }

    fn new_toplevel(&mut self, toplevel: ToplevelSurface) {
        if self.stack.windows.len() >= MAX_WINDOWS {
            return toplevel.send_close();
        }
        let surface = toplevel.wl_surface().clone();
        let credentials = surface.client().and_then(|client| client.get_credentials(&self.display).ok());
        let room = self.logical_screen().size();
        toplevel.with_pending_state(|state| state.bounds = Some(room.into()));
        self.stack.add(Shell::Xdg(toplevel), Some(surface), credentials.map(|it| it.pid as u32), Rect::default());
    }

    fn toplevel_destroyed(&mut self, toplevel: ToplevelSurface) {
        if let Some(id) = self.stack.id_of(toplevel.wl_surface()) {
            if self.display.get_client(toplevel.xdg_toplevel().id()).is_err() {
                self.stack.note_abandoned(id);
            }
            self.remove_window(id);
        }
    }

    fn title_changed(&mut self, _toplevel: ToplevelSurface) {
        self.has_news = true;
    }

    fn new_popup(&mut self, popup: PopupSurface, _positioner: PositionerState) {
        let _ = self.popups.tracked.track_popup(PopupKind::Xdg(popup));
    }

    fn popup_destroyed(&mut self, _popup: PopupSurface) {
        self.stale = true;
    }

    fn grab(&mut self, popup: PopupSurface, _seat: WlSeat, _serial: Serial) {
        self.grab_for(popup);
    }

    fn reposition_request(&mut self, popup: PopupSurface, positioner: PositionerState, token: u32) {
        popup.with_pending_state(|state| (state.geometry, state.positioner) = (positioner.get_geometry(), positioner));
        self.keep_popup_on_screen(&popup);
        popup.send_repositioned(token);
    }

    fn move_request(&mut self, toplevel: ToplevelSurface, _seat: WlSeat, serial: Serial) {
        self.request_drag(&toplevel, serial, None);
    }

    fn resize_request(&mut self, toplevel: ToplevelSurface, _seat: WlSeat, serial: Serial, edge: ResizeEdge) {
        let has = |side: ResizeEdge| edge as u32 & side as u32 != 0;
        let edges = Edges {
            left: has(ResizeEdge::Left),
            top: has(ResizeEdge::Top),
            right: has(ResizeEdge::Right),
            bottom: has(ResizeEdge::Bottom),
        };
        self.request_drag(&toplevel, serial, Some(edges));
    }

    fn maximize_request(&mut self, toplevel: ToplevelSurface) {
        self.request_state(&toplevel, WindowState::Maximized);
    }

    fn unmaximize_request(&mut self, toplevel: ToplevelSurface) {
        self.request_state(&toplevel, WindowState::Normal);
    }

    fn fullscreen_request(&mut self, toplevel: ToplevelSurface, _output: Option<WlOutput>) {
        self.request_state(&toplevel, WindowState::Fullscreen);
    }

    fn unfullscreen_request(&mut self, toplevel: ToplevelSurface) {
        self.request_state(&toplevel, WindowState::Normal);
    }

    fn minimize_request(&mut self, toplevel: ToplevelSurface) {
        self.request_state(&toplevel, WindowState::Minimized);
    }
}

impl XdgDialogHandler for Desktop {}

delegate_xdg_shell!(Desktop);
delegate_xdg_dialog!(Desktop);
