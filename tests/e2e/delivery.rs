//! What an answer says of an action is what the app got.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    form::{BROWSERS, Form, Kit, open_scene, sample_of, scene_command},
    in_repo,
};

#[test]
fn an_app_that_is_killed_in_its_handler_fails_the_click_however_it_was_started() {
    let (scene, apps) = (scene_command(Kit::Gtk3, "endings"), in_repo("tests/apps").display().to_string());
    let in_a_shell = |rest: &str| vec!["sh".into(), "-c".into(), format!("{}{rest}", scene.join(" "))];
    for (flags, command) in [
        (&[][..], scene.clone()),
        (&[], in_a_shell("; exit $?")),
        (&[], in_a_shell("; cat /dev/null")),
        (&[], in_a_shell(" & exec tail -f /dev/null")),
        (&["--sandbox", "--share", &apps], scene.clone()),
    ] {
        eprintln!("{flags:?} {command:?}");
        let world = World::new();
        let mut agent = Agent::start(&world, flags);
        agent.ok("open_app", json!({"command": command}));
        assert_eq!(agent.fails("click", json!({"target": "Crash"}), "ACTION_FAILED")["disposition"]["retry"], "unsafe");
        agent.ok("open_app", json!({"command": command}));
        agent.click("Quit");
    }
}

#[test]
fn a_value_that_is_only_echoed_is_not_verified() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "values", &[]);
    agent.fails("set_value", json!({"target": "Due", "value": "2027"}), "ACTION_NOT_SUPPORTED");
    assert!(form.all("date").is_empty());
    agent.set("Count", "7");
    form.got("count", 7);
    form.got("count finished", 7);
    agent.key("Up");
    form.got("count", 8);

    let focused = agent.ok("perform", json!({"target": r#"cell "Grace""#, "action": "focus"}));
    let says_so = focused["element"]["states"].as_array().unwrap().contains(&json!("focused"));
    assert_eq!(focused["delivery"] == "delivered_verified", says_so, "{focused}");
}

#[test]
fn a_window_is_maximized_only_if_it_has_grown() {
    let (world, mut agent, fixed) = open_scene(Kit::Gtk3, "fixed_size", &[]);
    let free = Form::scene(&world, &mut agent, Kit::Gtk3, "wizard");
    for (form, can_grow) in [(fixed, false), (free, true)] {
        let answer = agent.call("window", json!({"window": form.window["id"], "action": "maximize"}));
        let now = agent.windows().into_iter().find(|window| window["id"] == form.window["id"]).unwrap();
        assert_eq!(now["bounds"]["width"] == 1280, can_grow, "{now}");
        assert_eq!(answer["data"]["delivery"] == "delivered_verified", can_grow, "{answer}");
    }
}

#[test]
fn two_lines_are_set_as_a_draft_where_enter_sends() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "chat", &[]);
        agent.set("Message", "one\ntwo");
        form.got("draft", "one\ntwo");
        assert!(form.all("sent").is_empty());
    }
}

#[test]
fn an_action_on_a_busy_app_is_delivered_or_said_not_to_be() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "busy", &[]);
    let button = agent.ok("wait", json!({"target": "Count", "timeout_ms": 50_000}))["element"]["ref"].clone();
    let mut delivered = 0;
    for timeout_ms in [20_000, 1, 20_000, 3000, 20_000] {
        let arguments = json!({"target": button, "action": "click", "observe": "none", "timeout_ms": timeout_ms});
        let answer = agent.call("perform", arguments);
        match answer["error"]["disposition"]["delivery"].as_str() {
            None => delivered += 1,
            Some("not_delivered") => {}
            Some(_) => {
                // Once a later input has its receipt, the log shows what became of this one.
                agent.ok("hover", json!({"target": button, "observe": "none", "timeout_ms": 50_000}));
                delivered = form.all("click").len();
            }
        }
        assert_eq!(form.all("click").len(), delivered, "{answer}");
    }
    assert!(delivered >= 3);
}

#[test]
fn a_write_that_runs_out_of_time_tells_the_truth() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &["--tools", "files"]);
    for round in 0..5 {
        let path = world.path(&format!("home/Agent/{round}"));
        let answer = agent.call("files_write", json!({"path": path, "content": "x".repeat(4 << 20), "timeout_ms": 1}));
        agent.ok("files_write", json!({"path": format!("after-{round}"), "content": ""}));
        let size = fs::metadata(&path).ok().map(|file| file.len());
        match answer["error"]["disposition"]["delivery"].as_str() {
            None => assert_eq!(size, Some(4 << 20)),
            Some("not_delivered") => assert_eq!(size, None, "{answer}"),
            Some(other) => assert_eq!(other, "delivery_uncertain"),
        }
    }
}

#[test]
fn a_read_right_after_an_action_sees_its_result() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, _form) = open_scene(kit, "chat", &[]);
        for round in 0..10 {
            agent.set("Query", "");
            agent.ok(
                "type",
                json!({"target": "Query", "text": format!("cats {round}"), "submit": true, "observe": "none"}),
            );
            let text = agent.ok("read", json!({"target": "document"}))["text"].to_string();
            assert!(text.contains(&format!("Results for cats {round}")), "{round}: {text}");
        }
        agent.ok("type", json!({"target": "Elsewhere", "text": "dogs", "submit": true}));
        let page = agent.ok("read", json!({"target": "document"}));
        assert!(page["text"].to_string().contains("Another page, about dogs") || page["complete"] == false, "{page}");
    }
}

#[test]
fn calls_that_are_sent_at_once_run_in_order() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    for round in 0..50 {
        agent.begin("set_value", json!({"target": "Name", "value": format!("a{round}"), "observe": "none"}));
        agent.begin("key", json!({"keys": "b", "observe": "none"}));
        agent.begin("type", json!({"text": "c", "observe": "none"}));
        let answers: Vec<Value> = (0..3).map(|_| agent.envelope()).collect();
        assert!(answers.iter().all(|answer| answer["ok"] == true), "{answers:?}");
        form.got("name", format!("a{round}bc"));
    }
}

#[test]
fn the_keypad_types_digits() {
    for (kit, scene) in [(Kit::Gtk3, "keypad"), (Kit::Qt, "keypad"), (Kit::Chromium, "chat")] {
        let (_world, mut agent, mut form) = open_scene(kit, scene, &[]);
        agent.click("Sum");
        agent.key("KP_1 KP_1 KP_2 KP_Add KP_0");
        form.got("sum", "112+0");
        agent.key("KP_Home 7");
        form.got("sum", "7112+0");
    }
}

#[test]
fn a_session_starts_whatever_its_paths_hold() {
    for (name, runtime) in [("café", "run"), ("plain", "run/a b@c,d=e;%41")] {
        let world = World::new();
        let runtime = world.path(runtime);
        fs::create_dir_all(&runtime).unwrap();
        let world = world.with("XDG_RUNTIME_DIR", &runtime);
        world.ok(&["start", name, "--headless"]);
        let mut agent = Agent::connect(&world, &["--session", name]);
        let mut form = Form::scene(&world, &mut agent, Kit::Gtk3, "wizard");
        agent.click("Count");
        form.got("click", "Count");
    }
}
