//! The `host` toolset, on stand-ins for the person's desktop. Each form's own log is what is believed.

use std::{process::Command, time::Instant};

use base64::{Engine, engine::general_purpose::STANDARD};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    Agent, Helper, PROGRAM, World,
    agent::{envelope_in, names},
    form::{Form, Kit, quiet_firefox, sample_of, scene_command},
    host::{SETTINGS, Services, Sway},
    picture::Picture,
    signal, site,
    x11::Desktop,
};

/// Chromium is first, since it crashes if it starts on a seat whose last keyboard has been taken away.
const KITS: [Kit; 5] = [Kit::Chromium, Kit::Gtk3, Kit::Gtk4, Kit::Qt, Kit::Firefox];
/// Prints each line that is typed into it, on the output of the terminal itself.
const ECHO: &str = r#"exec >/proc/$PPID/fd/1; echo ready; while read -r line; do echo "typed $line"; done"#;

/// The agent's own environment has no bus in it.
fn agent_at(world: &World, ceiling: &str) -> Agent {
    Agent::connect(world, &["--tools", "host", "--host-ceiling", ceiling])
}

fn asked_agent(world: &World, flags: &[&str]) -> Agent {
    Agent::with_capabilities(world, &[&["--tools", "host"], flags].concat(), "2025-06-18", json!({"elicitation": {}}))
}

#[track_caller]
fn answer(agent: &mut Agent, words: &str, choice: &str) {
    let question = agent.receive();
    assert!(question["params"]["message"].as_str().is_some_and(|it| it.contains(words)), "{question}");
    agent.send(json!({"id": question["id"], "result": {"action": "accept", "content": {"answer": choice}}}));
}

fn on_bus(world: &World, mut command: Command) -> Command {
    command.env("DBUS_SESSION_BUS_ADDRESS", format!("unix:path={}", world.path("run/bus")));
    command.envs([("GSK_RENDERER", "cairo"), ("GSETTINGS_BACKEND", "keyfile"), ("MOZ_ENABLE_WAYLAND", "1")]);
    // As in a session, since the proxy can crash Firefox as it starts.
    command.env("MOZ_DISABLE_WAYLAND_PROXY", "1");
    command.env("QT_QPA_PLATFORM", if command.get_envs().any(|it| it.0 == "DISPLAY") { "xcb" } else { "wayland" });
    command
}

