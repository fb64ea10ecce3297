//! Closing windows, and finding out whether an app objects, as one with unsaved work does. A window that closes when
//! it is asked loses nothing, so this passes no gate.

use std::time::Duration;

use aquarium_elements::effect;
use aquarium_protocols::window::{WindowId, WindowInfo};
use futures_util::future::join_all;
use tokio::time::Instant;

use super::judge::tree_if_dialog;
use crate::{
    Look,
    ports::Input,
    time::{
        self, Attempt, Budget, Limit,
        durations::{CLOSING, HUNG, LONGEST_CLOSING},
    },
};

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

/// Closes what can be closed with no loss. A dialog that asks about a loss stays, since closing it may answer it.
pub async fn close_unopposed(look: &Look<'_>, is_meant: impl Fn(&WindowInfo) -> bool) -> Left {
    let (words, mut questions) = (&look.engine().sent.commit_words, Vec::new());
    for window in look.desktop().windows().await.iter().flatten().filter(|it| is_meant(it)) {
        let tree = time::within(CLOSING, tree_if_dialog(look, window)).await.and_then(Result::ok).flatten();
        let is_harmless = |tree| !effect::answers_in(&tree).iter().any(|answer| words.commit(answer));
        if !tree.map_or(window.parent.is_none(), is_harmless) {
            questions.push(window.id);
        }
    }
    close_windows(look, is_meant, &questions).await
}

/// Asks some windows to close, as a person would by their buttons, and waits for that. The `questions` are left open.
pub async fn close_windows(look: &Look<'_>, is_meant: impl Fn(&WindowInfo) -> bool, questions: &[WindowId]) -> Left {
    let budget = Budget::given(LONGEST_CLOSING, Duration::ZERO);
    let look = look.with_budget(&budget);
    let (seat, processes) = look.desktop().ports();
    let is_busy = |window: &WindowInfo| window.pid.is_some_and(|pid| processes.is_busy(pid));
    let meant = async || Vec::from_iter(seat.windows().await.into_iter().flatten().filter(&is_meant));
    let (before, mut asked, usually_by) = (meant().await, Vec::new(), Instant::now() + CLOSING);
    let attempt = async || {
        let open = meant().await;
        let is_new = |it: &WindowInfo| questions.contains(&it.id) || before.iter().all(|old| old.id != it.id);
        // A dialog keeps its parent from closing, so it goes first.
        let is_due = |it: &&WindowInfo| !is_new(it) && open.iter().all(|other| other.parent != Some(it.id));
        let due: Vec<WindowId> = open.iter().filter(is_due).map(|it| it.id).filter(|id| !asked.contains(id)).collect();
        if !due.is_empty() {
            asked.extend(&due);
            seat.post(Input::Close(due));
        }
        // A new window is a question, unless it only shows how far the saving has got.
        let asks = |it: &WindowInfo| !is_busy(it) && open.iter().any(|new| is_new(new) && new.pid == it.pid);
        Ok(Attempt::done_if(open.iter().all(asks), open))
    };
    let limit = |open: &Vec<WindowInfo>| if open.iter().any(is_busy) { Limit::Deadline } else { Limit::At(usually_by) };
    let open = look.clock().retry_by(limit, attempt).await.map(Attempt::latest).unwrap_or_default();
    // Apps save their state after their last window has gone.
    let ending = before.iter().filter(|old| open.iter().all(|it| it.pid != old.pid)).filter_map(|it| it.pid);
    time::within(CLOSING, join_all(ending.map(|pid| processes.ended(pid)))).await;
    // An app may hide its window, and only then ask.
    let open = meant().await;
    let tops: Vec<&WindowInfo> =
        open.iter().filter(|it| open.iter().all(|other| Some(other.id) != it.parent)).collect();
    // An app that has hung has not read the request, and nobody could save its work any more.
    let has_hung = async |window: &&WindowInfo| {
        let is_silent = time::within(HUNG, seat.ping(window)).await.is_none();
        look.desktop().is_stopped(window) || (is_silent && window.pid.is_some() && !is_busy(window))
    };
    let have_hung = join_all(tops.iter().map(has_hung)).await;
    let objecting =
        tops.into_iter().zip(have_hung).filter(|(_, has_hung)| !has_hung).map(|(it, _)| it.clone()).collect();
    let closed = before.into_iter().filter(|old| open.iter().all(|it| it.id != old.id)).collect();
    Left { objecting, open, closed }
}
