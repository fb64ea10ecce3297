//! Nothing that can be acted on is missing, and what matters comes first.

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    form::{BROWSERS, Form, Kit, open_scene},
};

fn all_in(element: &Value) -> Vec<Value> {
    let below = element["children"].as_array().into_iter().flatten().flat_map(all_in);
    std::iter::once(element.clone()).chain(below).collect()
}

#[test]
fn icons_and_words_with_handlers_have_refs_and_roles_are_arias() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "icons", &["--ceiling", "L3"]);
        let controls = all_in(&agent.ok("snapshot", json!({"root": "main", "interactive": true}))["tree"]);
        agent.is_refused("click", json!({"target": controls[1]["ref"]}), "nobody_to_ask");
        for (index, logged) in [(2, "star"), (3, "word")] {
            agent.click(controls[index]["ref"].as_str().unwrap());
            form.got("click", logged);
        }
        for (target, logged) in [(r#"button "Projects""#, "Projects"), ("search", "Search")] {
            agent.click(target);
            form.got("click", logged);
        }
        assert_eq!(agent.element("progressbar")["value"], "3");
        for (target, role) in [
            ("document > navigation > link", "link"),
            ("document > navigation", "navigation"),
            (r#"switch "Dark""#, "switch"),
            (r#"tabpanel "General""#, "tabpanel"),
        ] {
            assert_eq!(agent.element(target)["role"], role);
        }
        agent.set("switch", "true");
        form.got("dark", true);
    }
}

#[test]
fn matches_that_print_alike_are_told_apart_and_a_ref_outlives_its_object() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "icons", &[]);
    let error = agent.fails("click", json!({"target": "Edit", "timeout_ms": 500}), "AMBIGUOUS_TARGET");
    assert!(error["message"].as_str().unwrap().contains(r#"after heading "Grace""#), "{error}");
    agent.click(error["suggestion"].as_str().unwrap().split_once(": ").unwrap().1);
    form.got("click", "Ada");
    let tick = agent.element(r#"button "Tick""#)["ref"].clone();
    agent.click("Redraw");
    assert_eq!(agent.click(tick.as_str().unwrap())["element"]["ref"], tick);
    form.got("click", "Milk");
}

#[test]
fn the_answer_has_the_real_window_and_says_when_it_is_another() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let first = Form::scene(&world, &mut agent, Kit::Gtk3, "wizard").window;
    assert_eq!(Form::scene(&world, &mut agent, Kit::Gtk3, "slow_start").window["title"], "Main");
    let changes = agent.ok("menu", json!({"path": "Tools > Options"}))["changes"].clone();
    assert_eq!((&changes["opened"][0]["title"], &changes["other_window"]), (&json!("Options"), &json!(null)));
    assert_eq!(changes["elements"]["appeared"][0]["name"], "Options");
    assert_eq!(agent.click("Next")["changes"]["other_window"]["id"], first["id"]);
}

#[test]
fn the_list_of_apps_starts_with_what_runs_and_then_the_latest_crash() {
    let world = World::new();
    world.ok(&["open", "foot"]);
    for status in (1..=3).chain([0; 5]) {
        world.cli(&["open", "--", "sh", "-c", &format!("exit {status}")]);
    }
    let listed = world.command(PROGRAM).args(["--output", "text", "apps"]).output().unwrap().stdout;
    let lines: Vec<String> =
        String::from_utf8(listed).unwrap().lines().filter(|it| it.starts_with("pid")).map(Into::into).collect();
    assert!(lines[0].contains("running") && lines[1].contains("status 3"), "{lines:?}");
}

#[test]
fn a_tab_is_named_without_its_mnemonic() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk4, "tabs", &[]);
    agent.click(r#"tab "Page 2""#);
    form.got("page", 2);
}

#[test]
fn a_pages_own_content_is_listed_where_its_header_does_not_fit() {
    let (_world, mut agent, _form) = open_scene(Kit::Chromium, "site", &[]);
    let elements = &agent.ok("click", json!({"target": "Open"}))["changes"]["elements"];
    let listed: Vec<_> = elements["appeared"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    for (name, is_listed) in [("Order 5", true), ("Section 1", true), ("Section 60", false), ("/", false)] {
        assert_eq!(listed.contains(&&json!(name)), is_listed, "{name} among {listed:?}");
    }
}

#[test]
fn a_field_goes_by_the_words_beside_it_though_the_browser_has_a_field_of_that_name() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "namesake", &[]);
    agent.ok("set_value", json!({"target": r#"main > textbox "Address and search bar""#, "value": "a"}));
    form.got("field", "a");
}
