//! Waiting, batching, asking, and what apps leave outside their windows.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Arguments, Call, ElementSource, Invocation, Tool, check_range, check_target};
use crate::{
    Error, Level, Result,
    element::{Element, State},
    limits::{MAX_BATCH_STEPS, MAX_CLIPBOARD_BYTES},
    pattern::Pattern,
    selector::{Target, Test},
    window::WindowInfo,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Awaited {
    #[default]
    Visible,
    Gone,
    Hidden,
    Enabled,
    Disabled,
    Checked,
    Unchecked,
    Focused,
    Selected,
    Expanded,
    Collapsed,
}

impl Awaited {
    pub fn is_absence(self) -> bool {
        matches!(self, Self::Gone | Self::Hidden)
    }

    /// The state that an element is to have, or to lack. `None` if this asks only whether it is there.
    pub fn of_element(self) -> Option<(State, bool)> {
        Some(match self {
            Self::Visible | Self::Gone | Self::Hidden => return None,
            Self::Enabled => (State::Disabled, false),
            Self::Disabled => (State::Disabled, true),
            Self::Checked => (State::Checked, true),
            Self::Unchecked => (State::Checked, false),
            Self::Focused => (State::Focused, true),
            Self::Selected => (State::Selected, true),
            Self::Expanded => (State::Expanded, true),
            Self::Collapsed => (State::Collapsed, true),
        })
    }
}

/// Wait until an element, a window or some text is in a state, or until the screen is still.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Wait {
    pub target: Option<String>,
    pub window: Option<String>,
    /// Text anywhere, or in target
    pub text: Option<String>,
    /// Default visible. gone negates equals, matches and count
    pub state: Option<Awaited>,
    /// The whole value or text of target, or title of window
    pub equals: Option<String>,
    /// Likewise, a regular expression
    pub matches: Option<String>,
    /// How many match target
    pub count: Option<usize>,
    /// Part of a line that an app prints
    pub output: Option<String>,
    /// Part of a notification
    pub notification: Option<String>,
    /// A path: written and closed since the last action began
    pub file: Option<String>,
    /// Wait until nothing is redrawn
    #[serde(default)]
    pub idle: bool,
}

impl Wait {
    pub fn comparison(&self) -> Result<Option<Test>> {
        let pattern = self.matches.as_deref().map(Pattern::parse).transpose()?;
        Ok(pattern.map(Test::Matches).or(self.equals.clone().map(Test::Equals)))
    }

    /// Refuses a source that the condition would ignore, or that cannot tell.
    pub fn check_source(&self, source: ElementSource) -> Result<()> {
        if source != ElementSource::Auto && self.target.is_none() && self.text.is_none() {
            return Err(Error::invalid("source goes only with target or text", "Leave it out."));
        }
        let fits = match self.target.as_deref().map(Target::parse).transpose()? {
            Some(Target::Selector(selector)) => selector.fits_pixels(),
            _ => true,
        };
        if source == ElementSource::Pixels && (!fits || self.state.and_then(Awaited::of_element).is_some()) {
            let hint = "Leave source out, or name the element by its words alone.";
            return Err(Error::invalid("pixels tell only words, and no role, id, value or state", hint));
        }
        Ok(())
    }
}

impl Arguments for Wait {
    type Answer = Waited;

