//! Window management: placing, focusing, moving and sizing.

use aquarium_protocols::{
    Point, Rect,
    window::{Popup, WindowId, WindowInfo, WindowState},
};

use super::{SHALLOW, Window, from_smithay};
use crate::{
    Desktop,
    layout::{self, Edges},
};

impl Desktop {
    /// The windows that have drawn, topmost first.
    pub fn windows(&self) -> Vec<WindowInfo> {
        self.stack.windows.iter().rev().filter(|window| window.mapped).map(|window| self.describe(window)).collect()
    }

    pub fn window(&self, id: WindowId) -> Option<WindowInfo> {
        self.stack.get(id).filter(|window| window.mapped).map(|window| self.describe(window))
    }

    /// Counts the windows that apps have ever made.
    pub fn windows_made(&self) -> u32 {
        self.stack.last_id
    }

    /// Whether one that was made after the first `count` has yet to draw.
    pub fn has_window_on_its_way(&self, count: u32) -> bool {
        self.stack.windows.iter().any(|window| window.id.0 > count && !window.mapped)
    }

    pub fn focused_window(&self) -> Option<WindowInfo> {
        self.window(self.stack.focused?)
    }

    pub fn modal_dialog_of(&self, id: WindowId) -> Option<WindowInfo> {
        self.window(self.stack.modal_dialog_of(id)?)
    }

    fn describe(&self, window: &Window) -> WindowInfo {
        let popups = self.popup_layers(window);
        WindowInfo {
            id: window.id,
            title: if window.excluded { String::new() } else { window.title() },
            app_id: window.app_id(),
            pid: window.pid,
            bounds: window.bounds.scaled(self.scale),
            focused: self.stack.focused == Some(window.id),
            state: if window.minimized { WindowState::Minimized } else { window.state },
            parent: self.stack.parent_of(window).map(|parent| parent.id),
            x11: window.x11().is_some(),
            popups: popups.iter().rev().map(|layer| Popup { bounds: layer.bounds.scaled(self.scale) }).collect(),
            excluded: window.excluded,
        }
    }

    /// Shows and raises a window with its dialogs, and gives the keyboard to it or to its modal dialog.
    pub fn focus(&mut self, id: WindowId) {
        if !self.stack.get(id).is_some_and(|window| window.mapped) {
            return;
        }
        for member in self.stack.family(id) {
            self.stack.raise(member);
            let Some(window) = self.stack.get_mut(member) else { continue };
            window.minimized = false;
            if let Some(surface) = window.x11() {
                self.x11.raise(surface);
            }
        }
        self.set_focused(Some(self.stack.modal_dialog_of(id).unwrap_or(id)));
    }

    fn set_focused(&mut self, id: Option<WindowId>) {
        self.stale = true;
        let before = std::mem::replace(&mut self.stack.focused, id);
        if before == id {
            return;
        }
        if self.grabbing_window() != id {
            self.dismiss_popups();
        }
        for (id, activated) in [(before, false), (id, true)] {
            if let Some(window) = id.and_then(|id| self.stack.get(id)) {
                window.set_activated(activated);
            }
        }
        self.update_keyboard_focus();
    }

    pub fn move_window(&mut self, id: WindowId, corner: Point) {
        let corner = Rect::new(corner.x, corner.y, 0, 0).scaled(1.0 / self.scale).origin();
        self.float(id);
        self.move_logical(id, corner);
    }

    pub(crate) fn move_logical(&mut self, id: WindowId, corner: Point) {
        let screen = self.logical_screen();
        let Some(window) = self.stack.get_mut(id) else { return };
        window.destination = window.destination.map(|_| corner);
        window.move_to(layout::kept_within(Rect { x: corner.x, y: corner.y, ..window.bounds }, screen).origin());
        self.stale = true;
    }

    /// Asks for a size. The app may take another.
    pub fn resize_window(&mut self, id: WindowId, width: i32, height: i32) {
        let size = Rect::new(0, 0, width, height).scaled(1.0 / self.scale).size();
        self.float(id);
        self.resize_logical(id, size, Edges::default());
    }

    pub(crate) fn resize_logical(&mut self, id: WindowId, size: (i32, i32), edges: Edges) {
        let screen = self.logical_screen();
        let Some(window) = self.stack.get_mut(id) else { return };
        window.dragged_edges = edges;
        window.configure(Some(layout::fitted(size, screen)));
    }

    fn float(&mut self, id: WindowId) {
        if self.stack.get(id).is_some_and(|window| window.state != WindowState::Normal) {
            self.set_window_state(id, WindowState::Normal);
        }
    }

