//! The `aquarium` program: the CLI, the MCP server, and the processes that make up a session.
//!
//! Its modules are layers, and each imports only those below it. `docs/architecture.md` lists them in order.

mod adapters;
mod base;
mod call;
mod cli;
mod client;
mod daemon;
mod front;
mod host;
mod mcp;
mod policy;
mod remote;
mod script;
mod session;
mod tools;
mod trace;

use std::{env, path::Path, process::ExitCode};

use base::runtime::{DAEMON, KEEPER, NOTIFIER, VIEWER, X11_CLIENT};

fn main() -> ExitCode {
    // SAFETY: no thread has been started.
    unsafe { base::own_program::hold() };
    let arguments: Vec<_> = env::args_os().collect();
    if arguments.first().is_some_and(|program| Path::new(program).ends_with("Xwayland")) {
        eprintln!("could not run Xwayland: {}", aquarium_compositor::exec_xwayland());
        return ExitCode::FAILURE;
    }
    let word = |index: usize| arguments.get(index).and_then(|word| word.to_str());
    match (word(1), word(2)) {
        (Some(KEEPER), Some(spec)) => daemon::keeper::run(spec),
        (Some(DAEMON), Some(spec)) => daemon::run(spec),
        (Some(VIEWER), Some(socket)) => host::viewer::run(Path::new(socket)),
        (Some(NOTIFIER), None) => tools::desktop::notify::run_helper(),
        (Some(X11_CLIENT), file) => host::x11::run_helper(file.map(Path::new)),
        _ => cli::run(arguments),
    }
}
