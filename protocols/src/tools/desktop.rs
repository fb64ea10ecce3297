//! Reaching the person on their own desktop.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_range};
use crate::{Error, Result, feed::Choice, limits::MAX_CLIPBOARD_BYTES};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Urgency {
    Low,
    #[default]
    Normal,
    Critical,
}

fn check_message(name: &str, text: &str, least: usize, most: usize) -> Result<()> {
    if text.contains('\0') {
        return Err(Error::invalid(format!("{name} cannot hold a NUL character"), "Take it out."));
    }
    check_range(&format!("the length of {name}"), Some(text.trim().chars().count()), least, most)
}

/// Show a notification on the person's own desktop.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Notify {
    pub summary: String,
    pub body: Option<String>,
    pub urgency: Option<Urgency>,
    /// A file of yours, or an address, that a click on it opens
    pub open: Option<String>,
}

impl Arguments for Notify {
    type Answer = Notified;

    fn check(&self) -> Result<()> {
        check_message("summary", &self.summary, 1, 500)?;
        check_message("body", self.body.as_deref().unwrap_or_default(), 0, 4000)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Notified {
    pub id: u32,
}

/// Ask for the person's consent, on their own desktop. A refusal, or 30 s of silence, is POLICY_DENIED.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Confirm {
    /// What you want to do
    pub summary: String,
    /// How grave it is, in a word or as a level; shown to the person
    pub tier: Option<String>,
}

impl Arguments for Confirm {
    type Answer = Confirmed;

    fn check(&self) -> Result<()> {
        check_message("summary", &self.summary, 1, 500)?;
        check_message("tier", self.tier.as_deref().unwrap_or_default(), 0, 40)
    }
}

/// `answer` is `allow_once` or `allow_for_session`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Confirmed {
    pub answer: Choice,
}

/// Open a web address, or a file of yours, on the person's own desktop.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Open {
    pub target: String,
    /// One of the apps that the person allows; by default their usual one
    pub app: Option<String>,
}

impl Arguments for Open {
    type Answer = HandedOver;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct HandedOver {
    pub target: String,
    pub app: String,
}

/// Read the text on the person's own clipboard.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ClipboardRead {}

impl Arguments for ClipboardRead {
    type Answer = ClipboardText;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ClipboardText {
    pub text: Option<String>,
    pub complete: bool,
}

/// Put text on the person's own clipboard.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ClipboardWrite {
    pub text: String,
}

impl Arguments for ClipboardWrite {
    type Answer = Copied;

    fn check(&self) -> Result<()> {
        check_range("the size of text in bytes", Some(self.text.len()), 0, MAX_CLIPBOARD_BYTES)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Copied {
    pub characters: usize,
}
