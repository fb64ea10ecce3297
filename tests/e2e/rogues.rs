//! Clients that misbehave, and an X server that stops or dies.

use std::time::Instant;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    Agent, World,
    form::{Form, Kit},
    has_ended, in_repo, processes_under, signal,
};

pub fn set_loose(agent: &mut Agent, script: &str, fault: &str) -> u64 {
    let command = json!(["/usr/bin/python3", in_repo("tests/apps").join(script), fault]);
    agent.ok("open_app", json!({"command": command, "wait": false}))["pid"].as_u64().unwrap()
}

#[track_caller]
pub fn assert_still_works(agent: &mut Agent, form: &mut Form) {
    assert_eq!(agent.screenshot(json!({})).0.width, 1280);
    let name = format!("Row {}", form.all("click").len() + 1);
    agent.ok("click", json!({"target": name, "window": "Form"}));
    form.got("click", name);
}

pub fn x_server(agent: &mut Agent) -> u64 {
    processes_under(agent.status()["pid"].as_u64().unwrap()).iter().find(|it| it.1 == "Xwayland").unwrap().0
}

#[test]
#[ignore = "slow"]
fn a_stopped_x_server_gives_bounded_errors() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.open(&["xterm", "-e", "sh", "-c", "head -n 1 > typed; cat"]);
    let server = x_server(&mut agent);
    signal(server, Signal::STOP);
    let error = agent.gives_up("type", json!({"text": "lost"}), "APP_UNRESPONSIVE");
    assert_eq!(error["disposition"]["delivery"], "not_delivered");
    signal(server, Signal::CONT);
    agent.type_text("found\n");

    signal(server, Signal::STOP);
    let began = Instant::now();
    // The window manager has to tell the server of it.
    agent.fails("clipboard", json!({"text": "new"}), "APP_UNRESPONSIVE");
    assert!(has_ended(server) && began.elapsed().as_secs() < 20);
    assert_eq!(world.read("home/typed"), "found\n");
    assert_still_works(&mut agent, &mut form);
}

#[test]
fn an_x_server_killed_in_the_middle_of_typing_is_no_success() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["xterm"]);
    let script =
        format!("stty raw; printf '\\033]2;ready\\007'; head -c 100 >/dev/null; kill -9 {}; cat", x_server(&mut agent));
    agent.open(&["xterm", "-e", "sh", "-c", &script]);
    agent.ok("wait", json!({"window": "ready"}));
    let error = agent.fails("type", json!({"text": "x".repeat(90_000), "timeout_ms": 20_000}), "ACTION_FAILED");
    assert!(error["message"].to_string().contains("X server"), "{error}");
    assert_eq!(error["disposition"]["retry"], "unsafe");
}

#[test]
fn an_app_that_is_disconnected_during_an_action_is_no_success() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    for (fault, cause) in [
        ("breaks-protocol-on-a-key", "stride"),
        ("garbles-on-a-key", "malformed message"),
        ("stops-reading-on-a-key", "not reading its events"),
    ] {
        set_loose(&mut agent, "rogue.py", fault);
        agent.ok("wait", json!({"window": "Listening"}));
        let error = agent.fails("key", json!({"keys": "x", "timeout_ms": 30_000}), "ACTION_FAILED");
        let message = error["message"].to_string();
        assert!(message.contains("disconnected") && message.contains(cause), "{error}");
    }
}

#[test]
fn the_late_window_of_an_ended_process_is_not_taken_for_the_next_apps() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    assert!(has_ended(set_loose(&mut agent, "rogue.py", "opens-after-its-end")));
    assert_eq!(agent.open(&["sh", "-c", "echo > go; cat shown; exec foot"])["app_id"], "foot");
}

#[test]
fn an_app_that_fell_behind_gets_the_rest_of_its_events_on_an_idle_desktop() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    assert!(has_ended(set_loose(&mut agent, "rogue.py", "falls-behind")));
    assert_eq!(world.read("home/caught-up"), "yes");
}

#[test]
fn keys_for_an_app_that_has_crashed_do_not_go_to_the_next() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["foot", "sh", "-c", "head -n 1 > typed; printf '\\033]2;read\\007'; cat"]);
    // Where the death falls among the daemon's steps is a matter of chance.
    for _ in 0..10 {
        set_loose(&mut agent, "rogue.py", "dies-between-keys");
        agent.ok("wait", json!({"window": "Listening"}));
        agent.fails("type", json!({"text": "\nstray\n", "timeout_ms": 5000}), "ACTION_FAILED");
    }
    agent.type_text("meant\n");
    agent.ok("wait", json!({"window": "read"}));
    assert_eq!(world.read("home/typed"), "meant\n");
}
