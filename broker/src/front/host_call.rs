//! Runs a tool that needs no session, in a task of the front's own.

use std::{cell::Cell, sync::Arc, time::Duration};

use aquarium_engine::gate::{Limits, Overseer, StandingAnswers};
use aquarium_protocols::{
    Code, Delivery, Error, Level, Refusal, Result,
    answer::Answer,
    feed::{Choice, Mode, Question},
    tools::{Call, Invocation, Toolset, cred::Credential},
    wire::{Request, Response},
};
use async_trait::async_trait;
use futures_util::{FutureExt, future::join_all};
use tokio::{
    sync::{mpsc, oneshot},
    task::{JoinHandle, spawn_local},
    time::timeout,
};

use super::{Exchange, Front, Progress, Role};
use crate::{
    base::secrets,
    call::{self, OnHost, Running},
    policy::{
        CONSENT_TIMEOUT, audit,
        questions::{Asked, Asker, ask_front},
        restraints::Restraints,
    },
    tools::HostContext,
};

const GLANCE_TIMEOUT: Duration = Duration::from_secs(5);

/// Dropping it cancels the call.
pub struct HostCall {
    task: JoinHandle<Result<Answer>>,
    questions: mpsc::Receiver<Asked>,
    /// Where the answer to the open question goes.
    answer: Option<oneshot::Sender<Result<Choice, Refusal>>>,
}

impl Drop for HostCall {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl HostCall {
    pub(super) fn start(
        front: Arc<Front>,
        invocation: Invocation,
        session: Option<String>,
        can_ask: bool,
        queued: Duration,
    ) -> Self {
        let (asker, questions) = mpsc::channel(1);
        let task = spawn_local(async move {
            let session = front.session_to_ask_in(&invocation, session).await;
            Origin { front: &front, invocation: &invocation, session, asker: can_ask.then_some(asker) }
                .run(queued)
                .await
        });
        Self { task, questions, answer: None }
    }

    pub(super) async fn follow(mut self) -> Progress {
        tokio::select! {
            biased;
            ended = &mut self.task => Progress::Done(ended.unwrap_or_else(|cause| Err(Error::internal(cause)))),
            Some((question, answer)) = self.questions.recv() => {
                self.answer = Some(answer);
                Progress::Asking(question, Exchange::OnHost(self))
            }
        }
    }

    pub(super) fn answer(&mut self, response: Response) {
        if let Some(answer) = self.answer.take() {
            let _ = answer.send(response.into());
        }
    }

    pub(super) async fn lapsed(&mut self) {
        if let Some(answer) = &mut self.answer {
            answer.closed().await;
        }
    }
}

impl Front {
    /// A call's questions go to the viewer of the session that it names, or else of one that the front has started.
    async fn session_to_ask_in(&self, invocation: &Invocation, named: Option<String>) -> Option<String> {
        match named.filter(|name| self.runtime.is_running(name)) {
            None if !matches!(invocation.call, Call::CredAutofill(_) | Call::CredInject(_)) => {
                self.own_sessions().await.pop()
            }
            named => named,
        }
    }
}

struct Origin<'a> {
    front: &'a Front,
    invocation: &'a Invocation,
    session: Option<String>,
    asker: Option<Asker>,
}

