//! Starts Xwayland on a socket that an app is already waiting on.
//!
//! smithay runs whatever `Xwayland` is on the `PATH` that it is given, always on a new socket. So
//! it is given this shim, with the real socket as standard output, and the shim swaps the two.

use std::{
    env,
    ffi::OsString,
    io,
    os::{fd::AsRawFd, unix::process::CommandExt},
    process::{Command, Stdio},
};

use super::X11Config;

const PROGRAM: &str = "AQUARIUM_XWAYLAND";
const DISPLAY: &str = "AQUARIUM_XWAYLAND_DISPLAY";

pub(super) fn environment(config: &X11Config, display: u32) -> Vec<(&'static str, OsString)> {
    let own = [
        ("PATH", config.shim_dir.clone().into()),
        (PROGRAM, config.xwayland.clone().into()),
        (DISPLAY, format!(":{display}").into()),
    ];
    [&own[..], &config.shim_variables].concat()
}

/// Becomes the real Xwayland. Returns only if that fails.
pub fn exec_xwayland() -> io::Error {
    let (Some(program), Some(display)) = (env::var_os(PROGRAM), env::var_os(DISPLAY)) else {
        return io::Error::other("only a session runs this program as Xwayland");
    };
    // Unlike `try_clone`, `dup` leaves the copy open across `exec`.
    let listener = match rustix::io::dup(io::stdout()) {
        Ok(listener) => listener,
        Err(error) => return error.into(),
    };
    let mut command = Command::new(program);
    // Without `-shm` it looks for a GPU, and aborts where libEGL is not installed.
    command.arg(display).args(["-shm", "-listenfd", &listener.as_raw_fd().to_string()]);
    let mut given = env::args_os().skip(2);
    while let Some(argument) = given.next() {
        if argument == "-listenfd" {
            given.next();
        } else {
            command.arg(argument);
        }
    }
    command.env("PATH", "/usr/bin:/bin").stdin(Stdio::null()).stdout(Stdio::null()).exec()
}
