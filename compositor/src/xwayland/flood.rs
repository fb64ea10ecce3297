//! Ending an X11 app that floods the window manager.
//!
//! The server never slows an app down, and what the manager has yet to read piles up in memory. To
//! see how much that is, a marker is sent after it: a new window, which is never shown.

use std::{
    collections::{HashMap, HashSet},
    error::Error,
    sync::{Arc, Mutex},
};

use aquarium_protocols::limits::MAX_X11_BACKLOG;
use rustix::process::{Signal, getpid, kill_process};
use x11rb::{
    connection::{Connection, RequestConnection},
    protocol::{
        Event, xfixes,
        xproto::{ConnectionExt as _, CreateWindowAux, WindowClass},
    },
    rust_connection::RustConnection,
};

use super::process::process_of;

const CHANGES_BETWEEN_MARKERS: u32 = 1000;
/// For changes with no app to end, such as those to the root window. The manager's own are among them, so it is wide.
const MAX_OWNERLESS_BACKLOG: u32 = 3 * MAX_X11_BACKLOG;

pub(super) struct FloodMeter {
    connection: Arc<RustConnection>,
    root: u32,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// For each client, since the manager last caught up.
    changes: HashMap<u32, u32>,
    markers_on_their_way: HashSet<u32>,
    /// Until the manager has caught up.
    ended: HashSet<u32>,
    /// Ended clients, each until the marker from just before its end comes by. The server then reuses its ids.
    silenced: HashMap<u32, u32>,
    is_overrun: bool,
}

fn window_of(event: &Event) -> Option<u32> {
    Some(match event {
        Event::CreateNotify(event) => event.window,
        Event::DestroyNotify(event) => event.window,
        Event::MapRequest(event) => event.window,
        Event::MapNotify(event) => event.window,
        Event::UnmapNotify(event) => event.window,
        Event::ReparentNotify(event) => event.window,
        Event::ConfigureRequest(event) => event.window,
        Event::ConfigureNotify(event) => event.window,
        Event::CirculateRequest(event) => event.window,
        Event::PropertyNotify(event) => event.window,
        Event::ClientMessage(event) => event.window,
        Event::SelectionRequest(event) => event.requestor,
        Event::XfixesSelectionNotify(event) => event.owner,
        _ => return None,
    })
}

impl FloodMeter {
    pub fn new(connection: Arc<RustConnection>, root: u32) -> Result<Self, Box<dyn Error>> {
        // A connection parses the events of only those extensions that it has asked about.
        connection.extension_information(xfixes::X11_EXTENSION_NAME)?;
        Ok(Self { connection, root, tally: Mutex::default() })
    }

    fn client_of(&self, window: u32) -> u32 {
        window & !self.connection.setup().resource_id_mask
    }

    pub fn has_ended_app_of(&self, window: u32) -> bool {
        self.tally.lock().is_ok_and(|tally| tally.ended.contains(&self.client_of(window)))
    }

    /// Whether nothing short of ending the server stops the flood.
    pub fn is_overrun(&self) -> bool {
        self.tally.lock().is_ok_and(|tally| tally.is_overrun)
    }

    /// Counts an event that is on its way to the manager. False if the manager is better off without it.
    pub fn admits(&self, event: &[u8]) -> bool {
        let (Ok(event), Ok(mut tally)) = (self.connection.parse_event(event), self.tally.lock()) else { return true };
        let window = window_of(&event).unwrap_or(x11rb::NONE);
        let client = self.client_of(window);
        tally.silenced.retain(|_, marker| *marker != window);
        if !tally.ended.contains(&client) {
            self.count(&mut tally, client);
        }
        !tally.silenced.contains_key(&client) || matches!(event, Event::UnmapNotify(_) | Event::DestroyNotify(_))
    }

    fn count(&self, tally: &mut Tally, client: u32) {
        let changes = tally.changes.get(&client).map_or(1, |before| before + 1);
        tally.changes.insert(client, changes);
        // What an ended app left behind sets off more events, which are no new flood.
        tally.is_overrun |= changes >= MAX_OWNERLESS_BACKLOG && tally.ended.is_empty();
        let is_too_many = changes == MAX_X11_BACKLOG;
        if (is_too_many || (changes >= CHANGES_BETWEEN_MARKERS && tally.markers_on_their_way.is_empty()))
            && let Some(marker) = self.send_marker()
        {
            tally.markers_on_their_way.insert(marker);
            if is_too_many && self.end_app(client).is_some() {
                tracing::warn!("an X11 app flooded the window manager, and was ended");
                tally.ended.insert(client);
                tally.silenced.insert(client, marker);
            }
        }
    }

    /// The manager has read that this window was made.
    pub fn note_read(&self, window: u32) {
        if let Ok(mut tally) = self.tally.lock()
            && tally.markers_on_their_way.remove(&window)
        {
            tally.changes.clear();
            if tally.markers_on_their_way.is_empty() {
                tally.ended.clear();
            }
            let _ = self.connection.destroy_window(window);
            let _ = self.connection.flush();
        }
    }

    fn send_marker(&self) -> Option<u32> {
        let (marker, plain) = (self.connection.generate_id().ok()?, CreateWindowAux::new());
        self.connection.create_window(0, marker, self.root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &plain).ok()?;
        self.connection.flush().ok().map(|()| marker)
    }

    /// By its process, since `KillClient` needs a window that still exists.
    fn end_app(&self, client: u32) -> Option<()> {
        let pid = process_of(&self.connection, client)?;
        // To the server, client 0 means all of them; and the manager's own frames are counted like any window.
        (client != 0 && pid != getpid()).then(|| kill_process(pid, Signal::KILL))?.ok()
    }
}
