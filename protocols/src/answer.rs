//! What a tool answers: data for programs, text for models, and pictures.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    Rect, Result, element::ElementChanges, limits::MAX_ANSWER_TEXT_BYTES, text, tools::health::LogLine,
    window::WindowInfo,
};

pub const ENVELOPE_VERSION: &str = "1";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Picture {
    pub mime: String,
    /// Travels after the JSON, in the frame's blob.
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Answer {
    pub data: Value,
    pub text: String,
    pub picture: Option<Picture>,
}

impl Answer {
    pub fn new(data: impl Serialize, text: impl Into<String>) -> Self {
        Self { data: serde_json::to_value(data).unwrap_or_default(), text: text.into(), picture: None }
    }

    pub fn set(&mut self, key: &str, value: impl Serialize) {
        if let Value::Object(data) = &mut self.data {
            data.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        }
    }

    /// A lint's findings fail a command or a script, though the call has succeeded.
    pub fn has_findings(&self) -> bool {
        self.data["findings"].as_array().is_some_and(|it| !it.is_empty())
    }

    pub fn add_line(&mut self, line: impl AsRef<str>) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(line.as_ref());
    }
}

/// What an action in a session changed.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Changes {
    pub opened: Vec<WindowInfo>,
    pub closed: Vec<WindowInfo>,
    pub focus: Option<WindowInfo>,
    /// The window that the action went to, if another one was in front.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other_window: Option<WindowInfo>,
    pub redrawn: Option<Rect>,
    /// What is now selected, in a line, such as `D1:D31`.
    pub selection: Option<String>,
    pub elements: ElementChanges,
    /// What has gone wrong in an app since the last action that said so.
    pub problems: Vec<LogLine>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// Whether a look saw all that it was asked to.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Coverage {
    pub complete: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Coverage {
    /// Complete, unless there is a reason why not.
    pub fn unless(reason: Option<impl Into<String>>) -> Self {
        Self { complete: reason.is_none(), reason: reason.map(Into::into) }
    }
}

/// The form that programs read.
pub fn envelope(command: &str, outcome: &Result<Answer>) -> Value {
    match outcome {
        Ok(answer) => json!({"version": ENVELOPE_VERSION, "ok": true, "command": command, "data": answer.data}),
        Err(error) => json!({"version": ENVELOPE_VERSION, "ok": false, "command": command, "error": error}),
    }
}

/// The form that models and people read: safe for a terminal, and short enough for any client.
pub fn compact_text(outcome: &Result<Answer>) -> String {
    let whole = match outcome {
        Ok(answer) => text::printable(&answer.text),
        Err(error) => text::printable(&error.to_string()),
    };
    if whole.len() <= MAX_ANSWER_TEXT_BYTES {
        return whole;
    }
    let shown = text::prefix(&whole, MAX_ANSWER_TEXT_BYTES);
    let rest = whole.len() - shown.len();
    format!("{shown}\n… cut: {rest} more bytes. Ask for less, or get all of it with --output json.")
}
