//! `org.freedesktop.Notifications` on the session's bus. Notifications stay here until they are dismissed.

use std::{
    cell::OnceCell,
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use aquarium_engine::ports::ChangeSignal;
use aquarium_protocols::{Error, Result, text::prefix, tools::flow::Notification};
use zbus::{Connection, connection::Builder, object_server::SignalEmitter, zvariant::Value};

use crate::base::bus;

const NAME: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";
const MAX_KEPT: usize = 200;
const MAX_TEXT_BYTES: usize = 4096;
const DISMISSED_BY_USER: u32 = 2;
const CLOSED_BY_APP: u32 = 3;

#[derive(Default)]
struct Kept {
    last_id: u32,
    list: Vec<Notification>,
}

#[derive(Clone)]
struct Service {
    kept: Arc<Mutex<Kept>>,
    changes: ChangeSignal,
}

pub struct Inbox {
    service: Service,
    connection: OnceCell<Connection>,
}

impl Service {
    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[zbus::interface(name = "org.freedesktop.Notifications")]
impl Service {
    #[expect(clippy::too_many_arguments, reason = "the specification's signature")]
    async fn notify(
        &self,
        app: &str,
        replaces: u32,
        _icon: &str,
        summary: &str,
        body: &str,
        actions: Vec<&str>,
        _hints: HashMap<&str, Value<'_>>,
        _timeout: i32,
        #[zbus(connection)] connection: &Connection,
        #[zbus(header)] header: zbus::message::Header<'_>,
    ) -> u32 {
        let sender = bus::pid_of_sender(connection, &header).await;
        let cut = |text: &str| prefix(text, MAX_TEXT_BYTES).to_owned();
        let (keys, buttons) = actions.chunks_exact(2).take(16).map(|pair| (cut(pair[0]), cut(pair[1]))).unzip();
        let mut kept = self.kept();
        if replaces == 0 {
            kept.last_id = kept.last_id.wrapping_add(1).max(1);
        }
        let id = if replaces == 0 { kept.last_id } else { replaces };
        kept.list.retain(|old| old.id != id);
        if kept.list.len() == MAX_KEPT {
            kept.list.remove(0);
        }
        kept.list.push(Notification {
            id,
            app: cut(app),
            summary: cut(summary),
            body: cut(body),
            buttons,
            keys,
            sender,
        });
        self.changes.announce();
        id
    }

    async fn close_notification(&self, id: u32, #[zbus(signal_emitter)] emitter: SignalEmitter<'_>) {
        self.kept().list.retain(|old| old.id != id);
        let _ = Self::notification_closed(&emitter, id, CLOSED_BY_APP).await;
    }

    fn get_capabilities(&self) -> Vec<&str> {
        vec!["actions", "body", "persistence"]
    }

    fn get_server_information(&self) -> (&str, &str, &str, &str) {
        ("Aquarium", "Aquarium", env!("CARGO_PKG_VERSION"), "1.2")
    }

    #[zbus(signal)]
    async fn notification_closed(emitter: &SignalEmitter<'_>, id: u32, reason: u32) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn action_invoked(emitter: &SignalEmitter<'_>, id: u32, key: &str) -> zbus::Result<()>;
}

impl Inbox {
    pub fn new(changes: ChangeSignal) -> Self {
        Self { service: Service { kept: Arc::default(), changes }, connection: OnceCell::new() }
    }

    pub(super) fn offer<'a>(&self, builder: Builder<'a>) -> zbus::Result<Builder<'a>> {
        builder.serve_at(PATH, self.service.clone())?.name(NAME)
    }

    pub(super) fn use_connection(&self, connection: Connection) {
        let _ = self.connection.set(connection);
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<Notification> {
        self.service.kept().list.clone()
    }

    /// Presses the button with that key, if one is given, and closes the notification.
    pub async fn close(&self, id: u32, key: Option<&str>) -> Result<()> {
        self.service.kept().list.retain(|old| old.id != id);
        let connection = self.connection.get().ok_or_else(|| Error::internal("the session has no bus"))?;
        let told = async {
            let emitter = SignalEmitter::new(connection, PATH)?;
            if let Some(key) = key {
                Service::action_invoked(&emitter, id, key).await?;
            }
            Service::notification_closed(&emitter, id, DISMISSED_BY_USER).await
        };
        told.await.map_err(|cause| Error::io("tell the app", cause))
    }
}
