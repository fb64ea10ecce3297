//! Every call ends by its timeout.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    form::{Kit, open_scene, sample_of, scene_command},
};

const TIMEOUT: Duration = Duration::from_secs(2);
/// The grace that a step under way gets, and a little for the answer's way back.
const OVERRUN: Duration = Duration::from_millis(2500);

#[track_caller]
fn call_in_time(agent: &mut Agent, tool: &str, mut arguments: Value) -> Value {
    arguments["timeout_ms"] = (TIMEOUT.as_millis() as u64).into();
    let began = Instant::now();
    let answer = agent.call(tool, arguments);
    assert!(began.elapsed() < TIMEOUT + OVERRUN, "{tool} took {:?}: {:.500}", began.elapsed(), answer.to_string());
    answer
}

#[test]
fn a_checkbox_of_no_size_is_given_up_in_time() {
    for (kit, scene) in sample_of([(Kit::Gtk3, "no_size"), (Kit::Chromium, "shapes"), (Kit::Firefox, "shapes")]) {
        let (_world, mut agent, mut form) = open_scene(kit, scene, &[]);
        let answer = call_in_time(&mut agent, "set_value", json!({"target": "Ghost", "value": "true"}));
        if answer["ok"] == true {
            form.got("ghost", true);
        }
    }
}

#[test]
fn a_very_long_line_is_set_or_given_up_in_time() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["featherpad"]);
    call_in_time(&mut agent, "set_value", json!({"target": "textbox[1]", "value": "word ".repeat(2000)}));
    call_in_time(&mut agent, "type", json!({"text": "x".repeat(100_000)}));
}

#[test]
#[ignore = "slow"]
fn an_app_with_too_many_windows_holds_no_call_past_its_time() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    call_in_time(&mut agent, "open_app", json!({"command": scene_command(Kit::Gtk3, "crowd")}));
    agent.ok("wait", json!({"window": "Window 400", "timeout_ms": 50_000}));
    for (tool, arguments) in [
        ("find", json!({"name": "Count"})),
        ("click", json!({"target": "Nowhere"})),
        ("wait", json!({"text": "Count", "state": "gone"})),
        ("snapshot", json!({})),
    ] {
        call_in_time(&mut agent, tool, arguments);
    }
}
