//! Text that breaks other tools, typed into every kind of app.

use serde_json::json;

use crate::support::{
    Agent, World,
    form::{Form, Kit, X11, open_scene},
};

fn hard_texts() -> Vec<String> {
    let many_han: String = ('\u{4e00}'..).take(120).collect();
    let fixed = [
        "abcdefghijklm.z",
        "一二三四五六七八九十百千万。",
        "áÁÅÄÀAĀȦĄ",
        ">><<",
        "😀",
        "--help",
        "-5",
        "€ ß ¿ é e\u{301} Привет",
    ];
    fixed.map(String::from).into_iter().chain(["测试中文".repeat(20), (' '..='~').collect(), many_han]).collect()
}

fn long_text() -> String {
    "The quick brown fox, 0123456789 times; JUMPS! ".chars().cycle().take(10_000).collect()
}

fn into_form(kit: Kit, env: &[&str]) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, kit, env);
    agent.ok("clipboard", json!({"text": "untouched"}));
    agent.click(r#"textbox "Notes""#);
    let mut typed = String::new();
    for text in hard_texts().into_iter().chain(["a\nb\n".into()]) {
        agent.type_text(&text);
        typed += &text;
        form.got("notes", typed.as_str());
    }
    assert_eq!(agent.ok("clipboard", json!({}))["text"], "untouched");
}

fn into_terminal(terminal: &[&str]) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let all: String = hard_texts().into_iter().chain([long_text()]).collect();
    let script =
        format!("stty raw -echo; printf '\\033]2;ready\\007'; head -c {} > {}", all.len(), world.path("typed"));
    agent.open(&[terminal, &["sh", "-c", &script]].concat());
    agent.ok("wait", json!({"window": "ready"}));
    for text in hard_texts().into_iter().chain([long_text()]) {
        agent.type_text(&text);
    }
    agent.ok("wait", json!({"window": "ready", "state": "gone"}));
    assert_eq!(world.read("typed"), all);

    agent.open(&[terminal, &["sh"]].concat());
    agent.type_text(&format!("echo hi >> {}\n", world.path("once")));
    agent.ok("type", json!({"text": "exit", "submit": true}));
    agent.ok("wait", json!({"window": terminal[0], "state": "gone"}));
    assert_eq!(world.read("once"), "hi\n");
}

#[test]
fn gtk3() {
    into_form(Kit::Gtk3, &[]);
}

#[test]
fn gtk4() {
    into_form(Kit::Gtk4, &[]);
}

#[test]
fn qt() {
    into_form(Kit::Qt, &[]);
}

#[test]
fn gtk3_on_x11() {
    into_form(Kit::Gtk3, X11);
}

#[test]
fn chromium() {
    into_form(Kit::Chromium, &[]);
}

#[test]
fn firefox() {
    into_form(Kit::Firefox, &[]);
}

#[test]
fn foot() {
    into_terminal(&["foot"]);
}

#[test]
fn xterm() {
    into_terminal(&["xterm", "-e"]);
}

#[test]
fn ten_thousand_characters_whatever_the_hosts_layout() {
    let world = World::new().with("XKB_DEFAULT_LAYOUT", "fr").with("XKB_DEFAULT_OPTIONS", "ctrl:swapcaps");
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.ok("type", json!({"target": "Notes", "text": long_text()}));
    form.got("notes", long_text());
}

#[test]
fn keys_in_every_spelling_and_text_despite_caps_lock() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--ceiling", "L4"]);
    let mut probe = Form::open(&world, &mut agent, Kit::Probe, &[]);
    for (keys, seen) in [
        ("ctrl+s", "<Primary>s"),
        ("ArrowDown", "Down"),
        ("esc", "Escape"),
        ("CTRL++", "<Primary><Shift>plus"),
        ("é", "eacute"),
    ] {
        agent.key(keys);
        probe.got("key", seen);
    }
    agent.ok("hold", json!({"key": "shift", "state": "down"}));
    agent.key("Left");
    probe.got("key", "<Shift>Left");
    agent.ok("hold", json!({"key": "shift", "state": "up"}));
    probe.got("key-up", "Shift_L");

    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.key("Caps_Lock");
    agent.ok("type", json!({"target": "Name", "text": "MiXed"}));
    form.got("name", "MiXed");
}

#[test]
fn a_shortcut_waits_for_a_command_that_is_enabled_on_a_timer() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "late_commands", &[]);
    agent.click("a.txt");
    agent.key("ctrl+i");
    agent.key("Down ctrl+i Down ctrl+i");
    form.got("inspected", "c.txt");
    assert_eq!(form.all("inspected"), ["a.txt", "b.txt", "c.txt"]);
}
