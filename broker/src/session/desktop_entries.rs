//! The apps that are installed, from their `.desktop` files.

use std::{collections::BTreeMap, env, fs, path::Path};

#[derive(Clone, Debug)]
pub struct DesktopEntry {
    pub id: String,
    pub name: String,
    pub command: Vec<String>,
    pub is_listed: bool,
}

/// By id. Of two with one id, the earlier directory wins.
pub fn installed() -> Vec<DesktopEntry> {
    let system =
        env::var_os("XDG_DATA_DIRS").filter(|it| !it.is_empty()).unwrap_or("/usr/local/share:/usr/share".into());
    let own = env::var_os("XDG_DATA_HOME").map_or(crate::base::paths::home().join(".local/share"), Into::into);
    let mut entries = BTreeMap::new();
    for dir in std::iter::once(own).chain(env::split_paths(&system)) {
        for file in fs::read_dir(dir.join("applications")).into_iter().flatten().flatten() {
            if let Some(id) = file.file_name().to_str().and_then(|name| name.strip_suffix(".desktop")) {
                entries.entry(id.to_owned()).or_insert_with(|| read(id, &file.path()));
            }
        }
    }
    entries.into_values().flatten().collect()
}

/// By its id, with or without `.desktop`.
pub fn find(name: &str) -> Option<DesktopEntry> {
    installed().into_iter().find(|entry| entry.id == name.trim_end_matches(".desktop"))
}

fn read(id: &str, path: &Path) -> Option<DesktopEntry> {
    let file = freedesktop_entry_parser::parse_entry(path).ok()?;
    let value = |key: &str| file.section("Desktop Entry")?.attr(key).first().cloned();
    let is_on = |key: &str| value(key).is_some_and(|value| value == "true");
    let command = without_field_codes(shlex::split(&value("Exec")?)?);
    let is_listed = !is_on("NoDisplay") && !is_on("Terminal");
    (!command.is_empty() && !is_on("Hidden")).then_some(DesktopEntry {
        id: id.into(),
        name: value("Name")?,
        command,
        is_listed,
    })
}

fn without_field_codes(words: Vec<String>) -> Vec<String> {
    let is_code = |word: &String| word.len() == 2 && word.starts_with('%') && word != "%%";
    words.into_iter().filter(|word| !is_code(word)).map(|word| word.replace("%%", "%")).collect()
}
