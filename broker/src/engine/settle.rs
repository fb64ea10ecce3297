//! Waiting until an app has finished reacting.

use std::time::Duration;

use aquarium_compositor::{Compositor, DamageMark, Desktop};
use aquarium_protocols::{Result, window::WindowInfo};
use tokio::time::{Instant, interval, timeout_at};

use super::{Driver, pages::PAGE_FRAME};
use crate::base::{
    activity::{self, Lull},
    processes,
};

/// A little more than a frame: an app that is going to draw again has done so by then.
pub(super) const QUIET: Duration = Duration::from_millis(20);
const LULL_CHECK: Duration = Duration::from_millis(1);
const BUSY_CHECK: Duration = Duration::from_millis(4);
/// An app that goes on drawing or computing is not waited for beyond this.
const LONGEST: Duration = Duration::from_millis(1000);

#[derive(PartialEq)]
enum Quiet {
    Drawn,
    /// The window shows a page, whose tree has followed too.
    Described,
}

/// An X11 app's frames wait in another process, whose timers cannot be told.
fn lull_of(window: &WindowInfo) -> Option<Lull> {
    let lull = window.pid.filter(|_| !window.x11).and_then(Lull::now);
    lull.filter(|_| !activity::is_own_thread_busy(Compositor::THREAD_NAME))
}

/// The app has run since its last drawing, so a timer that is this far off could not end the quiet.
fn cannot_draw(lull: Option<Lull>, owes_a_frame: bool) -> bool {
    lull.is_some_and(|lull| lull.next_timer > QUIET && !owes_a_frame && lull.has_lasted())
}

impl Driver<'_> {
    /// Returns after the next frame, or as soon as it is plain that none is coming.
    pub(super) async fn await_next_frame(&self, window: &WindowInfo) -> Result<()> {
        let (end, frames) = (Instant::now() + QUIET, self.look(Desktop::frame_count).await?);
        self.round_trip(window).await?;
        let mut checks = interval(LULL_CHECK);
        while Instant::now() < end {
            checks.tick().await;
            let lull = lull_of(window);
            let (count, owes_a_frame) = self.look(|it| (it.frame_count(), it.owes_a_frame())).await?;
            if count != frames || cannot_draw(lull, owes_a_frame) {
                break;
            }
        }
        Ok(())
    }

    /// Returns when the app has stopped reacting, and its tree shows the result. The input has arrived by now, so an
    /// app that goes quiet here does not turn the action into a failure.
    pub async fn settle(&self, window: Option<&WindowInfo>) {
        if self.is_on_host() {
            return Box::pin(self.settle_on_host(window)).await;
        }
        let Some((mark, windows_made)) = self.baseline.borrow().as_ref().map(|it| (it.mark.clone(), it.windows_made))
        else {
            return;
        };
        let began = Instant::now();
        let give_up = (began + LONGEST).min(self.deadline.cutoff() - LONGEST / 2);
        let waited_for = timeout_at(give_up, self.until_quiet(window, &mark, windows_made)).await;
        tracing::debug!(
            "waited {:?} for drawing to end{}",
            began.elapsed(),
            if waited_for.is_err() { ", in vain" } else { "" }
        );
        if let Some(window) = window.filter(|_| waited_for != Ok(Ok(Quiet::Described))) {
            self.catch_up(window).await;
        }
        self.engine.reader.forget_trees();
    }

    /// Until nothing has been drawn for a frame, apart from what was already restless; no new window has yet to draw;
    /// and the app's processes are asleep. That frame is not waited out if nothing is due to run in it.
    async fn until_quiet(&self, window: Option<&WindowInfo>, mark: &DamageMark, windows_made: u32) -> Result<Quiet> {
        let (began, mut changes) = (Instant::now(), self.engine.changes.subscribe());
        let page = window.filter(|window| self.shows_a_page(window));
        // A page is asked to catch up after each frame, so that its tree is ready by the time that it is quiet.
        let (mut quiet_at, mut caught_up) = (if page.is_some() { began } else { began + QUIET }, None);
        let may_lull = window.filter(|window| page.is_none() && !window.x11);
        let mut answered = window.map(|window| window.id);
        let x_servers = if window.is_some_and(|window| window.x11) { processes::x_servers() } else { Vec::new() };
        loop {
            let wake_at = if may_lull.is_some() { quiet_at.min(Instant::now() + LULL_CHECK) } else { quiet_at };
            while timeout_at(wake_at, changes.changed()).await.is_ok() && Instant::now() < wake_at {
                self.engine.screen.post(|desktop| desktop.hurry());
                if page.is_some() {
                    break;
                }
            }
            let lull = may_lull.and_then(lull_of);
            let mark = mark.clone();
            let (activity, focused, is_opening, owes_a_frame) = self
                .look(move |it| {
                    (
                        it.activity_since(&mark),
                        it.focused_window(),
                        it.has_window_on_its_way(windows_made),
                        it.owes_a_frame(),
                    )
                })
                .await?;
            let cannot_draw = cannot_draw(lull, owes_a_frame);
            let drawn_until = activity.last_change.map_or(began, Instant::from_std).max(began) + QUIET;
            let is_computing = || {
                let apps = [window, focused.as_ref()].into_iter().flatten().filter_map(|window| window.pid);
                activity::is_any_busy(
                    &apps.flat_map(activity::with_helpers).chain(x_servers.iter().copied()).collect::<Vec<_>>(),
                )
            };
            let is_behind = caught_up.as_ref().is_none_or(|(at, _)| activity.last_change > Some(*at));
            if let Some(page) = page.filter(|_| is_behind && (!activity.is_restless || drawn_until <= Instant::now())) {
                caught_up = Some((std::time::Instant::now(), self.look(|desktop| desktop.damage_mark()).await?));
                self.nudge(page).await;
                quiet_at = Instant::now() + PAGE_FRAME;
            } else if drawn_until.max(quiet_at) > Instant::now() && !cannot_draw {
                quiet_at = drawn_until.max(quiet_at);
            } else if let Some(newcomer) = focused.as_ref().filter(|it| Some(it.id) != answered && !it.excluded) {
                // A window that has just got the focus may still be filling in.
                self.round_trip(newcomer).await?;
                answered = Some(newcomer.id);
            } else if is_opening || (!activity.is_restless && !cannot_draw && is_computing()) {
                quiet_at = Instant::now() + BUSY_CHECK;
            } else if let Some((page, (_, mark))) = page.zip(caught_up).filter(|_| !is_behind) {
                self.note_described(page.id, mark);
                return Ok(Quiet::Described);
            } else {
                return Ok(Quiet::Drawn);
            }
        }
    }
}