    fn check(&self) -> Result<()> {
        check_target(&self.target)?;
        let named = self.target.is_some() || self.window.is_some() || self.text.is_some();
        let count_of = |given: &[bool]| given.iter().filter(|is_given| **is_given).count();
        if count_of(&[named, self.idle, self.output.is_some(), self.notification.is_some(), self.file.is_some()]) != 1 {
            return Err(Error::invalid(
                "wait needs one thing to wait for",
                "Give target, window or text; or one of idle, output, notification and file alone.",
            ));
        }
        let state = self.state.unwrap_or_default();
        let compares = self.comparison()?.is_some();
        if count_of(&[self.text.is_some(), self.equals.is_some(), self.matches.is_some(), self.count.is_some()]) > 1 {
            return Err(Error::invalid("text, equals, matches and count do not go together", "Give one of them."));
        }
        if (compares && !named) || (self.count.is_some() && self.target.is_none()) {
            return Err(Error::invalid("there is nothing to compare or to count", "Give a target."));
        }
        let is_plain = matches!(state, Awaited::Visible | Awaited::Gone);
        let takes_no_state = self.count.is_some() || (compares && (self.target.is_none() || state == Awaited::Hidden));
        if (takes_no_state && !is_plain) || (!named && self.state.is_some_and(|it| it != Awaited::Visible)) {
            let hint = "Leave it out. A selector can ask for one, as in checkbox[checked].";
            return Err(Error::invalid("that state does not go with the other arguments", hint));
        }
        if self.text.as_ref().is_some_and(|text| text.trim().is_empty()) {
            return Err(Error::invalid(
                "text is empty, and every text has that",
                "To wait for an empty field, give equals.",
            ));
        }
        let presence = matches!(state, Awaited::Visible | Awaited::Gone | Awaited::Hidden);
        let window_focus = state == Awaited::Focused && self.text.is_none();
        if self.target.is_none() && !presence && !window_focus {
            return Err(Error::invalid("only an element can be in that state", "Give a target."));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Waited {
    pub element: Option<Element>,
    pub window: Option<WindowInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notification: Option<Notification>,
    /// The size of the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    pub waited_ms: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClipboardAction {
    Get,
    Set,
    Clear,
}

/// Read or write the session's own clipboard.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Clipboard {
    pub action: Option<ClipboardAction>,
    pub text: Option<String>,
    /// Default plain text
    pub mime: Option<String>,
    /// The middle-click selection
    #[serde(default)]
    pub primary: bool,
}

impl Clipboard {
    pub fn action(&self) -> ClipboardAction {
        self.action.unwrap_or(if self.text.is_some() { ClipboardAction::Set } else { ClipboardAction::Get })
    }
}

impl Arguments for Clipboard {
    type Answer = ClipboardContent;

    fn check(&self) -> Result<()> {
        check_range("the size of text in bytes", self.text.as_ref().map(String::len), 0, MAX_CLIPBOARD_BYTES)?;
        if self.mime.as_ref().is_some_and(|mime| mime.is_empty() || mime.len() > 255 || mime.contains(char::is_control))
        {
            return Err(Error::invalid("mime is not a media type", "Give one such as text/html."));
        }
        if (self.action() == ClipboardAction::Set) != self.text.is_some() {
            return Err(Error::invalid("text goes with the action set, and set needs it", "Give both or neither."));
        }
        Ok(())
    }

    fn level(&self) -> Option<Level> {
        (self.action() != ClipboardAction::Get).then_some(Level::L2)
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct ClipboardContent {
    pub text: Option<String>,
    /// In place of `text`, for what is not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base64: Option<String>,
    pub mime: Option<String>,
    pub mimes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NotificationAction {
    #[default]
    List,
    Dismiss,
    DismissAll,
    Invoke,
}

/// List, dismiss or press the notifications that apps have sent.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Notifications {
    pub action: Option<NotificationAction>,
    pub id: Option<u32>,
    /// The button to invoke
    pub button: Option<String>,
}

impl Arguments for Notifications {
    type Answer = Inbox;

    fn check(&self) -> Result<()> {
        if matches!(self.action, Some(NotificationAction::Dismiss | NotificationAction::Invoke)) && self.id.is_none() {
            return Err(Error::invalid("that action needs id", "List the notifications to see their ids."));
        }
        Ok(())
    }

    fn level(&self) -> Option<Level> {
        (self.action.unwrap_or_default() != NotificationAction::List).then_some(Level::L2)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Inbox {
    pub notifications: Vec<Notification>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Notification {
    pub id: u32,
    pub app: String,
    pub summary: String,
    pub body: String,
    pub buttons: Vec<String>,
    /// What the app calls each button.
    #[serde(skip)]
    pub keys: Vec<String>,
    #[serde(skip)]
    pub sender: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BatchStep {
    pub tool: String,
    #[serde(default)]
    #[schemars(with = "Map<String, Value>")]
    pub args: Value,
}

/// Run several tools in order, in one call. Stops at the first failure.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Batch {
    pub steps: Vec<BatchStep>,
}

impl BatchStep {
    pub fn invocation(&self) -> Result<Invocation> {
        // Before parsing, so that batches within batches cannot recurse.
        if Tool::named(&self.tool)?.name == "agent_batch" {
            return Err(Error::invalid("a batch cannot hold a batch", "List its steps in the outer one."));
        }
        let decoded = self.args.as_str().and_then(|text| serde_json::from_str(text).ok());
        let invocation = Invocation::parse(&self.tool, decoded.as_ref().unwrap_or(&self.args))?;
        if invocation.tool.set != super::Toolset::Default {
            return Err(Error::invalid(format!("a batch cannot hold {}", invocation.tool.name), "Call it by itself."));
        }
        if matches!(invocation.call, Call::Start(_) | Call::Stop(_)) {
            return Err(Error::invalid("a batch runs within one session", "Start and stop it by calls of their own."));
        }
        Ok(invocation)
    }
}

impl Arguments for Batch {
    type Answer = Results;

    fn check(&self) -> Result<()> {
        check_range("the number of steps", Some(self.steps.len()), 1, MAX_BATCH_STEPS)?;
        for (index, step) in self.steps.iter().enumerate() {
            step.invocation().map_err(|mut error| {
                error.message = format!("step {}: {}", index + 1, error.message);
                error.with("step", index + 1)
            })?;
        }
        Ok(())
    }
}

/// `results` has an envelope for each step.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Results {
    pub results: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<super::screen::Captured>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AskKind {
    #[default]
    Confirm,
    Handoff,
}

/// Ask the person for a yes or no (confirm), or to do something in the session (handoff). If it times out, call again.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct AskUser {
    pub message: String,
    pub kind: Option<AskKind>,
}

impl Arguments for AskUser {
    type Answer = PersonsAnswer;

    fn check(&self) -> Result<()> {
        check_range("the length of message", Some(self.message.trim().chars().count()), 1, 500)
    }
}

/// `answer` is `yes`, `no`, `done` or `refused`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PersonsAnswer {
    pub answer: String,
}
