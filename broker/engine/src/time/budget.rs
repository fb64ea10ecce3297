//! How much time a call has left.
//!
//! A timeout that the caller gave is fixed. A default one starts again whenever the call makes progress, for up to
//! [`MAX_TIMEOUT_MS`] in all. The person's time counts against neither.

use std::{cell::Cell, future::poll_fn, pin::pin, task::Poll, time::Duration};

use aquarium_protocols::limits::MAX_TIMEOUT_MS;
use tokio::time::Instant;

use super::durations::{BACKSTOP, FIRST_TRY, GRACE, NEW_WORK, WRAP_UP};

/// The moments at which a call that makes no progress winds down, in their order.
#[derive(Clone, Copy, Debug)]
pub enum Stage {
    /// Nothing more is waited for or tried again.
    Deadline,
    /// Long work stops, and answers with what it has.
    WrapUp,
    /// A question that is still unanswered is given up.
    Cutoff,
    /// The call is dropped, whatever it is doing.
    Backstop,
}

pub struct Budget {
    timeout: Duration,
    is_given: bool,
    /// When the timeout last started.
    start: Cell<Instant>,
    /// Progress moves the start no further than this.
    latest_start: Cell<Instant>,
    paused_at: Cell<Option<Instant>>,
    /// Until then, the call only repeats an earlier try.
    repeats_until: Cell<Option<Instant>>,
}

impl Budget {
    /// For a timeout that the caller chose. The call has already waited for `queued` of it.
    pub fn given(timeout: Duration, queued: Duration) -> Self {
        let start = Instant::now().checked_sub(queued).unwrap_or_else(Instant::now);
        let (paused_at, repeats_until) = Default::default();
        Self { timeout, is_given: true, start: start.into(), latest_start: start.into(), paused_at, repeats_until }
    }

    pub fn by_default(timeout: Duration) -> Self {
        let latest_start = Instant::now() + Duration::from_millis(MAX_TIMEOUT_MS).saturating_sub(timeout);
        Self { is_given: false, latest_start: latest_start.into(), ..Self::given(timeout, Duration::ZERO) }
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub fn is_given(&self) -> bool {
        self.is_given
    }

    /// The time that has counted since the timeout last started.
    pub fn spent(&self) -> Duration {
        self.paused_at.get().unwrap_or_else(Instant::now) - self.start.get()
    }

    pub fn at(&self, stage: Stage) -> Instant {
        let cutoff = FIRST_TRY.max(self.timeout + GRACE);
        let after_start = match stage {
            Stage::Deadline => self.timeout,
            Stage::WrapUp => cutoff - WRAP_UP,
            Stage::Cutoff => cutoff,
            Stage::Backstop => cutoff + BACKSTOP,
        };
        self.start.get() + self.paused_at.get().map_or(Duration::ZERO, |at| at.elapsed()) + after_start
    }

    pub fn has_passed(&self, stage: Stage) -> bool {
        self.at(stage) <= Instant::now()
    }

    /// Input has been sent, or the call has got a step further in another way.
    pub fn progress(&self) {
        if self.paused_at.get().is_none() {
            self.start.set(Instant::now().min(self.latest_start.get()));
        }
    }

    /// An app has answered, or a view has scrolled. That is progress, unless an earlier try did the same.
    pub fn progress_if_new(&self) {
        if self.repeats_until.get().is_none_or(|until| Instant::now() > until) {
            self.progress();
        }
    }

    /// Runs a try that repeats earlier ones, of which the slowest took `slowest`.
    pub(super) async fn repeating<T>(&self, slowest: Duration, work: impl Future<Output = T>) -> T {
        let outer = self.repeats_until.get();
        self.repeats_until.set(outer.max(Some(Instant::now() + slowest + NEW_WORK)));
        scopeguard::defer!(self.repeats_until.set(outer));
        work.await
    }

    /// Runs work whose time does not count, such as waiting for the person. The work has to bound itself.
    pub async fn excluding<T>(&self, work: impl Future<Output = T>) -> T {
        if self.paused_at.get().is_some() {
            return work.await;
        }
        let began = Instant::now();
        self.paused_at.set(Some(began));
        scopeguard::defer! {
            let pause = began.elapsed();
            self.paused_at.set(None);
            self.start.update(|start| start + pause);
            self.latest_start.update(|start| start + pause);
        }
        work.await
    }

    /// `None` if `work` is still running at `stage`, which may move meanwhile.
    pub async fn limit<T>(&self, stage: Stage, work: impl Future<Output = T>) -> Option<T> {
        self.limit_after(Duration::ZERO, stage, work).await
    }

    /// The same, but `work` gets at least `least`.
    pub(crate) async fn limit_after<T>(
        &self,
        least: Duration,
        stage: Stage,
        work: impl Future<Output = T>,
    ) -> Option<T> {
        let earliest = Instant::now() + least;
        let end = || self.at(stage).max(earliest);
        let (mut work, mut timer) = (pin!(work), pin!(tokio::time::sleep_until(end())));
        poll_fn(|context| {
            if let Poll::Ready(outcome) = work.as_mut().poll(context) {
                return Poll::Ready(Some(outcome));
            }
            if self.paused_at.get().is_some() {
                return Poll::Pending;
            }
            if timer.deadline() != end() {
                timer.as_mut().reset(end());
            }
            timer.as_mut().poll(context).map(|()| None)
        })
        .await
    }
}
