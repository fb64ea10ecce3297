//! A session's log, and `AQUARIUM_LOG=debug`.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering},
};

use aquarium_protocols::limits::MAX_LIBRARY_LOG_BYTES;
use tracing::{Level, Metadata, subscriber::Interest};
use tracing_subscriber::{Layer, filter::DynFilterFn, layer::SubscriberExt, util::SubscriberInitExt};

/// How many running calls have asked for debug lines.
static DEBUGGED_CALLS: AtomicUsize = AtomicUsize::new(0);

/// Whether this process was started with `AQUARIUM_LOG=debug`.
pub fn wants_debug() -> bool {
    std::env::var("AQUARIUM_LOG").is_ok_and(|level| level.trim().eq_ignore_ascii_case("debug"))
}

/// Debug lines are logged until the result is dropped.
pub fn debug_this_call() -> impl Sized {
    DEBUGGED_CALLS.fetch_add(1, Ordering::Relaxed);
    scopeguard::guard((), |()| {
        DEBUGGED_CALLS.fetch_sub(1, Ordering::Relaxed);
    })
}

/// When the result is dropped, what a session has logged meanwhile is copied to standard error.
pub fn echo_from_now(log: PathBuf) -> impl Sized {
    let opened = File::open(log).and_then(|mut log| log.seek(SeekFrom::End(0)).map(|_| log));
    scopeguard::guard(opened, |opened| drop(opened.and_then(|mut log| io::copy(&mut log, &mut io::stderr()))))
}

/// Standard error, without secrets. Each line comes in one write.
struct Masked;

impl Write for Masked {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(super::secrets::masked(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn is_ours(line: &Metadata<'_>) -> bool {
    line.target().starts_with("aquarium")
}

/// Logs to standard error, which in a daemon is the session's log.
pub fn start() {
    let always_debugs = wants_debug();
    let is_wanted = move |line: &Metadata<'_>| match (is_ours(line), *line.level() <= Level::WARN) {
        (true, true) => true,
        (true, false) => always_debugs || DEBUGGED_CALLS.load(Ordering::Relaxed) > 0,
        // An app can make a library warn without end, and the log's directory is usually in memory.
        (false, _) => rustix::fs::fstat(io::stderr()).is_ok_and(|log| log.st_size < MAX_LIBRARY_LOG_BYTES),
    };
    let may_be_wanted = |line: &'static Metadata<'static>| {
        if is_ours(line) || *line.level() <= Level::WARN { Interest::sometimes() } else { Interest::never() }
    };
    let filter = DynFilterFn::new(move |line, _| is_wanted(line)).with_callsite_filter(may_be_wanted);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(|| Masked).with_filter(filter))
        .init();
}
