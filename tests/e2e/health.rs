//! What goes wrong in an app is told: in the action's answer, in the log, and by a script's failure.

use serde_json::{Value, json};

use crate::{
    lint::open_planted,
    support::{
        Agent, World,
        form::{Form, Kit, open_scene, script},
        has_ended,
    },
};

fn texts(lines: &Value) -> Vec<String> {
    let line = |it: &Value| format!("{} {}", it["problem"].as_str().unwrap_or("-"), it["text"].as_str().unwrap());
    lines.as_array().unwrap().iter().map(line).collect()
}

#[track_caller]
fn assert_has(lines: &Value, kind: &str, part: &str) {
    assert!(texts(lines).iter().any(|it| it.starts_with(kind) && it.contains(part)), "no {kind} {part} in {lines}");
}

#[test]
fn an_exception_is_in_the_answer_of_the_click_that_caused_it_and_of_no_other() {
    for (kit, words) in [
        (Kit::Gtk3, "KeyError"),
        (Kit::Qt, "KeyError"),
        (Kit::Electron, "missing is not defined"),
        (Kit::Chromium, "missing is not defined"),
        (Kit::WebKit2, "find variable: missing"),
    ] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        open_planted(&world, &mut agent, kit);
        assert_has(&agent.click("Throw")["changes"]["problems"], "exception", words);
        assert_eq!(agent.click("Last")["changes"]["problems"], json!([]), "{kit:?}");
        let problems = &agent.ok("logs", json!({"level": "problems"}))["lines"];
        assert_eq!(problems.as_array().unwrap().len(), 1, "{problems}");
        if kit == Kit::Gtk3 {
            assert_has(&agent.click("Warn")["changes"]["problems"], "warning", "Gtk-CRITICAL");
        } else if kit.is_page() && kit != Kit::WebKit2 {
            assert_eq!(agent.ok("logs", json!({"text": "LINES\""}))["lines"][0]["source"], "console");
        }
    }
}

#[test]
fn a_fault_counts_in_any_of_electrons_processes() {
    let (_world, mut agent, _form) = open_scene(Kit::Electron, "planted", &[]);
    let cursor = agent.ok("logs", json!({}))["cursor"].clone();
    agent.ok("menu", json!({"path": "Faults > Exception"}));
    agent.element(r#"button "Ok""#);
    assert_has(&agent.ok("logs", json!({"cursor": cursor}))["lines"], "exception", "planted in the main process");
    agent.key("Escape");
    agent.ok("menu", json!({"path": "Faults > Renderer"}));
    agent.ok("wait", json!({"output": "Renderer process crashed"}));
    assert_has(&agent.ok("logs", json!({"level": "problems"}))["lines"], "crash", "Renderer");
    let crash = agent.fails("menu", json!({"path": "Faults > Segfault"}), "ACTION_FAILED");
    assert_has(&crash["details"]["problems"], "crash", "");
}

#[test]
fn a_crash_counts_behind_a_wrapper_that_hides_it() {
    for (button, kind, words) in [("Segfault", "crash", "signal 11"), ("Status", "failure", "status 1")] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        // It never reaps the app, so that any kernel tells how that has ended.
        let line = format!("{} & exec sleep 600", script("gtk3_planted.py").join(" "));
        agent.ok("open_app", json!({"command": ["sh", "-c", line], "wait": button == "Segfault"}));
        agent.ok("wait", json!({"target": button, "timeout_ms": 20_000}));
        agent.call("click", json!({"target": button}));
        assert_has(&agent.ok("logs", json!({"app": "sh", "level": "problems"}))["lines"], kind, words);
    }
}

#[test]
fn an_app_that_is_killed_by_its_window_has_not_crashed() {
    let (_world, mut agent, _form) = open_scene(Kit::Electron, "planted", &["--ceiling", "L4"]);
    agent.ok("close_app", json!({"app": "Planted", "force": true}));
    assert_eq!(agent.ok("logs", json!({"level": "problems"}))["lines"], json!([]));
}

#[test]
fn the_log_is_read_from_a_cursor_and_is_bounded_and_masked() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let run = |agent: &mut Agent, line: &str| {
        let pid = agent.ok("open_app", json!({"command": ["sh", "-c", line], "wait": false}))["pid"].as_u64().unwrap();
        assert!(has_ended(pid));
        pid
    };
    run(&mut agent, "seq 3000");
    let (mut cursor, mut all) = (json!(0), Vec::new());
    while all.len() < 3001 {
        let log = agent.ok("logs", json!({"cursor": cursor}));
        assert!(log["dropped"] == 0 && log["lines"] != json!([]), "{log}");
        all.extend(texts(&log["lines"]));
        cursor = log["cursor"].clone();
    }
    assert_eq!(
        all,
        (1..=3000).map(|it| format!("- {it}")).chain(["- sh exited with status 0".into()]).collect::<Vec<_>>()
    );

    let pid = run(&mut agent, "echo Segmentation fault; seq 6000; printf 'key hunter2-Zq81'; exit 3");
    Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.ok("type", json!({"target": "Name", "text": "hunter2-Zq81", "secret": true}));
    let last = agent.ok("logs", json!({"app": pid.to_string()}));
    assert!(
        texts(&last["lines"]).ends_with(&["- key ‹secret›".into(), "failure sh exited with status 3".into()]),
        "{last}"
    );
    assert_eq!(agent.ok("logs", json!({"text": "hunter"}))["lines"], json!([]));
    assert_eq!(agent.ok("logs", json!({"cursor": cursor}))["dropped"], 1003);
    assert_has(&agent.ok("logs", json!({"level": "problems"}))["lines"], "crash", "Segmentation");
    let wrapped = run(&mut agent, "echo hunter2-Zq81 | fold -w 6");
    assert_eq!(texts(&agent.ok("logs", json!({"app": wrapped.to_string()}))["lines"])[..2], ["- ‹secret›", "- "]);
    agent.fails("logs", json!({"cursor": 99_999}), "INVALID_ARGS");
    agent.fails("logs", json!({"app": "nothing"}), "APP_NOT_FOUND");
}

