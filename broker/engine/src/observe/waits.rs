//! Waiting for something to show.

use std::rc::Rc;

use aquarium_elements::{Reach, Tree};
use aquarium_protocols::{Code, Error, Result, window::WindowInfo};
use tokio::time::Instant;

use super::{Desktop, Trees};
use crate::time::{
    self, Attempt, Limit, Stage,
    durations::{GLANCE_GAP, RETRY_GAP, STILL},
};

pub struct Waits<'a> {
    desktop: Rc<Desktop<'a>>,
    trees: Rc<Trees<'a>>,
}

impl<'a> Waits<'a> {
    pub(super) fn new(desktop: &Rc<Desktop<'a>>, trees: &Rc<Trees<'a>>) -> Self {
        Self { desktop: desktop.clone(), trees: trees.clone() }
    }

    /// Tries until the deadline, and then fails with the reason that the last try gave.
    pub async fn until<T>(&self, mut attempt: impl AsyncFnMut() -> Result<Attempt<T>>) -> Result<T> {
        let (clock, began) = (self.desktop.clock, Instant::now());
        let attempt = async || {
            let reason = match attempt().await? {
                Attempt::Done(result) => return Ok(Attempt::Done(result)),
                Attempt::NotYet(reason) => reason,
            };
            tracing::debug!("waiting, because {}", reason.message.lines().next().unwrap_or_default());
            // What is missing may come at any time. One match too many goes only while an app is changing its view.
            if reason.code != Code::AmbiguousTarget || clock.budget.is_given() {
                return Ok(Attempt::NotYet((reason, Limit::Deadline)));
            }
            let still_at = self.still_at(began).await?.min(clock.budget.at(Stage::Deadline));
            let front = self.desktop.state().await?.focused;
            Ok(Attempt::NotYet((reason, front.map_or(Limit::At(still_at), |it| Limit::WhileBusy(still_at, it)))))
        };
        clock.retry_by(|(_, limit)| limit.clone(), attempt).await?.into_result().map_err(|(reason, _)| reason)
    }

    /// When the screen will have been still for long enough, if nothing more is drawn.
    async fn still_at(&self, began: Instant) -> Result<Instant> {
        Ok(self.desktop.last_redrawn(self.desktop.screen().area).await?.unwrap_or(began).max(began) + STILL)
    }

    pub async fn for_stillness(&self) -> Result<()> {
        let (clock, began) = (self.desktop.clock, Instant::now());
        let attempt = async || self.still_at(began).await.map(|at| Attempt::done_if(at <= Instant::now(), at));
        let soon = || Instant::now() + RETRY_GAP;
        let limit = |still_at: &Instant| Limit::At(soon().max(*still_at).min(clock.budget.at(Stage::Deadline)));
        if clock.retry_by(limit, attempt).await?.is_done() {
            return Ok(());
        }
        let message = format!("after {} ms, the screen is still being redrawn", clock.budget.timeout().as_millis());
        Err(Error::new(Code::Timeout, message, "Wait for an element or a text instead."))
    }

    /// Reading all of a long page takes seconds, in which what is wanted may come into view. That ends the reading.
    pub async fn unless_it_comes_into_view(
        &self,
        window: &WindowInfo,
        reading: impl Future<Output = Result<Rc<Tree>>>,
        is_enough: impl Fn(&Rc<Tree>) -> bool,
    ) -> Result<Rc<Tree>> {
        let (clock, mut watch) = (self.desktop.clock, self.desktop.clock.watch());
        let glancing = async {
            loop {
                time::sleep_until(Instant::now() + GLANCE_GAP, None).await;
                if watch.changed_before(clock.budget.at(Stage::Backstop)).await
                    && let Some(tree) = self.trees.read(window.id, Reach::InView).await.ok()?.filter(&is_enough)
                {
                    return Some(tree);
                }
            }
        };
        tokio::select! {
            biased;
            whole = Box::pin(reading) => whole,
            Some(in_view) = Box::pin(glancing) => Ok(in_view),
        }
    }
}
