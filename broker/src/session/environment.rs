//! The world that a session's processes start in: variables, directory and sandbox.

use std::{
    collections::BTreeMap,
    env,
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use aquarium_elements::toolkit;
use aquarium_protocols::Result;

use super::{Spec, packaged, sandbox::Sandbox};
use crate::base::paths;

/// A snap looks this name up in the person's own runtime folder, so no desktop may have it. Theirs are numbered.
pub const WAYLAND_SOCKET: &str = "wayland-a";
/// What an app that has lost its variables tries.
const USUAL_WAYLAND_SOCKET: &str = "wayland-0";
pub const DESKTOP_NAME: &str = "Aquarium";

/// Prefixes of the variables that lead to the host's desktop.
const WAYS_TO_THE_HOST: &[&str] = &[
    "AT_SPI_",
    "DBUS_SESSION",
    "DBUS_STARTER",
    "DESKTOP_STARTUP_ID",
    "DISPLAY",
    "HYPRLAND_",
    "I3SOCK",
    "ICEAUTHORITY",
    "NIRI_",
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
    "DBUS_",
    "DESKTOP_",
    "GDMSESSION",
    "GNOME_",
    "GPG_AGENT",
    "KDE_",
    "KITTY_",
    "KONSOLE_",
    "LISTEN_",
    "NOTIFY_SOCKET",
    "OLDPWD",
    "PIPEWIRE_",
    "PULSE_",
    "PWD",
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

/// Where the person's build tools are kept, under their home. Without these, `cargo run` would find no compiler.
const TOOLCHAINS: &[(&str, &str)] = &[
    ("ASDF_DATA_DIR", ".asdf"),
    ("CARGO_HOME", ".cargo"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("PUB_CACHE", ".pub-cache"),
    ("PYENV_ROOT", ".pyenv"),
    ("PYTHONUSERBASE", ".local"),
    ("RUSTUP_HOME", ".rustup"),
    ("VOLTA_HOME", ".volta"),
];

const DESKTOP: &[(&str, &str)] = &[("XDG_SESSION_TYPE", "wayland"), ("XDG_CURRENT_DESKTOP", DESKTOP_NAME)];

fn starts_with_any(name: &OsStr, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

pub fn leads_to_the_host(name: &OsStr) -> bool {
    starts_with_any(name, WAYS_TO_THE_HOST)
        || toolkit::launches().any(|it| starts_with_any(name, it.connections_to_host))
}

fn describes_the_host(name: &OsStr) -> bool {
    starts_with_any(name, OF_THE_HOST) || toolkit::launches().any(|it| starts_with_any(name, it.host_settings))
}

/// Flags without which some well-known apps do not open, or open on a question.
pub fn flags_for(program: &Path) -> Vec<&'static str> {
    let real = std::fs::canonicalize(program).unwrap_or_default();
    // An app's own folder may keep its launcher in `bin`.
    let own_dir = real.ancestors().skip(1).find(|dir| !dir.ends_with("bin"));
    let has_beside = |file: &str| own_dir.is_some_and(|dir| dir.join(file).exists());
    toolkit::flags_for(program.file_name().and_then(OsStr::to_str).unwrap_or_default(), has_beside, paths::uid() == 0)
}

/// The variables that load those accessibility bridges which are installed. What the host has set in them stays.
fn bridges(keeps_hosts: bool) -> impl Iterator<Item = (&'static str, String)> {
    let bridges = toolkit::launches().filter_map(|launch| launch.bridge.as_ref());
    bridges.filter(|bridge| bridge.files.iter().any(|file| Path::new(file).exists())).map(move |bridge| {
        let own = env::var(bridge.variable).ok().filter(|_| keeps_hosts).unwrap_or_default();
        (bridge.variable, format!("{} {}", own.replace(bridge.value, "").trim(), bridge.value).trim().into())
    })
}

/// The variables by which every runtime finds its home and its temporary folder. `present` tells what one holds already.
pub fn folder_variables(
    home: &Path,
    temp_dir: &Path,
    present: impl Fn(&str) -> Option<OsString>,
) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![("HOME", home.into())];
    variables.extend(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temp_dir.into())));
    for (name, options) in toolkit::launches().filter_map(|launch| launch.folder_options) {
        let own = options(&home.to_string_lossy(), &temp_dir.to_string_lossy());
        variables.push((name, format!("{} {own}", present(name).unwrap_or_default().display()).trim().into()));
    }
    variables
}

pub struct Environment {
    pub home: PathBuf,
    pub runtime_dir: PathBuf,
    /// Where it was started from, and where the person's apps start.
    pub directory: PathBuf,
    /// What a shell needs to join the session.
    pub joining: BTreeMap<&'static str, String>,
    variables: BTreeMap<OsString, OsString>,
    sandbox: Option<Sandbox>,
}