impl Origin<'_> {
    async fn run(&self, queued: Duration) -> Result<Answer> {
        let (front, budget) = (self.front, call::budget_for(self.invocation, queued));
        let running = Running::new(self.invocation, &front.id, self, &budget);
        let context = HostContext {
            settings: &front.settings,
            budget: &budget,
            gate: &running.gate,
            common: &self.invocation.common,
            caller: &front.caller(self.asker.is_some()),
            progress: &Cell::new(Delivery::NotDelivered),
            is_one_command: front.role == Role::Cli,
            standing_answers: &front.standing_answers,
            relay: &|credential| self.relay(credential).boxed_local(),
        };
        let venue = OnHost { context, log: audit::Log::new(self.session.as_deref().unwrap_or(audit::NO_SESSION)) };
        call::run(&venue, &running).await
    }

    async fn relay(&self, credential: Credential) -> Result<Answer> {
        let Invocation { tool, args, common, .. } = self.invocation;
        let session = self.session.as_deref().ok_or_else(|| self.front.not_running(common.session.as_deref()))?;
        let mut args = args.clone();
        // That has been judged here, and must not be asked about twice.
        args.shift_remove("reversible");
        let mut caller = self.front.caller(false);
        caller.credential = Some(credential);
        self.front.request(session, &Request::Call { tool: tool.name.into(), args: args.into(), caller }).await
    }

    /// How every session stands that the front has driven. Naming another must be no way round the person.
    async fn states_of_sessions(&self) -> Result<Vec<serde_json::Value>> {
        let mut sessions = self.front.driven_sessions().await;
        sessions.extend(self.session.clone().filter(|named| !sessions.contains(named)));
        let glance = async |name: &String| {
            let silent =
                |_| Error::new(Code::Timeout, format!("the session {name} does not say how it stands"), "Stop it.");
            timeout(
                GLANCE_TIMEOUT,
                self.front.request(name, &Request::Glance { thumbnail_width: None, is_attended: false }),
            )
            .await
            .map_err(silent)?
        };
        let glances = join_all(sessions.iter().map(glance)).await.into_iter();
        let of_running =
            glances.filter(|glance| !glance.as_ref().is_err_and(|error| error.code == Code::SessionNotFound));
        of_running.map(|glance| glance.map(|answer| answer.data)).collect()
    }
}

#[async_trait(?Send)]
impl Overseer for Origin<'_> {
    async fn limits(&self) -> Result<Limits> {
        let Front { settings, runtime, id, .. } = self.front;
        let restraints = Restraints::new(runtime, id, self.session.as_deref());
        restraints.fault().map_or(Ok(()), Err)?;
        let (restraint, states) = (restraints.in_force(), self.states_of_sessions().await?);
        let is_for_the_host = self.invocation.tool.set.acts_on_the_host();
        let own = if is_for_the_host { settings.outside.host_ceiling } else { settings.ceiling };
        let ceiling = restraint.ceiling.into_iter().chain(settings.outside.cap).fold(own, Level::min);
        let is_paused_on_host = self.invocation.tool.set == Toolset::Host
            && (Restraints::of_host(runtime).in_force().paused || restraints.is_any_session_paused());
        let mode = if restraint.paused || is_paused_on_host {
            Mode::Paused
        } else if states.iter().any(|state| state["mode"] == "person_in_control") {
            Mode::PersonInControl
        } else {
            Mode::Working
        };
        let is_unwatched = settings.guards.require_viewer && states.iter().all(|state| state["watched"] != true);
        Ok(Limits { ceiling, is_host_ceiling: is_for_the_host && ceiling == own, mode, is_unwatched })
    }

    async fn ask(&self, mut question: Question) -> Result<Choice, Refusal> {
        if self.invocation.tool.set == Toolset::Host {
            // A viewer would outline it in its session.
            question.area = None;
            question.text.insert_str(0, "This is about your own desktop. ");
        }
        let in_a_viewer = match &self.session {
            Some(session) => self.front.request(session, &Request::Ask(question.clone())).await.ok(),
            None => None,
        };
        let answer = in_a_viewer.and_then(|answer| serde_json::from_value(answer.data).ok());
        match (answer.unwrap_or(Err(Refusal::NobodyToAsk)), &self.asker) {
            (Err(Refusal::NobodyToAsk), Some(asker)) => {
                timeout(CONSENT_TIMEOUT, ask_front(asker, &question)).await.unwrap_or(Err(Refusal::NoAnswer))
            }
            (answer, _) => answer,
        }
    }

    fn standing_answers(&self) -> &StandingAnswers {
        &self.front.standing_answers
    }

    fn announce(&self, _: &str) {}

    fn masked(&self, text: &str) -> String {
        secrets::masked(text)
    }
}
