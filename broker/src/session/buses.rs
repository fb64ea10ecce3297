//! The session's own D-Bus and accessibility buses.
//!
//! at-spi-bus-launcher is not used: it would have to wait for the session bus, and writes to the
//! person's settings. The daemon answers for `org.a11y.Bus` in its place.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use aquarium_elements::toolkit;
use aquarium_protocols::{Code, Error, Result};

use super::{Spec, environment::Environment, notifications::Inbox};
use crate::base::{bus, frames::first_line, paths};

pub const SESSION: &str = "bus";
pub const A11Y: &str = "a11y";
const START_TIMEOUT: Duration = Duration::from_secs(20);

const REGISTRY_DIRS: &[&str] =
    &["/usr/libexec", "/usr/lib", "/usr/lib/at-spi2-core", "/usr/libexec/at-spi2", "/usr/lib/at-spi2"];

/// Services that would hold an app up for many seconds while they look for a desktop to talk to.
const MASKED: &[&str] = &["org.freedesktop.portal.Desktop", "org.freedesktop.portal.Documents"];

pub fn address(spec: &Spec, name: &str) -> String {
    bus::address_of(&spec.apps_dir().join(name))
}

pub fn config_dir(spec: &Spec) -> PathBuf {
    spec.dir().join("buses")
}

async fn start(spec: &Spec, environment: &Environment, bus: &str, services: &[(&str, &Path)]) -> Result<String> {
    let program =
        paths::find_installed("dbus-daemon").ok_or_else(|| Error::missing("dbus-daemon", "dbus-daemon (or dbus)"))?;
    let dir = config_dir(spec).join(bus);
    paths::make_private_dir(&dir)?;
    for (name, program) in services {
        let text = format!("[D-BUS Service]\nName={name}\nExec=\"{}\"\n", program.display());
        paths::write_whole(&dir.join(format!("{name}.service")), text.as_bytes())?;
    }
    let (address, config) = (address(spec, bus), dir.join("bus.conf"));
    let (kind, installed) =
        if bus == SESSION { ("session", "<standard_session_servicedirs/>") } else { ("accessibility", "") };
    let text = format!(include_str!("bus.conf.xml"), kind = kind, address = address, installed = installed);
    paths::write_whole(&config, text.as_bytes())?;

    // The registry must not hold on to an X server.
    let for_registry = [("AT_SPI_BUS_ADDRESS", address.as_str()), ("DISPLAY", "")];
    let mut command =
        environment.command(&program, &environment.home, if bus == A11Y { &for_registry } else { &[] }, false);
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

pub async fn start_session_bus(spec: &Spec, environment: &Environment, inbox: &Inbox) -> Result<()> {
    let masked = MASKED.iter().chain(toolkit::launches().flat_map(|launch| launch.masked_services));
    let masks: Vec<_> = masked.map(|name| (*name, Path::new("/bin/false"))).collect();
    let own_address = start(spec, environment, SESSION, &masks).await?;
    let connected = async {
        let builder = bus::builder(&own_address)?
            .serve_at("/org/a11y/bus", Locator(address(spec, A11Y)))?
            .serve_at("/org/a11y/bus", Status)?
            .name("org.a11y.Bus")?;
        inbox.serve_with(builder).await
    };
    connected.await.map_err(|cause: zbus::Error| Error::io("join the session's bus", cause))
}

/// Returns its address. The bus starts the registry when it is first called, and again if it dies.
pub async fn start_a11y_bus(spec: &Spec, environment: &Environment) -> Result<String> {
    let in_usual_place =
        || REGISTRY_DIRS.iter().map(|dir| Path::new(dir).join("at-spi2-registryd")).find(|it| it.exists());
    let registry = paths::find_installed("at-spi2-registryd").or_else(in_usual_place);
    let registry = registry.ok_or_else(|| Error::missing("at-spi2-registryd", "at-spi2-core"))?;
    start(spec, environment, A11Y, &[("org.a11y.atspi.Registry", &registry)]).await
}

struct Locator(String);

#[zbus::interface(name = "org.a11y.Bus")]
impl Locator {
    fn get_address(&self) -> &str {
        &self.0
    }
}

struct Status;

#[zbus::interface(name = "org.a11y.Status")]
impl Status {
    #[zbus(property)]
    fn is_enabled(&self) -> bool {
        true
    }

    #[zbus(property)]
    fn screen_reader_enabled(&self) -> bool {
        false
    }
}
