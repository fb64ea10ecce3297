//! Opening, listing and closing apps.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Arguments;
use crate::{Error, Result, text::quote_short, window::WindowInfo};

/// Open an app and wait for its window. Starts the default session if need be.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Open {
    /// Program and arguments (no shell), or one desktop-entry id
    pub command: Vec<String>,
    /// Extra variables, each K=V
    #[serde(default)]
    pub env: Vec<String>,
    pub cwd: Option<String>,
    /// Wait for a window; default true
    pub wait: Option<bool>,
    /// First close the app that was opened with this command
    #[serde(default)]
    pub restart: bool,
}

impl Arguments for Open {
    type Answer = Opened;

    fn check(&self) -> Result<()> {
        super::check_command(&[&self.command[..], &self.env, self.cwd.as_slice()].concat())
            .and(super::check_command(&self.command))?;
        match self.env.iter().find(|pair| pair.find('=').is_none_or(|at| at == 0)) {
            Some(pair) => Err(Error::invalid(
                format!("env has {}, which is not K=V", quote_short(pair, 60)),
                "Write it as in LANG=C.",
            )),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Opened {
    pub pid: u32,
    pub window: Option<WindowInfo>,
}

/// List the apps opened in the session, with exit status and last output.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct List {
    /// List the apps that can be opened instead
    #[serde(default)]
    pub installed: bool,
}

impl Arguments for List {
    type Answer = Apps;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Apps {
    Opened { apps: Vec<OpenedApp> },
    Installed { apps: Vec<InstalledApp> },
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OpenedApp {
    pub pid: u32,
    pub command: Vec<String>,
    pub running: bool,
    pub exit_status: Option<i32>,
    pub signal: Option<i32>,
    pub output: String,
    pub has_tree: bool,
    pub windows: Vec<WindowInfo>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct InstalledApp {
    pub id: String,
    pub name: String,
    pub command: Vec<String>,
}

/// Ask an app's windows to close, or end it by force.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Close {
    /// A pid, program name, app id or window
    pub app: String,
    /// Kill it. Commits if it objects
    #[serde(default)]
    pub force: bool,
}

impl Arguments for Close {
    type Answer = Closed;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Closed {
    pub pid: u32,
    pub closed: bool,
}
