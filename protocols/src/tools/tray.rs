//! The icons that apps put in the session's tray.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Arguments;
use crate::{Error, Level, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TrayAction {
    List,
    Activate,
    Menu,
}

/// List apps' tray icons, click one (activate), or choose from its menu.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Tray {
    pub action: Option<TrayAction>,
    /// Its title, tooltip or id
    pub item: Option<String>,
    /// Such as "Status > Away"
    pub path: Option<String>,
}

impl Tray {
    pub fn action(&self) -> TrayAction {
        self.action.unwrap_or(if self.path.is_some() { TrayAction::Menu } else { TrayAction::List })
    }
}

impl Arguments for Tray {
    type Answer = TrayItems;

    fn check(&self) -> Result<()> {
        if self.path.is_some() && self.action() != TrayAction::Menu {
            return Err(Error::invalid("path goes with the action menu", "Give that action, or leave path out."));
        }
        Ok(())
    }

    fn level(&self) -> Option<Level> {
        (self.action() == TrayAction::Activate || self.path.is_some()).then_some(Level::L2)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TrayItems {
    pub items: Vec<TrayItem>,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct TrayItem {
    pub id: String,
    pub title: String,
    pub tooltip: String,
    /// `Active`, `Passive` or `NeedsAttention`, as the app says; or `Unresponsive`.
    pub status: String,
    pub pid: Option<u32>,
    pub menu: Vec<TrayCommand>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct TrayCommand {
    pub path: String,
    pub enabled: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checked: Option<bool>,
    /// What the app calls it.
    #[serde(skip)]
    pub number: i32,
}
