//! Starting and stopping, what apps are given, and opening and closing them.

use std::{collections::HashSet, fs, os::unix::fs::PermissionsExt, path::Path, time::Duration};

use serde_json::json;
use x11rb::{
    connection::Connection,
    protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt},
};

use crate::support::{
    Agent, World,
    form::{Form, Kit},
    has_ended, processes_under,
};

fn output_of(agent: &mut Agent, script: &str) -> String {
    let error = agent.fails("open_app", json!({"command": ["sh", "-c", format!("{script}; exit 3")]}), "ACTION_FAILED");
    assert_eq!(error["details"]["exit_status"], 3);
    error["details"]["output"].as_str().unwrap().into()
}

#[test]
fn stopping_closes_windows_politely_and_leaves_nothing() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut probe = Form::open(&world, &mut agent, Kit::Probe, &[]);
    agent.open(&["xterm", "-e", "sh", "-c", "(trap '' TERM HUP; setsid env -i tail -f /dev/null &); cat"]);
    let status = agent.status();
    let processes = processes_under(status["pid"].as_u64().unwrap());
    assert!(
        ["tail", "Xwayland", "dbus-daemon"].iter().all(|name| processes.iter().any(|it| it.1 == *name)),
        "{processes:?}"
    );
    agent.ok("session_stop", json!({}));

    probe.got("closed", true);
    assert!(processes.iter().all(|(pid, _)| !Path::new(&format!("/proc/{pid}")).exists()));
    assert!(!Path::new(status["env"]["XDG_RUNTIME_DIR"].as_str().unwrap()).exists());
    assert_eq!(agent.status()["running"], false);
    agent.fails("screenshot", json!({}), "SESSION_NOT_FOUND");
}

#[test]
fn each_server_has_a_default_session_that_ends_with_it_unless_kept() {
    let world = World::new();
    let (mut first, mut second) =
        (Agent::connect(&world, &["--headless"]), Agent::connect(&world, &["--headless", "--keep"]));
    first.fails("list_windows", json!({}), "SESSION_NOT_FOUND");
    first.fails("open_app", json!({"command": ["foot"], "session": "mistyped"}), "SESSION_NOT_FOUND");
    first.open(&["foot"]);
    second.open(&["foot"]);
    assert_eq!((&first.status()["session"], &second.status()["session"]), (&json!("default"), &json!("default-2")));
    assert_eq!(first.ok("session_start", json!({}))["pid"], first.status()["pid"]);
    first.fails("session_start", json!({"width": 640}), "INVALID_ARGS");
    first.fails("session_start", json!({"session": "other", "profile": "default"}), "ACTION_FAILED");
    first.fails("session_start", json!({"session": "../escape"}), "INVALID_ARGS");
    drop((first, second));
    assert_eq!(world.ok(&["status"])["sessions"], json!(["default-2"]));
    assert_eq!(world.ok(&["windows"])["windows"][0]["app_id"], "foot");
}

#[test]
fn apps_get_a_lasting_private_home_and_nothing_of_the_hosts_desktop() {
    let of_the_host = [
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "DBUS_SESSION_BUS_ADDRESS",
        "AT_SPI_BUS_ADDRESS",
        "XAUTHORITY",
        "SWAYSOCK",
        "GTK_IM_MODULE",
    ];
    let world = of_the_host.iter().fold(World::new(), |world, name| world.with(name, "of-the-host"));
    let mut agent = Agent::start(&world, &[]);
    let status = agent.status();
    let seen = output_of(&mut agent, "env; pwd; echo kept > ~/note");
    assert!(!seen.contains("of-the-host") && !seen.contains("abstract"), "{seen}");
    assert!(
        seen.contains(&format!("HOME={}\n", status["home"].as_str().unwrap()))
            && seen.ends_with(&(world.path("home") + "\n"))
    );
    assert_eq!(world.read("home/note"), "");
    for private in
        [&status["home"], &status["env"]["XDG_RUNTIME_DIR"], &json!(world.path("home/.local/state/aquarium"))]
    {
        assert_eq!(fs::metadata(private.as_str().unwrap()).unwrap().permissions().mode() & 0o777, 0o700, "{private}");
    }
    agent.ok("session_stop", json!({}));
    agent.ok("session_start", json!({"headless": true}));
    assert_eq!(output_of(&mut agent, "cat ~/note"), "kept\n");
}

#[test]
fn the_x_server_runs_only_while_an_app_needs_it() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let daemon = agent.status()["pid"].as_u64().unwrap();
    let x_server = || processes_under(daemon).into_iter().find(|it| it.1 == "Xwayland").map(|it| it.0);
    agent.open(&["foot"]);
    assert_eq!(x_server(), None);
    for _ in 0..2 {
        assert_eq!(agent.open(&["xterm"])["x11"], true);
        let running = x_server().unwrap();
        assert_eq!(agent.ok("close_app", json!({"app": "xterm"}))["closed"], true);
        assert!(has_ended(running));
    }
}

