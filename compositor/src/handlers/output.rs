//! The one output, and its scale.

use smithay::{
    delegate_fractional_scale, delegate_output,
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    utils::Transform,
    wayland::{
        compositor::{send_surface_state, with_states},
        fractional_scale::{FractionalScaleHandler, with_fractional_scale},
        output::OutputHandler,
    },
};

use crate::{Desktop, window::has_buffer};

impl Desktop {
    pub(super) fn tell_surface_its_output(&self, surface: &WlSurface) {
        with_states(surface, |states| send_surface_state(surface, states, self.scale.ceil() as i32, Transform::Normal));
        if has_buffer(surface) {
            self.output.enter(surface);
        } else {
            self.output.leave(surface);
        }
    }
}

impl OutputHandler for Desktop {}

impl FractionalScaleHandler for Desktop {
    fn new_fractional_scale(&mut self, surface: WlSurface) {
        with_states(&surface, |states| with_fractional_scale(states, |state| state.set_preferred_scale(self.scale)));
    }
}

delegate_output!(Desktop);
delegate_fractional_scale!(Desktop);
