//! What the CLI prints, and how it exits.

use std::{
    ffi::OsString,
    fmt::Display,
    io::{IsTerminal, Write, stderr, stdout},
    path::{Path, PathBuf},
    process::ExitCode,
};

use aquarium_protocols::{
    Code, Error, Result,
    answer::{Answer, compact_text, envelope},
    tools::Tool,
};

use crate::picture;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn for_tools() -> Self {
        if stdout().is_terminal() { Self::Text } else { Self::Json }
    }
}

/// Unlike `println!`, it does not panic when the reader has gone.
pub fn print_line(line: impl Display) {
    let _ = writeln!(stdout(), "{line}");
}

pub fn report(command: &str, outcome: &Result<Answer>, format: Format) -> ExitCode {
    match (format, outcome) {
        (_, Ok(answer)) if answer.data.is_null() && answer.text.is_empty() => {}
        (Format::Json, _) => print_line(envelope(command, outcome)),
        (Format::Text, Ok(_)) => print_line(compact_text(outcome)),
        (Format::Text, Err(_)) => drop(writeln!(stderr(), "{}", compact_text(outcome))),
    }
    match outcome {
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

pub fn usage_error(fault: &clap::Error) -> Error {
    let rendered = fault.render().to_string();
    let (message, help) = rendered.trim_start_matches("error: ").split_once("\n\n").unwrap_or((&rendered, ""));
    Error::invalid(message, help.trim().replace("\n\n", "\n"))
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

/// Writes where the person said, making folders as needed, and returns the whole path.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let write = || {
        let path = std::path::absolute(path)?;
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(&path, bytes).map(|()| path)
    };
    write().map_err(|cause| Error::io(format_args!("write {}", path.display()), cause))
}

/// A terminal cannot show a picture, so it goes to a file.
pub fn save_picture(answer: &mut Answer, path: Option<&Path>) -> Result<()> {
    let Some(taken) = answer.picture.take() else { return Ok(()) };
    let saved = match path {
        Some(path) => write_file(path, &taken.bytes)?,
        None if answer.data["path"].is_string() => return Ok(()),
        None => picture::save_unnamed(&taken)?,
    };
    answer.add_line(format!("saved as {}", saved.display()));
    answer.set("path", saved.to_string_lossy());
    Ok(())
}
