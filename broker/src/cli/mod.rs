//! The command line.

mod audit;
mod doctor;
mod output;
mod person;
mod tool_commands;

use std::{ffi::OsString, process::ExitCode};

use aquarium_protocols::{
    Error, Result,
    answer::Answer,
    tools::{Tool, reference},
};
use clap::{ArgMatches, CommandFactory, FromArgMatches, error::ErrorKind};
pub use output::{Format, print_line};
use serde_json::Value;

use crate::{
    front::{Front, Progress, Role},
    settings::{Flags, Settings},
};

/// A desktop of its own for an AI agent.
#[derive(clap::Parser)]
#[command(name = "aquarium", version, arg_required_else_help = true, max_term_width = 110)]
struct Globals {
    /// The session [default: $AQUARIUM_SESSION, or the only one running]
    #[arg(long, global = true, value_name = "NAME")]
    session: Option<String>,
    /// [default: for a tool, text to a terminal and json to a pipe]
    #[arg(long, global = true)]
    output: Option<Format>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Subcommand)]
enum Other {
    /// Serve the tools over MCP, on standard input and output
    Mcp {
        /// Leave sessions running when the server ends
        #[arg(long)]
        keep: bool,
        /// Never open a viewer
        #[arg(long)]
        headless: bool,
    },
    /// Call a tool by its MCP name
    Call {
        tool: String,
        /// Its arguments; - reads them from standard input
        json: Option<String>,
    },
    /// Open a window to watch a session in
    View,
    Ceiling(person::Ceiling),
    Audit(audit::Audit),
    /// Try each dependency, and say what to install or change
    Doctor,
    /// Print the tool reference
    #[command(hide = true)]
    Reference,
}

fn command() -> clap::Command {
    <Other as clap::Subcommand>::augment_subcommands(Globals::command().subcommands(tool_commands::all()))
        .about("A desktop of its own for an AI agent")
        .subcommand_required(true)
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    let matches = match command().try_get_matches_from(&arguments) {
        Ok(matches) => matches,
        Err(fault) if !fault.use_stderr() || fault.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            let _ = fault.print();
            return ExitCode::from(fault.exit_code() as u8);
        }
        Err(fault) => return output::bad_usage(&arguments, &fault),
    };
    let (Ok(globals), Some((name, own))) = (Globals::from_arg_matches(&matches), matches.subcommand()) else {
        return ExitCode::from(2);
    };
    let chosen = globals.output;
    if let Ok(tool) = Tool::named(name) {
        let outcome = crate::block_on(run_tool(globals, tool, own)).flatten();
        return output::report(tool.name, &outcome, chosen.unwrap_or_else(Format::for_tools));
    }
    let Ok(other) = Other::from_arg_matches(&matches) else { return ExitCode::from(2) };
    let (name, format) = match &other {
        Other::Call { tool, .. } => {
            (Tool::named(tool).map_or(name, |it| it.name), chosen.unwrap_or_else(Format::for_tools))
        }
        // Standard output is the protocol's alone.
        Other::Mcp { .. } => (name, Format::Text),
        _ => (name, chosen.unwrap_or(Format::Text)),
    };
    output::report(name, &crate::block_on(run_other(globals, other)).flatten(), format)
}

fn cli_front(globals: Globals) -> Result<Front> {
    Front::new(Role::Cli, Settings::load(globals.flags)?, globals.session)
}

async fn call(globals: Globals, tool: &str, args: Value) -> Result<Answer> {
    match cli_front(globals)?.call(tool, args, false).await {
        Progress::Done(outcome) => outcome,
        Progress::Asking(..) => Err(Error::internal("the session asked a question that the CLI cannot put")),
    }
}

async fn run_tool(globals: Globals, tool: &Tool, matches: &ArgMatches) -> Result<Answer> {
    let mut answer = call(globals, tool.name, tool_commands::arguments(tool, matches)?).await?;
    output::save_picture(&mut answer, tool_commands::picture_path(matches))?;
    Ok(answer)
}

async fn run_other(globals: Globals, other: Other) -> Result<Answer> {
    match other {
        Other::Mcp { keep, headless } => {
            let mut settings = Settings::load(globals.flags)?;
            settings.headless |= headless;
            let front = Front::new(Role::Server { keep }, settings, globals.session)?;
            crate::mcp::serve(front, globals.output.unwrap_or(Format::Text)).await.map(|()| Answer::new((), ""))
        }
        Other::Call { tool, json } => {
            let json = tool_commands::text_or_stdin(json.as_deref().unwrap_or("{}"))?;
            let args = serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|fault| {
                Error::invalid(
                    format!("the arguments are not JSON: {fault}"),
                    r#"Write them as in '{"keys": "Enter"}'."#,
                )
            })?;
            let mut answer = call(globals, &tool, args).await?;
            output::save_picture(&mut answer, None).map(|()| answer)
        }
        Other::View => person::view(&cli_front(globals)?).await,
        Other::Ceiling(ceiling) => ceiling.run(&cli_front(globals)?).await,
        Other::Audit(audit) => audit.run(globals.session.as_deref(), globals.output.unwrap_or(Format::Text)),
        Other::Doctor => doctor::run(globals.flags).await,
        Other::Reference => {
            print_line(reference::markdown().trim_end());
            Ok(Answer::new((), ""))
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_commands_are_well_formed() {
        super::command().debug_assert();
    }
}
