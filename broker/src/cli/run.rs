//! `aquarium run`: a command in a session that is thrown away afterwards.

use std::{
    env,
    ffi::OsString,
    io,
    os::unix::process::CommandExt,
    path::PathBuf,
    process::{Command, ExitCode},
    sync::atomic::{AtomicBool, Ordering},
};

use aquarium_protocols::{Code, Error, Result};
use futures_util::future::select_all;
use rustix::process::{Pid, Signal, WaitOptions, getpid, set_child_subreaper, set_parent_process_death_signal, wait};
use serde_json::Value;
use tokio::signal::unix::{SignalKind, signal};

use super::throwaway::Screen;
use crate::{
    base::{
        paths, processes,
        settings::{Flags, Settings},
    },
    front::Throwaway,
    session::{environment, packaged},
};

const FORWARDED: [Signal; 6] = [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT, Signal::USR1, Signal::USR2];

/// Run a command in a throw-away headless session, as xvfb-run does
#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    screen: Screen,
    /// Give the command a throw-away HOME too, as --from does
    #[arg(long)]
    private_home: bool,
    /// Start no accessibility bus. Apps then have no trees
    #[arg(long)]
    no_accessibility: bool,
    /// Accepted for xvfb-run's sake: each run has a display of its own
    #[arg(short = 'a', long, short_alias = 'd', alias = "auto-display")]
    auto_servernum: bool,
    /// Xvfb's arguments, of which -screen 0 WxHx24 counts
    #[arg(short = 's', long, value_name = "ARGS", allow_hyphen_values = true, conflicts_with = "size")]
    server_args: Option<String>,
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Whether a process sent the latest of each. What the kernel sends for a terminal's keys goes to its whole
/// foreground group, so the command has had that already.
static IS_FROM_A_PROCESS: [AtomicBool; FORWARDED.len()] = [const { AtomicBool::new(true) }; FORWARDED.len()];

fn listen() -> io::Result<Vec<tokio::signal::unix::Signal>> {
    for (it, flag) in
        FORWARDED.iter().zip(&IS_FROM_A_PROCESS).filter(|(it, _)| [Signal::INT, Signal::QUIT].contains(it))
    {
        // SAFETY: the handler only stores to an atomic, which is safe within a signal.
        unsafe {
            signal_hook_registry::register_sigaction(it.as_raw(), |info| {
                flag.store(info.si_code <= 0, Ordering::SeqCst)
            })
        }?;
    }
    FORWARDED.into_iter().chain([Signal::CHILD]).map(|it| signal(SignalKind::from_raw(it.as_raw()))).collect()
}

impl Run {
    pub async fn run(mut self, flags: Flags) -> Result<ExitCode> {
        if let Some(arguments) = &self.server_args {
            self.screen.take_size_from(arguments)?;
        }
        let settings = Settings {
            is_for_a_suite: true,
            has_no_accessibility: self.no_accessibility,
            ..self.screen.settings(flags)?
        };
        if settings.guards.sandbox || settings.guards.offline {
            eprintln!(
                "aquarium: --sandbox and --offline confine the apps that `aquarium open` starts, not the command"
            );
        }
        let words: Vec<String> = self.command.iter().map(|word| word.to_string_lossy().into()).collect();
        packaged::refuse_snap(&self.program(), &words)?;
        // So that what the command leaves running stays within reach.
        set_child_subreaper(Some(getpid())).map_err(Error::internal)?;
        let session = Throwaway::new("run", settings)?;
        let outcome = self.run_in(&session).await;
        session.end().await;
        processes::end_descendants().await;
        outcome
    }

    fn program(&self) -> PathBuf {
        let here = env::current_dir().unwrap_or_default();
        paths::find_program(&self.command[0].to_string_lossy(), &paths::search_path(), &here)
            .unwrap_or_else(|| (&self.command[0]).into())
    }

    fn command(&self, session: &Throwaway, status: &Value) -> Command {
        let mut command = Command::new(&self.command[0]);
        command.args(environment::flags_for(&self.program())).args(&self.command[1..]);
        for (name, _) in env::vars_os().filter(|(name, _)| environment::leads_to_the_host(name)) {
            command.env_remove(name);
        }
        let joining = status["env"].as_object().into_iter().flatten();
        command.envs(joining.filter_map(|(name, value)| Some((name, value.as_str()?))));
        if let Some(home) = status["home"].as_str()
            && (self.private_home || self.screen.from.is_some())
        {
            let present = |name: &str| status["env"][name].as_str().map(Into::into).or_else(|| env::var_os(name));
            command.envs(environment::folder_variables(home.as_ref(), &session.temp_dir(), present));
            for kind in ["CONFIG", "DATA", "STATE", "CACHE"] {
                command.env_remove(format!("XDG_{kind}_HOME"));
            }
        }
        // SAFETY: it is one system call, which is safe to make between fork and exec.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        command
    }

    async fn run_in(&self, session: &Throwaway) -> Result<ExitCode> {
        let mut listeners = listen().map_err(|cause| Error::io("listen for signals", cause))?;
        let status = session.call("start", self.screen.arguments()?.into()).await?.data;
        let child = match self.command(session, &status).spawn() {
            Ok(child) => Pid::from_child(&child),
            Err(cause) => {
                let name = self.command[0].display();
                eprintln!(
                    "{}",
                    Error::new(Code::AppNotFound, format!("could not run {name}: {cause}"), "Check its name and PATH.")
                );
                // As a shell has it.
                return Ok(ExitCode::from(if cause.kind() == io::ErrorKind::NotFound { 127 } else { 126 }));
            }
        };
        let ended = loop {
            let reaped = std::iter::from_fn(|| wait(WaitOptions::NOHANG).ok().flatten()).find(|(pid, _)| *pid == child);
            if let Some((_, ended)) = reaped {
                break ended;
            }
            let (_, which, _) = select_all(listeners.iter_mut().map(|listener| Box::pin(listener.recv()))).await;
            if let Some(signal) = FORWARDED.get(which)
                && IS_FROM_A_PROCESS[which].load(Ordering::SeqCst)
            {
                let _ = rustix::process::kill_process(child, *signal);
            }
        };
        if let Some(dir) = status["trace"].as_str() {
            eprintln!("aquarium: the trace is in {dir}");
        }
        Ok(ExitCode::from(ended.exit_status().or(ended.terminating_signal().map(|it| 128 + it)).unwrap_or(1) as u8))
    }
}
