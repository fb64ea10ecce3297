//! Runs a session's processes under bubblewrap.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use aquarium_elements::toolkit;
use aquarium_protocols::{Code, Error, Result};

use super::Spec;
use crate::base::paths;

/// All that a sandboxed app sees of the machine, and it cannot write there.
const SYSTEM: &[&str] = &[
    "/usr",
    "/etc",
    "/opt",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/sys",
    "/run/current-system",
    "/var/cache/fontconfig",
    "/var/lib/dbus",
];

/// Ubuntu 24.04 and later set this, and then only a program with an AppArmor profile may use a user namespace.
const APPARMOR_RULE: &str = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";

fn mend(has_apparmor_rule: bool, bwrap: &Path) -> String {
    if !has_apparmor_rule {
        return "Allow unprivileged user namespaces, or start without --sandbox and --offline.".into();
    }
    format!(
        "AppArmor restricts user namespaces here. To allow them to bwrap, run: echo 'abi <abi/4.0>, profile bwrap {} \
         flags=(unconfined) {{ userns, }}' | sudo tee /etc/apparmor.d/bwrap && sudo systemctl reload apparmor",
        bwrap.display()
    )
}

pub struct Sandbox {
    bwrap: PathBuf,
    arguments: Vec<OsString>,
    /// Absent if only the network is cut.
    shared: Option<Vec<PathBuf>>,
}

impl Sandbox {
    /// `None` if the session asks for none.
    pub fn new(spec: &Spec, home: &Path, x11_display: Option<u32>) -> Result<Option<Self>> {
        let guards = &spec.settings.guards;
        if !guards.sandbox && !guards.offline {
            return Ok(None);
        }
        let bwrap = paths::find_installed("bwrap").ok_or_else(|| Error::missing("bwrap", "bubblewrap"))?;
        let mut sandbox = Self { bwrap, arguments: Vec::new(), shared: None };
        if guards.sandbox {
            sandbox.hide_the_host(spec, home, x11_display);
        } else {
            sandbox.mount("--dev-bind", "/");
        }
        if guards.offline {
            sandbox.add(["--unshare-net"]);
        }
        sandbox.try_out()?;
        Ok(Some(sandbox))
    }

    fn add<T: Into<OsString>>(&mut self, words: impl IntoIterator<Item = T>) {
        self.arguments.extend(words.into_iter().map(Into::into));
    }

    fn mount(&mut self, how: &str, path: impl AsRef<Path>) {
        self.add([Path::new(how), path.as_ref(), path.as_ref()]);
    }

    fn hide_the_host(&mut self, spec: &Spec, home: &Path, x11_display: Option<u32>) {
        self.add(["--unshare-ipc", "--new-session", "--cap-drop", "ALL", "--dev", "/dev", "--proc", "/proc"]);
        for path in SYSTEM.iter().chain(toolkit::launches().flat_map(|launch| launch.system_dirs)) {
            self.mount("--ro-bind-try", path);
        }
        if let Ok(resolver) = fs::canonicalize("/etc/resolv.conf") {
            self.mount("--ro-bind", resolver);
        }
        let real_home = paths::home();
        if SYSTEM.iter().any(|path| real_home.starts_with(path)) {
            self.add([Path::new("--tmpfs"), &real_home]);
        }
        // One for the whole session: apps find their other instances through it.
        self.add([Path::new("--bind"), &spec.temp_dir(), Path::new("/tmp")]);
        for path in &spec.settings.share {
            self.mount("--bind", path);
        }
        // A shared directory must not bring along what the person controls the agent with.
        let config_dir = paths::config_file().parent().map(Path::to_owned).unwrap_or_default();
        for guarded in [spec.runtime.0.clone(), paths::state_dir(), config_dir] {
            let guarded = fs::canonicalize(&guarded).unwrap_or(guarded);
            if spec.settings.share.iter().any(|shared| guarded.starts_with(shared)) {
                self.add([Path::new("--tmpfs"), &guarded]);
            }
        }
        self.mount("--bind", home);
        self.mount("--bind", spec.apps_dir());
        self.mount("--ro-bind-try", super::buses::config_dir(spec));
        if let Some(number) = x11_display {
            self.mount("--bind", format!("/tmp/.X11-unix/X{number}"));
        }
        self.shared = Some(spec.settings.share.clone());
    }

    fn try_out(&self) -> Result<()> {
        let mut trial = self.command(Path::new("/bin/sh"), Path::new("/"), &[], true);
        let ended =
            trial.args(["-c", ":"]).stdin(Stdio::null()).output().map_err(|cause| Error::io("run bwrap", cause))?;
        if ended.status.success() {
            return Ok(());
        }
        Err(Error::new(
            Code::MissingDependency,
            format!("bubblewrap cannot make a sandbox here: {}", String::from_utf8_lossy(&ended.stderr).trim()),
            mend(fs::read_to_string(APPARMOR_RULE).is_ok_and(|rule| rule.trim() == "1"), &self.bwrap),
        ))
    }

    pub fn shows(&self, path: &Path) -> bool {
        self.shared.as_ref().is_none_or(|shared| shared.iter().any(|dir| path.starts_with(dir)))
    }

    /// `extra` is set inside only: a variable such as `LD_PRELOAD` must not reach bwrap itself.
    pub fn command(&self, program: &Path, directory: &Path, extra: &[(&str, &str)], own_pids: bool) -> Command {
        let mut command = Command::new(&self.bwrap);
        command.args((own_pids && self.shared.is_some()).then_some("--unshare-pid")).args(&self.arguments);
        command.args(extra.iter().flat_map(|(name, value)| ["--setenv", name, value]));
        command.arg("--chdir").arg(directory).arg("--").arg(program);
        command
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_mend_names_apparmor_only_where_its_rule_is_on() {
        let mend = |has_rule| super::mend(has_rule, "/usr/bin/bwrap".as_ref());
        assert!(mend(true).contains("profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }"));
        assert!(!mend(false).contains("AppArmor"));
    }
}
