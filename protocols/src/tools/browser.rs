//! The session's own Chromium.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Arguments;
use crate::{Error, Result, text::quote_short, window::WindowInfo};

/// Load a page in the session's Chromium, starting it if need be. Element tools work on its window.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Open {
    /// http, https, file or data
    pub url: String,
}

impl Arguments for Open {
    type Answer = Loaded;

    fn check(&self) -> Result<()> {
        let start = self.url.trim_start().to_lowercase();
        if ["http://", "https://", "file://", "data:"].iter().any(|scheme| start.starts_with(scheme)) {
            return Ok(());
        }
        let hint = "Give a whole address that starts with http://, https://, file:// or data:.";
        Err(Error::invalid(format!("{} cannot be opened", quote_short(&self.url, 60)), hint))
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Loaded {
    pub url: String,
    pub title: Option<String>,
    pub status: Option<u64>,
    #[serde(flatten)]
    pub browser: BrowserState,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct BrowserState {
    pub dialogs: Vec<Dialog>,
    pub window: Option<WindowInfo>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Dialog {
    pub kind: String,
    pub message: String,
    pub accepted: bool,
}

/// Run JavaScript in the page, and return its value. A promise is awaited; an exception is an error.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Eval {
    pub code: String,
}

impl Arguments for Eval {
    type Answer = Evaluated;
}

/// An exception is `ACTION_FAILED`, with `details.exception`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Evaluated {
    pub value: serde_json::Value,
    pub complete: bool,
    #[serde(flatten)]
    pub browser: BrowserState,
}

/// Take a picture of the page.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// Also what is scrolled out of view
    #[serde(default)]
    pub full_page: bool,
}

impl Arguments for Screenshot {
    type Answer = PagePicture;
}

/// The picture comes with it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PagePicture {
    pub width: u32,
    pub height: u32,
    pub complete: bool,
}
