//! The one pipeline of every call, in a session or on the host: gate, run, mask, trace, audit.

mod host;
mod session;

use std::{cell::RefCell, panic::AssertUnwindSafe, time::Duration};

use aquarium_engine::{
    gate::{Gate, Need, Notes, Overseer, refusals},
    time::{Budget, Stage},
};
use aquarium_protocols::{
    Code, Delivery, Error, Level, Result,
    answer::Answer,
    tools::{Invocation, Kind},
};
use futures_util::FutureExt;
pub use host::OnHost;
use serde::Deserialize;
pub use session::run_in_session;

use crate::{base::secrets, policy::audit};

/// What differs between a call in a session and one on the host.
pub trait Venue {
    /// The level that the call needs before its target is known.
    fn level(&self, invocation: &Invocation) -> Level {
        invocation.level()
    }

    /// What the audit log says that the call is about, if its arguments alone tell.
    fn subject(&self, _call: &Running<'_>) -> Option<String> {
        None
    }

    /// Comes after the level has been checked, and before the handler. What it returns is held until the call ends.
    async fn admit(&self, call: &Running<'_>) -> Result<impl Sized>;

    async fn handle(&self, call: &Running<'_>) -> Result<Answer>;

    /// When a handler that has not returned is given up.
    fn time_limit(&self, _call: &Running<'_>) -> Stage {
        Stage::Backstop
    }

    /// How far the call's input has got. `was_cut_off` if the handler has been given up.
    fn progress(&self, call: &Running<'_>, was_cut_off: bool) -> Delivery;

    fn log(&self) -> &audit::Log;

    fn requires_intent(&self) -> bool;

    async fn trace(&self, _call: &Running<'_>, work: impl Future<Output = Result<Answer>>) -> Result<Answer> {
        work.await
    }
}

/// A call while it runs.
pub struct Running<'a> {
    pub invocation: &'a Invocation,
    pub gate: Gate<'a>,
    pub budget: &'a Budget,
    /// The audit log's line, as far as the gate does not fill it in.
    entry: RefCell<audit::Entry>,
}

impl<'a> Running<'a> {
    /// `front` names the caller in the audit log.
    pub fn new(invocation: &'a Invocation, front: &str, overseer: &'a dyn Overseer, budget: &'a Budget) -> Self {
        let (common, intent) = (&invocation.common, invocation.common.intent.as_deref());
        let entry = audit::Entry::begun(front, invocation.tool, intent).into();
        Self { invocation, gate: Gate::new(overseer, budget, intent, common.reversible), budget, entry }
    }

    /// Whether its answer has a delivery.
    fn is_action(&self) -> bool {
        let tool = self.invocation.tool;
        self.invocation.level() > Level::L0 && (tool.kind == Kind::Acts || tool.set.needs_no_session())
    }
}

/// The call has waited for `queued` behind earlier ones.
pub fn budget_for(invocation: &Invocation, queued: Duration) -> Budget {
    match invocation.common.timeout_ms {
        Some(_) => Budget::given(invocation.timeout(), queued),
        None => Budget::by_default(invocation.timeout()),
    }
}

/// For an action whose time ran out while it waited for an earlier one.
pub fn still_busy() -> Error {
    Error::new(Code::Timeout, "an earlier action is still running", "Try again when it has ended.")
}

pub async fn run(venue: &impl Venue, call: &Running<'_>) -> Result<Answer> {
    call.invocation.secret().into_iter().for_each(secrets::keep);
    call.gate.notes.borrow_mut().target = venue.subject(call);
    // A call that is cancelled is logged too.
    scopeguard::defer! {
        let Notes { target, consent } = call.gate.notes.take();
        let mut entry = audit::Entry { target, consent, ..call.entry.take() };
        if call.is_action() && entry.delivery.is_none() {
            entry.delivery = Some(venue.progress(call, true));
        }
        venue.log().write(entry);
    }
    let work = async {
        let outcome = AssertUnwindSafe(gate_and_handle(venue, call)).catch_unwind().await;
        let mut outcome = outcome.unwrap_or_else(|_| Err(Error::internal("the call hit a bug in aquarium")));
        secrets::mask_outcome(&mut outcome);
        outcome.map_err(|error| match error.disposition.delivery {
            Delivery::NotDelivered => error.after(venue.progress(call, false)),
            _ => error,
        })
    };
    let outcome = venue.trace(call, work).await;
    let mut entry = call.entry.borrow_mut();
    entry.note_outcome(&outcome);
    if call.is_action() {
        entry.delivery = match &outcome {
            Ok(answer) => Delivery::deserialize(&answer.data["delivery"]).ok(),
            Err(error) => Some(error.disposition.delivery),
        };
    }
    drop(entry);
    outcome
}

async fn gate_and_handle(venue: &impl Venue, call: &Running<'_>) -> Result<Answer> {
    call.gate.check(Need::level(venue.level(call.invocation)), call.invocation.tool.name).await?;
    let has_intent = call.invocation.common.intent.as_ref().is_some_and(|intent| !intent.trim().is_empty());
    if call.is_action() && !has_intent && venue.requires_intent() {
        return Err(refusals::no_intent());
    }
    let _admitted = venue.admit(call).await?;
    if call.is_action() {
        venue.log().reserve()?;
    }
    let Some(outcome) = call.budget.limit(venue.time_limit(call), venue.handle(call)).await else {
        let message = format!("it did not end within {} ms", call.budget.timeout().as_millis());
        let hint = "See whether something waits for the person, or give a longer timeout_ms.";
        return Err(Error::new(Code::Timeout, message, hint).after(venue.progress(call, true)));
    };
    let mut answer = outcome?;
    if call.is_action() && answer.data.get("delivery").is_none() {
        answer.set("delivery", Delivery::DeliveredUnverified);
    }
    Ok(answer)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// The time that a call has left once it has waited for a second behind another.
    fn left_ms(tool: &str, args: Value) -> u128 {
        let budget = budget_for(&Invocation::parse(tool, &args).unwrap(), Duration::from_secs(1));
        (budget.timeout() - budget.spent()).as_millis()
    }

    #[tokio::test(start_paused = true)]
    async fn a_default_timeout_fits_the_call_and_only_a_given_one_counts_the_queue() {
        for (tool, args, left) in [
            ("agent_click", json!({"target": "OK", "timeout_ms": 3000}), 2000),
            ("agent_click", json!({"target": "OK"}), 5000),
            ("agent_type", json!({"text": "Zoë"}), 5003),
            ("agent_key", json!({"keys": "a b"}), 5020),
            ("agent_scroll", json!({"amount": 4}), 5040),
            ("agent_open_app", json!({"command": ["foot"]}), 20_000),
            ("host_screenshot", json!({}), 20_000),
            ("browser_eval", json!({"code": "1"}), 20_000),
            ("agent_ask_user", json!({"message": "Go on?"}), 50_000),
            ("files_download", json!({"url": "http://localhost/a", "path": "a"}), 60_000),
            ("system_package_install", json!({"name": "foot"}), 1_800_000),
        ] {
            assert_eq!(left_ms(tool, args), left, "{tool}");
        }
    }
}
