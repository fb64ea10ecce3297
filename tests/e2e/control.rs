//! The ceiling, pauses, consent, exclusions, the audit log and the sandbox.

use std::fs;

use aquarium_protocols::{Level, tools::TOOLS};
use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    agent::{centre, corners},
    form::{Form, Kit},
    in_repo,
};

/// The mildest valid use of a tool that is above L0, and its stronger ones.
fn uses_of(command: &str) -> Vec<(Level, Value)> {
    let greet = json!({"target": "Greet"});
    match command {
        "open" => vec![(Level::L2, json!({"command": ["foot"]}))],
        "close" => vec![(Level::L2, json!({"app": "w1"}))],
        "window" => vec![
            (Level::L1, json!({"window": "w1", "action": "minimize"})),
            (Level::L2, json!({"window": "w1", "action": "close"})),
        ],
        "click" => vec![(Level::L2, greet)],
        "hover" | "scroll" => vec![(Level::L1, greet)],
        "drag" => vec![(Level::L2, json!({"target": "Greet", "to_target": "Ask"}))],
        "type" => vec![(Level::L2, json!({"text": "x"}))],
        "key" => vec![(Level::L2, json!({"keys": "x"}))],
        "hold" => vec![
            (Level::L2, json!({"button": "left", "state": "down"})),
            (Level::L4, json!({"key": "x", "state": "down"})),
        ],
        "set" => vec![(Level::L2, json!({"target": "Name", "value": "x"}))],
        "perform" => vec![
            (Level::L1, json!({"target": "Greet", "action": "focus"})),
            (Level::L2, json!({"target": "Greet", "action": "click"})),
        ],
        "menu" => vec![(Level::L2, json!({"path": "File > New"}))],
        "select-text" => vec![(Level::L1, json!({"text": "Name"}))],
        "choose-file" => vec![(Level::L2, json!({"paths": ["/tmp"]}))],
        "clipboard" => vec![(Level::L2, json!({"text": "x"}))],
        "notifications" => vec![(Level::L2, json!({"action": "dismiss_all"}))],
        "tray" => vec![(Level::L2, json!({"action": "activate"}))],
        "lint" => vec![(Level::L1, json!({"checks": ["tab_order"]}))],
        "stop" => vec![(Level::L2, json!({}))],
        other => panic!("{other} is above L0, and this test has no use of it"),
    }
}

fn every_use() -> impl Iterator<Item = (&'static str, Level, Value)> {
    TOOLS.iter().filter(|tool| tool.set.is_on(&[]) && tool.levels.1 > Level::L0).flat_map(|tool| {
        let uses = uses_of(tool.command);
        assert_eq!(uses.last().unwrap().0, tool.levels.1, "{}", tool.name);
        uses.into_iter().map(|(level, arguments)| (tool.name.strip_prefix("agent_").unwrap(), level, arguments))
    })
}

/// Runs `aquarium ceiling` with a terminal for its input.
pub fn at_a_terminal(world: &World, arguments: &str) {
    let typed = world
        .command("script")
        .args(["-qec", &format!("{PROGRAM} ceiling {arguments}"), "/dev/null"])
        .output()
        .unwrap();
    assert!(typed.status.success(), "{typed:?}");
}

#[test]
fn every_tool_is_refused_above_the_ceiling_and_while_paused() {
    let world = World::new();
    world.ok(&["start", "shared", "--headless", "--ceiling", "L4"]);
    let mut opener = Agent::connect(&world, &["--session", "shared"]);
    Form::open(&world, &mut opener, Kit::Gtk3, &[]);
    let before = opener.screenshot(json!({})).0;
    for ceiling in [Level::L0, Level::L1, Level::L2, Level::L3] {
        let mut agent = Agent::connect(&world, &["--session", "shared", "--ceiling", &ceiling.to_string()]);
        let gated = agent.status()["gated_above"].clone();
        assert_eq!(gated.as_array().unwrap().contains(&json!("agent_click")), ceiling < Level::L2);
        for (tool, _, arguments) in every_use().filter(|(_, level, _)| *level > ceiling) {
            agent.is_refused(tool, arguments.clone(), "above_ceiling");
            if tool != "session_stop" {
                agent.is_refused(
                    "batch",
                    json!({"steps": [{"tool": format!("agent_{tool}"), "args": arguments}]}),
                    "above_ceiling",
                );
            }
        }
        agent.ok("snapshot", json!({}));
    }
    world.ok(&["ceiling", "--pause"]);
    every_use().for_each(|(tool, _, arguments)| opener.is_refused(tool, arguments, "paused"));
    assert_eq!((world.read("form-0.log"), opener.screenshot(json!({})).0.distance(&before)), (String::new(), 0));
}

