//! One top-level window, Wayland or X11.

mod manage;
mod popups;
mod scene;
mod stack;

use aquarium_protocols::{
    Point, Rect,
    window::{WindowId, WindowState},
};
pub(crate) use popups::Popups;
pub(crate) use scene::Layer;
use smithay::{
    backend::renderer::utils::with_renderer_surface_state,
    desktop::utils::bbox_from_surface_tree,
    reexports::{
        wayland_protocols::xdg::shell::server::xdg_toplevel::State, wayland_server::protocol::wl_surface::WlSurface,
    },
    utils::{Logical, Rectangle},
    wayland::{
        compositor::with_states,
        shell::xdg::{SurfaceCachedState, ToplevelSurface, XdgToplevelSurfaceData, XdgToplevelSurfaceRoleAttributes},
    },
    xwayland::X11Surface,
};
pub(crate) use stack::Stack;

use crate::layout::Edges;

/// This many windows from the top are looked at in full after every commit. Of the others, only those that have committed
/// are, or else each commit would cost as much as there are windows.
pub(crate) const SHALLOW: usize = 24;
/// No shadow is wider than this.
const SHADOW: i32 = 64;

#[derive(Clone, PartialEq)]
pub(crate) enum Shell {
    Xdg(ToplevelSurface),
    X11(Box<X11Surface>),
}

pub(crate) struct Window {
    pub id: WindowId,
    pub shell: Shell,
    /// Absent for an X11 window until Xwayland has said which surface shows it.
    pub surface: Option<WlSurface>,
    pub pid: Option<u32>,
    /// Logical, and without the shadow.
    pub bounds: Rect,
    /// Where `bounds` starts within the surface.
    pub inset: Point,
    /// It has drawn, and has been given a place.
    pub mapped: bool,
    pub minimized: bool,
    /// Never `Minimized`: this is the state that it comes back to.
    pub state: WindowState,
    /// Where it was before it filled the screen.
    pub floating: Option<Rect>,
    /// Where it goes once it has shrunk enough to fit there.
    pub destination: Option<Point>,
    pub dragged_edges: Edges,
    pub excluded: bool,
    /// One of its surfaces has changed since the last refresh.
    pub has_committed: bool,
}

impl Window {
    pub fn is_visible(&self) -> bool {
        self.mapped && !self.minimized
    }

    /// All that it may draw on.
    pub fn reach(&self) -> Rect {
        self.bounds.grown_by(SHADOW)
    }

    pub fn x11(&self) -> Option<&X11Surface> {
        match &self.shell {
            Shell::X11(surface) => Some(surface),
            Shell::Xdg(_) => None,
        }
    }

    pub fn title(&self) -> String {
        match &self.shell {
            Shell::Xdg(toplevel) => with_role(toplevel, |role| role.title.clone()).unwrap_or_default(),
            Shell::X11(surface) => surface.title(),
        }
    }

    pub fn app_id(&self) -> String {
        match &self.shell {
            Shell::Xdg(toplevel) => with_role(toplevel, |role| role.app_id.clone()).unwrap_or_default(),
            Shell::X11(surface) => surface.class(),
        }
    }

    pub fn is_modal(&self) -> bool {
        match &self.shell {
            Shell::Xdg(toplevel) => with_role(toplevel, |role| Some(role.modal)).unwrap_or_default(),
            // smithay's name for `_NET_WM_STATE_MODAL`.
            Shell::X11(surface) => surface.is_popup(),
        }
    }

    /// The window proper within its surface, if it has drawn.
    pub fn geometry(&self) -> Option<Rect> {
        self.surface.as_ref().filter(|surface| has_buffer(surface)).map(geometry_of)
    }

    /// Without a declared geometry, a subsurface can grow the window; its main surface stays put.
    pub fn follow_inset(&mut self, inset: Point) {
        let shift = inset.minus(std::mem::replace(&mut self.inset, inset));
        if self.mapped && self.surface.as_ref().is_some_and(|surface| declared_geometry(surface).is_none()) {
            self.bounds = self.bounds.moved_by(shift);
        }
    }

