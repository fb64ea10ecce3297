//! Near misses in names, fields on other tabs, colours, confirmations and saved files, in other apps.

use serde_json::json;

use crate::support::{
    Agent, World,
    form::{Kit, QUIET_CHROMIUM, open_scene},
};

#[test]
fn a_dialog_is_searched_tab_by_tab_and_takes_a_colour() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "preferences", &[]);
    form.got("has_icons", true);
    agent.click("Preferences");
    agent.set(r#"textbox "Email address""#, "a@example.org");
    form.got("email", "a@example.org");
    for (target, code) in [("Size", "AMBIGUOUS_TARGET"), ("Shoe size", "ELEMENT_NOT_FOUND")] {
        agent.fails("set_value", json!({"target": target, "value": "3", "timeout_ms": 2500}), code);
        assert_eq!(agent.element("tablist")["name"], "Account");
    }
    agent.set_unverified("Text color", "#12ab34");
    form.got("colour", "#12ab34");
    agent.fails("set_value", json!({"target": r#"button "Close""#, "value": "#12ab34"}), "ACTION_NOT_SUPPORTED");
    agent.click(r#"button "Close""#);
    form.got("click", "Close");
    assert!(form.all("size").is_empty());
}

#[test]
fn a_switch_that_asks_first_names_its_dialog() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--offline"]);
    agent.open(QUIET_CHROMIUM);
    agent.key("ctrl+l");
    agent.type_text("chrome://settings/cookies\n");
    let arguments = json!({"target": r#"switch[name*="Do Not Track"]"#, "value": "true", "timeout_ms": 20_000});
    let error = agent.fails("set_value", arguments, "ACTION_FAILED");
    let message = error["message"].as_str().unwrap();
    assert!(message.contains("has opened dialog") && message.contains(r#"button "Confirm""#), "{message}");
}

#[test]
fn a_name_that_wraps_under_its_icon_is_found() {
    let world = World::new();
    world.write("files/Quarterly report for the year/inside.txt", "");
    world.write("files/Quarterly report for the month/inside.txt", "");
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["thunar", &world.path("files")]);
    agent.ok("click", json!({"target": "Quarterly report for the year", "count": 2, "timeout_ms": 20_000}));
    agent.ok("wait", json!({"window": "Quarterly report for the year"}));
}

#[test]
fn a_file_counts_once_it_has_been_written_and_closed() {
    let world = World::new();
    let (mut agent, file) = (Agent::start(&world, &[]), world.write("out.txt", "old"));
    let script =
        format!("read a; exec 3>{file}; echo half >&3; echo opened; read b; echo whole >&3; exec 3>&-; read c");
    agent.open(&["foot", "sh", "-c", &script]);
    let why_not = |agent: &mut Agent| agent.gives_up("wait", json!({"file": file}), "TIMEOUT")["message"].to_string();
    assert!(why_not(&mut agent).contains("has not been written"));
    agent.key("Enter");
    agent.ok("wait", json!({"text": "opened"}));
    assert!(why_not(&mut agent).contains("still open for writing"));
    agent.key("Enter");
    assert_eq!(agent.ok("wait", json!({"file": file}))["bytes"], 11);
    assert_eq!(world.read("out.txt"), "half\nwhole\n");
    agent.fails("wait", json!({"file": world.path("home")}), "INVALID_ARGS");
}

#[test]
fn an_app_is_outlined_in_few_bytes() {
    let world = World::new();
    let file = world.write("home/notes.csv", "a,b\n");
    world.ok(&["start", "--headless", "--offline"]);
    for command in [&["mousepad", &file][..], &["libreoffice", "--calc"]] {
        let opened = world
            .command(crate::support::PROGRAM)
            .args(["open", "--output", "text", "--timeout-ms", "50000", "--"])
            .args(command)
            .output()
            .unwrap();
        let text = String::from_utf8(opened.stdout).unwrap();
        assert!(text.len() < 1200 && (text.contains("notes.csv") || text.contains(r#"cell "A1""#)), "{text}");
    }
}
