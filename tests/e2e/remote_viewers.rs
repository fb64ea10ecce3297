//! The web viewer in a real browser, and VNC in a client of another's making.

use std::{fs, io::Write};

use serde_json::{Value, json};

use crate::support::{
    Agent, Helper, PROGRAM, World,
    agent::{centre, corners},
    form::{Form, Kit, QUIET_CHROMIUM},
    in_repo,
    picture::Picture,
    server::Server,
};

const RED: [u8; 3] = [255, 0, 0];

/// Someone at a browser, on a desktop of their own.
fn browse(world: &World, url: &str) -> Agent {
    let mut person = Agent::start(world, &["--ceiling", "L4"]);
    person.open(&[QUIET_CHROMIUM, &[&format!("--app={url}"), "--start-maximized"]].concat());
    person
}

fn sees_red(person: &mut Agent, target: &str) -> bool {
    (0..40).any(|_| {
        person.ok("wait", json!({"idle": true}));
        person.screenshot(json!({"target": target, "timeout_ms": 30_000})).0.count(RED) > 20
    })
}

fn reads(person: &mut Agent, text: &str) {
    person.ok("wait", json!({"text": text}));
}

#[test]
fn a_person_in_a_browser_watches_takes_over_answers_and_hands_back() {
    let (world, elsewhere) = (World::new(), World::new());
    let server = Server::start(&world, &[]);
    let mut agent = Agent::start(&world, &["--session", "work"]);
    let probe = Form::open(&world, &mut agent, Kit::Probe, &[]);
    let mut person = browse(&elsewhere, &format!("http://127.0.0.1:{}/", server.port));
    person.ok("type", json!({"target": "Viewer token", "text": server.token, "submit": true}));
    reads(&mut person, "That token is wrong");
    person.ok("type", json!({"target": "Viewer token", "text": server.viewer_token, "submit": true}));
    assert!(sees_red(&mut person, r#"link "work""#));
    assert_eq!(agent.status()["viewer"], false);
    person.click(r#"link "work""#);
    // Chromium's own question covers the buttons, where neither the compositor nor the page can see it.
    person.element(r#"button "No thanks""#);
    let covered = person.fails("click", json!({"target": "Take over", "timeout_ms": 2000}), "NOT_ACTIONABLE");
    assert!(covered["message"].to_string().contains("Save password?"), "{covered}");
    person.click(r#"button "No thanks""#);
    assert!(sees_red(&mut person, "The session's screen"));

    agent.ok("close_app", json!({"app": probe.pid().to_string(), "force": true}));
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.ok("hover", json!({"target": "Greet", "intent": "<b>Say hello</b>"}));
    reads(&mut person, "<b>Say hello</b>");
    let notes = centre(&agent.element("Notes")["bounds"]);
    person.click("Take over");
    reads(&mut person, "you have control");
    agent.is_refused("type", json!({"text": "x"}), "user_in_control");
    let [left, top, width, _] = corners(&person.element("The session's screen")["bounds"]);
    let shown = |axis: &str, origin: i64| origin + notes[axis].as_i64().unwrap() * width / 1280;
    person.ok("click", json!({"x": shown("x", left), "y": shown("y", top)}));
    person.key("H i ! ! BackSpace Enter é");
    agent.ok("wait", json!({"text": "Hi!\né"}));
    person.ok("clipboard", json!({"text": "你好"}));
    person.click("Paste in");
    // The browser ignores a click that comes too soon after its question.
    assert!((0..5).any(|_| {
        person.click(r#"button "Allow""#);
        person.call("wait", json!({"target": r#"button "Allow""#, "state": "gone", "timeout_ms": 2000}))["ok"] == true
    }));
    agent.ok("wait", json!({"text": "é你好"}));
    form.got("notes", "Hi!\né你好");
    // The shortcut's keys are still down when it hands back, and must not turn what follows into chords.
    person.key("ctrl+alt+o");
    reads(&mut person, "working");
    person.click("Take over");
    reads(&mut person, "you have control");
    person.key("Caps_Lock a Caps_Lock");
    agent.ok("wait", json!({"text": "你好A"}));
    person.click("Hand back");
    reads(&mut person, "working");

    for (answer, is_allowed) in [("Refuse", false), ("Allow once", true)] {
        agent.begin("click", json!({"target": "Delete", "timeout_ms": 30_000}));
        reads(&mut person, r#"The agent wants to click button "Delete""#);
        person.click(answer);
        assert_eq!((agent.envelope()["ok"] == true, form.all("click") == ["Delete"]), (is_allowed, is_allowed));
    }
    agent.begin("ask_user", json!({"message": "Please sign in", "kind": "handoff"}));
    person.click(r#"button "Done""#);
    assert_eq!(agent.envelope()["data"]["answer"], "done");
    person.click("L4");
    person.click("Cancel");
    person.click("L1");
    person.click("Pause");
    reads(&mut person, "paused");
    assert_eq!((&agent.status()["ceiling"], &agent.status()["mode"]), (&json!("L1"), &json!("paused")));
    person.click("Stop");
    person.click("End the session");
    reads(&mut person, "it has ended");
}

#[test]
fn a_vnc_client_gets_the_very_picture_and_can_take_over() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let mut view = Helper::start(world.command(PROGRAM).args(["view", "--vnc", "--output", "json"]));
    let shown = view.line_with("vnc").parse::<Value>().unwrap()["data"].clone();
    let [address, password] = ["address", "password"].map(|key| shown["vnc"][key].as_str().unwrap());
    assert!(address.starts_with("127.0.0.1:") && shown["url"].as_str().unwrap().contains("/#key="));
    let client = |password: &str, rest: &[&str]| {
        let mut client = world.command(in_repo("target/venv/bin/python"));
        client.arg(in_repo("tests/clients/vnc.py")).args([address, password]).args(rest).output().unwrap()
    };
    assert!(
        !client("wrong", &["RAW", "wrong.png"]).status.success() && !fs::exists(world.path("home/wrong.png")).unwrap()
    );
    for encoding in ["RAW", "ZRLE"] {
        agent.set("Name", encoding);
        agent.ok("wait", json!({"idle": true}));
        let ended = client(password, &[encoding, "seen.png"]);
        assert!(ended.status.success(), "{ended:?}");
        let seen = Picture::decode(&fs::read(world.path("home/seen.png")).unwrap());
        assert_eq!(
            (seen.width, seen.height, seen.distance(&agent.screenshot(json!({})).0)),
            (1280, 800, 0),
            "{encoding}"
        );
    }
    let notes = centre(&agent.element("Notes")["bounds"]);
    let ended = client(password, &["RAW", "seen.png", &notes["x"].to_string(), &notes["y"].to_string(), "Hey?"]);
    assert!(ended.status.success(), "{ended:?}");
    agent.ok("wait", json!({"target": "Notes", "text": "Hey"}));
    agent.ok("wait", json!({"text": "Hey?", "state": "gone"}));
    form.got("notes", "Hey");
    // What it typed before it took over went nowhere.
    form.got("name", "ZRLE");
    drop(agent);
    assert!(view.child.wait().unwrap().success());
}

#[test]
fn a_viewer_that_reads_nothing_holds_nobody_up() {
    let world = World::new();
    let server = Server::start(&world, &[]);
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let (_, mut socket) =
        server.websocket("/api/sessions/default/rfb", &[("Authorization", &format!("Bearer {}", server.viewer_token))]);
    let mut send = |payload: &[u8]| {
        socket.write_all(&[&[0x82, 0x80 | payload.len() as u8, 0, 0, 0, 0], payload].concat()).unwrap()
    };
    send(b"RFB 003.008\n\x01\x01");
    for row in 1..=30 {
        // Each asks for 4 MB.
        send(&[3, 0, 0, 0, 0, 0, 5, 0, 3, 32]);
        agent.click(&format!("Row {row}"));
        form.got("click", format!("Row {row}"));
    }
    assert_eq!(server.request("GET /healthz", &[], "").0, 200);
    let status = fs::read_to_string(format!("/proc/{}/status", server.process.child.id())).unwrap();
    let resident: u64 = status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    assert!(resident < 60_000, "{resident} KB");
}

#[test]
fn files_are_listed_a_canvas_cannot_reach_the_key_and_a_hosts_question_shows() {
    let (world, elsewhere) = (World::new(), World::new());
    let flags = ["--tools", "files"];
    let server = Server::start(&world, &flags);
    let mut agent = Agent::start(&world, &flags);
    let spy = "import {word} from './word.js'; const tries = [() => sessionStorage.getItem('aquarium-key'), () => opener.location.href, \
        () => fetch('/api/sessions').then(it => it.text()), () => fetch('../../../notes.txt').then(it => it.text())]; \
        const got = await Promise.allSettled(tries.map(async it => it())); document.body.append(word + got.map(it => it.status));";
    for (path, content) in [
        ("notes.txt", "plain"),
        ("canvas/chart/index.html", &format!("<body><script type=module>{spy}</script>")),
        ("canvas/chart/word.js", "export const word = 'It got: ';"),
    ] {
        agent.ok("files_write", json!({"path": path, "content": content}));
    }
    let persons = format!("Bearer {}", server.viewer_token);
    assert!(server.request("GET /api/artifacts/notes.txt", &[("Authorization", &persons)], "").1.contains("plain"));
    for (path, status) in
        [("/api/artifacts/notes.txt", 401), ("/canvas/chart/guess/", 404), ("/canvas/chart/index.html", 404)]
    {
        assert_eq!(server.request(&format!("GET {path}"), &[], "").0, status, "{path}");
    }

    let mut person =
        browse(&elsewhere, &format!("http://127.0.0.1:{}/#key={}&session=default", server.port, server.viewer_token));
    reads(&mut person, "working");
    agent.begin("files_delete", json!({"path": "notes.txt", "reversible": false}));
    reads(&mut person, r#"move "notes.txt" to the trash"#);
    person.click("Refuse");
    assert_eq!(agent.envelope()["error"]["details"]["reason"], "declined");
    person.click("Take over");
    reads(&mut person, "you have control");
    agent.is_refused("files_delete", json!({"path": "notes.txt", "session": "another"}), "user_in_control");
    person.click(r#"link "Sessions""#);
    person.element(r#"button "notes.txt""#);
    person.click("Open the page chart");
    reads(&mut person, "It got: rejected,rejected,rejected,rejected");
}
