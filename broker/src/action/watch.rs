//! The one wait loop.

use std::time::Duration;

use aquarium_protocols::{Error, Result, window::WindowInfo};
use tokio::{
    sync::watch,
    time::{Instant, Interval, MissedTickBehavior, interval, timeout_at},
};

use crate::{dispatch::Context, session::processes};

/// A busy app sends news all the time, and is not helped by being asked as often.
const LEAST_GAP: Duration = Duration::from_millis(8);
/// Some toolkits change a tree with neither an event nor a redraw.
const LONGEST_GAP: Duration = Duration::from_millis(250);

pub struct Watch<'a> {
    context: &'a Context<'a>,
    news: watch::Receiver<()>,
    pace: Interval,
}

impl<'a> Watch<'a> {
    /// Make it before looking, so that nothing that happens meanwhile is missed.
    pub fn new(context: &'a Context<'a>) -> Self {
        let mut pace = interval(LEAST_GAP);
        pace.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { context, news: context.session.news.subscribe(), pace }
    }

    /// Waits until it is worth looking again. False once the call's time is up.
    pub async fn next(&mut self) -> bool {
        self.next_before(self.context.deadline()).await
    }

    /// For what is defined by time alone, such as the gap that keeps two clicks apart.
    pub async fn pass_time_until(&mut self, moment: Instant) {
        while self.next_before(moment).await {}
    }

    /// For a tree that lags behind its app. On a busy machine that takes longer, so it goes on while the app still works.
    pub async fn next_while_lagging(&mut self, patience: Instant, window: &WindowInfo) -> bool {
        let is_busy = || window.pid.into_iter().flat_map(processes::with_helpers).any(processes::is_busy);
        self.next_before(patience).await || (is_busy() && self.next().await)
    }

    pub async fn next_before(&mut self, deadline: Instant) -> bool {
        if Instant::now() >= deadline {
            return false;
        }
        let _ = timeout_at(deadline.min(Instant::now() + LONGEST_GAP), self.news.changed()).await;
        self.pace.tick().await;
        self.news.mark_unchanged();
        true
    }
}

pub enum Attempt<T> {
    Done(T),
    /// With what to answer if time runs out.
    NotYet(Error),
}

pub async fn until<T>(context: &Context<'_>, mut attempt: impl AsyncFnMut() -> Result<Attempt<T>>) -> Result<T> {
    let mut watch = Watch::new(context);
    loop {
        match attempt().await? {
            Attempt::Done(result) => return Ok(result),
            Attempt::NotYet(error) if !watch.next().await => return Err(error),
            Attempt::NotYet(_) => {}
        }
    }
}
