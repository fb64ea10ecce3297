//! Apps, servers and fronts that freeze or die.

use std::{fs, io::Write, os::unix::net::UnixStream, time::Instant};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    agent::centre,
    form::{Form, Kit, X11, sample_of},
    has_ended, in_repo, processes_under, signal,
};

#[test]
fn a_frozen_app_gives_bounded_errors_and_works_again_afterwards() {
    for env in sample_of([&[], X11]) {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut form = Form::open(&world, &mut agent, Kit::Gtk3, env);
        let greet = centre(&agent.element("Greet")["bounds"]);
        signal(form.pid(), Signal::STOP);
        for (tool, mut arguments) in
            [("type", json!({"text": "lost"})), ("click", greet), ("click", json!({"target": "Greet"}))]
        {
            arguments["timeout_ms"] = 500.into();
            let began = Instant::now();
            assert_eq!(agent.fails(tool, arguments, "APP_UNRESPONSIVE")["disposition"]["delivery"], "not_delivered");
            assert!(began.elapsed().as_secs() < 5);
        }
        agent.gives_up("snapshot", json!({}), "APP_UNRESPONSIVE");
        assert_eq!(agent.screenshot(json!({})).0.width, 1280);
        signal(form.pid(), Signal::CONT);
        agent.type_text("found");
        form.got("name", "found");
        assert_eq!(form.all("click").len(), 0);
    }
}

#[test]
fn an_app_killed_in_the_middle_of_typing_is_no_success() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["foot", "sh"]);
    agent.open(&["foot", "sh", "-c", "stty raw; printf '\\033]2;ready\\007'; head -c 100 >/dev/null; kill -9 $PPID"]);
    agent.ok("wait", json!({"window": "ready"}));
    // As one line, it can all be delivered before the shell gets to the kill.
    let error = agent.fails("type", json!({"text": "x\n".repeat(45_000), "timeout_ms": 5000}), "ACTION_FAILED");
    assert_eq!(error["disposition"]["retry"], "unsafe");
    assert_eq!(agent.windows().len(), 1);
}

#[test]
fn the_rest_of_a_line_goes_to_no_other_app() {
    for (mishap, cause) in [("dies", "during the action"), ("loses-focus", "took the focus after 32 characters")] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut beneath = Form::open(&world, &mut agent, Kit::Probe, &[]);
        // The app that takes the focus writes to this log too.
        let mut probe = Form::open(&world, &mut agent, Kit::Probe, &[&format!("PROBE_ON_Q={mishap}")]);
        let text = format!("{:q>32}{}", "", "x".repeat(60));
        let error = agent.fails("type", json!({"text": text, "timeout_ms": 30_000}), "ACTION_FAILED");
        assert!(error["message"].to_string().contains(cause), "{error}");
        assert_eq!(error["disposition"]["retry"], "unsafe");
        agent.key("z");
        let keys = [probe.all("key"), beneath.all("key")].concat();
        assert!(keys.contains(&"z".into()) && !keys.contains(&"x".into()), "{keys:?}");
    }
}

#[test]
fn the_session_outlives_xwayland_the_registry_and_the_accessibility_bus() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let daemon = agent.status()["pid"].as_u64().unwrap();
    let kill = |wanted: &str| {
        let is_it =
            |pid: &u64| fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|words| words.contains(wanted));
        let pid = processes_under(daemon).into_iter().map(|it| it.0).find(is_it).unwrap();
        signal(pid, Signal::KILL);
        assert!(has_ended(pid));
    };
    agent.open(&["xterm"]);
    kill("Xwayland");
    agent.ok("wait", json!({"window": "xterm", "state": "gone"}));
    agent.open(&["xterm"]);
    agent.ok("close_app", json!({"app": "xterm"}));

    kill("at-spi2-registryd");
    let greet = agent.click("Greet")["point"].clone();
    form.got("click", "Greet");
    kill("a11y/bus.conf");
    assert!(agent.fails("snapshot", json!({}), "ACTION_FAILED")["message"].to_string().contains("accessibility bus"));
    agent.ok("click", greet);
    assert_eq!(form.all("click").len(), 2);
}

#[test]
fn without_an_accessibility_bus_pixels_and_input_still_work() {
    let world = World::new();
    world.script("bin/at-spi2-registryd", "exit 1");
    let path = format!("{}:/usr/bin", world.path("bin"));
    let world = world.with("PATH", &path);
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.type_text("still works");
    form.got("name", "still works");
    assert!(agent.fails("snapshot", json!({}), "ACTION_FAILED")["message"].to_string().contains("at-spi2-registryd"));
    assert!(agent.ok("snapshot", json!({"source": "pixels"})).to_string().contains("Greet"));
}

#[test]
fn a_killed_daemon_leaves_no_process_and_frees_its_name() {
    let world = World::new();
    let daemon = world.ok(&["start", "--headless"])["pid"].as_u64().unwrap();
    world.ok(&["open", "--no-wait", "--", "setsid", "tail", "-f", "/dev/null"]);
    let processes = processes_under(daemon);
    signal(daemon, Signal::KILL);
    assert!(processes.iter().all(|(pid, _)| has_ended(*pid)));
    assert_ne!(world.ok(&["start", "--headless"])["pid"], daemon);
}

