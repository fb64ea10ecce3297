//! The pointer, windows, screenshots and the clipboard.

use serde_json::json;

use crate::support::{
    Agent, World,
    agent::{centre, corners},
    form::{Form, Kit, X11},
};

const RED: [u8; 3] = [255, 0, 0];

fn probe(world: &World, env: &[&str]) -> (Agent, Form) {
    let mut agent = Agent::start(world, &[]);
    let form = Form::open(world, &mut agent, Kit::Probe, env);
    (agent, form)
}

#[test]
fn the_pointer_lands_on_the_very_pixel() {
    for env in [&[], X11] {
        let world = World::new();
        let (mut agent, mut probe) = probe(&world, env);
        agent.ok("window", json!({"window": "Form", "action": "fullscreen"}));
        agent.ok("click", json!({"x": 30, "y": 40}));
        probe.got("press", json!([30, 40, 1, false]));
        for (x, y) in [(100, 100), (288, 726), (0, 0)] {
            agent.ok("hover", json!({"x": x, "y": y}));
            probe.got("motion", json!([x, y]));
        }
        agent.ok("click", json!({"x": 200, "y": 200, "button": "right", "modifiers": ["ctrl"]}));
        probe.got("press", json!([200, 200, 3, true]));
        agent.ok("scroll", json!({"x": 200, "y": 200, "direction": "up", "amount": 25}));
        assert_eq!(probe.all("scroll"), vec!["up"; 25]);

        agent.ok("click", json!({"x": 300, "y": 300}));
        agent.ok("click", json!({"x": 300, "y": 300}));
        assert_eq!(probe.all("double").len(), 0, "two clicks became a double click");
        agent.ok("click", json!({"x": 400, "y": 300, "count": 2}));
        probe.got("double", json!([400, 300, 1, false]));
        agent.fails("click", json!({"x": 1280, "y": 0}), "INVALID_ARGS");
    }
}

#[test]
fn windows_are_centred_and_can_be_arranged() {
    for env in [&[], X11] {
        let world = World::new();
        let (mut agent, mut probe) = probe(&world, env);
        let middle = centre(&probe.window["bounds"]);
        assert_eq!(middle, json!({"x": 640, "y": 400}));
        let mut arrange = |mut arguments: serde_json::Value| {
            arguments["window"] = "w1".into();
            agent.ok("window", arguments)["window"].clone()
        };
        assert_eq!(
            corners(&arrange(json!({"action": "resize", "width": 700, "height": 500}))["bounds"])[2..],
            [700, 500]
        );
        assert_eq!(corners(&arrange(json!({"action": "move", "x": 5000, "y": 10}))["bounds"]), [580, 10, 700, 500]);
        assert_eq!(corners(&arrange(json!({"action": "maximize"}))["bounds"]), [0, 0, 1280, 800]);
        assert_eq!(corners(&arrange(json!({"action": "restore"}))["bounds"]), [580, 10, 700, 500]);
        assert_eq!(arrange(json!({"action": "minimize"}))["state"], "minimized");
        assert_eq!(agent.screenshot(json!({})).0.count(RED), 0);
        agent.click(r#"group "left" > button "OK""#);
        probe.got("click", "left");
        let closing = agent.ok("window", json!({"window": "w1", "action": "close"}));
        assert_eq!(closing["changes"]["closed"][0]["id"], "w1");
        probe.got("closed", true);
    }
}

#[test]
fn dragging_moves_resizes_and_drops() {
    let world = World::new();
    let (mut agent, mut probe) = probe(&world, &[]);
    agent.ok("drag", json!({"target": "Source", "to_target": "Target"}));
    probe.got("dropped", "cargo");

    let [x, y, width, height] = corners(&probe.window["bounds"]);
    agent.ok("drag", json!({"x": x + 100, "y": y + 15, "to_x": x - 100, "to_y": y - 85}));
    assert_eq!(corners(&agent.windows()[0]["bounds"]), [x - 200, y - 100, width, height]);
    agent.ok("drag", json!({"x": x - 203, "y": y + 100, "to_x": x - 283, "to_y": y + 100}));
    assert_eq!(corners(&agent.windows()[0]["bounds"]), [x - 280, y - 100, width + 80, height]);
}

#[test]
fn dialogs_are_centred_on_their_parent_and_menus_stay_on_screen() {
    for kit in [Kit::Gtk3, Kit::Qt] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut form = Form::open(&world, &mut agent, kit, &[]);
        let parent = agent.ok("window", json!({"window": "w1", "action": "move", "x": 0, "y": 800}))["window"].clone();
        let before = agent.screenshot(json!({})).0;
        agent.ok("click", json!({"target": "Options", "button": "right"}));
        let [_, top, _, height] = corners(&agent.windows()[0]["popups"][0]["bounds"]);
        assert!(top + height <= 800, "{kit:?}: the menu ends at {}", top + height);
        assert!(agent.screenshot(json!({})).0.distance(&before) > 500, "the menu is not drawn");
        agent.click("Third");
        form.got("menu", "Third");

        agent.ok("click", json!({"target": "Options", "button": "right"}));
        agent.ok("click", json!({"x": 1270, "y": 5}));
        assert_eq!(agent.windows()[0]["popups"], json!([]), "a click outside closes the menu");

        let dialog = agent.click("Ask")["changes"]["opened"][0].clone();
        assert_eq!(dialog["parent"], "w1");
        assert_eq!(centre(&dialog["bounds"]), centre(&parent["bounds"]));
    }
}

