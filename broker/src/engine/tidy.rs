//! Letting go of what earlier calls have left behind.

use std::time::Duration;

use futures_util::{StreamExt, stream};
use tokio::time::{sleep, timeout};

use super::Engine;
use crate::base::memory;

/// Calls that follow one another would only take the memory again.
const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_SWEEP: Duration = Duration::from_secs(5);
const QUESTIONS_AT_ONCE: usize = 16;

impl Engine {
    /// To be run after each call has been answered. It seldom has anything to do.
    pub async fn tidy(&self) {
        let (old_refs, has_read_much) = (self.refs.due_for_sweep(), self.reader.take_has_read_much());
        if old_refs.is_empty() && !has_read_much {
            return;
        }
        let Ok(windows) = self.screen.windows().await else { return };
        let sweep = stream::iter(old_refs).for_each_concurrent(QUESTIONS_AT_ONCE, async |(number, window, id)| {
            if windows.iter().all(|open| open.id != window)
                || id.is_from_pixels()
                || self.reader.source.is_gone(&id).await
            {
                self.refs.forget(number, &id);
            }
        });
        let _ = timeout(LONGEST_SWEEP, sweep).await;
        self.refs.end_sweep();
        sleep(PAUSE).await;
        self.reader.forget_old_trees();
        memory::give_back();
    }
}
