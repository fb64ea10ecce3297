//! What the person sets: flags, and the config file behind them. No tool's argument reaches these.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use aquarium_protocols::{Error, Level, Result, tools::Toolset, wire::Guards};
use serde::{Deserialize, Serialize};

use crate::base::paths;

const CONFIG_VERSION: u32 = 1;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Limits (for the person; also keys of the config file)")]
pub struct Flags {
    /// The most that the agent may do, L0 to L4 [default: L3; for run and replay, L4]
    #[arg(long, global = true, value_name = "LEVEL")]
    ceiling: Option<Level>,
    /// Refuse actions while no viewer is open
    #[arg(long, global = true)]
    require_viewer: bool,
    /// Refuse actions that do not say what they are for
    #[arg(long, global = true)]
    require_intent: bool,
    /// Hide your files and sockets from the apps (needs bubblewrap)
    #[arg(long, global = true)]
    sandbox: bool,
    /// Let sandboxed apps read and write this path
    #[arg(long, global = true, value_name = "PATH")]
    share: Vec<PathBuf>,
    /// Give the apps no network (needs bubblewrap)
    #[arg(long, global = true)]
    offline: bool,
    /// Allow only this program; repeat for more
    #[arg(long, global = true, value_name = "PROGRAM")]
    allow_app: Vec<String>,
    /// Switch these toolsets on: computer, browser, cred, files, desktop, wm, host, system
    #[arg(long, global = true, value_name = "SETS", value_delimiter = ',')]
    tools: Vec<Toolset>,
    /// The most that the agent may do on your own desktop, L0 to L4 [default: L0]
    #[arg(long, global = true, value_name = "LEVEL")]
    host_ceiling: Option<Level>,
    /// Hide this app of yours from the host toolset; repeat for more
    #[arg(long, global = true, value_name = "APP")]
    host_exclude: Vec<String>,
    /// The folder of the files toolset [default: ~/Agent]
    #[arg(long, global = true, value_name = "DIR")]
    files_root: Option<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct ConfigFile {
    version: Option<u32>,
    ceiling: Option<Level>,
    #[serde(alias = "require_viewer")]
    require_viewer: bool,
    #[serde(alias = "require_intent")]
    require_intent: bool,
    sandbox: bool,
    share: Vec<PathBuf>,
    offline: bool,
    #[serde(alias = "allow_app")]
    allow_app: Vec<String>,
    tools: Vec<Toolset>,
    headless: bool,
    #[serde(alias = "commit_words")]
    commit_words: Vec<String>,
    #[serde(alias = "host_ceiling")]
    host_ceiling: Option<Level>,
    #[serde(alias = "host_exclude")]
    host_exclude: Vec<String>,
    #[serde(alias = "files_root")]
    files_root: Option<PathBuf>,
    #[serde(alias = "private_downloads")]
    private_downloads: bool,
    #[serde(alias = "host_apps")]
    host_apps: Vec<String>,
    browser: Vec<String>,
    #[serde(alias = "ocr_languages")]
    ocr_languages: Vec<String>,
}

/// For the tools that need no session.
#[derive(Clone, Debug)]
pub struct Outside {
    pub host_ceiling: Level,
    /// The ceiling, if the person has set one. It binds the host's tools too.
    pub cap: Option<Level>,
    pub files_root: PathBuf,
    pub private_downloads: bool,
    pub host_apps: Vec<String>,
    pub host_exclude: Vec<String>,
}

impl Default for Outside {
    fn default() -> Self {
        Self {
            host_ceiling: Level::L0,
            cap: None,
            files_root: paths::home().join("Agent"),
            private_downloads: false,
            host_apps: Vec::new(),
            host_exclude: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// Where a new session's ceiling starts.
    pub ceiling: Level,
    /// From `--ceiling` alone: this front never exceeds it.
    pub cap: Option<Level>,
    pub guards: Guards,
    pub share: Vec<PathBuf>,
    pub toolsets: Vec<Toolset>,
    pub headless: bool,
    pub commit_words: Vec<String>,
    pub trace: Option<PathBuf>,
    /// The command of the `browser` toolset, if the person has set one.
    pub browser: Vec<String>,
    /// Tesseract's names of the languages to read from pixels. Empty for those that are installed.
    pub ocr_languages: Vec<String>,
    /// Another program's tests run in the session, and expect it to be as Xvfb is.
    pub is_for_a_suite: bool,
    pub has_no_accessibility: bool,
    #[serde(skip)]
    pub outside: Outside,
    /// A script's. Skipped, since a session's settings are on its command line.
    #[serde(skip)]
    pub secrets: Vec<String>,
}

impl Flags {
    /// As they would be typed, for a command that runs in another directory.
    pub fn as_words(&self) -> Vec<String> {
        let switches = [
            ("--require-viewer", self.require_viewer),
            ("--require-intent", self.require_intent),
            ("--sandbox", self.sandbox),
            ("--offline", self.offline),
        ];
        let shared =
            self.share.iter().flat_map(std::path::absolute).map(|path| ("--share", path.display().to_string()));
        let valued = self.ceiling.map(|level| ("--ceiling", level.to_string())).into_iter().chain(shared);
        let valued = valued.chain(self.allow_app.iter().map(|app| ("--allow-app", app.clone())));
        let valued = valued.chain(self.tools.iter().map(|set| ("--tools", set.to_string())));
        let valued = valued.chain(self.host_ceiling.map(|level| ("--host-ceiling", level.to_string())));
        let valued = valued.chain(self.host_exclude.iter().map(|app| ("--host-exclude", app.clone())));
        let valued = valued.chain(
            self.files_root.iter().flat_map(std::path::absolute).map(|dir| ("--files-root", dir.display().to_string())),
        );
        let switches = switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into());
        valued.flat_map(|(flag, value)| [flag.into(), value]).chain(switches).collect()
    }
}

impl Settings {
    /// For a headless session that no agent drives.
    pub fn unrestricted() -> Self {
        Self {
            ceiling: Level::L4,
            cap: None,
            guards: Guards::default(),
            share: Vec::new(),
            toolsets: Vec::new(),
            headless: true,
            commit_words: Vec::new(),
            browser: Vec::new(),
            ocr_languages: Vec::new(),
            is_for_a_suite: false,
            has_no_accessibility: false,
            outside: Outside::default(),
            trace: None,
            secrets: Vec::new(),
        }
    }

