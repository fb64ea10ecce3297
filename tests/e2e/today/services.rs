//! The portal, the keyring and the tray.

use std::fs;

use serde_json::json;

use super::{await_file, holds, home_of};
use crate::support::{
    Agent, World,
    form::{Form, script},
    processes_under,
};

/// Answers the portal's file dialog for `tests/apps/portal.py`.
pub fn choose_a_file(world: &World, agent: &mut Agent) {
    let asker = agent.click(r#"button "Choose""#);
    let dialog = agent.ok("wait", json!({"window": "Pick one", "timeout_ms": 20_000}))["window"].clone();
    assert!(
        agent.windows().iter().any(|it| it["id"] == dialog["parent"] && it["pid"] != dialog["pid"]),
        "{asker} {dialog}"
    );
    agent.fails("click", json!({"target": r#"button "Follow""#, "timeout_ms": 500}), "NOT_ACTIONABLE");
    agent.key("ctrl+l");
    agent.type_text(&world.write("outside/note.txt", "hello"));
    agent.ok("click", json!({"target": r#"button "Open""#, "window": "Pick one"}));
    agent.ok("wait", json!({"text": "It says hello"}));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn the_portal_starts_on_first_use_and_shows_its_dialog_in_the_session() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--allow-app", "/usr/bin/python3"]);
    let running = processes_under(agent.status()["pid"].as_u64().unwrap());
    assert!(running.iter().all(|(_, name)| !name.starts_with("xdg-") && !name.starts_with("gnome-")), "{running:?}");
    let mut form = Form::run(&world, &mut agent, script("portal.py"), &[], None);
    form.got("animations", false);
    choose_a_file(&world, &mut agent);
    form.got("file", "hello");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_link_opens_in_the_session() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let home = home_of(&mut agent);
    let entry =
        "[Desktop Entry]\nType=Application\nName=Viewer\nExec=foot --title %u\nMimeType=x-scheme-handler/demo;\n";
    fs::create_dir_all(format!("{home}/.local/share/applications")).unwrap();
    fs::write(format!("{home}/.local/share/applications/viewer.desktop"), entry).unwrap();
    let associations = "[Added Associations]\nx-scheme-handler/demo=viewer.desktop\n";
    fs::write(format!("{home}/.config/mimeapps.list"), associations).unwrap();
    Form::run(&world, &mut agent, script("portal.py"), &[], None);
    agent.click("Follow");
    agent.ok("wait", json!({"window": "demo://somewhere", "timeout_ms": 20_000}));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_secret_is_stored_with_no_prompt_and_stays_in_its_profile() {
    let world = World::new();
    let run = |profile: &str, line: &str, expected: &str| {
        let mut agent = Agent::connect(&world, &[]);
        agent.ok("session_start", json!({"headless": true, "profile": profile}));
        let (out, line) = (world.write("out", ""), format!("{line} >>\"$0\"; echo \" $?\" >>\"$0\""));
        agent.ok("open_app", json!({"command": ["sh", "-c", line, out], "wait": false}));
        await_file(&mut agent, &out, holds("\n"));
        assert_eq!((world.read("out").as_str(), agent.windows().len()), (expected, 0));
    };
    run("one", "printf hunter2 | secret-tool store --label Mail site mail", " 0\n");
    run("one", "secret-tool lookup site mail", "hunter2 0\n");
    run("two", "secret-tool lookup site mail", " 1\n");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_tray_icon_is_listed_clicked_and_chosen_from() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--ceiling", "L2"]);
    assert_eq!(agent.ok("tray", json!({}))["items"], json!([]));
    let log = world.write("log", "");
    agent.ok("open_app", json!({"command": script("tray.py"), "env": [format!("FORM_LOG={log}")], "wait": false}));
    let listed = agent.ok("tray", json!({"item": "3 unread", "timeout_ms": 20_000}))["items"][0].clone();
    assert_eq!((&listed["title"], &listed["menu"][0]["path"]), (&json!("Chat"), &json!("Status > Away")));

    agent.ok("tray", json!({"action": "activate", "item": "Chat"}));
    agent.ok("tray", json!({"action": "menu", "item": "chat", "path": "status>away"}));
    assert_eq!(agent.ok("tray", json!({"path": "Mute"}))["items"][0]["menu"][1]["checked"], true);
    agent.gives_up("tray", json!({"path": "Locked"}), "NOT_ACTIONABLE");
    agent.gives_up("tray", json!({"path": "Absent"}), "ELEMENT_NOT_FOUND");
    agent.is_refused("tray", json!({"path": "Delete history"}), "above_ceiling");
    assert_eq!(world.read("log"), "[\"activated\", true]\n[\"menu\", \"Away\"]\n[\"mute\", true]\n");
    agent.ok("tray", json!({"path": "Quit"}));
    assert!(crate::support::has_ended(listed["pid"].as_u64().unwrap()));
    assert_eq!(agent.ok("tray", json!({}))["items"], json!([]));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn java_finds_the_profile_as_its_home_and_the_sessions_temporary_folder() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &[]);
    agent.ok("session_start", json!({"headless": true, "profile": "Zoë"}));
    let command = ["sh", "-c", "java -XshowSettings:properties 2>&1 | grep ' = /'; echo \"TMPDIR is $TMPDIR.\""];
    agent.ok("open_app", json!({"command": command, "wait": false}));
    agent.ok("wait", json!({"output": "TMPDIR is", "timeout_ms": 20_000}));
    let printed = agent.ok("list_apps", json!({}))["apps"][0]["output"].as_str().unwrap().to_owned();
    let temp_dir = printed.rsplit("TMPDIR is ").next().unwrap().trim().trim_end_matches('.');
    assert!(printed.contains(&format!("user.home = {}\n", home_of(&mut agent))), "{printed}");
    assert!(printed.contains(&format!("java.io.tmpdir = {temp_dir}\n")), "{printed}");
}