#[test]
fn neither_restarting_nor_another_session_ends_a_pause_or_lifts_a_ceiling() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--headless"]);
    world.ok(&["ceiling", "L1"]);
    world.ok(&["ceiling", "--pause"]);
    world.fails(&["ceiling", "--resume"], "POLICY_DENIED");
    world.fails(&["ceiling", "L3"], "POLICY_DENIED");
    agent.ok("session_stop", json!({}));
    for session in ["default", "another"] {
        assert_eq!(agent.ok("session_start", json!({"session": session}))["ceiling"], "L1");
        agent.is_refused("hover", json!({"x": 1, "y": 1, "session": session}), "paused");
    }
    at_a_terminal(&world, "--session default --resume");
    agent.ok("hover", json!({"x": 1, "y": 1}));
    agent.is_refused("open_app", json!({"command": ["foot"]}), "above_ceiling");
    at_a_terminal(&world, "--session default L2");

    let from_inside = format!("{PROGRAM} ceiling L4 2> {}; printf '\\033]2;tried\\007'; cat", world.path("said"));
    agent.open(&["foot", "sh", "-c", &from_inside]);
    agent.ok("wait", json!({"window": "tried"}));
    assert!(world.read("said").contains("inside a session"));
    assert_eq!(agent.status()["ceiling"], "L2");
}

#[test]
fn a_committing_action_is_caught_however_it_is_reached() {
    for (kit, ceiling, reason) in
        [(Kit::Gtk3, "L2", "above_ceiling"), (Kit::Qt, "L3", "nobody_to_ask"), (Kit::Chromium, "L3", "nobody_to_ask")]
    {
        let world = World::new();
        world.write("home/.config/aquarium/config.toml", "commit-words = [\"row 7\"]\n");
        let mut agent = Agent::start(&world, &["--ceiling", ceiling]);
        let mut form = Form::open(&world, &mut agent, kit, &[]);
        let delete = agent.element(r#"button "Delete""#);
        agent.ok("hover", json!({"target": "Delete"}));
        agent.ok("perform", json!({"target": "Delete", "action": "focus"}));
        let [x, y, ..] = corners(&delete["bounds"]);
        for (tool, arguments) in [
            ("key", json!({"keys": "Enter"})),
            ("key", json!({"keys": "space"})),
            ("key", json!({"keys": "shift+Tab Tab Space"})),
            ("type", json!({"text": " "})),
            ("type", json!({"text": "ab\n"})),
            ("type", json!({"text": format!("{} x", "y".repeat(100))})),
            ("hold", json!({"button": "left", "state": "down"})),
            ("click", json!({"target": "Delete"})),
            ("click", json!({"target": delete["ref"]})),
            ("click", centre(&delete["bounds"])),
            ("click", json!({"x": x + 3, "y": y + 3})),
            ("drag", json!({"target": "Delete", "to_x": x + 5, "to_y": y + 5})),
            ("perform", json!({"target": "Delete", "action": "click"})),
            ("batch", json!({"steps": [{"tool": "agent_click", "args": {"target": "Delete"}}]})),
            ("click", json!({"target": "Greet", "reversible": false})),
            ("click", json!({"target": "Row 7"})),
            ("menu", json!({"path": "File > Erase All", "timeout_ms": 10_000})),
        ] {
            agent.is_refused(tool, arguments, reason);
        }
        agent.click("Row 9");
        form.got("click", "Row 9");
        assert_eq!((form.all("click").len(), form.all("menu").len()), (1, 0), "{kit:?}");
    }
    let world = World::new();
    let mut agent = Agent::start(&world, &["--ceiling", "L4"]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.click("Delete");
    form.got("click", "Delete");
}

#[test]
fn with_require_viewer_nothing_runs_unwatched() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--require-viewer"]);
    agent.is_refused("open_app", json!({"command": ["foot"]}), "nobody_to_ask");
    agent.is_refused("ask_user", json!({"message": "Anyone?"}), "nobody_to_ask");
    assert_eq!(agent.ok("list_apps", json!({}))["apps"], json!([]));
}

#[test]
fn an_excluded_app_is_blanked_unread_and_takes_no_input() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--allow-app", "foot"]);
    let probe = in_repo("tests/apps/probe.py").display().to_string();
    agent.is_refused("open_app", json!({"command": ["/usr/bin/python3", probe]}), "excluded");
    let log = format!("FORM_LOG={}", world.path("log"));
    agent.ok("open_app", json!({"command": ["foot", "/usr/bin/python3", probe], "env": [log]}));
    let window = agent.ok("wait", json!({"window": "probe.py"}))["window"].clone();
    assert_eq!((&window["excluded"], &window["title"]), (&json!(true), &json!("")));
    for arguments in [json!({}), json!({"window": "w2"})] {
        assert_eq!(agent.screenshot(arguments).0.count([255, 0, 0]), 0);
    }
    for (tool, arguments) in [
        ("snapshot", json!({})),
        ("read", json!({})),
        ("click", centre(&window["bounds"])),
        ("type", json!({"text": "x"})),
    ] {
        agent.is_refused(tool, arguments, "excluded");
    }
    assert_eq!(agent.ok("find", json!({"role": "button"}))["elements"], json!([]));
    assert!(!world.read("log").contains("key") && !world.read("log").contains("press"));

    world.ok(&["start", "loose", "--headless"]);
    agent.is_refused("screenshot", json!({"session": "loose"}), "excluded");
}

