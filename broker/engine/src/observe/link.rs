//! Talking to an app within a call's time. Its answers are progress, and its silence ends the call.

use std::rc::Rc;

use aquarium_protocols::{Code, Error, Result, window::WindowInfo};
use tokio::time::Instant;

use super::Desktop;
use crate::{
    ports::{Rest, Source},
    time::{
        self, Stage,
        durations::{ANSWER_CHECK, LEAST_SILENCE},
    },
};

pub(crate) struct Link<'a> {
    desktop: Rc<Desktop<'a>>,
    pub(crate) source: &'a dyn Source,
}

pub(super) fn out_of_time(window: &WindowInfo) -> Error {
    let message = format!("the time ran out while {} was still answering", window.label());
    Error::new(Code::Timeout, message, "Look at the window, and call again with a longer timeout_ms.")
}

impl<'a> Link<'a> {
    pub(super) fn new(desktop: &Rc<Desktop<'a>>, source: &'a dyn Source) -> Self {
        Self { desktop: desktop.clone(), source }
    }

    async fn limit<T>(&self, window: &WindowInfo, talk: impl Future<Output = T>) -> Result<T> {
        let began = Instant::now();
        self.desktop.clock.budget.limit(Stage::Cutoff, talk).await.ok_or_else(|| {
            let silent_since = window.pid.and_then(|pid| self.source.last_answer(pid)).unwrap_or(began).max(began);
            let state = match self.desktop.is_stopped(window) {
                true => "is stopped",
                false if silent_since.elapsed() >= LEAST_SILENCE => "does not answer",
                false => return out_of_time(window),
            };
            let hint = "Give it time and look again, or end it with agent_close_app and force.";
            let message = format!("the app of {} {state}", window.label());
            Error::new(Code::AppUnresponsive, message, hint).with("window", window)
        })
    }

    /// Bounds a conversation with the app of `window`.
    pub async fn ask<T>(&self, window: &WindowInfo, talk: impl Future<Output = T>) -> Result<T> {
        self.limit(window, talk).await.inspect(|_| self.desktop.clock.budget.progress_if_new())
    }

    /// Like [`Self::ask`], for going through a whole page. Chromium can take seconds to answer one query on a long
    /// page, so while its main process works, the query counts as still being answered.
    pub(super) async fn ask_of_whole_page<T>(&self, window: &WindowInfo, talk: impl Future<Output = T>) -> Result<T> {
        let is_at_work = || window.pid.is_some_and(|pid| self.desktop.processes.is_busy(pid));
        let following = async {
            loop {
                let began = Instant::now();
                time::sleep_until(began + ANSWER_CHECK, None).await;
                if window.pid.and_then(|pid| self.source.last_answer(pid)) > Some(began) || is_at_work() {
                    self.desktop.clock.budget.progress_if_new();
                }
            }
        };
        tokio::select! {
            biased;
            answer = self.ask(window, talk) => answer.map_err(|silent| if is_at_work() { out_of_time(window) } else { silent }),
            never = following => never,
        }
    }

    /// Being busy is no progress, so this only fails where the app is stopped or the time is up.
    pub(super) async fn until_idle(&self, window: &WindowInfo) -> Result<Rest> {
        match window.pid {
            Some(pid) => self.limit(window, self.desktop.processes.until_idle(pid)).await,
            None => Ok(Rest::Idle),
        }
    }
}
