//! What each of the program's processes needs: its role, its event loop and its output.

use std::{fmt::Display, io::Write};

use aquarium_protocols::{Error, Result};
use tokio::signal::unix::{SignalKind, signal};

/// The first argument, when the program runs itself in another role. These are not for callers.
pub const KEEPER: &str = "--as-keeper";
pub const DAEMON: &str = "--as-daemon";
pub const VIEWER: &str = "--as-viewer";
pub const NOTIFIER: &str = "--as-notifier";
pub const X11_CLIENT: &str = "--as-x11-client";

pub const AGENT_TOKEN: &str = "AQUARIUM_TOKEN";
pub const VIEWER_TOKEN: &str = "AQUARIUM_VIEWER_TOKEN";
/// No program that Aquarium starts may inherit these.
pub const TOKEN_VARIABLES: [&str; 2] = [AGENT_TOKEN, VIEWER_TOKEN];

/// Everything asynchronous in a process runs on its main thread.
pub fn block_on<T>(work: impl Future<Output = T>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|cause| Error::io("start the event loop", cause))?;
    let local = tokio::task::LocalSet::new();
    let outcome = {
        // So that the tasks which libraries spawn can call `spawn_local` too.
        let _inside = local.enter();
        local.block_on(&runtime, work)
    };
    drop(local);
    // A read of standard input cannot be cancelled, and must not keep the process alive.
    runtime.shutdown_background();
    Ok(outcome)
}

/// Listens from now on, and resolves on SIGTERM or SIGINT.
pub fn asked_to_end() -> Result<impl Future<Output = ()>> {
    let listen = |kind| signal(kind).map_err(|cause| Error::io("listen for signals", cause));
    let (mut terminated, mut interrupted) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminated.recv() => {}
            _ = interrupted.recv() => {}
        }
    })
}

/// Unlike `println!`, it does not panic when the reader has gone.
pub fn print_line(line: impl Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
