//! The MCP server, as clients meet it.

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    agent::envelope_in,
    form::{Form, Kit},
    has_ended, in_repo,
};

#[test]
fn the_python_sdk_drives_a_terminal_with_only_home_and_path() {
    let world = World::new();
    let mut client = world.command(in_repo("target/venv/bin/python"));
    let ended = client
        .env_remove("XDG_RUNTIME_DIR")
        .arg(in_repo("tests/clients/python_sdk.py"))
        .args([PROGRAM, &world.path("out")])
        .output();
    let ended = ended.expect("./dev test makes target/venv");
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    assert_eq!(world.read("out"), "héllo 世界\n");
    assert!(has_ended(String::from_utf8(ended.stdout).unwrap().trim().parse().unwrap()));
}

#[test]
fn the_oldest_revision_works_and_the_tool_list_is_small() {
    let world = World::new();
    let mut agent = Agent::with_capabilities(&world, &[], "2024-11-05", json!({}));
    let tools = agent.request("tools/list", json!({}));
    assert_eq!(tools["tools"].as_array().unwrap().len(), 32);
    assert!(tools.to_string().len() <= 24_000, "{} bytes", tools.to_string().len());
    assert_eq!(agent.ok("session_start", json!({"headless": "true", "width": "800"}))["width"], 800);
    agent.begin("clik", json!({}));
    let error = agent.receive()["error"].clone();
    assert_eq!((&error["code"], &error["data"]["error"]["code"]), (&json!(-32602), &json!("INVALID_ARGS")));
    assert!(error["message"].to_string().contains("agent_click"), "{error}");
    assert!(agent.fails("click", json!({"targit": "OK"}), "INVALID_ARGS")["suggestion"].to_string().contains("target"));
}

#[test]
fn every_tool_says_what_it_may_do_at_worst() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--tools", "computer,browser,cred,files,desktop,wm,host,system"]);
    let listed = agent.request("tools/list", json!({}));
    let tools = listed["tools"].as_array().unwrap();
    for tool in tools {
        let hints = &tool["annotations"];
        assert_ne!(hints["readOnlyHint"] == true, hints["destructiveHint"].is_boolean(), "{tool}");
        assert!(hints["readOnlyHint"] != true || tool["inputSchema"]["properties"]["reversible"].is_null(), "{tool}");
    }
    for (names, hints) in [
        ("agent_snapshot agent_screenshot agent_wait desktop_clipboard_read", json!({"readOnlyHint": true})),
        ("agent_session_status files_read", json!({"readOnlyHint": true, "openWorldHint": false})),
        ("agent_hover agent_lint desktop_notify", json!({"destructiveHint": false})),
        ("agent_session_start", json!({"destructiveHint": false, "idempotentHint": true, "openWorldHint": false})),
        ("agent_click agent_session_stop agent_menu files_download", json!({"destructiveHint": true})),
        ("agent_batch computer agent_scroll", json!({"destructiveHint": true})),
        ("files_delete", json!({"destructiveHint": true, "openWorldHint": false})),
    ] {
        for name in names.split(' ') {
            assert_eq!(tools.iter().find(|tool| tool["name"] == name).unwrap()["annotations"], hints, "{name}");
        }
    }
}

#[test]
fn an_overlong_request_is_refused_and_the_server_goes_on() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.fails("type", json!({"text": "x".repeat(50 << 20)}), "INVALID_ARGS");
    agent.fails("type", json!({"text": "x".repeat(100_001)}), "INVALID_ARGS");
    assert_eq!(agent.status()["running"], true);
}

#[test]
fn a_long_call_reports_progress_and_cancelling_it_frees_the_session() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let arguments = json!({"target": "Never", "timeout_ms": 50_000});
    let id = agent
        .post("tools/call", json!({"name": "agent_click", "arguments": arguments, "_meta": {"progressToken": "p"}}));
    assert_eq!(agent.receive()["method"], "notifications/progress");
    agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    let next = agent.begin("click", json!({"target": "Greet"}));
    while agent.receive()["id"] != next {}
    form.got("click", "Greet");
    assert!(world.audit().iter().any(|entry| entry["outcome"] == "cancelled"));
}

#[test]
fn with_no_viewer_consent_is_asked_by_elicitation() {
    let world = World::new();
    let mut agent = Agent::with_capabilities(&world, &["--headless"], "2025-06-18", json!({"elicitation": {}}));
    agent.ok("session_start", json!({}));
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let mut answering = |tool: &str, arguments: Value, result: Value| {
        agent.begin(tool, arguments);
        let asked = agent.receive();
        assert_eq!(asked["method"], "elicitation/create");
        agent.send(json!({"id": asked["id"], "result": result}));
        agent.envelope()
    };
    let declined = answering("click", json!({"target": "Delete"}), json!({"action": "decline"}));
    assert_eq!((&declined["error"]["details"]["reason"], form.all("click").len()), (&json!("declined"), 0));
    let dismissed = answering("click", json!({"target": "Delete"}), json!({"action": "cancel"}));
    assert_eq!((&dismissed["error"]["details"]["reason"], form.all("click").len()), (&json!("no_answer"), 0));
    let entry = world.audit().pop().unwrap();
    assert_eq!((&entry["reason"], &entry["consent"]), (&json!("no_answer"), &Value::Null));
    answering("click", json!({"target": "Delete"}), json!({"action": "accept", "content": {"answer": "allow_once"}}));
    form.got("click", "Delete");
    let confirmed =
        answering("ask_user", json!({"message": "Go on?"}), json!({"action": "accept", "content": {"answer": "yes"}}));
    assert_eq!(confirmed["data"]["answer"], "yes");
}

#[test]
fn the_newest_revision_needs_no_handshake_and_asks_by_a_round_trip() {
    let world = World::new();
    let mut agent = Agent::unintroduced(&world, &["--headless"]);
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
    });
    assert!(agent.request("server/discover", json!({"_meta": meta})).to_string().contains("2026-07-28"));
    let started = agent.request("tools/call", json!({"name": "agent_session_start", "arguments": {}, "_meta": meta}));
    assert_eq!(envelope_in(&started)["data"]["running"], true);
    let mut call = json!({"name": "agent_ask_user", "arguments": {"message": "Go on?"}, "_meta": meta});
    let asked = agent.request("tools/call", call.clone());
    let field = &asked["inputRequests"]["answer"]["params"]["requestedSchema"]["properties"]["answer"];
    assert_eq!((&field["oneOf"][0]["const"], &field["enumNames"]), (&json!("yes"), &json!(null)), "{asked}");
    call["requestState"] = asked["requestState"].clone();
    call["inputResponses"] = json!({"answer": {"action": "accept", "content": {"answer": "no"}}});
    assert_eq!(envelope_in(&agent.request("tools/call", call))["data"]["answer"], "no");
}

#[test]
fn the_typescript_sdk_fills_in_a_form() {
    let world = World::new();
    let mut client = world.command(crate::support::node());
    client.args(["tests/clients/typescript_sdk.mjs", "target/node"].map(in_repo)).arg(PROGRAM);
    let ended = client.arg(in_repo("tests/apps/gtk3_form.py")).arg(world.path("log")).output().unwrap();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&ended.stderr));
    assert!(world.read("log").ends_with("[\"name\", \"Ada\"]\n[\"click\", \"Greet\"]\n"));
}
