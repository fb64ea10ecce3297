//! How much time a call has left.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    future::poll_fn,
    pin::pin,
    task::Poll,
    time::Duration,
};

use aquarium_protocols::limits::MAX_TIMEOUT_MS;
use tokio::time::Instant;

/// A step that is under way at the deadline gets this long to finish.
const GRACE: Duration = Duration::from_secs(1);
/// However short its timeout, a call gets this long for its first try.
const LEAST: Duration = Duration::from_secs(3);
/// A step that takes longer than this has been held up by other work.
const USUAL_STEP: Duration = Duration::from_millis(100);
/// An app that is always at work would otherwise make each refusal take the longest timeout.
const LONGEST_HOLD_UP: Duration = Duration::from_secs(15);

pub struct Deadline {
    pub timeout: Duration,
    /// The caller chose the timeout.
    pub is_given: bool,
    /// Moves forward by the time that does not count.
    start: Cell<Instant>,
    is_paused: Cell<bool>,
    /// How much has been given back by [`Self::allowing_for`] and [`Self::renew`].
    allowed: Cell<Duration>,
    /// How much [`Self::allow_for_hold_up`] has counted.
    held_up: Cell<Duration>,
    /// The longest try so far at each piece of work.
    done: RefCell<HashMap<String, Duration>>,
}

impl Deadline {
    pub fn new(timeout: Duration, is_given: bool) -> Self {
        Self {
            timeout,
            is_given,
            start: Cell::new(Instant::now()),
            is_paused: Cell::new(false),
            allowed: Cell::default(),
            held_up: Cell::default(),
            done: RefCell::default(),
        }
    }

    /// After this, nothing is waited for or tried again.
    pub fn at(&self) -> Instant {
        self.start.get() + self.timeout
    }

    /// At this, whatever is still under way is given up.
    pub fn cutoff(&self) -> Instant {
        self.start.get() + LEAST.max(self.timeout + GRACE)
    }

    pub fn has_passed(&self) -> bool {
        Instant::now() >= self.at()
    }

    /// Counts time that the call spent before it got here, if the caller chose the timeout.
    pub fn count_queued(&self, time: Duration) {
        if self.is_given {
            self.start.update(|start| start.checked_sub(time).unwrap_or(start));
        }
    }

    /// Runs work whose time does not count, such as waiting for the person. It has to bound itself.
    pub async fn excluding<T>(&self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        self.is_paused.set(true);
        let _resume = scopeguard::guard((), |()| {
            self.is_paused.set(false);
            self.start.update(|start| start + began.elapsed());
        });
        work.await
    }

    /// Runs work that grows with the task, such as reading a long list, and gives its time back.
    pub async fn allowing_for<T>(&self, wait: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let outcome = wait.await;
        self.give_back(began.elapsed());
        outcome
    }

    /// Like [`Self::allowing_for`], for one of a call's tries at this work. The others are retries.
    pub async fn allowing_once<T>(&self, name: &str, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let outcome = work.await;
        self.allow_once(name, began.elapsed());
        outcome
    }

    /// Notes how long a try has taken so far. The longest is given back, since the first may have met an empty window.
    pub fn allow_once(&self, name: &str, time: Duration) {
        let mut done = self.done.borrow_mut();
        let longest = done.entry(name.into()).or_default();
        self.give_back(time.saturating_sub(*longest));
        *longest = time.max(*longest);
    }

    /// Gives back what a quick step has taken beyond the usual, since the app or the machine had other work to do.
    pub fn allow_for_hold_up(&self, step: Duration) {
        let time = step.saturating_sub(USUAL_STEP).min(LONGEST_HOLD_UP - self.held_up.get());
        self.held_up.update(|so_far| so_far + time);
        self.give_back(time);
    }

    /// Says whether the call has not done this work yet, and notes that it now has.
    pub fn is_first(&self, name: &str) -> bool {
        self.done.borrow_mut().insert(name.into(), Duration::ZERO).is_none()
    }

    /// Starts the timeout again, because the call has got a step further.
    pub fn renew(&self) {
        self.give_back(Duration::MAX);
    }

    /// Only where the caller has left the timeout to Aquarium, and only up to the longest timeout that there is.
    fn give_back(&self, time: Duration) {
        if !self.is_given {
            let room = Duration::from_millis(MAX_TIMEOUT_MS).saturating_sub(self.timeout + self.allowed.get());
            let time = time.min(self.start.get().elapsed()).min(room);
            self.allowed.update(|allowed| allowed + time);
            self.start.update(|start| start + time);
        }
    }

    /// `None` if `work` is still running at the moment that `end` gives, which may move meanwhile.
    pub async fn limit<T>(&self, end: impl Fn(&Self) -> Instant, work: impl Future<Output = T>) -> Option<T> {
        let mut work = pin!(work);
        let mut timer = pin!(tokio::time::sleep_until(end(self)));
        poll_fn(|context| {
            if let Poll::Ready(outcome) = work.as_mut().poll(context) {
                return Poll::Ready(Some(outcome));
            }
            if self.is_paused.get() {
                return Poll::Pending;
            }
            if timer.deadline() != end(self) {
                timer.as_mut().reset(end(self));
            }
            timer.as_mut().poll(context).map(|()| None)
        })
        .await
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn the_persons_time_does_not_count_and_the_rest_does() {
        let (deadline, began) = (Deadline::new(Duration::from_secs(5), true), Instant::now());
        let work = async {
            deadline.excluding(advance(Duration::from_secs(30))).await;
            deadline.allowing_for(advance(Duration::from_secs(2))).await;
            std::future::pending::<()>().await;
        };
        assert_eq!(deadline.limit(Deadline::cutoff, work).await, None);
        assert_eq!(began.elapsed().as_secs(), 36);
    }

    #[tokio::test(start_paused = true)]
    async fn the_longest_try_does_not_count_whenever_it_comes() {
        for tries in [[4, 1, 1], [1, 1, 4], [1, 4, 1]] {
            let deadline = Deadline::new(Duration::from_secs(5), false);
            for seconds in tries {
                deadline.allowing_once("read", advance(Duration::from_secs(seconds))).await;
            }
            assert_eq!(deadline.at() - Instant::now(), Duration::from_secs(3), "{tries:?}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn slow_steps_stretch_a_default_timeout_and_only_so_far() {
        for (is_given, step, seconds) in [(false, 50, 5), (false, 200, 10), (false, 500, 20), (true, 500, 5)] {
            let (deadline, began) = (Deadline::new(Duration::from_secs(5), is_given), Instant::now());
            while !deadline.has_passed() {
                advance(Duration::from_millis(step)).await;
                deadline.allow_for_hold_up(Duration::from_millis(step));
            }
            assert_eq!(began.elapsed().as_secs(), seconds, "steps of {step} ms");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn each_step_renews_a_default_timeout_up_to_the_longest() {
        for (is_given, seconds) in [(false, 51), (true, 6)] {
            let (deadline, began) = (Deadline::new(Duration::from_secs(5), is_given), Instant::now());
            let steps = async {
                loop {
                    tokio::time::sleep(Duration::from_secs(4)).await;
                    deadline.renew();
                }
            };
            deadline.limit(Deadline::cutoff, steps).await;
            assert_eq!(began.elapsed().as_secs(), seconds);
        }
    }
}
