//! Waiting until an app has finished reacting.

use std::time::Duration;

use aquarium_compositor::DamageMark;
use aquarium_protocols::{Result, window::WindowInfo};
use tokio::time::{Instant, timeout_at};

use super::Driver;
use crate::base::processes;

/// A little more than a frame: an app that is going to draw again has done so by then.
pub(super) const QUIET: Duration = Duration::from_millis(20);
const BUSY_CHECK: Duration = Duration::from_millis(4);
/// An app that goes on drawing or computing is not waited for beyond this.
const LONGEST: Duration = Duration::from_millis(1000);
/// A browser holds changes of position back for up to half a second, and sends no event when it lets them go.
const PAGE_LAG: Duration = Duration::from_millis(700);

impl Driver<'_> {
    /// Returns when the app has stopped reacting, and its tree shows the result. The input has arrived by now, so an
    /// app that goes quiet here does not turn the action into a failure.
    pub async fn settle(&self, window: Option<&WindowInfo>) {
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
        if let Some(window) = window {
            // Keys and links scroll pages too. Little else redraws so much of a window.
            let redrawn = self.look(move |desktop| desktop.activity_since(&mark).redrawn).await;
            if redrawn.ok().flatten().is_some_and(|redrawn| redrawn.area() * 2 > window.bounds.area()) {
                self.note_scroll();
            }
            self.catch_up(window).await;
        }
        self.engine.reader.forget_trees();
    }

    /// Until nothing has been drawn for a frame, apart from what was already restless; no new window has yet to draw;
    /// and the app's processes are asleep.
    async fn until_quiet(&self, window: Option<&WindowInfo>, mark: &DamageMark, windows_made: u32) -> Result<()> {
        let (began, mut changes) = (Instant::now(), self.engine.changes.subscribe());
        let mut quiet_at = began + QUIET;
        let mut answered = window.map(|window| window.id);
        let x_servers = if window.is_some_and(|window| window.x11) { processes::x_servers() } else { Vec::new() };
        loop {
            while timeout_at(quiet_at, changes.changed()).await.is_ok() && Instant::now() < quiet_at {
                self.engine.screen.post(|desktop| desktop.hurry());
            }
            let mark = mark.clone();
            let (activity, focused, is_opening) = self
                .look(move |it| (it.activity_since(&mark), it.focused_window(), it.has_window_on_its_way(windows_made)))
                .await?;
            let drawn_until = activity.last_change.map_or(began, Instant::from_std) + QUIET;
            let is_computing = || {
                let apps = [window, focused.as_ref()].into_iter().flatten().filter_map(|window| window.pid);
                apps.flat_map(processes::with_helpers).chain(x_servers.iter().copied()).any(processes::is_busy)
            };
            if drawn_until > Instant::now() {
                quiet_at = drawn_until;
            } else if let Some(newcomer) = focused.as_ref().filter(|it| Some(it.id) != answered && !it.excluded) {
                // A window that has just got the focus may still be filling in.
                self.round_trip(newcomer).await?;
                answered = Some(newcomer.id);
            } else if is_opening || (!activity.is_restless && is_computing()) {
                quiet_at = Instant::now() + BUSY_CHECK;
            } else {
                return Ok(());
            }
        }
    }

    /// Input has gone out that may have scrolled a page.
    pub fn note_scroll(&self) {
        self.engine.last_scroll.set(Some(Instant::now()));
    }

    /// A browser's tree follows a scroll late, and one scroll box at a time. Until then an element's bounds are those
    /// of another. Returns whether the trees that were read before this call are out of date.
    pub(super) async fn await_page_positions(&self) -> bool {
        let Some(scrolled_at) = self.engine.last_scroll.get() else { return false };
        let lag = self.sleep_until(scrolled_at + PAGE_LAG, "for the page's positions to follow its scrolling");
        self.deadline.allowing_for(lag).await;
        if self.engine.last_scroll.get() == Some(scrolled_at) {
            self.engine.last_scroll.set(None);
        }
        self.engine.reader.forget_trees();
        true
    }
}
