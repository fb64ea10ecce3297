//! The program's files are replaced or removed while it runs.

use std::fs;

use serde_json::json;

use crate::support::{
    Agent, Helper, PROGRAM,
    form::{Form, Kit},
    host::Services,
    processes_under,
    x11::Desktop,
};

/// Installs it as a package does, with a library beside it that the system lacks.
const INSTALL: &str = r#"
mkdir -p package/bin package/libs
rename='s/libpixman-1\.so/libbundled1.so/g'
sed "$rename" "$0" > package/bin/aquarium
chmod +x package/bin/aquarium
sed "$rename" "$(ldd "$0" | grep -o '/[^ ]*libpixman[^ ]*')" > package/libs/libbundled1.so.0
"#;

#[test]
fn a_server_and_its_sessions_outlive_their_package() {
    let desktop = Desktop::start();
    let world = &desktop.world;
    let _services = Services::bus(world).with_accessibility(world, true);
    assert!(world.command("sh").args(["-ec", INSTALL, PROGRAM]).status().unwrap().success());
    let mut server = world.command(world.path("home/package/bin/aquarium"));
    server.env("LD_LIBRARY_PATH", "$ORIGIN/../libs").env("LD_PRELOAD", "libm.so.6");
    let mut agent = Agent::of_server(server, &["--tools", "host"]).introduced("2025-06-18", json!({}));
    agent.ok("session_start", json!({"session": "earlier", "headless": true}));
    fs::remove_dir_all(world.path("home/package")).unwrap();

    assert_eq!(agent.ok("open_app", json!({"session": "earlier", "command": ["xterm"]}))["window"]["x11"], true);
    let _terminal = Helper::start(&mut world.command("xterm"));
    desktop.window("xterm");
    agent.ok("host_screenshot", json!({}));

    world.script("home/package/bin/aquarium", "exit 1");
    let mut form = Form::open(world, &mut agent, Kit::Gtk3, &[]);
    agent.click("Greet");
    form.got("click", "Greet");
    desktop.window("aquarium");
    assert_eq!(agent.open(&["xterm"])["x11"], true);
    let inherited = "env | grep PRELOAD; ls -l /proc/$$/fd | grep bundled; exit 3";
    let seen = agent.fails("open_app", json!({"command": ["sh", "-c", inherited]}), "ACTION_FAILED");
    assert_eq!(seen["details"]["output"], "LD_PRELOAD=libm.so.6\n");
    // Two keepers, two daemons and a viewer.
    assert_eq!(processes_under(agent.server.id().into()).iter().filter(|it| it.1 == "aquarium").count(), 5);
}
