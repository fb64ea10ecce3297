//! How apps are found and started: desktop entries, snaps, and apps that are built on a browser.

use std::fs;

use serde_json::json;

use crate::support::{
    Agent, World,
    form::{Kit, open_scene},
};

/// Writes its folder and its arguments to `said`, and then opens a window.
fn teller(world: &World, name: &str) -> String {
    world.script(name, &format!("printf '%s\\n' \"$PWD\" \"$@\" >{}\nexec foot", world.path("said")))
}

fn install(world: &World, id: &str, keys: &str) {
    let entry = format!("[Desktop Entry]\nType=Application\nName=An App\n{keys}\n");
    world.write(&format!("home/.local/share/applications/{id}.desktop"), &entry);
}

#[test]
fn a_desktop_entry_is_run_as_its_specification_says() {
    let world = World::new();
    let (teller, folder) = (teller(&world, "my apps/teller"), world.path("my apps"));
    install(&world, "coded", &format!("Exec=\"{teller}\" --url=%u \"a\\\\$b\" 100%% %c\nPath={folder}"));
    let in_terminal = world.script("in-terminal", &format!("tty >{}; exec foot", world.path("tty")));
    install(&world, "textual", &format!("Exec={in_terminal}\nTerminal=true"));
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["coded", "demo://x y"]);
    assert_eq!(world.read("said"), format!("{folder}\n--url=demo://x y\na$b\n100%\nAn App\n"));

    agent.open(&["textual"]);
    agent.ok("wait", json!({"idle": true}));
    assert!(world.read("tty").starts_with("/dev/pts/"), "{}", world.read("tty"));
}

#[test]
fn a_snap_is_refused_before_it_runs_and_no_desktop_has_the_name_of_our_display() {
    let world = World::new();
    let launcher = world.script("browser", &format!("touch {}\nexec /snap/bin/browser \"$@\"", world.path("ran")));
    install(&world, "browser_browser", &format!("Exec=env HINT=x {launcher} %u"));
    let mut agent = Agent::start(&world, &[]);
    for command in [&launcher, "browser_browser"] {
        let refusal = agent.fails("open_app", json!({"command": [command]}), "ACTION_NOT_SUPPORTED");
        assert!(refusal["suggestion"].to_string().contains("Install browser as a Flatpak"), "{refusal}");
    }
    assert!(!fs::exists(world.path("ran")).unwrap());
    let display = agent.status()["env"]["WAYLAND_DISPLAY"].as_str().unwrap().to_owned();
    assert!(!display.contains(|c: char| c.is_ascii_digit()), "{display}");
}

#[test]
fn an_app_that_is_built_on_chromium_is_known_by_its_files() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let chat = teller(&world, "chat/bin/chat");
    agent.open(&[&chat]);
    assert_eq!(world.read("said").lines().count(), 1);
    world.write("chat/chrome_100_percent.pak", "");
    agent.open(&[&chat]);
    assert!(world.read("said").contains("\n--force-renderer-accessibility\n"), "{}", world.read("said"));
}

#[test]
fn firefox_starts_without_the_proxy_that_can_crash_it() {
    let (_world, _agent, form) = open_scene(Kit::Firefox, "wizard", &[]);
    let tasks = fs::read_dir(format!("/proc/{}/task", form.pid())).unwrap().flatten();
    let threads: String = tasks.filter_map(|task| fs::read_to_string(task.path().join("comm")).ok()).collect();
    assert!(threads.contains("Compositor\n") && !threads.contains("WaylandProxy"), "{threads}");
}

#[test]
#[ignore = "slow"]
fn an_app_that_works_for_long_before_its_window_is_waited_for() {
    let world = World::new();
    let heavy = world.script("heavy", "timeout 25 sh -c 'while :; do :; done'; exec foot");
    assert_eq!(Agent::start(&world, &[]).open(&[&heavy])["app_id"], "foot");
}