#[test]
fn a_flood_of_output_slows_no_call() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let mut quickest = |agent: &mut Agent| {
        let click = |row: u32| {
            let (began, name) = (std::time::Instant::now(), format!("Row {row}"));
            agent.click(&name);
            form.got("click", name);
            began.elapsed()
        };
        (1..10).map(click).min().unwrap()
    };
    let quiet = quickest(&mut agent);
    agent.ok("open_app", json!({"command": ["yes", "(app:1): Gtk-CRITICAL **: again"], "wait": false}));
    let flooded = quickest(&mut agent);
    assert!(flooded < quiet * 2 + std::time::Duration::from_millis(60), "{flooded:?} against {quiet:?}");
    assert!(agent.ok("logs", json!({}))["dropped"].as_u64() > Some(0));
}

#[test]
fn a_restart_runs_the_edit_and_leaves_nothing_of_the_old_run() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let (form, log) = (script("gtk3_form.py").join(" "), format!("FORM_LOG={}", world.path("log")));
    let write = |title: &str| {
        world.script("app", &format!("sleep 600 & echo $! >{}\nFORM_TITLE={title} {form}\nwait", world.path("server")))
    };
    let open = json!({"command": [write("Old")], "env": [log], "restart": true});
    agent.ok("open_app", open.clone());
    let server = world.read("server").trim().parse().unwrap();
    Form::open(&world, &mut agent, Kit::Qt, &[]);
    write("New");
    assert_eq!(agent.ok("open_app", open)["changes"]["problems"], json!([]));
    assert_eq!(agent.windows().iter().map(|it| &it["title"]).collect::<Vec<_>>(), ["New", "Form"]);
    assert!(has_ended(server));

    let editor = json!({"command": ["mousepad"], "restart": true});
    agent.ok("open_app", editor.clone());
    agent.type_text("unsaved");
    agent.is_refused("open_app", editor, "nobody_to_ask");
    agent.click(r#"button "Cancel""#);
    assert_eq!(agent.ok("read", json!({"target": "textbox"}))["text"], "unsaved");
}

#[test]
fn a_session_has_a_locale_and_a_dark_theme_which_its_profile_does_not_keep() {
    let world = World::new();
    for is_changed in [true, false] {
        let mut agent = Agent::connect(&world, &[]);
        let (locale, profile) = (is_changed.then_some("de-de"), "kept");
        agent.ok("session_start", json!({"headless": true, "profile": profile, "locale": locale, "dark": is_changed}));
        for kit in [Kit::Gtk3, Kit::Gtk4, Kit::Qt, Kit::Electron] {
            let mut form = Form::open(&world, &mut agent, kit, &[]);
            if kit == Kit::Electron {
                form.got("looks", json!([if is_changed { "de" } else { "en-US" }, is_changed]));
            } else {
                let (picture, _) = agent.screenshot(json!({"window": form.window["id"]}));
                assert_eq!(picture.at(6, i64::from(picture.height) - 6)[1] < 100, is_changed, "{kit:?}");
            }
        }
        agent.ok("open_app", json!({"command": ["date", "-d", "2020-03-02", "+%A"], "wait": false}));
        agent.ok("wait", json!({"output": if is_changed { "Montag" } else { "Monday" }}));
        agent.ok("session_stop", json!({}));
    }
    world.fails(&["start", "--headless", "--locale", "xx_YY"], "INVALID_ARGS");
    world.fails(&["start", "--headless", "--locale", "../x"], "INVALID_ARGS");
}

#[test]
fn a_script_fails_on_an_exception_unless_it_has_read_the_log() {
    let world = World::new();
    let steps = format!("version 1\nopen -- {}\nclick Throw\n", script("gtk3_planted.py").join(" "));
    let (code, failed) = world.cli(&["replay", &world.write("throws.aq", &steps)]);
    assert!(code == 1 && failed.to_string().contains("KeyError"), "{failed}");
    world.ok(&["replay", &world.write("knows.aq", &(steps + "logs\n"))]);
}
