//! A partial look says so, and proves no absence.

use std::{sync::mpsc::sync_channel, time::Duration};

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, TEST_TIMEOUT, World,
    form::{BROWSERS, Form, Kit, browser, open_scene, sample_of},
    site,
};

#[track_caller]
fn has_or_is_incomplete(answer: &Value, key: &str, wanted: &str) {
    let is_explained = answer["complete"] == false && answer["reason"].is_string();
    assert!(answer[key].to_string().contains(wanted) || is_explained, "{:.600}", answer.to_string());
}

#[test]
fn what_a_window_with_no_tree_shows_is_never_gone() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["foot", "sh", "-c", "echo Loading; cat"]);
    for key in ["target", "text"] {
        let answer = agent.call("wait", json!({key: "Loading", "state": "gone", "timeout_ms": 500}));
        assert!(answer["error"]["message"].to_string().contains("no accessibility tree"), "{answer}");
    }
    // A terminal in the background does not keep a button from being gone.
    Form::scene(&world, &mut agent, Kit::Gtk3, "wizard");
    agent.click("Next");
    agent.ok("wait", json!({"target": "Next", "state": "gone"}));
}

#[test]
fn a_window_that_shows_what_it_does_not_describe_is_not_called_empty() {
    let (_world, mut agent, _form) = open_scene(Kit::Gtk3, "drawing Loading", &[]);
    for (tool, arguments) in [("snapshot", json!({})), ("read", json!({})), ("find", json!({"name": "Loading"}))] {
        let answer = agent.ok(tool, arguments);
        assert!(answer["complete"] == false && answer["reason"].to_string().contains("agent_screenshot"), "{answer}");
    }
    let miss =
        agent.fails("click", json!({"target": "Loading", "source": "tree", "timeout_ms": 500}), "ELEMENT_NOT_FOUND");
    assert!(miss["message"].to_string().contains("agent_screenshot"), "{miss}");
    for key in ["target", "text"] {
        agent.fails("wait", json!({key: "Loading", "state": "gone", "timeout_ms": 500}), "TIMEOUT");
    }
    agent.ok("wait", json!({"target": r#"button "Cancel""#, "state": "gone"}));

    let (_world, mut agent, _form) = open_scene(Kit::Gtk3, "drawing", &[]);
    for (tool, arguments) in [("snapshot", json!({})), ("find", json!({"name": "Loading"}))] {
        assert_eq!(agent.ok(tool, arguments)["complete"], true, "nothing is drawn");
    }
}

#[test]
fn a_drawing_under_rows_of_buttons_is_not_overlooked() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "sheet", &[]);
    assert_eq!(agent.ok("snapshot", json!({}))["complete"], false);
    agent.fails("wait", json!({"text": "Rent", "state": "gone", "timeout_ms": 500}), "TIMEOUT");
    agent.click("Rent");
    form.got("pressed", true);

    let twins = agent.fails("click", json!({"target": "Save"}), "AMBIGUOUS_TARGET");
    agent.click(twins["suggestion"].as_str().unwrap().split_once("narrow it: ").unwrap().1);
    form.got("click", "Save");
}

#[test]
fn words_in_a_pane_with_no_elements_are_gone_only_once_they_are_not_drawn() {
    let (_world, mut agent, _form) = open_scene(Kit::Gtk3, "side_pane", &[]);
    let still_shows = |agent: &mut Agent, words: &str| {
        for key in ["target", "text"] {
            let error = agent.fails("wait", json!({key: words, "state": "gone", "timeout_ms": 1500}), "TIMEOUT");
            assert!(error["message"].to_string().contains("may still be there"), "{error}");
        }
    };
    still_shows(&mut agent, "Working");
    agent.click("Working");
    still_shows(&mut agent, "Finished");
    agent.ok("wait", json!({"text": "Working", "state": "gone"}));
}

#[test]
#[ignore = "slow"]
fn a_text_in_view_at_the_end_of_a_long_page_is_not_gone() {
    let (_world, mut agent, _form) = open_scene(Kit::Chromium, "long", &[]);
    agent.ok("wait", json!({"text": "Row 3000", "timeout_ms": 50_000}));
    for key in ["target", "text"] {
        let answer = agent.call("wait", json!({key: "Loading", "state": "gone"}));
        assert_eq!(answer["error"]["code"], "TIMEOUT", "{answer}");
    }
}

#[test]
fn a_long_list_is_read_whole_or_says_that_it_was_not() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "long_list", &[]);
    assert_eq!(agent.ok("find", json!({"name": "row150"}))["elements"][0]["name"], "row150");
    let list = agent.ok("read", json!({"target": "list"}));
    assert_eq!((list["text"].as_str().unwrap().lines().count(), &list["complete"]), (200, &json!(true)));
    agent.click("row150");
    form.got("row", "row150");

    let (_world, mut agent, _form) = open_scene(Kit::Gtk4, "long_list", &[]);
    has_or_is_incomplete(&agent.ok("find", json!({"name": "Row 900"})), "elements", "Row 900");
    has_or_is_incomplete(&agent.ok("read", json!({"target": "list"})), "text", "Row 1000");
    agent.fails("wait", json!({"target": "Row 900", "state": "gone", "timeout_ms": 500}), "TIMEOUT");
}

