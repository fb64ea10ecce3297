//! xdg-foreign, by which the portal makes its file dialog a child of the app that asked for it.

use smithay::{
    delegate_xdg_foreign,
    wayland::xdg_foreign::{XdgForeignHandler, XdgForeignState},
};

use crate::Desktop;

impl XdgForeignHandler for Desktop {
    fn xdg_foreign_state(&mut self) -> &mut XdgForeignState {
        &mut self.globals.foreign
    }
}

delegate_xdg_foreign!(Desktop);
