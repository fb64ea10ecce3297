//! A command for each tool, made from the tool's schema.

use std::path::{Path, PathBuf};

use aquarium_protocols::{
    Error, Result,
    tools::{EXPECT, TOOLS, Tool},
};
use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

const PICTURE_PATH: &str = "picture-path";
const TRACE: &str = "trace";
/// `--session` is global, so the positional one needs another id.
const SESSION_POSITIONAL: &str = "name-of-session";
/// `--output` is global too.
const OUTPUT_LINE: &str = "output-line";

pub fn all() -> impl Iterator<Item = Command> {
    TOOLS.iter().map(|tool| {
        let trace = Arg::new(TRACE).long(TRACE).value_name("DIR").value_parser(clap::value_parser!(PathBuf));
        let trace = (tool.command == "start").then(|| trace.help("Record each step, in a new folder under this one"));
        Command::new(tool.command)
            .about(tool.description())
            .visible_aliases((tool.command == "wait").then_some(EXPECT))
            .hide(!tool.set.is_on(&[]))
            .args(arguments_of(tool))
            .args(trace)
    })
}

/// A tool's arguments from the words that follow its command, and where its picture is to go.
pub fn parse(tool: &Tool, words: &[String]) -> Result<(Value, Option<PathBuf>)> {
    let command = Command::new(tool.command).no_binary_name(true).disable_help_flag(true).args(arguments_of(tool));
    let command = command.mut_args(|it| if it.get_id() == OUTPUT_LINE { it.alias("output") } else { it });
    let matches = command.try_get_matches_from(words).map_err(|fault| usage_error(&fault))?;
    Ok((arguments(tool, &matches)?, picture_path(&matches).map(Into::into)))
}

fn flag_id(name: &str) -> &str {
    if name == "output" { OUTPUT_LINE } else { name }
}

pub fn trace_dir(matches: &ArgMatches) -> Option<&Path> {
    matches.try_get_one::<PathBuf>(TRACE).ok().flatten().map(PathBuf::as_path)
}

fn arguments_of(tool: &Tool) -> Vec<Arg> {
    let mut arguments = Vec::new();
    for (name, schema) in tool.properties() {
        let position = tool.positional.iter().position(|positional| *positional == name);
        let help = help_for(name, schema);
        if let Some(index) = position {
            let positional = Arg::new(positional_id(name)).index(index + 1).value_name(name.to_uppercase()).help(&help);
            arguments.push(match name {
                "command" => positional.num_args(1..).trailing_var_arg(true),
                "paths" => positional.num_args(1..),
                _ => positional.allow_negative_numbers(true),
            });
        }
        if name != "session" {
            arguments.extend(flags_for(name, schema, help).map(|flag| {
                let is_hidden = flag.is_hide_set() || position.is_some();
                flag.hide(is_hidden)
            }));
        }
    }
    if tool.command.ends_with("screenshot") {
        let path = Arg::new(PICTURE_PATH).index(1).value_name("PATH").value_parser(clap::value_parser!(PathBuf));
        arguments.push(path.help("Where to save it [default: under the state directory]"));
    }
    arguments
}

fn positional_id(name: &str) -> String {
    if name == "session" { SESSION_POSITIONAL.into() } else { format!("{name}-positional") }
}

fn help_for(name: &str, schema: &Value) -> String {
    let choices =
        schema["enum"].as_array().map(|all| all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", "));
    let described = match name {
        "timeout_ms" => Some("How long to wait for the app"),
        "steps" => Some(r#"JSON, as in [{"tool": "key", "args": {"keys": "Enter"}}]; - reads standard input"#),
        _ => schema["description"].as_str(),
    };
    described.map(str::to_owned).into_iter().chain(choices).collect::<Vec<_>>().join(": ")
}

fn flags_for(name: &str, schema: &Value, help: String) -> impl Iterator<Item = Arg> {
    let long = flag_id(name).replace('_', "-");
    let flag = Arg::new(flag_id(name).to_owned()).long(&long).help(help);
    let negation = Arg::new(format!("no-{name}")).long(format!("no-{long}")).action(ArgAction::SetTrue).hide(true);
    let flags = match schema["type"].as_str() {
        Some("boolean") => {
            vec![flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL"), negation]
        }
        Some("array") => vec![flag.action(ArgAction::Append).allow_hyphen_values(true).value_name(name.to_uppercase())],
        _ => vec![flag.allow_hyphen_values(true).value_name(name.to_uppercase())],
    };
    flags.into_iter()
}

/// Values stay strings: the tool's own reader turns them into what its schema asks for.
pub fn arguments(tool: &Tool, matches: &ArgMatches) -> Result<Value> {
    let mut arguments = Map::new();
    for (name, schema) in tool.properties() {
        let values_of = |id: &str| matches.try_get_many::<String>(id).ok().flatten().into_iter().flatten();
        let flagged = (name != "session").then(|| values_of(flag_id(name))).into_iter().flatten();
        let values: Vec<&str> = values_of(&positional_id(name)).chain(flagged).map(String::as_str).collect();
        let value = match (name, &values[..]) {
            _ if matches!(matches.try_get_one(&format!("no-{name}")), Ok(Some(true))) => false.into(),
            (_, []) => continue,
            ("steps", [json]) => text_or_stdin(json)?.into(),
            ("region" | "coordinate" | "start_coordinate", [numbers]) => (*numbers).into(),
            ("path", _) if schema["type"] == "array" => values.join(",").into(),
            ("modifiers" | "checks", _) => values.iter().flat_map(|list| list.split([',', '+'])).collect(),
            _ if schema["type"] == "array" => values.into(),
            (_, [value]) => (*value).into(),
            _ => return Err(Error::invalid(format!("{name} is given twice"), "Give it once.")),
        };
        arguments.insert(name.into(), value);
    }
    let is_jpeg = |extension: &std::ffi::OsStr| ["jpg", "jpeg"].iter().any(|it| extension.eq_ignore_ascii_case(it));
    if tool.command == "screenshot" && picture_path(matches).and_then(Path::extension).is_some_and(is_jpeg) {
        arguments.entry("format").or_insert("jpeg".into());
    }
    Ok(arguments.into())
}

pub fn picture_path(matches: &ArgMatches) -> Option<&Path> {
    matches.try_get_one::<PathBuf>(PICTURE_PATH).ok().flatten().map(PathBuf::as_path)
}

pub fn text_or_stdin(text: &str) -> Result<String> {
    if text != "-" {
        return Ok(text.into());
    }
    std::io::read_to_string(std::io::stdin()).map_err(|cause| Error::io("read standard input", cause))
}

pub fn usage_error(fault: &clap::Error) -> Error {
    let rendered = fault.render().to_string();
    let (message, help) = rendered.trim_start_matches("error: ").split_once("\n\n").unwrap_or((&rendered, ""));
    Error::invalid(message, help.trim().replace("\n\n", "\n"))
}
