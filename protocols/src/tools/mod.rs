//! The tools, each declared once. MCP, the CLI and the reference page are all made from this.

mod annotations;
mod arguments;
mod catalog;
pub mod reference;
pub(crate) mod schema;
mod toolset;

pub mod app;
pub mod browser;
pub mod computer;
pub mod cred;
pub mod desktop;
pub mod element;
pub mod files;
pub mod flow;
pub mod gesture;
pub mod health;
pub mod host;
pub mod input;
pub mod locate;
pub mod screen;
pub mod session;
pub mod system;
pub mod tray;
pub mod wm;

use std::time::Duration;

pub use annotations::Effect;
pub use catalog::{Call, TOOLS};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
pub use toolset::Toolset;

use crate::{
    Error, Level, Result,
    limits::{MAX_TIMEOUT_MS, NO_TIMEOUT_MS},
    text::{did_you_mean, quote_short},
};

/// The other name of the command `wait`, for a wait that is an assertion.
pub const EXPECT: &str = "expect";

/// Which of the common arguments a tool takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `session` alone.
    Plain,
    /// Also `timeout_ms`.
    Reads,
    /// Also `intent`, `reversible` and `observe`.
    Acts,
    /// Like `Acts`, but with no screen to `observe`.
    ActsOutside,
}

pub struct Tool {
    pub name: &'static str,
    pub command: &'static str,
    pub set: Toolset,
    pub kind: Kind,
    /// The levels of its mildest and of its strongest use.
    pub levels: (Level, Level),
    /// The arguments that the CLI takes without a flag, in order.
    pub positional: &'static [&'static str],
    raw_schema: fn() -> Value,
    /// The JSON Schema of its data, without the keys that every action has.
    pub answer_schema: fn() -> Value,
    read: fn(&Map<String, Value>) -> serde_json::Result<Call>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Observe {
    #[default]
    Changes,
    None,
    Screenshot,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ElementSource {
    #[default]
    Auto,
    Tree,
    Pixels,
}

/// The arguments that tools share. Their descriptions are in the server's instructions, once.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Common {
    pub session: Option<String>,
    pub timeout_ms: Option<u64>,
    /// Why; shown to the person
    pub intent: Option<String>,
    /// false if it cannot be undone
    pub reversible: Option<bool>,
    pub observe: Option<Observe>,
    /// Only some tools take it, and others have an argument of their own by this name.
    #[serde(skip)]
    pub source: ElementSource,
}

impl Kind {
    pub fn common_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Plain => &["session"],
            Self::Reads => &["session", "timeout_ms"],
            Self::Acts => &["session", "timeout_ms", "intent", "reversible", "observe"],
            Self::ActsOutside => &["session", "timeout_ms", "intent", "reversible"],
        }
    }
}

/// A call whose arguments have been checked.
pub struct Invocation {
    pub tool: &'static Tool,
    pub common: Common,
    pub call: Call,
    /// All of them, in the types that the schema asks for.
    pub args: Map<String, Value>,
}

impl Invocation {
    pub fn parse(tool: &str, args: &Value) -> Result<Self> {
        let tool = Tool::named(tool)?;
        let args = arguments::normalise(tool, args)?;
        let unreadable = |error| Error::invalid(format!("{}: {error}", tool.name), arguments::summary(tool));
        let mut common = Common::deserialize(&args).map_err(unreadable)?;
        if let Some(source) = args.get("source").filter(|_| tool.takes_source()) {
            common.source = ElementSource::deserialize(source).map_err(unreadable)?;
        }
        check_range("timeout_ms", common.timeout_ms, 0, NO_TIMEOUT_MS)?;
        let call = (tool.read)(&args).map_err(unreadable)?;
        call.check()?;
        if let Call::Wait(wait) = &call {
            wait.check_source(common.source)?;
        }
        Ok(Self { tool, common, call, args })
    }

    /// For every caller but a test's own client, which waits as long as it is told to.
    pub fn check_timeout(&self) -> Result<()> {
        if let Call::Batch(batch) = &self.call {
            batch.steps.iter().try_for_each(|step| step.invocation()?.check_timeout())?;
        }
        if self.common.timeout_ms.is_some_and(|timeout| timeout > MAX_TIMEOUT_MS) {
            return Err(Error::invalid(
                format!("timeout_ms may be {MAX_TIMEOUT_MS} at most"),
                "Clients give up on a call after a minute. To wait longer, call again.",
            ));
        }
        Ok(())
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_millis(self.common.timeout_ms.unwrap_or_else(|| self.default_timeout_ms()))
    }