#[test]
fn xterm_draws_its_menu() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--ceiling", "L4"]);
    let window = agent.open(&["xterm"]);
    let before = agent.screenshot(json!({})).0;
    agent.ok("hover", centre(&window["bounds"]));
    agent.ok("hold", json!({"key": "ctrl", "state": "down"}));
    agent.ok("hold", json!({"button": "left", "state": "down"}));
    assert_eq!(agent.windows()[0]["popups"].as_array().unwrap().len(), 1);
    assert!(agent.screenshot(json!({})).0.distance(&before) > 2000);
}

#[test]
fn screenshots_of_screen_window_region_and_element() {
    let world = World::new();
    let (mut agent, mut probe) = probe(&world, &[]);
    let [x, y, ..] = corners(&agent.element("canvas")["bounds"]);
    let (screen, data) = agent.screenshot(json!({"name": "first"}));
    assert_eq!((screen.width, screen.height, screen.count(RED)), (1280, 800, 2500));
    assert_eq!([screen.at(x, y), screen.at(x + 49, y + 49), screen.at(x + 50, y + 49)], [RED, RED, [255; 3]]);
    assert!(std::fs::read(data["path"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert_eq!(agent.screenshot(json!({"target": "canvas"})).0.at(0, 0), RED);
    assert!(agent.screenshot(json!({"pointer": true})).0.distance(&screen) > 50);
    let (marked, data) = agent.screenshot(json!({"marks": true}));
    assert!(marked.distance(&screen) > 1000 && data["marks"].to_string().contains("Source"));

    let (region, data) = agent.screenshot(json!({"region": [x, y, 200, 100], "max_width": 100}));
    assert_eq!((region.width, region.height, region.at(10, 10), &data["image_scale"]), (100, 50, RED, &json!(0.5)));
    agent.ok("click", json!({"x": 10, "y": 20, "image": data["image"]}));
    probe.got("press", json!([21, 41, 1, false]));

    agent.open(&["foot", "--maximized"]);
    assert_eq!(agent.screenshot(json!({})).0.count(RED), 0);
    let (covered, data) = agent.screenshot(json!({"window": "w1"}));
    assert_eq!(covered.count(RED), 2500);
    let [left, top, ..] = corners(&probe.window["bounds"]);
    agent.ok("click", json!({"x": x - left + 70, "y": y - top + 80, "image": data["image"]}));
    probe.got("press", json!([70, 80, 1, false]));
    agent.fails("screenshot", json!({"region": [2000, 0, 10, 10]}), "INVALID_ARGS");
}

#[test]
fn a_picture_shrunk_to_fit_makes_bare_coordinates_an_error() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok("session_start", json!({"headless": true, "width": 4000, "height": 1000}));
    let (picture, data) = agent.screenshot(json!({}));
    assert_eq!((picture.width, picture.height), (2000, 500));
    agent.fails("hover", json!({"x": 10, "y": 10}), "INVALID_ARGS");
    assert_eq!(
        agent.ok("hover", json!({"x": 10, "y": 10, "image": data["image"]}))["point"],
        json!({"x": 21, "y": 21})
    );
}

#[test]
fn the_clipboard_is_shared_by_the_agent_wayland_and_x11() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut on_wayland = Form::open(&world, &mut agent, Kit::Gtk3, &["FORM_TITLE=Wayland"]);
    agent.ok("clipboard", json!({"action": "set", "text": "één"}));
    agent.key("ctrl+v");
    on_wayland.got("name", "één");
    agent.type_text(" two");
    agent.key("ctrl+a ctrl+c");
    assert_eq!(agent.ok("clipboard", json!({"primary": true}))["text"], "één two");

    let mut on_x11 = Form::open(&world, &mut agent, Kit::Gtk3, X11);
    agent.key("ctrl+v");
    on_x11.got("name", "één two");
    agent.type_text(" three");
    agent.key("ctrl+a ctrl+c");
    assert_eq!(agent.ok("clipboard", json!({}))["text"], "één two three");
    agent.ok("window", json!({"window": "Wayland", "action": "focus"}));
    agent.key("ctrl+a ctrl+v");
    on_wayland.got("name", "één two three");

    let large = "0123456789".repeat(100_000);
    agent.ok("clipboard", json!({"text": large}));
    let variables = agent.status()["env"].as_object().unwrap().clone();
    let pasted = world
        .command("wl-paste")
        .arg("-n")
        .envs(variables.iter().map(|(name, it)| (name, it.as_str().unwrap())))
        .output();
    assert!(pasted.unwrap().stdout == large.as_bytes(), "data-control hands over the whole of it");
    agent.ok("clipboard", json!({"action": "clear"}));
    assert_eq!(agent.ok("clipboard", json!({}))["text"], json!(null));
}
