//! Ending an X11 app that floods the window manager.
//!
//! The server never slows an app down, and what the manager has yet to read piles up in memory. To
//! see how much that is, a marker is sent after it: the title of a window that is never shown.

use std::{
    collections::{HashMap, HashSet},
    error::Error,
    sync::{Arc, Mutex},
};

use aquarium_protocols::limits::MAX_X11_BACKLOG;
use rustix::process::{Pid, Signal, getpid, kill_process};
use x11rb::{
    connection::Connection,
    protocol::{
        res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
        xproto::{AtomEnum, ConnectionExt as _, CreateWindowAux, PropMode, WindowClass},
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

const CHANGES_BETWEEN_MARKERS: u32 = 1000;
/// A request is seen only when the manager gets to it, by when many more have come.
const CHANGES_IN_A_REQUEST: u32 = 20;

pub(super) struct FloodMeter {
    connection: Arc<RustConnection>,
    marker: u32,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// For each client, since the manager last caught up.
    changes: HashMap<u32, u32>,
    markers_on_their_way: u32,
    /// Until the manager has caught up. The server soon gives their ids to other apps.
    ended: HashSet<u32>,
}

impl FloodMeter {
    pub fn new(connection: Arc<RustConnection>, root: u32) -> Result<Self, Box<dyn Error>> {
        let marker = connection.generate_id()?;
        connection.create_window(
            0,
            marker,
            root,
            0,
            0,
            1,
            1,
            0,
            WindowClass::INPUT_ONLY,
            0,
            &CreateWindowAux::new(),
        )?;
        connection.flush()?;
        // Its creation is the first marker: the manager hears of no title before it knows the window.
        Ok(Self { connection, marker, tally: Mutex::new(Tally { markers_on_their_way: 1, ..Tally::default() }) })
    }

    pub fn count_change(&self, window: u32) {
        self.count(window, 1);
    }

    /// False if the window's app has been ended, so that its request can be ignored.
    pub fn count_request(&self, window: u32) -> bool {
        self.count(window, CHANGES_IN_A_REQUEST)
    }

    fn count(&self, window: u32, more: u32) -> bool {
        let client = window & !self.connection.setup().resource_id_mask;
        let Some(mut tally) = self.tally.lock().ok().filter(|tally| !tally.ended.contains(&client)) else {
            return false;
        };
        let before = tally.changes.get(&client).copied().unwrap_or_default();
        let changes = before.saturating_add(more);
        tally.changes.insert(client, changes);
        let has_ended = before < MAX_X11_BACKLOG && changes >= MAX_X11_BACKLOG && self.end_app(client).is_some();
        if has_ended {
            tracing::warn!("an X11 app flooded the window manager, and was ended");
            tally.ended.insert(client);
        }
        let is_due = changes >= CHANGES_BETWEEN_MARKERS && tally.markers_on_their_way == 0;
        if has_ended || is_due {
            tally.markers_on_their_way += 1;
            self.send_marker();
        }
        !has_ended
    }

    /// The manager has read that this window was made or changed.
    pub fn note_read(&self, window: u32) {
        if let (true, Ok(mut tally)) = (window == self.marker, self.tally.lock()) {
            tally.markers_on_their_way = tally.markers_on_their_way.saturating_sub(1);
            tally.changes.clear();
            if tally.markers_on_their_way == 0 {
                tally.ended.clear();
            }
        }
    }

    fn send_marker(&self) {
        let _ =
            self.connection.change_property8(PropMode::REPLACE, self.marker, AtomEnum::WM_NAME, AtomEnum::STRING, b"");
        let _ = self.connection.flush();
    }

    /// By its process, since `KillClient` needs a window that still exists.
    fn end_app(&self, client: u32) -> Option<()> {
        let wanted = [ClientIdSpec { client, mask: ClientIdMask::LOCAL_CLIENT_PID }];
        let reply = self.connection.res_query_client_ids(&wanted).ok()?.reply().ok()?;
        let pid = Pid::from_raw(i32::try_from(*reply.ids.first()?.value.first()?).ok()?)?;
        // To the server, client 0 means all of them; and the manager's own frames are counted like any window.
        (client != 0 && pid != getpid()).then(|| kill_process(pid, Signal::KILL))?.ok()
    }
}
