//! Where things are kept.

use std::{
    env,
    fs::{self, DirBuilder, File, OpenOptions},
    os::unix::{
        fs::{DirBuilderExt, MetadataExt, OpenOptionsExt},
        net::UnixStream,
    },
    path::{Path, PathBuf},
};

use aquarium_protocols::{Error, Result};
use serde::{Deserialize, Serialize};

/// Tells a CLI within a session where the sessions are, since `XDG_RUNTIME_DIR` there is private.
pub const RUNTIME_VARIABLE: &str = "AQUARIUM_RUNTIME_DIR";
pub const SESSION_VARIABLE: &str = "AQUARIUM_SESSION";
/// What is left of a socket path's 107 bytes after the longest session name and apps' own socket names.
const MAX_ROOT_BYTES: usize = 32;

pub fn uid() -> u32 {
    rustix::process::getuid().as_raw()
}

fn absolute_from(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

pub fn home() -> PathBuf {
    env::home_dir().filter(|path| path.is_absolute()).unwrap_or_else(|| "/".into())
}

pub fn working_dir() -> Option<PathBuf> {
    env::current_dir().ok().filter(|path| path.to_str().is_some())
}

/// The variables that have moved Aquarium's folders from their usual places.
pub fn moved_folders() -> Vec<(&'static str, String)> {
    let names = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR", RUNTIME_VARIABLE];
    let moved = |name| Some((name, absolute_from(name).filter(|it| *it != usual_runtime_dir())?.to_str()?.into()));
    names.into_iter().filter_map(moved).collect()
}

/// The person's own trash.
pub fn trash_dir() -> PathBuf {
    base("XDG_DATA_HOME", ".local/share").with_file_name("Trash")
}

fn base(variable: &str, default: &str) -> PathBuf {
    absolute_from(variable).unwrap_or_else(|| home().join(default)).join("aquarium")
}

pub fn config_file() -> PathBuf {
    base("XDG_CONFIG_HOME", ".config").join("config.toml")
}

pub fn state_dir() -> PathBuf {
    base("XDG_STATE_HOME", ".local/state")
}

pub fn profiles_dir() -> PathBuf {
    base("XDG_DATA_HOME", ".local/share").join("profiles")
}

/// MCP clients start their servers without `XDG_RUNTIME_DIR`.
pub fn host_runtime_dir() -> PathBuf {
    absolute_from("XDG_RUNTIME_DIR").unwrap_or_else(usual_runtime_dir)
}

fn usual_runtime_dir() -> PathBuf {
    format!("/run/user/{}", uid()).into()
}

pub fn make_private_dir(path: &Path) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(path);
    made.map_err(|cause| Error::io(format_args!("create {}", path.display()), cause))
}

pub fn open_lock(path: &Path) -> Result<File> {
    let opened = OpenOptions::new().create(true).append(true).mode(0o600).open(path);
    opened.map_err(|cause| Error::io(format_args!("open {}", path.display()), cause))
}

/// Replaces a file in one step, so that a reader never sees half of it.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let draft = path.with_extension(format!("{}.part", std::process::id()));
    fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path)).map_err(|cause| {
        let _ = fs::remove_file(&draft);
        Error::io(format_args!("write {}", path.display()), cause)
    })
}

/// Writes where the person said, making folders as needed, and returns the whole path.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let write = || {
        let path = std::path::absolute(path)?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&path, bytes).map(|()| path)
    };
    write().map_err(|cause| Error::io(format_args!("write {}", path.display()), cause))
}

/// The directory that holds one user's running sessions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Runtime(pub PathBuf);

impl Runtime {
    pub fn open() -> Result<Self> {
        let wanted = absolute_from(RUNTIME_VARIABLE).unwrap_or_else(|| host_runtime_dir().join("aquarium"));
        if wanted.as_os_str().len() <= MAX_ROOT_BYTES
            && let Ok(runtime) = Self::adopt(&wanted)
        {
            return Ok(runtime);
        }
        // Named after the wanted directory, so that callers who keep theirs apart stay apart.
        let fnv = |hash: u32, byte: &u8| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193);
        let hash = wanted.as_os_str().as_encoded_bytes().iter().fold(0x811c_9dc5 ^ uid(), fnv);
        Self::adopt(Path::new(&format!("/tmp/aquarium-{hash:08x}")))
    }

    fn adopt(path: &Path) -> Result<Self> {
        let _ = DirBuilder::new().mode(0o700).create(path);
        let failure = |cause: &dyn std::fmt::Display| Error::io(format_args!("use {}", path.display()), cause);
        let facts = fs::symlink_metadata(path).map_err(|cause| failure(&cause))?;
        if !facts.is_dir() || facts.uid() != uid() || facts.mode() & 0o077 != 0 {
            return Err(failure(&"it is not a directory that is yours alone"));
        }
        rustix::fs::access(path, rustix::fs::Access::WRITE_OK).map_err(|cause| failure(&cause))?;
        Ok(Self(path.into()))
    }

    pub fn session_dir(&self, session: &str) -> PathBuf {
        self.0.join(session)
    }

    /// The apps' temporary folder. Without a sandbox, this is a link to it.
    pub fn temp_entry(&self, session: &str) -> PathBuf {
        self.session_dir(session).join("tmp")
    }

    pub fn temp_dir(&self, session: &str) -> PathBuf {
        fs::read_link(self.temp_entry(session)).unwrap_or_else(|_| self.temp_entry(session))
    }

    pub fn control_socket(&self, session: &str) -> PathBuf {
        self.session_dir(session).join("control")
    }

    /// A file that outlives the session. No session's name starts with a dot.
    pub fn side_file(&self, session: &str, kind: &str) -> PathBuf {
        self.0.join(format!(".{session}.{kind}"))
    }

    /// Only for a name that is never used again: others may be waiting on the locks.
    pub fn remove_side_files(&self, session: &str) {
        for kind in ["lock", "log", "start"] {
            let _ = fs::remove_file(self.side_file(session, kind));
        }
    }

    pub fn is_running(&self, session: &str) -> bool {
        UnixStream::connect(self.control_socket(session)).is_ok()
    }

    pub fn running_sessions(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut running: Vec<String> = names.filter(|name| !name.starts_with('.') && self.is_running(name)).collect();
        running.sort();
        running
    }
}

/// Looks a program up as `execvp` would.
pub fn find_program(name: &str, search_path: &std::ffi::OsStr, directory: &Path) -> Option<PathBuf> {
    let is_program =
        |path: &PathBuf| fs::metadata(path).is_ok_and(|facts| facts.is_file() && facts.mode() & 0o111 != 0);
    if name.contains('/') {
        return Some(directory.join(name)).filter(is_program);
    }
    env::split_paths(search_path).map(|dir| directory.join(dir).join(name)).find(is_program)
}

pub fn search_path() -> std::ffi::OsString {
    env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into())
}

pub fn find_installed(name: &str) -> Option<PathBuf> {
    find_program(name, &search_path(), Path::new("/"))
}

/// For showing and comparing. [`super::own_program`] runs it.
pub fn own_program() -> Result<PathBuf> {
    env::current_exe().map_err(|cause| Error::io("find the aquarium program", cause))
}
