//! Traces, and what is made of them.

use std::{fs, path::Path};

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    agent::{centre, corners},
    form::{Form, Kit, QUIET_CHROMIUM, sample_of},
    has_ended,
    picture::Picture,
    signal,
};

fn records(dir: &str) -> Vec<Value> {
    let log = fs::read_to_string(Path::new(dir).join("trace.jsonl")).unwrap();
    log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn traced(world: &World) -> (Agent, String) {
    let mut agent = Agent::start(world, &["--trace", &world.path("traces"), "--ceiling", "L4"]);
    let dir = agent.status()["trace"].as_str().unwrap().to_owned();
    (agent, dir)
}

#[test]
fn no_secret_is_recorded_however_it_is_sent() {
    for kit in sample_of([Kit::Gtk3, Kit::Gtk4, Kit::Chromium]) {
        let world = World::new();
        let (mut agent, dir) = traced(&world);
        let mut form = Form::open(&world, &mut agent, kit, &[]);
        agent.gives_up("set_value", json!({"target": "Pasword", "value": "sesame-missed"}), "ELEMENT_NOT_FOUND");
        agent.set_unverified("Password", "sesame-set");
        agent.type_text("sesame-typed");
        agent.key("q z q z");
        ["down", "up"].into_iter().for_each(|state| drop(agent.ok("hold", json!({"key": "eacute", "state": state}))));
        form.got("password", "sesame-setsesame-typedqzqzé");
        agent.ok("type", json!({"target": "Name", "text": "Ada\tsesame-tabbed"}));
        let step = json!({"tool": "set", "args": {"target": "Name", "value": "sesame-shown", "secret": true}});
        agent.ok("batch", json!({"steps": [step]}));
        let field = centre(&agent.element(r#"textbox "Name""#)["bounds"]);
        agent.ok("type", json!({"target": "Notes", "text": "in the open"}));
        agent.ok("open_app", json!({"command": ["sh", "-c", "echo got sesame-set"], "wait": false}));
        agent.ok("wait", json!({"idle": true}));
        drop(agent);

        let all = records(&dir);
        let text = json!(all).to_string()
            + &fs::read_to_string(world.ok(&["trace", "export", &dir])["path"].as_str().unwrap()).unwrap();
        assert!(!text.contains("sesame") && !text.contains("q z q") && !text.contains("eacute"), "{kit:?}: {text}");
        assert!(text.contains("in the open") && text.contains("got ‹secret›") && text.contains("$AQUARIUM_SECRET_6"));
        assert!(text.contains(r#"sh -c "echo got ${AQUARIUM_SECRET_1}""#), "{text}");
        let last = &all.iter().rfind(|record| record["type"] == "end").unwrap()["after"];
        let picture = Picture::decode(&fs::read(format!("{dir}/frames/{last}.png")).unwrap());
        assert_eq!(picture.at(field["x"].as_i64().unwrap(), field["y"].as_i64().unwrap()), [96; 3], "{kit:?}");
    }
}

#[test]
fn a_trace_cut_short_by_a_crash_opens_and_no_run_overwrites_another() {
    let world = World::new();
    let (mut agent, crashed) = traced(&world);
    Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.click("Greet");
    let daemon = agent.status()["pid"].as_u64().unwrap();
    signal(daemon, Signal::KILL);
    assert!(has_ended(daemon));
    let log = format!("{crashed}/trace.jsonl");
    let whole = fs::read(&log).unwrap();
    fs::write(&log, &whole[..whole.len() - 20]).unwrap();
    agent.ok("session_start", json!({"headless": true}));
    agent.windows();

    let (traces, name) = (world.path("traces"), crashed.rsplit('/').next().unwrap());
    assert_eq!(world.ok(&["trace", "report", &traces])["steps"], 1);
    let report = world.ok(&["trace", "report", &traces, name, "-o", "crash.html"]);
    assert_eq!((&report["trace"], &report["steps"]), (&json!(crashed), &json!(2)));
    assert!(world.read("home/crash.html").contains(r#""outcome":"unfinished""#));
    assert!(world.fails(&["trace", "gif", &traces, "other"], "INVALID_ARGS")["suggestion"].to_string().contains(name));
    world.ok(&["trace", "gif", &crashed, "-o", "film.gif", "--width", "640"]);
    let mut film = gif::Decoder::new(fs::File::open(world.path("home/film.gif")).unwrap()).unwrap();
    assert_eq!((film.width(), std::iter::from_fn(|| film.read_next_frame().unwrap().map(drop)).count()), (640, 2));

    world.fails(&["trace", "report", &crashed, "-o", &log], "INVALID_ARGS");
    fs::write(&log, r#"{"type": "trace", "version": 2}"#).unwrap();
    world.fails(&["trace", "export", &crashed], "ACTION_NOT_SUPPORTED");
}

#[test]
fn refs_and_ids_become_the_shortest_names_that_are_unique() {
    let world = World::new();
    let (mut agent, dir) = traced(&world);
    let probe = Form::open(&world, &mut agent, Kit::Probe, &[]);
    let second = agent.ok("find", json!({"name": "OK"}))["elements"][1]["ref"].clone();
    agent.ok("click", json!({"target": second}));
    let form = Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    let row = agent.element("Row 55")["ref"].clone();
    agent.ok("click", json!({"target": row, "intent": "It's far down"}));
    let [x, y, ..] = corners(&agent.element("Greet")["bounds"]);
    let image = agent.screenshot(json!({"region": [x, y, 20, 20]})).1["image"].clone();
    agent.ok("click", json!({"x": 5, "y": 6, "image": image}));
    agent.gives_up("click", json!({"target": "Gone"}), "ELEMENT_NOT_FOUND");
    agent.ok("window", json!({"window": form.window["id"], "action": "close"}));
    agent.ok("close_app", json!({"app": probe.window["id"], "force": true}));

    world.ok(&["trace", "export", &dir, "-o", "script"]);
    let script = world.read("home/script");
    for line in [
        r#"click 'group "right" > button "OK"'"#,
        r#"click 'button "Row 55"' --intent "It's far down""#,
        &format!("click --x {} --y {}", x + 5, y + 6),
        "# Failed with ELEMENT_NOT_FOUND: click Gone --timeout-ms 500",
        "window gtk3_form.py close",
        "close Form --force",
    ] {
        assert!(script.lines().any(|it| it == line), "{line}\n{script}");
    }
}

#[test]
fn the_report_in_a_browser_opens_on_the_failure_and_shows_markup_as_text() {
    const MARKUP: &str = "</script><img src=x onerror=\"document.title='broken'\">";
    let world = World::new();
    let (mut agent, dir) = traced(&world);
    Form::open(&world, &mut agent, Kit::Gtk3, &[&format!("FORM_TITLE={MARKUP}")]);
    let point = agent.ok("click", json!({"target": "Row 40", "intent": MARKUP}))["point"].clone();
    agent.gives_up("click", json!({"target": r#"button "Greeet""#}), "ELEMENT_NOT_FOUND");
    agent.click("Subscribe");
    drop(agent);
    world.ok(&["trace", "report", &dir, "-o", "report.html"]);
    fs::remove_dir_all(dir).unwrap();

    let mut person = Agent::start(&world, &[]);
    person.open(
        &[QUIET_CHROMIUM, &[&format!("--app=file://{}", world.path("home/report.html")), "--start-maximized"]].concat(),
    );
    person.ok("wait", json!({"text": r#"nothing matches button "Greeet""#}));
    person.ok("wait", json!({"text": "1 of 4 steps failed"}));
    person.click(r#""Film strip" > button[2]"#);
    person.ok("wait", json!({"target": "heading", "text": "Row 40"}));
    person.ok("wait", json!({"text": MARKUP}));
    let [left, top, width, _] = corners(&person.element(r#"img "The screen""#)["bounds"]);
    let mark = centre(&person.element(&format!("\"The pointer, at {},{}\"", point["x"], point["y"]))["bounds"]);
    for (axis, origin) in [("x", left), ("y", top)] {
        let expected = origin + point[axis].as_i64().unwrap() * width / 1280;
        assert!(mark[axis].as_i64().unwrap().abs_diff(expected) <= 2, "{axis}: {mark} for {point}");
    }
    assert_eq!(person.windows()[0]["title"], "default: Aquarium trace");
}

#[test]
fn a_video_is_a_webm_at_the_screens_own_size_and_a_missing_ffmpeg_is_named() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--trace", &world.path("traces")]);
    Form::open(&world, &mut agent, Kit::Gtk3, &[]);
    agent.set("Name", "Legible words");
    let (traces, video, still) = (world.path("traces"), world.path("run.webm"), world.path("last.png"));
    world.ok(&["trace", "video", &traces, "-o", &video]);
    let printed = |program: &str, arguments: &[&str]| {
        String::from_utf8(world.command(program).args(arguments).output().unwrap().stdout).unwrap()
    };
    let facts = printed("ffprobe", &["-show_entries", "stream=width:format=format_name", &video]);
    assert!(facts.contains("width=1280") && facts.contains("webm"), "{facts}");
    printed("ffmpeg", &["-i", &video, "-vf", "scale=2560:-1", "-update", "1", &still]);
    assert!(printed("tesseract", &[&still, "-", "--psm", "11"]).contains("Legible words"));
    let ended = world
        .command(crate::support::PROGRAM)
        .env("PATH", world.path("home"))
        .args(["trace", "video", &traces])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("ffmpeg"), "{ended:?}");
}
