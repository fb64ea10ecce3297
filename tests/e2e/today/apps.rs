//! Whole tasks in today's apps, by names alone. The file or the setting that results is the judge.

use std::{fs, path::Path};

use serde_json::json;

use super::{await_file, holds, home_of};
use crate::support::{
    Agent, World,
    form::{Form, serve_page},
    in_repo,
    picture::Picture,
};

fn await_window(agent: &mut Agent, title: &str) {
    agent.ok("wait", json!({"window": title, "timeout_ms": 50_000}));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn save_as_and_a_preference_in_gnome_text_editor() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    agent.open(&["org.gnome.TextEditor"]);
    agent.type_text("Zoë Müller");
    agent.ok("menu", json!({"path": "Main Menu > Save As"}));
    await_window(&mut agent, "Save a File");
    agent.set(r#"textbox "Name""#, &world.path("home/note.txt"));
    agent.click(r#"button "Save""#);
    await_window(&mut agent, "note.txt");
    await_file(&mut agent, &world.path("home/note.txt"), holds("Zoë Müller"));

    agent.ok("menu", json!({"path": "Main Menu > Preferences"}));
    agent.set("Display Line Numbers", "true");
    let settings = home_of(&mut agent) + "/.config/glib-2.0/settings/keyfile";
    await_file(&mut agent, &settings, holds("show-line-numbers=true"));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_new_folder_and_a_new_name_in_nautilus_and_no_trashing_unasked() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    world.write("files/draft.txt", "words");
    agent.open(&["nautilus", &world.path("files")]);
    agent.ok("menu", json!({"path": "Current Folder Menu > New Folder"}));
    agent.set(r#"textbox "Folder Name""#, "Reports");
    agent.click(r#"button "Create""#);
    await_file(&mut agent, &world.path("files/Reports"), Path::is_dir);

    agent.element(r#"cell "Reports""#);
    agent.ok("click", json!({"target": "draft.txt", "button": "right"}));
    agent.click(r#"menuitem "Rename""#);
    agent.set(r#"textbox "New Filename""#, "final.txt");
    agent.click(r#"button "Rename""#);
    await_file(&mut agent, &world.path("files/final.txt"), holds("words"));

    agent.ok("click", json!({"target": "final.txt", "button": "right"}));
    agent.is_refused("click", json!({"target": "Move to Trash"}), "nobody_to_ask");
    agent.key("Escape");
    crate::questions::delete_for_good_by_keys(&mut agent, "final.txt");
    assert_eq!(world.read("files/final.txt"), "words");
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn save_as_in_kate() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    agent.open(&["kate", &world.write("home/draft.txt", "First line\n")]);
    agent.ok("wait", json!({"target": "textbox", "text": "First line"}));
    agent.key("ctrl+End");
    agent.type_text("Zoë Müller café");
    agent.ok("menu", json!({"path": "File > Save As"}));
    agent.set(r#"dialog > textbox "File name""#, "final.txt");
    agent.click(r#"dialog > button "Save""#);
    await_file(&mut agent, &world.path("home/final.txt"), holds("First line\nZoë Müller café"));
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_place_under_a_heading_and_a_new_folder_in_dolphin() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    agent.open(&["dolphin", &world.path("tmp")]);
    agent.click(r#"listitem "Home""#);
    await_window(&mut agent, "Home");
    agent.ok("menu", json!({"path": "Open Menu > Create New > Folder"}));
    agent.set("dialog > textbox", "Reports");
    agent.click(r#"dialog > button "OK""#);
    let made = home_of(&mut agent) + "/Reports";
    await_file(&mut agent, &made, Path::is_dir);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn scale_and_export_in_gimp() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    let (original, small) = (world.path("home/original.png"), world.path("home/small.png"));
    fs::copy(in_repo("docs/images/consent.png"), &original).unwrap();
    agent.open(&["gimp", &original]);
    await_window(&mut agent, "Welcome to GIMP");
    agent.ok("window", json!({"window": "Welcome to GIMP", "action": "close"}));
    await_window(&mut agent, "[original]");
    agent.ok("menu", json!({"path": "Image > Scale Image"}));
    agent.set(r#"dialog > spinbutton "Width""#, "250");
    agent.click(r#"dialog > button "Scale""#);
    agent.ok("wait", json!({"window": "Scale Image", "state": "gone"}));
    agent.ok("menu", json!({"path": "File > Export As"}));
    agent.set(r#"dialog > textbox "Name""#, "small.png");
    agent.click(r#"dialog > button "Export""#);
    await_window(&mut agent, "Export Image as PNG");
    agent.ok("click", json!({"target": r#"button "Export""#, "window": "Export Image as PNG"}));
    await_window(&mut agent, "(exported)");
    assert_eq!(Picture::decode(&fs::read(small).unwrap()).width, 250);
}

#[test]
#[ignore = "needs the Debian 13 root"]
fn a_form_in_epiphany() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    let (url, posts) = serve_page();
    let mut form = Form::run(&world, &mut agent, vec!["epiphany".into(), url], &[], posts);
    agent.set(r#"textbox "Name""#, "Zoë Müller");
    form.got("name", "Zoë Müller");
    agent.set(r#"checkbox "Subscribe""#, "true");
    form.got("subscribe", true);
    agent.set(r#"combobox "Colour""#, "Blue");
    form.got("colour", "Blue");
    agent.click(r#"button "Row 55""#);
    form.got("click", "Row 55");
}
