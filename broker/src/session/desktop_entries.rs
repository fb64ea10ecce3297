//! The apps that are installed, from their `.desktop` files, read as the Desktop Entry Specification 1.5 says.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use super::{
    environment::DESKTOP_NAME,
    key_files::{self, Group},
};
use crate::base::paths;

const GROUP: &str = "Desktop Entry";

#[derive(Clone, Debug)]
pub struct DesktopEntry {
    pub id: String,
    pub name: String,
    /// What opens it with no file. Never empty.
    pub command: Vec<String>,
    pub directory: Option<PathBuf>,
    pub needs_terminal: bool,
    pub is_listed: bool,
    /// With its field codes.
    words: Vec<String>,
    icon: Option<String>,
    file: PathBuf,
}

/// By id. Of two with one id, the earlier directory wins.
pub fn installed() -> Vec<DesktopEntry> {
    let mut entries = BTreeMap::new();
    for dir in key_files::data_dirs().into_iter().map(|dir| dir.join("applications")) {
        let pattern = format!("{}/**/*.desktop", glob::Pattern::escape(&dir.to_string_lossy()));
        for file in glob::glob(&pattern).into_iter().flatten().flatten() {
            let id = file.strip_prefix(&dir).unwrap_or(&file).with_extension("").to_string_lossy().replace('/', "-");
            entries.entry(id).or_insert_with_key(|id| DesktopEntry::new(id, &file, &Group::read(&file, GROUP)?));
        }
    }
    entries.into_values().flatten().collect()
}

/// By its id, with or without `.desktop`.
pub fn find(name: &str) -> Option<DesktopEntry> {
    installed().into_iter().find(|entry| entry.is_called(name))
}

impl DesktopEntry {
    fn new(id: &str, file: &Path, keys: &Group) -> Option<Self> {
        let is_absent = keys.text("TryExec").is_some_and(|program| paths::find_installed(&program).is_none());
        if keys.is_on("Hidden") || is_absent || keys.text("Type").is_some_and(|kind| kind != "Application") {
            return None;
        }
        let is_for_here = keys.lists("OnlyShowIn", DESKTOP_NAME) != Some(false)
            && keys.lists("NotShowIn", DESKTOP_NAME) != Some(true);
        let mut entry = Self {
            id: id.into(),
            name: keys.text("Name")?,
            command: Vec::new(),
            directory: keys.text("Path").map(Into::into),
            needs_terminal: keys.is_on("Terminal"),
            is_listed: is_for_here && !keys.is_on("NoDisplay"),
            words: shlex::split(&keys.text("Exec")?)?,
            icon: keys.text("Icon"),
            file: file.into(),
        };
        entry.command = entry.command_for(&[]);
        (!entry.command.is_empty()).then_some(entry)
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.id == name || name.strip_suffix(".desktop") == Some(&self.id)
    }

    /// `arguments` go where the entry takes files. Those that it has no place for go at the end.
    pub fn command_for(&self, arguments: &[String]) -> Vec<String> {
        let (mut command, mut left) = (Vec::new(), arguments.iter());
        for word in &self.words {
            match word.as_str() {
                "%f" | "%F" | "%u" | "%U" => command.extend(left.by_ref().cloned()),
                "%i" => command.extend(self.icon.iter().flat_map(|icon| ["--icon".into(), icon.clone()])),
                "%d" | "%D" | "%n" | "%N" | "%v" | "%m" => {}
                _ => command.push(self.expand(word, &mut left)),
            }
        }
        command.extend(left.cloned());
        command
    }

    fn expand<'a>(&self, word: &str, files: &mut impl Iterator<Item = &'a String>) -> String {
        // A word with spaces is a line for a shell, in which a file's name must stay one word.
        let is_shell_line = word.contains(' ');
        let (mut expanded, mut rest) = (String::new(), word.chars());
        while let Some(c) = rest.next() {
            let value = match (c, if c == '%' { rest.next() } else { None }) {
                (_, Some('f' | 'F' | 'u' | 'U')) => files.next().cloned(),
                (_, Some('c')) => Some(self.name.clone()),
                (_, Some('k')) => Some(self.file.display().to_string()),
                (c, None | Some('%')) => {
                    expanded.push(c);
                    None
                }
                _ => None,
            };
            match value {
                Some(value) if is_shell_line => expanded += &shlex::try_quote(&value).unwrap_or_default(),
                value => expanded += &value.unwrap_or_default(),
            }
        }
        expanded
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(text: &str) -> Option<DesktopEntry> {
        DesktopEntry::new("app", Path::new("/app.desktop"), &Group::parse(text, GROUP)?)
    }

    fn with(lines: &str) -> Option<DesktopEntry> {
        entry(&format!(
            "[Desktop Entry]\nName=My App\nName[de]=Meine\nIcon=pic\n{lines}\n[Desktop Action new]\nExec=no"
        ))
    }

    #[test]
    fn exec_is_unescaped_then_split_then_expanded() {
        let cases: &[(&str, &[&str], &[&str])] = &[
            (r#"app --url=%u "a\\$b""#, &[], &["app", "--url=", "a$b"]),
            (r#"app --url=%u "a\\$b""#, &["x y", "-v"], &["app", "--url=x y", "a$b", "-v"]),
            (r#""/opt/my app/run" "c:\\\\s" "\\"q\\"" 100%%"#, &[], &["/opt/my app/run", r"c:\s", "\"q\"", "100%"]),
            ("app @@u %U @@ %d", &["a", "b"], &["app", "@@u", "a", "b", "@@"]),
            (r"app\s%i --name=%c %k", &["a"], &["app", "--icon", "pic", "--name=My App", "/app.desktop", "a"]),
            (r#"sh -c "app %f; true""#, &["a; b"], &["sh", "-c", "app 'a; b'; true"]),
        ];
        for (line, arguments, command) in cases {
            let arguments: Vec<String> = arguments.iter().map(ToString::to_string).collect();
            assert_eq!(with(&format!("Exec={line}")).unwrap().command_for(&arguments), *command, "{line}");
        }
    }

    #[test]
    fn an_entry_may_be_absent_or_unlisted() {
        for absent in ["Hidden=true", "Type=Link", "TryExec=/no/such/program"] {
            assert!(with(&format!("Exec=app\n{absent}")).is_none(), "{absent}");
        }
        for (line, is_listed) in [("OnlyShowIn=KDE;", false), ("NotShowIn=KDE;", true), ("NoDisplay=true", false)] {
            assert_eq!(with(&format!("Exec=app\n{line}")).unwrap().is_listed, is_listed, "{line}");
        }
    }

    #[test]
    fn a_file_from_another_editor_reads_the_same() {
        let read =
            entry("\u{feff}# A note\r\n\r\n[Desktop Entry]\r\nName = App\r\nExec = app -x \r\nTerminal=true").unwrap();
        assert_eq!((read.name.as_str(), read.command.join("|"), read.needs_terminal), ("App", "app|-x".into(), true));
    }
}
