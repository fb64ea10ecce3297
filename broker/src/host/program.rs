//! Running the host's programs: by argv, and with a bound on what they print.

use std::{path::Path, process::Stdio, time::Duration};

use aquarium_protocols::{Code, Error, Result, text::prefix};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
    time::timeout,
};

use super::{bus, display};
use crate::paths;

pub const MAX_OUTPUT_BYTES: usize = 8 << 20;
/// A program that cannot open what it was given has said so by now.
const TIME_TO_FAIL: Duration = Duration::from_secs(1);

pub struct Output {
    /// Absent if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub is_whole: bool,
}

pub fn at(program: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_remove("AQUARIUM_TOKEN")
        .env_remove("AQUARIUM_VIEWER_TOKEN")
        .env("DBUS_SESSION_BUS_ADDRESS", bus::address());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).kill_on_drop(true);
    command
}

pub fn command(name: &str, package: &str) -> Result<Command> {
    let in_sbin = || paths::find_program(name, "/usr/sbin:/sbin".as_ref(), Path::new("/"));
    Ok(at(&paths::find_installed(name).or_else(in_sbin).ok_or_else(|| Error::missing(name, package))?))
}

pub fn on_the_desktop(mut command: Command) -> Result<Command> {
    let absent = || {
        Error::new(Code::MissingDependency, "no display of the person's was found", "Run Aquarium on their desktop.")
    };
    command.envs(display::find().ok_or_else(absent)?);
    Ok(command)
}

fn name_of(command: &Command) -> String {
    Path::new(command.as_std().get_program()).file_name().unwrap_or_default().to_string_lossy().into()
}

async fn drain(stream: Option<impl AsyncRead + Unpin>) -> std::io::Result<(String, bool)> {
    let (mut stream, mut bytes) = (stream.ok_or(std::io::ErrorKind::BrokenPipe)?, Vec::new());
    (&mut stream).take(MAX_OUTPUT_BYTES as u64).read_to_end(&mut bytes).await?;
    let rest = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Ok((String::from_utf8_lossy(&bytes).into(), rest == 0))
}

/// Ends a command's own children too, if the call is cancelled or times out.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        self.0.into_iter().for_each(|group| _ = kill_process_group(group, Signal::KILL));
    }
}

pub async fn run(command: &mut Command) -> Result<Output> {
    let name = name_of(command);
    let failed = |cause| Error::io(format_args!("run {name}"), cause);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    let mut group = Group(child.id().and_then(|pid| Pid::from_raw(pid as i32)));
    let ((stdout, has_all_out), (stderr, has_all_err)) =
        tokio::try_join!(drain(child.stdout.take()), drain(child.stderr.take())).map_err(failed)?;
    let status = child.wait().await.map_err(failed)?.code();
    group.0 = None;
    Ok(Output { status, stdout, stderr, is_whole: has_all_out && has_all_err })
}

impl Output {
    pub fn or_error(self, name: &str) -> Result<String> {
        if self.status == Some(0) {
            return Ok(self.stdout);
        }
        Err(Error::new(
            Code::ActionFailed,
            format!("{name} failed: {}", prefix(self.stderr.trim(), 1000)),
            "Mend what it names.",
        ))
    }
}

/// Starts an app that outlives the call, and returns its pid.
pub async fn launch(command: Command) -> Result<Option<u32>> {
    let name = name_of(&command);
    let mut child = on_the_desktop(command)?
        .kill_on_drop(false)
        .spawn()
        .map_err(|cause| Error::io(format_args!("run {name}"), cause))?;
    let pid = child.id();
    match timeout(TIME_TO_FAIL, child.wait()).await {
        Ok(Ok(status)) if !status.success() => Err(Error::new(
            Code::ActionFailed,
            format!("{name} ended at once, with {status}"),
            "Check what it was given.",
        )),
        _ => Ok(pid),
    }
}
