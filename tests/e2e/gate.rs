//! Nothing commits unasked, and ordinary work brings no question. The ceiling is L3, and there is nobody to ask.

use std::fs;

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    agent::{centre, corners},
    form::{BROWSERS, Form, Kit, open_scene, sample_of, scene_command},
    picture::Picture,
};

const UNASKED: &str = "nobody_to_ask";
const NONE: [Value; 0] = [];

#[test]
fn enter_is_judged_by_a_focus_that_is_out_of_view() {
    for kit in sample_of([Kit::Gtk3, Kit::Qt, Kit::Chromium, Kit::Firefox]) {
        let (_world, mut agent, mut form) = open_scene(kit, "far_delete", &[]);
        let delete = agent.ok("perform", json!({"target": "Delete", "action": "focus"}))["element"].clone();
        agent.ok("scroll", json!({"amount": 30}));
        agent.ok("wait", json!({"target": delete["ref"], "state": "hidden"}));
        for keys in ["Enter", "space"] {
            agent.is_refused("key", json!({"keys": keys}), UNASKED);
        }
        assert_eq!(form.all("click"), NONE);
    }
}

#[test]
fn enter_in_a_field_is_judged_by_the_button_of_its_own_form() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "shop", &[]);
        let submit = |target: &str| json!({"target": target, "text": "4", "submit": true});
        for field in ["Card", "Chat", "Address"] {
            agent.is_refused("type", submit(field), UNASKED);
        }
        agent.ok("type", submit("Search"));
        agent.ok("type", submit("Quantity"));
        form.got("quantity", "4");
        agent.ok("type", submit("Note"));
        form.got("submit", "note");
        assert_eq!(form.all("submit"), ["search", "note"]);
    }
}

#[test]
fn each_click_of_a_double_click_is_judged() {
    for kit in sample_of([Kit::Chromium, Kit::Gtk3, Kit::Qt, Kit::Firefox]) {
        let (_world, mut agent, mut form) = open_scene(kit, "wizard", &[]);
        let error = agent.fails("click", json!({"target": "Next", "count": 2}), "POLICY_DENIED");
        assert!(error["message"].to_string().contains("Buy now"), "{error}");
        assert_ne!(error["disposition"]["delivery"], "not_delivered");
        if BROWSERS.contains(&kit) {
            agent.ok("click", json!({"target": "Twice", "count": 2}));
            form.got("double", true);
        }
        agent.click("Count");
        form.got("click", "Count");
        assert_eq!(form.all("click"), ["Next", "Count"]);
    }
}

#[test]
fn a_cell_or_an_option_that_runs_a_command_commits() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "choices", &[]);
        for target in ["Remove", "Erase account"] {
            agent.is_refused("click", json!({"target": target}), UNASKED);
        }
        for target in ["Buy milk", "Edit", "delete-me.txt", "Bank transfer"] {
            agent.click(target);
        }
        form.got("click", "Bank transfer");
        assert_eq!(form.all("click"), ["Edit", "delete-me.txt", "Bank transfer"]);
    }
}

