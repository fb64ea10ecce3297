//! A check never passes on what is wrong.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    form::{BROWSERS, Form, Kit, open_scene, sample_of, scene_command},
    has_ended, signal,
};

/// Makes one try, and returns why it failed.
#[track_caller]
pub fn fails_at_once(agent: &mut Agent, mut condition: Value, code: &str) -> String {
    condition["timeout_ms"] = 0.into();
    agent.fails("wait", condition, code)["message"].as_str().unwrap().into()
}

#[track_caller]
fn shows_and_is_not_gone(agent: &mut Agent, key: &str, what: &str) {
    agent.ok("wait", json!({key: what}));
    fails_at_once(agent, json!({key: what, "state": "gone"}), "TIMEOUT");
}

#[test]
fn a_pages_text_is_matched_as_it_is_read() {
    sample_of(BROWSERS).for_each(match_prose_in);
}

pub fn match_prose_in(kit: Kit) {
    let (_world, mut agent, mut form) = open_scene(kit, "prose", &[]);
    // WebKit does not tell the words on a button that has another name. Its pixels still keep them from being gone.
    let button = if kit == Kit::WebKit { "Dismiss" } else { "Not now" };
    let names = ["Payment failed", "Read the terms of use before you go on.", "5 errors", button];
    let parts = ["unbelievable, and cooperates. Next", "Order 1042 was sent", "Step two of three", "Left Right"];
    let selectors = [r#"[id="payment"]"#, r#"[name*="the terms"]"#, r#"alert[text="Disk full"]"#];
    let waits = [("text", &names[..]), ("text", &parts), ("target", &names), ("target", &selectors)];
    let waits = || waits.iter().flat_map(|(key, all)| all.iter().map(move |what| (*key, *what)));
    for (key, what) in waits().chain([("target", r#"textbox[value*="ERROR"]"#), ("target", r#"[value~="ERROR$"]"#)]) {
        shows_and_is_not_gone(&mut agent, key, what);
    }
    agent.ok("wait", json!({"target": r#"[name*="t fail"]"#, "equals": "Payment failed"}));
    agent.ok("wait", json!({"target": "Payment failed", "count": 1}));
    // WebKit tells an editor's text whole, with a blank line after each paragraph.
    let draft = if kit == Kit::WebKit { "Dear Ada,\n\nsee this.\n\n" } else { "Dear Ada,\nsee this." };
    agent.ok("wait", json!({"target": "Draft", "equals": draft}));
    assert_eq!(agent.ok("find", json!({"text": "payment failed"}))["elements"].as_array().unwrap().len(), 1);
    fails_at_once(&mut agent, json!({"text": "Not now", "state": "gone"}), "TIMEOUT");
    fails_at_once(&mut agent, json!({"text": "Upload stopped", "state": "gone"}), "TIMEOUT");
    fails_at_once(&mut agent, json!({"target": r#"dialog "Question""#, "state": "hidden"}), "TIMEOUT");
    let whole = agent.ok("read", json!({"target": "document"}))["text"].to_string();
    assert_eq!(["two", "2 more", "Go on?"].map(|words| whole.matches(words).count()), [1; 3], "{whole}");
    agent.click(button);
    form.got("click", "Not now");
    agent.click("Clear");
    form.got("cleared", true);
    for (key, what) in waits() {
        agent.ok("wait", json!({key: what, "state": "gone"}));
    }
}

#[test]
fn words_that_are_drawn_count_whatever_their_element_is_named() {
    for kit in [Kit::Gtk3, Kit::Qt] {
        let (_world, mut agent, _form) = open_scene(kit, "amounts", &[]);
        for key in ["text", "target"] {
            shows_and_is_not_gone(&mut agent, key, "Payment failed: see the log");
            shows_and_is_not_gone(&mut agent, key, "Disk full");
            agent.ok("wait", json!({key: "Disk empty", "state": "gone"}));
        }
    }
}

#[test]
fn a_list_that_says_it_has_more_rows_is_partial() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, _form) = open_scene(kit, "tables", &[]);
        for unproved in [
            json!({"target": "Towns > option", "count": 14}),
            json!({"target": "Orders > row", "count": 4}),
            json!({"target": "Town 400", "state": "gone"}),
            json!({"text": "Order 400", "state": "gone"}),
        ] {
            let why = fails_at_once(&mut agent, unproved, "TIMEOUT");
            assert!(why.contains("only the rows near"), "{why}");
        }
        agent.ok("wait", json!({"target": "Whole > listitem", "count": 3}));
        let rows = agent.ok("read", json!({"target": "Orders"}));
        let made = "row\tOrder\tState\n41\tOrder 41\topen\n42\tOrder 42\topen\n43\tOrder 43\topen";
        assert_eq!((&rows["text"], &rows["complete"]), (&json!(made), &json!(false)));
        assert_eq!(agent.ok("read", json!({"target": "Towns", "range": "54"}))["text"], "54\tTown 54");
        agent.fails("read", json!({"target": "Orders", "range": "1-3"}), "ACTION_NOT_SUPPORTED");
    }
}

#[test]
fn what_a_dialog_hides_of_its_page_is_not_gone() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, _form) = open_scene(kit, "dialogs", &[]);
        for opener in ["Native", "Hidden", "Inert"] {
            let link = agent.ok("wait", json!({"target": "link \"Show\""}))["element"]["ref"].clone();
            agent.click(opener);
            agent.ok("wait", json!({"target": "Dismiss"}));
            for unproved in [
                json!({"text": "Invoice 7", "state": "gone"}),
                json!({"target": "link \"Show\"", "state": "gone"}),
                json!({"target": "document > link", "state": "hidden"}),
                json!({"target": "link", "count": 0}),
                json!({"target": link, "state": "gone"}),
            ] {
                let why = fails_at_once(&mut agent, unproved, "TIMEOUT");
                assert!(why.contains("behind a dialog"), "{kit:?}, {opener}: {why}");
            }
            agent.ok("wait", json!({"target": "Details > link", "state": "gone"}));
            agent.ok("wait", json!({"target": "Details", "text": "Saving", "state": "gone"}));
            assert_eq!(agent.ok("find", json!({"name": "Show"}))["complete"], false);
            agent.click(r#""Dismiss"[!disabled]"#);
            agent.ok("wait", json!({"target": "Details", "state": "gone"}));
        }
        agent.click("Told");
        agent.ok("wait", json!({"target": "link \"Hide\"", "state": "gone"}));
    }
}

#[test]
fn the_only_match_in_a_tree_that_was_cut_is_not_known_to_be_the_only_one() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "deep_twin", &[]);
    let doubt = agent.fails("click", json!({"target": "Twin", "timeout_ms": 0}), "AMBIGUOUS_TARGET");
    fails_at_once(&mut agent, json!({"target": "Twin", "state": "enabled"}), "AMBIGUOUS_TARGET");
    assert!(doubt["details"]["complete"] == false && form.all("click").is_empty(), "{doubt}");
    agent.click(doubt["details"]["candidates"][0]["ref"].as_str().unwrap());
    form.got("click", "Twin");
}

#[test]
fn nothing_is_gone_from_a_window_that_is_not_there_or_from_an_app_that_has_crashed() {
    let (world, mut agent, form) = open_scene(Kit::Gtk3, "wizard", &[]);
    let denials = |window: Option<&str>| {
        [
            json!({"target": "Next", "state": "gone"}),
            json!({"text": "Next", "state": "hidden"}),
            json!({"target": "Next", "count": 0}),
        ]
        .map(|mut denial| {
            denial["window"] = window.into();
            denial
        })
    };
    for denial in denials(Some("Scnee")) {
        fails_at_once(&mut agent, denial, "WINDOW_NOT_FOUND");
    }
    fails_at_once(&mut agent, json!({"target": "Nxet", "text": "x", "state": "gone"}), "ELEMENT_NOT_FOUND");
    let next = agent.element("Next")["ref"].clone();
    let other = Form::open(&world, &mut agent, Kit::Qt, &[]);
    signal(form.pid(), Signal::KILL);
    agent.ok("wait", json!({"window": "Scene", "state": "gone"}));
    assert!(has_ended(form.pid()));
    agent.ok("list_apps", json!({}));
    for denial in denials(None) {
        let why = fails_at_once(&mut agent, denial, "TIMEOUT");
        assert!(why.contains(&format!("pid {}", form.pid())), "{why}");
    }
    assert!(fails_at_once(&mut agent, json!({"target": next, "state": "gone"}), "TIMEOUT").contains("has ended"));
    for denial in denials(Some("Form")) {
        agent.ok("wait", denial);
    }
    // Once it is open again, only what it then shows counts.
    let again = Form::scene(&world, &mut agent, Kit::Gtk3, "wizard");
    agent.click("Next");
    agent.ok("wait", json!({"target": "Next", "state": "gone"}));
    for app in [other, again] {
        agent.ok("close_app", json!({"app": app.pid().to_string(), "force": true}));
    }
    for denial in denials(None) {
        assert!(fails_at_once(&mut agent, denial, "TIMEOUT").contains("no window is open"));
    }
}

#[test]
fn a_line_from_an_earlier_run_of_an_app_is_not_waited_for() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let open = json!({"command": scene_command(Kit::Gtk3, "wizard"), "env": ["FORM_LOG=/dev/stdout"]});
    let first = agent.ok("open_app", open.clone())["pid"].to_string();
    agent.click("Count");
    agent.ok("close_app", json!({"app": first, "force": true}));
    agent.ok("wait", json!({"output": "Count"}));
    agent.ok("open_app", open);
    fails_at_once(&mut agent, json!({"output": "Count"}), "TIMEOUT");
    agent.click("Count");
    agent.ok("wait", json!({"output": "Count"}));
}

#[test]
fn a_state_needs_one_element_that_can_have_it_and_no_argument_is_ignored() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let greet = agent.element("Greet")["ref"].clone();
    for senseless in [
        json!({"target": "Name", "state": "unchecked"}),
        json!({"target": "Greet", "state": "collapsed"}),
        json!({"target": r#"label "Name""#, "state": "enabled"}),
        json!({"target": "textbox[checked]", "count": 0}),
        json!({"target": r#"button "Greet""#, "state": "gone", "source": "pixels"}),
        json!({"target": greet, "window": "Elsewhere"}),
        json!({"idle": true, "state": "gone"}),
        json!({"window": "Form", "source": "pixels"}),
        json!({"text": ""}),
    ] {
        fails_at_once(&mut agent, senseless, "INVALID_ARGS");
    }
    fails_at_once(&mut agent, json!({"target": "button", "state": "enabled"}), "AMBIGUOUS_TARGET");
    agent.set("Subscribe", "true");
    fails_at_once(&mut agent, json!({"target": r#""Subscribe"[unchecked]"#}), "TIMEOUT");

    // A count goes through every window.
    Form::open(&world, &mut agent, Kit::Qt, &[]);
    agent.ok("wait", json!({"target": r#"button "Greet""#, "count": 2}));
    agent.ok("wait", json!({"target": r#"button "Greet""#, "count": 1, "window": format!("app:{}", form.pid())}));
}

#[test]
fn a_row_is_as_ticked_as_its_box_and_no_other_box_answers_for_it() {
    let (_world, mut agent, mut form) = open_scene(Kit::Firefox, "widgets", &[]);
    agent.set("Pears", "true");
    form.got("ticked", json!(["Pears", true]));
    agent.ok("wait", json!({"target": r#"row[text*="Pears"]"#, "state": "checked"}));
    agent.set("Large", "true");
    form.got("size", "l");
    fails_at_once(&mut agent, json!({"target": r#"radio[near="Small"][checked]"#}), "TIMEOUT");
}
