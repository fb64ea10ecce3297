//! The one path of every call: validate, gate, run, trace, audit.

use std::{
    cell::{Cell, RefCell},
    panic::AssertUnwindSafe,
    time::Duration,
};

use aquarium_protocols::{
    Code, Delivery, Error, Level, Result,
    answer::Answer,
    feed::Choice,
    text::prefix,
    tools::{Call, Invocation, Kind, Shared as SharedArguments, Tool},
    wire::Caller,
};
use futures_util::FutureExt;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::{
    action::{self, Baseline, on_drop},
    policy::{
        audit::{Entry, MAX_NOTE_BYTES},
        gate,
        questions::Asker,
    },
    session::Shared,
    tools, trace,
};

/// One call, while it runs.
pub struct Context<'a> {
    pub session: &'a Shared,
    pub caller: &'a Caller,
    pub asker: &'a Asker,
    pub tool: &'static Tool,
    pub shared: SharedArguments,
    pub level: Level,
    pub timeout: Duration,
    pub delivery: Cell<Delivery>,
    /// How things stood before the first input.
    pub baseline: RefCell<Option<Baseline>>,
    pub traced: trace::Notes,
    deadline: Cell<Instant>,
    entry: RefCell<Entry>,
    /// What the person has just allowed once.
    consented: RefCell<Option<String>>,
}

impl Context<'_> {
    pub fn deadline(&self) -> Instant {
        self.deadline.get()
    }

    pub fn extend_deadline(&self, by: Duration) {
        self.deadline.update(|deadline| deadline + by);
    }

    /// For long work, which times out only when it stops making progress.
    pub fn renew_deadline(&self) {
        self.deadline.set(Instant::now() + self.timeout);
    }

    pub fn is_about_the_session(&self) -> bool {
        self.tool.kind == Kind::Plain
    }

    /// Consent to a call that declared itself irreversible covers all of that call.
    pub fn is_declared_irreversible(&self) -> bool {
        self.shared.reversible == Some(false) && self.entry.borrow().consent.is_none()
    }

    pub fn target(&self) -> Option<String> {
        self.entry.borrow().target.clone()
    }

    pub fn note_target(&self, description: &str) {
        // A title may show a credential.
        let mut description = description.to_owned();
        self.session.credentials.masks.borrow().text(&mut description);
        self.entry.borrow_mut().target = Some(prefix(&description, MAX_NOTE_BYTES).into());
        let intent = self.entry.borrow().intent.clone();
        self.session.feed.show_intent(self.session, intent.unwrap_or(description));
    }

    pub fn note_consent(&self, choice: Choice, subject: &str) {
        self.entry.borrow_mut().consent = Some(choice);
        self.consented.replace((choice == Choice::AllowOnce).then(|| subject.into()));
    }

    /// A target is found and judged again after the person has answered; that must not ask twice.
    pub fn has_consent_for(&self, subject: &str) -> bool {
        self.consented.borrow().as_deref() == Some(subject)
    }

    pub fn spend_consent(&self) {
        self.consented.take();
    }
}

pub async fn dispatch(session: &Shared, tool: &str, args: &Value, caller: &Caller, asker: &Asker) -> Result<Answer> {
    caller.trace.iter().try_for_each(|dir| trace::begin_for(session, dir))?;
    caller
        .secrets
        .iter()
        .filter(|secret| secret.chars().count() >= trace::MIN_SEARCHED_CHARS)
        .for_each(|secret| session.keep_secret(secret));
    run(session, Invocation::parse(tool, args)?, caller, asker, false).await
}

/// `has_turn` is for the steps of a batch, which holds the session's turn for all of them.
pub async fn run(
    session: &Shared,
    invocation: Invocation,
    caller: &Caller,
    asker: &Asker,
    has_turn: bool,
) -> Result<Answer> {
    let level = match &invocation.call {
        Call::Stop(_) if caller.front != session.spec.starter => Level::L2,
        _ => invocation.level(),
    };
    let timeout = invocation.timeout();
    let Invocation { tool, shared, call, args } = invocation;
    let entry = Entry::begun(&caller.front, tool, shared.intent.as_deref());
    let context = Context {
        session,
        caller,
        asker,
        tool,
        shared,
        level,
        timeout,
        delivery: Cell::new(Delivery::NotDelivered),
        baseline: RefCell::default(),
        traced: trace::Notes::default(),
        deadline: Cell::new(Instant::now() + timeout),
        entry: RefCell::new(entry),
        consented: RefCell::default(),
    };
    let _audit = on_drop(|| {
        let delivery = (level > Level::L0 && tool.kind == Kind::Acts).then(|| context.delivery.get());
        session.policy.audit.write(Entry { delivery, ..context.entry.take() });
    });

    let work = async {
        let outcome = AssertUnwindSafe(gate_and_run(&context, &call, has_turn)).catch_unwind().await;
        let mut outcome = outcome.unwrap_or_else(|_| Err(Error::internal("the call hit a bug in aquarium")));
        session.credentials.masks.borrow().outcome(&mut outcome);
        outcome.map_err(|error| match error.disposition.delivery {
            Delivery::NotDelivered => error.after(context.delivery.get()),
            _ => error,
        })
    };
    let outcome = trace::record(&context, &call, args, work).await;
    context.entry.borrow_mut().note_outcome(&outcome);
    outcome
}

async fn gate_and_run(context: &Context<'_>, call: &Call, has_turn: bool) -> Result<Answer> {
    gate::admit(context)?;
    let acts = context.tool.kind == Kind::Acts && context.level > Level::L0;
    if !acts && !matches!(call, Call::Batch(_)) {
        return tools::run(context, call).await;
    }
    let _turn = if has_turn { None } else { Some(wait_for_turn(context).await?) };
    context.renew_deadline();
    if !acts {
        return tools::run(context, call).await;
    }
    context.session.policy.audit.reserve()?;
    let mut answer = tools::run(context, call).await?;
    action::report(context, &mut answer).await?;
    Ok(answer)
}

async fn wait_for_turn<'a>(context: &Context<'a>) -> Result<tokio::sync::MutexGuard<'a, ()>> {
    let patience = Duration::from_millis(aquarium_protocols::limits::MAX_TIMEOUT_MS);
    timeout_at(Instant::now() + patience, context.session.turn.lock()).await.map_err(|_| {
        Error::new(Code::Timeout, "another action is still running in this session", "Try again when it has ended.")
    })
}
