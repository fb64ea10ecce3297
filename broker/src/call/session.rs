//! A call in a session.

use std::time::Duration;

use aquarium_engine::{
    Actor, Look, Tracer,
    gate::{Limits, Overseer, StandingAnswers, refusals},
    time::Stage,
};
use aquarium_protocols::{
    Delivery, Error, Level, Refusal, Result,
    answer::Answer,
    feed::{Choice, Mode, Question},
    limits::MAX_TIMEOUT_MS,
    tools::{Call, Invocation, Kind, Observe, element::Read},
    wire::Caller,
};
use async_trait::async_trait;
use futures_util::{FutureExt, future::LocalBoxFuture};
use tokio::time::timeout;

use super::{Running, Venue};
use crate::{
    base::{
        logging,
        secrets::{self, MIN_SEARCHED_CHARS},
    },
    policy::{audit, questions::Asker},
    tools::{self, Context, Session},
    trace::{self, Recording},
};

/// Who is calling which session.
#[derive(Clone, Copy)]
struct Origin<'a> {
    session: &'a Session,
    caller: &'a Caller,
    asker: Option<&'a Asker>,
    /// The call is a step of a batch, which holds the session's turn for all of them.
    has_turn: bool,
    /// It starts, stops or describes the session, which needs no viewer.
    is_about_the_session: bool,
}

struct InSession<'a> {
    origin: Origin<'a>,
    actor: Actor<'a>,
    recording: Option<&'a Recording<'a>>,
}

pub async fn run_in_session(
    session: &Session,
    invocation: Invocation,
    caller: &Caller,
    asker: &Asker,
) -> Result<Answer> {
    let _debugging = caller.debug.then(logging::debug_this_call);
    if let Some(parent) = caller.trace.as_ref()
        && session.trace.get().is_none()
    {
        let _ = session.trace.set(trace::Recorder::start(
            &session.spec,
            parent,
            &session.screen,
            &session.apps,
            &session.changes,
        )?);
    }
    for secret in caller.secrets.iter().filter(|secret| secret.chars().count() >= MIN_SEARCHED_CHARS) {
        session.keep_secret(secret);
    }
    session.oversight.restraints.add_front(&caller.front);
    let asker = caller.can_ask.then_some(asker);
    let origin = Origin { session, caller, asker, has_turn: false, is_about_the_session: false };
    run(origin, invocation, Duration::from_millis(caller.queued_ms)).await
}

fn run(origin: Origin<'_>, invocation: Invocation, queued: Duration) -> LocalBoxFuture<'_, Result<Answer>> {
    async move {
        let origin = Origin { is_about_the_session: invocation.tool.kind == Kind::Plain, ..origin };
        let budget = super::budget_for(&invocation, queued);
        let call = Running::new(&invocation, &origin.caller.front, &origin, &budget);
        let recording = origin.session.trace.get().map(|recorder| Recording::new(recorder));
        let tracer = recording.as_ref().map(|recording| recording as &dyn Tracer);
        let reports_changes = invocation.common.observe != Some(Observe::None);
        let look = Look::new(&origin.session.engine, &*origin.session.screen, &budget);
        let actor = Actor::new(look, &call.gate, tracer, reports_changes);
        actor.pixels().use_source(invocation.common.source);
        super::run(&InSession { origin, actor, recording: recording.as_ref() }, &call).await
    }
    .boxed_local()
}

#[async_trait(?Send)]
impl Overseer for Origin<'_> {
    async fn limits(&self) -> Result<Limits> {
        let (session, caller) = (self.session, self.caller);
        // This comes before each input, so whatever that makes an app write counts as written after the action began.
        session.last_action.await_tick().await;
        let oversight = &session.oversight;
        let mode = oversight.mode();
        if mode == Mode::Paused {
            oversight.restraints.fault().map_or(Ok(()), Err)?;
        }
        let needs_viewer =
            (caller.guards.require_viewer || session.spec.settings.guards.require_viewer) && !self.is_about_the_session;
        let is_unwatched = needs_viewer && !oversight.questions.is_watched();
        Ok(Limits { ceiling: oversight.ceiling_for(caller), is_host_ceiling: false, mode, is_unwatched })
    }

    async fn ask(&self, question: Question) -> Result<Choice, Refusal> {
        self.session.oversight.ask_consent(question, self.asker).await
    }

    fn standing_answers(&self) -> &StandingAnswers {
        &self.session.oversight.standing_answers
    }

    fn announce(&self, text: &str) {
        self.session.oversight.show(text);
    }

    fn masked(&self, text: &str) -> String {
        secrets::masked(text)
    }
}

impl Venue for InSession<'_> {
    fn level(&self, invocation: &Invocation) -> Level {
        match invocation.call {
            Call::Stop(_) if self.origin.caller.front != self.origin.session.spec.starter => Level::L2,
            _ => invocation.level(),
        }
    }

    /// Actions run one at a time.
    async fn admit(&self, call: &Running<'_>) -> Result<impl Sized> {
        let Origin { session, caller, has_turn, is_about_the_session, .. } = self.origin;
        if !is_about_the_session || self.level(call.invocation) > Level::L0 {
            refusals::check_guards(&caller.guards, &session.spec.settings.guards)?;
        }
        // A formula may have to be read in its cell's editor.
        let sends_input =
            matches!(call.invocation.call, Call::Batch(_) | Call::Lint(_) | Call::Read(Read { formulas: true, .. }));
        if has_turn || !(call.is_action() || sends_input) {
            return Ok(None);
        }
        let turn = match call.invocation.common.timeout_ms {
            Some(_) => call.budget.limit(Stage::Deadline, session.turn.lock()).await,
            None => {
                call.budget.excluding(timeout(Duration::from_millis(MAX_TIMEOUT_MS), session.turn.lock())).await.ok()
            }
        };
        turn.map(Some).ok_or_else(super::still_busy)
    }

    async fn handle(&self, call: &Running<'_>) -> Result<Answer> {
        let Invocation { tool, common, .. } = call.invocation;
        let has_turn = self.origin.has_turn || matches!(call.invocation.call, Call::Batch(_));
        let run_step = |step: Invocation| {
            // Each step has a timeout of its own.
            call.budget.excluding(run(Origin { has_turn, ..self.origin }, step, Duration::ZERO)).boxed_local()
        };
        let Origin { session, caller, asker, .. } = self.origin;
        let context =
            Context { session, actor: &self.actor, gate: &call.gate, caller, common, asker, run_step: &run_step };
        let handler = tools::handler_of(&call.invocation.call).in_session;
        let handler = handler.ok_or_else(|| {
            Error::invalid(format!("{} does not run in a session", tool.name), "Call it through a front.")
        })?;
        if call.is_action() { tools::observed(&context, handler(&context)).await } else { handler(&context).await }
    }

    fn progress(&self, _: &Running<'_>, _: bool) -> Delivery {
        self.actor.progress()
    }

    fn requires_intent(&self) -> bool {
        self.origin.caller.guards.require_intent || self.origin.session.spec.settings.guards.require_intent
    }

    fn log(&self) -> &audit::Log {
        &self.origin.session.oversight.audit
    }

    async fn trace(&self, call: &Running<'_>, work: impl Future<Output = Result<Answer>>) -> Result<Answer> {
        match self.recording {
            Some(recording) => recording.record(&self.actor, call.invocation, work).await,
            None => work.await,
        }
    }
}
