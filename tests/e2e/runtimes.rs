//! Electron and Flutter, started as their developers start them.

use serde_json::json;

use crate::support::{
    Agent, PROGRAM, World,
    form::{Form, Kit, QUIET_CHROMIUM, npm_start, script, serve_page},
    in_repo, node,
};

fn use_electrons_own_windows(kit: Kit) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, kit, &[]);
    agent.ok("menu", json!({"path": "Native > Share > By Link"}));
    form.got("native", "By Link");
    agent.ok("click", json!({"target": r#"textbox "Name""#, "button": "right"}));
    agent.ok("menu", json!({"path": "Share > By Copy"}));
    form.got("native", "By Copy");
    agent.ok("tray", json!({"action": "menu", "item": "Form", "path": "Show"}));
    form.got("native", "Show");

    let is_blocked = |agent: &mut Agent| {
        let refusal = agent.gives_up("click", json!({"target": r#"button "Greet""#}), "NOT_ACTIONABLE");
        assert!(refusal["message"].as_str().unwrap().contains("modal"), "{refusal}");
    };
    agent.ok("menu", json!({"path": "Dialogs > Message"}));
    agent.element(r#"button "Yes""#);
    is_blocked(&mut agent);
    agent.fails("click", json!({"target": r#"button "Show the tips?""#, "timeout_ms": 1500}), "ELEMENT_NOT_FOUND");
    agent.click(r#"button "Yes""#);
    form.got("answer", "Yes");
    if kit == Kit::ElectronOnX11 {
        agent.ok("menu", json!({"path": "Dialogs > Child"}));
        agent.element(r#"button "Done""#);
        is_blocked(&mut agent);
        agent.click(r#"button "Done""#);
    }
    assert_eq!(form.all("click"), [""; 0]);
}

fn answer_electrons_file_dialogs(kit: Kit) {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, kit, &[]);
    let (old, new) = (world.write("old.txt", ""), world.path("new.txt"));
    agent.ok("menu", json!({"path": "Dialogs > Open"}));
    agent.ok("choose_file", json!({"paths": [old]}));
    form.got("opened", json!([old]));
    agent.ok("menu", json!({"path": "Dialogs > Save"}));
    agent.ok("choose_file", json!({"paths": [new]}));
    form.got("saved", new);
    agent.ok("menu", json!({"path": "Dialogs > Save"}));
    agent.is_refused("choose_file", json!({"paths": [old]}), "nobody_to_ask");
}

#[test]
fn electrons_file_dialogs_need_no_title_on_x11() {
    answer_electrons_file_dialogs(Kit::ElectronOnX11);
}

#[test]
#[ignore = "on a busy machine Electron 25 itself crashes here, so this runs alone"]
fn electrons_file_dialogs_need_no_title_on_wayland() {
    answer_electrons_file_dialogs(Kit::Electron);
}

#[test]
fn electrons_menus_dialogs_and_tray_work_by_name() {
    use_electrons_own_windows(Kit::Electron);
}

#[test]
fn electrons_menus_dialogs_and_tray_work_by_name_on_x11() {
    use_electrons_own_windows(Kit::ElectronOnX11);
}

#[test]
fn chromium_has_a_tree_behind_a_script_of_another_name() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let (url, posts) = serve_page();
    let sandbox = if rustix::process::getuid().is_root() { "--no-sandbox" } else { "" };
    let words = QUIET_CHROMIUM.iter().map(|it| format!("'{it}' ")).collect::<String>();
    let wrapper = world.script("my-app", &format!("{words} --no-first-run {sandbox} {url}"));
    let mut form = Form::run(&world, &mut agent, vec![wrapper], &[], posts);
    agent.click(r#"button "Greet""#);
    form.got("click", "Greet");
    agent.set(r#"textbox "Notes""#, "one\ntwo");
    form.got("notes", "one\ntwo");
}

#[test]
fn electron_has_a_tree_when_playwright_starts_it() {
    let (world, (url, _posts)) = (World::new(), serve_page());
    let started = npm_start(&url, "x11");
    let mut command = world.with_aquarium_on_path(PROGRAM);
    command.args(["run", "--"]).args(&started[..3]).arg(format!("AQUARIUM_PROGRAM={PROGRAM}")).arg(node());
    let ended = command.arg(in_repo("tests/clients/playwright_electron.mjs")).output().unwrap();
    let printed = String::from_utf8_lossy(&ended.stdout);
    assert!(ended.status.success() && printed.contains("the page has Zoë"), "{ended:?}");
}

fn work_through_flutter(scale: f64, env: &[&str]) {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok(
        "session_start",
        json!({"headless": true, "scale": scale, "width": 1280.0 * scale, "height": 800.0 * scale}),
    );
    let (url, posts) = serve_page();
    let own = [
        format!("PYTHONPATH={}", in_repo("target/flet/python").display()),
        format!("FLET_VIEW_PATH={}", in_repo("target/flet/flet").display()),
        format!("FORM_URL={url}"),
    ];
    let env = [env, &own.each_ref().map(String::as_str)].concat();
    let mut form = Form::run(&world, &mut agent, script("flutter_form.py"), &env, posts);
    agent.click(r#"button "Greet""#);
    form.got("click", "Greet");
    agent.set(r#"textbox "City""#, "Zoë Müller 测试");
    form.got("city", "Zoë Müller 测试");
    // Flet leaves its other fields out of the tree.
    agent.ok("type", json!({"target": "Name", "text": "Zoë Müller"}));
    form.got("name", "Zoë Müller");
    agent.ok("set_value", json!({"target": "Password", "value": "hunter2"}));
    form.got("password", "hunter2");
    agent.ok("type", json!({"target": "Notes", "text": "één\ntwee"}));
    form.got("notes", "één\ntwee");
    agent.set(r#"checkbox "Subscribe""#, "true");
    form.got("subscribe", true);
    agent.set(r#"combobox "Colour""#, "Blue");
    form.got("colour", "Blue");
    agent.fails("set_value", json!({"target": "slider", "value": "12"}), "ACTION_NOT_SUPPORTED");
    agent.ok("menu", json!({"path": "File > Export > As PDF"}));
    form.got("menu", "As PDF");

    agent.click(r#"button "Ask""#);
    agent.element(r#"button "Yes""#);
    agent.gives_up("click", json!({"target": r#"button "Greet""#}), "ELEMENT_NOT_FOUND");
    agent.is_refused("click", json!({"target": r#"button "Yes""#}), "nobody_to_ask");
    agent.click(r#"button "No""#);
    form.got("dialog", "No");
    agent.element(r#"button "Locked""#);
    agent.gives_up("click", json!({"target": r#"button "Locked""#}), "NOT_ACTIONABLE");
    agent.gives_up("wait", json!({"target": "Row 55", "state": "gone"}), "TIMEOUT");
    for row in ["Row 55", "Row 2"] {
        agent.click(&format!(r#"button "{row}""#));
        form.got("click", row);
    }
    assert_eq!(form.all("click"), ["Greet", "Row 55", "Row 2"]);
    assert_eq!(agent.ok("logs", json!({"level": "problems"}))["lines"], json!([]));
}

#[test]
fn flutter_is_driven_by_its_tree_and_its_pixels() {
    work_through_flutter(1.0, &[]);
}

#[test]
#[ignore = "slow"]
fn flutter_on_x11_and_at_two() {
    work_through_flutter(1.0, crate::support::form::X11);
    work_through_flutter(2.0, &[]);
}

#[test]
fn the_persons_build_tools_are_found_from_the_sessions_home() {
    let world = World::new();
    world.write("home/.rustup/settings.toml", "the person's own");
    let mut agent = Agent::start(&world, &[]);
    let line = r#"test ! -e ~/.rustup && cat "$RUSTUP_HOME/settings.toml""#;
    agent.ok("open_app", json!({"command": ["sh", "-c", line], "wait": false}));
    agent.ok("wait", json!({"output": "the person's own"}));
}
