//! Starting, stopping and asking after a session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_range};
use crate::{
    Error, Level, Result,
    feed::Mode,
    limits::{MAX_NAME_BYTES, MAX_SCALE, MAX_SCREEN, MIN_SCALE, MIN_SCREEN},
    text::quote_short,
    window::WindowInfo,
};

/// Start a private desktop, or return the one that is running. The person watches it in a window if there is a display.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Start {
    /// Default 1280
    pub width: Option<i64>,
    /// Default 800
    pub height: Option<i64>,
    /// HiDPI factor; default 1
    pub scale: Option<f64>,
    /// Open no window
    pub headless: Option<bool>,
    /// The apps' HOME, kept between runs; default the session's name
    pub profile: Option<String>,
    /// Start with a copy of this profile
    pub from: Option<String>,
    /// The apps' language, such as de_DE
    pub locale: Option<String>,
    /// Ask apps for their dark theme
    pub dark: Option<bool>,
}

impl Arguments for Start {
    type Answer = SessionState;

    fn check(&self) -> Result<()> {
        check_range("width", self.width, MIN_SCREEN.0.into(), MAX_SCREEN.0.into())?;
        check_range("height", self.height, MIN_SCREEN.1.into(), MAX_SCREEN.1.into())?;
        check_range("scale", self.scale, MIN_SCALE, MAX_SCALE)?;
        self.locale.as_deref().map(locale_name).transpose()?;
        self.profile.iter().chain(&self.from).try_for_each(|profile| check_name("profile", profile))
    }
}

/// `de_DE`, from that or from `de-de` or `de_DE.UTF-8`. A language may stand alone.
pub fn locale_name(given: &str) -> Result<String> {
    let plain = given.split('.').next().unwrap_or_default();
    let (language, country) = plain.split_once(['_', '-']).unwrap_or((plain, ""));
    let is_code = |code: &str| (2..=3).contains(&code.len()) && code.chars().all(|c| c.is_ascii_alphabetic());
    if !is_code(language) || !(country.is_empty() || is_code(country)) {
        let message = format!("{} is not the name of a locale", quote_short(given, 60));
        return Err(Error::invalid(message, "Give a language and a country, as in de_DE or pt-BR."));
    }
    Ok(format!("{}_{}", language.to_lowercase(), country.to_uppercase()).trim_end_matches('_').into())
}

/// For names that become part of a path.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | '.');
    if name.len() <= MAX_NAME_BYTES && name.starts_with(char::is_alphanumeric) && name.chars().all(allowed) {
        return Ok(());
    }
    Err(Error::invalid(
        format!("{} cannot be a {what} name", quote_short(name, 60)),
        format!("Use letters, digits, '-', '_' and '.', with a letter or digit first: {MAX_NAME_BYTES} bytes at most."),
    ))
}

/// Close a session's windows and end its processes. Commits if an app objects.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Stop {}

impl Arguments for Stop {
    type Answer = Stopped;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Stopped {
    pub session: String,
    pub running: bool,
    /// The windows that were still open
    pub ended: Vec<WindowInfo>,
}

/// Whether a session runs, its size, its permission ceiling, and the other sessions.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Status {}

impl Arguments for Status {
    type Answer = SessionState;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum SessionState {
    Running(Box<Running>),
    Absent(Absent),
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Running {
    pub running: bool,
    pub session: String,
    pub pid: u32,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub viewer: bool,
    pub mode: Mode,
    pub ceiling: Level,
    pub host_ceiling: Level,
    pub gated_above: Vec<String>,
    pub sandboxed: bool,
    pub offline: bool,
    pub confinement: String,
    pub profile: String,
    /// The profile that it started with a copy of
    pub from: Option<String>,
    pub locale: Option<String>,
    pub dark: bool,
    pub home: String,
    pub env: std::collections::BTreeMap<String, String>,
    pub trace: Option<String>,
    /// Why it still runs, though its client has gone
    pub kept: Option<String>,
    pub sessions: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Absent {
    pub running: bool,
    pub session: Option<String>,
    pub sessions: Vec<String>,
}
