//! Taking in Wayland clients.

use std::{io, os::unix::net::UnixStream, sync::Arc};

use aquarium_protocols::Point;
use smithay::reexports::wayland_server::{Client, protocol::wl_surface::WlSurface};

use crate::{Desktop, handlers::ClientState};

#[derive(Clone)]
pub struct Connected(Client);

impl Desktop {
    pub fn connect(&mut self, stream: UnixStream) -> io::Result<Connected> {
        self.display.insert_client(stream, Arc::new(ClientState::default())).map(Connected)
    }

    /// Moves the window that a client knows by the id of its surface, on screen or not.
    pub fn place_surface(&mut self, client: &Connected, surface: u32, corner: Point) {
        let surface = client.0.object_from_protocol_id::<WlSurface>(&self.display, surface).ok();
        if let Some(window) =
            surface.and_then(|surface| self.stack.id_of(&surface)).and_then(|id| self.stack.get_mut(id))
        {
            window.move_to(corner);
            self.stale = true;
        }
    }
}
