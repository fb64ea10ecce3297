//! Waiting until an app has finished reacting.

use aquarium_protocols::{Result, seat::DamageMark, window::WindowInfo};
use tokio::time::Instant;

use super::Reaction;
use crate::{
    ports::{Drawing, IdleMoment, Rest},
    time::{
        self, Attempt, Limit, Stage,
        durations::{BUSY_CHECK, BUTTON_FLASH, COMMAND_LAG, IDLE_CHECK, LONGEST_SETTLE, POLL_GAP, QUIET},
    },
};

#[derive(PartialEq)]
enum Quiet {
    Drawn,
    /// The window shows a page, whose tree has caught up too.
    Synced,
}

impl Reaction<'_> {
    /// Whether no frame can come within [`QUIET`]: nothing has run since `idle`, and the app's next timer is further off.
    fn cannot_draw(&self, idle: Option<IdleMoment>, owes_a_frame: bool) -> bool {
        idle.is_some_and(|idle| {
            idle.next_timer > QUIET && !owes_a_frame && !self.desktop.processes.has_run_since(&idle)
        })
    }

    /// Returns after the next frame, or as soon as it is plain that none is coming.
    pub(crate) async fn await_next_frame(&self, window: &WindowInfo) -> Result<()> {
        let (end, before) = (Instant::now() + QUIET, self.desktop.state().await?.frame_count);
        self.trees.round_trip(window).await?;
        while Instant::now() < end {
            let (checked_at, idle) = (Instant::now(), self.desktop.processes.idle_moment(window));
            let now = self.desktop.state().await?;
            if now.frame_count != before || self.cannot_draw(idle, now.owes_a_frame) {
                break;
            }
            time::sleep_until(checked_at + IDLE_CHECK, None).await;
        }
        Ok(())
    }

    /// Returns once an app that polls its input has had the time to do so. No event tells that it has.
    pub(crate) async fn await_polling(&self, window: &WindowInfo) -> Result<()> {
        if self.trees.round_trip(window).await? {
            time::sleep_until(Instant::now() + POLL_GAP, Some("for an app that polls its input")).await;
        }
        Ok(())
    }

    /// Returns once the short timers have run that an app has started on an input, whose receipt came at `since`.
    pub(crate) async fn await_commands(&self, window: &WindowInfo, since: Instant) -> Result<()> {
        let has_none_due = || self.desktop.processes.idle_moment(window).is_some_and(|it| it.next_timer > COMMAND_LAG);
        if since.elapsed() < COMMAND_LAG && !has_none_due() {
            time::sleep_until(since + COMMAND_LAG, Some("for the app to enable its commands")).await;
            self.trees.round_trip(window).await?;
        }
        Ok(())
    }

    /// A button that a key has pressed is drawn pressed for a moment, and only then acts. Returns once its dialog has
    /// closed, or its app has no timer left that could be that one.
    pub(crate) async fn await_button(&self, dialog: &WindowInfo) -> Result<()> {
        let has_acted = async || {
            let has_none_due =
                self.desktop.processes.idle_moment(dialog).is_some_and(|it| it.next_timer > BUTTON_FLASH);
            Ok(Attempt::done_if(has_none_due || self.desktop.window(dialog.id).await?.is_none_or(|it| !it.focused), ()))
        };
        self.desktop.clock.retry(Limit::after(BUTTON_FLASH), has_acted).await.map(drop)
    }

    /// Returns when the app has stopped reacting, and its tree shows the result. The input has arrived by now, so an
    /// app that stays busy fails nothing. The call's changes then say that there may be more.
    pub async fn settle(&self, window: Option<&WindowInfo>) -> Rest {
        let Some(mark) = self.mark() else { return Rest::Idle };
        let (began, budget) = (Instant::now(), self.desktop.clock.budget);
        let quieting = budget.limit(Stage::WrapUp, Box::pin(self.until_quiet(window, &mark)));
        let quiet = time::within(LONGEST_SETTLE, quieting).await.flatten().and_then(Result::ok);
        let rest = if quiet.is_some() { Rest::Idle } else { Rest::StillBusy };
        tracing::debug!("waited {:?} for drawing to end: {rest:?}", began.elapsed());
        if let Some(window) = window.filter(|_| quiet != Some(Quiet::Synced)) {
            self.pages.sync(window).await;
        }
        self.trees.forget();
        self.rest.set(rest);
        rest
    }

    /// Returns once nothing has been drawn for a frame, apart from spinners; no new window has yet to draw; and the
    /// app's processes are idle. That frame is not waited out if nothing is due to run in it.
    async fn until_quiet(&self, window: Option<&WindowInfo>, mark: &DamageMark) -> Result<Quiet> {
        let (desktop, began, mut watch) = (&self.desktop, Instant::now(), self.desktop.clock.watch());
        let page = window.filter(|window| self.pages.is_shown_in(window));
        // A page is synced after each frame, so that its tree is ready by the time that it is quiet.
        let (mut quiet_at, mut synced) = (if page.is_some() { began } else { began + QUIET }, None);
        // An X11 app's frames wait in the X server, whose timers cannot be told.
        let may_idle = window.filter(|window| page.is_none() && !window.x11);
        let mut answered = window.map(|window| window.id);
        loop {
            let wake_at = if may_idle.is_some() { quiet_at.min(Instant::now() + IDLE_CHECK) } else { quiet_at };
            while watch.changed_before(wake_at).await {
                desktop.seat.hurry();
                if page.is_some() {
                    break;
                }
            }
            let idle = may_idle.and_then(|window| desktop.processes.idle_moment(window));
            let Drawing { last_change, is_restless, has_window_on_its_way, state, .. } =
                desktop.drawing_since(mark).await?;
            let cannot_draw = self.cannot_draw(idle, state.owes_a_frame);
            let drawn_until = last_change.unwrap_or(began).max(began) + QUIET;
            let is_computing = || {
                let other = state.focused.as_ref().filter(|it| it.pid != window.and_then(|it| it.pid));
                window.into_iter().chain(other).any(|it| desktop.processes.is_app_busy(it))
            };
            let is_behind = synced.as_ref().is_none_or(|(at, _)| last_change > Some(*at));
            if let Some(page) = page.filter(|_| is_behind && (!is_restless || drawn_until <= Instant::now())) {
                synced = Some((Instant::now(), desktop.mark().await?));
                quiet_at = self.pages.begin_sync(page).await?;
            } else if drawn_until.max(quiet_at) > Instant::now() && !cannot_draw {
                quiet_at = drawn_until.max(quiet_at);
            } else if let Some(newcomer) = state.focused.as_ref().filter(|it| Some(it.id) != answered && !it.excluded) {
                // A window that has just got the focus may still be filling in.
                self.trees.round_trip(newcomer).await?;
                answered = Some(newcomer.id);
            } else if has_window_on_its_way || (!is_restless && !cannot_draw && is_computing()) {
                quiet_at = Instant::now() + BUSY_CHECK;
            } else if let Some((page, (_, mark))) = page.zip(synced).filter(|_| !is_behind) {
                self.pages.note_synced(page.id, mark);
                return Ok(Quiet::Synced);
            } else {
                return Ok(Quiet::Drawn);
            }
        }
    }

    /// Returns once the app in front has handled what the person has done, and its tree shows that.
    pub async fn catch_up_with_the_person(&self) {
        if let Some(window) = self.desktop.state().await.ok().and_then(|state| state.focused) {
            // The second answer shows that the app has been round its event loop since it read the input.
            if self.trees.round_trip(&window).await == Ok(true) && self.trees.round_trip(&window).await == Ok(true) {
                self.pages.sync(&window).await;
            }
        }
        self.trees.forget();
    }
}
