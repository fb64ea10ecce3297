//! The traps of today's GTK 4, libadwaita and Qt Quick.

use serde_json::{Value, json};

use crate::{
    negations::{self, fails_at_once},
    support::{
        Agent, World,
        agent::centre,
        form::{Form, Kit, open_scene, script},
    },
    values,
};

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_click_within_any_padding_reaches_what_was_named() {
    for padding in ["24px", "50px 4px 0 70px", "0 40px", "37px 0 9px"] {
        let (_world, mut agent, mut form) = open_scene(Kit::Adwaita, &format!("padded {padding}"), &[]);
        let names = ["Second", "First", "Third", "Two", "One"];
        for name in names {
            agent.click(name);
        }
        assert_eq!(form.all("click"), names);
        agent.set(r#"textbox "End""#, "last");
        form.got("end", "last");
        assert!(form.all("top").is_empty());
    }
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_dialog_within_the_window_blocks_it_and_a_toast_does_not() {
    let (_world, mut agent, mut form) = open_scene(Kit::Adwaita, "dialogs", &[]);
    for opener in ["Alert", "Sheet"] {
        agent.click(&format!(r#"button "{opener}""#));
        let refusal = agent.fails("click", json!({"target": "Behind", "timeout_ms": 1000}), "NOT_ACTIONABLE");
        assert!(refusal["message"].to_string().contains("modal"), "{refusal}");
        agent.click(r#"button "OK""#);
    }
    agent.click("Toast");
    agent.click("Behind");
    assert_eq!((form.all("dialog").len(), form.all("click")), (2, vec![json!("Behind")]));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn rows_drop_downs_and_popovers_are_operated_by_name() {
    let (_world, mut agent, mut form) = open_scene(Kit::Adwaita, "rows", &[]);
    agent.set("Colour", "Blue");
    form.got("colour", "Blue");
    agent.set("Dark mode", "true");
    form.got("dark", true);
    agent.set("Nickname", "Zoë");
    form.got("nickname", "Zoë");
    agent.set("Size", "Large");
    form.got("size", "Large");
    agent.ok("menu", json!({"path": "More > Last"}));
    form.got("click", "Last");
    agent.element(r#"button "More""#);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_field_that_shows_dots_is_not_read_though_it_never_had_the_focus() {
    let (_world, mut agent, _form) = open_scene(Kit::Adwaita, "rows", &[]);
    for tool in ["snapshot", "read"] {
        let answer = agent.ok(tool, json!({})).to_string();
        assert!(answer.contains("plain words") && !answer.contains("hunter2"), "{answer}");
    }
}

fn has(element: &Value, state: &str) -> bool {
    element["states"].as_array().is_some_and(|states| states.contains(&json!(state)))
}

fn toggles_in(element: &Value, found: &mut Vec<Value>) {
    let is_toggle = ["checkbox", "switch", "radio"].iter().any(|role| element["role"] == *role)
        || (element["role"] == "button" && element["name"] == "togglebutton");
    if is_toggle && !has(element, "disabled") && !has(element, "offscreen") && !has(element, "mixed") {
        found.push(element.clone());
    }
    for child in element["children"].as_array().into_iter().flatten() {
        toggles_in(child, found);
    }
}

/// Clicks each toggle in view, and has the app say which are on. Returns how many it clicked.
fn sweep(agent: &mut Agent) -> usize {
    let read = |agent: &mut Agent| {
        let mut toggles = Vec::new();
        toggles_in(&agent.ok("snapshot", json!({}))["tree"], &mut toggles);
        toggles
    };
    let is_on = |toggle: &Value| has(toggle, "checked") || has(toggle, "pressed");
    let (mut before, mut clicked) = (read(agent), 0);
    for reference in before.clone().iter().map(|toggle| &toggle["ref"]) {
        let Some(named) = before.iter().find(|it| it["ref"] == *reference).cloned() else { continue };
        if named["role"] == "radio" && is_on(&named) {
            continue;
        }
        agent.click(reference.as_str().unwrap());
        let after = read(agent);
        let has_changed = |now: &&Value| before.iter().any(|it| it["ref"] == now["ref"] && is_on(it) != is_on(now));
        // A radio button turns another off, and a row follows the switch in it.
        let is_bystander = |now: &&Value| {
            let is_part = |a: &Value, b: &Value| a["children"].to_string().contains(&b["ref"].to_string());
            now["ref"] != *reference
                && (now["role"] != "radio" || is_on(now))
                && !is_part(now, &named)
                && !is_part(&named, now)
        };
        let changed: Vec<&Value> = after.iter().filter(has_changed).collect();
        assert!(
            changed.iter().any(|now| now["ref"] == *reference),
            "{named} is as before, and these changed: {changed:?}"
        );
        assert_eq!(changed.into_iter().find(is_bystander), None, "{named} was clicked");
        (before, clicked) = (after, clicked + 1);
    }
    clicked
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn every_toggle_of_the_widget_factory_is_the_one_that_changes() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok("session_start", json!({"headless": true, "width": 1800, "height": 1000}));
    agent.open(&["gtk4-widget-factory"]);
    let clicked = sweep(&mut agent);
    assert!(clicked >= 6, "{clicked}");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn every_toggle_of_the_adwaita_demo_is_the_one_that_changes() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok("session_start", json!({"headless": true, "width": 1400, "height": 1200}));
    let window = agent.open(&["adwaita-1-demo"]);
    agent.ok("window", json!({"window": window["id"], "action": "maximize"}));
    let mut clicked = 0;
    for page in ["Lists", "Carousel", "Avatar", "Banner", "Animations"] {
        agent.click(&format!(r#"listitem "{page}""#));
        clicked += sweep(&mut agent);
    }
    assert!(clicked >= 6, "{clicked}");
}

fn open_quick(world: &World, scene: &str) -> (Agent, Form) {
    let mut agent = Agent::start(world, &[]);
    let form = Form::run(world, &mut agent, [script("qt_quick_form.py"), vec![scene.into()]].concat(), &[], None);
    (agent, form)
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_row_that_a_qt_quick_list_cuts_off_gets_its_click() {
    let world = World::new();
    let (mut agent, mut form) = open_quick(&world, "lists");
    for list in ["Pane", "Bar", "Bare"] {
        // Cut in two, behind other words, behind nothing, outside the window, and above.
        for row in [9, 1, 10, 1, 11, 1, 14, 20, 12, 2] {
            let name = format!("{list} {row}");
            agent.click(&format!(r#"button "{name}""#));
            form.got("click", name);
        }
    }
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_qt_quick_list_goes_by_every_notch_and_comes_to_rest() {
    let world = World::new();
    let (mut agent, mut form) = open_quick(&world, "lists");
    let point = centre(&agent.element(r#"button "Pane 4""#)["bounds"]);
    // Below L2 a turn is sent in other pieces.
    for level in ["L2", "L1"] {
        world.ok(&["ceiling", level]);
        for (direction, amount, notches) in [("down", 3, 3), ("down", 1, 4), ("down", 14, 18), ("up", 20, 0)] {
            agent.ok("scroll", json!({"x": point["x"], "y": point["y"], "direction": direction, "amount": amount}));
            form.got("scrolled", 72 * notches);
            form.got("moving", false);
        }
    }
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn what_is_left_of_a_removed_qt_quick_row_takes_no_click_and_stops_none() {
    let world = World::new();
    let (mut agent, mut form) = open_quick(&world, "reuse");
    let picks = [2, 3].map(|row| agent.element(&format!(r#"listitem "Row {row}" > button "Pick""#))["ref"].clone());
    // Row 6 takes the place of row 2, and nothing takes that of row 3.
    agent.click("Filter");
    for target in picks.into_iter().chain(["Row 2".into(), "Row 3".into()]) {
        agent.fails("click", json!({"target": target, "timeout_ms": 500}), "NOT_ACTIONABLE");
    }
    for removed in [json!({"target": "Row 2"}), json!({"text": "Row 3"})] {
        assert!(fails_at_once(&mut agent, removed, "TIMEOUT").contains("has removed"));
    }
    assert_eq!(agent.ok("snapshot", json!({}))["complete"], false);
    agent.click(r#"listitem "Row 6" > button "Pick""#);
    agent.click("Row 6");
    form.got("row", "Row 6");
    assert_eq!((form.all("row").len(), form.all("pick")), (1, vec![json!(6)]));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_qt_quick_list_passes_for_whole_only_if_it_ends_in_view() {
    let world = World::new();
    let (mut agent, _form) = open_quick(&world, "partial");
    for list in ["Bare", "Uncached", "Cached", "Tight"] {
        agent.click(&format!(r#"button "{list}""#));
        let why = fails_at_once(&mut agent, json!({"target": format!("{list} 400"), "state": "gone"}), "TIMEOUT");
        assert!(why.contains("only the rows near"), "{list}: {why}");
        assert_eq!(agent.ok("read", json!({}))["complete"], false);
    }
    agent.click(r#"button "Few""#);
    agent.ok("wait", json!({"target": "listitem", "count": 3}));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn values_and_texts_are_exact_in_todays_toolkits() {
    [Kit::Gtk4, Kit::Qt6].into_iter().for_each(values::set_amounts_in);
    values::read_hard_values_in(Kit::Qt6);
    negations::match_prose_in(Kit::WebKit);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_long_qt_quick_list_hides_no_row_and_passes_no_ref_on() {
    let world = World::new();
    let (mut agent, mut form) = open_quick(&world, "reuse");
    let mut pick = agent.element(r#"listitem "Row 2" > button "Pick""#)["ref"].clone();
    // A row that has been reused is no longer an element.
    for row in [64, 124] {
        agent.click("Next page");
        agent.click("Next page");
        agent.fails("click", json!({"target": pick}), "STALE_REF");
        pick = agent.element(&format!(r#"button "Pick"[near="Row {row}"]"#))["ref"].clone();
        agent.click(pick.as_str().unwrap());
        form.got("pick", row);
    }
    assert_eq!(form.all("pick").len(), 2);
    let gone = agent.fails("wait", json!({"target": "Row 400", "state": "gone", "timeout_ms": 1000}), "TIMEOUT");
    assert!(gone["message"].to_string().contains("only the rows near"), "{gone}");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_qt_quick_form_with_styled_labels_and_idle_actions_is_filled_in() {
    let world = World::new();
    let (mut agent, mut form) = open_quick(&world, "reuse");
    agent.set(r#"textbox "Q&A""#, "Yes");
    form.got("answer", "Yes");
    agent.click("Free");
    form.got("tick", "Free");
    agent.fails("click", json!({"target": "Covered"}), "ACTION_FAILED");
    assert_eq!(form.all("tick").len(), 1);
    // It lies outside the window, and Qt's own action does nothing to a radio button.
    agent.click("Large");
    form.got("size", "Large");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn yes_means_what_its_dialog_asks() {
    [Kit::Gtk4, Kit::Qt6].into_iter().for_each(crate::questions::answer_questions_in);
}
