//! Selecting text, literal typing, file dialogs and drags.

use serde_json::json;

use crate::support::{
    Agent, World,
    form::{BROWSERS, Form, Kit, open_scene, sample_of},
};

pub fn select_and_type(kit: Kit) {
    let (_world, mut agent, mut form) = open_scene(kit, "editor", &[]);
    let field = if kit.is_page() { "Story" } else { "textbox" };
    let selected = agent.ok("select_text", json!({"target": field, "text": "two", "occurrence": 2}));
    assert_eq!((&selected["occurrences"], &selected["delivery"]), (&json!(2), &json!("delivered_verified")));
    assert_eq!(agent.ok("read", json!({"target": field, "selection": true}))["text"], "two");
    agent.type_text("2");
    form.got("text", "😀 one two\nthree 2");
    agent.ok("select_text", json!({"text": "one", "caret": "after"}));
    agent.ok("type", json!({"text": "é\n\t(", "literal": true}));
    form.got("text", "😀 oneé\n\t( two\nthree 2");
    agent.fails("select_text", json!({"target": field, "text": "four"}), "ELEMENT_NOT_FOUND");
    if kit.is_page() {
        agent.ok("select_text", json!({"text": "plain"}));
        agent.key("ctrl+c");
        assert_eq!(agent.ok("clipboard", json!({}))["text"], "plain");
    }
}

#[test]
fn a_word_is_selected_and_text_put_in_as_it_stands() {
    for kit in sample_of([Kit::Gtk3, Kit::Gtk4, Kit::Qt, Kit::Chromium, Kit::Firefox]) {
        select_and_type(kit);
    }
}

#[test]
fn an_editors_toolbar_acts_on_what_was_just_selected() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "toolbar", &[]);
        // The timer that this click starts must not be the one that sees the selection.
        agent.click("Story");
        form.got("noted", "");
        agent.ok("select_text", json!({"target": "Story", "text": "two", "observe": "none"}));
        agent.click("Bold");
        form.got("bold", "two");
    }
}

fn choose(agent: &mut Agent, opener: &str, paths: &[&String]) {
    agent.click(opener);
    agent.ok("choose_file", json!({"paths": paths}));
}

pub fn answer_dialogs(kit: Kit, lists_its_files: bool) {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    let mut form = Form::scene(&world, &mut agent, kit, "dialogs");
    let [note, other] = ["note.txt", "Zoë's other.txt"].map(|name| world.write(&format!("my files/{name}"), "x"));
    let (new, folder) = (world.path("my files/no"), world.path("my files"));
    for (opener, paths) in [
        ("Open", vec![&note]),
        ("Open", vec![&note, &other]),
        ("Save", vec![&new]),
        ("Save", vec![&note]),
        ("Folder", vec![&folder]),
    ] {
        if paths.len() > 1 && !lists_its_files {
            continue;
        }
        choose(&mut agent, opener, &paths);
        if (opener, paths[0]) == ("Save", &note) {
            agent.has_asked("overwrite");
        }
        let mut chosen = form.all("files").pop().unwrap().as_array().unwrap().clone();
        chosen.sort_by_key(|path| path.to_string().to_lowercase());
        assert_eq!((json!(chosen), agent.windows().len()), (json!(paths), 1), "{kit:?} {opener}");
    }
    agent.click("Open");
    agent.fails("choose_file", json!({"paths": [world.path("absent")]}), "INVALID_ARGS");
}

#[test]
fn a_file_dialog_is_answered_in_one_call() {
    for kit in sample_of([Kit::Gtk3, Kit::Gtk4, Kit::Qt]) {
        // GTK 4.8 does not describe the list, which is its only way to choose several.
        answer_dialogs(kit, kit != Kit::Gtk4);
    }
}

#[test]
fn overwriting_a_file_commits() {
    let (world, mut agent, mut form) = open_scene(Kit::Gtk3, "dialogs", &["--ceiling", "L3"]);
    agent.click("Save");
    agent.is_refused("choose_file", json!({"paths": [world.write("old.txt", "x")]}), "nobody_to_ask");
    assert!(form.all("files").is_empty());
    agent.ok("choose_file", json!({"paths": [world.path("new.txt")]}));
    form.got("files", json!([world.path("new.txt")]));
}

#[test]
fn a_browser_gets_its_file() {
    for kit in BROWSERS {
        let (world, mut agent, mut form) = open_scene(kit, "editor", &[]);
        choose(&mut agent, "document > button", &[&world.write("cv.txt", "x")]);
        form.got("files", json!(["cv.txt"]));
    }
}

#[test]
#[ignore = "slow"]
fn equal_drags_in_a_sortable_list_have_equal_results() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "sortable", &[]);
    let plain = std::iter::repeat_n(("A", "D", None, "BCDAE"), 10);
    let sided =
        [("A", "D", Some("before"), "BCADE"), ("E", "B", Some("after"), "ABECD"), ("D", "B", Some("before"), "ADBCE")];
    for (count, (from, to, position, order)) in plain.chain(sided).enumerate() {
        agent.click("Reset");
        let item = |name| format!("listitem \"{name}\"");
        agent.ok("drag", json!({"target": item(from), "to_target": item(to), "position": position}));
        form.got("order", format!("{count} {order}"));
    }
}

#[test]
fn a_drag_follows_its_path() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::scene(&world, &mut agent, Kit::Gtk3, "drawing");
    let [x, y, ..] = crate::support::agent::corners(&form.window["bounds"]);
    let zigzag: Vec<[i64; 2]> = (0..20).map(|step| [110 + step * 15, 150 + step % 2 * 200]).collect();
    let path: Vec<i64> = zigzag.iter().flat_map(|[right, down]| [x + right, y + down]).collect();
    agent.ok("drag", json!({"x": x + 100, "y": y + 150, "path": path, "to_x": x + 100, "to_y": y + 350}));
    let stroke: Vec<[f64; 2]> = serde_json::from_value(form.all("stroke").into()).unwrap();
    let from_the_first = |[x, y]: &[f64; 2]| [(x - stroke[0][0]) as i64 + 110, (y - stroke[0][1]) as i64 + 150];
    let seen: Vec<[i64; 2]> = stroke.iter().map(from_the_first).collect();
    assert_eq!((&seen[..zigzag.len()], seen.last()), (&zigzag[..], Some(&[100, 350])));
}
