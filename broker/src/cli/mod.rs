//! The command line.

mod audit;
mod compare;
mod connect;
mod cred;
mod doctor;
mod install_deps;
mod library;
mod output;
mod person;
mod profile;
mod record;
mod replay;
mod run;
mod skills;
mod throwaway;
mod trace;

use std::{ffi::OsString, path::PathBuf, process::ExitCode, sync::Arc};

use aquarium_protocols::{
    Code, Delivery, Error, Result,
    answer::Answer,
    bindings,
    tools::{Tool, computer, reference},
};
use clap::{ArgMatches, CommandFactory, FromArgMatches, error::ErrorKind};

use crate::{
    base::{
        picture::save_picture,
        runtime::print_line,
        settings::{Flags, Settings},
    },
    front::{Format, Front, Role},
    remote,
    script::commands,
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

#[derive(clap::Args)]
struct Serving {
    /// Leave sessions running when the server ends
    #[arg(long)]
    keep: bool,
    /// Never open a viewer
    #[arg(long)]
    headless: bool,
    /// Record each session's steps, in a new folder under this one
    #[arg(long, value_name = "DIR")]
    trace: Option<PathBuf>,
}

impl Serving {
    fn front(&self, role: Role, globals: Globals) -> Result<Arc<Front>> {
        let mut settings = Settings::load(globals.flags)?.tracing_to(self.trace.as_deref())?;
        settings.headless |= self.headless;
        Front::new(role, settings, globals.session)
    }
}

#[derive(clap::Subcommand)]
enum Other {
    /// Serve the tools over MCP, on standard input and output
    Mcp(Serving),
    /// Call a tool by its MCP name
    Call {
        tool: String,
        /// Its arguments; - reads them from standard input
        json: Option<String>,
    },
    /// Serve the tools over HTTP, with a viewer for browsers
    Serve {
        #[command(flatten)]
        options: remote::serve::Options,
        /// Record each session's steps, in a new folder under this one
        #[arg(long, value_name = "DIR")]
        trace: Option<PathBuf>,
    },
    View(remote::view::Options),
    Ceiling(person::Ceiling),
    Audit(audit::Audit),
    /// Keep credentials that an agent may use but not see
    #[command(subcommand)]
    Cred(cred::Cred),
    /// List, copy or remove profiles, which are the homes of sessions' apps
    #[command(subcommand)]
    Profile(profile::Profile),
    /// Try each dependency, and say what to install or change
    Doctor,
    InstallDeps(install_deps::InstallDeps),
    Run(run::Run),
    /// Make a report, an animation, a video or a script of a trace
    #[command(subcommand)]
    Trace(trace::Product),
    Record(record::Record),
    Replay(replay::Replay),
    Compare(compare::Compare),
    /// Print or install short guides for agents
    Skills {
        #[command(subcommand)]
        action: Option<skills::Skills>,
    },
    Connect(connect::Connect),
    /// Print a shell's completions
    Completions {
        shell: clap_complete::Shell,
    },
    /// Write the man pages
    #[command(hide = true)]
    Manual {
        dir: PathBuf,
    },
    /// Serve the C library
    #[command(hide = true)]
    Library(Serving),
    /// Serve the Python and TypeScript packages, with one session that is thrown away
    #[command(hide = true)]
    Client(throwaway::Screen),
    /// Mask secrets in a test's report, for the Python package
    #[command(hide = true)]
    Mask,
    /// Print the tool reference
    #[command(hide = true)]
    Reference {
        /// In its place, this generated file of a client's package
        #[arg(value_parser = bindings::FILES.map(|(path, _)| path))]
        file: Option<String>,
    },
}

fn command() -> clap::Command {
    <Other as clap::Subcommand>::augment_subcommands(Globals::command().subcommands(commands::all()))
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
        let outcome = crate::base::runtime::block_on(run_tool(globals, tool, own)).flatten();
        return output::report(tool.name, &outcome, chosen.unwrap_or_else(Format::for_tools));
    }
    let Ok(other) = Other::from_arg_matches(&matches) else { return ExitCode::from(2) };
    let (name, format) = match &other {
        Other::Call { tool, .. } => {
            (Tool::named(tool).map_or(name, |it| it.name), chosen.unwrap_or_else(Format::for_tools))
        }
        // Standard output is the protocol's alone.
        Other::Mcp(_) => (name, Format::Text),
        _ => (name, chosen.unwrap_or(Format::Text)),
    };
    if let Other::Run(run) = other {
        let ended = crate::base::runtime::block_on(run.run(globals.flags)).flatten();
        return ended.unwrap_or_else(|error| output::report(name, &Err(error), format));
    }
    output::report(name, &crate::base::runtime::block_on(run_other(globals, other)).flatten(), format)
}