impl Environment {
    pub fn new(spec: &Spec, home: PathBuf, x11_display: Option<u32>) -> Result<Self> {
        let run = spec.apps_dir();
        let mut joining = BTreeMap::from([
            (paths::SESSION_VARIABLE, spec.name.clone()),
            (paths::RUNTIME_VARIABLE, spec.runtime.0.display().to_string()),
            ("XDG_RUNTIME_DIR", run.display().to_string()),
            ("WAYLAND_DISPLAY", WAYLAND_SOCKET.into()),
            ("DBUS_SESSION_BUS_ADDRESS", super::buses::address(spec, super::buses::SESSION)),
        ]);
        joining.extend(x11_display.map(|number| ("DISPLAY", format!(":{number}"))));
        let for_toolkits = toolkit::launches().flat_map(|launch| launch.variables);
        joining.extend(DESKTOP.iter().chain(for_toolkits).map(|(name, value)| (*name, (*value).into())));
        let for_root = toolkit::launches().flat_map(|launch| launch.variables_for_root).filter(|_| paths::uid() == 0);
        joining.extend(for_root.map(|(name, value)| (*name, (*value).into())));
        if spec.settings.has_no_accessibility {
            let quieting = toolkit::launches().flat_map(|launch| launch.variables_without_trees);
            joining.extend(quieting.map(|(name, value)| (*name, (*value).into())));
        } else {
            joining.extend(bridges(!spec.settings.guards.sandbox));
        }
        for (variable, bytes) in toolkit::launches().filter_map(|launch| launch.module) {
            let path = run.join(format!("{}.so", variable.to_lowercase()));
            paths::write_whole(&path, bytes)?;
            joining.insert(variable, path.display().to_string());
        }
        if let Some(name) = &spec.locale {
            joining.extend(super::locale::variables(name, &run.join("locales"))?);
        }
        if spec.is_dark {
            joining.extend(super::theme::dark_variables(&run.join("dark"))?);
        }
        let _ = std::os::unix::fs::symlink(WAYLAND_SOCKET, run.join(USUAL_WAYLAND_SOCKET));

        let is_withheld =
            |name: &OsStr| spec.settings.guards.sandbox || leads_to_the_host(name) || describes_the_host(name);
        let passes = |name: &OsStr| starts_with_any(name, HARMLESS) || !is_withheld(name);
        let mut variables: BTreeMap<OsString, OsString> = env::vars_os().filter(|(name, _)| passes(name)).collect();
        variables.extend(joining.iter().map(|(name, value)| (name.into(), value.into())));
        variables.insert("PATH".into(), paths::search_path());
        let temp_dir = if spec.settings.guards.sandbox { "/tmp".into() } else { spec.temp_dir() };
        for (name, value) in folder_variables(&home, &temp_dir, |name| variables.get(OsStr::new(name)).cloned()) {
            variables.insert(name.into(), value);
        }
        variables.insert(packaged::FLATPAK_USER_DIR.into(), packaged::flatpak_user_dir().into());
        for (name, dir) in TOOLCHAINS.iter().map(|(name, dir)| (name, paths::home().join(dir))) {
            if dir.is_dir() && !spec.settings.guards.sandbox {
                variables.entry(name.into()).or_insert(dir.into());
            }
        }
        // Into a pipe, Python would print only when its buffer is full.
        variables.entry("PYTHONUNBUFFERED".into()).or_insert("1".into());
        use_utf8(&mut variables);

        let sandbox = Sandbox::new(spec, &home, x11_display)?;
        let environment = Self { directory: home.clone(), home, runtime_dir: run, joining, variables, sandbox };
        Ok(Self { directory: environment.start_of(spec.directory.as_deref()), ..environment })
    }

    /// What a caller's relative paths start from: its own directory, or the apps' home if they cannot see that.
    pub fn start_of(&self, directory: Option<&Path>) -> PathBuf {
        directory.filter(|path| path.is_dir() && self.shows(path)).unwrap_or(&self.home).into()
    }

    /// Whether the apps see the same file at a path.
    pub fn shows(&self, path: &Path) -> bool {
        self.sandbox.as_ref().is_none_or(|it| it.shows(path))
    }

    /// A path that a caller in `directory` has given. `~` is the apps' home.
    pub fn path_of(&self, path: &str, directory: Option<&Path>) -> PathBuf {
        let whole =
            path.strip_prefix("~/").map_or_else(|| self.start_of(directory).join(path), |rest| self.home.join(rest));
        whole.components().collect()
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
