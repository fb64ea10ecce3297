//! The desktop portal: the installed xdg-desktop-portal, which the session's bus starts when an app first calls it.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use aquarium_elements::toolkit;
use aquarium_protocols::Result;

use super::{
    Spec,
    environment::DESKTOP_NAME,
    key_files::{self, Group},
    keyring,
};
use crate::base::paths;

pub const DESKTOP: &str = "org.freedesktop.portal.Desktop";
pub const DOCUMENTS: &str = "org.freedesktop.portal.Documents";
/// Names a folder that stands in for the installed backends and their configuration.
pub const DIR_VARIABLE: &str = "XDG_DESKTOP_PORTAL_DIR";
/// Links are opened by way of `AppChooser`.
const OFFERED: &[&str] = &["FileChooser", "AppChooser", "Settings", "Notification", "Print", "Access"];

/// The service that shows the portal's dialogs.
pub struct Backend {
    name: &'static str,
    pub program: String,
}

fn backend_name() -> Option<&'static str> {
    toolkit::launches().find_map(|launch| launch.portal_backend)
}

/// The package that brings the backend, and the portal with it.
pub fn package() -> String {
    format!("xdg-desktop-portal-{}", backend_name().and_then(|name| name.rsplit('.').next()).unwrap_or_default())
}

pub fn backend() -> Option<Backend> {
    let name = backend_name()?;
    let read = |dir: PathBuf| Group::read(&dir.join(format!("dbus-1/services/{name}.service")), "D-BUS Service");
    let command = shlex::split(&key_files::data_dirs().into_iter().find_map(read)?.text("Exec")?)?;
    Some(Backend { name, program: command.into_iter().next()? })
}

/// Configures the portal in `dir`. Returns the services that must not start: they would hold an app up for many seconds,
/// where with none it shows a file dialog of its own.
pub fn prepare(spec: &Spec, dir: &Path) -> Result<&'static [&'static str]> {
    let guards = &spec.settings.guards;
    // The portal refuses a caller that is in another sandbox than its own.
    let Some(backend) = backend().filter(|_| !guards.sandbox && !guards.offline) else {
        return Ok(&[DESKTOP, DOCUMENTS]);
    };
    paths::make_private_dir(dir)?;
    let declare = |file: &str, service: &str, interfaces: &[&str]| {
        let interfaces: String = interfaces.iter().map(|it| format!("org.freedesktop.impl.portal.{it};")).collect();
        let text = format!("[portal]\nDBusName={service}\nInterfaces={interfaces}\nUseIn={DESKTOP_NAME}\n");
        paths::write_whole(&dir.join(file), text.as_bytes())
    };
    declare("dialogs.portal", backend.name, OFFERED)?;
    paths::write_whole(&dir.join("portals.conf"), b"[preferred]\ndefault=dialogs;keyring\n")?;
    if paths::find_installed("flatpak").is_none() {
        return Ok(&[DOCUMENTS]);
    }
    if keyring::command().is_some() {
        declare("keyring.portal", keyring::SERVICE, &["Secret"])?;
    }
    Ok(&[])
}

/// The document portal's file system stays mounted if its process was killed.
pub fn unmount_documents(spec: &Spec) {
    let mount_point = spec.apps_dir().join("doc");
    if fs::read_dir(&mount_point).err().is_none_or(|error| error.kind() != ErrorKind::NotFound) {
        let _ = Command::new("fusermount3").arg("-uzq").arg(mount_point).stderr(Stdio::null()).status();
    }
}
