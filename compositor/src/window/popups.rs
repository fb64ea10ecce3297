//! Menus, tooltips and other popups: their place on screen, and their grabs.

use aquarium_protocols::{Point, window::WindowId};
use smithay::{
    desktop::{PopupKind, PopupManager, find_popup_root_surface, get_popup_toplevel_coords},
    reexports::{
        wayland_protocols::xdg::shell::server::xdg_positioner::ConstraintAdjustment,
        wayland_server::{Resource, protocol::wl_surface::WlSurface},
    },
    wayland::shell::xdg::PopupSurface,
};

use super::to_smithay;
use crate::Desktop;

#[derive(Default)]
pub(crate) struct Popups {
    pub tracked: PopupManager,
    /// Outermost first. smithay's grab checks the serial, and GTK sends 0 for a menu opened without input.
    grabs: Vec<PopupSurface>,
}

impl Popups {
    pub fn forget_closed(&mut self) {
        self.tracked.cleanup();
        self.grabs.retain(PopupSurface::alive);
    }
}

impl Desktop {
    fn window_of_popup(&self, popup: &PopupSurface) -> Option<WindowId> {
        self.stack.id_of(&find_popup_root_surface(&PopupKind::Xdg(popup.clone())).ok()?)
    }

    /// The window whose open menu takes the next click and all keys.
    pub fn grabbing_window(&self) -> Option<WindowId> {
        self.window_of_popup(self.popups.grabs.iter().find(|popup| popup.alive())?)
    }

    pub(crate) fn grab_for(&mut self, popup: PopupSurface) {
        self.popups.grabs.retain(PopupSurface::alive);
        let Some(window) = self.window_of_popup(&popup) else { return };
        if self.grabbing_window() != Some(window) {
            self.dismiss_popups();
        }
        self.popups.grabs.push(popup);
        if self.stack.focused != Some(window) {
            self.focus(window);
        }
        self.stale = true;
    }

    /// Closes open menus, unless `clicked` belongs to their app, which then decides for itself.
    pub(crate) fn dismiss_popups_unless_over(&mut self, clicked: Option<&WlSurface>) {
        let is_own = |popup: &PopupSurface| clicked.is_some_and(|it| it.id().same_client_as(&popup.wl_surface().id()));
        if !self.popups.grabs.first().is_some_and(is_own) {
            self.dismiss_popups();
        }
    }

    pub(crate) fn dismiss_popups(&mut self) {
        for popup in std::mem::take(&mut self.popups.grabs).into_iter().rev().filter(PopupSurface::alive) {
            let popup = PopupKind::Xdg(popup);
            if let Ok(root) = find_popup_root_surface(&popup) {
                let _ = PopupManager::dismiss_popup(&root, &popup);
            }
            self.stale = true;
        }
    }

    pub(crate) fn keep_popup_on_screen(&self, popup: &PopupSurface) {
        let Some(window) = self.window_of_popup(popup).and_then(|id| self.stack.get(id)) else { return };
        let parent = get_popup_toplevel_coords(&PopupKind::Xdg(popup.clone()));
        let parent = window.bounds.origin().plus(Point::new(parent.x, parent.y));
        let room = self.logical_screen().moved_by(Point::default().minus(parent));
        popup.with_pending_state(|state| {
            let mut rules = state.positioner;
            // Qt 5 allows no adjustment, believing that it has kept the popup on screen itself.
            if rules.constraint_adjustment.is_empty() {
                rules.constraint_adjustment = ConstraintAdjustment::SlideX | ConstraintAdjustment::SlideY;
            }
            state.geometry = rules.get_unconstrained_geometry(to_smithay(room));
        });
    }
}
