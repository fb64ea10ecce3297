//! `--allow-app`: which programs may be opened, and whose windows the agent may see.

use std::{
    fs,
    path::{Path, PathBuf},
};

use aquarium_elements::toolkit;

use crate::{
    base::{paths, processes},
    session::desktop_entries,
};

/// Programs that only set something up and then run the rest of their command line.
const WRAPPERS: &[&str] = &["env", "exec", "nice", "ionice", "nohup", "setsid", "stdbuf", "taskset"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh"];
const INTERPRETERS: &[&str] = &["python", "perl", "ruby", "node", "gjs", "wish", "tclsh", "mono"];

/// Programs are told apart by their real file, so neither a link nor a namesake changes the verdict.
pub struct AllowedApps(Option<Allowed>);

#[derive(Default)]
struct Allowed {
    programs: Vec<PathBuf>,
    /// The commands of allowed desktop entries. Their first word may be a program that is not allowed by itself.
    commands: Vec<Vec<String>>,
    /// Scripts that an allowed entry hands to an interpreter.
    scripts: Vec<PathBuf>,
}

/// What a command really runs.
#[derive(Debug, PartialEq)]
enum Runs {
    Program(String),
    Script(String),
}

fn what_runs(command: &[String]) -> Option<Runs> {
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
    let stem = name.trim_end_matches(|c: char| c == '.' || c.is_numeric());
    let is_interpreter =
        is_shell || INTERPRETERS.contains(&stem) || toolkit::launches().any(|it| it.interpreters.contains(&stem));
    match rest.iter().find(|word| !word.starts_with('-')) {
        Some(script) if is_interpreter => Some(Runs::Script(script.clone())),
        _ => Some(Runs::Program(first.clone())),
    }
}

fn real_program(name: &str) -> Option<PathBuf> {
    fs::canonicalize(paths::find_installed(name)?).ok()
}

impl AllowedApps {
    pub fn new(names: &[String]) -> Self {
        let mut allowed = Allowed::default();
        for name in names {
            if let Some(program) = real_program(name) {
                allowed.programs.push(program);
            } else if let Some(entry) = desktop_entries::find(name) {
                match what_runs(&entry.command) {
                    Some(Runs::Program(program)) => allowed.programs.extend(real_program(&program)),
                    Some(Runs::Script(script)) => allowed.scripts.extend(fs::canonicalize(script)),
                    None => {}
                }
                allowed.commands.push(entry.command);
            }
        }
        Self((!names.is_empty()).then_some(allowed))
    }

    pub fn admits_program(&self, program: &Path) -> bool {
        self.0
            .as_ref()
            .is_none_or(|allowed| fs::canonicalize(program).is_ok_and(|real| allowed.programs.contains(&real)))
    }

    /// `program` is the file that the first word of `command` was found to be.
    pub fn admits_command(&self, program: &Path, command: &[String]) -> bool {
        let is_entry = |entry: &Vec<String>| {
            command.starts_with(entry)
                && real_program(&entry[0]).is_some_and(|it| fs::canonicalize(program).ok() == Some(it))
        };
        self.admits_program(program) || self.0.iter().flat_map(|allowed| &allowed.commands).any(is_entry)
    }

    pub fn admits_process(&self, pid: Option<u32>) -> bool {
        let Some(allowed) = &self.0 else { return true };
        let Some((pid, running)) = pid.and_then(|pid| Some((pid, processes::program_of(pid)?))) else { return false };
        if allowed.programs.iter().any(|program| *program == running || launches(program, &running)) {
            return true;
        }
        script_of(pid).is_some_and(|script| {
            allowed.scripts.contains(&script) || (allowed.programs.contains(&script) && has_shebang(&script))
        })
    }
}

/// Whether `launcher` is the script in front of `running`: `/usr/bin/app` for
/// `/usr/lib/app/app`, or one that sits beside it in the app's own directory.
fn launches(launcher: &Path, running: &Path) -> bool {
    let is_system = ["/usr/lib", "/usr/lib64", "/usr/libexec", "/opt"].iter().any(|dir| running.starts_with(dir));
    is_system && (launcher.file_name() == running.file_name() || launcher.parent() == running.parent())
}

/// The file that a process was started on, which is its script if the process is an interpreter.
fn script_of(pid: u32) -> Option<PathBuf> {
    let words = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let first_argument = words.split(|byte| *byte == 0).skip(1).find(|word| !word.starts_with(b"-"))?;
    fs::canonicalize(&*String::from_utf8_lossy(first_argument)).ok()
}

fn has_shebang(script: &Path) -> bool {
    let mut start = [0; 2];
    fs::File::open(script).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == *b"#!"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_allows_the_app_and_not_what_starts_it() {
        let (program, script) = (|it: &str| Some(Runs::Program(it.into())), |it: &str| Some(Runs::Script(it.into())));
        for (line, runs) in [
            ("app --new-window", program("app")),
            ("env X=1 app", program("app")),
            ("/usr/bin/env -u DISPLAY A=b nice -n 5 /opt/app/run", program("/opt/app/run")),
            ("sh -c 'cd /opt && X=1 exec app'", program("app")),
            ("env X=1 /usr/bin/python3.11 -B /opt/app.py", script("/opt/app.py")),
            ("env X=1", None),
        ] {
            assert_eq!(what_runs(&shlex::split(line).unwrap()), runs, "{line}");
        }
    }
}