    /// Checks the folder now, before a session is started for nothing.
    pub fn tracing_to(self, dir: Option<&Path>) -> Result<Self> {
        let prepare = |dir: &Path| {
            fs::create_dir_all(dir)?;
            rustix::fs::access(dir, rustix::fs::Access::WRITE_OK)?;
            Some(std::path::absolute(dir)?)
                .filter(|dir| dir.to_str().is_some())
                .ok_or(std::io::Error::other("its name is not UTF-8"))
        };
        let trace = dir.map(|dir| prepare(dir).map_err(|it| Error::io(format_args!("trace to {}", dir.display()), it)));
        Ok(Self { trace: trace.transpose()?, ..self })
    }

    pub fn load(flags: Flags) -> Result<Self> {
        Self::load_or(flags, Level::L3)
    }

    pub fn load_or(flags: Flags, default_ceiling: Level) -> Result<Self> {
        let path = paths::config_file();
        let file = match fs::read(&path) {
            Ok(bytes) => parse(&bytes).map_err(|fault| {
                let hint = "Mend that line; docs/control.md lists the keys.";
                Error::invalid(format!("{}: {fault}", path.display()), hint)
            })?,
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                ConfigFile::default()
            }
            Err(cause) => return Err(Error::io(format_args!("read {}", path.display()), cause)),
        };
        let in_home = |path: PathBuf| paths::home().join(path.strip_prefix("~").unwrap_or(&path));
        let share = if flags.share.is_empty() { file.share.into_iter().map(in_home).collect() } else { flags.share };
        let files_root =
            flags.files_root.and_then(|dir| std::path::absolute(dir).ok()).or(file.files_root.map(in_home));
        let usual = Outside::default();
        Ok(Self {
            ceiling: flags.ceiling.or(file.ceiling).unwrap_or(default_ceiling),
            cap: flags.ceiling,
            guards: Guards {
                require_viewer: flags.require_viewer || file.require_viewer,
                require_intent: flags.require_intent || file.require_intent,
                sandbox: flags.sandbox || file.sandbox,
                offline: flags.offline || file.offline,
                allow_app: if flags.allow_app.is_empty() { file.allow_app } else { flags.allow_app },
            },
            share,
            toolsets: if flags.tools.is_empty() { file.tools } else { flags.tools },
            headless: file.headless,
            commit_words: file.commit_words,
            browser: file.browser,
            ocr_languages: file.ocr_languages,
            is_for_a_suite: false,
            has_no_accessibility: false,
            outside: Outside {
                host_ceiling: flags.host_ceiling.or(file.host_ceiling).unwrap_or(usual.host_ceiling),
                cap: flags.ceiling.or(file.ceiling),
                files_root: files_root.unwrap_or(usual.files_root),
                private_downloads: file.private_downloads,
                host_apps: file.host_apps,
                // A flag must not bring back what the file hides.
                host_exclude: [flags.host_exclude, file.host_exclude].concat(),
            },
            trace: None,
            secrets: Vec::new(),
        })
    }
}

fn parse(bytes: &[u8]) -> Result<ConfigFile, String> {
    let line_at = |offset: usize| bytes.iter().take(offset).filter(|byte| **byte == b'\n').count() + 1;
    let text = str::from_utf8(bytes).map_err(|fault| format!("line {}: not UTF-8", line_at(fault.valid_up_to())))?;
    let file: ConfigFile = toml::from_str(text).map_err(|fault| {
        let line = line_at(fault.span().map_or(0, |span| span.start));
        format!("line {line}: {}", fault.message())
    })?;
    match file.version {
        Some(version) if version != CONFIG_VERSION => {
            Err(format!("it is version {version}, and this aquarium reads version {CONFIG_VERSION}"))
        }
        _ => Ok(file),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_saved_on_windows_reads_the_same() {
        let file = parse("\u{feff}ceiling = \"l2\"\r\nallow-app = [\"foot\"]\r\n".as_bytes()).unwrap();
        assert_eq!((file.ceiling, file.allow_app), (Some(Level::L2), vec!["foot".to_owned()]));
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, line, word) in [
            (&b"sandbox = true\nceilling = \"L1\"\n"[..], "line 2", "ceilling"),
            (b"\n\nceiling = \"L9\"\n", "line 3", "L9"),
            (b"sandbox = \"yes\"", "line 1", "boolean"),
            (b"# fine\n# caf\xe9\n", "line 2", "UTF-8"),
            (b"version = 2", "version 2", "version 1"),
        ] {
            let fault = parse(text).unwrap_err();
            assert!(fault.contains(line) && fault.contains(word), "{fault}");
        }
    }
}
