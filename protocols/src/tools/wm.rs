//! The person's own windows, on niri and sway.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_command};
use crate::{Rect, Result};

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

impl Arguments for ListWindows {
    type Answer = Windows;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Windows {
    pub windows: Vec<Window>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Window {
    pub id: u64,
    pub title: String,
    pub app_id: String,
    pub pid: Option<u64>,
    pub workspace_id: Option<u64>,
    pub workspace: Option<String>,
    pub focused: bool,
    pub floating: bool,
    /// Where it is on the screen, if the window manager tells.
    #[serde(skip)]
    pub bounds: Option<Rect>,
}

impl Arguments for ListWorkspaces {
    type Answer = Workspaces;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Workspaces {
    pub workspaces: Vec<Workspace>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Workspace {
    pub id: u64,
    /// Its number, if it has no name.
    pub name: String,
    pub number: Option<u64>,
    pub output: Option<String>,
    pub focused: bool,
    pub visible: bool,
}

impl Arguments for ListOutputs {
    type Answer = Outputs;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Outputs {
    pub outputs: Vec<Output>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Output {
    pub name: String,
    pub make: String,
    pub model: String,
    /// In logical pixels. Absent while it is off.
    pub bounds: Option<Rect>,
    pub scale: Option<f64>,
}

impl Arguments for FocusWindow {
    type Answer = Empty;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Empty {}

impl Arguments for FocusWorkspace {
    type Answer = Empty;
}

impl Arguments for MoveWindow {
    type Answer = Empty;
}

impl Arguments for CloseWindow {
    type Answer = Empty;
}

impl Arguments for OpenApp {
    type Answer = Started;

    fn check(&self) -> Result<()> {
        check_command(&self.command)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Started {
    pub pid: Option<u32>,
}