    pub fn set_window_state(&mut self, id: WindowId, state: WindowState) {
        self.stale = true;
        if state == WindowState::Minimized {
            for member in self.stack.family(id) {
                if let Some(window) = self.stack.get_mut(member) {
                    window.minimized = window.mapped;
                }
            }
            return;
        }
        let screen = self.logical_screen();
        let Some(window) = self.stack.get_mut(id) else { return };
        let was_floating = std::mem::replace(&mut window.state, state) == WindowState::Normal;
        window.dragged_edges = Edges::default();
        let wanted = if state == WindowState::Normal {
            window.floating.take()
        } else {
            if was_floating && window.mapped {
                window.floating = Some(window.bounds);
            }
            Some(screen)
        };
        window.destination =
            wanted.filter(|wanted| wanted.size() != window.bounds.size() && window.mapped).map(Rect::origin);
        if state != WindowState::Normal {
            window.move_to(screen.origin());
        }
        window.configure(wanted.map(Rect::size));
    }

    /// Asks the app to close a window. It may ask a question instead.
    pub fn close_window(&mut self, id: WindowId) {
        if let Some(window) = self.stack.get(id) {
            window.ask_to_close();
        }
    }

    pub(crate) fn remove_window(&mut self, id: WindowId) {
        self.unmap(id);
        self.stack.windows.retain(|window| window.id != id);
        self.stale = true;
    }

    /// Maps the windows that have drawn, and follows those that changed size.
    pub(crate) fn follow_windows(&mut self) {
        let deep = self.stack.windows.len().saturating_sub(SHALLOW);
        let may_have_changed = |(at, it): &(usize, &Window)| *at >= deep || it.has_committed || it.x11().is_some();
        let changed = self.stack.windows.iter().enumerate().filter(may_have_changed);
        let states: Vec<_> = changed.map(|(_, it)| (it.id, it.mapped, it.bounds, it.geometry())).collect();
        for (id, mapped, bounds, geometry) in states {
            if let (Some(window), Some(geometry)) = (self.stack.get_mut(id), geometry) {
                window.follow_inset(geometry.origin());
            }
            match geometry {
                Some(geometry) if !mapped => self.map(id, geometry.size()),
                Some(geometry) if geometry.size() != bounds.size() => self.follow_size(id, geometry.size()),
                None if mapped => self.unmap(id),
                _ => {}
            }
        }
        if !self.stack.focused.and_then(|id| self.stack.get(id)).is_some_and(Window::is_visible) {
            let topmost = self.stack.visible_from_top().next().map(|window| window.id);
            self.set_focused(topmost);
        }
    }

    /// Centred on its parent or on the screen.
    pub(crate) fn first_place(&self, window: &Window, size: (i32, i32)) -> Rect {
        let screen = self.logical_screen();
        layout::centred(size, self.stack.parent_of(window).map_or(screen, |parent| parent.bounds), screen)
    }

    fn map(&mut self, id: WindowId, size: (i32, i32)) {
        let screen = self.logical_screen();
        let Some(window) = self.stack.get(id) else { return };
        let place = match window.x11() {
            Some(surface) => Rect { width: size.0, height: size.1, ..from_smithay(surface.geometry()) },
            // Shown again after it was hidden.
            None if !window.bounds.is_empty() => {
                layout::kept_within(layout::resized(window.bounds, Edges::default(), size), screen)
            }
            None if window.state == WindowState::Normal => self.first_place(window, size),
            None => Rect::new(0, 0, size.0, size.1),
        };
        let excluded = !(self.admit)(window.pid);
        let Some(window) = self.stack.get_mut(id) else { return };
        (window.bounds, window.mapped, window.excluded) = (place, true, excluded);
        if layout::fitted(size, screen) != size {
            window.configure(Some(layout::fitted(size, screen)));
        } else if let Some(surface) = window.x11() {
            // Java may miss the place that it is given while it is being framed, and draws nothing until it has one.
            let _ = surface.configure(None);
        }
        self.focus(id);
    }

    fn follow_size(&mut self, id: WindowId, size: (i32, i32)) {
        let fitted = layout::fitted(size, self.logical_screen());
        let Some(window) = self.stack.get_mut(id) else { return };
        window.bounds = layout::resized(window.bounds, window.dragged_edges, size);
        if fitted == size {
            window.adopt_own_size()
        } else {
            window.configure(Some(fitted))
        }
        let corner = window.destination.take().unwrap_or(window.bounds.origin());
        self.move_logical(id, corner);
    }

    fn unmap(&mut self, id: WindowId) {
        let parent = self.stack.get(id).and_then(|window| self.stack.parent_of(window)).map(|parent| parent.id);
        if let Some(window) = self.stack.get_mut(id) {
            (window.mapped, window.minimized) = (false, false);
        }
        if let Some(parent) = parent
            && self.stack.focused == Some(id)
        {
            self.focus(parent);
        }
    }
}
