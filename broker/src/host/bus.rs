//! The person's session bus.

use aquarium_protocols::{Code, Error, Result};
use zbus::Connection;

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
