//! The control socket.

use std::{
    cell::Cell,
    path::Path,
    rc::Rc,
    time::{Duration, Instant},
};

use aquarium_protocols::{
    Error, Refusal, Result,
    answer::Answer,
    limits::MAX_REQUEST_BYTES,
    tools::Invocation,
    wire::{Caller, Opening, Reply, Request, Response},
};
use serde_json::Value;
use tokio::{
    io::AsyncReadExt,
    net::{UnixListener, UnixStream, unix::UCred},
    sync::mpsc,
    task::spawn_local,
};

use super::{Daemon, lease::Lease, person, viewers};
use crate::{
    base::{frames, memory, paths, processes, runtime::DAEMON},
    call,
    policy::questions::Asked,
    tools::Session,
};

/// Calls and viewers, which keep a session from being idle.
pub struct Activity {
    open: Cell<usize>,
    last_ended: Cell<Instant>,
}

impl Activity {
    /// It lasts until the result is dropped.
    fn begin(&self) -> impl Sized {
        self.open.update(|count| count + 1);
        scopeguard::guard((), |()| {
            self.open.update(|count| count - 1);
            self.last_ended.set(Instant::now());
        })
    }

    pub fn idle_for(&self) -> Duration {
        if self.open.get() > 0 { Duration::ZERO } else { self.last_ended.get().elapsed() }
    }
}

impl Default for Activity {
    fn default() -> Self {
        Self { open: Cell::new(0), last_ended: Cell::new(Instant::now()) }
    }
}

pub fn listen(path: &Path) -> Result<UnixListener> {
    UnixListener::bind(path).map_err(|cause| Error::io(format_args!("listen on {}", path.display()), cause))
}

pub(super) async fn serve(daemon: Rc<Daemon>, listener: UnixListener) {
    loop {
        let (connection, peer) = accept_from(&listener, paths::uid()).await;
        let daemon = daemon.clone();
        spawn_local(async move {
            serve_one(daemon.clone(), connection, peer).await;
            if daemon.session.engine.tidy(&*daemon.session.screen).await {
                memory::give_back();
            }
        });
    }
}

/// Hangs up on every other user.
async fn accept_from(listener: &UnixListener, uid: u32) -> (UnixStream, UCred) {
    let mut retries = tokio::time::interval(Duration::from_millis(100));
    loop {
        match listener.accept().await {
            Ok((connection, _)) => match connection.peer_cred() {
                Ok(peer) if peer.uid() == uid => return (connection, peer),
                _ => drop(connection),
            },
            // Out of file descriptors, most likely; nothing tells when one comes free.
            Err(_) => drop(retries.tick().await),
        }
    }
}

async fn serve_one(daemon: Rc<Daemon>, mut connection: UnixStream, peer: UCred) {
    let session = &daemon.session;
    let Ok((opening, _)) = frames::receive::<Opening>(&mut connection, MAX_REQUEST_BYTES).await else { return };
    let from_outside = || is_outside(&daemon, peer.pid().unwrap_or_default() as u32);
    let outcome = match opening.into_request() {
        Ok(Request::Call { tool, args, caller }) => {
            let _busy = daemon.activity.begin();
            let Some(outcome) = carry_call(session, &mut connection, &tool, args, *caller).await else { return };
            outcome
        }
        Ok(Request::Lease { front, ceiling, stop_after, spares_unsaved_work }) => {
            return Lease { front, ceiling, stop_after, spares_unsaved_work }.serve(session, connection).await;
        }
        Ok(Request::Ask(question)) => tokio::select! {
            answer = session.oversight.ask_consent(question, None) => Ok(Answer::new(answer, "")),
            _ = connection.read_u8() => return,
        },
        Ok(Request::Glance { thumbnail_width, is_attended }) => {
            match if thumbnail_width.is_some() || is_attended { from_outside() } else { Ok(()) } {
                Ok(()) => viewers::glance(&daemon, thumbnail_width, is_attended).await,
                Err(error) => Err(error),
            }
        }
        Ok(Request::Watch(parts)) => match from_outside() {
            Ok(()) => {
                let _ = frames::send(&mut connection, &Reply::Done(Ok(Answer::new((), ""))), &[]).await;
                let _busy = daemon.activity.begin();
                return viewers::serve(&daemon, connection, parts).await;
            }
            Err(error) => Err(error),
        },
        Ok(Request::Record) => match from_outside() {
            Ok(()) => Ok(daemon.recording.run(session).await),
            Err(error) => Err(error),
        },
        Ok(Request::FinishRecording) => {
            from_outside().map(|()| daemon.recording.finish()).map(|()| Answer::new((), ""))
        }
        Ok(Request::Restrain { ceiling, paused, at_terminal }) => {
            from_outside().and_then(|()| person::restrain(session, ceiling, paused, at_terminal))
        }
        Err(error) => Err(error),
    };
    let mut outcome: Result<Answer> = outcome;
    let picture = outcome.as_mut().ok().and_then(|answer| answer.picture.as_mut());
    let blob = picture.map(|picture| std::mem::take(&mut picture.bytes)).unwrap_or_default();
    let _ = frames::send(&mut connection, &Reply::Done(outcome), &blob).await;
}

/// The agent can type into a terminal in a session, so nothing in one speaks for the person.
fn is_outside(daemon: &Daemon, pid: u32) -> Result<()> {
    let is_daemon = |pid: u32| {
        let words = std::fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        words.split(|byte| *byte == 0).nth(1) == Some(DAEMON.as_bytes())
    };
    if daemon.viewers.trusts(pid) || !processes::lineage(pid).any(is_daemon) {
        return Ok(());
    }
    Err(Error::refused(
        Refusal::AboveCeiling,
        "only the person may do this, and it was run from inside a session",
        "Run it at a terminal on your own desktop.",
    ))
}

/// `None` if the front hung up, which cancels the call.
async fn carry_call(
    session: &Session,
    connection: &mut UnixStream,
    tool: &str,
    args: Value,
    caller: Caller,
) -> Option<Result<Answer>> {
    let (mut from_front, mut to_front) = connection.split();
    let (asker, mut questions) = mpsc::channel::<Asked>(1);
    let invocation = match Invocation::parse(tool, &args) {
        Ok(invocation) => invocation,
        Err(error) => return Some(Err(error)),
    };
    let relaying = async {
        loop {
            let (question, answer) = tokio::select! {
                Some(asked) = questions.recv() => asked,
                _ = from_front.read_u8() => return None::<()>,
            };
            frames::send(&mut to_front, &Reply::Ask(question), &[]).await.ok()?;
            let (response, _) = frames::receive::<Response>(&mut from_front, MAX_REQUEST_BYTES).await.ok()?;
            let _ = answer.send(response.into());
        }
    };
    tokio::select! {
        biased;
        outcome = call::run_in_session(session, invocation, &caller, &asker) => Some(outcome),
        _ = relaying => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_the_owner_is_served() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("control");
        let listener = listen(&path).unwrap();
        for (owner, is_served) in [(paths::uid() + 1, false), (paths::uid(), true)] {
            let mut caller = UnixStream::connect(&path).await.unwrap();
            let was_served = tokio::select! {
                _ = accept_from(&listener, owner) => true,
                _ = caller.read_u8() => false,
            };
            assert_eq!(was_served, is_served);
        }
    }
}