#[test]
fn a_long_text_is_read_whole_or_says_that_it_was_not() {
    let (_world, mut agent, _form) = open_scene(Kit::Gtk3, "long_text 20000", &[]);
    assert_eq!(agent.ok("find", json!({"text": "needle"}))["elements"][0]["name"], "Story");
    let story = agent.ok("read", json!({"target": "Story"}));
    assert!(story["text"].as_str().unwrap().ends_with("the end") && story["complete"] == true);

    let (_world, mut agent, _form) = open_scene(Kit::Gtk3, "long_text 5000000", &[]);
    has_or_is_incomplete(&agent.ok("read", json!({"target": "Story", "timeout_ms": 50_000})), "text", "the end");
}

#[test]
fn a_page_that_is_still_loading_is_not_complete() {
    for (kit, scene) in sample_of(BROWSERS).flat_map(|kit| [(kit, "loading"), (kit, "not_laid_out")]) {
        let (_world, mut agent, _form) = open_scene(kit, scene, &[]);
        for (tool, arguments) in [("snapshot", json!({})), ("find", json!({"text": "second part"}))] {
            let answer = agent.ok(tool, arguments);
            assert_eq!((&answer["complete"], &answer["reason"]), (&json!(false), &json!("the page is still loading")));
        }
        agent.fails("wait", json!({"text": "The second part", "state": "gone", "timeout_ms": 500}), "TIMEOUT");
    }
}

#[test]
#[ignore = "slow"]
fn a_page_that_is_replaced_while_it_is_read_is_not_complete() {
    // Each request is held until the test has taken note of it.
    let (sender, requests) = sync_channel(0);
    let origin = site::serve(move |request| {
        let Ok(number) = request.path[1..].parse::<u64>() else {
            _ = (request.path == "/leave").then(|| sender.send(()));
            return site::page("");
        };
        if number > 0 {
            _ = sender.send(());
            // So that the pages arrive at different moments of a reading.
            std::thread::sleep(Duration::from_millis(60 + number));
        }
        let leave = format!("fetch('/leave', {{method: 'POST'}}).then(() => location = '/{}')", number + 1);
        site::page(&format!("<title>Book</title><p>Page {number}.</p><script>{leave}</script>"))
    });
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.ok("open_app", json!({"command": browser(&world, Kit::Chromium, &format!("{origin}/0"))}));
    for number in 1..=40 {
        agent.ok("key", json!({"keys": "shift", "observe": "none"}));
        for _ in ["leave", "the next page"] {
            requests.recv_timeout(TEST_TIMEOUT).unwrap();
        }
        has_or_is_incomplete(&agent.ok("read", json!({"target": "document"})), "text", &format!("Page {number}."));
    }
}

#[test]
fn the_debug_log_says_why_an_element_was_dropped_and_what_a_call_waited_for() {
    let (world, _agent, _form) = open_scene(Kit::Gtk3, "far_delete", &[]);
    let log_of = |level: &str, arguments: &[&str]| {
        let ended = world.command(PROGRAM).env("AQUARIUM_LOG", level).args(arguments).output().unwrap();
        String::from_utf8(ended.stderr).unwrap()
    };
    let log = log_of("debug", &["click", "Row 99", "--timeout-ms", "300"]);
    assert!(log.contains("it is scrolled out of view") && log.contains("waiting, because nothing matches"), "{log}");
    assert!(log_of("debug", &["click", "Row 1"]).contains("for drawing to end"));
    assert_eq!(log_of("", &["click", "Row 2"]), "");
}

#[test]
fn what_gtk_3_leaves_out_is_not_taken_to_be_absent() {
    for (part, words) in [("header", "Show older"), ("calendar", "17")] {
        let (_world, mut agent, _form) = open_scene(Kit::Gtk3, &format!("undescribed_parts {part}"), &[]);
        assert_eq!(agent.ok("snapshot", json!({}))["complete"], false);
        agent.gives_up("wait", json!({"target": format!("button {words:?}"), "state": "gone"}), "TIMEOUT");
        agent.ok("wait", json!({"target": r#"button "Show newer""#, "state": "gone"}));
    }
}

#[test]
fn the_items_of_an_icon_view_are_elements() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "icon_view", &[]);
    agent.click(r#"listitem "Tuesday photo""#);
    form.got("selected", "Tuesday photo");
}
