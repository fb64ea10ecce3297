//! `--allow-app`: which programs may be opened, and whose windows the agent may see.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    base::{paths, processes},
    session::{
        command_line::{Runs, what_runs},
        desktop_entries, packaged, portal,
    },
};

/// Programs are told apart by their real file, so neither a link nor a namesake changes the verdict.
pub struct AllowedApps(Option<Allowed>);

#[derive(Default)]
struct Allowed {
    programs: Vec<PathBuf>,
    /// The commands of allowed desktop entries. Their first word may be a program that is not allowed by itself.
    commands: Vec<Vec<String>>,
    /// Scripts that an allowed entry hands to an interpreter.
    scripts: Vec<PathBuf>,
    flatpaks: Vec<String>,
    /// The program that shows file dialogs on other apps' behalf. Its windows may be seen, but it may not be opened.
    portal: Option<PathBuf>,
}

fn real_program(name: &str) -> Option<PathBuf> {
    fs::canonicalize(paths::find_installed(name)?).ok()
}

impl AllowedApps {
    pub fn new(names: &[String]) -> Self {
        if names.is_empty() {
            return Self(None);
        }
        let portal = portal::backend().and_then(|backend| real_program(&backend.program));
        let mut allowed = Allowed { portal, ..Allowed::default() };
        for name in names {
            if let Some(program) = real_program(name) {
                allowed.programs.push(program);
            } else if let Some(entry) = desktop_entries::find(name) {
                match what_runs(&entry.command) {
                    Some(Runs::Program(program)) => allowed.programs.extend(real_program(&program)),
                    Some(Runs::Script(script)) => allowed.scripts.extend(fs::canonicalize(script)),
                    Some(Runs::Flatpak(id)) => allowed.flatpaks.push(id),
                    None => {}
                }
                allowed.commands.push(entry.command);
            }
        }
        Self(Some(allowed))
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
        if let Some(id) = packaged::flatpak_of(pid) {
            return allowed.flatpaks.contains(&id)
                || self.admits_program(&paths::find_installed("flatpak").unwrap_or_default());
        }
        if allowed.portal.as_ref() == Some(&running)
            || allowed.programs.iter().any(|program| *program == running || launches(program, &running))
        {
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
    fs::canonicalize(processes::command_of(pid).into_iter().skip(1).find(|word| !word.starts_with('-'))?).ok()
}

fn has_shebang(script: &Path) -> bool {
    let mut start = [0; 2];
    fs::File::open(script).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
        && start == *b"#!"
}
