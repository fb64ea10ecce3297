//! With the default settings, nothing of the person's is lost: no unsaved work, no trashed file, and no other file.

use std::{fs, path::Path};

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    form::{Form, Kit, X11, open_scene, scene_command},
    has_ended,
};

fn with_unsaved_text(world: &World, mut agent: Agent) -> Agent {
    agent.open(&["featherpad", &world.write("home/draft.txt", "")]);
    agent.type_text("an hour of work");
    agent
}

#[test]
fn neither_stop_nor_force_ends_an_app_with_unsaved_work_unasked() {
    let world = World::new();
    let mut agent = with_unsaved_text(&world, Agent::start(&world, &[]));
    for (tool, arguments) in [("session_stop", json!({})), ("close_app", json!({"app": "featherpad", "force": true}))] {
        let error = agent.fails(tool, arguments, "POLICY_DENIED");
        assert!(error["message"].to_string().contains("draft.txt"), "{error}");
        assert!(error["suggestion"].to_string().contains("save"), "{error}");
    }
    agent.click(r#"dialog > button "Save""#);
    assert_eq!(agent.ok("session_stop", json!({}))["ended"], json!([]));
    assert_eq!(world.read("home/draft.txt").trim_end(), "an hour of work");
}

#[test]
fn a_question_that_has_no_cancel_is_not_closed_for_the_person() {
    for scene in ["careless_editor", "careless_editor late"] {
        let (world, mut agent, mut form) = open_scene(Kit::Qt, scene, &[]);
        for _ in 0..2 {
            agent.is_refused("session_stop", json!({}), "nobody_to_ask");
        }
        agent.is_refused("key", json!({"keys": "Escape"}), "nobody_to_ask");
        agent.is_refused("window", json!({"window": "Editor", "action": "close"}), "nobody_to_ask");
        drop(agent);
        world.ok(&["click", "Yes"]);
        assert_eq!(form.all("saved"), [true]);
    }
}

#[test]
fn with_consent_a_stop_ends_calc_and_says_so() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    let pid = agent.open(&["libreoffice", "--calc"])["pid"].as_u64().unwrap();
    agent.set(r#"cell "B2""#, "42");
    let ended = agent.ok("session_stop", json!({}))["ended"].to_string();
    agent.has_asked("LibreOffice Calc");
    assert!(ended.contains("LibreOffice Calc") && has_ended(pid), "{ended}");
}

#[test]
fn a_session_with_unsaved_work_outlives_its_client_and_says_why() {
    let world = World::new();
    drop(with_unsaved_text(&world, Agent::start(&world, &[])));
    let why = world.ok(&["status"])["kept"].to_string();
    assert!(why.contains("draft.txt") && why.contains("aquarium view"), "{why}");
    let mut next = Agent::start(&world, &["--session", "default"]);
    next.click(r#"dialog > button "Save""#);
    assert_eq!(world.ok(&["status"])["kept"], Value::Null, "it has a client again");
    world.ok(&["stop"]);
    drop(next);
    assert_eq!(world.read("home/draft.txt").trim_end(), "an hour of work");

    let mut agent = Agent::start(&world, &[]);
    let pid = agent.open(&["featherpad", &world.path("home/draft.txt")])["pid"].as_u64().unwrap();
    drop(agent);
    assert!(world.ok(&["status"])["running"] == false && has_ended(pid), "with nothing unsaved it ends");
}

#[test]
fn a_replay_ends_with_unsaved_work_and_leaves_a_trashed_file_in_the_persons_trash() {
    let world = World::new();
    let file = world.write("files/thesis.txt", "words");
    world.write("home/.local/share/Trash/files/thesis.txt", "an older one");
    let steps = format!(
        "open nautilus {}\nclick thesis.txt\nkey Delete\nwait --text 'moved to trash'\nopen featherpad\ntype unsaved\n",
        world.path("files")
    );
    world.ok(&["replay", &world.write("task.aq", &steps)]);
    assert!(!Path::new(&file).exists() && world.ok(&["status"])["sessions"] == json!([]));
    let infos: Vec<_> = fs::read_dir(world.path("home/.local/share/Trash/info")).unwrap().flatten().collect();
    let [info] = &infos[..] else { panic!("{infos:?}") };
    assert!(fs::read_to_string(info.path()).unwrap().contains(&format!("Path={file}\n")));
    let name = info.path().file_stem().unwrap().display().to_string();
    assert_eq!(world.read(&format!("home/.local/share/Trash/files/{name}")), "words");
    assert_eq!(world.read("home/.local/share/Trash/files/thesis.txt"), "an older one");
}

#[test]
fn a_relative_path_is_the_callers() {
    let world = World::new();
    for name in ["a/notes.txt", "b/notes.txt", "a/more.txt", "b/more.txt"] {
        world.write(name, &format!("in {name}"));
    }
    let run_in = |dir: &str, arguments: &[&str]| {
        let ended = world.command(PROGRAM).current_dir(world.path(dir)).args(arguments).output().unwrap();
        assert!(ended.status.success(), "{ended:?}");
    };
    run_in("a", &["start", "--headless"]);
    run_in("b", &["open", "mousepad", "notes.txt"]);
    run_in("b", &["key", "ctrl+End ! ctrl+s ctrl+o"]);
    run_in("b", &["choose-file", "more.txt"]);
    world.ok(&["wait", "--text", "in b/more.txt"]);
    assert_eq!(["a/notes.txt", "b/notes.txt"].map(|it| world.read(it)), ["in a/notes.txt", "in b/notes.txt!"]);
}

#[test]
fn a_drag_that_is_cut_short_drops_nothing() {
    // Long enough that it is still under way when the test has seen it begin.
    let path: Vec<i32> = (0..1000).flat_map(|step| [600 + step % 2 * 40, 400]).collect();
    for (env, is_paused) in [(&[][..], true), (&[], false), (X11, true)] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        let mut form = Form::run(&world, &mut agent, scene_command(Kit::Gtk3, "drop_zone"), env, None);
        let id = agent
            .begin("drag", json!({"target": "Card", "path": path, "to_x": 640, "to_y": 420, "timeout_ms": 50_000}));
        world.ok(&["wait", "--text", "Over"]);
        if is_paused {
            world.ok(&["ceiling", "--pause"]);
        } else {
            agent.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
        }
        world.ok(&["wait", "--text", "Ended"]);
        assert_eq!(form.all("drop"), [] as [Value; 0], "{env:?} {is_paused}");
    }
}
