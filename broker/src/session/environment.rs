//! The world that a session's processes start in: variables, directory and sandbox.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use aquarium_protocols::Result;

use super::{Spec, sandbox::Sandbox};
use crate::paths;

pub const WAYLAND_SOCKET: &str = "wayland-0";

/// Prefixes of the variables that lead to the host's desktop.
const WAYS_TO_THE_HOST: &[&str] = &[
    "AT_SPI_",
    "DBUS_SESSION",
    "DBUS_STARTER",
    "DESKTOP_STARTUP_ID",
    "DISPLAY",
    "GTK_IM_MODULE",
    "HYPRLAND_",
    "I3SOCK",
    "ICEAUTHORITY",
    "NIRI_",
    "NO_AT_BRIDGE",
    "QT_IM_MODULE",
    "SESSION_MANAGER",
    "SWAYSOCK",
    "WAYLAND_",
    "WINDOWID",
    "XAUTHORITY",
    "XDG_ACTIVATION_TOKEN",
    "XMODIFIERS",
];

/// Prefixes of the variables that describe the host, or lead to its other services. Apps get none, but a
/// person's own command keeps them.
const OF_THE_HOST: &[&str] = &[
    "AQUARIUM_",
    "CLUTTER_",
    "DBUS_",
    "DESKTOP_",
    "ELECTRON_OZONE",
    "GDK_",
    "GDMSESSION",
    "GIO_LAUNCHED",
    "GNOME_",
    "GPG_AGENT",
    "GSETTINGS_BACKEND",
    "GTK",
    "KDE_",
    "KITTY_",
    "KONSOLE_",
    "LISTEN_",
    "MOZ_",
    "NOTIFY_SOCKET",
    "OLDPWD",
    "PIPEWIRE_",
    "PULSE_",
    "PWD",
    "QT_",
    "SDL_",
    "SSH_A",
    "STY",
    "TMUX",
    "WEZTERM_",
    "XCURSOR_",
    "XDG_",
    "XKB_DEFAULT_",
];

/// Prefixes of the variables that always pass. In a sandbox no others do, since any may hold a secret.
const HARMLESS: &[&str] =
    &["LANG", "LC_", "LOGNAME", "PATH", "SHELL", "TZ", "USER", "XDG_CONFIG_DIRS", "XDG_DATA_DIRS"];

const FOR_TOOLKITS: &[(&str, &str)] = &[
    ("XDG_SESSION_TYPE", "wayland"),
    ("XDG_CURRENT_DESKTOP", "Aquarium"),
    ("ACCESSIBILITY_ENABLED", "1"),
    ("GNOME_ACCESSIBILITY", "1"),
    ("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1"),
    ("QT_QPA_PLATFORM", "wayland;xcb"),
    ("MOZ_ENABLE_WAYLAND", "1"),
    ("ELECTRON_OZONE_PLATFORM_HINT", "auto"),
    // With no GPU, GTK 4's default renderer takes seconds to start.
    ("GSK_RENDERER", "cairo"),
    ("GSETTINGS_BACKEND", "keyfile"),
    ("GIO_USE_VFS", "local"),
    ("_JAVA_AWT_WM_NONREPARENTING", "1"),
];

fn starts_with_any(name: &OsStr, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

pub fn leads_to_the_host(name: &OsStr) -> bool {
    starts_with_any(name, WAYS_TO_THE_HOST)
}

pub struct Environment {
    pub home: PathBuf,
    /// Where apps start.
    pub directory: PathBuf,
    /// What a shell needs to join the session.
    pub joining: BTreeMap<&'static str, String>,
    variables: BTreeMap<OsString, OsString>,
    sandbox: Option<Sandbox>,
}

impl Environment {
    pub(super) fn new(spec: &Spec, home: PathBuf, x11_display: Option<u32>) -> Result<Self> {
        let run = spec.apps_dir();
        let mut joining = BTreeMap::from([
            (paths::SESSION_VARIABLE, spec.name.clone()),
            (paths::RUNTIME_VARIABLE, spec.runtime.0.display().to_string()),
            ("XDG_RUNTIME_DIR", run.display().to_string()),
            ("WAYLAND_DISPLAY", WAYLAND_SOCKET.into()),
            ("DBUS_SESSION_BUS_ADDRESS", super::buses::address(spec, super::buses::SESSION)),
        ]);
        joining.extend(x11_display.map(|number| ("DISPLAY", format!(":{number}"))));
        joining.extend(FOR_TOOLKITS.iter().map(|(name, value)| (*name, (*value).into())));

        let is_withheld = |name: &OsStr| {
            spec.settings.guards.sandbox || leads_to_the_host(name) || starts_with_any(name, OF_THE_HOST)
        };
        let passes = |name: &OsStr| starts_with_any(name, HARMLESS) || !is_withheld(name);
        let mut variables: BTreeMap<OsString, OsString> = env::vars_os().filter(|(name, _)| passes(name)).collect();
        variables.extend(joining.iter().map(|(name, value)| (name.into(), value.into())));
        variables.extend([("HOME".into(), home.clone().into()), ("PATH".into(), paths::search_path())]);
        use_utf8(&mut variables);

        let sandbox = Sandbox::new(spec, &home, x11_display)?;
        let is_visible = |path: &PathBuf| sandbox.as_ref().is_none_or(|sandbox| sandbox.shows(path));
        let directory = spec.directory.clone().filter(is_visible).unwrap_or_else(|| home.clone());
        Ok(Self { home, directory, joining, variables, sandbox })
    }

    /// `own_pids` hides other processes from it. A bus has to see its peers', so it goes without.
    pub fn command(&self, program: &Path, directory: &Path, extra: &[(&str, &str)], own_pids: bool) -> Command {
        let mut command = match &self.sandbox {
            Some(sandbox) => sandbox.command(program, directory, extra, own_pids),
            None => Command::new(program),
        };
        command.env_clear().envs(&self.variables).current_dir(directory).stdin(Stdio::null());
        if self.sandbox.is_none() {
            command.envs(extra.iter().copied());
        }
        command
    }
}

/// In the C locale, terminals and X11 apps drop all but ASCII.
fn use_utf8(variables: &mut BTreeMap<OsString, OsString>) {
    let is_set = |name: &&str| variables.get(OsStr::new(name)).is_some_and(|value| !value.is_empty());
    let deciding = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find(is_set).unwrap_or("LANG");
    let locale = variables.entry(deciding.into()).or_default();
    if ["", "C", "POSIX"].iter().any(|plain| locale == plain) {
        *locale = "C.UTF-8".into();
    }
}
