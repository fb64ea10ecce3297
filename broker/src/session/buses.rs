//! The session's own D-Bus and accessibility buses.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use aquarium_elements::toolkit;
use aquarium_protocols::{Code, Error, Result};

use super::{Spec, a11y_launcher, environment::Environment, keyring, notifications::Inbox, portal, tray::Tray};
use crate::base::{bus, frames::first_line, paths};

pub const SESSION: &str = "bus";
pub const A11Y: &str = "a11y";
const START_TIMEOUT: Duration = Duration::from_secs(20);

const REGISTRY_DIRS: &[&str] =
    &["/usr/libexec", "/usr/lib", "/usr/lib/at-spi2-core", "/usr/libexec/at-spi2", "/usr/lib/at-spi2"];

pub fn address(spec: &Spec, name: &str) -> String {
    bus::address_of(&spec.apps_dir().join(name))
}

pub fn config_dir(spec: &Spec) -> PathBuf {
    spec.dir().join("buses")
}

/// `services` are names with their command lines, which win over installed ones. `variables` are for those services.
async fn start(
    spec: &Spec,
    environment: &Environment,
    bus: &str,
    services: &[(&str, String)],
    variables: &[(&str, &str)],
) -> Result<String> {
    let program =
        paths::find_installed("dbus-daemon").ok_or_else(|| Error::missing("dbus-daemon", "dbus-daemon (or dbus)"))?;
    let dir = config_dir(spec).join(bus);
    paths::make_private_dir(&dir)?;
    for (name, command) in services {
        let text = format!("[D-BUS Service]\nName={name}\nExec={command}\n");
        paths::write_whole(&dir.join(format!("{name}.service")), text.as_bytes())?;
    }
    let (address, config) = (address(spec, bus), dir.join("bus.conf"));
    let (kind, installed) =
        if bus == SESSION { ("session", "<standard_session_servicedirs/>") } else { ("accessibility", "") };
    let text = format!(include_str!("bus.conf.xml"), kind = kind, address = address, installed = installed);
    paths::write_whole(&config, text.as_bytes())?;

    let mut command = environment.command(&program, &environment.home, variables, false);
    command.arg("--config-file").arg(config).args(["--nofork", "--nosyslog", "--print-address"]).stdout(Stdio::piped());
    let output = command.spawn().map_err(|cause| Error::io("run dbus-daemon", cause))?.stdout.take();
    first_line(output, START_TIMEOUT).await.map(|_| address).ok_or_else(|| {
        let log = spec.runtime.side_file(&spec.name, "log");
        Error::new(
            Code::ActionFailed,
            format!("dbus-daemon did not start the {kind} bus"),
            format!("See {}.", log.display()),
        )
    })
}

pub async fn start_session_bus(spec: &Spec, environment: &Environment, inbox: &Inbox, tray: &Tray) -> Result<()> {
    let portal_dir = config_dir(spec).join("portal");
    let masked =
        portal::prepare(spec, &portal_dir)?.iter().chain(toolkit::launches().flat_map(|it| it.masked_services));
    let mut services: Vec<_> = masked.map(|name| (*name, "/bin/false".to_owned())).collect();
    let has_a11y = !spec.settings.has_no_accessibility;
    services.push((a11y_launcher::NAME, if has_a11y { a11y_launcher::STAND_IN } else { "/bin/false" }.into()));
    services.extend(keyring::command().map(|command| (keyring::SERVICE, command)));
    let variables = [(portal::DIR_VARIABLE, &*portal_dir.to_string_lossy())];
    let own_address = start(spec, environment, SESSION, &services, &variables).await?;
    let connected = async {
        let builder = bus::builder(&own_address)?;
        let builder = if has_a11y { a11y_launcher::offer(builder, address(spec, A11Y))? } else { builder };
        let connection = tray.offer(inbox.offer(builder)?)?.build().await?;
        inbox.use_connection(connection.clone());
        tray.use_connection(connection);
        Ok(())
    };
    connected.await.map_err(|cause: zbus::Error| Error::io("join the session's bus", cause))
}

/// Returns its address. The bus starts the registry when it is first called, and again if it dies.
pub async fn start_a11y_bus(spec: &Spec, environment: &Environment) -> Result<String> {
    if spec.settings.has_no_accessibility {
        let message = "the session was started with --no-accessibility";
        return Err(Error::new(Code::ActionNotSupported, message, "Leave that flag out."));
    }
    let in_usual_place =
        || REGISTRY_DIRS.iter().map(|dir| Path::new(dir).join("at-spi2-registryd")).find(|it| it.exists());
    let registry = paths::find_installed("at-spi2-registryd").or_else(in_usual_place);
    let registry = registry.ok_or_else(|| Error::missing("at-spi2-registryd", "at-spi2-core"))?;
    let services = [("org.a11y.atspi.Registry", format!("\"{}\"", registry.display()))];
    // The registry must not hold on to an X server.
    start(spec, environment, A11Y, &services, &[("AT_SPI_BUS_ADDRESS", &address(spec, A11Y)), ("DISPLAY", "")]).await
}