    /// Asks the app to take `size`, or a size of its own choice, and tells it its state.
    pub fn configure(&self, size: Option<(i32, i32)>) {
        let (maximized, fullscreen) = (self.state == WindowState::Maximized, self.state == WindowState::Fullscreen);
        match &self.shell {
            Shell::Xdg(toplevel) => {
                toplevel.with_pending_state(|pending| pending.size = size.map(Into::into));
                set_xdg_state(toplevel, State::Maximized, maximized);
                set_xdg_state(toplevel, State::Fullscreen, fullscreen);
                if toplevel.is_initial_configure_sent() {
                    toplevel.send_configure();
                }
            }
            Shell::X11(surface) => {
                let (width, height) = size.unwrap_or(surface.geometry().size.into());
                let _ = surface.set_maximized(maximized);
                let _ = surface.set_fullscreen(fullscreen);
                let _ = surface.configure(to_smithay(Rect { width, height, ..self.bounds }));
            }
        }
    }

    /// Keeps a later configure, sent for another reason, from undoing a size that the app chose.
    pub fn adopt_own_size(&self) {
        let Shell::Xdg(toplevel) = &self.shell else { return };
        let all_acknowledged = with_role(toplevel, |role| Some(role.pending_configures().is_empty()));
        if self.state == WindowState::Normal && all_acknowledged == Some(true) {
            toplevel.with_pending_state(|pending| pending.size = pending.size.and(Some(self.bounds.size().into())));
        }
    }

    pub fn move_to(&mut self, corner: Point) {
        self.bounds = Rect { x: corner.x, y: corner.y, ..self.bounds };
        // An X11 app places its own menus, so it has to know where it is.
        if let Some(surface) = self.x11().filter(|surface| from_smithay(surface.geometry()).origin() != corner) {
            let _ = surface.configure(Rectangle::new((corner.x, corner.y).into(), surface.geometry().size));
        }
    }

    pub fn set_activated(&self, activated: bool) {
        match &self.shell {
            Shell::Xdg(toplevel) => {
                set_xdg_state(toplevel, State::Activated, activated);
                if toplevel.is_initial_configure_sent() {
                    toplevel.send_pending_configure();
                }
            }
            Shell::X11(surface) => drop(surface.set_activated(activated)),
        }
    }

    pub fn ask_to_close(&self) {
        match &self.shell {
            Shell::Xdg(toplevel) => toplevel.send_close(),
            Shell::X11(surface) => drop(surface.close()),
        }
    }
}

fn set_xdg_state(toplevel: &ToplevelSurface, state: State, on: bool) {
    toplevel.with_pending_state(|pending| if on { pending.states.set(state) } else { pending.states.unset(state) });
}

fn with_role<T>(
    toplevel: &ToplevelSurface,
    read: impl FnOnce(&XdgToplevelSurfaceRoleAttributes) -> Option<T>,
) -> Option<T> {
    with_states(toplevel.wl_surface(), |states| read(&*states.data_map.get::<XdgToplevelSurfaceData>()?.lock().ok()?))
}

pub(crate) fn has_buffer(surface: &WlSurface) -> bool {
    with_renderer_surface_state(surface, |state| state.buffer().is_some()).unwrap_or(false)
}

/// The declared geometry, clamped to what is drawn, as xdg-shell prescribes.
fn geometry_of(surface: &WlSurface) -> Rect {
    let drawn = from_smithay(bbox_from_surface_tree(surface, (0, 0)));
    declared_geometry(surface).and_then(|declared| declared.intersection(drawn)).unwrap_or(drawn)
}

fn declared_geometry(surface: &WlSurface) -> Option<Rect> {
    with_states(surface, |states| states.cached_state.get::<SurfaceCachedState>().current().geometry).map(from_smithay)
}

pub(crate) fn from_smithay<Kind>(rect: Rectangle<i32, Kind>) -> Rect {
    Rect::new(rect.loc.x, rect.loc.y, rect.size.w, rect.size.h)
}

pub(crate) fn to_smithay(rect: Rect) -> Rectangle<i32, Logical> {
    Rectangle::new((rect.x, rect.y).into(), (rect.width.max(0), rect.height.max(0)).into())
}
