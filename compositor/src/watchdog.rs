//! Cuts off a client that holds the compositor's thread.
//!
//! The Wayland library reads from a client until it has no more to say, and has no hook that sees
//! every request. So a second thread looks on, and ends the reading by shutting the socket.

use std::{
    fs, io,
    net::Shutdown,
    os::unix::net::UnixStream,
    path::Path,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    thread,
    time::Duration,
};

const CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// A second, in the clock ticks of `/proc`. It is processor time, so a busy machine puts no app out.
const MAX_READING_TICKS: u64 = 100;

/// One unbroken reading from a client.
#[derive(Clone)]
struct Reading {
    number: u64,
    socket: Arc<UnixStream>,
}

type Current = Arc<Mutex<Option<Reading>>>;

pub(crate) struct Watchdog {
    current: Current,
    readings: u64,
    wake: SyncSender<()>,
}

impl Watchdog {
    /// Watches the thread that calls this.
    pub fn start() -> io::Result<Self> {
        let stat = fs::canonicalize("/proc/thread-self/stat")?;
        let (current, (wake, wakings)) = (Current::default(), sync_channel(1));
        let watched = current.clone();
        thread::Builder::new().name("watchdog".into()).spawn(move || watch(&watched, &wakings, &stat))?;
        Ok(Self { current, readings: 0, wake })
    }

    /// Says whether the socket had to be shut.
    pub fn guard(&mut self, socket: Option<Arc<UnixStream>>, read: impl FnOnce()) -> bool {
        let Some(socket) = socket else {
            read();
            return false;
        };
        self.readings += 1;
        self.replace(Some(Reading { number: self.readings, socket }));
        let _ = self.wake.try_send(());
        read();
        self.replace(None).is_none()
    }

    fn replace(&self, reading: Option<Reading>) -> Option<Reading> {
        std::mem::replace(&mut *self.current.lock().ok()?, reading)
    }
}

/// It sleeps for as long as the compositor does.
fn watch(current: &Current, wakings: &Receiver<()>, stat: &Path) {
    let look = || {
        thread::sleep(CHECK_INTERVAL);
        Some((current.lock().ok()?.clone()?, ticks_used(stat)?))
    };
    while wakings.recv().is_ok() {
        let Some((suspect, first_seen)) = look() else { continue };
        while let Some((_, now)) = look().filter(|(reading, _)| reading.number == suspect.number) {
            if now.saturating_sub(first_seen) >= MAX_READING_TICKS {
                cut_short(current, suspect.number);
            }
        }
    }
}

fn cut_short(current: &Current, number: u64) {
    if let Some(reading) =
        current.lock().ok().and_then(|mut current| current.take_if(|reading| reading.number == number))
    {
        let _ = reading.socket.shutdown(Shutdown::Both);
    }
}

/// `utime` and `stime`, the 12th and 13th fields after the name.
fn ticks_used(stat: &Path) -> Option<u64> {
    let stat = fs::read_to_string(stat).ok()?;
    stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2).map(|ticks| ticks.parse::<u64>().ok()).sum()
}
