//! The one wait loop.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{Reach, Tree};
use aquarium_protocols::{Code, Error, Result, window::WindowInfo};
use tokio::{
    sync::watch,
    time::{Instant, Interval, MissedTickBehavior, interval, interval_at, timeout, timeout_at},
};

use super::{Driver, look::WRAP_UP};
use crate::base::{Deadline, activity};

/// A busy app signals changes all the time, and is not helped by being asked as often.
const LEAST_GAP: Duration = Duration::from_millis(8);
/// Some toolkits change a tree with neither an event nor a redraw.
const LONGEST_GAP: Duration = Duration::from_millis(250);
/// The person's own apps tell us of no change at all.
const GAP_ON_HOST: Duration = Duration::from_millis(100);
/// An app that has drawn nothing for this long is not in the middle of a change.
const IDLE: Duration = Duration::from_millis(250);
/// Between two looks at what is in view, a look at everything gets this long to itself.
const GLANCE_GAP: Duration = Duration::from_millis(50);

/// Says when it is worth looking again.
pub struct Watch<'a> {
    deadline: &'a Deadline,
    changes: watch::Receiver<()>,
    pace: Interval,
    longest_gap: Duration,
}

impl Watch<'_> {
    /// False once the call's time is up.
    pub async fn next(&mut self) -> bool {
        self.next_before(self.deadline.at()).await
    }

    /// For a tree that lags behind its app. On a busy machine that takes longer than `usually_by`, so the wait goes on
    /// while the app still works.
    pub async fn next_while_lagging(&mut self, usually_by: Instant, window: &WindowInfo) -> bool {
        let is_busy = || window.pid.into_iter().flat_map(activity::with_helpers).any(activity::is_busy);
        self.next_before(usually_by).await || (is_busy() && self.next().await)
    }

    pub async fn next_before(&mut self, end: Instant) -> bool {
        // Leaves time for one more look before the call is cut off.
        let end = end.min(self.deadline.cutoff() - 3 * LONGEST_GAP);
        if Instant::now() >= end {
            return false;
        }
        let _ = timeout_at(end, self.change()).await;
        self.pace.tick().await;
        self.changes.mark_unchanged();
        true
    }

    /// Returns when something may have changed, whatever time the call has left.
    pub async fn change(&mut self) {
        let _ = timeout(self.longest_gap, self.changes.changed()).await;
    }
}

pub enum Attempt<T> {
    Done(T),
    /// With what to answer if time runs out.
    NotYet(Error),
}

impl Driver<'_> {
    /// Make it before looking, so that nothing that happens meanwhile is missed.
    pub fn watch(&self) -> Watch<'_> {
        let mut pace = interval(LEAST_GAP);
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let longest_gap = if self.is_on_host() { GAP_ON_HOST } else { LONGEST_GAP };
        Watch { deadline: self.deadline, changes: self.engine.changes.subscribe(), pace, longest_gap }
    }

    pub async fn until<T>(&self, mut attempt: impl AsyncFnMut() -> Result<Attempt<T>>) -> Result<T> {
        let (mut watch, began) = (self.watch(), Instant::now());
        // A try that is cut off tells nothing, so a reason that was found late in the wait stands.
        let mut late_reason = None;
        loop {
            match attempt().await.map_err(|cut| late_reason.take_if(|_| cut.code == Code::Timeout).unwrap_or(cut))? {
                Attempt::Done(result) => return Ok(result),
                Attempt::NotYet(error) => {
                    let was_cut =
                        error.code == Code::ElementNotFound && Instant::now() > self.deadline.cutoff() - WRAP_UP;
                    let error = late_reason.take_if(|_| was_cut).unwrap_or(error);
                    let is_late = Instant::now() + self.deadline.timeout / 2 >= self.deadline.at();
                    tracing::debug!("waiting, because {}", error.message.lines().next().unwrap_or_default());
                    let may_change = match error.code {
                        Code::AmbiguousTarget if !self.deadline.is_given => {
                            self.next_unless_idle(&mut watch, began).await?
                        }
                        _ => watch.next().await,
                    };
                    if !may_change {
                        return Err(error);
                    }
                    late_reason = is_late.then_some(error);
                }
            }
        }
    }

    /// What is not there yet may come at any time. One match too many goes only while an app is changing its view.
    async fn next_unless_idle(&self, watch: &mut Watch<'_>, began: Instant) -> Result<bool> {
        if self.is_on_host() {
            return Ok(watch.next_before((began + IDLE).min(self.deadline.at())).await);
        }
        let area = self.engine.area;
        let (drawn, front) = self.look(move |desktop| (desktop.last_redrawn(area), desktop.focused_window())).await?;
        let idle_at = (drawn.map_or(began, Instant::from_std).max(began) + IDLE).min(self.deadline.at());
        Ok(match &front {
            Some(front) => watch.next_while_lagging(idle_at, front).await,
            None => watch.next_before(idle_at).await,
        })
    }

    /// A look at all of a long page takes seconds, in which what is wanted may come into view. That ends it.
    pub async fn unless_it_comes_into_view(
        &self,
        window: &WindowInfo,
        looking: impl Future<Output = Result<Rc<Tree>>>,
        is_enough: impl Fn(&Rc<Tree>) -> bool,
    ) -> Result<Rc<Tree>> {
        let mut changes = self.engine.changes.subscribe();
        let coming = async {
            let mut pace = interval_at(Instant::now() + GLANCE_GAP, GLANCE_GAP);
            loop {
                pace.tick().await;
                changes.changed().await.ok()?;
                if let Some(tree) = self.tree(window.id, Reach::InView).await.ok()?.filter(&is_enough) {
                    return Some(tree);
                }
                pace.reset();
            }
        };
        tokio::select! {
            biased;
            whole = Box::pin(looking) => whole,
            Some(in_view) = Box::pin(coming) => Ok(in_view),
        }
    }

    /// Only for what an app defines by time alone, such as the gap that keeps two clicks apart. No event marks its end.
    pub(super) async fn sleep_until(&self, end: Instant, why: &str) {
        if end > Instant::now() {
            tracing::debug!("waiting {:?} {why}", end - Instant::now());
            tokio::time::sleep_until(end).await;
        }
    }
}
