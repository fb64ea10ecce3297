//! The session's own Chromium.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Arguments;
use crate::{Error, Result, text::quote_short};

/// Load a page in the session's Chromium, starting it if need be. Element tools work on its window.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Open {
    /// http, https, file or data
    pub url: String,
}

impl Arguments for Open {
    fn check(&self) -> Result<()> {
        let start = self.url.trim_start().to_lowercase();
        if ["http://", "https://", "file://", "data:"].iter().any(|scheme| start.starts_with(scheme)) {
            return Ok(());
        }
        let hint = "Give a whole address that starts with http://, https://, file:// or data:.";
        Err(Error::invalid(format!("{} cannot be opened", quote_short(&self.url, 60)), hint))
    }
}

/// Run JavaScript in the page, and return its value. A promise is awaited; an exception is an error.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Eval {
    pub code: String,
}

impl Arguments for Eval {}

/// Take a picture of the page.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// Also what is scrolled out of view
    #[serde(default)]
    pub full_page: bool,
}

impl Arguments for Screenshot {}
