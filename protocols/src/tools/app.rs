//! Opening, listing and closing apps.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Arguments;
use crate::{Error, Result, text::quote_short};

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
}

impl Arguments for Open {
    fn check(&self) -> Result<()> {
        if self.command.first().is_none_or(String::is_empty) {
            return Err(Error::invalid(
                "command is empty",
                r#"Name a program and its arguments, as in ["foot", "-e", "top"]."#,
            ));
        }
        if self.command.iter().chain(&self.env).chain(&self.cwd).any(|word| word.contains('\0')) {
            return Err(Error::invalid("a command cannot hold a NUL character", "Take it out."));
        }
        match self.env.iter().find(|pair| pair.find('=').is_none_or(|at| at == 0)) {
            Some(pair) => Err(Error::invalid(
                format!("env has {}, which is not K=V", quote_short(pair, 60)),
                "Write it as in LANG=C.",
            )),
            None => Ok(()),
        }
    }
}

/// List the apps opened in the session, with exit status and last output.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct List {
    /// List the apps that can be opened instead
    #[serde(default)]
    pub installed: bool,
}

impl Arguments for List {}

/// Ask an app's windows to close, or end it by force.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Close {
    /// A pid, program name, app id or window
    pub app: String,
    /// Kill it; unsaved work is lost
    #[serde(default)]
    pub force: bool,
}

impl Arguments for Close {}