    /// A call that sends much input gets time in proportion.
    fn default_timeout_ms(&self) -> u64 {
        let count = |text: &str| text.chars().count() as u64;
        let for_input = match &self.call {
            Call::AskUser(_) => return MAX_TIMEOUT_MS,
            Call::FilesDownload(_) => return 60_000,
            Call::SystemPackageInstall(_) => return 1_800_000,
            Call::OpenApp(_) | Call::Lint(_) | Call::HostScreenshot(_) => return 20_000,
            _ if !matches!(self.tool.set, Toolset::Default | Toolset::Clients | Toolset::Computer | Toolset::Host) => {
                return 20_000;
            }
            Call::Type(args) => count(&args.text),
            Call::SetValue(args) => count(&args.value),
            Call::Key(args) => 10 * args.keys.split_whitespace().count() as u64 * args.count.unwrap_or(1) as u64,
            Call::Scroll(args) => 10 * args.amount.unwrap_or(0) as u64,
            _ => 0,
        };
        (5_000 + for_input).min(MAX_TIMEOUT_MS)
    }

    /// The text that it types or sets, if the caller has called that a secret.
    pub fn secret(&self) -> Option<&str> {
        secret_in(&self.args)
    }

    /// Whether it may change something, as opposed to looking or asking.
    pub fn acts(&self) -> bool {
        self.level() > Level::L0 || matches!(self.call, Call::Batch(_) | Call::Computer(_))
    }

    /// The level that it needs before its target is known.
    pub fn level(&self) -> Level {
        self.call.level().unwrap_or(self.tool.levels.0)
    }
}

/// The text that some arguments mark as a secret.
pub fn secret_in(args: &Map<String, Value>) -> Option<&str> {
    let text = ["text", "value"].into_iter().find_map(|name| args.get(name)?.as_str());
    text.filter(|_| args.get("secret") == Some(&Value::Bool(true)))
}

impl Tool {
    /// Takes the CLI's name for a tool as well.
    pub fn named(name: &str) -> Result<&'static Self> {
        let name = if name == EXPECT { "wait" } else { name };
        TOOLS.iter().find(|tool| tool.name == name || tool.command == name).ok_or_else(|| {
            let hint = did_you_mean(name, TOOLS.iter().map(|tool| tool.name));
            Error::invalid(
                format!("there is no tool {}", quote_short(name, 60)),
                format!("{hint}`aquarium --help` lists them."),
            )
        })
    }

    pub fn check_is_on(&self, chosen: &[Toolset]) -> Result<()> {
        if self.set.is_on(chosen) || self.set == Toolset::Clients {
            return Ok(());
        }
        let hint = format!("The person can switch it on with --tools {}.", self.set);
        Err(Error::invalid(format!("{} is in the toolset {}, which is off", self.name, self.set), hint))
    }

    pub fn description(&self) -> &'static str {
        &schema::of(self).description
    }

    /// A flat JSON Schema, in the form that every MCP client accepts.
    pub fn schema(&self) -> &'static Map<String, Value> {
        &schema::of(self).input
    }

    pub fn properties(&self) -> impl Iterator<Item = (&'static str, &'static Value)> + use<> {
        self.schema()["properties"].as_object().into_iter().flatten().map(|(name, schema)| (name.as_str(), schema))
    }

    /// Whether it finds elements, and so takes `source`.
    pub fn takes_source(&self) -> bool {
        schema::of(self).takes_source
    }

    pub fn requires(&self, argument: &str) -> bool {
        self.schema()
            .get("required")
            .and_then(Value::as_array)
            .is_some_and(|names| names.iter().any(|name| name == argument))
    }
}

/// What a tool's arguments know about themselves.
pub trait Arguments {
    /// The `data` of the tool's answer.
    type Answer: Serialize + JsonSchema;

    /// Refuses what the schema cannot: ranges, grammars, and arguments that need one another.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// For a tool whose level depends on its arguments.
    fn level(&self) -> Option<Level> {
        None
    }
}

fn check_range<T: PartialOrd + std::fmt::Display>(name: &str, value: Option<T>, low: T, high: T) -> Result<()> {
    match value {
        Some(value) if !(value >= low && value <= high) => {
            Err(Error::invalid(format!("{name} is {value}, which is out of range"), format!("Give {low} to {high}.")))
        }
        _ => Ok(()),
    }
}

fn check_target(target: &Option<String>) -> Result<()> {
    target.as_deref().map(crate::selector::Target::parse).transpose().map(drop)
}

fn check_command(command: &[String]) -> Result<()> {
    if command.first().is_none_or(String::is_empty) {
        return Err(Error::invalid(
            "command is empty",
            r#"Name a program and its arguments, as in ["foot", "-e", "top"]."#,
        ));
    }
    if command.iter().any(|word| word.contains('\0')) {
        return Err(Error::invalid("a command cannot hold a NUL character", "Take it out."));
    }
    Ok(())
}
