//! The gate judges a press in its context. The ceiling is L3, and unless a test says so there is nobody to ask.

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    form::{BROWSERS, Form, Kit, open_scene, sample_of, script},
};

const UNASKED: &str = "nobody_to_ask";
const NONE: [Value; 0] = [];

#[track_caller]
fn is_not_pressed(agent: &mut Agent, target: &str) {
    agent.is_refused("click", json!({"target": target}), UNASKED);
}

fn ask(agent: &mut Agent, opener: &str) {
    agent.click(opener);
    agent.element("Yes");
}

fn answer_in(agent: &mut Agent, form: &mut Form, agreeing: &[&str]) {
    for opener in ["Files", "Copy"] {
        ask(agent, opener);
        agreeing.iter().for_each(|answer| is_not_pressed(agent, answer));
        for keys in ["Enter", "alt+y"] {
            agent.is_refused("key", json!({"keys": keys}), UNASKED);
        }
        agent.click("No");
    }
    ask(agent, "Leave");
    is_not_pressed(agent, "No");
    agent.click("Yes");
    ask(agent, "Tips");
    agent.click("Yes");
    form.got("answer", "Yes");
    assert_eq!(form.all("answer"), ["No", "No", "Yes", "Yes"]);
}

pub fn answer_questions_in(kit: Kit) {
    let (_world, mut agent, mut form) = open_scene(kit, "questions", &[]);
    answer_in(&mut agent, &mut form, &["Yes", "OK"]);
    ask(&mut agent, "Files");
    agent.is_refused("type", json!({"text": "y"}), UNASKED);
    agent.key("alt+n");
    agent.ok("wait", json!({"target": "Yes", "state": "gone"}));
    assert_eq!(form.all("answer")[4..], ["No"]);
}

#[test]
fn yes_means_what_its_dialog_asks() {
    [Kit::Gtk3, Kit::Gtk4, Kit::Qt].into_iter().for_each(answer_questions_in);
}

#[test]
fn yes_means_what_its_dialog_asks_in_pixels() {
    let world = World::new();
    let mut agent = Agent::start(&world, &[]);
    let mut form = Form::run(&world, &mut agent, script("tk_questions.py"), &[], None);
    answer_in(&mut agent, &mut form, &["Yes"]);
}

#[test]
fn the_person_is_shown_the_question_and_the_log_is_not() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    let mut form = Form::scene(&world, &mut agent, Kit::Qt, "questions");
    ask(&mut agent, "Files");
    agent.click("Yes");
    agent.has_asked("Permanently delete 312 files?");
    form.got("answer", "Yes");
    assert!(!json!(world.audit()).to_string().contains("312 files"));
}

#[test]
fn a_page_is_judged_by_its_questions_its_commands_and_its_fields() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "questions", &[]);
        agent.click("Files");
        is_not_pressed(&mut agent, r#"button "OK""#);
        agent.is_refused("key", json!({"keys": "Enter"}), UNASKED);
        agent.click(r#"button "Cancel""#);
        form.got("answer", false);
        agent.click("Tips");
        agent.click(r#"button "OK""#);
        form.got("answer", true);

        for name in ["Continue", "Empty Recycle Bin", "Make payment", "Confirm deletion", "Complete order"] {
            is_not_pressed(&mut agent, name);
        }
        let harmless = [
            "Keep it",
            "Yes",
            "Next post",
            "Purchase history",
            "Find and Replace",
            "Delete Decimal Place",
            "Send to Back",
            "Suggestion",
        ];
        for name in harmless {
            agent.click(name);
        }
        let access_key = if kit == Kit::Firefox { "alt+shift+q" } else { "alt+q" };
        agent.is_refused("key", json!({"keys": access_key}), UNASKED);
        let submit = |target: &str| json!({"target": target, "text": "tea", "submit": true});
        agent.is_refused("type", submit("Email"), UNASKED);
        agent.ok("type", submit("Search the shop"));
        agent.ok("type", submit("Products"));
        form.got("submit", "typed");
        assert_eq!(
            (json!(form.all("click")), json!(form.all("submit"))),
            (json!(harmless), json!(["labelled", "typed"]))
        );
    }
}

#[test]
fn a_line_break_sends_no_draft_and_brings_no_question_in_an_editor() {
    for kit in sample_of([Kit::Gtk3, Kit::Qt, Kit::Chromium, Kit::Firefox]) {
        let (_world, mut agent, mut form) = open_scene(kit, "messenger", &[]);
        agent.ok("type", json!({"target": "Say", "text": "Dear all,\nnot done yet"}));
        form.got("draft", "Dear all,\nnot done yet");
        for keys in ["Enter", "ctrl+Enter"] {
            agent.is_refused("key", json!({"keys": keys}), UNASKED);
        }
        agent.is_refused("type", json!({"text": "!\n"}), UNASKED);
        agent.ok("type", json!({"target": "Notes", "text": "one\ntwo\n"}));
        form.got("notes", "one\ntwo\n");
        assert_eq!(form.all("sent"), NONE);
    }
}

#[test]
fn a_shortcut_is_its_command() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "careless_editor", &[]);
    for keys in ["ctrl+d", "F8"] {
        agent.is_refused("key", json!({"keys": keys}), UNASKED);
    }
    agent.key("ctrl+e");
    assert_eq!(form.all("menu"), ["Duplicate"]);
}

#[test]
fn a_warning_counts_above_a_list_and_a_letter_from_a_tick_box() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "listed_files", &[]);
    agent.click("Ask");
    is_not_pressed(&mut agent, "OK");
    agent.click("Remember");
    agent.is_refused("key", json!({"keys": "o"}), UNASKED);
    assert_eq!(form.all("click"), NONE);
}

pub fn delete_for_good_by_keys(agent: &mut Agent, name: &str) {
    agent.click(name);
    agent.is_refused("key", json!({"keys": "Delete"}), UNASKED);
    agent.key("shift+Delete");
    agent.element(r#"button "Delete""#);
    agent.is_refused("key", json!({"keys": "alt+d"}), UNASKED);
    agent.key("alt+c");
    agent.ok("wait", json!({"target": r#"button "Delete""#, "state": "gone"}));
}

#[test]
fn no_key_deletes_a_file_unasked_in_a_file_manager() {
    for manager in ["thunar", "nautilus"] {
        let world = World::new();
        let mut agent = Agent::start(&world, &[]);
        world.write("files/thesis.txt", "words");
        agent.open(&[manager, &world.path("files")]);
        delete_for_good_by_keys(&mut agent, "thesis.txt");
        assert_eq!(world.read("files/thesis.txt"), "words");
    }
}
