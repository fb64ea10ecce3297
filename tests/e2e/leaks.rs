//! With the default settings nothing leaks: no secret, no temporary file, and no window onto another's desktop.

use std::{fs, path::Path};

use serde_json::json;

use crate::support::{
    Agent, World,
    form::{Form, Kit},
};

const SECRET: &str = "sk-9fK2mQ7xHunterR4nT8wZ";

/// Whether a text has eight letters of the secret in a row.
fn tells(text: &str) -> bool {
    (0..=SECRET.len() - 8).any(|start| text.contains(&SECRET[start..start + 8]))
}

#[test]
fn a_secret_that_the_app_shows_or_prints_is_in_no_answer_log_or_trace() {
    for (tool, argument) in [("set_value", "value"), ("type", "text")] {
        let world = World::new().with("AQUARIUM_LOG", "debug");
        let mut agent = Agent::start(&world, &["--trace", &world.path("traces")]);
        Form::scene(&world, &mut agent, Kit::Gtk3, "telltale");
        agent.ok(tool, json!({"target": "Token", argument: SECRET, "secret": true, "intent": format!("use {SECRET}")}));
        agent.click("Tell");
        agent.ok("wait", json!({"window": "Signed in with"}));
        agent.click("Tell");
        agent.ok("snapshot", json!({}));
        agent.ok("read", json!({"source": "pixels"}));
        agent.fails("click", json!({"target": "Nothing", "timeout_ms": 100}), "ELEMENT_NOT_FOUND");
        assert!(agent.ok("list_apps", json!({})).to_string().contains("token: ‹secret›"));
        let trace = format!("{}/trace.jsonl", agent.status()["trace"].as_str().unwrap());
        let (heard, other_front) = (std::mem::take(&mut agent.heard), world.ok(&["windows"]).to_string());
        drop(agent);
        let logs = ["home/.local/state/aquarium/audit.jsonl", "run/aquarium/.default.log"].map(|it| world.read(it));
        for text in [heard, other_front, fs::read_to_string(trace).unwrap()].into_iter().chain(logs) {
            assert!(text.contains("‹secret›") && !tells(&text), "{:?}", text.lines().find(|line| tells(line)));
        }
    }
}

#[test]
fn a_secret_that_wraps_in_a_terminal_is_masked() {
    // One is read from its pixels, and the other describes its text. `fold` breaks the line, as tmux would.
    for terminal in [&["foot", "--window-size-chars=40x10"][..], &["xfce4-terminal", "--geometry=40x10", "-x"]] {
        eprintln!("{terminal:?}");
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let echo = r#"printf 'Your access token, please: '; read t; echo "it was $t" | fold -w 19; echo done; read t"#;
        agent.open(&[terminal, &["sh", "-c", echo]].concat());
        agent.ok("wait", json!({"text": "please"}));
        agent.ok("type", json!({"text": SECRET, "secret": true, "submit": true}));
        agent.ok("wait", json!({"text": "done"}));
        let read = agent.ok("read", json!({})).to_string();
        agent.ok("snapshot", json!({}));
        agent.ok("read", json!({"offset": 32}));
        assert!(read.contains("‹secret›") && !tells(&agent.heard), "{}", agent.heard);
    }
}

#[test]
fn the_temporary_folder_is_the_sessions_own_and_goes_with_it() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    agent.ok("open_app", json!({"command": ["sh", "-c", "echo made $(mktemp)"], "wait": false}));
    let printed = agent.ok("wait", json!({"output": "made /"})).to_string();
    let made = agent.ok("list_apps", json!({}))["apps"][0]["output"].as_str().unwrap().trim()[5..].to_owned();
    assert!(Path::new(&made).is_file(), "{printed}");
    drop(agent);
    assert!(!Path::new(&made).parent().unwrap().exists(), "{made}");
}

#[test]
fn containers_that_share_tmp_and_not_their_pids_get_a_display_each() {
    let world = World::new();
    // Each container has pids and abstract sockets of its own. The first has used many, so the second has none of them.
    let container = world.script(
        "container",
        r#"for _ in $(seq "$2"); do /bin/true; done
        export XDG_RUNTIME_DIR=/tmp/run-$1 XDG_DATA_HOME=/tmp/data-$1; mkdir -m 700 "$XDG_RUNTIME_DIR"
        aquarium start --headless >/dev/null; echo >/tmp/ready-$1; read _ </tmp/go-$1
        aquarium open -- xterm -T "of $1" >/dev/null; aquarium windows >"$HOME/$1"; aquarium stop >/dev/null"#,
    );
    let both = world.script(
        "both",
        &format!(
            r#"cd /tmp; mkfifo ready-a ready-b go-a go-b
            run() {{ bwrap --dev-bind / / --unshare-pid --unshare-net --proc /proc {container} "$@"; }}
            run a 300 & read _ <ready-a; run b 0 & read _ <ready-b; echo >go-a; echo >go-b; wait"#
        ),
    );
    let mut command = world.with_aquarium_on_path("bwrap");
    command.args(["--dev-bind", "/", "/", "--tmpfs", "/tmp", "--bind", &world.path(""), &world.path(""), &both]);
    let ended = command.output().unwrap();
    for (own, other) in [("a", "b"), ("b", "a")] {
        let windows = world.read(&format!("home/{own}"));
        assert!(
            windows.contains(&format!("of {own}")) && !windows.contains(&format!("of {other}")),
            "{windows} {ended:?}"
        );
    }
}
