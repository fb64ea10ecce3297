//! Waiting until a file has been written and closed.

use std::{convert::Infallible, fs, io, path::Path, time::Duration};

use aquarium_engine::time::Attempt;
use aquarium_protocols::{Error, Result, tools::flow::Waited};
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use tokio::{io::AsyncReadExt, net::unix::pipe, time::Instant};

use super::{Context, Done, timed_out};
use crate::base::{activity, processes};

/// An app that is still at work may write a file again, as one does that first makes it empty. After this long it is
/// taken to be at other work.
const REWRITE: Duration = Duration::from_secs(1);

/// Has the wait look again whenever a file in a folder is closed or moved there.
async fn announce_events(context: &Context<'_>, folder: &Path) -> io::Result<Infallible> {
    let events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?;
    inotify::add_watch(&events, folder, WatchFlags::CLOSE_WRITE | WatchFlags::MOVED_TO)?;
    let (mut events, mut buffer) = (pipe::Receiver::from_owned_fd_unchecked(events)?, vec![0; 4096]);
    loop {
        _ = events.read(&mut buffer).await?;
        context.session.changes.announce();
    }
}

/// Its size, or what it still lacks. It may have been written before the wait began, so its stamp decides.
fn standing(context: &Context<'_>, path: &Path) -> Result<u64, String> {
    let file = fs::metadata(path).map_err(|_| "does not exist")?;
    let age =
        context.session.last_action.age_of_newer(&file).ok_or("has not been written since the last action began")?;
    let own = processes::descendants(std::process::id());
    if let Some(pid) = own.iter().find(|pid| processes::is_writing(**pid, &file)) {
        return Err(format!("is still open for writing, in pid {pid}"));
    }
    if age < REWRITE && activity::is_any_busy(&own) {
        return Err("is still being written".into());
    }
    Ok(file.len())
}

pub(super) async fn written(context: &Context<'_>, given: &str) -> Result<Done<Waited>> {
    let (environment, began) = (&context.session.environment, Instant::now());
    let path = environment.path_of(given, context.caller.directory.as_deref());
    let real = fs::canonicalize(&path).unwrap_or(path.clone());
    if real.is_dir() || !environment.shows(&real) {
        let why = if environment.shows(&real) { "is a folder" } else { "is outside the apps' sandbox" };
        return Err(Error::invalid(
            format!("{} {why}", path.display()),
            "Give the file that the app saves. ~ is the apps' home.",
        ));
    }
    let not_yet = |why: String| {
        let suggestion = "The app may be asking a question, or may have saved elsewhere. List the windows.".into();
        Attempt::NotYet(Error { suggestion, ..timed_out(context.actor, &format!("{} {why}", path.display())) })
    };
    let attempt = async || Ok(standing(context, &path).map_or_else(not_yet, Attempt::Done));
    let bytes = tokio::select! {
        biased;
        Ok(never) = announce_events(context, real.parent().unwrap_or(&real)) => match never {},
        bytes = context.actor.waits().until(attempt) => bytes?,
    };
    let waited = Waited { bytes: Some(bytes), waited_ms: began.elapsed().as_millis() as u64, ..Waited::default() };
    Ok(Done::new(waited, format!("{} has been written: {bytes} bytes", path.display())))
}
