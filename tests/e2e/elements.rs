//! Snapshots, refs, selectors, waits, batches and notifications.

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    agent::names,
    form::{Form, Kit, QUIET_CHROMIUM, quiet_firefox},
    in_repo,
};

fn opened(world: &World, kit: Kit, env: &[&str]) -> (Agent, Form) {
    let mut agent = Agent::start(world, &[]);
    let form = Form::open(world, &mut agent, kit, env);
    (agent, form)
}

#[test]
fn a_snapshot_shows_what_is_in_view_and_can_be_narrowed() {
    let world = World::new();
    let (mut agent, mut form) = opened(&world, Kit::Gtk3, &["FORM_ROWS=2000"]);
    let whole = agent.ok("snapshot", json!({}));
    let shown = names(&whole["tree"]);
    let rows = shown.iter().filter(|name| name.starts_with("Row ")).count();
    assert!((10..20).contains(&rows) && !shown.contains(&"As PDF".into()), "{shown:?}");
    assert_eq!((&whole["out_of_view"], &whole["complete"]), (&json!(2000 - rows), &json!(true)));

    let (mut paged, mut arguments) = (Vec::new(), json!({"max_nodes": 7}));
    while !arguments.is_null() {
        let page = agent.ok("snapshot", arguments);
        paged.extend(names(&page["tree"]));
        arguments = if page["complete"] == true { Value::Null } else { json!({"cursor": page["cursor"]}) };
    }
    assert!(shown.iter().all(|name| paged.contains(name)));
    assert_eq!(names(&agent.ok("snapshot", json!({"max_depth": 0}))["tree"]), ["Form"]);
    assert!(names(&agent.ok("snapshot", json!({"root": "menubar"}))["tree"]).contains(&"As PDF".into()));

    agent.ok("snapshot", json!({}));
    let changes = agent.click("Subscribe")["changes"]["elements"].clone();
    assert_eq!((&changes["changed"][0]["name"], &changes["appeared"]), (&json!("Subscribe"), &json!([])));
    let diff = agent.ok("snapshot", json!({"diff": true}))["diff"].clone();
    assert_eq!(diff["changed"][0]["states"], json!(["focused", "checked"]));
    assert_eq!(agent.ok("find", json!({"name": "row 1999"}))["elements"][0]["states"], json!(["offscreen"]));
    let hinted = world.command(PROGRAM).args(["--output", "text", "find", r#"button "Greet""#]).output().unwrap();
    assert!(String::from_utf8_lossy(&hinted.stdout).contains("not a selector"), "{hinted:?}");
    agent.click("Row 1999");
    form.got("click", "Row 1999");
}

#[test]
fn a_table_reads_row_by_row_and_scrolls_to_a_cell() {
    let world = World::new();
    let (mut agent, mut probe) = opened(&world, Kit::Probe, &[]);
    let text = world.command(crate::support::PROGRAM).args(["snapshot", "--output", "text"]).output().unwrap().stdout;
    let text = String::from_utf8(text).unwrap();
    assert!(text.lines().any(|line| line.contains(r#""Item 2""#) && line.contains(r#""4 kg""#)), "{text}");
    assert!(
        agent.ok("read", json!({"target": "table"}))["text"].as_str().unwrap().contains("Item 199\t398 kg\nItem 200")
    );
    agent.click(r#"cell "Item 150""#);
    probe.got("row", "Item 150");
}

#[test]
fn misses_and_twins_say_what_is_there() {
    let world = World::new();
    let (mut agent, mut probe) = opened(&world, Kit::Probe, &[]);
    let twins = agent.fails("click", json!({"target": r#"button "OK""#}), "AMBIGUOUS_TARGET");
    assert_eq!(twins["details"]["candidates"].as_array().unwrap().len(), 2);
    agent.click(twins["suggestion"].as_str().unwrap().split_once(": ").unwrap().1);
    agent.click(r#"button "ok"[2]"#);
    assert_eq!(probe.all("click"), ["left", "right"]);
    let miss = agent.gives_up("click", json!({"target": r#"button "Notfy""#}), "ELEMENT_NOT_FOUND");
    assert_eq!(miss["details"]["candidates"][0]["name"], "Notify");
    agent.gives_up("click", json!({"target": "OK", "window": "w9"}), "WINDOW_NOT_FOUND");
    agent.fails("set_value", json!({"target": "Notify", "value": "1"}), "ACTION_NOT_SUPPORTED");
    agent.fails("perform", json!({"target": "Notify", "action": "fly"}), "ACTION_NOT_SUPPORTED");
}

#[test]
fn a_ref_goes_stale_when_its_element_changes_or_the_session_restarts() {
    let world = World::new();
    let (mut agent, _probe) = opened(&world, Kit::Probe, &[]);
    let start = agent.element("Start")["ref"].as_str().unwrap().to_owned();
    assert_eq!(agent.element("Start")["ref"], *start);
    agent.ok("click", json!({"target": start, "observe": "none"}));
    agent.ok("wait", json!({"target": "Start", "state": "gone"}));
    agent.fails("click", json!({"target": start}), "STALE_REF");
    assert_eq!(agent.ok("wait", json!({"text": "Finished"}))["element"]["ref"], *start);
    agent.ok("hover", json!({"target": start}));
    agent.fails("click", json!({"target": "@e1"}), "INVALID_ARGS");
    agent.gives_up("wait", json!({"target": "Never"}), "TIMEOUT");
    agent.ok("wait", json!({"idle": true}));

    agent.ok("session_stop", json!({}));
    agent.ok("session_start", json!({"headless": true}));
    agent.fails("click", json!({"target": start}), "STALE_REF");
}

#[test]
fn perform_needs_no_pointer() {
    for kit in [Kit::Gtk3, Kit::Gtk4, Kit::Qt] {
        let world = World::new();
        let (mut agent, mut form) = opened(&world, kit, &[]);
        let mut perform = |target: &str, action: &str| agent.ok("perform", json!({"target": target, "action": action}));
        perform("Subscribe", "toggle");
        form.got("subscribe", true);
        assert!(!perform("Row 50", "scroll_to")["element"]["states"].to_string().contains("offscreen"));
        perform("Greet", "focus");
        agent.key("Space");
        form.got("click", "Greet");
        agent.ok("perform", json!({"target": "Ask", "action": "click"}));
        agent.click(r#"dialog "Confirm" > button "No""#);
        form.got("dialog", "No");
    }
}

#[test]
fn expanding_shows_what_was_hidden() {
    let world = World::new();
    let (mut agent, _probe) = opened(&world, Kit::Probe, &[]);
    let expanded = agent.ok("perform", json!({"target": "More", "action": "expand"}));
    assert!(expanded["changes"]["elements"]["appeared"].to_string().contains("Hidden treasure"), "{expanded}");
    agent.ok("perform", json!({"target": "More", "action": "collapse"}));
    agent.ok("wait", json!({"text": "Hidden treasure", "state": "gone"}));
}

#[test]
fn values_that_cannot_be_set_are_errors_and_change_nothing() {
    let world = World::new();
    let (mut agent, mut form) = opened(&world, Kit::Gtk3, &[]);
    for (target, value, code) in [
        ("Volume", "101", "INVALID_ARGS"),
        ("Volume", "loud", "INVALID_ARGS"),
        ("Subscribe", "maybe", "INVALID_ARGS"),
        ("Name", "two\nlines", "INVALID_ARGS"),
        ("Colour", "Mauve", "ELEMENT_NOT_FOUND"),
    ] {
        let error = agent.fails("set_value", json!({"target": target, "value": value}), code);
        assert_eq!(error["disposition"]["delivery"], "not_delivered");
        assert_eq!(form.all(&target.to_lowercase()).len(), 0);
    }
    agent.gives_up("menu", json!({"path": "File > Export > As Song"}), "ELEMENT_NOT_FOUND");
    agent.gives_up("menu", json!({"path": "File > New > Deeper"}), "ELEMENT_NOT_FOUND");
    assert_eq!((form.all("menu").len(), &agent.windows()[0]["popups"]), (0, &json!([])));
    assert_eq!(agent.ok("menu", json!({}))["commands"][3], "File > Export > As PDF");

    let secret = agent.ok("set_value", json!({"target": "Name", "value": "s3cr3t", "secret": true}));
    form.got("name", "s3cr3t");
    assert!(!format!("{secret} {}", agent.ok("snapshot", json!({}))).contains("s3cr3t"));
}

#[test]
fn a_batch_stops_at_its_first_failure() {
    let world = World::new();
    let (mut agent, mut form) = opened(&world, Kit::Gtk3, &[]);
    let click = |target: &str| json!({"tool": "agent_click", "args": {"target": target}});
    assert_eq!(agent.ok("batch", json!({"steps": [click("Row 1"), click("Row 2")]}))["results"][1]["ok"], true);
    let wait = json!({"tool": "agent_wait", "args": {"target": "Never", "timeout_ms": 700}});
    let error = agent.fails("batch", json!({"steps": [click("Row 3"), wait, click("Row 4")]}), "TIMEOUT");
    assert!(error["message"].as_str().unwrap().contains("after 700 ms"), "{error}");
    assert_eq!((&error["details"]["step"], &error["disposition"]["retry"]), (&json!(2), &json!("unsafe")));
    agent.fails(
        "batch",
        json!({"steps": [click("Row 5"), {"tool": "agent_key", "args": {"keys": "nokey"}}]}),
        "INVALID_ARGS",
    );
    assert_eq!(form.all("click"), ["Row 1", "Row 2", "Row 3"]);
}

#[test]
fn notifications_are_listed_invoked_and_dismissed() {
    let world = World::new();
    let (mut agent, mut probe) = opened(&world, Kit::Probe, &[]);
    agent.click("Notify");
    agent.click("Notify");
    let listed = agent.ok("notifications", json!({}))["notifications"].clone();
    assert_eq!(
        listed[0],
        json!({"id": 1, "app": "Probe", "summary": "Saved", "body": "All is well", "buttons": ["Undo", "Delete"]})
    );
    agent.is_refused("notifications", json!({"action": "invoke", "id": 1, "button": "Delete"}), "nobody_to_ask");
    agent.ok("notifications", json!({"action": "invoke", "id": 1, "button": "Undo"}));
    probe.got("invoked", "undo");
    agent.fails("notifications", json!({"action": "dismiss", "id": 1}), "NOTIFICATION_NOT_FOUND");
    assert_eq!(agent.ok("notifications", json!({"action": "dismiss_all"}))["notifications"], json!([]));
}

#[test]
fn an_app_with_no_tree_points_to_screenshots_and_an_endless_tree_is_cut() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["foot"]);
    assert_eq!(agent.ok("snapshot", json!({}))["has_tree"], false);
    assert_eq!(agent.ok("list_apps", json!({}))["apps"][0]["has_tree"], false);
    assert!(
        agent.gives_up("click", json!({"target": "OK"}), "ELEMENT_NOT_FOUND")["suggestion"]
            .to_string()
            .contains("screenshot")
    );

    let command = ["/usr/bin/python3", &in_repo("tests/apps/endless.py").display().to_string()].map(String::from);
    agent.ok("open_app", json!({"command": command, "env": ["NO_AT_BRIDGE=1"]}));
    let snapshot = agent.ok("snapshot", json!({}));
    assert_eq!((&snapshot["complete"], &names(&snapshot["tree"])[1]), (&json!(false), &"Level 2".to_owned()));
}

#[test]
fn a_click_follows_an_element_that_moves_while_the_tree_is_read() {
    let world = World::new();
    let (mut agent, mut form) = opened(&world, Kit::Shifty, &[]);
    for moves in 1..=2 {
        agent.ok("key", json!({"keys": "a", "observe": "none"}));
        agent.click(r#"button "Keep""#);
        assert_eq!(form.all("moved").len(), moves);
        assert_eq!(form.all("click"), vec!["Keep"; moves]);
    }
}

#[test]
fn clicks_land_in_a_page_of_frames_scroll_boxes_and_fixed_headers() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&[QUIET_CHROMIUM, &[in_repo("tests/apps/awkward.html").to_str().unwrap()]].concat());
    for name in ["Card", "Deep", "Row 80", "End", "Middle", "Deep"] {
        agent.click(&format!(r#"button "{name}""#));
        agent.ok("wait", json!({"window": format!("got {name};"), "timeout_ms": 10_000}));
    }
    agent.set("Long", "Option 90");
    agent.ok("wait", json!({"window": "got Option 90;"}));
    assert_eq!(agent.ok("read", json!({"target": "Editor"}))["text"], "one\ntwo");
    agent.set("Editor", "three\nfour");
    assert!(
        agent.gives_up("set_value", json!({"target": "Fixed", "value": "y"}), "NOT_ACTIONABLE")["message"]
            .to_string()
            .contains("read-only")
    );
}

#[test]
#[ignore = "slow"]
fn firefox_survives_being_read_while_its_page_drops_its_lists() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let command = quiet_firefox(&world, in_repo("tests/apps/churn.html").to_str().unwrap());
    agent.open(&command.iter().map(String::as_str).collect::<Vec<_>>());
    agent.element(r#"document "Churning""#);
    for _ in 0..15 {
        agent.ok("snapshot", json!({}));
    }
    agent.ok("key", json!({"keys": "a"}));
    agent.ok("wait", json!({"window": "Still"}));
    assert_eq!(agent.element(r#"combobox "Choice 3""#)["value"], "Picked 3");
}
