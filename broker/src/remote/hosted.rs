//! The sessions that a server hosts: whether they answer, and when they are idle.

use std::{convert::Infallible, sync::Arc, time::Duration};

use aquarium_protocols::{Code, Error, Result, answer::Answer, wire::Request};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};

use crate::front::Front;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone)]
pub struct Hosted {
    pub front: Arc<Front>,
    /// For a viewer of one session alone.
    only: Option<String>,
    /// What the links to canvases are made from.
    pub salt: [u8; 32],
}

impl Hosted {
    pub fn new(front: Arc<Front>, only: Option<String>) -> Result<Self> {
        Ok(Self { front, only, salt: crate::base::random::bytes()? })
    }

    pub fn names(&self) -> Vec<String> {
        let mut running = self.front.runtime.running_sessions();
        running.retain(|name| self.only.as_ref().is_none_or(|only| only == name));
        running
    }

    /// Goes through the session's broker and its compositor, and counts neither as a call nor as a viewer.
    pub async fn glance(&self, session: &str, thumbnail_width: Option<u32>) -> Result<Answer> {
        self.ask(session, &Request::Glance { thumbnail_width, is_attended: false }).await
    }

    /// How each session is. With `is_attended`, they keep their questions open for whoever reads this.
    pub async fn list(&self, is_attended: bool) -> Value {
        let (names, glance) = (self.names(), Request::Glance { thumbnail_width: None, is_attended });
        let answers = join_all(names.iter().map(|name| self.ask(name, &glance))).await;
        let described = names
            .iter()
            .zip(answers)
            .map(|(name, answer)| answer.map_or_else(|_| json!({"session": name}), |it| it.data));
        json!({"sessions": described.collect::<Vec<_>>()})
    }

    async fn ask(&self, session: &str, request: &Request) -> Result<Answer> {
        let silent = || Error::new(Code::Timeout, format!("the session {session} does not answer"), "Stop it.");
        timeout(ANSWER_TIMEOUT, self.front.request(session, request)).await.map_err(|_| silent())?
    }

    /// How many of the server's own sessions there are, and how many of them do not answer.
    pub async fn health(&self) -> (usize, usize) {
        let names = self.front.own_sessions().await;
        let answers = join_all(names.iter().map(|name| self.glance(name, None))).await;
        // One that has just been stopped is no fault.
        (
            names.len(),
            answers.iter().filter(|it| it.as_ref().is_err_and(|error| error.code != Code::SessionNotFound)).count(),
        )
    }

    pub async fn end_idle_ones(&self, limit: Option<Duration>) -> Infallible {
        let Some(limit) = limit else { return std::future::pending().await };
        // A session that has been started since the last look is due no sooner than a whole limit after it.
        let mut looks = interval(limit.max(Duration::from_millis(100)));
        looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let mut next = looks.tick().await + limit;
            for name in self.front.own_sessions().await {
                let idle = self.glance(&name, None).await.ok().and_then(|answer| answer.data["idle_ms"].as_u64());
                match limit.checked_sub(Duration::from_millis(idle.unwrap_or(0))) {
                    Some(left) => next = next.min(Instant::now() + left),
                    None => {
                        eprintln!("stopping {name}, which has been idle for {}", humantime::format_duration(limit));
                        self.front.let_go_of(&name).await;
                    }
                }
            }
            looks.reset_at(next);
        }
    }
}
