//! Time. A call has one [`Budget`], tries things again in one loop, [`Clock::retry`], and takes every length of time
//! from [`durations`]. No other module sleeps or sets a timer.
#![allow(clippy::disallowed_methods)]

mod budget;
mod clock;
pub mod durations;

pub use budget::{Budget, Stage};
pub use clock::{Attempt, Clock, Limit, Watch, sleep_until, within};
