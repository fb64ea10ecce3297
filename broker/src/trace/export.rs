//! A trace as a script.

use aquarium_protocols::{error::json_name, tools::Tool};
use serde_json::Value;

use super::format::{Arguments, Step, Trace};
use crate::script::{self, words::quote};

/// Variables with this prefix are not passed on to apps.
const SECRET_VARIABLE: &str = "AQUARIUM_SECRET_";

pub struct Export {
    pub text: String,
    pub steps: usize,
    pub variables: Vec<String>,
}

fn as_word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// The step as the CLI would be given it.
pub fn command_line(step: &Step, args: &Arguments) -> String {
    let Ok(tool) = Tool::named(&step.tool) else { return quote(&step.tool) };
    let withheld = |name: &str| {
        let secret = step.withheld.as_ref().filter(|it| it.argument == name)?.secret;
        Some(vec![secret.map_or("‹withheld›".into(), |number| format!("${SECRET_VARIABLE}{number}"))])
    };
    let values = |name: &str| match args.get(name)? {
        Value::Array(numbers) if name == "region" => {
            Some(vec![numbers.iter().map(as_word).collect::<Vec<_>>().join(",")])
        }
        Value::Array(items) => Some(items.iter().map(|item| quote(&as_word(item))).collect()),
        value => Some(vec![quote(&as_word(value))]),
    };
    let words = |name: &str| withheld(name).or_else(|| values(name));
    let positional: Vec<Vec<String>> = tool.positional.iter().map_while(|name| words(name)).collect();
    let mut flags = Vec::new();
    for (name, schema) in tool.properties().filter(|(name, _)| !tool.positional[..positional.len()].contains(name)) {
        let flag = name.replace('_', "-");
        flags.extend(words(name).into_iter().flatten().map(|word| match (schema["type"] == "boolean", &*word) {
            (true, "true") => format!("--{flag}"),
            (true, _) => format!("--no-{flag}"),
            (false, _) => format!("--{flag} {word}"),
        }));
    }
    let positional = positional.concat();
    // Anything that starts with a dash would be taken for a flag, and a secret may.
    let may_be_flag = |word: &String| word.trim_start_matches(['\'', '"']).starts_with(['-', '$']);
    let parts = match tool.positional.contains(&"command") || positional.iter().any(may_be_flag) {
        true => [flags, vec!["--".into()], positional].concat(),
        false => [positional, flags].concat(),
    };
    parts.iter().fold(tool.command.into(), |line, part| format!("{line} {part}"))
}

pub fn script(trace: &Trace) -> Export {
    let header = &trace.header;
    let (mut lines, mut steps, mut variables) = (Vec::new(), 0, Vec::new());
    for step in &trace.steps {
        let Some(mut args) = step.lasting_args.clone() else { continue };
        args.shift_remove("observe");
        args.extend(step.intent.iter().map(|intent| ("intent".into(), intent.as_str().into())));
        if let Some(code) = step.error {
            lines.push(format!("# Failed with {}: {}", json_name(code), command_line(step, &args)));
            continue;
        }
        if let Some(number) = step.withheld.as_ref().and_then(|it| it.secret) {
            args.insert("secret".into(), true.into());
            variables.push(format!("{SECRET_VARIABLE}{number}"));
        }
        if args.contains_key("x") && step.tool != "agent_window" {
            lines.push("# By pixels, so this holds only at this screen size.".into());
        }
        lines.push(command_line(step, &args));
        steps += 1;
    }
    variables.sort();
    variables.dedup();
    let mut text =
        "# Run this with `aquarium replay`. Each line is a command; `wait` lines are its assertions.\n".to_owned();
    if !variables.is_empty() {
        text += &format!("# It needs these in the environment: {}\n", variables.join(", "));
    }
    let mut sets: Vec<String> = trace
        .steps
        .iter()
        .flat_map(|it| Tool::named(&it.tool))
        .filter(|it| !it.set.is_on(&[]))
        .map(|it| it.set.to_string())
        .collect();
    sets.sort();
    sets.dedup();
    if !sets.is_empty() {
        text += &format!("# It needs --tools {}\n", sets.join(","));
    }
    text += &format!("version {}\n", script::VERSION);
    text += &format!("start --width {} --height {} --scale {}\n\n", header.width, header.height, header.scale);
    Export { text: lines.iter().fold(text, |text, line| text + line + "\n"), steps, variables }
}
