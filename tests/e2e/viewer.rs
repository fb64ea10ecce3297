//! The real viewer, on stand-ins for the person's desktop.

use std::time::Instant;

use serde_json::json;

use crate::support::{
    Agent, Helper, PROGRAM, World,
    agent::{centre, corners},
    form::{Form, Kit},
    host::Sway,
    picture::Picture,
    x11::Desktop,
};

const BAR_HEIGHT: i64 = 40;
const RED: [u8; 3] = [255, 0, 0];
const PROMPT: [u8; 3] = [0x4a, 0x3a, 0x12];
const WORKING: [u8; 3] = [0x46, 0xc3, 0x7b];
const PAUSED: [u8; 3] = [0xf0, 0xb4, 0x29];
const IN_CONTROL: [u8; 3] = [0x4c, 0xc3, 0xf0];
/// The middles of the bar's buttons, from its right edge.
const STOP: i64 = 36;
const TAKE_OVER: i64 = 120;
const PAUSE: i64 = 212;
const L4: i64 = 271;
const L1: i64 = 364;

/// The person, at a desktop with the viewer on it.
struct Person {
    desktop: Desktop,
    viewer: u32,
    log: Helper,
}

fn watch(kit: Kit) -> (Agent, Form, Person) {
    let desktop = Desktop::start();
    let mut agent = Agent::connect(&desktop.world, &[]);
    assert_eq!(agent.ok("session_start", json!({}))["viewer"], true);
    let form = Form::open(&desktop.world, &mut agent, kit, &[]);
    let log = Helper::start(desktop.world.command(PROGRAM).args(["audit", "--follow"]));
    let person = Person { viewer: desktop.window("aquarium"), desktop, log };
    assert_eq!(person.desktop.size(person.viewer), (1280, 800 + BAR_HEIGHT));
    person.sees("the bar", 17, 20, WORKING);
    person.desktop.xdotool(&format!("windowactivate --sync {}", person.viewer));
    (agent, form, person)
}

impl Person {
    #[track_caller]
    fn sees(&self, what: &str, x: i64, y: i64, colour: [u8; 3]) {
        self.desktop.until(what, |desktop| (desktop.pixel(self.viewer, x, y)? == colour).then_some(()));
    }

    fn clicks(&self, x: i64, y: i64) {
        self.desktop.xdotool(&format!("mousemove --window {} {x} {y} click 1", self.viewer));
    }

    #[track_caller]
    fn presses(&self, button: i64, light: [u8; 3]) {
        self.clicks(1280 - button, 20);
        self.sees("the state change", 17, 20, light);
    }

    /// Clicks one of a prompt's buttons, counted from 0.
    #[track_caller]
    fn answers(&self, place: i64) {
        self.sees("a prompt", 3, 60, PROMPT);
        self.clicks(100 + place * 196, 122);
        self.desktop.until("the prompt go", |desktop| (desktop.pixel(self.viewer, 3, 60)? != PROMPT).then_some(()));
    }
}

#[test]
fn watching_on_x11_leaves_the_persons_focus_pointer_and_clipboard_alone() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _terminal = Helper::start(world.command("xterm").args(["-geometry", "20x2+0+0"]));
    let terminal = desktop.window("xterm");
    desktop.xdotool(&format!("windowactivate --sync {terminal} mousemove 7 9"));
    let _owner = Helper::start(world.command("xclip").args([
        "-quiet",
        "-selection",
        "clipboard",
        &world.write("mine", "the person's"),
    ]));
    let mut agent = Agent::connect(world, &[]);
    let mut probe = Form::open(world, &mut agent, Kit::Probe, &[]);
    let viewer = desktop.window("aquarium");
    let [x, y, ..] = corners(&agent.element("canvas")["bounds"]);
    desktop.until("the app", |it| (it.pixel(viewer, x + 5, y + 5 + BAR_HEIGHT)? == RED).then_some(()));
    agent.ok("hover", json!({"x": x + 100, "y": y + 100}));
    desktop.until("the pointer", |it| {
        (it.pixel(viewer, x + 103, y + 108 + BAR_HEIGHT)? == [0xff, 0x8a, 0x3d]).then_some(())
    });
    assert_eq!(agent.screenshot(json!({})).0.count([0xff, 0x8a, 0x3d]), 0, "the viewer's marks are not in screenshots");
    agent.ok("clipboard", json!({"text": "the agent's"}));
    assert_eq!((desktop.focus(), desktop.pointer()), (terminal, (7, 9)));
    assert_eq!(
        world.command("xclip").args(["-o", "-selection", "clipboard"]).output().unwrap().stdout,
        b"the person's"
    );

    desktop.xdotool(&format!("mousemove --window {viewer} {} {} click 1 key z", x + 9, y + 9 + BAR_HEIGHT));
    desktop.xdotool(&format!("windowsize --sync {viewer} 640 440"));
    desktop.until("it scaled", |it| (it.pixel(viewer, x / 2 + 12, y / 2 + 12 + BAR_HEIGHT)? == RED).then_some(()));
    desktop.xdotool(&format!("windowminimize --sync {viewer}"));
    let began = Instant::now();
    agent.type_text("x");
    agent.screenshot(json!({}));
    assert!(began.elapsed().as_secs() < 3);
    assert_eq!(
        (probe.all("key"), probe.all("press").len()),
        (vec![json!("x")], 0),
        "unasked, the viewer passes nothing on"
    );

    desktop.xdotool(&format!("windowactivate --sync {viewer} key alt+F4"));
    desktop.until("it close", |it| it.find("aquarium").is_none().then_some(()));
    agent.key("y");
    probe.got("key", "y");
    let killed = world.ok(&["view"])["pid"].as_u64().unwrap();
    desktop.window("aquarium");
    crate::support::signal(killed, rustix::process::Signal::KILL);
    desktop.until("it die", |it| it.find("aquarium").is_none().then_some(()));
    agent.key("w");
    probe.got("key", "w");
    world.ok(&["view"]);
    let again = desktop.window("aquarium");
    desktop.until("the app again", |it| (it.pixel(again, x + 5, y + 5 + BAR_HEIGHT)? == RED).then_some(()));
}

