//! `org.a11y.Bus`, which tells apps that accessibility is on and where its bus is.
//!
//! at-spi-bus-launcher is not used: it would have to wait for the session bus, and writes to the person's settings.

use std::{
    collections::HashSet,
    sync::{Mutex, PoisonError},
};

use aquarium_elements::toolkit;
use zbus::{Connection, connection::Builder, message::Header};

use crate::base::{activity, bus, processes};

pub const NAME: &str = "org.a11y.Bus";
/// What the bus starts for a call that comes while the name is being announced again. It then holds the call until the
/// name is back.
pub const STAND_IN: &str = "/bin/true";
const PATH: &str = "/org/a11y/bus";

pub fn offer(builder: Builder<'_>, address: String) -> zbus::Result<Builder<'_>> {
    builder.serve_at(PATH, Locator(address))?.serve_at(PATH, Status::default())?.name(NAME)
}

struct Locator(String);

#[zbus::interface(name = "org.a11y.Bus")]
impl Locator {
    fn get_address(&self) -> &str {
        &self.0
    }
}

#[derive(Default)]
struct Status {
    /// The processes that have been told "not yet".
    put_off: Mutex<HashSet<u32>>,
}

impl Status {
    /// The caller's pid, if it is starting and cannot take a yes yet.
    async fn too_early(&self, connection: &Connection, header: Option<Header<'_>>) -> Option<u32> {
        let pid = bus::pid_of_sender(connection, &header?).await?;
        let loaded = processes::mappings(pid);
        let is_affected = toolkit::launches().flat_map(|it| it.enabled_late).any(|library| loaded.contains(library));
        (is_affected && !self.put_off.lock().unwrap_or_else(PoisonError::into_inner).contains(&pid)).then_some(pid)
    }
}

/// Makes apps ask again, once this one has taken in its first answer.
async fn announce_again(connection: Connection, pid: u32) -> zbus::Result<()> {
    zbus::fdo::DBusProxy::new(&connection).await?.get_id().await?;
    _ = activity::until_idle(pid, &[]).await;
    connection.release_name(NAME).await?;
    connection.request_name(NAME).await
}

#[zbus::interface(name = "org.a11y.Status")]
impl Status {
    /// Some toolkits describe their windows only to a screen reader.
    #[zbus(property)]
    async fn screen_reader_enabled(
        &self,
        #[zbus(connection)] connection: &Connection,
        #[zbus(header)] header: Option<Header<'_>>,
    ) -> bool {
        self.too_early(connection, header).await.is_none()
    }

    /// An app asks this second.
    #[zbus(property)]
    async fn is_enabled(
        &self,
        #[zbus(connection)] connection: &Connection,
        #[zbus(header)] header: Option<Header<'_>>,
    ) -> bool {
        let Some(pid) = self.too_early(connection, header).await else { return true };
        let mut put_off = self.put_off.lock().unwrap_or_else(PoisonError::into_inner);
        put_off.retain(|earlier| processes::is_alive(*earlier));
        put_off.insert(pid);
        tokio::spawn(announce_again(connection.clone(), pid));
        false
    }
}
