//! Whole tasks in real apps, by selectors alone.

use serde_json::json;

use crate::support::{Agent, World};

/// The first of these names that a button has. Releases of an app differ in them.
fn button_among(agent: &mut Agent, names: [&str; 2]) -> String {
    let buttons = agent.ok("find", json!({"role": "button"}))["elements"].as_array().unwrap().clone();
    names.into_iter().find(|name| buttons.iter().any(|button| button["name"] == *name)).unwrap().into()
}

#[test]
fn a_sum_in_gnome_calculator() {
    let world = World::new();
    // It would fetch exchange rates.
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["org.gnome.Calculator"]);
    for button in ["7", "+", "2", "="] {
        agent.click(&format!(r#"button "{button}""#));
    }
    agent.ok("wait", json!({"target": "textbox", "text": "9"}));
    agent.key("ctrl+a ctrl+c");
    assert_eq!(agent.ok("clipboard", json!({}))["text"], "9");
    let menu = button_among(&mut agent, ["Primary menu", "Main Menu"]);
    agent.ok("menu", json!({"path": format!("{menu} > Preferences")}));
    agent.set(r#"combobox "Angle units""#, "Radians");
    agent.key("Escape");
    agent.set("textbox[1]", "cos π");
    agent.click(r#"button "=""#);
    agent.ok("wait", json!({"target": "textbox", "text": "−1"}));
}

#[test]
fn a_sum_in_kcalc() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    agent.open(&["kcalc"]);
    for names in [["7", "Seven"], ["7", "Seven"], ["+", "Add"], ["2", "Two"], ["=", "Equals"]] {
        let button = button_among(&mut agent, names);
        agent.click(&format!(r#"button "{button}""#));
    }
    // Newer releases put the result in a field, and older ones give it only to the clipboard.
    let result = |agent: &mut Agent| match agent.ok("find", json!({"role": "textbox"}))["elements"].get(0) {
        Some(field) => field["value"].clone(),
        None => {
            agent.ok("menu", json!({"path": "Edit > Copy"}));
            agent.ok("clipboard", json!({}))["text"].clone()
        }
    };
    assert_eq!(result(&mut agent), "79");
    agent.type_text("110+1=");
    assert_eq!(result(&mut agent), "111", "quick presses of one key all count");
    agent.type_text("1234567890-9870543=");
    assert_eq!(result(&mut agent), "1224697347", "quick presses of different keys keep their order");
}

fn edit_and_save_as(editor: &str, name_field: &str) {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    agent.open(&[editor, &world.write("home/draft.txt", "First line\n")]);
    agent.ok("wait", json!({"target": "textbox", "text": "First line"}));
    agent.key("ctrl+End");
    agent.type_text("Zweite Zeile: größer\n");
    agent.ok("menu", json!({"path": "File > Save As"}));
    // Not the whole path: an Enter would go to the list of completions that it brings up.
    agent.set(name_field, "final.txt");
    agent.key("Enter");
    agent.ok("wait", json!({"window": "final.txt"}));
    assert_eq!(world.read("home/final.txt"), "First line\nZweite Zeile: größer\n");
    assert_eq!(world.read("home/draft.txt"), "First line\n");
}

#[test]
fn save_as_in_mousepad() {
    edit_and_save_as("mousepad", r#"dialog > textbox "Name""#);
}

#[test]
fn a_menu_leaves_the_focus_in_the_text_that_it_acts_on() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &[]);
    agent.open(&["mousepad", &world.write("home/draft.txt", "Two words")]);
    agent.ok("menu", json!({"path": "Edit > Select All"}));
    agent.ok("menu", json!({"path": "Edit > Copy"}));
    assert_eq!(agent.ok("clipboard", json!({}))["text"], "Two words");
}

#[test]
fn save_as_in_featherpad() {
    edit_and_save_as("featherpad", r#"dialog > textbox "File name""#);
}

#[test]
fn a_column_and_its_sum_in_calc() {
    let world = World::new();
    let mut agent = Agent::start_with_person(&world, &["--offline"]);
    agent.open(&["libreoffice", "--calc"]);
    agent.set(r#"cell "B2""#, "42");
    agent.click(r#"cell "B3""#);
    agent.type_text("8\n=SUM(B2:B3)\n测试 😀\n");
    assert_eq!(agent.ok("read", json!({"target": r#"cell "B4""#}))["text"], "50");
    agent.ok("menu", json!({"path": "File > Save As"}));
    agent.set(r#"dialog "Save" > textbox "Name""#, &world.path("home/sum.fods"));
    agent.click(r#"dialog "Save" > button "Save""#);
    agent.ok("wait", json!({"window": "sum.fods"}));
    let saved = world.read("home/sum.fods");
    assert!(saved.contains(r#"table:formula="of:=SUM([.B2:.B3])" office:value-type="float" office:value="50""#));
    assert!(saved.contains("测试 😀"));
}

#[test]
fn a_single_instance_app_opens_in_each_session_and_twice_in_one() {
    let world = World::new();
    let (mut first, mut second) = (Agent::start(&world, &[]), Agent::start(&world, &[]));
    let (here, there) = (first.open(&["mousepad"]), second.open(&["mousepad"]));
    assert_ne!(here["pid"], there["pid"]);
    assert_eq!((first.windows().len(), second.windows().len()), (1, 1));
    let again = first.open(&["mousepad", "--opening-mode=window", &world.write("other.txt", "")]);
    assert_eq!(again["pid"], here["pid"]);
    assert_eq!((first.windows().len(), second.windows().len()), (2, 1));
}
