//! Which of the person's own apps the `host` toolset does not show.

use crate::{
    base::{paths, processes},
    session::{
        command_line::{Runs, what_runs},
        desktop_entries, packaged,
    },
};

/// Parts of names. Through these apps an agent could get secrets, or answer a question that is meant for the person.
#[rustfmt::skip]
const ALWAYS_HIDDEN: &[&str] = &[
    // Password managers and one-time codes.
    "1password", "authenticator", "bitwarden", "buttercup", "dashlane", "enpass", "gopass", "keepass", "keysmith",
    "kwallet", "lastpass", "nordpass", "otpclient", "passwordsafe", "protonpass", "pwsafe", "qtpass", "revelation",
    "seahorse", "worldsecrets",
    // Prompts and lock screens. A portal asks for permissions.
    "askpass", "gcrprompter", "gksu", "gnomekeyring", "kdesu", "lightlocker", "lxqtsudo", "pinentry", "policykit",
    "polkit", "screenlock", "screensaver", "xdgdesktopportal",
    // Notifications, and the shells that show them and the prompts.
    "budgiedaemon", "budgiepanel", "dunst", "gnomeshell", "notification", "notifyd", "notifyosd", "plasmashell",
    "swaync",
];
/// Whole names, which are also parts of harmless ones.
const ALWAYS_HIDDEN_WHOLE: &[&str] = &["aquarium", "cinnamon", "mako", "secrets"];

pub struct HiddenApps {
    /// The person's own choices, as parts of names.
    excluded: Vec<String>,
}

/// `Proton Pass`, `proton-pass` and `me.proton.Pass` are one app.
fn plain(name: &str) -> String {
    name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn name_in(command: &[String]) -> Option<String> {
    let (Runs::Program(path) | Runs::Script(path) | Runs::Flatpak(path)) = what_runs(command)?;
    path.rsplit('/').next().map(Into::into)
}

/// What a process goes by, the most telling name first.
pub fn names_of(pid: u32) -> Vec<String> {
    let program = processes::program_of(pid).and_then(|path| Some(path.file_name()?.to_str()?.to_owned()));
    [packaged::flatpak_of(pid), name_in(&processes::command_of(pid)), program].into_iter().flatten().collect()
}

/// Whether a page's title is that of the web viewer. The title of a browser's window has the browser's name after it.
pub fn is_viewer_title(title: &str) -> bool {
    let page = [" — ", " - "].iter().find_map(|dash| title.rsplit_once(dash)).map_or(title, |(page, _)| page);
    let page = page.trim_start_matches("● ");
    page == "Aquarium" || page.starts_with("Aquarium: ")
}

impl HiddenApps {
    pub fn new(excluded: &[String]) -> Self {
        let programs = excluded.iter().filter_map(|name| name_in(&desktop_entries::find(name)?.command));
        let file_names = excluded.iter().filter_map(|name| name.rsplit('/').next().map(String::from));
        Self { excluded: file_names.chain(programs).map(|name| plain(&name)).filter(|it| !it.is_empty()).collect() }
    }

    pub fn hides_name(&self, name: &str) -> bool {
        let name = plain(name);
        let mut parts = ALWAYS_HIDDEN.iter().copied().chain(self.excluded.iter().map(String::as_str));
        ALWAYS_HIDDEN_WHOLE.contains(&name.as_str()) || parts.any(|part| name.contains(part))
    }

    pub fn hides_process(&self, pid: u32) -> bool {
        self.excluded.contains(&pid.to_string())
            || names_of(pid).iter().any(|name| self.hides_name(name))
            || paths::own_program().is_ok_and(|own| processes::program_of(pid) == Some(own))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_app_is_hidden_however_its_name_is_written() {
        let hidden = HiddenApps::new(&["/usr/bin/My-Bank".into(), " ".into()]);
        for name in ["KeePassXC", "me.proton.Pass", "polkit-gnome-authentication-agent-1", "mako", "org.mybank.App"] {
            assert!(hidden.hides_name(name), "{name}");
        }
        for name in ["mousepad", "cinnamon-settings", "aquarium-designer", ""] {
            assert!(!hidden.hides_name(name), "{name}");
        }
    }

    #[test]
    fn the_web_viewer_is_known_by_its_title() {
        for title in ["Aquarium", "● Aquarium — A Browser", "Aquarium: default-2 - A Browser"] {
            assert!(is_viewer_title(title), "{title}");
        }
        for title in ["Aquarium - Wikipedia - A Browser", "Aquariums", "My Aquarium: fish"] {
            assert!(!is_viewer_title(title), "{title}");
        }
    }
}
