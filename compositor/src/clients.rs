//! Taking in Wayland clients, and serving each in turn.

use std::{
    io,
    os::unix::net::UnixStream,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use aquarium_protocols::{
    Point,
    limits::{MAX_UNCOMMITTED_REQUESTS, MAX_WAYLAND_CLIENTS, MAX_WAYLAND_OBJECTS},
    window::WindowInfo,
};
use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    io::Errno,
};
use smithay::reexports::wayland_server::{
    Client, Display,
    backend::{ClientId, DisconnectReason},
    protocol::wl_surface::WlSurface,
};

use crate::{Desktop, handlers::ClientState, watchdog::Watchdog};

const REMEMBERED_CUT_OFF: usize = 16;
/// Counting a client's objects walks through them all.
const REQUESTS_BETWEEN_COUNTS: usize = 50_000;

#[derive(Clone)]
pub struct Connected(Client);

#[derive(Clone)]
pub(crate) struct Served {
    id: ClientId,
    pid: Option<u32>,
    state: Arc<ClientState>,
    /// A second handle, for the watchdog.
    socket: Option<Arc<UnixStream>>,
}

impl Served {
    /// For Xwayland, whose socket smithay keeps to itself.
    pub fn without_socket(id: ClientId) -> Self {
        Self { id, pid: None, state: Arc::default(), socket: None }
    }

    /// For a client that has gone: its process and its fault, unless it left of its own accord.
    fn fault(&self) -> Option<(u32, String)> {
        // The library drops a client whose queue of events overflows, and reports it as it does a hang-up.
        let overflowed = || (!has_hung_up(self.socket.as_ref()?)).then(|| "not reading its events".into());
        self.pid.zip(self.state.cut_off_for.get().cloned().or_else(overflowed))
    }
}

fn has_hung_up(socket: &UnixStream) -> bool {
    poll(&mut [PollFd::new(socket, PollFlags::RDHUP)], Some(&Timespec::default())) != Ok(0)
}

impl Desktop {
    pub fn connect(&mut self, stream: UnixStream) -> io::Result<Connected> {
        if self.clients.len() >= MAX_WAYLAND_CLIENTS {
            return Err(io::Error::other(format!("{MAX_WAYLAND_CLIENTS} are connected")));
        }
        let (socket, state) = (Some(Arc::new(stream.try_clone()?)), Arc::new(ClientState::default()));
        let client = self.display.insert_client(stream, state.clone())?;
        let pid = client.get_credentials(&self.display).ok().map(|credentials| credentials.pid as u32);
        self.clients.push(Served { id: client.id(), pid, state, socket });
        Ok(Connected(client))
    }

    /// Once round. The library's own loop goes on until all are silent at once, which may be never.
    pub(crate) fn serve_clients(&mut self, display: &mut Display<Self>, watchdog: &mut Watchdog) {
        for Served { id, state, socket, .. } in self.clients_with_requests() {
            let mut requests = 0;
            let has_held_the_thread =
                watchdog.guard(socket.clone(), || match display.backend().dispatch_single_client(self, id.clone()) {
                    Ok(count) => requests = count,
                    Err(error) if Errno::from_io_error(&error) == Some(Errno::PROTO) => {
                        let _ = state.cut_off_for.set("sending a malformed message".into());
                    }
                    Err(_) => {}
                });
            if has_held_the_thread || (socket.is_some() && self.hoards_memory(&id, &state, requests)) {
                tracing::warn!("an app flooded the compositor, and was disconnected");
                let _ = state.cut_off_for.set("flooding the compositor".into());
                self.display.backend_handle().kill_client(id.clone(), DisconnectReason::ConnectionClosed);
                // This closes its socket.
                let _ = display.backend().dispatch_single_client(self, id);
            }
        }
        let backend = self.display.backend_handle();
        let gone = self.clients.extract_if(.., |client| backend.get_client_data(client.id.clone()).is_err());
        self.cut_off.extend(gone.filter_map(|client| client.fault()));
        self.cut_off.drain(..self.cut_off.len().saturating_sub(REMEMBERED_CUT_OFF));
    }

    /// False if an app's socket is full, so that some of its events still wait here.
    pub(crate) fn flush_clients(&self) -> bool {
        let (mut backend, mut is_all_sent) = (self.display.backend_handle(), true);
        for client in &self.clients {
            let flushed = backend.flush(Some(client.id.clone()));
            is_all_sent &= !flushed.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        }
        is_all_sent
    }

    fn hoards_memory(&self, id: &ClientId, state: &ClientState, new_requests: usize) -> bool {
        let add_to = |counter: &AtomicUsize| counter.fetch_add(new_requests, Ordering::Relaxed) + new_requests;
        let mut objects = 0;
        if add_to(&state.requests_since_count) >= REQUESTS_BETWEEN_COUNTS {
            state.requests_since_count.store(0, Ordering::Relaxed);
            let _ = self.display.backend_handle().with_all_objects_for(id.clone(), |_| objects += 1);
        }
        // Damage and the like pile up until a commit.
        add_to(&state.requests_since_commit) > MAX_UNCOMMITTED_REQUESTS || objects > MAX_WAYLAND_OBJECTS
    }

    /// Why a window was taken from its app. None if it is still there, or the app closed it.
    pub fn cause_of_loss(&self, window: &WindowInfo) -> Option<String> {
        if window.x11 {
            return self.went_with_x_server(window.id).then(|| "the X server ended".into());
        }
        let (_, fault) = self.cut_off.iter().rfind(|(pid, _)| Some(*pid) == window.pid)?;
        Some(format!("its app was disconnected for {fault}"))
    }

    /// Whether a window's app hung up without closing it, as one that crashes does. Not known for X11 windows.
    pub fn was_abandoned(&self, window: &WindowInfo) -> bool {
        self.stack.was_abandoned(window.id)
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
