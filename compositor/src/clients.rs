//! Taking in Wayland clients, and serving each in turn.

use std::{io, os::unix::net::UnixStream, sync::Arc};

use aquarium_protocols::{Point, limits::MAX_WAYLAND_CLIENTS};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use smithay::reexports::wayland_server::{Client, Display, backend::ClientId, protocol::wl_surface::WlSurface};

use crate::{Desktop, handlers::ClientState, watchdog::Watchdog};

#[derive(Clone)]
pub struct Connected(Client);

#[derive(Clone)]
pub(crate) struct Served {
    pub id: ClientId,
    /// A second handle, for the watchdog. smithay gives none for Xwayland.
    pub socket: Option<Arc<UnixStream>>,
}

impl Desktop {
    pub fn connect(&mut self, stream: UnixStream) -> io::Result<Connected> {
        if self.clients.len() >= MAX_WAYLAND_CLIENTS {
            return Err(io::Error::other(format!("{MAX_WAYLAND_CLIENTS} are connected")));
        }
        let socket = Some(Arc::new(stream.try_clone()?));
        let client = self.display.insert_client(stream, Arc::new(ClientState::default()))?;
        self.clients.push(Served { id: client.id(), socket });
        Ok(Connected(client))
    }

    /// Once round. The library's own loop goes on until all are silent at once, which may be never.
    pub(crate) fn serve_clients(&mut self, display: &mut Display<Self>, watchdog: &mut Watchdog) {
        for Served { id, socket } in self.clients_with_requests() {
            watchdog.guard(socket, || drop(display.backend().dispatch_single_client(self, id)));
        }
        let backend = self.display.backend_handle();
        self.clients.retain(|client| backend.get_client_data(client.id.clone()).is_ok());
    }

    fn clients_with_requests(&self) -> Vec<Served> {
        let sockets = self.clients.iter().filter_map(|client| client.socket.as_ref());
        let mut polled: Vec<_> = sockets.map(|socket| PollFd::new(socket, PollFlags::IN)).collect();
        let _ = poll(&mut polled, Some(&Timespec::default()));
        let mut are_ready = polled.iter().map(|socket| !socket.revents().is_empty());
        self.clients
            .iter()
            .filter(|client| client.socket.is_none() || are_ready.next() == Some(true))
            .cloned()
            .collect()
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
