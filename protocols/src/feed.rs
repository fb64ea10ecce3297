//! What a viewer is shown, and what the person does in it.
//!
//! The viewer pulls: it gets one [`Update`] for each [`FromViewer::Next`], so a slow one skips
//! frames and holds nobody up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Level, Point, Rect, keys::Key, tools::input::Button};

/// What a viewer shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Parts {
    Both,
    Status,
    /// It cannot put a question to the person, so the session does not count as watched.
    Pixels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Working,
    Paused,
    PersonInControl,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum QuestionKind {
    /// The gate asks before an action that commits.
    Consent,
    /// The agent asks for a yes or a no.
    Confirm,
    /// The agent asks the person to do something, and to say when it is done.
    Handoff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    AllowOnce,
    AllowForSession,
    Refuse,
    AlwaysRefuse,
    Yes,
    No,
    Done,
}

impl Choice {
    pub fn allows(self) -> bool {
        matches!(self, Self::AllowOnce | Self::AllowForSession)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::AllowOnce => "Allow once",
            Self::AllowForSession => "Allow for this session",
            Self::Refuse => "Refuse",
            Self::AlwaysRefuse => "Always refuse",
            Self::Yes => "Yes",
            Self::No => "No",
            Self::Done => "Done",
        }
    }
}

impl QuestionKind {
    pub fn choices(self) -> &'static [Choice] {
        match self {
            Self::Consent => &[Choice::AllowOnce, Choice::AllowForSession, Choice::Refuse, Choice::AlwaysRefuse],
            Self::Confirm => &[Choice::Yes, Choice::No],
            Self::Handoff => &[Choice::Done, Choice::Refuse],
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub id: u64,
    pub kind: QuestionKind,
    pub text: String,
    /// The agent's own words, which are shown as such.
    pub intent: Option<String>,
    /// Where on the screen that is which it asks about.
    pub area: Option<Rect>,
}

/// Where the agent last acted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Highlight {
    /// Counts up, so that two clicks on one spot ripple twice.
    pub serial: u64,
    pub click: Option<Point>,
    pub target: Option<Rect>,
}

/// How `aquarium record` is getting on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub steps: usize,
    /// The selector of the element that the pointer rests on, and where that is.
    pub pointed_at: Option<(String, Rect)>,
    /// The next click adds an assertion, and does not reach the app.
    pub is_asserting: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub session: String,
    pub width: u32,
    pub height: u32,
    pub mode: Mode,
    pub ceiling: Level,
    /// The `--ceiling` of the agent's server, which no ceiling of the session's can lift.
    #[serde(default)]
    pub stops_at: Option<Level>,
    pub intent: String,
    pub pointer: Point,
    pub highlight: Highlight,
    pub question: Option<Question>,
    pub recording: Option<Recording>,
    /// The viewer that has control, unless that is this one or any.
    pub controller: Option<String>,
    /// The agent is paused, or will be once it has control again.
    #[serde(default)]
    pub is_paused: bool,
    /// The session in which it was paused, unless that is this one.
    pub paused_in: Option<String>,
}

impl Status {
    /// Whether this viewer's input goes to the session.
    pub fn has_control(&self) -> bool {
        self.mode == Mode::PersonInControl && self.controller.is_none()
    }
}

/// What a viewer is told once, in answer to a message of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The id and the name of each app that may be opened.
    Apps(Vec<(String, String)>),
    Fault(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update {
    pub status: Status,
    /// The part of the screen whose pixels follow in the blob, as rows of B, G, R, unused.
    pub patch: Option<Rect>,
    /// The session's clipboard, once after each [`FromViewer::CopyOut`].
    pub clipboard: Option<String>,
    pub outcome: Option<Outcome>,
    /// It is the answer to a [`FromViewer::Refresh`].
    pub is_refresh: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PersonInput {
    Move(Point),
    Button {
        button: Button,
        down: bool,
    },
    /// In 120ths of a notch; positive is right and down.
    Wheel {
        x: i32,
        y: i32,
    },
    Key {
        key: Key,
        down: bool,
    },
    /// What a key means in the person's own layout.
    Text(String),
    /// Put this on the session's clipboard, and paste it.
    Paste(String),
    /// The viewer lost the host's focus, so no key-up will come.
    ReleaseAll,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromViewer {
    Next,
    /// Like `Next`, but answered at once, whether anything has changed or not.
    Refresh,
    SetMode(Mode),
    /// Takes over or hands back, for a viewer that may not know which is due.
    ToggleControl,
    /// Unlike [`Mode::Working`], this lifts no pause.
    HandBack,
    /// What other viewers are to call this one.
    Name(String),
    /// A number that a page keeps when it is reloaded, so that it keeps control too.
    Identity(u64),
    ListApps,
    /// By its id. Only while this viewer has control.
    OpenApp(String),
    SetCeiling(Level),
    Stop,
    Answer {
        question: u64,
        choice: Choice,
    },
    Input(PersonInput),
    /// Put this text, from the host's clipboard, on the session's.
    PasteIn(String),
    CopyOut,
    /// See [`Recording::is_asserting`].
    ToggleAsserting,
}
