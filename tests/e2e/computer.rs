//! The `computer` toolset.

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    agent::{corners, envelope_in},
    form::{Form, Kit},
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
    assert_eq!(act(&mut agent, "zoom", json!({"region": [100, 50, 400, 250]}))["width"], 300);
}

#[test]
fn it_is_opt_in_passes_the_gate_and_follows_a_shrunk_screenshot() {
    let world = World::new();
    let (off, _) = computer(&mut Agent::start(&world, &[]), json!({"action": "screenshot"}));
    assert!(off["error"]["suggestion"].to_string().contains("--tools computer"), "{off}");

    let mut agent = Agent::connect(&world, &["--tools", "computer"]);
    assert_eq!(agent.request("tools/list", json!({}))["tools"].as_array().unwrap().len(), 33);
    agent.ok("session_start", json!({"headless": true, "width": 4000, "height": 1600, "scale": 2}));
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    assert_eq!(act(&mut agent, "screenshot", json!({}))["width"], 2000);
    act(&mut agent, "zoom", json!({"region": [0, 0, 100, 100]}));
    let [greet, delete] = ["Greet", "Delete"].map(|name| middle(&mut agent, name).map(|at| at / 2));
    act(&mut agent, "left_click", json!({"coordinate": greet}));
    for (arguments, code) in [
        (json!({"action": "left_click", "coordinate": delete}), "POLICY_DENIED"),
        (json!({"action": "hold_key", "text": "a", "duration": 1}), "POLICY_DENIED"),
        (json!({"action": "left_click", "coordinate": [2000, 1]}), "INVALID_ARGS"),
        (json!({"action": "left_click", "coordinate": [1]}), "INVALID_ARGS"),
        (json!({"action": "wait", "duration": -1}), "INVALID_ARGS"),
        (json!({"action": "zoom", "region": [5, 5, 1, 1]}), "INVALID_ARGS"),
    ] {
        assert_eq!(computer(&mut agent, arguments.clone()).0["error"]["code"], code, "{arguments}");
    }
    assert_eq!(form.all("click"), ["Greet"]);
}
