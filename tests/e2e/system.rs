//! The `system` toolset. systemd, polkit and dnf cannot run here, so scripts answer as their manuals say that they do.

use serde_json::json;

use crate::support::{Agent, World};

const FLAGS: [&str; 4] = ["--tools", "system", "--host-ceiling", "L4"];

fn with_only_scripts() -> World {
    let world = World::new();
    let path = world.path("bin");
    world.with("PATH", &path)
}

#[test]
fn the_real_machine_is_described() {
    let world = World::new();
    let mut agent = Agent::connect(&world, &["--tools", "system"]);
    let kernel = String::from_utf8(world.command("uname").arg("-r").output().unwrap().stdout).unwrap();
    assert_eq!(agent.ok("system_status", json!({}))["kernel"], kernel.trim());
    assert!(agent.ok("system_network", json!({}))["interfaces"].to_string().contains("127.0.0.1/8"));
    let packages = agent.ok("system_packages", json!({"pattern": "mousep?d"}))["packages"].clone();
    let described = agent.ok("system_package_info", json!({"name": "mousepad"}));
    assert_eq!((&packages[0]["name"], &packages[0]["version"]), (&json!("mousepad"), &described["installed_version"]));
    assert!(described["summary"].as_str().unwrap().to_lowercase().contains("editor"));
    for name in ["mousepa.", "mousepad-", "--version", "a;b"] {
        agent.fails("system_package_info", json!({"name": name, "timeout_ms": 30_000}), "INVALID_ARGS");
    }
}

#[test]
fn services_and_the_journal() {
    let world = with_only_scripts();
    let mut agent = Agent::connect(&world, &FLAGS);
    world.script("bin/systemctl", "echo 'System has not been booted with systemd as init system (PID 1).' >&2; exit 1");
    agent.fails("system_services", json!({"timeout_ms": 5000}), "MISSING_DEPENDENCY");
    world.script("bin/journalctl", "");
    agent.fails("system_journal", json!({"timeout_ms": 5000}), "MISSING_DEPENDENCY");
    let systemctl = r#"case "$*" in
        *list-units*) echo 'ssh.service   loaded active running OpenBSD Secure Shell server' ;;
        *'-- ssh') printf 'MainPID=612\nId=ssh.service\nLoadState=loaded\nActiveState=active\nUnitFileState=\n' ;;
        *) echo LoadState=not-found ;;
    esac"#;
    world.script("bin/systemctl", systemctl);
    let line = r#"{"__REALTIME_TIMESTAMP": "1700000000000000", "PRIORITY": "6", "_SYSTEMD_UNIT": "ssh.service", "MESSAGE": [27, 104, 105]}"#;
    world.script("bin/journalctl", &format!("echo \"$*\" >asked; echo '{line}'"));
    assert_eq!(agent.ok("system_services", json!({}))["services"][0]["description"], "OpenBSD Secure Shell server");
    let ssh = agent.ok("system_service_status", json!({"name": "ssh"}));
    assert_eq!((&ssh["pid"], &ssh["active"], &ssh["enabled"]), (&json!(612), &json!("active"), &json!(null)));
    for name in ["absent", "--host=elsewhere"] {
        agent.fails("system_service_status", json!({"name": name, "timeout_ms": 5000}), "INVALID_ARGS");
    }
    let entries = agent.ok("system_journal", json!({"unit": "ssh", "lines": 3}))["entries"].clone();
    assert_eq!(
        entries,
        json!([{"time": "2023-11-14T22:13:20Z", "unit": "ssh.service", "priority": 6, "message": "\u{1b}hi"}])
    );
    assert!(world.read("home/asked").ends_with("--lines=3 --unit=ssh\n"));
    assert!(world.read("home/asked").contains("--all "), "without it, a long message is null");
}

#[test]
fn installing_needs_the_person_even_at_l4() {
    let world = with_only_scripts();
    let dnf = world.script(
        "bin/dnf",
        r"printf 'Available Packages\nName         : hello\nVersion      : 2.12\nSummary      : Prints a greeting\n'",
    );
    world.script("bin/rpm", "echo installed bash 5.2-1; [ ! -e authorised ] || echo installed hello 2.12-1");
    let mut agent = Agent::with_capabilities(&world, &FLAGS, "2025-06-18", json!({"elicitation": {}}));
    let mut install = || {
        agent.begin("system_package_install", json!({"name": "hello"}));
        // polkit lets root through unasked, so then Aquarium asks.
        if rustix::process::getuid().is_root() {
            let question = agent.receive();
            agent.send(
                json!({"id": question["id"], "result": {"action": "accept", "content": {"answer": "allow_once"}}}),
            );
        }
        agent.envelope()
    };
    assert_eq!(install()["error"]["code"], "MISSING_DEPENDENCY");
    world.script("bin/pkexec", "exit 126");
    assert_eq!(install()["error"]["details"]["reason"], "declined");
    world.script("bin/pkexec", r#"echo "$*" >authorised"#);
    assert_eq!(install()["data"]["version"], "2.12-1");
    assert_eq!(world.read("home/authorised"), format!("--disable-internal-agent {dnf} install --assumeyes hello\n"));
}
