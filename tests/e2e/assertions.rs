//! Filters in selectors, and waits that compare.

use serde_json::json;

use crate::support::{
    Agent, World,
    form::{BROWSERS, Form, Kit, open_scene, sample_of},
};

#[test]
fn filters_pick_one_of_several_alike_in_a_page() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "people", &[]);
        agent.click(r#"row[has=cell "Grace"] > button "Edit""#);
        agent.click(r#"[id="ada"]"#);
        agent.click(r#"button[description*="Keeps"][!disabled]"#);
        form.got("click", "save");
        assert_eq!(form.all("click"), ["grace", "ada", "save"]);
        agent.set(r#"textbox[near="Replace"]"#, "new");
        form.got("replace", "new");
        let slider = agent.element("slider");
        assert_eq!((&slider["min"], &slider["max"]), (&json!(2.0), &json!(9.0)));
        assert_eq!(agent.ok("find", json!({"name": "Save", "role": "button"}))["elements"][0]["id"], "save");
    }
}

#[test]
fn an_id_is_found_and_an_exported_script_prefers_it() {
    find_and_export_by_id(Kit::Gtk3);
}

pub fn find_and_export_by_id(kit: Kit) {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--trace", &world.path("traces")]);
    let mut form = Form::open(&world, &mut agent, kit, &[]);
    let greet = agent.element(r#"button[id="greet"]"#);
    agent.click(greet["ref"].as_str().unwrap());
    form.got("click", "Greet");
    world.ok(&["trace", "export", &world.path("traces"), "-o", "script.aq"]);
    assert!(world.read("home/script.aq").contains(r#"click 'button[id="greet"]'"#));
}

#[test]
fn a_wait_compares_whole_values_and_says_what_it_last_saw() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.set("Name", "88");
    let rows = r#"button[name~="^Row \d+$"]"#;
    for holds in [
        json!({"target": "Name", "equals": "88"}),
        json!({"target": "Name", "equals": "8", "state": "gone"}),
        json!({"target": "Name", "matches": r"^\d\d$"}),
        json!({"window": "Form", "equals": "Form"}),
        json!({"target": rows, "count": 60}),
        json!({"target": "dialog", "count": 0}),
    ] {
        agent.ok("wait", holds);
    }
    for (mut fails, actual) in [
        (json!({"target": "Name", "equals": "8"}), json!("88")),
        (json!({"target": "Name", "matches": "8", "state": "gone"}), json!("88")),
        (json!({"target": "Nowhere", "equals": "8", "state": "gone"}), json!(null)),
        (json!({"window": "Form", "matches": "^orm"}), json!("Form")),
        (json!({"target": rows, "count": 59}), json!(60)),
    ] {
        fails["timeout_ms"] = 0.into();
        assert_eq!(agent.fails("wait", fails, "TIMEOUT")["details"]["actual"], actual);
    }
    agent.fails("wait", json!({"target": "textbox", "equals": "88"}), "AMBIGUOUS_TARGET");
    agent.fails("wait", json!({"target": "Password", "equals": ""}), "ACTION_NOT_SUPPORTED");
    let bad = agent.fails("wait", json!({"target": "Name", "matches": "a(b"}), "INVALID_ARGS");
    assert_eq!(bad["details"]["position"], 2);
}

#[test]
fn a_count_is_not_proved_by_a_part_of_a_list() {
    let (_world, mut agent, _form) = open_scene(Kit::Qt, "far_table", &[]);
    let doubt = agent.fails("wait", json!({"target": r#"cell[name*="9000"]"#, "count": 0, "timeout_ms": 0}), "TIMEOUT");
    assert!(doubt["message"].to_string().contains("could be counted"), "{doubt}");
}

#[test]
fn a_line_of_output_and_a_notification_are_waited_for() {
    let world = World::new();
    world.ok(&["start", "--headless"]);
    let probe = crate::support::in_repo("tests/apps/probe.py");
    world.ok(&["open", "--env", "FORM_LOG=/dev/stdout", "/usr/bin/python3", probe.to_str().unwrap()]);
    world.fails(&["expect", "--notification", "All is well", "--timeout-ms", "0"], "TIMEOUT");
    world.fails(&["expect", "--output-line", "left", "--timeout-ms", "0"], "TIMEOUT");
    world.ok(&["click", r#"group "left" > OK"#]);
    assert_eq!(world.ok(&["expect", "--output-line", "left"])["line"], r#"["click", "left"]"#);
    world.ok(&["click", "Notify"]);
    assert_eq!(world.ok(&["wait", "--notification", "All is well"])["notification"]["summary"], "Saved");
}
