//! Today's toolkits, apps and desktop services. `./dev test` runs these in the root that `tests/debian13` makes.

mod apps;
mod forms;
mod gestures;
mod hunt;
mod packaged;
mod scenes;
mod services;

use std::{path::Path, time::Instant};

use serde_json::json;

use crate::support::{Agent, TEST_TIMEOUT};

/// The HOME of a session's apps.
fn home_of(agent: &mut Agent) -> String {
    agent.status()["home"].as_str().unwrap().into()
}

/// Waits for work that an app does in the background, such as writing a file.
#[track_caller]
fn await_file(agent: &mut Agent, path: &str, is_right: impl Fn(&Path) -> bool) {
    let began = Instant::now();
    while !is_right(path.as_ref()) {
        assert!(began.elapsed() < TEST_TIMEOUT / 3, "{path} is {:?}", std::fs::read_to_string(path));
        agent.call("wait", json!({"idle": true}));
    }
}

fn holds(part: &str) -> impl Fn(&Path) -> bool {
    move |path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(part))
}
