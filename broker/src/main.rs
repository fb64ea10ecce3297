//! The `aquarium` program: the CLI, the MCP server, and the processes that make up a session.

mod a11y;
mod action;
mod address;
mod browser;
mod cli;
mod dispatch;
mod files;
mod front;
mod host;
mod link;
mod masks;
mod mcp;
mod paths;
mod picture;
mod policy;
mod random;
mod remote;
mod script;
mod session;
mod settings;
mod tools;
mod trace;

use std::{env, path::Path, process::ExitCode};

/// The roles in which the program runs itself. They are not for callers.
const KEEPER: &str = "--as-keeper";
const DAEMON: &str = "--as-daemon";
const VIEWER: &str = "--as-viewer";
const NOTIFIER: &str = "--as-notifier";

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().collect();
    if arguments.first().is_some_and(|program| Path::new(program).ends_with("Xwayland")) {
        eprintln!("could not run Xwayland: {}", aquarium_compositor::exec_xwayland());
        return ExitCode::FAILURE;
    }
    let word = |index: usize| arguments.get(index).and_then(|word| word.to_str());
    match (word(1), word(2)) {
        (Some(KEEPER), Some(spec)) => session::keeper::run(spec),
        (Some(DAEMON), Some(spec)) => session::daemon::run(spec),
        (Some(VIEWER), Some(socket)) => host::viewer::run(Path::new(socket)),
        (Some(NOTIFIER), None) => host::notify::run_helper(),
        _ => cli::run(arguments),
    }
}

/// Everything asynchronous in a process runs on its main thread.
fn block_on<T>(work: impl Future<Output = T>) -> aquarium_protocols::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| aquarium_protocols::Error::io("start the event loop", cause))?;
    let outcome = tokio::task::LocalSet::new().block_on(&runtime, work);
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    Ok(outcome)
}

/// Listens from now on, and resolves on SIGTERM or SIGINT.
fn asked_to_end() -> aquarium_protocols::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let listen = |kind| signal(kind).map_err(|cause| aquarium_protocols::Error::io("listen for signals", cause));
    let (mut terminated, mut interrupted) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminated.recv() => {}
            _ = interrupted.recv() => {}
        }
    })
}
