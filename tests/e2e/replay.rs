//! Scripts: recorded, edited and replayed.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Agent, Helper, World,
    form::{QUIET_CHROMIUM, serve_page},
    in_repo, signal,
};

/// As an agent works: it finds an element, and then names it by its ref.
fn by_ref(agent: &mut Agent, tool: &str, role: &str, name: &str, mut arguments: Value) {
    let found = agent.ok("find", json!({"role": role, "name": name}));
    let element = found["elements"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"].as_str().unwrap().trim_end_matches(':') == name);
    arguments["target"] = element.unwrap_or_else(|| panic!("{found}"))["ref"].clone();
    agent.ok(tool, arguments);
}

/// Every other round is at another size.
fn replay(world: &World, round: usize) {
    let size = ["1280x800", "1000x660"][round % 2];
    let (code, envelope) = world.cli(&["replay", "task.aq", "--size", size]);
    assert_eq!(code, 0, "round {round}: {envelope}\n{}", world.read("home/task.aq"));
    assert!(!fs::exists(world.path("home/aquarium-traces")).unwrap());
}

fn a_note_in_mousepad(rounds: usize) {
    const NOTE: &str = "It's \"$5\" # a\\b\nGrüße, 你好";
    let world = World::new();
    let mut agent = Agent::start(&world, &["--trace", "traces"]);
    agent.open(&["mousepad"]);
    agent.type_text(NOTE);
    agent.ok("menu", json!({"path": "File > Save As"}));
    by_ref(&mut agent, "set_value", "textbox", "Name", json!({"value": world.path("note.txt")}));
    by_ref(&mut agent, "click", "button", "Save", json!({}));
    agent.ok("wait", json!({"window": "note.txt"}));
    drop(agent);
    world.ok(&["trace", "export", "traces", "-o", "task.aq"]);
    for round in 1..=rounds {
        fs::remove_file(world.path("note.txt")).unwrap();
        replay(&world, round);
        assert_eq!(world.read("note.txt"), NOTE);
    }
}

#[test]
fn a_recorded_task_replays_at_another_size() {
    a_note_in_mousepad(1);
}

#[test]
#[ignore = "slow"]
fn a_task_in_mousepad_replays_twenty_times() {
    a_note_in_mousepad(20);
}

#[test]
#[ignore = "slow"]
fn a_task_in_chromium_replays_twenty_times() {
    let world = World::new().with("AQUARIUM_SECRET_1", "-given later");
    let (url, posts) = serve_page();
    let posts = posts.unwrap();
    let mut agent = Agent::start(&world, &["--trace", "traces"]);
    agent.open(&[QUIET_CHROMIUM, &[&url]].concat());
    by_ref(&mut agent, "set_value", "textbox", "Name", json!({"value": "Ada"}));
    by_ref(&mut agent, "set_value", "textbox", "Password", json!({"value": "hunter2"}));
    by_ref(&mut agent, "set_value", "combobox", "Colour", json!({"value": "Blue"}));
    by_ref(&mut agent, "click", "button", "Ask", json!({}));
    by_ref(&mut agent, "click", "button", "Yes", json!({}));
    by_ref(&mut agent, "click", "button", "Row 55", json!({}));
    by_ref(&mut agent, "click", "checkbox", "Subscribe", json!({}));
    by_ref(&mut agent, "wait", "checkbox", "Subscribe", json!({"state": "checked"}));
    drop(agent);
    world.ok(&["trace", "export", "traces", "-o", "task.aq"]);
    for round in 1..=20 {
        posts.try_iter().for_each(drop);
        replay(&world, round);
        let log: String = posts.try_iter().collect();
        for event in [
            r#""name","Ada""#,
            r#""password","-given later""#,
            "Blue",
            r#""dialog","Yes""#,
            "Row 55",
            r#""subscribe",true"#,
        ] {
            assert!(log.contains(event), "round {round} lacks {event}: {log}");
        }
    }
}

#[test]
fn a_changed_label_fails_its_step_and_the_report_and_junit_say_why() {
    let world = World::new().with("FORM_LOG", "log").with("AQUARIUM_SECRET_1", "-hunter2");
    let open = format!("open -- /usr/bin/python3 {}", in_repo("tests/apps/gtk3_form.py").display());
    let good = format!(
        "\u{feff}# A comment\r\n\r\n{open}\r\n  set -- Password $AQUARIUM_SECRET_1  # and so on\r\nclick Delete"
    );
    world.write("home/good.aq", &good);
    world.write("home/bad.aq", &format!("{open}\nclick 'button \"<Greet>\"' --timeout-ms 300\nclick Greet\n"));
    let arguments = ["replay", "bad.aq", "good.aq", "--junit", "out/junit.xml", "--timeout-ms", "30000"];
    let ended = world.shell_of_aquarium().args(arguments).output().unwrap();
    let printed = String::from_utf8(ended.stdout).unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(
        printed.contains("FAIL   2  click")
            && printed.contains("ok     5  click Delete")
            && !printed.contains("hunter2"),
        "{printed}"
    );
    assert!(world.read("home/log").ends_with("[\"password\", \"-hunter2\"]\n[\"click\", \"Delete\"]\n"));
    assert!(!world.read("home/log").contains("Greet"));

    let report = printed.lines().find_map(|line| line.trim().strip_prefix("report: ")).unwrap();
    assert!(
        fs::read_to_string(report).unwrap().contains(r#"nothing matches button \"\u003cGreet>\"; the nearest are"#)
    );
    assert_eq!(fs::read_dir(world.path("home/aquarium-traces")).unwrap().count(), 1);
    let read = "import xml.etree.ElementTree as T; s = T.parse('out/junit.xml').find('testsuite')\n\
        print(s.get('tests'), s.get('failures'), s.find('*/failure').get('message'))";
    let junit =
        String::from_utf8(world.command("/usr/bin/python3").args(["-c", read]).output().unwrap().stdout).unwrap();
    assert!(junit.starts_with("2 1 line 2: click 'button \"<Greet>\"'"), "{junit}");
}

#[test]
fn a_broken_script_is_refused_with_its_line_before_any_step() {
    let world = World::new().with("SET", "hunter2").with("AQUARIUM_SECRET_1", "");
    world.write("home/good.aq", "open --no-wait -- touch ran");
    for (line, word) in [
        ("clik Save", "Did you mean \"click\""),
        ("click 'Save", "never closed"),
        ("click Save --buton left", "--buton"),
        ("click 'buton \"Save\"'", "not a role"),
        ("click ‘Save’", "does not quote"),
        ("click @k3f:e8", "ref"),
        ("type $UNSET", "UNSET is not set"),
        ("type a $SET", "$SET"),
        ("type $AQUARIUM_SECRET_1", "is empty"),
        ("open ‹secret›", "gap"),
        ("key ctrl+nokey", "nokey"),
        ("start --width 900", "before the first step"),
        ("version 2", "version 2"),
    ] {
        world.write("home/bad.aq", &format!("open --no-wait -- touch ran\n\n{line}\n"));
        let error = world.fails(&["replay", "good.aq", "bad.aq", "--junit", "junit.xml"], "INVALID_ARGS");
        assert!(world.read("home/junit.xml").contains(r#"failures="1""#));
        let said = format!("{} {}", error["message"].as_str().unwrap(), error["suggestion"].as_str().unwrap());
        assert!(said.starts_with("bad.aq: line 3: ") && said.contains(word) && !said.contains("hunter2"), "{said}");
    }
    assert!(world.audit().is_empty());
}

#[test]
fn a_still_app_gives_the_same_pixels_and_compare_finds_a_change() {
    let world = World::new().with("FORM_LOG", "log");
    let open = format!("open -- /usr/bin/python3 {}", in_repo("tests/apps/gtk3_form.py").display());
    world.write("home/a.aq", &format!("{open}\nwait --idle\nscreenshot a.png"));
    let again = "wait --idle\nscreenshot b.png\ntype x\nscreenshot c.png\nscreenshot d.png --max-width 640";
    world.write("home/b.aq", &format!("{open}\n{again}"));
    world.ok(&["replay", "a.aq", "b.aq", "--timeout-ms", "30000"]);
    assert_eq!(world.ok(&["compare", "a.png", "b.png"])["different"], 0);

    let found = &world.fails(&["compare", "a.png", "c.png", "--diff", "diff.png"], "ACTION_FAILED")["details"];
    let diff = crate::support::picture::Picture::decode(&fs::read(world.path("home/diff.png")).unwrap());
    assert_eq!(found["different"], diff.count([255, 0, 0]));
    let mask = crate::support::agent::corners(&found["bounds"]).map(|it| it.to_string()).join(",");
    assert!(found["bounds"]["width"].as_i64() < Some(30), "{found}");
    world.ok(&["compare", "a.png", "c.png", "--mask", &mask]);
    world.ok(&["compare", "a.png", "c.png", "--threshold", "0.1%"]);
    world.ok(&["compare", "a.png", "c.png", "--tolerance", "255"]);
    assert!(world.fails(&["compare", "a.png", "d.png"], "ACTION_FAILED")["message"].to_string().contains("640x400"));
    world.fails(&["compare", "a.png", "a.aq"], "INVALID_ARGS");
    world.fails(&["compare", "a.png", "c.png", "--mask", "0,0,5000,5000"], "INVALID_ARGS");
}

#[test]
fn a_replay_that_is_terminated_still_reports_and_keeps_its_secret() {
    let world = World::new().with("AQUARIUM_SECRET_1", "hunter2");
    world.write(
        "home/a.aq",
        "open --no-wait -- echo $AQUARIUM_SECRET_1\nwait --text $AQUARIUM_SECRET_1 --timeout-ms 300",
    );
    world.write("home/b.aq", "clipboard clear\nwait Never --timeout-ms 50000");
    let mut replay = Helper::start(world.shell_of_aquarium().args([
        "replay",
        "a.aq",
        "b.aq",
        "a.aq",
        "--junit",
        "aquarium-traces/junit.xml",
    ]));
    assert!(replay.line_with("is nowhere").contains("‹secret›"));
    replay.line_with("clipboard clear");
    signal(replay.child.id().into(), rustix::process::Signal::TERM);
    assert_eq!(replay.child.wait().unwrap().code(), Some(1));
    assert!(
        replay.rest().contains("report: ")
            && world.read("home/aquarium-traces/junit.xml").contains(r#"tests="2" failures="2""#)
    );
    assert_eq!(world.command("grep").args(["-rl", "hunter2", "aquarium-traces"]).output().unwrap().stdout, b"");
}
