//! Taking in Wayland clients, and putting out one that floods.

use std::{io, os::unix::net::UnixStream, sync::Arc};

use aquarium_protocols::Point;
use smithay::reexports::wayland_server::{
    Client, Resource, backend::DisconnectReason, protocol::wl_surface::WlSurface,
};

use crate::{Desktop, handlers::ClientState};

/// Far more than an app gets ahead by, since it waits for its buffers back.
const MAX_COMMITS_IN_A_TURN: u32 = 2000;

#[derive(Clone)]
pub struct Connected(Client);

impl Desktop {
    pub fn connect(&mut self, stream: UnixStream) -> io::Result<Connected> {
        self.display.insert_client(stream, Arc::new(ClientState::default())).map(Connected)
    }

    /// The library reads from a client until it has no more to say, so one that never stops would hold the thread.
    pub(crate) fn count_commit(&mut self, surface: &WlSurface) {
        let Some(client) = surface.client() else { return };
        let count = self.commits_this_turn.entry(client.id()).or_default();
        *count += 1;
        if *count == MAX_COMMITS_IN_A_TURN {
            tracing::warn!("an app flooded the compositor, and was disconnected");
            self.display.backend_handle().kill_client(client.id(), DisconnectReason::ConnectionClosed);
        }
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
