//! `--allow-app`: which programs may be opened, and whose windows the agent may see.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{paths, session::processes};

/// Programs are told apart by their real file, so neither a link nor a namesake changes the verdict.
pub struct AllowedApps(Option<Vec<PathBuf>>);

impl AllowedApps {
    pub fn new(names: &[String]) -> Self {
        let by_entry = |name: &str| {
            let entries = crate::session::desktop_entries::installed();
            paths::find_installed(
                entries.iter().find(|it| it.id == name.trim_end_matches(".desktop"))?.command.first()?,
            )
        };
        let real = |name: &String| fs::canonicalize(paths::find_installed(name).or_else(|| by_entry(name))?).ok();
        Self((!names.is_empty()).then(|| names.iter().filter_map(real).collect()))
    }

    pub fn admits_program(&self, program: &Path) -> bool {
        self.0.as_ref().is_none_or(|allowed| fs::canonicalize(program).is_ok_and(|real| allowed.contains(&real)))
    }

    pub fn admits_process(&self, pid: Option<u32>) -> bool {
        let Some(allowed) = &self.0 else { return true };
        let Some((pid, running)) = pid.and_then(|pid| Some((pid, processes::program_of(pid)?))) else { return false };
        allowed.iter().any(|program| *program == running || launches(program, &running) || interprets(pid, program))
    }
}

/// Whether `launcher` is the script in front of `running`: `/usr/bin/chromium` for
/// `/usr/lib/chromium/chromium`, or one that sits beside it in the app's own directory.
fn launches(launcher: &Path, running: &Path) -> bool {
    let is_system = ["/usr/lib", "/usr/lib64", "/usr/libexec", "/opt"].iter().any(|dir| running.starts_with(dir));
    is_system && (launcher.file_name() == running.file_name() || launcher.parent() == running.parent())
}

/// Whether the process is an interpreter that was started on `script`.
fn interprets(pid: u32, script: &Path) -> bool {
    let words = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let first_argument = words.split(|byte| *byte == 0).nth(1).map(String::from_utf8_lossy);
    let mut start = [0; 2];
    let is_script =
        fs::File::open(script).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut start)).is_ok()
            && start == *b"#!";
    is_script && first_argument.is_some_and(|path| fs::canonicalize(&*path).is_ok_and(|real| real == script))
}
