//! The one retry loop, and the timers.

use std::time::Duration;

use aquarium_protocols::{Code, Error, Result, window::WindowInfo};
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

use super::{Budget, Stage, durations::RETRY_GAP};
use crate::ports::{ChangeSignal, Processes};

/// What one try came to. As the result of a whole wait, `NotYet` says that the wait gave up.
#[must_use]
pub enum Attempt<T, P = Error> {
    Done(T),
    /// With how things stand, which is the answer if time runs out.
    NotYet(P),
}

impl<T, P> Attempt<T, P> {
    pub fn done(self) -> Option<T> {
        match self {
            Self::Done(result) => Some(result),
            Self::NotYet(_) => None,
        }
    }

    pub fn is_done(&self) -> bool {
        matches!(self, Self::Done(_))
    }

    pub fn into_result(self) -> Result<T, P> {
        match self {
            Self::Done(result) => Ok(result),
            Self::NotYet(standing) => Err(standing),
        }
    }
}

impl<T> Attempt<T, T> {
    pub fn done_if(is_done: bool, standing: T) -> Self {
        if is_done { Self::Done(standing) } else { Self::NotYet(standing) }
    }

    /// For a caller that can tell from the value whether the wait gave up.
    pub fn latest(self) -> T {
        let (Self::Done(standing) | Self::NotYet(standing)) = self;
        standing
    }
}

impl<T> From<Option<T>> for Attempt<T, ()> {
    fn from(result: Option<T>) -> Self {
        result.map_or(Self::NotYet(()), Self::Done)
    }
}

/// How long to go on trying.
#[derive(Clone)]
pub enum Limit {
    Deadline,
    /// This may lie beyond a short timeout, since it is a part of the call's first try.
    At(Instant),
    /// Until then, and on to the deadline for as long as the window's app is busy.
    WhileBusy(Instant, WindowInfo),
}

impl Limit {
    pub fn after(time: Duration) -> Self {
        Self::At(Instant::now() + time)
    }

    /// For a tree that lags behind its app by `usual`, and by more on a busy machine.
    pub fn lag(usual: Duration, window: &WindowInfo) -> Self {
        Self::WhileBusy(Instant::now() + usual, window.clone())
    }
}

/// Tells when something may have changed. Make it before looking, so that no change is missed.
pub struct Watch(watch::Receiver<()>);

impl Watch {
    /// False if `end` came first.
    pub async fn changed_before(&mut self, end: Instant) -> bool {
        let has_changed = timeout_at(end, self.0.changed()).await.is_ok();
        has_changed && Instant::now() < end
    }
}

/// A call's way to wait.
#[derive(Clone, Copy)]
pub struct Clock<'a> {
    pub budget: &'a Budget,
    changes: &'a ChangeSignal,
    processes: &'a dyn Processes,
    poll_gap: Duration,
}

impl<'a> Clock<'a> {
    pub fn new(
        budget: &'a Budget,
        changes: &'a ChangeSignal,
        processes: &'a dyn Processes,
        poll_gap: Duration,
    ) -> Self {
        Self { budget, changes, processes, poll_gap }
    }

    pub fn watch(&self) -> Watch {
        Watch(self.changes.subscribe())
    }

    /// When to look again, if no change is announced before.
    pub fn next_poll(&self) -> Instant {
        Instant::now() + self.poll_gap
    }

    /// For a try that has itself changed something: the next one does not wait for an announcement.
    pub fn retry_at_once(&self) {
        self.changes.announce();
    }

    /// Tries until `attempt` is done, whenever something may have changed.
    pub async fn retry<T, P>(
        &self,
        limit: Limit,
        attempt: impl AsyncFnMut() -> Result<Attempt<T, P>>,
    ) -> Result<Attempt<T, P>> {
        self.retry_by(|_| limit.clone(), attempt).await
    }

    /// Like [`Self::retry`], with a limit that depends on how things stand.
    pub async fn retry_by<T, P>(
        &self,
        limit_of: impl Fn(&P) -> Limit,
        mut attempt: impl AsyncFnMut() -> Result<Attempt<T, P>>,
    ) -> Result<Attempt<T, P>> {
        let (began, mut watch) = (Instant::now(), self.watch());
        let (mut slowest, mut not_before) = (Duration::ZERO, began);
        let mut earlier: Option<(P, Instant)> = None;
        loop {
            let (try_began, trying) = (Instant::now(), Box::pin(attempt()));
            let outcome = if earlier.is_some() { self.budget.repeating(slowest, trying).await } else { trying.await };
            slowest = slowest.max(try_began.elapsed());
            // A try that the time cut short tells nothing, so a finding from the second half of the wait stands.
            let late = earlier.take().filter(|(_, at)| *at - began >= at.elapsed());
            let standing = match (outcome, late) {
                (Ok(Attempt::Done(result)), _) => return Ok(Attempt::Done(result)),
                (Err(cut), Some((late, _))) if cut.code == Code::Timeout => return Ok(Attempt::NotYet(late)),
                (Ok(_), Some((late, _))) if self.budget.has_passed(Stage::WrapUp) => return Ok(Attempt::NotYet(late)),
                (Ok(Attempt::NotYet(standing)), _) => standing,
                (Err(error), _) => return Err(error),
            };
            let (found_at, end) = (Instant::now(), self.end_of(limit_of(&standing)));
            if end <= found_at {
                return Ok(Attempt::NotYet(standing));
            }
            watch.changed_before(end.min(self.next_poll())).await;
            if not_before > Instant::now() {
                tokio::time::sleep_until(not_before).await;
            }
            if self.budget.has_passed(Stage::WrapUp) {
                return Ok(Attempt::NotYet(standing));
            }
            watch.0.mark_unchanged();
            (not_before, earlier) = (Instant::now() + RETRY_GAP, Some((standing, found_at)));
        }
    }

    fn end_of(&self, limit: Limit) -> Instant {
        let end = match limit {
            Limit::WhileBusy(usual, window) if usual <= Instant::now() && self.processes.is_app_busy(&window) => {
                self.budget.at(Stage::Deadline)
            }
            Limit::At(end) | Limit::WhileBusy(end, _) => end,
            Limit::Deadline => self.budget.at(Stage::Deadline),
        };
        end.min(self.budget.at(Stage::WrapUp))
    }

    /// Ends a long run of input whose time is up. `done` says how far it got.
    pub(crate) fn check_time(&self, done: &str) -> Result<()> {
        if !self.budget.has_passed(Stage::WrapUp) {
            return Ok(());
        }
        let message = format!("the time ran out after {done}");
        Err(Error::new(Code::Timeout, message, "Look at what arrived, and send the rest with a longer timeout_ms."))
    }
}

/// `None` if `work` takes longer than `time`.
pub async fn within<T>(time: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::time::timeout(time, work).await.ok()
}

/// Only for what no event marks the end of. With a reason, the debug log names the sleep.
pub async fn sleep_until(end: Instant, why: Option<&str>) {
    if end > Instant::now() {
        why.inspect(|why| tracing::debug!("waiting {:?} {why}", end - Instant::now()));
        tokio::time::sleep_until(end).await;
    }
}
