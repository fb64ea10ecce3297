//! What a session's apps live in: its profile, environment, sandbox, buses and the services on them.

mod a11y_launcher;
pub mod apps;
pub mod buses;
pub mod command_line;
pub mod desktop_entries;
pub mod environment;
mod key_files;
pub mod keyring;
pub mod notifications;
pub mod packaged;
pub mod portal;
pub mod profile;
mod sandbox;
pub mod tray;

use std::path::PathBuf;

use aquarium_protocols::Rect;
use serde::{Deserialize, Serialize};

use crate::base::{paths::Runtime, settings::Settings};

/// What a session is started with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub profile: String,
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

    pub fn remove_dir(&self) {
        portal::unmount_documents(self);
        let _ = std::fs::remove_dir_all(self.dir());
    }

    /// The apps' `XDG_RUNTIME_DIR`. The control socket is outside it.
    pub fn apps_dir(&self) -> PathBuf {
        self.dir().join("run")
    }

    pub fn screen(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }
}
