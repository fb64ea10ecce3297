//! What a tool may do at worst, in the terms of MCP's annotations. Clients go by them when they ask for approval.

use super::{Kind, Tool, Toolset};
use crate::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Looks,
    /// It adds something, or moves the focus, the pointer or a window. Nothing is lost.
    Changes,
    MayDestroy,
}

impl Tool {
    pub fn effect(&self) -> Effect {
        match (self.command, self.kind, self.levels) {
            // Their levels leave out what their steps need, or a wheel over a slider.
            ("batch" | "computer" | "scroll", ..) => Effect::MayDestroy,
            ("start" | "files-mkdir", ..) => Effect::Changes,
            (_, Kind::Plain | Kind::Reads, (mildest, strongest)) if mildest == strongest => Effect::Looks,
            (.., (_, Level::L0 | Level::L1)) => Effect::Changes,
            _ => Effect::MayDestroy,
        }
    }

    /// Whether it deals with more than this machine. Any app may be a browser.
    pub fn is_open_world(&self) -> bool {
        match self.set {
            Toolset::Files | Toolset::System => matches!(self.command, "files-download" | "system-package-install"),
            _ => !matches!(self.command, "start" | "status" | "cred-list"),
        }
    }

    /// Whether it changes something, but nothing more when it is repeated.
    pub fn is_idempotent(&self) -> bool {
        matches!(self.command, "start" | "files-mkdir" | "wm-focus-window" | "wm-focus-workspace" | "wm-move-window")
    }
}