#[test]
fn a_killed_front_lets_go_of_its_keys() {
    let world = World::new();
    world.ok(&["start", "shared", "--headless", "--ceiling", "L4"]);
    let mut agent = Agent::connect(&world, &["--session", "shared"]);
    let mut probe = Form::open(&world, &mut agent, Kit::Probe, &[]);
    agent.ok("hold", json!({"key": "ctrl", "state": "down"}));
    agent.server.kill().unwrap();
    agent.server.wait().unwrap();
    world.ok(&["key", "t"]);
    probe.got("key", "t");
}

#[test]
fn starts_that_race_get_one_session() {
    let world = World::new();
    let pids: Vec<_> = std::thread::scope(|scope| {
        let racers: Vec<_> =
            (0..6).map(|_| scope.spawn(|| world.ok(&["start", "one", "--headless"])["pid"].clone())).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    assert!(pids.iter().all(|pid| *pid == pids[0]), "{pids:?}");
}

#[test]
fn a_missing_unwritable_or_overlong_runtime_directory_is_done_without() {
    for name in ["missing/deeper".to_owned(), "long".repeat(40), format!("/proc/{}", std::process::id())] {
        let world = World::new();
        let runtime = world.path(&name);
        let _ = fs::create_dir(&runtime);
        let world = world.with("XDG_RUNTIME_DIR", &runtime);
        let root = world.ok(&["start", &"n".repeat(48), "--headless"])["env"]["AQUARIUM_RUNTIME_DIR"].clone();
        assert_eq!(world.ok(&["open", "foot"])["window"]["app_id"], "foot");
        drop(world);
        let _ = fs::remove_dir_all(root.as_str().unwrap());
    }
}

#[test]
fn a_full_disk_is_named_and_a_pause_still_holds() {
    let world = World::new();
    let script = r#"
        fill() { cat /dev/zero > "$XDG_RUNTIME_DIR/filling"; }
        free() { rm "$XDG_RUNTIME_DIR/filling"; }
        fill; "$0" start --headless; free
        "$0" start --headless
        "$0" open --env FORM_LOG=log --timeout-ms 50000 -- /usr/bin/python3 "$1"
        fill; "$0" screenshot "$XDG_RUNTIME_DIR/shot.png"
        "$0" type kept --timeout-ms 30000
        "$0" --output json ceiling --pause
        "$0" type lost
        "$0" stop"#;
    let mut on_a_small_disk = world.command("bwrap");
    on_a_small_disk.args(["--dev-bind", "/", "/", "--size", "8000000", "--tmpfs", &world.path("run")]);
    let ended = on_a_small_disk.args(["sh", "-c", script, PROGRAM]).arg(in_repo("tests/apps/gtk3_form.py")).output();
    let printed = ended.unwrap().stdout;
    let answers: Vec<Value> = serde_json::Deserializer::from_slice(&printed).into_iter().map(Result::unwrap).collect();
    let outcomes: Vec<_> = answers.iter().map(|it| it["error"]["code"].as_str().unwrap_or("ok")).collect();
    assert_eq!(
        outcomes,
        ["ACTION_FAILED", "ok", "ok", "ACTION_FAILED", "ok", "ok", "POLICY_DENIED", "ok"],
        "{answers:?}"
    );
    assert!([0, 3].iter().all(|at| answers[*at]["error"]["message"].to_string().contains("No space left")));
    assert!(world.read("home/log").ends_with("\"kept\"]\n"));
}

#[test]
fn garbage_on_the_sockets_and_another_wire_version_harm_nothing() {
    let world = World::new();
    world.ok(&["start", "--headless"]);
    for socket in ["control", "run/wayland-0"] {
        UnixStream::connect(world.path(&format!("run/aquarium/default/{socket}")))
            .unwrap()
            .write_all(&[0xff; 4096])
            .unwrap();
    }
    let mut newer = UnixStream::connect(world.path("run/aquarium/default/control")).unwrap();
    newer.write_all(&aquarium_protocols::wire::frame_head(&json!({"version": 99, "request": 0}), 0).unwrap()).unwrap();
    let mut reply = Vec::new();
    std::io::Read::read_to_end(&mut newer, &mut reply).unwrap();
    assert!(String::from_utf8_lossy(&reply).contains("this program 99"));
    assert_eq!(world.ok(&["open", "foot"])["window"]["app_id"], "foot");
}

#[test]
fn an_apps_text_cannot_forge_a_line_or_reach_the_terminal() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    Form::open(&world, &mut agent, Kit::Gtk3, &["FORM_TITLE=a\u{1b}[31m\rw9 \"forged\""]);
    for command in ["windows", "snapshot"] {
        let printed = world.command(PROGRAM).args([command, "--output", "text"]).output().unwrap().stdout;
        let printed = String::from_utf8(printed).unwrap();
        assert!(
            printed.contains("forged") && !printed.contains(['\u{1b}', '\r']) && !printed.contains("\nw9"),
            "{printed}"
        );
    }
}

#[test]
fn an_app_killed_in_the_middle_of_a_drag_leaves_no_button_down() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut survivor = Form::open(&world, &mut agent, Kit::Probe, &[]);
    Form::open(&world, &mut agent, Kit::Probe, &["PROBE_DIES_DRAGGING=1"]);
    let error =
        agent.fails("drag", json!({"target": "Source", "to_target": "Target", "timeout_ms": 20_000}), "ACTION_FAILED");
    assert_eq!(error["disposition"]["retry"], "unsafe");
    agent.ok("drag", json!({"target": "Source", "to_target": "Target"}));
    survivor.got("dropped", "cargo");
}
