//! What a command line runs, behind the programs that only start it.

use aquarium_elements::toolkit;

/// Programs that only set something up and then run the rest of their command line.
const WRAPPERS: &[&str] = &["env", "exec", "nice", "ionice", "nohup", "setsid", "stdbuf", "taskset"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];
const INTERPRETERS: &[&str] = &["python", "perl", "ruby", "node", "gjs", "wish", "tclsh", "mono"];

/// What a command really runs.
#[derive(Debug, PartialEq)]
pub enum Runs {
    Program(String),
    Script(String),
    /// By its id.
    Flatpak(String),
}

pub fn what_runs(command: &[String]) -> Option<Runs> {
    let (first, rest) = command.split_first()?;
    let name = first.rsplit('/').next()?;
    let is_shell = SHELLS.contains(&name);
    if WRAPPERS.contains(&name) || first.contains('=') {
        let takes_a_value = |word: &String| ["-u", "--unset", "-C", "--chdir"].contains(&word.as_str());
        let is_setting = |word: &String| word.starts_with('-') || word.contains('=') || word.parse::<u32>().is_ok();
        let start =
            (0..rest.len()).find(|at| !is_setting(&rest[*at]) && !rest[..*at].last().is_some_and(takes_a_value));
        return what_runs(&rest[start?..]);
    }
    if let [flag, line, ..] = rest
        && is_shell
        && flag.starts_with('-')
        && flag.ends_with('c')
    {
        let words = shlex::split(&line.replace(';', " ; "))?;
        return what_runs(words.rsplit(|word| [";", "&&"].contains(&word.as_str())).find(|last| !last.is_empty())?);
    }
    if name == "flatpak"
        && let ["run", id, ..] =
            rest.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect::<Vec<_>>()[..]
    {
        return Some(Runs::Flatpak(id.split('/').next()?.into()));
    }
    let stem = name.trim_end_matches(|c: char| c == '.' || c.is_numeric());
    let is_interpreter =
        is_shell || INTERPRETERS.contains(&stem) || toolkit::launches().any(|it| it.interpreters.contains(&stem));
    match rest.iter().find(|word| !word.starts_with('-')) {
        Some(script) if is_interpreter => Some(Runs::Script(script.clone())),
        _ => Some(Runs::Program(first.clone())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_app_is_found_behind_what_starts_it() {
        let (program, script) = (|it: &str| Some(Runs::Program(it.into())), |it: &str| Some(Runs::Script(it.into())));
        for (line, runs) in [
            ("app --new-window", program("app")),
            ("env X=1 app", program("app")),
            ("/usr/bin/env -u DISPLAY A=b nice -n 5 /opt/app/run", program("/opt/app/run")),
            ("sh -c 'cd /opt && X=1 exec app'", program("app")),
            ("env X=1 /usr/bin/python3.11 -B /opt/app.py", script("/opt/app.py")),
            (
                "/usr/bin/flatpak run --branch=stable org.example.App @@u @@",
                Some(Runs::Flatpak("org.example.App".into())),
            ),
            ("env X=1", None),
        ] {
            assert_eq!(what_runs(&shlex::split(line).unwrap()), runs, "{line}");
        }
    }
}
