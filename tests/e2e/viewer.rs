//! The real viewer, on stand-ins for the person's desktop.

use std::time::Instant;

use serde_json::json;

use crate::support::{
    Agent, Helper, World,
    agent::corners,
    form::{Form, Kit},
    host::Sway,
    person::{BAR_HEIGHT, BUTTON, IN_CONTROL, L1, L4, PAUSE, PAUSED, PROMPT, STOP, TAKE_OVER, WORKING, watch},
    picture::Picture,
    x11::Desktop,
};

const RED: [u8; 3] = [255, 0, 0];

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
    assert!(desktop.world.command("setxkbmap").arg("de").status().unwrap().success());
    person.presses(TAKE_OVER, IN_CONTROL);
    agent.is_refused("type", json!({"text": "x"}), "user_in_control");
    person.clicks_on(&agent.element("Notes"));
    agent.ok("wait", json!({"target": "Notes", "state": "focused"}));
    // By key code: on a German keyboard these are z, ö and ß, and then the dead ´ and ^.
    desktop.xdotool("key 29 47 20 21 26 49 32 shift+38 Return 38 38 BackSpace");
    let waited = agent.call("wait", json!({"text": "zößéôA\na", "timeout_ms": 30_000}));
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
    desktop.xdotool("key ctrl+alt+v");
    agent.ok("wait", json!({"text": "zößéôA\na!"}));
    form.got("notes", "zößéôA\na!");
    desktop.xdotool("key ctrl+a ctrl+c");
    desktop.until("it copied", |_| (agent.ok("clipboard", json!({}))["text"] == "zößéôA\na!").then_some(()));
    assert_eq!(host_clipboard(), b"!");
    desktop.xdotool("key ctrl+alt+c");
    desktop.until("it copied out", |_| (host_clipboard() == "zößéôA\na!".as_bytes()).then_some(()));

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
    person.presses(TAKE_OVER, IN_CONTROL);
    person.presses(TAKE_OVER, PAUSED);
    person.desktop.xdotool("key ctrl+alt+p");
    person.sees("the agent at work", 17, 20, WORKING);
    agent.click("Greet");
    person.clicks(1280 - L1, 20);
    person.log.line_with("ceiling ok: L1");
    agent.is_refused("click", json!({"target": "Greet"}), "above_ceiling");
    assert_eq!(form.all("click").len(), 1);
    person.clicks(1280 - STOP, 20);
    person.answers(1);
    agent.ok("snapshot", json!({}));
    person.desktop.xdotool("key ctrl+alt+q");
    person.reads_the_prompt();
    person.desktop.xdotool("key ctrl+alt+y");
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
#[ignore = "slow"]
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
    agent.gives_up("ask_user", handoff.clone(), "TIMEOUT");
    person.sees("that they have control", 17, 20, IN_CONTROL);
    person.desktop.xdotool("type Ada");
    agent.ok("wait", json!({"text": "Ada"}));
    person.answers(0);
    assert_eq!(agent.ok("ask_user", handoff)["answer"], "done");
    agent.type_text("!");
    form.got("name", "Ada!");

    agent.begin("ask_user", json!({"message": "Go on?"}));
    person.reads_the_prompt();
    person.desktop.xdotool("key ctrl+alt+2");
    assert_eq!(agent.envelope()["data"]["answer"], "no");
}

#[test]
fn under_jwm_it_has_the_keyboard_only_once_it_is_clicked() {
    let desktop = Desktop::managed_by("jwm");
    let _terminal = Helper::start(desktop.world.command("xterm").args(["-geometry", "20x2+0+0"]));
    let terminal = desktop.window("xterm");
    desktop.xdotool(&format!("windowactivate --sync {terminal}"));
    let mut agent = Agent::connect(&desktop.world, &[]);
    agent.ok("session_start", json!({}));
    let viewer = desktop.window("aquarium");
    desktop.until("the bar", |it| (it.pixel(viewer, 17, 20)? == WORKING).then_some(()));
    assert_eq!(desktop.focus(), terminal);
    desktop.xdotool(&format!("mousemove --window {viewer} 600 400 click 1"));
    desktop.until("the viewer focused", |it| (it.focus() == viewer).then_some(()));
    desktop.xdotool("key ctrl+alt+p");
    desktop.until("the pause", |it| (it.pixel(viewer, 17, 20)? == PAUSED).then_some(()));
}

#[test]
fn a_question_is_outlined_is_hidden_by_nothing_and_is_not_answered_by_a_double_click() {
    let (mut agent, mut form, person) = watch(Kit::Gtk3);
    let [x, y, _, height] = corners(&agent.element("Delete")["bounds"]);
    let steps = json!([{"tool": "click", "args": {"target": "Delete"}}, {"tool": "menu", "args": {"path": "File > Erase All"}}]);
    agent.begin("batch", json!({"steps": steps}));
    person.reads_the_prompt();
    // Below the prompt, the screen is 696 pixels high and starts at 83,144.
    let (left, middle) = (83 + x * 696 / 800, 144 + (y + height / 2) * 696 / 800);
    assert!((left - 6..left).any(|x| person.desktop.pixel(person.viewer, x, middle) == Some(PAUSED)), "no outline");
    person.desktop.xdotool(&format!("mousemove --window {} 100 122 click --repeat 2 --delay 450 1", person.viewer));
    person.answers(2);
    assert_eq!(agent.envelope()["error"]["details"]["reason"], "declined");
    assert_eq!((form.all("click").len(), form.all("menu").len()), (1, 0));

    person.clicks(1280 - L4, 20);
    person.reads_the_prompt();
    agent.begin("ask_user", json!({"message": "Go on?"}));
    person.sees("the question below it", 20, 226, BUTTON);
    person.desktop.xdotool("key ctrl+alt+1");
    assert_eq!(agent.envelope()["data"]["answer"], "yes");
    assert_eq!(agent.status()["ceiling"], "L3");
}

#[test]
fn the_person_opens_an_app_and_is_told_when_the_session_does_not_answer() {
    let (mut agent, _form, person) = watch(Kit::Probe);
    person.presses(TAKE_OVER, IN_CONTROL);
    person.desktop.xdotool("key ctrl+alt+r");
    person.sees("the apps", 20, 94, [0x1c, 0x8f, 0xb8]);
    person.desktop.xdotool("type featherp");
    person.desktop.xdotool("key Return");
    agent.ok("wait", json!({"window": "featherpad", "timeout_ms": 20_000}));
    let daemon = agent.status()["pid"].as_u64().unwrap();
    crate::support::signal(daemon, rustix::process::Signal::STOP);
    let began = Instant::now();
    person.sees("that it does not answer", 17, 20, [0xff, 0x87, 0x93]);
    crate::support::signal(daemon, rustix::process::Signal::CONT);
    assert!(began.elapsed().as_secs() < 5);
    person.sees("that it is back", 17, 20, IN_CONTROL);
}