#[test]
fn watching_on_wayland_is_found_without_variables_and_obeys_the_documented_rule() {
    let world = World::new();
    let sway = Sway::start(&world);
    let (events, on_host) = (sway.events(&world), |program: &str| sway.command(&world, program));
    let _terminal = Helper::start(&mut on_host("foot"));
    events.line_with(r#""focus""#);

    let mut agent = Agent::connect(&world, &[]);
    Form::open(&world, &mut agent, Kit::Probe, &[]);
    assert_eq!(agent.status()["viewer"], true);
    events.line_with("Aquarium: default");
    let shows_the_app = || Picture::decode(&on_host("grim").arg("-").output().unwrap().stdout).count(RED) > 300;
    // Each picture waits for the host's next frame.
    assert!((0..100).any(|_| shows_the_app()));
    let focused = on_host("swaymsg").args(["[con_id=__focused__ app_id=foot]", "nop"]).output().unwrap();
    assert!(focused.status.success(), "{focused:?}");
}

#[test]
fn the_person_takes_over_types_in_their_own_layout_and_hands_back() {
    let (mut agent, mut form, person) = watch(Kit::Gtk3);
    let desktop = &person.desktop;
    let notes = centre(&agent.element("Notes")["bounds"]);
    assert!(desktop.world.command("setxkbmap").arg("de").status().unwrap().success());
    person.presses(TAKE_OVER, IN_CONTROL);
    agent.is_refused("type", json!({"text": "x"}), "user_in_control");
    person.clicks(notes["x"].as_i64().unwrap(), notes["y"].as_i64().unwrap() + BAR_HEIGHT);
    agent.ok("wait", json!({"target": "Notes", "state": "focused"}));
    // By key code: on a German keyboard these are z, ö and ß.
    desktop.xdotool("key 29 47 20 shift+38 Return 38 38 BackSpace");
    let waited = agent.call("wait", json!({"text": "zößA\na", "timeout_ms": 30_000}));
    assert_eq!(waited["ok"], true, "the form got {:?}", desktop.world.read("form-0.log"));

    let _owner = Helper::start(desktop.world.command("xclip").args([
        "-quiet",
        "-selection",
        "clipboard",
        &desktop.world.write("mine", "!"),
    ]));
    let host_clipboard =
        || desktop.world.command("xclip").args(["-o", "-selection", "clipboard"]).output().unwrap().stdout;
    desktop.until("the host's clipboard set", |_| (host_clipboard() == b"!").then_some(()));
    assert_eq!(agent.ok("clipboard", json!({}))["text"], json!(null));
    desktop.xdotool("key ctrl+alt+v ctrl+v");
    agent.ok("wait", json!({"text": "zößA\na!"}));
    form.got("notes", "zößA\na!");
    desktop.xdotool("key ctrl+a ctrl+c");
    desktop.until("it copied", |_| (agent.ok("clipboard", json!({}))["text"] == "zößA\na!").then_some(()));
    assert_eq!(host_clipboard(), b"!");
    desktop.xdotool("key ctrl+alt+c");
    desktop.until("it copied out", |_| (host_clipboard() == "zößA\na!".as_bytes()).then_some(()));

    desktop.xdotool("key ctrl+alt+o");
    person.sees("the agent at work", 17, 20, WORKING);
    agent.type_text("t");
    form.got("notes", "t");
}

#[test]
fn held_keys_are_let_go_at_each_change_over() {
    let (mut agent, mut probe, person) = watch(Kit::Probe);
    person.clicks(1280 - L4, 20);
    person.answers(1);
    assert_eq!(agent.status()["ceiling"], "L3");
    person.clicks(1280 - L4, 20);
    person.answers(0);
    person.log.line_with("ceiling ok: L4");
    agent.ok("hold", json!({"key": "shift", "state": "down"}));
    person.presses(TAKE_OVER, IN_CONTROL);
    agent.ok("wait", json!({"idle": true}));
    probe.got("key-up", "Shift_L");

    let _terminal = Helper::start(person.desktop.world.command("xterm").args(["-geometry", "20x2+0+0"]));
    let terminal = person.desktop.window("xterm");
    // A new window gets the focus, and that must be over first.
    person.desktop.xdotool(&format!("windowactivate --sync {terminal}"));
    person.desktop.xdotool(&format!("windowactivate --sync {} keydown super", person.viewer));
    person.desktop.until("the key arrive", |_| probe.all("key").contains(&json!("Super_L")).then_some(()));
    person.desktop.xdotool(&format!("windowactivate --sync {terminal} keyup super"));
    person.presses(TAKE_OVER, WORKING);
    agent.type_text("t");
    assert_eq!(probe.all("key"), ["Shift_L", "Super_L", "t"]);
}

#[test]
fn pause_ceiling_and_stop() {
    let (mut agent, mut form, person) = watch(Kit::Gtk3);
    person.presses(PAUSE, PAUSED);
    agent.is_refused("click", json!({"target": "Greet"}), "paused");
    agent.ok("snapshot", json!({}));
    person.desktop.xdotool("key ctrl+alt+p");
    person.sees("the agent at work", 17, 20, WORKING);
    agent.click("Greet");
    person.clicks(1280 - L1, 20);
    person.log.line_with("ceiling ok: L1");
    agent.is_refused("click", json!({"target": "Greet"}), "above_ceiling");
    assert_eq!(form.all("click").len(), 1);
    person.clicks(1280 - STOP, 20);
    assert!(crate::support::has_ended(form.pid()));
    person.desktop.until("the viewer close", |it| it.find("aquarium").is_none().then_some(()));
}

#[test]
fn the_four_answers_to_a_committing_action() {
    let (mut agent, mut form, person) = watch(Kit::Gtk3);
    let mut asked = |tool: &str, arguments: serde_json::Value, answer: i64| {
        agent.begin(tool, arguments);
        person.answers(answer);
        agent.envelope()["error"]["details"]["reason"].clone()
    };
    let (delete, erase) = (json!({"target": "Delete"}), json!({"path": "File > Erase All"}));
    assert_eq!(asked("click", delete.clone(), 0), json!(null));
    assert_eq!(asked("click", delete.clone(), 2), "declined");
    assert_eq!(form.all("click").len(), 1);
    assert_eq!(asked("click", delete.clone(), 1), json!(null));
    assert_eq!(asked("menu", erase.clone(), 3), "declined");
    agent.ok("click", delete);
    agent.is_refused("menu", erase, "declined");
    assert_eq!((form.all("click").len(), form.all("menu").len()), (3, 0));
}

#[test]
fn thirty_seconds_of_silence_refuses_and_the_question_is_not_in_the_session() {
    let (mut agent, mut form, person) = watch(Kit::Gtk3);
    let began = Instant::now();
    agent.begin("click", json!({"target": "Delete"}));
    person.sees("a prompt", 3, 60, PROMPT);
    assert_eq!(agent.screenshot(json!({})).0.count(PROMPT), 0);
    assert_eq!(agent.envelope()["error"]["details"]["reason"], "no_answer");
    assert!((30..40).contains(&began.elapsed().as_secs()));
    assert_eq!(form.all("click").len(), 0);
}

#[test]
fn a_hand_off_outlasts_the_call_and_is_resumed() {
    let (mut agent, mut form, person) = watch(Kit::Gtk3);
    let handoff = json!({"message": "Please sign in: 请登录", "kind": "handoff"});
    agent.fails("ask_user", handoff.clone(), "TIMEOUT");
    person.sees("that they have control", 17, 20, IN_CONTROL);
    person.desktop.xdotool("type Ada");
    agent.ok("wait", json!({"text": "Ada"}));
    person.answers(0);
    assert_eq!(agent.ok("ask_user", handoff)["answer"], "done");
    agent.type_text("!");
    form.got("name", "Ada!");

    agent.begin("ask_user", json!({"message": "Go on?"}));
    person.sees("a prompt", 3, 60, PROMPT);
    person.desktop.xdotool("key ctrl+alt+2");
    assert_eq!(agent.envelope()["data"]["answer"], "no");
}
