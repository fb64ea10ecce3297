//! Flatpaks, which run in a session, and snaps, which cannot.

use std::{
    env, fs,
    io::Read,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use aquarium_protocols::{Code, Error, Result};

use super::{
    command_line::{Runs, what_runs},
    key_files::{self, Group},
};
use crate::base::paths;

pub const FLATPAK_USER_DIR: &str = "FLATPAK_USER_DIR";
const SNAP_DIRS: &[&str] = &["/snap/", "/var/lib/snapd/snap/"];
/// A script that only starts a snap is no longer than this.
const MAX_LAUNCHER_BYTES: u64 = 8 << 10;

/// Where the person's own Flatpaks are. Under a session's HOME, flatpak would look elsewhere.
pub fn flatpak_user_dir() -> PathBuf {
    env::var_os(FLATPAK_USER_DIR).map_or_else(|| key_files::data_home().join("flatpak"), Into::into)
}

/// Only a login shell adds these to `XDG_DATA_DIRS`.
pub fn flatpak_exports() -> [PathBuf; 2] {
    [flatpak_user_dir(), "/var/lib/flatpak".into()].map(|dir| dir.join("exports/share"))
}

/// The id of the Flatpak that a process runs in.
pub fn flatpak_of(pid: u32) -> Option<String> {
    Group::read(Path::new(&format!("/proc/{pid}/root/.flatpak-info")), "Application")?.text("name")
}

/// The variable with which a command, if it runs a Flatpak, can open the files that the portal hands it.
pub fn flatpak_variable(command: &[String], runtime_dir: &Path) -> Option<(&'static str, String)> {
    let Runs::Flatpak(id) = what_runs(command)? else { return None };
    paths::find_installed("bwrap")?;
    let dir = runtime_dir.join("flatpak-bwrap");
    let script = dir.join(Path::new(&id).file_name()?);
    paths::make_private_dir(&dir).ok()?;
    paths::write_whole(&script, include_bytes!("flatpak_bwrap.sh")).ok()?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700)).ok()?;
    Some(("FLATPAK_BWRAP", script.display().to_string()))
}

/// The snap that a file starts: it lies in one, is a link to `snap`, or is a script that hands over to one.
fn snap_behind(file: &Path) -> Option<String> {
    let real = fs::canonicalize(file).unwrap_or_else(|_| file.into());
    let is_in_a_snap = |path: &Path| SNAP_DIRS.iter().any(|dir| path.starts_with(dir));
    if is_in_a_snap(file) || is_in_a_snap(&real) || (real.ends_with("snap") && !file.ends_with("snap")) {
        return Some(file.file_name()?.to_string_lossy().into());
    }
    let mut script = String::new();
    fs::File::open(real).ok()?.take(MAX_LAUNCHER_BYTES).read_to_string(&mut script).ok()?;
    let started = script.strip_prefix("#!")?.lines().filter_map(|line| line.trim().strip_prefix("exec "));
    started
        .filter_map(|line| line.trim_start_matches('"').strip_prefix("/snap/bin/")?.split([' ', '"']).next())
        .next()
        .map(Into::into)
}

/// `program` is the file that the first word of `command` was found to be.
pub fn snap_in(program: &Path, command: &[String]) -> Option<String> {
    snap_behind(program).or_else(|| match what_runs(command)? {
        Runs::Program(name) if Path::new(&name).ends_with("snap") => {
            command.iter().skip_while(|word| *word != "run").skip(1).find(|word| !word.starts_with('-')).cloned()
        }
        Runs::Program(name) => snap_behind(&paths::find_installed(&name).unwrap_or_else(|| name.into())),
        Runs::Script(_) | Runs::Flatpak(_) => None,
    })
}

/// A snap needs the person's own systemd and runtime folder, and there it would find their display.
pub fn refuse_snap(program: &Path, command: &[String]) -> Result<()> {
    let Some(name) = snap_in(program, command) else { return Ok(()) };
    Err(Error::new(
        Code::ActionNotSupported,
        format!("{name} is a snap, and a snap cannot run in a session"),
        format!("Install {name} as a Flatpak, or from its maker's .deb or tarball, and open that."),
    ))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_snap_is_known_however_it_is_started() {
        let dir = tempfile::tempdir().unwrap();
        let at = |name: &str| dir.path().join(name);
        fs::write(at("snap"), "").unwrap();
        symlink(at("snap"), at("linked")).unwrap();
        fs::write(at("script"), "#!/bin/sh\nif true; then :; fi\nexec /snap/bin/browser \"$@\"\n").unwrap();
        fs::write(at("plain"), "#!/bin/sh\n# Not /snap/bin/browser.\nexec /opt/browser\n").unwrap();
        for (program, line, snap) in [
            ("/snap/bin/editor".into(), "editor", Some("editor")),
            (at("linked"), "linked", Some("linked")),
            (at("script"), "script", Some("browser")),
            (at("snap"), "snap run --debug editor", Some("editor")),
            ("/usr/bin/env".into(), "env HINT=x /snap/bin/editor", Some("editor")),
            (at("snap"), "snap list", None),
            (at("plain"), "plain /snap/bin/editor", None),
        ] {
            assert_eq!(snap_in(&program, &shlex::split(line).unwrap()).as_deref(), snap, "{line}");
        }
    }
}
