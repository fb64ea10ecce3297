//! The lint finds what has been planted, and nothing else.

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    form::{Form, Kit, open_scene, sample_of, script},
};

pub fn open_planted(world: &World, agent: &mut Agent, kit: Kit) -> Form {
    match kit.is_page() {
        true => Form::scene(world, agent, kit, "planted"),
        false => Form::run(world, agent, script(&format!("{kit:?}_planted.py").to_lowercase()), &[], None),
    }
}

fn findings(linted: &Value) -> Vec<String> {
    let line = |it: &Value| {
        format!("{} {}", it["check"].as_str().unwrap(), it["element"]["name"].as_str().unwrap_or_default())
    };
    linted["findings"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn each_planted_fault_is_found_and_nothing_else() {
    for kit in sample_of([Kit::Gtk3, Kit::Qt, Kit::Electron, Kit::WebKit2]) {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut form = open_planted(&world, &mut agent, kit);
        let linted = agent.ok("lint", json!({}));
        let mut planted = vec!["unnamed ", "covered Buried", "clipped Total amount that is due today"];
        planted.extend(kit.is_page().then_some("clipped Delivery address for this order"));
        planted.extend(["contrast Faint words", "tab_order Skipped"]);
        assert_eq!(findings(&linted), planted, "{kit:?}: {linted}");
        // WebKit does not say where the focus goes after a page's last stop.
        assert_eq!(linted["complete"], kit != Kit::WebKit2, "{kit:?}: {linted}");
        assert_eq!(form.all("notes"), [""; 0], "Tab was typed");

        let refs: Vec<_> = linted["findings"].as_array().unwrap().iter().map(|it| &it["element"]["ref"]).collect();
        let ((plain, _), (marked, said)) = (agent.screenshot(json!({})), agent.screenshot(json!({"mark": refs})));
        assert!(plain.distance(&marked) > 0 && said["marks"].as_array().unwrap().len() == planted.len());
    }
}

#[test]
fn a_sound_form_has_no_findings_and_keeps_its_text_and_caret() {
    for kit in sample_of([Kit::Gtk3, Kit::Gtk4, Kit::Qt, Kit::Electron]) {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut form = Form::open(&world, &mut agent, kit, &[]);
        agent.ok("type", json!({"target": r#"textbox "Name""#, "text": "Ad"}));
        let linted = agent.ok("lint", json!({}));
        assert_eq!(findings(&linted), [""; 0], "{kit:?}: {linted}");
        assert!(linted["reason"].as_str().unwrap().contains("out of view"), "{kit:?}: {linted}");
        agent.type_text("a");
        form.got("name", "Ada");
        assert!(
            ["notes", "click", "subscribe", "colour", "volume"].iter().all(|it| form.all(it).is_empty()),
            "{kit:?}"
        );
    }
}

#[test]
fn the_command_fails_on_a_finding_and_tab_needs_l1() {
    let world = World::new();
    let log = format!("FORM_LOG={}", world.path("log"));
    world.ok(&["start", "--headless"]);
    world.ok(&["open", "--env", &log, "--", &script("gtk3_planted.py")[0], &script("gtk3_planted.py")[1]]);
    let (code, at_l1) = world.cli(&["--ceiling", "L1", "lint", "--checks", "tab_order"]);
    assert_eq!((code, findings(&at_l1["data"])), (1, vec!["tab_order Skipped".into()]), "{at_l1}");
    world.fails(&["--ceiling", "L0", "lint", "--checks", "tab_order"], "POLICY_DENIED");
    let at_l0 = &world.cli(&["--ceiling", "L0", "lint"]).1["data"];
    assert!(findings(at_l0).len() == 4 && at_l0["reason"].as_str().unwrap().contains("Tab was not tried"), "{at_l0}");
}

#[test]
fn a_lint_turns_no_page_and_sees_only_the_one_that_shows() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk4, "settings", &[]);
    agent.set(r#"spinbutton "Size""#, "12.5");
    assert_eq!(form.all("size"), [12.5]);
    assert_eq!(findings(&agent.ok("lint", json!({}))), [""; 0]);
    assert_eq!(form.all("page"), [""; 0]);
    agent.click(r#"listitem "Privacy""#);
    assert_eq!(findings(&agent.ok("lint", json!({}))), [""; 0]);
    agent.gives_up("click", json!({"target": r#"spinbutton "Size""#}), "ELEMENT_NOT_FOUND");
}

#[test]
fn what_a_page_scrolls_away_or_keeps_for_screen_readers_is_no_finding() {
    let (_world, mut agent, _form) = open_scene(Kit::Electron, "sound", &[]);
    let linted = agent.ok("lint", json!({}));
    assert_eq!(findings(&linted), [""; 0], "{linted}");
    assert_eq!(agent.element(r#"combobox "Assignee""#)["value"], "", "a suggestion was taken");
    agent.ok("menu", json!({"path": "Faults > Renderer"}));
    agent.ok("wait", json!({"output": "Renderer process crashed"}));
    assert_eq!(agent.ok("lint", json!({}))["complete"], false);
}
