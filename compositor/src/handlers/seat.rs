//! The seat. Apps' cursors are accepted and not drawn: the agent's pointer is always one arrow.

use smithay::{
    delegate_cursor_shape, delegate_seat,
    input::{SeatHandler, SeatState},
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    wayland::tablet_manager::TabletSeatHandler,
};

use crate::Desktop;

impl SeatHandler for Desktop {
    type KeyboardFocus = WlSurface;
    type PointerFocus = WlSurface;
    type TouchFocus = WlSurface;

    fn seat_state(&mut self) -> &mut SeatState<Self> {
        &mut self.globals.seat
    }
}

impl TabletSeatHandler for Desktop {}

delegate_seat!(Desktop);
delegate_cursor_shape!(Desktop);
