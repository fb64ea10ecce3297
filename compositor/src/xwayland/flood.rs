//! Putting out an X11 app that floods the window manager.
//!
//! The server never slows an app down, and what the manager has yet to read piles up in memory.

use std::{
    collections::HashMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use x11rb::{connection::Connection, protocol::xproto::ConnectionExt as _, rust_connection::RustConnection};

const SPAN: Duration = Duration::from_secs(5);
const MAX_CHANGES_IN_A_SPAN: u32 = 10_000;

#[derive(Default)]
pub(super) struct FloodMeter(Mutex<HashMap<u32, (Instant, u32)>>);

impl FloodMeter {
    /// Notes one change to a window, and disconnects its app if that is one too many.
    pub fn count(&self, connection: &RustConnection, window: u32) {
        let client = window & !connection.setup().resource_id_mask;
        let is_too_many = self.0.lock().is_ok_and(|mut by_client| {
            by_client.retain(|_, (since, _)| since.elapsed() < SPAN);
            let (_, changes) = by_client.entry(client).or_insert((Instant::now(), 0));
            *changes += 1;
            *changes == MAX_CHANGES_IN_A_SPAN
        });
        if is_too_many {
            tracing::warn!("an X11 app flooded the window manager, and was disconnected");
            let _ = connection.kill_client(window);
            let _ = connection.flush();
        }
    }
}
