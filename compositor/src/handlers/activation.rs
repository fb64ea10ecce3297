//! xdg-activation. Every request is granted: there is no person's focus in here to protect.

use smithay::{
    delegate_xdg_activation,
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    wayland::xdg_activation::{XdgActivationHandler, XdgActivationState, XdgActivationToken, XdgActivationTokenData},
};

use crate::Desktop;

impl XdgActivationHandler for Desktop {
    fn activation_state(&mut self) -> &mut XdgActivationState {
        &mut self.globals.activation
    }

    fn request_activation(&mut self, token: XdgActivationToken, _data: XdgActivationTokenData, surface: WlSurface) {
        self.globals.activation.remove_token(&token);
        if let Some(id) = self.stack.id_of(&surface) {
            self.focus(id);
        }
    }
}

delegate_xdg_activation!(Desktop);
