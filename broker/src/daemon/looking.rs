//! Looking at the apps outside any call.

use std::time::Duration;

use aquarium_protocols::{
    Level, Refusal, Result,
    feed::{Choice, Mode, Question},
};
use async_trait::async_trait;

use crate::{
    base::Deadline,
    engine::Driver,
    policy::{Gate, Limits, Overseer, StandingAnswers, audit::Entry},
    tools::Session,
};

/// While the person is recorded, their input waits for each look.
const LOOK_TIMEOUT: Duration = Duration::from_secs(1);

/// Lets a driver look, and nothing else.
#[derive(Default)]
struct OnlyLooking(StandingAnswers);

#[async_trait(?Send)]
impl Overseer for OnlyLooking {
    async fn limits(&self) -> Result<Limits> {
        Ok(Limits { ceiling: Level::L0, is_host_ceiling: false, mode: Mode::PersonInControl, is_unwatched: false })
    }

    async fn ask(&self, _: Question) -> Result<Choice, Refusal> {
        Err(Refusal::NobodyToAsk)
    }

    fn standing_answers(&self) -> &StandingAnswers {
        &self.0
    }

    fn announce(&self, _: &str) {}
}

pub(super) async fn looking<T>(session: &Session, work: impl AsyncFnOnce(&Driver<'_>) -> T) -> T {
    let (overseer, deadline) = (OnlyLooking::default(), Deadline::new(LOOK_TIMEOUT, true));
    let gate = Gate::new(&overseer, &deadline, Entry::default(), None);
    work(&Driver::new(&session.engine, &gate, &deadline, None, false)).await
}
