//! The command line.

use serde_json::json;

use crate::support::{PROGRAM, World, in_repo, picture::Picture};

#[test]
fn a_task_from_the_shell() {
    let world = World::new();
    world.ok(&["start", "--headless", "--width", "900", "--height", "700"]);
    let (log, form) = (format!("FORM_LOG={}", world.path("log")), in_repo("tests/apps/gtk3_form.py"));
    world.ok(&["open", "--env", &log, "--", "/usr/bin/python3", form.to_str().unwrap()]);
    world.ok(&["type", "--", "--help"]);
    world.ok(&["type", "-5"]);
    assert!(world.read("log").ends_with("[\"name\", \"--help-5\"]\n"));
    world.ok(&["set", r#"textbox "Name""#, "Ada", "--intent", "sign"]);
    world.ok(&["call", "agent_click", r#"{"target": "Greet"}"#]);
    assert!(world.read("log").ends_with("[\"name\", \"Ada\"]\n[\"click\", \"Greet\"]\n"));
    world.ok(&["screenshot", "shot.png", "--region", "10,10,300,200"]);
    assert_eq!(Picture::decode(&std::fs::read(world.path("home/shot.png")).unwrap()).width, 300);

    world.ok(&["start", "second", "--headless"]);
    assert_eq!(world.fails(&["windows"], "SESSION_NOT_FOUND")["details"]["sessions"], json!(["default", "second"]));
    assert_eq!(world.ok(&["windows", "--session", "second"])["windows"], json!([]));
    world.ok(&["stop", "default"]);
}

#[test]
fn exit_codes_and_envelopes() {
    let world = World::new();
    for (arguments, exit, code) in [
        (&["click", "OK"][..], 1, "SESSION_NOT_FOUND"),
        (&["click"], 2, "INVALID_ARGS"),
        (&["click", "--x", "left", "--y", "1"], 2, "INVALID_ARGS"),
        (&["clik", "OK"], 2, "INVALID_ARGS"),
        (&["key", "ctrl+nokey"], 2, "INVALID_ARGS"),
        (&["start", "--width", "0"], 2, "INVALID_ARGS"),
        (&["start", "--ceiling", "L7"], 2, "INVALID_ARGS"),
        (&["call", "agent_key", "{"], 2, "INVALID_ARGS"),
    ] {
        let piped = world.command(PROGRAM).args(arguments).output().unwrap();
        let envelope: serde_json::Value = serde_json::from_slice(&piped.stdout).unwrap();
        assert_eq!((piped.status.code(), &envelope["error"]["code"]), (Some(exit), &json!(code)), "{arguments:?}");
        assert_ne!(envelope["error"]["suggestion"], "");
    }
}

#[test]
fn the_tool_reference_is_up_to_date() {
    let printed = World::new().command(PROGRAM).arg("reference").output().unwrap().stdout;
    assert!(printed == std::fs::read(in_repo("docs/tools.md")).unwrap(), "run ./dev docs");
}
