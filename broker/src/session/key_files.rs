//! Key files, the format of desktop entries and D-Bus services, and the folders in which they are installed.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use ini::{Ini, ParseOption, Properties};

use super::packaged;
use crate::base::paths;

/// One group of a key file.
pub struct Group(Properties);

impl Group {
    pub fn read(path: &Path, name: &str) -> Option<Self> {
        Self::parse(&String::from_utf8_lossy(&fs::read(path).ok()?), name)
    }

    pub fn parse(text: &str, name: &str) -> Option<Self> {
        // An INI file's quotes and escapes are not a key file's.
        let options = ParseOption { enabled_quote: false, enabled_escape: false, ..ParseOption::default() };
        Ini::load_from_str_opt(text.trim_start_matches('\u{feff}'), options).ok()?.delete(Some(name)).map(Self)
    }

    /// `None` if it is absent or empty.
    pub fn text(&self, key: &str) -> Option<String> {
        let unescape =
            |part: &str| part.replace(r"\s", " ").replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\r", "\r");
        let value = self.0.get(key).filter(|value| !value.is_empty())?;
        Some(value.split(r"\\").map(unescape).collect::<Vec<_>>().join(r"\"))
    }

    pub fn is_on(&self, key: &str) -> bool {
        self.0.get(key) == Some("true")
    }

    pub fn lists(&self, key: &str, item: &str) -> Option<bool> {
        Some(self.text(key)?.split(';').any(|listed| listed == item))
    }
}

/// The person's own folder for installed things.
pub fn data_home() -> PathBuf {
    env::var_os("XDG_DATA_HOME").filter(|it| !it.is_empty()).map_or(paths::home().join(".local/share"), Into::into)
}

/// The first has the say.
pub fn data_dirs() -> Vec<PathBuf> {
    let system =
        env::var_os("XDG_DATA_DIRS").filter(|it| !it.is_empty()).unwrap_or("/usr/local/share:/usr/share".into());
    std::iter::once(data_home()).chain(env::split_paths(&system)).chain(packaged::flatpak_exports()).collect()
}
