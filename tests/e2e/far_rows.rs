//! Rows that are out of view, or not yet made.

use serde_json::json;

use crate::support::{
    Agent, World,
    agent::names,
    form::{Kit, open_scene, sample_of},
};

#[test]
fn row_9000_of_10000_is_clicked_by_name() {
    for (kit, scene) in
        sample_of([(Kit::Gtk3, "far_list"), (Kit::Qt, "far_table"), (Kit::Qt, "far_list"), (Kit::Gtk4, "far_list")])
    {
        click_far_rows(kit, scene);
    }
}

pub fn click_far_rows(kit: Kit, scene: &str) {
    let (_world, mut agent, mut form) = open_scene(kit, scene, &[]);
    for row in ["Row 9000", "Row 17"] {
        agent.click(row);
        form.got("row", row);
    }
    assert_eq!(form.all("row").len(), 2);
}

#[test]
#[ignore = "slow"]
fn a_list_in_no_order_is_searched_through_and_left_as_it_was() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk4, "long_list shuffled", &[]);
    agent.click("Row 900");
    form.got("row", "Row 900");
    let before = names(&agent.ok("snapshot", json!({}))["tree"]);
    let miss = agent.fails("click", json!({"target": "Row 1001"}), "ELEMENT_NOT_FOUND");
    assert!(miss["message"].to_string().contains("in all of a list"), "{miss}");
    assert_eq!(names(&agent.ok("snapshot", json!({}))["tree"]), before);
}

#[test]
fn a_large_table_is_searched_and_read_by_range_without_scrolling() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "far_table", &[]);
    let read = agent.ok("read", json!({"range": "9000-9001"}));
    assert_eq!(read["text"], "row\tName\tSquare\n9000\tRow 9000\t81000000\n9001\tRow 9001\t81018001");
    assert_eq!(agent.ok("read", json!({"target": "table", "range": "B3"}))["text"], "row\tSquare\n3\t9");
    agent.fails("read", json!({"range": "20000-20001"}), "INVALID_ARGS");
    let found = agent.ok("find", json!({"name": "row 7654"}))["elements"][0].clone();
    assert!(names(&agent.ok("snapshot", json!({}))["tree"]).contains(&"Row 1".into()));
    agent.click(found["ref"].as_str().unwrap());
    form.got("row", "Row 7654");
}

#[test]
fn a_page_table_is_read_by_range() {
    let (_world, mut agent, _form) = open_scene(Kit::Firefox, "choices", &[]);
    assert_eq!(agent.ok("read", json!({"target": "table", "range": "A2:B2"}))["text"], "2\tGrace\tdelete-me.txt");
}

#[test]
#[ignore = "slow"]
fn file_9000_of_10000_is_clicked_in_a_file_dialog() {
    let world = World::new();
    for number in 0..10_000 {
        world.write(&format!("files/f{number}.txt"), "");
    }
    let mut agent = Agent::start(&world, &[]);
    let mut form =
        crate::support::form::Form::scene(&world, &mut agent, Kit::Gtk3, &format!("files {}", world.path("files")));
    agent.ok("click", json!({"target": "f9000.txt", "timeout_ms": 50_000}));
    form.got("file", "f9000.txt");
}

#[test]
fn a_terminal_is_read_with_its_scrollback_and_left_at_its_end() {
    let world = World::new();
    let line = |number: usize| {
        if number.is_multiple_of(50) { "long ".repeat(50) + "line\n" } else { format!("{}\n", number / 3) }
    };
    let printed: String = (1..=300).map(line).chain(["The end\n".into()]).collect();
    let mut agent = Agent::start(&world, &[]);
    agent.open(&["xfce4-terminal", "-x", "cat", &world.write("printed", &printed), "-"]);
    agent.ok("wait", json!({"target": "terminal", "text": "The end"}));
    let read = agent.ok("read", json!({"target": "terminal", "timeout_ms": 30_000}));
    assert_eq!((read["text"].as_str().unwrap().trim_end(), &read["complete"]), (printed.trim_end(), &json!(true)));
    assert!(agent.element("terminal")["value"].to_string().contains("The end"));
}
