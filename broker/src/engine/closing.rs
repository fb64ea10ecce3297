//! Closing windows, and finding out whether an app objects, as one with unsaved work does.

use std::time::Duration;

use aquarium_elements::effect;
use aquarium_protocols::{
    Error, Result,
    window::{WindowId, WindowInfo},
};
use futures_util::future::join_all;
use tokio::time::{Instant, timeout, timeout_at};

use super::{Driver, Engine};
use crate::{
    base::{activity, processes},
    policy::{Need, Piece, Purpose},
};

/// How long an app that does nothing gets to close its windows, and one that works.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_GRACE: Duration = Duration::from_secs(8);
const PING_TIMEOUT: Duration = Duration::from_millis(500);

/// What is left after windows were asked to close.
pub struct Left {
    pub closed: Vec<WindowInfo>,
    pub open: Vec<WindowInfo>,
    /// Those of them that have no parent, and whose apps ask something, refuse, or are still at work.
    pub objecting: Vec<WindowInfo>,
}

impl Left {
    /// `w1 "notes.txt" objects to closing`
    pub fn objection(&self) -> Option<String> {
        let verb = if self.objecting.len() == 1 { "objects" } else { "object" };
        let labels: Vec<String> = self.objecting.iter().map(WindowInfo::label).collect();
        (!labels.is_empty()).then(|| format!("{} {verb} to closing", labels.join(" and ")))
    }
}

impl Engine {
    /// Asks some windows to close, as a person would by their buttons, and waits for that. The `questions` are left open.
    pub async fn close_windows(&self, is_meant: impl Fn(&WindowInfo) -> bool, questions: &[WindowId]) -> Left {
        let meant = async || Vec::from_iter(self.screen.windows().await.into_iter().flatten().filter(&is_meant));
        let (mut changes, began, before) = (self.changes.subscribe(), Instant::now(), meant().await);
        let (mut asked, mut give_up) = (Vec::new(), began + GRACE);
        let open = loop {
            let open = meant().await;
            let is_new = |it: &WindowInfo| questions.contains(&it.id) || before.iter().all(|old| old.id != it.id);
            // A dialog keeps its parent from closing, so it goes first.
            let is_due = |it: &&WindowInfo| !is_new(it) && open.iter().all(|other| other.parent != Some(it.id));
            for id in open.iter().filter(is_due).map(|window| window.id) {
                if !asked.contains(&id) {
                    asked.push(id);
                    self.screen.post(move |desktop| desktop.close_window(id));
                }
            }
            // A new window is a question, unless it only shows how far the saving has got.
            let asks = |it: &WindowInfo| {
                !it.pid.is_some_and(activity::is_busy) && open.iter().any(|new| is_new(new) && new.pid == it.pid)
            };
            if open.iter().all(asks) {
                break open;
            }
            // An app that prints without end makes a change ready every time.
            let _ = timeout_at(give_up, changes.changed()).await;
            if Instant::now() >= give_up {
                if began.elapsed() >= LONGEST_GRACE || !open.iter().filter_map(|it| it.pid).any(activity::is_busy) {
                    break meant().await;
                }
                give_up = Instant::now() + GRACE;
            }
        };
        // Apps save their state after their last window has gone.
        let closed = before.iter().filter(|old| open.iter().all(|it| it.pid != old.pid)).filter_map(|it| it.pid);
        let _ = timeout(GRACE, join_all(closed.map(processes::ended))).await;
        // One may hide its window, and only then ask.
        let open = meant().await;
        let tops: Vec<&WindowInfo> =
            open.iter().filter(|it| open.iter().all(|other| Some(other.id) != it.parent)).collect();
        let are_hung = join_all(tops.iter().map(|window| self.is_hung(window))).await;
        let objecting = tops.into_iter().zip(are_hung).filter(|(_, is_hung)| !is_hung).map(|(it, _)| it.clone());
        let closed = before.into_iter().filter(|old| open.iter().all(|it| it.id != old.id)).collect();
        Left { objecting: objecting.collect(), open, closed }
    }

    /// It has not read the request, and is doing nothing. Nobody could save its work any more.
    async fn is_hung(&self, window: &WindowInfo) -> bool {
        let (id, is_x11) = (window.id, window.x11);
        let answer = async {
            let receipt = self.screen.drive(move |it| if is_x11 { it.ping_x11(id) } else { it.ping(id) }).await;
            receipt.ok()??.await.ok()
        };
        let is_silent = timeout(PING_TIMEOUT, answer).await.is_err();
        window.pid.is_some_and(|pid| processes::is_stopped(pid) || (is_silent && !activity::is_busy(pid)))
    }
}

impl Driver<'_> {
    /// Closes what can be closed with no loss. A dialog that asks about a loss stays, since closing it may answer it.
    pub async fn close_what_will(&self, is_meant: impl Fn(&WindowInfo) -> bool) -> Left {
        let mut questions = Vec::new();
        for window in self.engine.screen.windows().await.iter().flatten().filter(|it| is_meant(it)) {
            let tree = timeout(GRACE, self.tree_if_dialog(window)).await;
            let is_harmless = |tree| !effect::answers_in(&tree).iter().any(|answer| self.commits(answer));
            if !tree.ok().and_then(Result::ok).flatten().map_or(window.parent.is_none(), is_harmless) {
                questions.push(window.id);
            }
        }
        self.engine.close_windows(is_meant, &questions).await
    }

    /// The same. To end an app that objects commits, so the gate judges that. `ending` completes "The agent
    /// wants to …".
    pub async fn close_before(&self, ending: &str, is_meant: impl Fn(&WindowInfo) -> bool) -> Result<Left> {
        let left = self.deadline.excluding(self.close_what_will(is_meant)).await;
        let Some(objection) = left.objection() else { return Ok(left) };
        let piece = Piece {
            description: format!("{ending} ({objection}, and may have unsaved work)"),
            in_full: None,
            need: Need::COMMITTING,
            purpose: Purpose::Main,
            window: None,
            area: left.open.first().map(|window| window.bounds),
        };
        let way_on = |refusal: Error| {
            let suggestion =
                format!("Look at it, save or answer what it asks, and try again. Or else: {}", refusal.suggestion);
            let closed: Vec<String> = left.closed.iter().map(WindowInfo::label).collect();
            let message = match &closed[..] {
                [] => refusal.message.clone(),
                _ => format!("{}. These have closed: {}", refusal.message, closed.join(", ")),
            };
            Error { message, suggestion, ..refusal }.with("window", &left.objecting[0])
        };
        self.gate.permit(&piece, ()).await.map_err(way_on)?;
        Ok(left)
    }
}