fn open(world: &World, agent: &mut Agent, kit: Kit, command: impl Fn(&str) -> Command) -> (Form, Helper) {
    let start = |program: &str| {
        let mut command = on_bus(world, command(program));
        if kit == Kit::Chromium {
            let platform = if command.get_envs().any(|it| it.0 == "DISPLAY") { "x11" } else { "wayland" };
            command.args([
                "--no-sandbox",
                "--no-first-run",
                "--password-store=basic",
                "--force-renderer-accessibility",
            ]);
            command.arg(format!("--ozone-platform={platform}")).env("ACCESSIBILITY_ENABLED", "1");
        }
        command
    };
    let (form, process) = Form::on_host(world, Form::command(world, kit), start);
    agent.ok("host_wait", json!({"app": form.pid(), "target": r#"button "Greet""#, "timeout_ms": 40_000}));
    (form, process)
}

/// `is_undisturbed` is asked after each step.
fn fill_in(agent: &mut Agent, form: &mut Form, kit: Kit, mut is_undisturbed: impl FnMut()) {
    let app = form.pid();
    let mut call = |tool: &str, mut arguments: Value, outcome: &str| {
        arguments["app"] = app.into();
        let envelope = agent.call(tool, arguments.clone());
        let got = [&envelope["error"]["code"], &envelope["data"]["delivery"]].into_iter().find(|it| it.is_string());
        assert_eq!(got.unwrap_or(&json!("read")), outcome, "{kit:?} {tool} {arguments}: {envelope}");
        is_undisturbed();
        envelope
    };
    let (verified, delivered, unsupported) = ("delivered_verified", "delivered_unverified", "ACTION_NOT_SUPPORTED");
    let set = |target: &str, value: &str| json!({"target": target, "value": value});
    let takes_text = !kit.is_page();
    let no_text = if kit == Kit::Firefox { "ACTION_FAILED" } else { unsupported };
    let name_event = if matches!(kit, Kit::Qt | Kit::Qt6) { "name changed" } else { "name" };
    for (target, value, event, logged, works) in [
        (r#"textbox "Name""#, "Zoë 😀", name_event, json!("Zoë 😀"), takes_text),
        (r#"textbox "Notes""#, "one\ntwo", "notes", json!("one\ntwo"), takes_text),
        (r#"slider "Volume""#, "40", "volume", json!(40), kit != Kit::Firefox),
        (r#"checkbox "Subscribe""#, "true", "subscribe", json!(true), kit != Kit::Gtk4),
        (r#"combobox "Colour""#, "Blue", "colour", json!("Blue"), matches!(kit, Kit::Gtk3 | Kit::Chromium)),
    ] {
        if works {
            call("host_set_value", set(target, value), verified);
            form.got(event, logged);
        } else {
            let code = if event == "volume" { unsupported } else { no_text };
            let refusal = call("host_set_value", set(target, value), code);
            assert!(
                refusal["error"]["suggestion"].as_str().unwrap().contains("aquarium") && form.all(event).is_empty()
            );
        }
    }
    call("host_set_value", set(r#"textbox "Password""#, "hunter22"), if takes_text { delivered } else { no_text });
    for (tool, arguments) in
        [("host_snapshot", json!({})), ("host_read", json!({})), ("host_find", json!({"role": "textbox"}))]
    {
        let seen = call(tool, arguments, "read").to_string();
        assert!(
            seen.contains(if takes_text { "Zoë 😀" } else { "Notes" }) && !seen.contains("hunter22"),
            "{kit:?} {tool}: {seen}"
        );
    }

    call("host_click", json!({"target": r#"button "Locked""#, "timeout_ms": 0}), "NOT_ACTIONABLE");
    call("host_click", json!({"target": r#"combobox "Colour""#}), unsupported);
    call("host_perform", json!({"target": r#"textbox "Name""#, "action": "focus"}), unsupported);
    call("host_click", json!({"x": 20, "y": 20}), unsupported);
    assert!(form.all("click").is_empty());
    call("host_click", json!({"target": r#"button "Row 50""#}), delivered);
    form.got("click", "Row 50");
    call("host_perform", json!({"target": r#"button "Row 40""#, "action": "scroll_to"}), verified);
    if kit == Kit::Gtk4 {
        call("host_menu", json!({"path": "File > Export > As PDF"}), unsupported);
    } else {
        call("host_menu", json!({"path": "File > Export > As PDF"}), delivered);
        form.got("menu", "As PDF");
    }
    call("host_click", json!({"target": r#"button "Greet""#}), delivered);
    form.got("click", "Greet");
}

/// A dialog that the app opens may be given the focus, which is the window manager's choice.
fn confirm(agent: &mut Agent, form: &mut Form, kit: Kit) {
    let app = form.pid();
    agent.ok("host_click", json!({"app": app, "target": r#"button "Ask""#}));
    let yes = agent.ok("host_wait", json!({"app": app, "target": r#"button "Yes""#}))["element"]["ref"].clone();
    let code = if kit.is_page() { "ELEMENT_NOT_FOUND" } else { "NOT_ACTIONABLE" };
    let refusal = agent.fails("host_click", json!({"app": app, "target": r#"button "Row 1""#, "timeout_ms": 0}), code);
    assert!(kit.is_page() || refusal["message"].as_str().unwrap().contains("modal"), "{refusal}");
    if !kit.is_page() {
        agent.ok("host_set_value", json!({"app": app, "target": r#"textbox "Amount""#, "value": "12"}));
        form.got("amount", "12");
    }
    agent.ok("host_click", json!({"app": app, "target": r#"button "Yes""#}));
    form.got("dialog", "Yes");
    agent.ok("host_wait", json!({"target": yes, "state": "hidden"}));
    assert!(!form.all("click").contains(&json!("Row 1")));
}

#[test]
fn forms_on_x11_are_filled_in_while_the_person_types_elsewhere() {
    fill_in_on_x11(&KITS);
}

pub fn fill_in_on_x11(kits: &[Kit]) {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _services = Services::bus(world).with_accessibility(world, true);
    let mut agent = agent_at(world, "L2");
    for &kit in sample_of(kits) {
        let (mut form, _process) = open(world, &mut agent, kit, |program| world.command(program));
        let terminal = Helper::start(world.command("xterm").args(["-e", "sh", "-c", ECHO]));
        terminal.line_with("ready");
        let own = desktop.window("xterm");
        desktop.xdotool(&format!("windowactivate --sync {own} mousemove 1500 1100"));
        let mut typed = String::new();
        fill_in(&mut agent, &mut form, kit, || {
            assert_eq!((desktop.focus(), desktop.pointer()), (own, (1500, 1100)), "{kit:?}");
            desktop.xdotool("key a");
            typed.push('a');
        });
        desktop.xdotool("key Return");
        assert_eq!(terminal.line_with("typed"), format!("typed {typed}"));
        confirm(&mut agent, &mut form, kit);
        assert_eq!(desktop.pointer(), (1500, 1100));
    }
}

#[test]
fn forms_on_sway_are_filled_in_while_the_person_types_elsewhere() {
    let world = &World::new();
    let sway = Sway::start(world);
    let _services = Services::bus(world).with_accessibility(world, true);
    // Its keyboard lasts as long as it does. With none, no window is told of the focus.
    let _keyboard = Helper::start(sway.command(world, "wtype").args(["-s", "600000"]));
    let mut agent = agent_at(world, "L2");
    let does =
        |program: &str, words: &[&str]| sway.command(world, program).args(words).output().unwrap().status.success();
    for kit in sample_of(KITS) {
        let (mut form, _process) = open(world, &mut agent, kit, |program| sway.command(world, program));
        let events = sway.events(world);
        assert!(does("swaymsg", &["for_window [app_id=foot] floating enable"]));
        let terminal = Helper::start(sway.command(world, "foot").args(["sh", "-c", ECHO]));
        terminal.line_with("ready");
        while !events.line_with(r#""focus""#).contains("foot") {}
        let mut typed = String::new();
        fill_in(&mut agent, &mut form, kit, || {
            assert!(does("swaymsg", &["[con_id=__focused__ app_id=foot] nop"]) && does("wtype", &["a"]), "{kit:?}");
            typed.push('a');
        });
        assert!(does("wtype", &["-k", "Return"]));
        assert_eq!(terminal.line_with("typed"), format!("typed {typed}"));
        confirm(&mut agent, &mut form, kit);
    }
}

#[test]
fn the_person_stays_in_charge() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _services = Services::bus(world).with_accessibility(world, true);
    let mut looker = Agent::connect(world, &["--tools", "host"]);
    let (mut form, _process) = open(world, &mut looker, Kit::Gtk3, |program| world.command(program));
    let click = |name: &str| json!({"app": "gtk3_form", "target": format!("button {name:?}")});
    looker.is_refused("host_click", click("Greet"), "above_ceiling");
    looker.is_refused("host_menu", json!({"path": "File > New"}), "above_ceiling");
    looker.is_refused("host_perform", json!({"target": r#"button "Greet""#, "action": "click"}), "above_ceiling");
    assert!(looker.ok("host_menu", json!({}))["commands"].as_array().unwrap().contains(&json!("File > New")));
    agent_at(world, "L2").is_refused("host_click", click("Delete"), "above_ceiling");
    agent_at(world, "L3").is_refused("host_menu", json!({"path": "File > Erase All"}), "nobody_to_ask");

    let mut agent = asked_agent(world, &["--host-ceiling", "L3"]);
    agent.begin("host_click", click("Delete"));
    answer(&mut agent, "your own desktop", "refuse");
    assert_eq!(agent.envelope()["error"]["details"]["reason"], "declined");
    assert!(form.all("click").is_empty() && form.all("menu").is_empty());
    agent.begin("host_click", click("Delete"));
    answer(&mut agent, r#"button "Delete""#, "allow_once");
    assert_eq!(agent.envelope()["ok"], true);
    form.got("click", "Delete");
    let entry = world.audit().pop().unwrap();
    assert!(entry["tool"] == "host_click" && entry["target"].as_str().unwrap().contains("Delete"), "{entry}");

    // A ref from one command serves the next.
    let found = world.ok(&["--tools", "host", "host-find", "Greet"])["elements"][0]["ref"].clone();
    world.ok(&["--tools", "host", "--host-ceiling", "L2", "host-click", found.as_str().unwrap()]);
    form.got("click", "Greet");

    // With no session, and in the middle of a wait.
    agent.begin("host_wait", json!({"text": "Nowhere", "timeout_ms": 50_000}));
    world.ok(&["ceiling", "--host", "--pause"]);
    assert_eq!(agent.envelope()["error"]["details"]["reason"], "paused");
    world.fails(&["ceiling", "--host", "--resume"], "POLICY_DENIED");
    agent.is_refused("host_click", click("Options"), "paused");
    crate::control::at_a_terminal(world, "--host --resume");
    agent.ok("host_snapshot", json!({}));

    agent.ok("session_start", json!({"headless": true}));
    world.ok(&["ceiling", "--pause"]);
    for (tool, arguments) in
        [("host_click", click("Options")), ("host_snapshot", json!({})), ("host_screenshot", json!({}))]
    {
        agent.is_refused(tool, arguments, "paused");
        assert_eq!(world.audit().pop().unwrap()["tool"], tool);
    }
    looker.is_refused("host_snapshot", json!({}), "paused");
    form.got("click", "Greet");
}

#[test]
fn instances_are_told_apart_and_a_frozen_one_holds_up_no_other() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _services = Services::bus(world).with_accessibility(world, true);
    let mut agent = agent_at(world, "L2");
    let [(mut first, _one), (mut second, _other)] =
        [(); 2].map(|()| open(world, &mut agent, Kit::Gtk3, |program| world.command(program)));
    let error =
        agent.fails("host_click", json!({"app": "gtk3_form.py", "target": r#"button "Greet""#}), "AMBIGUOUS_TARGET");
    assert_eq!(error["details"]["candidates"].as_array().unwrap().len(), 2);
    agent.fails("host_click", json!({"target": r#"button "Greet""#}), "AMBIGUOUS_TARGET");
    agent.fails("host_snapshot", json!({"app": "no-such-app"}), "WINDOW_NOT_FOUND");
    let greet = agent.ok("host_find", json!({"app": first.pid(), "name": "Greet"}))["elements"][0]["ref"].clone();
    agent.fails("host_click", json!({"app": second.pid(), "target": greet}), "WINDOW_NOT_FOUND");
    agent.ok("host_click", json!({"target": greet}));
    first.got("click", "Greet");
    assert!(second.all("click").is_empty());

    signal(first.pid(), Signal::STOP);
    let _thaw = scopeguard::guard(first.pid(), |pid| signal(pid, Signal::CONT));
    let began = Instant::now();
    let listed = agent.ok("host_list_apps", json!({}));
    let answers = |form: &Form| {
        listed["apps"].as_array().unwrap().iter().find(|it| it["pid"] == form.pid()).unwrap()["responsive"].clone()
    };
    assert_eq!((answers(&first), answers(&second), &listed["complete"]), (json!(false), json!(true), &json!(false)));
    assert_eq!(agent.ok("host_find", json!({"name": "Greet"}))["complete"], false);
    agent.ok("host_click", json!({"app": second.pid(), "target": r#"button "Options""#}));
    second.got("click", "Options");
    assert!(began.elapsed().as_secs() < 10);
    agent.fails("host_wait", json!({"text": "Nowhere", "state": "gone", "timeout_ms": 0}), "TIMEOUT");
    let error = agent.fails(
        "host_click",
        json!({"app": first.pid(), "target": r#"button "Delete""#, "timeout_ms": 0}),
        "APP_UNRESPONSIVE",
    );
    assert_eq!(error["disposition"]["delivery"], "not_delivered");
}

#[test]
fn a_click_on_a_row_selects_that_row_alone() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _services = Services::bus(world).with_accessibility(world, true);
    for number in 0..20 {
        world.write(&format!("files/f{number:02}.txt"), "");
    }
    let command = scene_command(Kit::Gtk3, &format!("files {}", world.path("files")));
    let (mut form, _process) = Form::on_host(world, (command, None), |program| on_bus(world, world.command(program)));
    let (mut agent, row) =
        (agent_at(world, "L2"), json!({"app": form.pid(), "target": r#"cell "f07.txt""#, "timeout_ms": 40_000}));
    agent.ok("host_wait", row.clone());
    assert_eq!(agent.ok("host_click", row)["delivery"], "delivered_verified");
    form.got("file", "f07.txt");

    for kit in [Kit::Gtk3, Kit::Qt] {
        let command = scene_command(kit, "many_selected");
        let (mut form, _process) = Form::on_host(world, (command, None), |it| on_bus(world, world.command(it)));
        for row in ["Row 2", "Row 5"] {
            for target in [row, "Tell"] {
                agent.ok("host_wait", json!({"app": form.pid(), "target": target, "timeout_ms": 40_000}));
                agent.ok("host_click", json!({"app": form.pid(), "target": target}));
            }
            form.got("selected", json!([row]));
        }
    }
}

fn picture_in(result: &Value) -> Picture {
    let data = result["content"][1]["data"].as_str().unwrap_or_else(|| panic!("{result}"));
    Picture::decode(&STANDARD.decode(data).unwrap())
}

fn screenshot(agent: &mut Agent, arguments: Value) -> (Picture, Value) {
    agent.begin("host_screenshot", arguments);
    let result = agent.result();
    (picture_in(&result), envelope_in(&result)["data"].clone())
}

#[test]
fn hidden_apps_are_neither_read_nor_pressed_nor_pictured_unasked() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _services = Services::bus(world).with_accessibility(world, true);
    let mut agent = agent_at(world, "L4");
    let (mut form, _process) = open(world, &mut agent, Kit::Gtk3, |program| world.command(program));
    let _orange =
        Helper::start(world.command("xterm").args(["-bg", "#ff6600", "-geometry", "20x5+1300+1000", "-e", "cat"]));
    let terminal = desktop.window("xterm");
    desktop.until("its colour", |it| it.pixel(terminal, 50, 40).filter(|pixel| *pixel == [255, 102, 0]));
    let (whole, data) = screenshot(&mut agent, json!({"max_width": 800}));
    assert_eq!((&data["width"], whole.at(680, 530)), (&json!(800), [255, 102, 0]));
    let (part, data) = screenshot(&mut agent, json!({"app": "xterm"}));
    assert_eq!((data["width"].as_i64(), part.at(50, 40)), (Some(desktop.size(terminal).0), [255, 102, 0]));

    let mut excluding = asked_agent(world, &["--host-ceiling", "L4", "--host-exclude", "gtk3_form"]);
    assert_eq!(excluding.ok("host_list_apps", json!({}))["apps"], json!([]));
    assert_eq!(excluding.ok("host_find", json!({"name": "Greet"}))["elements"], json!([]));
    excluding.is_refused("host_click", json!({"app": form.pid(), "target": r#"button "Greet""#}), "excluded");
    assert!(form.all("click").is_empty());
    screenshot(&mut excluding, json!({"app": "xterm"}));
    excluding.begin("host_screenshot", json!({}));
    answer(&mut excluding, "a hidden app", "allow_once");
    picture_in(&excluding.result());

    let manager = Helper::start(&mut on_bus(world, world.command("keepassxc")));
    desktop.window("keepassxc");
    agent.is_refused("host_snapshot", json!({"app": "keepassxc"}), "excluded");
    agent.is_refused("host_screenshot", json!({}), "excluded");
    drop(manager);

    let page = site::serve(|_| site::page("<title>● Aquarium: default</title><button>Allow once</button>"));
    let words = quiet_firefox(world, &page);
    let _browser = Helper::start(on_bus(world, world.command(&words[0])).args(&words[1..]));
    desktop.xdotool("search --sync --name Aquarium:.default");
    agent.is_refused("host_screenshot", json!({}), "excluded");
    agent.fails("host_wait", json!({"target": r#"button "Allow once""#, "timeout_ms": 2000}), "TIMEOUT");
    let listed = agent.ok("host_list_apps", json!({}))["apps"].clone();
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["pid"]), (1, &json!(form.pid())), "{listed}");
}

#[test]
fn a_wayland_screen_is_pictured_by_screencopy_or_by_the_portal() {
    let world = &World::new();
    let sway = Sway::start(world);
    let services = Services::bus(world).with_mako(world, &sway).with_screenshot_portal(world);
    let events = sway.events(world);
    let _orange = Helper::start(sway.command(world, "foot").args(["-o", "colors.background=ff6600", "cat"]));
    events.line_with(r#""focus""#);
    let mut agent = Agent::connect(world, &["--tools", "host,desktop"]);
    // sway reports a window before it has drawn it.
    assert!((0..100).any(|_| screenshot(&mut agent, json!({"app": "foot"})).0.at(300, 300) == [255, 102, 0]));
    agent.ok("desktop_notify", json!({"summary": "Your code is 1234"}));
    agent.is_refused("host_screenshot", json!({}), "excluded");
    services.ask_mako(world, "DismissAllNotifications", &[]);
    screenshot(&mut agent, json!({}));

    // With no socket of sway's to be found, it is a desktop that lists no windows.
    let socket = glob::glob(&world.path("run/sway-ipc.*")).unwrap().next().unwrap().unwrap();
    std::fs::remove_file(socket).unwrap();
    agent.is_refused("host_screenshot", json!({}), "excluded");
    let mut agent = asked_agent(world, &[]);
    agent.begin("host_screenshot", json!({}));
    answer(&mut agent, "might show a hidden app", "allow_once");
    assert_eq!(picture_in(&agent.result()).at(63, 47), [255, 102, 0]);
    assert!(!std::fs::exists(world.path("home/A Screenshot.png")).unwrap());
}

#[test]
fn what_is_switched_off_is_named_with_its_mend_and_stays_off() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let mut agent = agent_at(world, "L2");
    let mend = |agent: &mut Agent, tool, arguments| {
        agent.fails(tool, arguments, "MISSING_DEPENDENCY")["suggestion"].to_string()
    };
    assert!(mend(&mut agent, "host_list_apps", json!({})).contains("at-spi2-core"));
    let services = Services::bus(world);
    assert!(mend(&mut agent, "host_snapshot", json!({})).contains("at-spi2-core"));
    let _services = services.with_accessibility(world, false);
    let advice = mend(&mut agent, "host_list_apps", json!({}));

    // GTK describes itself all the same.
    let (form, _process) = open(world, &mut agent, Kit::Gtk3, |program| world.command(program));
    assert!(names(&agent.ok("host_snapshot", json!({"app": form.pid()}))["tree"]).contains(&"Greet".into()));
    let mut silent = on_bus(world, world.command("mousepad"));
    let _silent = Helper::start(silent.env("NO_AT_BRIDGE", "1"));
    desktop.until("the editor", |it| it.find("mousepad").or(it.find("org.xfce.mousepad")));
    assert!(mend(&mut agent, "host_snapshot", json!({"app": "mousepad"})) == advice);
    let doctor = world.command(PROGRAM).args(["--output", "text", "doctor"]).output().unwrap();
    let report = String::from_utf8_lossy(&doctor.stdout);
    assert!(report.contains("mousepad: Start it without NO_AT_BRIDGE") && !report.contains("gtk3_form"), "{report}");
    assert!(world.read(SETTINGS).contains("toolkit-accessibility=false"));
    assert_eq!(agent.ok("host_list_apps", json!({}))["complete"], false);

    // Qt describes itself only once the advice has been taken.
    let mut shell = on_bus(world, world.command("sh"));
    assert!(shell.args(["-c", advice.split('`').nth(1).unwrap()]).output().unwrap().status.success());
    open(world, &mut agent, Kit::Qt, |program| world.command(program));
}
