//! What the CLI prints, and how it exits.

use std::{
    ffi::OsString,
    io::{Write, stderr},
    path::{Path, PathBuf},
    process::ExitCode,
};

use aquarium_protocols::{
    Code, Error, Result,
    answer::{Answer, compact_text, envelope},
    tools::Tool,
};

use crate::{base::runtime::print_line, front::Format, script::commands::usage_error};

pub fn report(command: &str, outcome: &Result<Answer>, format: Format) -> ExitCode {
    match (format, outcome) {
        (_, Ok(answer)) if answer.data.is_null() && answer.text.is_empty() => {}
        (Format::Json, _) => print_line(envelope(command, outcome)),
        (Format::Text, Ok(_)) => print_line(compact_text(outcome)),
        (Format::Text, Err(_)) => drop(writeln!(stderr(), "{}", compact_text(outcome))),
    }
    match outcome {
        Ok(answer) if answer.has_findings() => ExitCode::FAILURE,
        Ok(_) => ExitCode::SUCCESS,
        Err(error) if error.code == Code::InvalidArgs => ExitCode::from(2),
        Err(_) => ExitCode::FAILURE,
    }
}

/// Reports arguments that could not be parsed, in the format that they seem to ask for.
pub fn bad_usage(arguments: &[OsString], fault: &clap::Error) -> ExitCode {
    let words: Vec<&str> =
        arguments.iter().skip(1).filter_map(|word| word.to_str()).take_while(|it| *it != "--").collect();
    let asks_for = |name: &str| {
        words.windows(2).any(|it| it == ["--output", name]) || words.contains(&&*format!("--output={name}"))
    };
    let format = match (asks_for("json"), asks_for("text") || words.contains(&"mcp") || words.first() == Some(&"run")) {
        (_, true) => Format::Text,
        (true, false) => Format::Json,
        (false, false) => Format::for_tools(),
    };
    let command = words.iter().find_map(|word| Tool::named(word).ok()).map_or("aquarium", |tool| tool.name);
    report(command, &Err(usage_error(fault)), format)
}

pub fn check_apart(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let real = std::fs::canonicalize(output).ok();
    match inputs
        .iter()
        .flat_map(std::fs::canonicalize)
        .any(|input| real.as_ref().is_some_and(|it| it.starts_with(input)))
    {
        true => Err(Error::invalid(
            format!("{} is read by this command, and would be lost", output.display()),
            "Write to another file.",
        )),
        false => Ok(()),
    }
}