fn cli_front(globals: Globals) -> Result<Arc<Front>> {
    Front::new(Role::Cli, Settings::load(globals.flags)?, globals.session)
}

/// A tool that runs in this process has to be left to clear up and to log its end.
async fn carry(front: &Arc<Front>, tool: &str, args: serde_json::Value) -> Result<Answer> {
    if !Tool::named(tool)?.set.needs_no_session() {
        return front.call_unasked(tool, args).await;
    }
    let interrupted =
        Error::new(Code::ActionFailed, "a signal ended the call", "Look at what it did before you retry.");
    tokio::select! {
        outcome = front.call_unasked(tool, args) => outcome,
        () = crate::base::runtime::asked_to_end()? => Err(interrupted.after(Delivery::DeliveryUncertain)),
    }
}

async fn run_tool(globals: Globals, tool: &Tool, matches: &ArgMatches) -> Result<Answer> {
    let settings = Settings::load(globals.flags)?.tracing_to(commands::trace_dir(matches))?;
    let front = Front::new(Role::Cli, settings, globals.session)?;
    let mut answer = carry(&front, tool.name, commands::arguments(tool, matches)?).await?;
    save_picture(&mut answer, commands::picture_path(matches)).map(|()| answer)
}

async fn call(globals: Globals, tool: &str, json: Option<&str>) -> Result<Answer> {
    let json = commands::text_or_stdin(json.unwrap_or("{}"))?;
    let args = serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|fault| {
        Error::invalid(format!("the arguments are not JSON: {fault}"), r#"Write them as in '{"keys": "Enter"}'."#)
    })?;
    let front = cli_front(globals)?;
    let (tool, args) = computer::by_action(tool, &args, &front.settings.toolsets).unwrap_or((tool, args));
    let mut answer = carry(&front, tool, args).await?;
    save_picture(&mut answer, None).map(|()| answer)
}

/// For what may be longer than an answer.
fn print_whole(text: &str) -> Result<Answer> {
    print_line(text.trim_end());
    Ok(Answer::new((), ""))
}

async fn run_other(globals: Globals, other: Other) -> Result<Answer> {
    let format = globals.output.unwrap_or(Format::Text);
    match other {
        Other::Mcp(serving) => {
            let front = serving.front(Role::Server { keep: serving.keep }, globals)?;
            crate::mcp::serve(front, format).await.map(|()| Answer::new((), ""))
        }
        Other::Library(serving) => library::serve(serving.front(Role::Library { keep: serving.keep }, globals)?).await,
        Other::Client(screen) => crate::client::serve(screen.settings(globals.flags)?, screen.arguments()?).await,
        Other::Mask => library::mask(),
        Other::InstallDeps(install) => install.run(),
        Other::Call { tool, json } => call(globals, &tool, json.as_deref()).await,
        Other::Serve { options, trace } => {
            let settings = Settings { headless: true, ..Settings::load(globals.flags)?.tracing_to(trace.as_deref())? };
            let front =
                Front::new(Role::Http { max_sessions: options.max_sessions.into() }, settings, globals.session)?;
            remote::serve::run(options, front, format).await.map(|()| Answer::new((), ""))
        }
        Other::View(options) => person::view(cli_front(globals)?, options, format).await,
        Other::Ceiling(ceiling) => ceiling.run(cli_front(globals)?.as_ref()).await,
        Other::Audit(audit) => audit.run(globals.session.as_deref(), format),
        Other::Cred(cred) => cred.run().await,
        Other::Profile(profile) => profile.run(),
        Other::Doctor => doctor::run(globals.flags).await,
        Other::Run(_) => Err(Error::internal("run ends with its command's status, not with an answer")),
        Other::Trace(product) => product.make().await,
        Other::Record(record) => record.run(globals.flags, format).await,
        Other::Replay(replay) => replay.run(globals.flags, format).await,
        Other::Compare(compare) => compare.run(),
        Other::Skills { action } => action.unwrap_or(skills::Skills::List).run(),
        Other::Connect(connect) => connect.run(&globals.flags, format),
        Other::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command(), "aquarium", &mut script);
            print_whole(&String::from_utf8_lossy(&script))
        }
        Other::Manual { dir } => std::fs::create_dir_all(&dir)
            .and_then(|()| clap_mangen::generate_to(command(), &dir))
            .map(|()| Answer::new(serde_json::json!({}), format!("wrote the pages in {}", dir.display())))
            .map_err(|cause| Error::io(format_args!("write in {}", dir.display()), cause)),
        Other::Reference { file } => {
            let generated = bindings::FILES.iter().find(|(path, _)| Some(*path) == file.as_deref());
            print_whole(&generated.map_or_else(reference::markdown, |(_, write)| write()))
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
