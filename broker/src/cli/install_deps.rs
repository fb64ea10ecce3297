//! `aquarium install-deps`.

use std::process::Command;

use aquarium_protocols::{Code, Error, Result, answer::Answer};
use serde_json::json;

use crate::base::paths;

/// Each package manager, the commands that install with it, and the packages.
const MANAGERS: &[(&str, &[&str], &str)] = &[
    (
        "apt-get",
        &["apt-get update -qq", "env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends"],
        // Ubuntu 22.04 has no package dbus-daemon.
        "dbus at-spi2-core xkb-data xwayland bubblewrap fonts-dejavu-core tesseract-ocr libwayland-client0 \
        libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0",
    ),
    (
        "dnf",
        &["dnf install -y"],
        "dbus-daemon at-spi2-core xkeyboard-config xorg-x11-server-Xwayland bubblewrap dejavu-sans-fonts tesseract \
        libxkbcommon-x11",
    ),
    (
        "pacman",
        // A new container has no package database. Arch supports fetching one only as a part of an upgrade.
        &["sh -c 'pacman -Si dbus >/dev/null 2>&1 || pacman -Syu --noconfirm'", "pacman -S --needed --noconfirm"],
        "dbus at-spi2-core xkeyboard-config xorg-xwayland bubblewrap ttf-dejavu tesseract tesseract-data-eng \
        libxkbcommon-x11",
    ),
];

/// Install the system packages that Aquarium needs, through sudo if need be
#[derive(clap::Args)]
pub struct InstallDeps {
    /// Only print the commands
    #[arg(long)]
    dry_run: bool,
}

impl InstallDeps {
    pub fn run(self) -> Result<Answer> {
        let known = MANAGERS.iter().find(|(manager, ..)| paths::find_installed(manager).is_some());
        let (_, commands, packages) = known.ok_or_else(|| {
            let hint = "Install by hand what `aquarium doctor` finds missing.";
            Error::new(Code::MissingDependency, "none of apt-get, dnf and pacman is installed", hint)
        })?;
        let sudo = if paths::uid() == 0 { "" } else { "sudo " };
        let lines: Vec<String> = commands.iter().map(|command| format!("{sudo}{command}")).collect();
        let script = format!("{} {packages}", lines.join(" && "));
        if self.dry_run {
            return Ok(Answer::new(json!({"command": script}), script));
        }
        let by_hand = format!("As root, run: {}", script.replace("sudo ", ""));
        if !sudo.is_empty() && paths::find_installed("sudo").is_none() {
            return Err(Error::new(Code::MissingDependency, "installing needs root, and there is no sudo", by_hand));
        }
        // Standard output is the answer's alone.
        let ended = Command::new("/bin/sh").args(["-c", &script]).stdout(std::io::stderr()).status();
        match ended.map_err(|cause| Error::io("run the package manager", cause))? {
            status if status.success() => Ok(Answer::new(json!({"command": script}), "the packages are installed")),
            status => Err(Error::new(Code::ActionFailed, format!("the package manager ended with {status}"), by_hand)),
        }
    }
}
