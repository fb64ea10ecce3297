//! The keyring in which apps keep their secrets. It belongs to the profile, and has no password to ask for.

use std::{fs, path::Path};

use aquarium_protocols::Result;

use crate::base::paths;

pub const SERVICE: &str = "org.freedesktop.secrets";
/// gnome-keyring's own format for a keyring with no password.
const EMPTY: &str = "[keyring]\ndisplay-name=Login\nctime=0\nmtime=0\nlock-on-idle=false\nlock-after=false\n";

/// What the session's bus runs when an app first asks for a secret.
pub fn command() -> Option<String> {
    let program = paths::find_installed("gnome-keyring-daemon")?;
    Some(format!("\"{}\" --foreground --components=secrets", program.display()))
}

/// A profile that has a keyring keeps it.
pub fn make_if_absent(home: &Path) -> Result<()> {
    let dir = home.join(".local/share/keyrings");
    let is_keyring = |entry: fs::DirEntry| entry.path().extension().is_some_and(|it| it == "keyring");
    if fs::read_dir(&dir).into_iter().flatten().flatten().any(is_keyring) {
        return Ok(());
    }
    paths::make_private_dir(&dir)?;
    paths::write_whole(&dir.join("default"), b"login")?;
    paths::write_whole(&dir.join("login.keyring"), EMPTY.as_bytes())
}
