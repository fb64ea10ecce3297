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
    path::{Path, PathBuf},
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
    /// The profile that its own starts as a copy of.
    pub from: Option<String>,
    /// Otherwise its profile goes with it, and is only called `profile`.
    pub keeps_profile: bool,
    /// Such as `de_DE`, or `de`.
    pub locale: Option<String>,
    pub is_dark: bool,
    /// Its name is never used again.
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
        if self.from.is_some() && !self.keeps_profile {
            link_to_new_temp_dir(&self.profile_entry())?;
        }
        let entry = self.runtime.temp_entry(&self.name);
        if self.settings.guards.sandbox { paths::make_private_dir(&entry) } else { link_to_new_temp_dir(&entry) }
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.runtime.temp_dir(&self.name)
    }

    /// A profile that goes with its session. If that is a copy, this is a link to it.
    fn profile_entry(&self) -> PathBuf {
        self.dir().join("profile")
    }

    fn throwaway_profile(&self) -> PathBuf {
        fs::read_link(self.profile_entry()).unwrap_or_else(|_| self.profile_entry())
    }

    pub fn remove_dir(&self) {
        portal::unmount_documents(self);
        let (profile, last_trash) = (self.throwaway_profile(), self.runtime.0.join(".Trash"));
        let _ = trash::hand_over(&profile, &[self.dir(), self.temp_dir()], Some(last_trash));
        let _ = fs::remove_dir_all(profile);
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

/// The runtime directory is small, and apps put sockets in these folders, so their paths have to be short.
fn link_to_new_temp_dir(entry: &Path) -> Result<()> {
    let parent = Some(env::temp_dir()).filter(|it| it.is_dir() && it.as_os_str().len() <= MAX_TEMP_PARENT_BYTES);
    let dir = parent.unwrap_or("/tmp".into()).join(format!("aquarium-{}", random::tag(10)));
    let made = fs::DirBuilder::new().mode(0o700).create(&dir).and_then(|()| symlink(&dir, entry));
    made.map_err(|cause| Error::io(format_args!("create {}", dir.display()), cause))
}
