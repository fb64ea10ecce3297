//! Telling by its stamp whether a file was written after some moment.

use std::{
    cell::Cell,
    fs::Metadata,
    os::unix::fs::MetadataExt,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use rustix::time::{ClockId, clock_gettime};

/// The kernel ticks at least this often.
const LONGEST_TICK_MS: usize = 10;

pub struct Moment(Cell<SystemTime>);

impl Default for Moment {
    fn default() -> Self {
        Self(SystemTime::now().into())
    }
}

impl Moment {
    pub fn set_to_now(&self) {
        self.0.set(SystemTime::now());
    }

    /// Files are stamped with the time of the kernel's last tick. Returns once what is written gets a later stamp.
    pub async fn await_tick(&self) {
        for _ in 0..LONGEST_TICK_MS {
            if UNIX_EPOCH + Duration::try_from(clock_gettime(ClockId::RealtimeCoarse)).unwrap_or_default()
                >= self.0.get()
            {
                break;
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }

    /// How long ago a file was written or moved, if that was after this moment.
    pub fn age_of_newer(&self, file: &Metadata) -> Option<Duration> {
        let stamp = UNIX_EPOCH + Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        (stamp >= self.0.get()).then(|| stamp.elapsed().unwrap_or_default())
    }
}
