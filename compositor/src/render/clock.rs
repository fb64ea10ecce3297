//! The frame clock. It ticks only after an app has committed, so an idle desktop never wakes.
//!
//! Every surface gets its callbacks, covered or not: a covered window can still be pictured, and
//! no app's pace may depend on whether someone watches.

use std::time::{Duration, Instant};

use smithay::{
    reexports::{
        calloop::timer::{TimeoutAction, Timer},
        wayland_server::{Resource, protocol::wl_surface::WlSurface},
    },
    utils::{Clock, Monotonic},
    wayland::compositor::{SurfaceAttributes, with_states},
};

use crate::Desktop;

const FRAME: Duration = Duration::from_micros(16_667);
const HURRIED_FRAME: Duration = Duration::from_millis(4);
const HURRY: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct FrameClock {
    /// The surfaces that committed since the last tick. A tick is due whenever there are any.
    waiting: Vec<WlSurface>,
    last_tick: Option<Instant>,
    hurried_until: Option<Instant>,
}

impl Desktop {
    /// Lets apps draw faster for a moment, because an action waits for them.
    pub fn hurry(&mut self) {
        self.clock.hurried_until = Some(Instant::now() + HURRY);
    }

    /// Whether an app has yet to be told that it may draw again.
    pub fn owes_a_frame(&self) -> bool {
        !self.clock.waiting.is_empty()
    }

    pub(crate) fn schedule_frame(&mut self, surface: &WlSurface) {
        if self.clock.waiting.is_empty() {
            let now = Instant::now();
            let frame = if self.clock.hurried_until.is_some_and(|until| now < until) { HURRIED_FRAME } else { FRAME };
            let due = Timer::from_deadline(self.clock.last_tick.map_or(now, |last| last + frame));
            let inserted = self.event_loop.insert_source(due, |_, (), desktop| {
                desktop.clock.tick();
                TimeoutAction::Drop
            });
            if inserted.is_err() {
                return;
            }
        }
        if !self.clock.waiting.contains(surface) {
            self.clock.waiting.push(surface.clone());
        }
    }
}

impl FrameClock {
    fn tick(&mut self) {
        self.last_tick = Some(Instant::now());
        let time = Clock::<Monotonic>::new().now().as_millis();
        for surface in self.waiting.drain(..).filter(Resource::is_alive) {
            with_states(&surface, |states| {
                for callback in states.cached_state.get::<SurfaceAttributes>().current().frame_callbacks.drain(..) {
                    callback.done(time);
                }
            });
        }
    }
}
