//! The element that is pressed is the one that was named.

use serde_json::{Value, json};

use crate::support::{
    Agent, World,
    agent::{corners, names},
    form::{BROWSERS, Form, Kit, browser, open_scene, sample_of, serve_page},
};

#[test]
fn a_drag_lets_go_on_its_destination_however_far_that_is() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "drag", &[]);
        for (from, to) in [("Row 1", "Row 45"), ("Row 32", "Row 35")] {
            agent.ok("drag", json!({"target": from, "to_target": to, "timeout_ms": 30_000}));
            form.got("up", to);
            form.got("down", from);
        }
        assert_eq!(form.all("up").len(), 2);
    }
}

#[test]
fn a_list_that_recycles_its_rows_gets_the_click_on_the_named_one() {
    for (scene, role) in [("long_list", "listitem"), ("long_grid", "cell")] {
        let (_world, mut agent, mut form) = open_scene(Kit::Gtk4, scene, &[]);
        for row in ["Row 30", "Row 3", "Row 120", "Row 31"] {
            agent.click(&format!("{role} \"{row}\""));
            form.got("row", row);
        }
        assert_eq!(form.all("row").len(), 4);
    }
}

pub fn nautilus_with_400_files(world: &World) -> Agent {
    for number in 0..400 {
        world.write(&format!("files/f{number:03}.txt"), "text");
    }
    let mut agent = Agent::start(world, &[]);
    agent.open(&["nautilus", &world.path("files")]);
    agent.element("f000.txt");
    agent
}

#[test]
fn nautilus_selects_the_named_file_after_a_scroll() {
    let world = World::new();
    let mut agent = nautilus_with_400_files(&world);
    agent.ok("scroll", json!({"amount": 30}));
    let in_view = names(&agent.ok("snapshot", json!({}))["tree"]);
    let files: Vec<&String> = in_view.iter().filter(|name| name.ends_with(".txt")).collect();
    assert!(files.len() >= 8 && !in_view.contains(&"f002.txt".into()), "{in_view:?}");
    for name in [files[5], "f002.txt", "f350.txt"] {
        agent.ok("click", json!({"target": name, "timeout_ms": 30_000}));
        // What it copies is its own word for what is selected.
        agent.key("ctrl+c");
        let copied = agent.ok("clipboard", json!({}))["text"].clone();
        assert_eq!(copied.as_str().unwrap().trim(), world.path(&format!("files/{name}")));
    }
}

#[test]
fn a_row_under_a_fixed_header_or_footer_is_scrolled_clear_of_it() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, mut form) = open_scene(kit, "bars", &[]);
        let footer = agent.element("Footer")["bounds"]["y"].as_i64().unwrap();
        let is_under_it =
            |agent: &mut Agent, row: &String| agent.element(row)["bounds"]["y"].as_i64().unwrap() > footer;
        let covered = (1..=60).map(|number| format!("Row {number}")).find(|row| is_under_it(&mut agent, row)).unwrap();
        let rows = [&covered, "Row 40", "Row 23", "Row 2", "Row 60"];
        for row in rows {
            agent.click(row);
            form.got("click", row);
        }
        assert_eq!(form.all("click"), rows);
    }
}

#[test]
fn a_far_element_of_a_page_is_scrolled_to_the_middle() {
    for kit in sample_of(BROWSERS) {
        let (_world, mut agent, _form) = open_scene(kit, "bars", &[]);
        let [_, top, _, height] = corners(&agent.element("document")["bounds"]);
        let [_, y, ..] = corners(&agent.click("Row 40")["element"]["bounds"]);
        assert!((y - top - height / 2).abs() < 60, "{y} in {height} from {top}");
    }
}

#[test]
fn a_part_of_the_rectangle_that_is_not_the_element_is_not_clicked() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "shapes", &[]);
        agent.click(r#"checkbox "Accept the terms""#);
        form.got("terms", true);
        agent.set(r#"checkbox "Send me news""#, "true");
        form.got("news", true);
        agent.click(r#"link "go on""#);
        form.got("click", "A");
    }
}

#[test]
fn a_page_that_is_too_busy_to_answer_is_not_clicked_on_a_guess() {
    let (_world, mut agent, mut form) = open_scene(Kit::Chromium, "stalling", &[]);
    agent.click("Stall");
    form.got("stalling", true);
    // The middle of this link's rectangle is between its two lines.
    agent.ok("click", json!({"target": r#"link "go on""#, "timeout_ms": 20_000}));
    form.got("click", "A");
}

#[test]
fn an_expander_is_clicked_on_its_title() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "expander", &[]);
    for is_open in [true, false] {
        agent.click("More");
        form.got("expanded", is_open);
    }
}

#[test]
fn a_menu_that_opens_on_hover_is_not_clicked() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "hover_menu", &[]);
        agent.ok("menu", json!({"path": "File > Open"}));
        form.got("click", "Open");
        assert_eq!(form.all("click"), [Value::from("Open")]);
    }
}

#[test]
#[ignore = "slow"]
fn a_browser_that_is_always_at_work_needs_no_longer_timeout() {
    let world = World::new();
    let (mut agent, (origin, posts)) = (Agent::start(&world, &[]), serve_page());
    let command = browser(&world, Kit::Chromium, &format!("{origin}hover_menu.html#busy"));
    let mut form = Form::run(&world, &mut agent, command, &[], posts);
    agent.ok("menu", json!({"path": "File > Open"}));
    form.got("click", "Open");
}

#[test]
fn an_object_that_takes_over_the_path_of_another_has_its_own_role() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "message_box", &[]);
    for round in 1..=3 {
        agent.click("Ask");
        agent.ok("snapshot", json!({}));
        agent.click("Yes");
        agent.ok("menu", json!({"path": "File > Export > As PDF"}));
        assert_eq!((form.all("answer").len(), form.all("menu").len()), (round, round));
    }
}