#[test]
fn an_x11_app_that_connects_while_the_server_is_ending_is_served() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let display = agent.status()["env"]["DISPLAY"].as_str().unwrap().to_owned();
    let visit = || {
        let (connection, screen) = x11rb::connect(Some(&display)).map_err(|error| error.to_string()).unwrap();
        let owner =
            ClientIdSpec { client: connection.setup().roots[screen].root, mask: ClientIdMask::LOCAL_CLIENT_PID };
        connection.res_query_client_ids(&[owner]).unwrap().reply().unwrap().ids[0].value[0]
    };
    let (mut servers, mut gap) = (HashSet::new(), Duration::ZERO);
    while servers.len() < 3 {
        servers.insert(visit());
        // The gaps widen until the server finds itself unused in one.
        gap += Duration::from_nanos(20);
        std::thread::sleep(gap);
    }
}

/// A world whose `PATH` has only these programs.
pub fn with_only(programs: &[&str]) -> World {
    let world = World::new();
    let bin = world.path("bin");
    fs::create_dir(&bin).unwrap();
    programs.iter().for_each(|it| std::os::unix::fs::symlink(format!("/usr/bin/{it}"), format!("{bin}/{it}")).unwrap());
    world.with("PATH", &bin)
}

#[test]
fn a_missing_dependency_is_named_with_its_package() {
    let error = with_only(&[]).fails(&["start", "--headless"], "MISSING_DEPENDENCY");
    assert!(error["suggestion"].to_string().contains("dbus"));

    let world = with_only(&["dbus-daemon", "foot", "xterm"]);
    assert_eq!(
        world.fails(&["start", "--headless", "--sandbox"], "MISSING_DEPENDENCY")["details"]["package"],
        "bubblewrap"
    );
    let mut agent = Agent::start(&world, &[]);
    assert_eq!(agent.open(&["foot", "/bin/sh"])["app_id"], "foot");
    assert_eq!(
        agent.fails("open_app", json!({"command": ["xterm"]}), "MISSING_DEPENDENCY")["details"]["package"],
        "xwayland"
    );
}

#[test]
fn opening_and_closing_apps() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.fails("open_app", json!({"command": ["no-such-program"]}), "APP_NOT_FOUND");
    agent.fails("open_app", json!({"command": ["foot"], "cwd": "/no/such/dir"}), "INVALID_ARGS");
    assert_eq!(output_of(&mut agent, "echo out; echo err >&2"), "out\nerr\n");
    let silent = agent.fails("open_app", json!({"command": ["tail", "-f", "/dev/null"], "timeout_ms": 200}), "TIMEOUT");
    assert_eq!(agent.open(&["sh", "-c", "setsid foot & exit 0"])["app_id"], "foot", "a descendant's window counts");

    let apps = agent.ok("list_apps", json!({}))["apps"].clone();
    assert_eq!(
        (&apps[0]["exit_status"], &apps[2]["running"], &apps[2]["windows"][0]["id"]),
        (&json!(3), &json!(true), &json!("w1"))
    );
    assert!(agent.ok("list_apps", json!({"installed": true}))["apps"].to_string().contains("org.gnome.Calculator"));
    agent.fails("close_app", json!({"app": std::process::id().to_string(), "force": true}), "APP_NOT_FOUND");
    agent.ok("close_app", json!({"app": "tail", "force": true}));
    assert!(has_ended(silent["details"]["pid"].as_u64().unwrap()));

    agent.open(&["mousepad"]);
    agent.type_text("unsaved");
    let asked = agent.ok("close_app", json!({"app": "mousepad"}));
    assert_eq!((&asked["closed"], agent.windows().len()), (&json!(false), 3), "it asks whether to save");
}

#[test]
fn the_doctor_tries_each_dependency_and_says_what_to_install() {
    let failed = |checks: &serde_json::Value| {
        let needs_a_desktop = |name: &serde_json::Value| name == "viewer" || name == "your own apps";
        let failed = checks.as_array().unwrap().iter().filter(|it| it["ok"] == false && !needs_a_desktop(&it["name"]));
        failed.map(|check| check["fix"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    // A display that is not there, so that no window opens on a real one.
    let doctor = |world: World| world.with("DISPLAY", ":9999").cli(&["doctor"]);
    let (exit, healthy) = doctor(World::new());
    assert_eq!((exit, failed(&healthy["data"]["checks"])), (0, Vec::new()));
    let (exit, sparse) = doctor(with_only(&["dbus-daemon"]));
    assert_eq!(exit, 0);
    let fixes = ["xwayland", "bubblewrap", "gnome-keyring", "tesseract-ocr"]
        .map(|package| format!("Install the package {package}."));
    assert_eq!(failed(&sparse["data"]["checks"]), fixes);
    let (exit, broken) = doctor(with_only(&[]));
    assert!(exit == 1 && failed(&broken["error"]["details"]["checks"])[0].contains("dbus"));
}