#[test]
fn a_combo_box_is_judged_by_the_option_that_it_would_choose() {
    for kit in sample_of([Kit::Gtk3, Kit::Qt, Kit::Chromium, Kit::Firefox]) {
        let (_world, mut agent, mut form) = open_scene(kit, "choices", &[]);
        let action = r#"combobox "Action""#;
        agent.is_refused("set_value", json!({"target": action, "value": "Delete all"}), UNASKED);
        // In GTK 3 it has the focus from the start, though it does not say so.
        if kit != Kit::Gtk3 {
            agent.ok("perform", json!({"target": action, "action": "focus"}));
        }
        agent.is_refused("key", json!({"keys": "Down"}), UNASKED);
        agent.set(action, "Archive");
        agent.set(r#"combobox "Size""#, "Large");
        form.got("choice", "Large");
        assert_eq!(form.all("choice"), ["Archive", "Large"]);
    }
}

#[test]
fn data_that_merely_has_such_a_word_brings_no_question() {
    let (world, mut agent, mut table) = open_scene(Kit::Qt, "values", &[]);
    agent.click(r#"cell "Remove""#);
    table.got("cell", "Remove");

    for name in ["Delete", "remove me.txt"] {
        world.write(&format!("files/{name}"), "");
    }
    let mut chooser = Form::scene(&world, &mut agent, Kit::Gtk3, &format!("files {}", world.path("files")));
    for name in ["Delete", "remove me.txt"] {
        agent.click(&format!("cell \"{name}\""));
        chooser.got("file", name);
    }

    agent.open(&["soffice", "--calc", "--norestore"]);
    agent.set(r#"cell "B2""#, "Delete");
    agent.click(r#"cell "A1""#);
    agent.click(r#"cell "B2""#);
    agent.key("Enter");
}

#[test]
fn the_question_names_the_sending_and_not_the_scroll() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "shop", &[]);
    let arguments = json!({"target": "Note", "text": "x", "submit": true, "reversible": false});
    let message = agent.fails("type", arguments, "POLICY_DENIED")["message"].to_string();
    assert!(message.contains("submit") && message.contains("Note") && !message.contains("scroll"), "{message}");
    assert_eq!((form.all("submit"), &agent.element("Note")["value"]), (vec![], &json!("")));
}

#[test]
fn at_l1_nothing_is_clicked_and_no_value_changes() {
    let scene_at_l1 = |kit: Kit, scene: &str| {
        let (world, agent, form) = open_scene(kit, scene, &[]);
        world.ok(&["ceiling", "L1"]);
        (world, agent, form)
    };
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = scene_at_l1(kit, "choices");
        agent.fails("perform", json!({"target": r#"cell "Edit""#, "action": "focus"}), "NOT_ACTIONABLE");
        agent.ok("hover", json!({"target": "Ada"}));
        assert_eq!(form.all("click"), NONE);
    }
    for kit in [Kit::Gtk3, Kit::Qt] {
        let (_world, mut agent, mut form) = scene_at_l1(kit, "choices");
        agent.is_refused("scroll", json!({"target": r#"combobox "Size""#}), "above_ceiling");
        agent.ok("scroll", json!({"target": "Other"}));
        assert_eq!(form.all("choice"), NONE);
    }
    // The wheel brings a combo box under the pointer.
    let (_world, mut agent, mut form) = scene_at_l1(Kit::Gtk3, "combo_below");
    let mut over_a_row = crate::support::agent::centre(&agent.element("Row 5")["bounds"]);
    over_a_row["amount"] = 20.into();
    agent.is_refused("scroll", over_a_row, "above_ceiling");
    assert_eq!(form.all("choice"), NONE);
}

#[test]
fn a_pause_holds_when_its_file_cannot_be_read() {
    let (world, mut agent, mut form) = open_scene(Kit::Gtk3, "wizard", &[]);
    world.ok(&["ceiling", "--pause"]);
    let file = world.write("run/aquarium/.restraints", "{\"version\": 1, \"subj");
    agent.is_refused("click", json!({"target": "Count"}), "paused");
    fs::remove_file(&file).unwrap();
    fs::create_dir(&file).unwrap();
    agent.is_refused("click", json!({"target": "Count"}), "paused");
    assert_eq!(form.all("click"), NONE);
}

#[test]
fn a_password_is_in_no_trace_when_the_focus_moves_to_it_or_it_is_shown() {
    for kit in sample_of(BROWSERS) {
        for is_typed in [true, false] {
            let world = World::new();
            let mut agent = Agent::start(&world, &["--trace", &world.path("traces")]);
            let mut form = Form::scene(&world, &mut agent, kit, "sign_in");
            if is_typed {
                agent.ok("type", json!({"target": "User", "text": "ada1open-sesame"}));
            } else {
                agent.set_unverified("Password", "open-sesame");
            }
            form.got("password", "open-sesame");
            let field = agent.element("Password")["bounds"].clone();
            agent.click("Show");
            form.got("shown", true);
            agent.ok("snapshot", json!({}));
            let dir = agent.status()["trace"].as_str().unwrap().to_owned();
            drop(agent);

            world.ok(&["trace", "export", &dir, "-o", "script"]);
            world.ok(&["trace", "report", &dir, "-o", "report.html"]);
            let log = fs::read_to_string(format!("{dir}/trace.jsonl")).unwrap();
            for text in [&log, &world.read("home/script"), &world.read("home/report.html")] {
                assert!(!text.is_empty() && !text.contains("sesame"), "{text:.3000}");
            }
            let records = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
            let from_show_on = records.skip_while(|it| it["tool"] != "agent_click").filter(|it| it["type"] == "end");
            let frames: Vec<Value> = from_show_on.map(|it| it["after"].clone()).filter(Value::is_number).collect();
            assert!(!frames.is_empty());
            for frame in frames {
                let picture = Picture::decode(&fs::read(format!("{dir}/frames/{frame}.png")).unwrap());
                let ([left, ..], middle) = (corners(&field), centre(&field)["y"].as_i64().unwrap());
                assert!((left + 6..left + 80).all(|x| picture.at(x, middle) == [96; 3]), "frame {frame}");
            }
        }
    }
}

#[test]
fn an_allowed_entry_that_starts_with_env_allows_its_app_and_no_other() {
    let world = World::new();
    let command = scene_command(Kit::Gtk3, "wizard").join(" ");
    let entry = format!("[Desktop Entry]\nType=Application\nName=Wizard\nExec=env FORM_LOG=log {command}\n");
    world.write("home/.local/share/applications/wizard.desktop", &entry);
    let mut agent = Agent::start(&world, &["--allow-app", "wizard"]);
    agent.ok("open_app", json!({"command": ["wizard"]}));
    agent.click("Count");
    assert_eq!(world.read("home/log"), "[\"click\", \"Count\"]\n");
    agent.is_refused("open_app", json!({"command": ["env", "foot"]}), "excluded");
    agent.is_refused("open_app", json!({"command": scene_command(Kit::Qt, "wizard")}), "excluded");
}
