//! Acting on apps: finding the target, sending input, and knowing that it arrived.

pub mod aim;
mod changes;
pub mod focus;
mod input;
pub mod keyboard;
pub mod pointer;
mod reveal;
mod settle;
pub mod target;
mod watch;
pub mod windows;

pub use changes::{Baseline, report};
pub use input::{Input, unresponsive};
pub use pointer::LastClick;
pub use reveal::reveal;
pub use settle::settle;
pub use watch::{Attempt, Watch, until};

struct OnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        if let Some(clean_up) = self.0.take() {
            clean_up();
        }
    }
}

/// Runs `clean_up` however the scope is left: a call can be cancelled at any `await`.
pub fn on_drop(clean_up: impl FnOnce()) -> impl Sized {
    OnDrop(Some(clean_up))
}
