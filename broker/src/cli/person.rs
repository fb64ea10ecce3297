//! The person's own commands.

use std::{
    env,
    io::{IsTerminal, stdin},
};

use aquarium_protocols::{Error, Level, Refusal, Result, answer::Answer, error::json_name, feed::Mode, wire::Request};
use serde_json::json;

use super::{Format, output};
use crate::{
    base::paths,
    front::Front,
    host,
    policy::{
        audit,
        restraints::{Restraint, Restraints},
    },
    remote,
};

/// Show or set a session's ceiling, or pause and resume its agent
#[derive(clap::Args)]
pub struct Ceiling {
    /// L0 to L4. Raising it needs a terminal outside the session
    level: Option<Level>,
    #[arg(long, conflicts_with = "resume")]
    pause: bool,
    /// Needs a terminal outside the session
    #[arg(long)]
    resume: bool,
    /// Pause or resume the host toolset, which works in your own apps and needs no session
    #[arg(long, conflicts_with = "level")]
    host: bool,
}

fn running_session(front: &Front) -> Result<String> {
    match front.choose_session(None, false)? {
        Some(session) if front.runtime.is_running(&session) => Ok(session),
        session => Err(front.not_running(session.as_deref())),
    }
}

fn pause_host(front: &Front, paused: Option<bool>) -> Result<Answer> {
    if paused == Some(false) && (!stdin().is_terminal() || env::var_os(paths::SESSION_VARIABLE).is_some()) {
        let message = "only the person may end a pause, and this was not typed at a terminal outside the sessions";
        return Err(Error::refused(Refusal::AboveCeiling, message, "Run it at a terminal on your own desktop."));
    }
    let restraints = Restraints::of_host(&front.runtime);
    let mode_of = |paused| if paused { Mode::Paused } else { Mode::Working };
    if let Some(paused) = paused {
        restraints.save(Restraint { paused, ceiling: None })?;
        audit::Log::new(audit::NO_SESSION).note_person("host mode", json_name(mode_of(paused)));
    }
    let by_session = restraints.is_any_session_paused();
    let mode = mode_of(restraints.in_force().paused || by_session);
    let why = if by_session { ", as long as a session is" } else { "" };
    Ok(Answer::new(json!({"mode": mode}), format!("the host toolset: {}{why}", json_name(mode))))
}

impl Ceiling {
    pub async fn run(self, front: &Front) -> Result<Answer> {
        let paused = (self.pause || self.resume).then_some(self.pause);
        if self.host {
            return pause_host(front, paused);
        }
        let request = Request::Restrain { ceiling: self.level, paused, at_terminal: stdin().is_terminal() };
        front.request(&running_session(front)?, &request).await
    }
}

pub async fn view(front: std::sync::Arc<Front>, options: remote::view::Options, format: Format) -> Result<Answer> {
    let session = running_session(&front)?;
    if options.is_remote() {
        options.serve(front, session, |answer| _ = output::report("view", &Ok(answer), format)).await?;
        return Ok(Answer::new((), ""));
    }
    let opening = host::viewer::open(&front.runtime.control_socket(&session))?;
    let pid = opening.pid;
    opening.shown().await?;
    Ok(Answer::new(json!({"session": session, "pid": pid}), format!("watching {session}")))
}
