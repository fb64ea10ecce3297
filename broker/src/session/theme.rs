//! A dark session. Its settings go with it, so the next session of the same profile is light again.

use std::{env, fs, path::Path};

use aquarium_elements::toolkit;
use aquarium_protocols::Result;

use crate::base::paths;

/// The portal tells apps what this file says, and reads no other.
const SETTINGS: &str = ".config/glib-2.0/settings/keyfile";
const GROUP: &str = "[org/gnome/desktop/interface]\n";
const DARK: &str = "color-scheme='prefer-dark'\n";
/// It is there while that line is ours, and not the person's own choice.
const MARK: &str = ".config/glib-2.0/settings/made-dark";

pub(super) fn set_in_profile(home: &Path, is_dark: bool) -> Result<()> {
    let (path, mark) = (home.join(SETTINGS), home.join(MARK));
    let text = fs::read_to_string(&path).unwrap_or_default();
    if is_dark && !text.contains(DARK) {
        paths::write_whole(&mark, b"")?;
        // A group may stand twice, and the later value counts.
        paths::write_whole(&path, format!("{}\n{GROUP}{DARK}", text.trim_end()).as_bytes())?;
    } else if !is_dark && fs::remove_file(mark).is_ok() {
        paths::write_whole(&path, text.replace(DARK, "").trim_end_matches(GROUP).as_bytes())?;
    }
    Ok(())
}

/// The variables that make apps dark. `dir` is a folder that they can read.
pub(super) fn dark_variables(dir: &Path) -> Result<Vec<(&'static str, String)>> {
    for (name, text) in toolkit::launches().flat_map(|launch| launch.dark_files) {
        paths::write_file(&dir.join(name), text.as_bytes())?;
    }
    let system = env::var("XDG_CONFIG_DIRS").unwrap_or("/etc/xdg".into());
    let own =
        toolkit::launches().flat_map(|launch| launch.dark_variables).map(|(name, value)| (*name, (*value).into()));
    Ok(own.chain([("XDG_CONFIG_DIRS", format!("{}:{system}", dir.display()))]).collect())
}
