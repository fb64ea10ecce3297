//! MCP over HTTP.

use std::{fs, io::Write, os::unix::fs::PermissionsExt};

use rustix::process::Signal;
use serde_json::json;

use crate::support::{
    World, has_ended, in_repo, node, processes_under,
    server::{Server, is_dropped},
    signal,
};

#[test]
fn two_sdk_clients_drive_two_sessions_at_once_and_sigterm_ends_both() {
    let world = World::new().with("AQUARIUM_TOKEN", "from-the-environment");
    let mut server = Server::start(&world, &[]);
    let mut clients = world.command(in_repo("target/venv/bin/python"));
    clients.arg(in_repo("tests/clients/python_sdk_http.py")).arg(format!("http://127.0.0.1:{}/mcp", server.port));
    let ended =
        clients.arg(&server.token).arg(in_repo("tests/apps/gtk3_form.py")).arg(world.path("")).output().unwrap();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    for (name, other) in [("ada", "bob"), ("bob", "ada")] {
        let log = world.read(name);
        assert!(log.ends_with(&format!("[\"name\", \"{name}\"]\n[\"click\", \"Greet\"]\n")) && !log.contains(other));
    }

    let processes = processes_under(server.process.child.id().into());
    assert!(processes.iter().any(|(_, name)| name == "python3"));
    for (pid, name) in &processes {
        let environment = fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&environment).contains(&server.token), "{name} has the token");
    }
    signal(server.process.child.id().into(), Signal::TERM);
    assert!(server.process.child.wait().unwrap().success());
    assert!(processes.iter().all(|(pid, _)| has_ended(*pid)));
    assert!(!server.process.rest().contains(&server.token));
}

#[test]
fn the_conformance_scenarios_for_any_server_pass() {
    let world = World::new();
    let server = Server::start(&world, &[]);
    let mut suite = world.command(node());
    suite
        .args(["tests/clients/conformance.mjs", "target/node"].map(in_repo))
        .arg(server.port.to_string())
        .arg(&server.token);
    suite.args(["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"]);
    let ended = suite.output().unwrap();
    let printed = String::from_utf8_lossy(&ended.stdout);
    assert!(
        ended.status.success() && printed.matches(" 0 failed").count() == 5,
        "{printed}{}",
        String::from_utf8_lossy(&ended.stderr)
    );
}

#[test]
fn without_the_right_token_host_and_origin_nothing_happens() {
    let world = World::new();
    let server = Server::start(&world, &["--allow-host", "desk.example"]);
    assert_eq!(
        fs::metadata(world.path("home/.local/state/aquarium/token")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    let (agents, persons) = (format!("Bearer {}", server.token), format!("Bearer {}", server.viewer_token));
    let (agent, person) = (("Authorization", &*agents), ("Authorization", &*persons));
    let foreign = [("Host", "evil.example"), ("Origin", "http://evil.example"), ("Origin", "http://127.0.0.1:1")];
    let start = |headers: &[(&str, &str)]| server.try_call("agent_session_start", json!({}), headers).0;
    for headers in
        [&[][..], &[("Authorization", "Bearer ")], &[("Authorization", &agents[..agents.len() - 1])], &[person]]
    {
        assert_eq!(start(headers), 401, "{headers:?}");
    }
    assert_eq!(foreign.map(|header| start(&[agent, header])), [403; 3]);
    assert_eq!(server.call("agent_session_status", json!({}))["data"]["sessions"], json!([]));

    assert_eq!(start(&[agent, ("Host", "desk.example"), ("Origin", "https://desk.example")]), 200);
    for path in ["/api/sessions/default/control", "/api/sessions/default/rfb"] {
        assert_eq!([&[][..], &[agent], &[person]].map(|headers| server.websocket(path, headers).0), [401, 401, 101]);
        assert_eq!(foreign.map(|header| server.websocket(path, &[person, header]).0), [403; 3]);
    }
    assert_eq!(server.request("GET /api/sessions/default/thumbnail", &[agent], "").0, 401);
    assert_eq!(server.request("GET /novnc/core/../../../../etc/x.js", &[], "").0, 404);

    let taken = world.fails(&["serve", "--listen", &server.port.to_string()], "ACTION_FAILED");
    assert!(taken["message"].to_string().contains(&format!("{}: that port is in use", server.port)));
    let token = server.token.clone();
    drop(server);
    let digest = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let world = world.with("AQUARIUM_VIEWER_TOKEN", digest);
    let server = Server::start(&world, &[]);
    let list = |key: &str| server.request("GET /api/sessions", &[("Authorization", &format!("Bearer {key}"))], "").0;
    assert_eq!((&server.token, list("abc"), list(digest)), (&token, 200, 401));
    world.with("AQUARIUM_VIEWER_TOKEN", &token).fails(&["serve", "--listen", "0"], "INVALID_ARGS");
}

#[test]
#[ignore = "slow"]
fn what_is_oversized_malformed_or_idle_is_dropped_and_others_are_served() {
    let world = World::new();
    let server = Server::start(&world, &[]);
    server.call("agent_session_start", json!({}));
    let mut idle: Vec<_> = (0..200).map(|_| server.connect()).collect();
    idle[199].write_all(b"POST /mcp HTTP/1.1\r\nHo").unwrap();
    let (agents, persons) = (format!("Bearer {}", server.token), format!("Bearer {}", server.viewer_token));
    assert_eq!(server.request("POST /mcp", &[("Authorization", &agents), ("Content-Length", "50000000")], "").0, 413);
    assert_eq!(server.request("POST /mcp", &[("Authorization", &agents)], "{").0 / 100, 4);

    let colour_map = [&[0; 4][..], &[8, 8, 0, 0], &[0; 12]].concat();
    for message in [&[99][..], &[6, 0, 0, 0, 255, 255, 255, 255], &colour_map] {
        let (_, mut socket) = server.websocket("/api/sessions/default/rfb", &[("Authorization", &persons)]);
        let payload = [b"RFB 003.008\n\x01\x01", message].concat();
        socket.write_all(&[&[0x82, 0x80 | payload.len() as u8, 0, 0, 0, 0], &payload[..]].concat()).unwrap();
        assert!(is_dropped(socket), "{message:?}");
    }
    assert_eq!(server.call("agent_list_windows", json!({}))["ok"], true);
    assert!(idle.into_iter().all(is_dropped));
}

#[test]
fn sessions_are_counted_checked_and_ended_when_idle() {
    let world = World::new();
    let server = Server::start(&world, &["--max-sessions", "2", "--idle-timeout", "4s"]);
    let start = |name: &str| server.call("agent_session_start", json!({"session": name}));
    let watched = start("watched")["data"]["pid"].as_u64().unwrap();
    let persons = format!("Bearer {}", server.viewer_token);
    let viewer = server.websocket("/api/sessions/watched/control", &[("Authorization", &persons)]);
    let idle = start("idle")["data"]["pid"].as_u64().unwrap();
    assert!(start("third")["error"]["message"].to_string().contains("--max-sessions"));
    assert_eq!(start("idle")["ok"], true);

    let health = || server.request("GET /healthz", &[("Host", "192.0.2.1")], "");
    assert_eq!(health().0, 200);
    signal(watched, Signal::STOP);
    assert_eq!(health().0, 503);
    signal(watched, Signal::CONT);
    assert!(has_ended(idle));
    assert_eq!(health(), (200, r#"{"ok":true,"sessions":1,"not_answering":0}"#.into()));
    assert_eq!(start("third")["ok"], true);
    drop(viewer);
    assert!(has_ended(watched));
}
