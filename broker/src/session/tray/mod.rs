//! The tray: a StatusNotifierWatcher on the session's bus, which is also the host of the icons. Nothing is drawn.

mod icon;

use std::{
    cell::OnceCell,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use aquarium_engine::ports::ChangeSignal;
pub use icon::Icon;
use zbus::{
    Connection,
    connection::Builder,
    fdo::{self, DBusProxy},
    message::Header,
    names::{BusName, OwnedUniqueName},
    object_server::SignalEmitter,
};

const NAME: &str = "org.kde.StatusNotifierWatcher";
const PATH: &str = "/StatusNotifierWatcher";
const USUAL_ITEM_PATH: &str = "/StatusNotifierItem";
const MAX_KEPT: usize = 100;

/// Where an icon answers.
#[derive(Clone, PartialEq)]
struct Address {
    peer: OwnedUniqueName,
    path: String,
    pid: Option<u32>,
}

#[derive(Clone)]
struct Watcher {
    registered: Arc<Mutex<Vec<Address>>>,
    changes: ChangeSignal,
}

pub struct Tray {
    watcher: Watcher,
    connection: OnceCell<Connection>,
}

impl Watcher {
    fn registered(&self) -> MutexGuard<'_, Vec<Address>> {
        self.registered.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    /// The specification has `service` be a bus name. Some libraries give a path instead, or both.
    async fn register_status_notifier_item(
        &self,
        service: &str,
        #[zbus(connection)] connection: &Connection,
        #[zbus(header)] header: Header<'_>,
        #[zbus(signal_emitter)] emitter: SignalEmitter<'_>,
    ) -> fdo::Result<()> {
        let (name, path) = service.find('/').map_or((service, USUAL_ITEM_PATH), |at| service.split_at(at));
        let name = if name.is_empty() { header.sender().map_or("", |sender| sender.as_str()) } else { name };
        let bus = DBusProxy::new(connection).await?;
        let peer = bus.get_name_owner(BusName::try_from(name).map_err(zbus::Error::from)?).await?;
        let pid = bus.get_connection_unix_process_id(peer.clone().into()).await.ok();
        let (announced, address) = (format!("{peer}{path}"), Address { peer, path: path.into(), pid });
        {
            let mut registered = self.registered();
            registered.retain(|known| *known != address);
            if registered.len() == MAX_KEPT {
                registered.remove(0);
            }
            registered.push(address);
        }
        self.changes.announce();
        Ok(Self::status_notifier_item_registered(&emitter, &announced).await?)
    }

    fn register_status_notifier_host(&self, _service: &str) {}

    #[zbus(property)]
    fn registered_status_notifier_items(&self) -> Vec<String> {
        self.registered().iter().map(|address| format!("{}{}", address.peer, address.path)).collect()
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn protocol_version(&self) -> i32 {
        0
    }

    #[zbus(signal)]
    async fn status_notifier_item_registered(emitter: &SignalEmitter<'_>, service: &str) -> zbus::Result<()>;
}

impl Tray {
    pub fn new(changes: ChangeSignal) -> Self {
        Self { watcher: Watcher { registered: Arc::default(), changes }, connection: OnceCell::new() }
    }

    pub(super) fn offer<'a>(&self, builder: Builder<'a>) -> zbus::Result<Builder<'a>> {
        builder.serve_at(PATH, self.watcher.clone())?.name(NAME)
    }

    pub(super) fn use_connection(&self, connection: Connection) {
        let _ = self.connection.set(connection);
    }

    /// Asks each app that `admits` lets through about its icons. Oldest first.
    pub async fn icons(&self, admits: impl Fn(Option<u32>) -> bool) -> Vec<Icon> {
        let Some(connection) = self.connection.get() else { return Vec::new() };
        let mut addresses = self.watcher.registered().clone();
        addresses.retain(|address| admits(address.pid));
        let read = async |address: Address| {
            let icon = Icon::read(connection, address.clone()).await;
            if icon.is_none() {
                self.watcher.registered().retain(|known| *known != address);
            }
            icon
        };
        futures_util::future::join_all(addresses.into_iter().map(read)).await.into_iter().flatten().collect()
    }
}
