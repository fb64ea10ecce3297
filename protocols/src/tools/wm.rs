//! The person's own windows, on niri and sway.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, check_command};
use crate::Result;

/// List the windows on the person's own desktop.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ListWindows {}

/// List the person's workspaces.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ListWorkspaces {}

/// List the person's monitors.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ListOutputs {}

/// Give one of the person's windows their focus.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct FocusWindow {
    pub id: u64,
}

/// Switch the person to a workspace.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct FocusWorkspace {
    /// Its name or number
    pub workspace: String,
}

/// Move one of the person's windows to a workspace. Their focus does not follow it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct MoveWindow {
    pub id: u64,
    /// Its name or number
    pub workspace: String,
}

/// Ask one of the person's windows to close.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct CloseWindow {
    pub id: u64,
}

/// Start a program on the person's own desktop.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct OpenApp {
    /// Program and arguments (no shell)
    pub command: Vec<String>,
}

impl Arguments for ListWindows {}
impl Arguments for ListWorkspaces {}
impl Arguments for ListOutputs {}
impl Arguments for FocusWindow {}
impl Arguments for FocusWorkspace {}
impl Arguments for MoveWindow {}
impl Arguments for CloseWindow {}

impl Arguments for OpenApp {
    fn check(&self) -> Result<()> {
        check_command(&self.command)
    }
}