#[test]
fn the_audit_log_has_every_call_and_no_text_and_must_be_writable() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &["TOKEN=private-0"]);
    agent.ok("type", json!({"text": "private-1", "intent": "sign in"}));
    agent.set("Notes", "private-2");
    agent.ok("clipboard", json!({"text": "private-3"}));
    agent.key("p r i v a t e");
    agent.is_refused("click", json!({"target": "Delete"}), "nobody_to_ask");
    let entries = world.audit();
    let typed = entries.iter().find(|entry| entry["tool"] == "agent_type").unwrap();
    assert_eq!((&typed["version"], &typed["intent"], &typed["outcome"]), (&json!(1), &json!("sign in"), &json!("ok")));
    let refused = entries.last().unwrap();
    assert_eq!(
        (&refused["target"], &refused["reason"]),
        (&json!(r#"click button "Delete" in "Form""#), &json!("nobody_to_ask"))
    );
    let log = "home/.local/state/aquarium/audit.jsonl";
    assert!(!world.read(log).contains("private") && !world.read(log).contains("p r i"));

    fs::remove_file(world.path(log)).unwrap();
    std::os::unix::fs::symlink("/dev/full", world.path(log)).unwrap();
    assert!(
        agent.fails("click", json!({"target": "Greet"}), "ACTION_FAILED")["message"].to_string().contains("audit log")
    );
    assert_eq!(form.all("click").len(), 0);
    fs::remove_file(world.path(log)).unwrap();
    agent.click("Greet");
    assert_eq!(world.audit().iter().map(|entry| entry["outcome"].clone()).collect::<Vec<_>>(), ["ACTION_FAILED", "ok"]);
}

#[test]
fn a_flag_wins_over_the_config_file_and_a_bad_file_starts_nothing() {
    let world = World::new();
    world.write("home/.config/aquarium/config.toml", "\u{feff}ceiling = \"l1\"\r\nheadless = true\r\n");
    assert_eq!(world.ok(&["start", "a"])["ceiling"], "L1");
    assert_eq!(world.ok(&["start", "b", "--ceiling", "L2"])["ceiling"], "L2");
    world.write("home/.config/aquarium/config.toml", "headless = true\nsandbocks = true\n");
    let message = world.fails(&["start", "c"], "INVALID_ARGS")["message"].to_string();
    assert!(message.contains("line 2") && message.contains("sandbocks"), "{message}");
}

#[test]
fn a_sandboxed_terminal_reaches_neither_the_real_home_nor_the_control_socket() {
    let world = World::new().with("API_KEY", "from-the-host");
    let (secret, shared) = (world.write("home/secret", "from-the-host"), world.write("shared/readme", "shared\n"));
    let apps = in_repo("tests/apps").display().to_string();
    let mut agent =
        Agent::start(&world, &["--sandbox", "--offline", "--share", &world.path("shared"), "--share", &apps]);
    assert_eq!(agent.status()["sandboxed"], true);
    let control = world.path("run/aquarium/default/control");
    agent.open(&["foot", "sh"]);
    let attempts = format!("cat {secret} {shared}; env; test -e {control} || echo no-socket");
    agent.type_text(&format!("({attempts}) > {} 2>&1; exit\n", world.path("shared/seen")));
    agent.ok("wait", json!({"window": "foot", "state": "gone"}));
    let seen = world.read("shared/seen");
    assert!(!seen.contains("from-the-host") && seen.contains("shared\n") && seen.contains("no-socket\n"), "{seen}");

    let env = [format!("FORM_LOG={}", world.path("shared/log")), "GDK_BACKEND=x11".into()];
    agent.ok("open_app", json!({"command": ["/usr/bin/python3", format!("{apps}/gtk3_form.py")], "env": env}));
    agent.set("Name", "inside");
    assert!(world.read("shared/log").ends_with("[\"name\", \"inside\"]\n"));
}

#[test]
fn offline_apps_reach_no_server() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let attempt = format!(
        "import socket; socket.create_connection(('127.0.0.1', {})); exit(7)",
        server.local_addr().unwrap().port()
    );
    for (flags, exit_status) in [(&[][..], 7), (&["--offline"], 1)] {
        let world = World::new();
        let ended = Agent::start(&world, flags).fails(
            "open_app",
            json!({"command": ["python3", "-c", attempt]}),
            "ACTION_FAILED",
        );
        assert_eq!(ended["details"]["exit_status"], exit_status, "{ended}");
    }
}

#[test]
fn with_require_intent_an_action_has_to_say_what_it_is_for() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let mut bound = Agent::connect(&world, &["--require-intent", "--session", "default", "--tools", "files"]);
    bound.ok("snapshot", json!({}));
    bound.is_refused("click", json!({"target": "Greet", "intent": " "}), "no_intent");
    bound.is_refused("files_write", json!({"path": "a", "content": ""}), "no_intent");
    assert_eq!(form.all("click").len(), 0);
    bound.ok("batch", json!({"steps": [{"tool": "click", "args": {"target": "Greet"}}], "intent": "say hello"}));
    form.got("click", "Greet");
}
