//! The windows in stacking order, and who is whose dialog.

use aquarium_protocols::{
    Point, Rect,
    window::{WindowId, WindowState},
};
use smithay::{
    reexports::wayland_server::protocol::wl_surface::WlSurface, wayland::compositor::get_parent, xwayland::X11Surface,
};

use super::{Shell, Window};
use crate::layout::Edges;

const REMEMBERED_ABANDONED: usize = aquarium_protocols::limits::MAX_WINDOWS;

#[derive(Default)]
pub(crate) struct Stack {
    /// Bottom first.
    pub windows: Vec<Window>,
    pub focused: Option<WindowId>,
    pub last_id: u32,
    /// The latest windows that went with their app's connection, without being closed first.
    abandoned: Vec<WindowId>,
}

impl Stack {
    pub fn add(&mut self, shell: Shell, surface: Option<WlSurface>, pid: Option<u32>, bounds: Rect) {
        self.last_id += 1;
        self.windows.push(Window {
            id: WindowId(self.last_id),
            shell,
            surface,
            pid,
            bounds,
            inset: Point::default(),
            mapped: false,
            minimized: false,
            state: WindowState::Normal,
            floating: None,
            destination: None,
            dragged_edges: Edges::default(),
            excluded: false,
            has_committed: false,
        });
    }

    pub fn get(&self, id: WindowId) -> Option<&Window> {
        self.windows.iter().find(|window| window.id == id)
    }

    pub fn get_mut(&mut self, id: WindowId) -> Option<&mut Window> {
        self.windows.iter_mut().find(|window| window.id == id)
    }

    pub fn id_of(&self, surface: &WlSurface) -> Option<WindowId> {
        self.windows.iter().find(|window| window.surface.as_ref() == Some(surface)).map(|window| window.id)
    }

    pub fn note_commit(&mut self, surface: &WlSurface) {
        let root = std::iter::successors(Some(surface.clone()), get_parent).last();
        if let Some(window) = self.windows.iter_mut().rfind(|window| window.surface == root) {
            window.has_committed = true;
        }
    }

    pub fn id_of_x11(&self, surface: &X11Surface) -> Option<WindowId> {
        self.id_of_x11_window(surface.window_id())
    }

    pub fn id_of_x11_window(&self, x11_id: u32) -> Option<WindowId> {
        let is_it = |window: &&Window| window.x11().is_some_and(|surface| surface.window_id() == x11_id);
        self.windows.iter().find(is_it).map(|window| window.id)
    }

    pub fn visible_from_top(&self) -> impl Iterator<Item = &Window> {
        self.windows.iter().rev().filter(|window| window.is_visible())
    }

    pub fn parent_of(&self, window: &Window) -> Option<&Window> {
        let id = match &window.shell {
            Shell::Xdg(toplevel) => self.id_of(&toplevel.parent()?),
            Shell::X11(surface) => self.id_of_x11_window(surface.is_transient_for()?),
        };
        self.get(id?).filter(|parent| parent.mapped && parent.id != window.id)
    }

    /// `id` and all its dialogs, each after its parent. X11 apps can make cycles.
    pub fn family(&self, id: WindowId) -> Vec<WindowId> {
        let parents: Vec<_> =
            self.windows.iter().filter_map(|window| Some((window.id, self.parent_of(window)?.id))).collect();
        let mut family = vec![id];
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            for &(child, parent) in &parents {
                if parent == member && !family.contains(&child) {
                    family.push(child);
                }
            }
            next += 1;
        }
        family
    }

    /// The dialog that has said that it blocks `id`.
    pub fn modal_dialog_of(&self, id: WindowId) -> Option<WindowId> {
        let blocks = |member: &WindowId| self.get(*member).is_some_and(|window| window.mapped && window.is_modal());
        self.family(id).into_iter().skip(1).rfind(blocks)
    }

    pub fn note_abandoned(&mut self, id: WindowId) {
        self.abandoned.push(id);
        self.abandoned.drain(..self.abandoned.len().saturating_sub(REMEMBERED_ABANDONED));
    }

    pub fn was_abandoned(&self, id: WindowId) -> bool {
        self.abandoned.contains(&id)
    }

    pub fn raise(&mut self, id: WindowId) {
        if let Some(index) = self.windows.iter().position(|window| window.id == id) {
            self.windows[index..].rotate_left(1);
        }
    }
}
