//! Running the host's programs: by argv, and with a bound on what they print.

use std::{path::Path, process::Stdio, time::Duration};

use aquarium_protocols::{Code, Error, Result, text::prefix};
use futures_util::future::maybe_done;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
    time::timeout,
};

use super::{bus, display};
use crate::base::{own_program, paths};

pub const MAX_OUTPUT_BYTES: usize = 8 << 20;
/// How long after a program has ended its pipes are read. A helper that it leaves behind may hold them open.
const LAST_WORDS: Duration = Duration::from_millis(250);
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
    prepared(Command::new(program))
}

/// This program, in another role.
pub fn own(role: &str) -> Command {
    prepared(own_program::command(role).into())
}

fn prepared(mut command: Command) -> Command {
    for name in crate::base::runtime::TOKEN_VARIABLES {
        command.env_remove(name);
    }
    command.env("DBUS_SESSION_BUS_ADDRESS", bus::address());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).kill_on_drop(true);
    command
}

pub fn command(name: &str, package: &str) -> Result<Command> {
    let in_sbin = || paths::find_program(name, "/usr/sbin:/sbin".as_ref(), Path::new("/"));
    Ok(at(&paths::find_installed(name).or_else(in_sbin).ok_or_else(|| Error::missing(name, package))?))
}

pub fn on_the_desktop(mut command: Command) -> Result<Command> {
    command.envs(display::required()?);
    Ok(command)
}

fn name_of(command: &Command) -> String {
    Path::new(command.as_std().get_program()).file_name().unwrap_or_default().to_string_lossy().into()
}

/// Keeps a byte more than the bound, which shows that there was more.
async fn drain(stream: Option<impl AsyncRead + Unpin>, bytes: &mut Vec<u8>) -> std::io::Result<()> {
    let mut stream = stream.ok_or(std::io::ErrorKind::BrokenPipe)?;
    (&mut stream).take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(bytes).await?;
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await.map(drop)
}

/// Ends a command's own children too, if the call is cancelled or times out.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            _ = kill_process_group(group, Signal::KILL);
        }
    }
}

pub async fn run(command: &mut Command) -> Result<Output> {
    let name = name_of(command);
    let failed = |cause| Error::io(format_args!("run {name}"), cause);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(failed)?;
    let mut group = Group(child.id().and_then(|pid| Pid::from_raw(pid as i32)));
    let (out, err, mut stdout, mut stderr) = (child.stdout.take(), child.stderr.take(), Vec::new(), Vec::new());
    let status = {
        let mut draining =
            std::pin::pin!(maybe_done(async { tokio::try_join!(drain(out, &mut stdout), drain(err, &mut stderr)) }));
        let status = tokio::select! {
            status = child.wait() => status,
            () = &mut draining => child.wait().await,
        };
        let _ = timeout(LAST_WORDS, draining).await;
        status.map_err(failed)?.code()
    };
    group.0 = None;
    let is_whole = stdout.len().max(stderr.len()) <= MAX_OUTPUT_BYTES;
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
    Ok(Output { status, stdout, stderr, is_whole })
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
