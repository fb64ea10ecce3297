//! Looking at the apps outside any call.

use std::time::Duration;

use aquarium_engine::{Look, time::Budget};

use crate::tools::Session;

/// While the person is recorded, their input waits for each look.
const LOOK_TIMEOUT: Duration = Duration::from_secs(1);

pub(super) async fn looking<T>(session: &Session, work: impl AsyncFnOnce(&Look<'_>) -> T) -> T {
    let budget = Budget::given(LOOK_TIMEOUT, Duration::ZERO);
    work(&Look::new(&session.engine, &*session.screen, &budget)).await
}
