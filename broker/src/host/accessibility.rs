//! Finds the person's accessibility bus. It only asks: no setting of theirs is written.

use std::{env, os::unix::net::UnixStream};

use aquarium_protocols::{Code, Error, Result};
use zbus::{Connection, zvariant::OwnedValue};

use super::{bus, display};
use crate::base::{self, paths};

const LAUNCHER: &str = "org.a11y.Bus";
const PATH: &str = "/org/a11y/bus";
const INSTALL: &str = "Install at-spi2-core.";

/// Since 2.61 the launcher reads no setting. Every version takes this.
pub const SWITCH_ON: &str = "The person can switch it on with `dbus-send --print-reply --dest=org.a11y.Bus /org/a11y/bus \
    org.freedesktop.DBus.Properties.Set string:org.a11y.Status string:IsEnabled variant:boolean:true`, and then start \
    the app again.";

async fn ask_for_address(session_bus: &Connection) -> zbus::Result<String> {
    session_bus.call_method(Some(LAUNCHER), PATH, Some(LAUNCHER), "GetAddress", &()).await?.body().deserialize()
}

pub async fn address() -> Result<String> {
    if let Some(given) = env::var("AT_SPI_BUS_ADDRESS").ok().filter(|address| !address.is_empty()) {
        return Ok(given);
    }
    let asked = async {
        ask_for_address(&bus::connect("accessibility bus", INSTALL).await?).await.map_err(|cause| {
            let message = format!("the person's desktop has no accessibility bus: {cause}");
            Error::new(Code::MissingDependency, message, INSTALL)
        })
    };
    // A session bus that dbus-launch has started is not in the runtime directory, but this one still is.
    asked.await.or_else(|error| {
        let sockets = display::files_starting_with(&paths::host_runtime_dir().join("at-spi"), &["bus"]);
        let live = sockets.iter().find(|socket| UnixStream::connect(socket).is_ok());
        live.map(|socket| base::bus::address_of(socket)).ok_or(error)
    })
}

/// Whether the desktop tells its apps not to describe themselves. Some do so all the same.
pub async fn is_switched_off() -> bool {
    let Ok(session_bus) = bus::connect("accessibility bus", INSTALL).await else { return false };
    let is_on = async |property: &str| {
        let (interface, body) = ("org.freedesktop.DBus.Properties", ("org.a11y.Status", property));
        let reply = session_bus.call_method(Some(LAUNCHER), PATH, Some(interface), "Get", &body).await.ok()?;
        bool::try_from(reply.body().deserialize::<OwnedValue>().ok()?).ok()
    };
    is_on("IsEnabled").await == Some(false) && is_on("ScreenReaderEnabled").await != Some(true)
}
