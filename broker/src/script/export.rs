//! A trace as a script.

use aquarium_protocols::{error::json_name, tools::Tool, window::WindowId};
use serde_json::Value;

use super::{SECRET_VARIABLE, words};
use crate::trace::{
    NUMBERED_START,
    format::{Arguments, Trace, TracedStep},
};

pub struct Export {
    pub text: String,
    pub steps: usize,
    pub variables: Vec<String>,
    /// What the person should know before they trust it.
    pub warnings: Vec<String>,
}

fn as_word(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// A word for a script, with a variable wherever a secret stood.
fn quote(word: &str) -> String {
    if !word.contains(NUMBERED_START) {
        return words::quote(word);
    }
    let quoted = words::in_double_quotes(word);
    let mut pieces = quoted.split(NUMBERED_START);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| format!("{text}${{{SECRET_VARIABLE}{}", piece.replacen('›', "}", 1)))
}

/// The step as the CLI would be given it.
pub fn command_line(step: &TracedStep, args: &Arguments) -> String {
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
        let Some(mut args) = step.portable_args.clone() else { continue };
        args.shift_remove("observe");
        args.extend(step.intent.iter().map(|intent| ("intent".into(), intent.as_str().into())));
        if let Some(code) = step.error {
            lines.push(format!("# Failed with {}: {}", json_name(code), command_line(step, &args)));
            continue;
        }
        if step.withheld.is_some() {
            args.insert("secret".into(), true.into());
        }
        let is_id =
            |name: &str| args.get(name).and_then(Value::as_str).is_some_and(|it| it.parse::<WindowId>().is_ok());
        if args.contains_key("x") && step.tool != "agent_window" {
            lines.push("# By pixels, so this holds only at this screen size.".into());
        } else if is_id("window") || is_id("app") {
            lines.push(
                "# By id, since no title told this window apart. Ids count windows in the order that they open.".into(),
            );
        }
        let line = command_line(step, &args);
        let numbers = line
            .split(SECRET_VARIABLE)
            .skip(1)
            .map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default());
        variables.extend(numbers.map(|number| format!("{SECRET_VARIABLE}{number}")));
        lines.push(line);
        steps += 1;
    }
    let failed = lines.iter().filter(|line| line.starts_with("# Failed")).count();
    let warnings = [
        (failed > 0, format!("{failed} of the steps failed, and are left as comments")),
        (
            !lines.iter().any(|line| line.starts_with("wait ")),
            "it has no wait, so it asserts only that each action can be done".into(),
        ),
    ];
    let warnings = warnings.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text).collect();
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
        .filter(|it| it.check_is_on(&[]).is_err())
        .map(|it| it.set.to_string())
        .collect();
    sets.sort();
    sets.dedup();
    if !sets.is_empty() {
        text += &format!("# It needs --tools {}\n", sets.join(","));
    }
    text += &format!("version {}\n", super::VERSION);
    text += &format!("start --width {} --height {} --scale {}", header.width, header.height, header.scale);
    for (flag, value) in [("from", &header.from), ("locale", &header.locale)] {
        text.extend(value.iter().map(|it| format!(" --{flag} {}", shlex::try_quote(it).unwrap_or_default())));
    }
    text += if header.dark { " --dark\n\n" } else { "\n\n" };
    Export { text: lines.iter().fold(text, |text, line| text + line + "\n"), steps, variables, warnings }
}
