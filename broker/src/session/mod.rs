//! What a session's apps live in: its profile, environment, sandbox, buses and the services on them.

mod a11y_launcher;
pub mod apps;
pub mod buses;
pub mod command_line;
pub mod desktop_entries;
pub mod environment;
pub mod health;
mod key_files;
pub mod keyring;
mod locale;
mod log;
pub mod notifications;
pub mod packaged;
pub mod portal;
pub mod profile;
mod sandbox;
mod theme;
mod trash;
pub mod tray;

use std::{
    env, fs,
    os::unix::fs::{DirBuilderExt, symlink},
    path::PathBuf,
};

use aquarium_protocols::{Error, Rect, Result};
use serde::{Deserialize, Serialize};

use crate::base::{
    paths::{self, Runtime},
    random,
    settings::Settings,
};

const MAX_TEMP_PARENT_BYTES: usize = 32;

/// What a session is started with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub profile: String,
    /// Such as `de_DE`, or `de`.
    pub locale: Option<String>,
    pub is_dark: bool,
    /// Its profile is kept in its own directory, and goes with it.
    pub is_throwaway: bool,
    /// Where it was started from.
    pub directory: Option<PathBuf>,
    /// The front that started it.
    pub starter: String,
    pub runtime: Runtime,
    pub settings: Settings,
}

impl Spec {
    pub fn dir(&self) -> PathBuf {
        self.runtime.session_dir(&self.name)
    }

    pub fn make_dir(&self) -> Result<()> {
        paths::make_private_dir(&self.apps_dir())?;
        let entry = self.runtime.temp_entry(&self.name);
        if self.settings.guards.sandbox {
            return paths::make_private_dir(&entry);
        }
        // The runtime directory is small, and apps put sockets in this folder, so its path has to be short.
        let parent = Some(env::temp_dir()).filter(|it| it.is_dir() && it.as_os_str().len() <= MAX_TEMP_PARENT_BYTES);
        let dir = parent.unwrap_or("/tmp".into()).join(format!("aquarium-{}", random::tag(10)));
        let made = fs::DirBuilder::new().mode(0o700).create(&dir).and_then(|()| symlink(&dir, entry));
        made.map_err(|cause| Error::io(format_args!("create {}", dir.display()), cause))
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.runtime.temp_dir(&self.name)
    }

    /// Where a profile is kept that goes with its session.
    fn throwaway_profile(&self) -> PathBuf {
        self.dir().join("profile")
    }

    pub fn remove_dir(&self) {
        portal::unmount_documents(self);
        trash::hand_over(self);
        let _ = fs::remove_dir_all(self.temp_dir());
        let _ = fs::remove_dir_all(self.dir());
    }

    /// The apps' `XDG_RUNTIME_DIR`. The control socket is outside it.
    pub fn apps_dir(&self) -> PathBuf {
        self.dir().join("run")
    }

    pub fn screen(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }
}
