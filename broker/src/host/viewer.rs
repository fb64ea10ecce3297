//! The viewer's process. It is apart from the daemon, so that a stalled host cannot stall the agent.

use std::{
    os::unix::process::CommandExt,
    path::Path,
    process::{ChildStdout, ExitCode, Stdio},
    time::Duration,
};

use aquarium_protocols::{Code, Error, Result};

use super::display;
use crate::base::{frames::first_line, own_program};

const READY: &str = "ready";
const TIMEOUT: Duration = Duration::from_secs(8);

pub struct Opening {
    pub pid: u32,
    report: Option<ChildStdout>,
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    let hint = "Run `aquarium view` from a terminal on your desktop.";
    Error::new(Code::ActionFailed, format!("no viewer could open: {cause}"), hint)
}

pub fn open(control_socket: &Path) -> Result<Opening> {
    let variables = display::find().ok_or_else(|| unavailable("no display was found"))?;
    let mut command = own_program::command(crate::base::runtime::VIEWER);
    command.arg(control_socket).process_group(0);
    // A token would ask the host for the focus.
    for name in ["WAYLAND_DISPLAY", "WAYLAND_SOCKET", "DISPLAY", "XDG_ACTIVATION_TOKEN", "DESKTOP_STARTUP_ID"] {
        command.env_remove(name);
    }
    command.envs(variables).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(unavailable)?;
    Ok(Opening { pid: child.id(), report: child.stdout.take() })
}

impl Opening {
    pub async fn shown(self) -> Result<()> {
        match first_line(self.report, TIMEOUT).await {
            Some(line) if line == READY => Ok(()),
            Some(fault) => Err(unavailable(fault)),
            None => Err(unavailable("the display did not answer")),
        }
    }
}

pub fn run(control_socket: &Path) -> ExitCode {
    match aquarium_viewer::run(control_socket, || crate::base::runtime::print_line(READY)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(fault) => {
            crate::base::runtime::print_line(fault);
            ExitCode::FAILURE
        }
    }
}
