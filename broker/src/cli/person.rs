//! The person's own commands.

use std::io::{IsTerminal, stdin};

use aquarium_protocols::{Level, Result, answer::Answer, wire::Request};
use serde_json::json;

use super::{Format, output};
use crate::{front::Front, host, remote};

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
}

fn running_session(front: &Front) -> Result<String> {
    match front.choose_session(None, false)? {
        Some(session) if front.runtime.is_running(&session) => Ok(session),
        session => Err(front.not_running(session.as_deref())),
    }
}

impl Ceiling {
    pub async fn run(self, front: &Front) -> Result<Answer> {
        let paused = (self.pause || self.resume).then_some(self.pause);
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
