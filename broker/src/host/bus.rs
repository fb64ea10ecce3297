//! The person's session bus.

use std::collections::HashMap;

use aquarium_protocols::{Code, Error, Result};
use zbus::{Connection, zvariant::OwnedValue};

use crate::base::{bus, paths};

/// MCP clients start their servers without the variable.
pub fn address() -> String {
    let given = std::env::var("DBUS_SESSION_BUS_ADDRESS").ok().filter(|address| !address.is_empty());
    given.unwrap_or_else(|| bus::address_of(&paths::host_runtime_dir().join("bus")))
}

/// `service` is what is wanted of it, and `mend` what to do if that is not there.
pub async fn connect(service: &str, mend: &str) -> Result<Connection> {
    let connected = async { bus::builder(&address())?.build().await };
    connected.await.map_err(|cause| {
        let message = format!("there is no {service}, because the person's session bus cannot be reached: {cause}");
        Error::new(Code::MissingDependency, message, format!("Run Aquarium within their desktop session. {mend}"))
    })
}

const NOTIFICATIONS: &str = "org.freedesktop.Notifications";

async fn owner_of_notifications(session_bus: &Connection) -> Option<u32> {
    let name = NOTIFICATIONS.try_into().ok()?;
    zbus::fdo::DBusProxy::new(session_bus).await.ok()?.get_connection_unix_process_id(name).await.ok()
}

/// The process that shows the person's notifications.
pub async fn notifier() -> Option<u32> {
    owner_of_notifications(&connect("notifications", "").await.ok()?).await
}

/// Only mako and dunst tell that none shows.
pub async fn may_show_a_notification() -> bool {
    let Ok(session_bus) = connect("notifications", "").await else { return false };
    let in_mako = async {
        let (path, interface) = ("/fr/emersion/Mako", Some("fr.emersion.Mako"));
        let reply =
            session_bus.call_method(Some(NOTIFICATIONS), path, interface, "ListNotifications", &()).await.ok()?;
        Some(!reply.body().deserialize::<Vec<HashMap<String, OwnedValue>>>().ok()?.is_empty())
    };
    let in_dunst = async {
        let (path, interface) = ("/org/freedesktop/Notifications", Some("org.freedesktop.DBus.Properties"));
        let property = ("org.dunstproject.cmd0", "displayedLength");
        let reply = session_bus.call_method(Some(NOTIFICATIONS), path, interface, "Get", &property).await.ok()?;
        Some(u32::try_from(reply.body().deserialize::<OwnedValue>().ok()?).ok()? > 0)
    };
    owner_of_notifications(&session_bus).await.is_some() && in_mako.await.or(in_dunst.await).unwrap_or(true)
}
