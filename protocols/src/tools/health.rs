//! What an app has logged, and what a reviewer would find in its window.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Arguments;
use crate::{Level, answer::Coverage, element::Element, error::json_name};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogLevel {
    #[default]
    All,
    Problems,
}

/// Read the apps' output, their pages' consoles and their exits.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Logs {
    /// A pid, program name, app id or window; default all
    pub app: Option<String>,
    /// problems: only crashes, uncaught exceptions, failing exits and critical warnings
    pub level: Option<LogLevel>,
    /// Only lines that have this text
    pub text: Option<String>,
    /// From an earlier answer, to go on from there; default the last lines
    pub cursor: Option<u64>,
}

impl Arguments for Logs {
    type Answer = Logged;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Logged {
    pub lines: Vec<LogLine>,
    pub cursor: u64,
    /// How many lines since the cursor are no longer kept
    pub dropped: u64,
    /// How many more lines match: later ones if a cursor was given, and otherwise earlier ones
    pub more: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LogSource {
    Output,
    Console,
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Problem {
    Crash,
    Exception,
    /// An exit with a status other than 0.
    Failure,
    /// A toolkit's critical warning. It alone fails no test.
    Warning,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct LogLine {
    /// The app's, as agent_open_app gave it
    pub pid: u32,
    pub source: LogSource,
    pub text: String,
    pub problem: Option<Problem>,
}

impl std::fmt::Display for LogLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let problem = self.problem.map(|it| format!(" [{}]", json_name(it))).unwrap_or_default();
        write!(f, "{} {}{problem}: {}", self.pid, json_name(self.source), self.text)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    Unnamed,
    Covered,
    Clipped,
    Contrast,
    TabOrder,
}

/// Check what a window shows for controls that have no name, are covered or are not reached by Tab, and for text that is
/// cut off or has too little contrast.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Lint {
    /// Default the focused one
    pub window: Option<String>,
    /// Default all. tab_order presses Tab
    #[serde(default)]
    pub checks: Vec<Check>,
}

impl Lint {
    pub fn has(&self, check: Check) -> bool {
        self.checks.is_empty() || self.checks.contains(&check)
    }
}

impl Arguments for Lint {
    type Answer = Linted;

    /// Unless it is asked for by name, the check that presses keys is left out where it is not allowed.
    fn level(&self) -> Option<Level> {
        self.checks.contains(&Check::TabOrder).then_some(Level::L1)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Linted {
    pub findings: Vec<Finding>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Finding {
    pub check: Check,
    pub element: Element,
    pub message: String,
}
