//! The `computer` toolset.

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    agent::{corners, envelope_in},
    form::{Form, Kit},
    picture::Picture,
};

/// The envelope, and whether a picture came with it.
fn computer(agent: &mut Agent, arguments: Value) -> (Value, bool) {
    let result = agent.request("tools/call", json!({"name": "computer", "arguments": arguments}));
    (envelope_in(&result), result["content"][1]["type"] == "image")
}

#[track_caller]
fn act(agent: &mut Agent, action: &str, mut arguments: Value) -> Value {
    (arguments["action"], arguments["timeout_ms"]) = (action.into(), 30_000.into());
    let (envelope, has_picture) = computer(agent, arguments);
    assert_eq!((&envelope["ok"], has_picture), (&json!(true), action != "cursor_position"), "{action}: {envelope}");
    envelope["data"].clone()
}

fn middle(agent: &mut Agent, target: &str) -> [i64; 2] {
    let [x, y, width, height] = corners(&agent.element(target)["bounds"]);
    [x + width / 2, y + height / 2]
}

#[test]
fn every_action_reaches_the_app() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--tools", "computer", "--ceiling", "L4"]);
    let mut probe = Form::open(&world, &mut agent, Kit::Probe, &[]);
    let (source, target) = (middle(&mut agent, "Source"), middle(&mut agent, "Target"));
    act(&mut agent, "left_click_drag", json!({"start_coordinate": source, "coordinate": target}));
    probe.got("dropped", "cargo");
    let [x, y, ..] = corners(&probe.window["bounds"]).map(|edge| edge + 200);
    for (index, (action, button)) in
        [("left_click", 1), ("middle_click", 2), ("right_click", 3)].into_iter().enumerate()
    {
        act(&mut agent, action, json!({"coordinate": [x, y], "text": "ctrl"}));
        let press = &probe.all("press")[index];
        assert_eq!((&press[2], &press[3]), (&json!(button), &json!(true)));
    }
    act(&mut agent, "double_click", json!({}));
    assert_eq!(probe.all("double").len(), 1);
    act(&mut agent, "scroll", json!({"coordinate": [x, y], "scroll_direction": "up", "scroll_amount": 2}));
    assert_eq!(probe.all("scroll"), ["up", "up"]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let name = middle(&mut agent, r#"textbox "Name""#);
    act(&mut agent, "type", json!({"text": "one two"}));
    act(&mut agent, "triple_click", json!({"coordinate": name}));
    act(&mut agent, "type", json!({"text": "three"}));
    act(&mut agent, "key", json!({"text": "BackSpace", "repeat": 2}));
    act(&mut agent, "hold_key", json!({"text": "shift+a", "duration": 0.1}));
    act(&mut agent, "key", json!({"text": "b"}));
    form.got("name", "thrAb");
    let greet = middle(&mut agent, "Greet");
    act(&mut agent, "mouse_move", json!({"coordinate": greet}));
    assert_eq!(act(&mut agent, "cursor_position", json!({})), json!({"x": greet[0], "y": greet[1]}));
    act(&mut agent, "left_mouse_down", json!({}));
    assert!(form.all("click").is_empty());
    act(&mut agent, "left_mouse_up", json!({}));
    form.got("click", "Greet");
    act(&mut agent, "wait", json!({"duration": 0.05}));
    assert_eq!(act(&mut agent, "zoom", json!({"region": [100, 50, 400, 250]}))["width"], 1313);
}

#[test]
fn it_is_opt_in_passes_the_gate_and_follows_a_shrunk_screenshot() {
    let world = World::new();
    let (off, _) = computer(&mut Agent::start(&world, &[]), json!({"action": "screenshot"}));
    assert!(off["error"]["suggestion"].to_string().contains("--tools computer"), "{off}");

    let mut agent = Agent::connect(&world, &["--tools", "computer"]);
    assert_eq!(agent.request("tools/list", json!({}))["tools"].as_array().unwrap().len(), 33);
    agent.ok("session_start", json!({"headless": true, "width": 3136, "height": 1400, "scale": 2}));
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    assert_eq!(act(&mut agent, "screenshot", json!({}))["width"], 1568);
    act(&mut agent, "zoom", json!({"region": [0, 0, 100, 100]}));
    let [greet, delete] = ["Greet", "Delete"].map(|name| middle(&mut agent, name).map(|at| at / 2));
    act(&mut agent, "left_click", json!({"coordinate": greet}));
    for (arguments, code) in [
        (json!({"action": "left_click", "coordinate": delete}), "POLICY_DENIED"),
        (json!({"action": "hold_key", "text": "a", "duration": 1}), "POLICY_DENIED"),
        (json!({"action": "left_click", "coordinate": [1568, 1]}), "INVALID_ARGS"),
        (json!({"action": "left_click", "coordinate": [1]}), "INVALID_ARGS"),
        (json!({"action": "wait", "duration": -1}), "INVALID_ARGS"),
        (json!({"action": "zoom", "region": [5, 5, 1, 1]}), "INVALID_ARGS"),
    ] {
        assert_eq!(computer(&mut agent, arguments.clone()).0["error"]["code"], code, "{arguments}");
    }
    assert_eq!(form.all("click"), ["Greet"]);
}

/// By the action's own name, as Anthropic's toolset calls it.
fn member(agent: &mut Agent, name: &str, arguments: Value) -> Picture {
    let result = agent.request("tools/call", json!({"name": name, "arguments": arguments}));
    assert_eq!(envelope_in(&result)["ok"], true, "{name}: {result}");
    Picture::decode(&STANDARD.decode(result["content"][1]["data"].as_str().unwrap()).unwrap())
}

#[test]
fn an_action_is_a_tool_too_and_pictures_fill_the_models_limits() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &["--tools", "computer"]);
    agent.ok("session_start", json!({"headless": true, "width": 1920, "height": 1080}));
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let shrunk = |at: i64| at * 1430 / 1920;
    // Coordinates mean the same before the first screenshot.
    let greet = middle(&mut agent, "Greet").map(shrunk);
    let screen = member(&mut agent, "left_click", json!({"coordinate": greet}));
    form.got("click", "Greet");
    assert_eq!((screen.width, screen.height), (1430, 804));
    assert_eq!(member(&mut agent, "screenshot", json!({})).width, 1430);
    agent.fails("click", json!({"x": greet[0], "y": greet[1]}), "INVALID_ARGS");
    let name = middle(&mut agent, r#"textbox "Name""#).map(shrunk);
    member(&mut agent, "left_click", json!({"coordinate": name}));
    member(&mut agent, "type", json!({"text": "Adam"}));
    member(&mut agent, "key", json!({"text": "BackSpace"}));
    member(&mut agent, "wait", json!({"duration": 0}));
    form.got("name", "Ada");
    world.ok(&["--tools", "computer", "call", "key", r#"{"text": "m"}"#]);
    world.ok(&["--tools", "computer", "call", "key", r#"{"keys": "s"}"#]);
    form.got("name", "Adams");
    assert!(
        world.fails(&["call", "left_click"], "INVALID_ARGS")["suggestion"].to_string().contains("--tools computer")
    );

    Form::open(&world, &mut agent, Kit::Probe, &[]);
    let [x, y, ..] = corners(&agent.element("canvas")["bounds"]).map(shrunk);
    let zoomed = member(&mut agent, "zoom", json!({"region": [x + 2, y + 2, x + 8, y + 8]}));
    assert!(zoomed.width > 1000 && zoomed.height > 1000);
    assert_eq!(zoomed.count([255, 0, 0]), (zoomed.width * zoomed.height) as usize);
    assert_eq!(member(&mut agent, "zoom", json!({"region": [1429, 0, 9000, 9000]})).height, 1568);
}
