//! Scripts: a tool's command on each line. `docs/traces.md` describes the format.

pub mod animation;
pub mod commands;
pub mod export;
pub mod junit;
pub mod pytest;
pub mod replay;
pub mod report;
pub mod video;
pub mod words;

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use aquarium_protocols::{
    Error, Result,
    text::{did_you_mean, quote_short},
    tools::{Call, Invocation, TOOLS, Tool, Toolset},
};
use serde_json::{Map, Value};

pub const VERSION: u32 = 1;
const START_ARGUMENTS: [&str; 6] = ["width", "height", "scale", "from", "locale", "dark"];
/// Such a variable is passed on to no app, and its value is kept out of answers and traces.
pub const SECRET_VARIABLE: &str = "AQUARIUM_SECRET_";

pub struct Script {
    pub path: PathBuf,
    /// The arguments of its `start` line.
    pub start: Map<String, Value>,
    pub steps: Vec<ScriptLine>,
    pub secrets: Vec<String>,
}

pub struct ScriptLine {
    pub line: usize,
    /// As it is written, so with no variable's value.
    pub source: String,
    pub tool: &'static Tool,
    pub args: Map<String, Value>,
    pub picture_path: Option<PathBuf>,
}

/// Editors on Windows write UTF-16, a byte-order mark, and other line ends.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
            .map_err(|it| it.to_string())
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => str::from_utf8(bytes).map(String::from).map_err(|fault| {
            format!("line {}: not UTF-8", bytes[..fault.valid_up_to()].split(|byte| *byte == b'\n').count())
        })?,
    };
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

impl Script {
    /// Checks every line, so that a broken script does nothing at all.
    pub fn read(path: &Path, toolsets: &[Toolset]) -> Result<Self> {
        let bytes = fs::read(path).map_err(|cause| Error::io(format_args!("read {}", path.display()), cause))?;
        let text =
            decode(&bytes).map_err(|it| Error::invalid(format!("{}: {it}", path.display()), "Save it as UTF-8."))?;
        let mut script = Self { path: path.into(), start: Map::new(), steps: Vec::new(), secrets: Vec::new() };
        for (line, source) in (1..).zip(text.lines()) {
            let mut values = Vec::new();
            let read = script.read_line(line, source.trim(), &mut values);
            read.and_then(|()| script.steps.last().map_or(Ok(()), |step| step.tool.check_is_on(toolsets))).map_err(
                |mut error| {
                    for (name, value) in values.iter().filter(|(_, value)| !value.is_empty()) {
                        error.message = error.message.replace(value, &format!("${name}"));
                    }
                    error.message = format!("{}: line {line}: {}", path.display(), error.message);
                    error.with("file", path.to_string_lossy()).with("line", line)
                },
            )?;
        }
        if script.steps.is_empty() {
            return Err(Error::invalid(format!("{} has no step", path.display()), "Write a command on each line."));
        }
        Ok(script)
    }

    fn read_line(&mut self, line: usize, source: &str, values: &mut Vec<(String, String)>) -> Result<()> {
        let mut variable = |name: &str| {
            let value = env::var(name).map_err(|_| format!("the environment variable {name} is not set"))?;
            if name.starts_with(SECRET_VARIABLE) {
                // That is what a CI service gives for a secret that it does not have.
                self.secrets.push(
                    Some(value.clone())
                        .filter(|it| !it.is_empty())
                        .ok_or_else(|| format!("the environment variable {name} is empty"))?,
                );
            }
            values.push((name.into(), value.clone()));
            Ok(value)
        };
        let words = words::split(source, &mut variable)
            .map_err(|fault| Error::invalid(fault, "Mend that, or put text that is meant as it stands in '…'."))?;
        // A line pasted from a shell has the program's name too.
        let words = words.strip_prefix(&["aquarium".to_owned()]).unwrap_or(&words);
        let Some((command, rest)) = words.split_first() else { return Ok(()) };
        if rest.iter().any(|word| word.contains(crate::base::masks::STAND_IN) || word.contains("‹withheld›")) {
            return Err(Error::invalid(
                "it has a gap where a text was kept out of the trace",
                "Fill that in, with a variable if it is a secret.",
            ));
        }
        if command == "version" {
            let other = format!("it is version {}, and this aquarium reads version {VERSION}", rest.join(" "));
            return if rest == [VERSION.to_string()] {
                Ok(())
            } else {
                Err(Error::invalid(other, "Upgrade aquarium."))
            };
        }
        let tool = Tool::named(command).map_err(|_| {
            let hint = did_you_mean(command, TOOLS.iter().map(|tool| tool.command));
            Error::invalid(
                format!("{} is not a command", quote_short(command, 60)),
                hint + "`aquarium --help` lists them.",
            )
        })?;
        if matches!(tool.command, "stop" | "batch") {
            return Err(Error::invalid(
                format!("a script cannot hold {}", tool.command),
                "Its steps run in order, and then its session stops.",
            ));
        }
        let (args, picture_path) = commands::parse(tool, rest)?;
        let invocation = Invocation::parse(tool.name, &args)?;
        invocation.check_timeout()?;
        let Invocation { call, args, .. } = invocation;
        if ["target", "to_target", "root"]
            .iter()
            .any(|name| args.get(*name).and_then(Value::as_str).is_some_and(|it| it.starts_with('@')))
        {
            return Err(Error::invalid(
                "a ref means nothing in another session",
                r#"Use a selector, such as 'button "Save"'."#,
            ));
        }
        if !matches!(call, Call::Start(_)) {
            self.steps.push(ScriptLine { line, source: source.into(), tool, args, picture_path });
        } else if self.steps.is_empty() && args.keys().all(|name| START_ARGUMENTS.contains(&&**name)) {
            self.start = args;
        } else {
            let message = "start goes before the first step, and takes only --width, --height, --scale, --from, --locale and --dark";
            return Err(Error::invalid(message, "Each script gets one new session."));
        }
        Ok(())
    }
}
