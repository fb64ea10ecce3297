//! Clients and pages that flood the desktop. `./dev test` runs these one at a time, apart from the other tests.

use serde_json::json;

use crate::{
    rogues::{assert_still_works, set_loose, x_server},
    support::{
        Agent, World,
        form::{BROWSERS, Form, Kit, X11, open_scene},
        has_ended,
    },
};

#[test]
fn a_rogue_client_harms_only_itself() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    for fault in [
        "breaks-protocol",
        "truncates-its-buffer",
        "floods-commits",
        "floods-requests",
        "hoards-objects",
        "floods-connections",
        "keeps-its-clipboard",
    ] {
        let pid = set_loose(&mut agent, "rogue.py", fault);
        match fault {
            // Whether it is disconnected depends on whether the compositor can keep up.
            "floods-commits" => drop(agent.call("wait", json!({"window": "Rogue", "timeout_ms": 3000}))),
            "floods-connections" => drop(agent.ok("wait", json!({"window": "Turned away"}))),
            "keeps-its-clipboard" => {
                agent.ok("wait", json!({"window": "Owner"}));
                agent.fails("clipboard", json!({}), "APP_UNRESPONSIVE");
            }
            _ => assert!(has_ended(pid), "one that {fault} is disconnected"),
        }
        assert_still_works(&mut agent, &mut form);
        agent.call("close_app", json!({"app": pid.to_string(), "force": true}));
    }
}

fn x11_flood_harms_only_its_app(fault: &str) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, X11);
    assert!(has_ended(set_loose(&mut agent, "rogue_x11.py", fault)), "one that {fault} is ended");
    agent.ok("wait", json!({"window": "Rogue", "state": "gone", "timeout_ms": 50_000}));
    assert_still_works(&mut agent, &mut form);
}

#[test]
fn an_x11_flood_of_titles_harms_only_its_app() {
    x11_flood_harms_only_its_app("floods-titles");
}

#[test]
fn an_x11_flood_of_showing_and_hiding_harms_only_its_app() {
    x11_flood_harms_only_its_app("floods-maps");
}

#[test]
fn an_x11_flood_with_no_owner_ends_the_server_and_spares_the_session() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.open(&["xterm"]);
    let server = x_server(&mut agent);
    assert!(has_ended(set_loose(&mut agent, "rogue_x11.py", "floods-the-root")) && has_ended(server));
    agent.open(&["xterm", "-e", "sh", "-c", "head -n 1 > typed; cat"]);
    agent.type_text("again\n");
    assert_eq!(world.read("home/typed"), "again\n");
    let log = world.read(&format!("run/aquarium/.{}.log", agent.status()["session"].as_str().unwrap()));
    assert!(log.contains("was flooded") && log.len() < 2 << 20, "{} bytes", log.len());
    assert_still_works(&mut agent, &mut form);
}

#[test]
fn an_x11_app_may_change_its_title_without_end_if_the_manager_keeps_up() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    set_loose(&mut agent, "rogue_x11.py", "paces-its-titles");
    agent.ok("wait", json!({"window": "Finished", "timeout_ms": 50_000}));
}

#[test]
#[ignore = "slow"]
fn other_x11_floods_harm_only_their_app() {
    for fault in ["floods-moves", "floods-windows", "floods-messages", "floods-selections"] {
        x11_flood_harms_only_its_app(fault);
    }
}

#[test]
fn a_list_that_is_rebuilt_all_the_time_gets_its_click() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "rebuilt", &[]);
        agent.ok("wait", json!({"target": "listitem[10]", "timeout_ms": 30_000}));
        for number in [7, 2, 9] {
            agent.ok("click", json!({"target": format!(r#"button "Retry {number}""#), "timeout_ms": 30_000}));
            form.got("click", number);
        }
    }
}
