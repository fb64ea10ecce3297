//! A value is verified only if it is equal, and is read as the app shows it.

use serde_json::{Value, json};

use crate::support::{
    Agent, PROGRAM, World,
    form::{BROWSERS, Form, Kit, open_scene, sample_of},
};

#[track_caller]
fn is_not_taken(agent: &mut Agent, target: &str, value: &str) -> Value {
    agent.fails("set_value", json!({"target": target, "value": value}), "ACTION_FAILED")
}

#[track_caller]
fn read(agent: &mut Agent, arguments: Value) -> String {
    let answer = agent.ok("read", arguments);
    assert_eq!(answer["complete"], true, "{answer}");
    answer["text"].as_str().unwrap().into()
}

#[track_caller]
fn is_not_known(agent: &mut Agent, target: &str) {
    let answer = agent.ok("read", json!({"target": target}));
    assert_eq!((&answer["text"], &answer["complete"]), (&json!(""), &json!(false)), "{answer}");
    agent.fails("wait", json!({"target": target, "equals": "x", "state": "gone", "timeout_ms": 0}), "TIMEOUT");
}

#[track_caller]
fn reads_and_sets_every_digit(agent: &mut Agent, form: &mut Form, logged: impl Fn(&str) -> Value) {
    assert_eq!(read(agent, json!({"target": r#"spinbutton "Sum""#})), "1234567.89");
    assert_eq!(read(agent, json!({"target": r#"spinbutton "Serial""#})), "123456789");
    agent.set("Sum", "7654321.12");
    form.got("sum", logged("7654321.12"));
    assert_eq!(is_not_taken(agent, "Tens", "5000003")["details"]["element"]["value"], "5000000");
    let refusal = agent.fails("set_value", json!({"target": "Unit", "value": "MW"}), "ELEMENT_NOT_FOUND");
    assert_eq!(refusal["details"]["options"], json!(["kW", "mW", "W"]));
    assert!(form.all("choice").is_empty());
    agent.set("Unit", "mW");
    form.got("choice", "mW");
}

#[test]
fn a_page_that_reformats_a_value_has_not_taken_another() {
    for kit in sample_of(BROWSERS) {
        let (world, mut agent, mut form) = open_scene(kit, "values", &[]);
        for (target, value, shown) in
            [("Price", "1234", "$12.34"), ("Refund", "50", "-$50"), ("Code", "123456", "1234")]
        {
            assert_eq!(is_not_taken(&mut agent, target, value)["details"]["element"]["value"], shown);
            form.got(&target.to_lowercase(), shown);
        }
        agent.set("Guess", "4");
        form.got("guess", "4");
        assert_eq!(form.all("guess").len(), 1, "a click has met its arrows");
        agent.set_unverified("Colour", "0000FF");
        form.got("colour", "0000ff");
        let printed = world.command(PROGRAM).args(["--output", "text", "set", "Total", "1234"]).output().unwrap();
        assert!(printed.stdout.starts_with(br#"shows "1,234", not verified"#), "{printed:?}");
        form.got("total", "1,234");
        reads_and_sets_every_digit(&mut agent, &mut form, |it| it.into());
        for (target, shown) in [("Empty", ""), ("Far", "123456789"), ("Share", "0.3")] {
            assert_eq!(read(&mut agent, json!({"target": target})), shown);
        }
        is_not_known(&mut agent, "Upload");
        assert_eq!(read(&mut agent, json!({"target": "Note"})), "hi\n");
    }
}

#[test]
fn numbers_and_options_are_exact_in_every_toolkit() {
    sample_of([Kit::Gtk3, Kit::Gtk4, Kit::Qt]).for_each(set_amounts_in);
}

pub fn set_amounts_in(kit: Kit) {
    let (_world, mut agent, mut form) = open_scene(kit, "amounts", &[]);
    reads_and_sets_every_digit(&mut agent, &mut form, |it| it.parse().unwrap());
    is_not_taken(&mut agent, "Sum", "1.005");
    if kit == Kit::Gtk4 {
        agent.ok("wait", json!({"target": "Grey", "state": "disabled"}));
    }
}

#[test]
fn a_time_and_a_table_with_hidden_and_merged_cells_in_qt() {
    read_hard_values_in(Kit::Qt);
}

pub fn read_hard_values_in(qt: Kit) {
    let (_world, mut agent, _form) = open_scene(qt, "amounts", &[]);
    assert_eq!(read(&mut agent, json!({"target": "Jump"})), "00H:01m:30s");
    let table = "row\tRegion\tSales\tTown\n1\tNorth\t3\tOslo\n2\tNorth\t4\tBergen\n4\tSouth\t6\tBari";
    assert_eq!(read(&mut agent, json!({"target": "table", "range": "1-4"})), table);
    assert_eq!(read(&mut agent, json!({"target": "table", "range": "A2"})), "row\tRegion\n2\tNorth");
    let drawn = "\tRegion\tSales\tTown\n1\tNorth\t3\tOslo\n2\t\t4\tBergen\n4\tSouth\t6\tBari";
    assert_eq!(read(&mut agent, json!({"target": "table"})), drawn);
}

#[test]
fn a_pages_cells_are_under_their_headers() {
    for kit in BROWSERS {
        let (_world, mut agent, _form) = open_scene(kit, "tables", &[]);
        let spans = "row\tRegion\tTown\tSales Q1\tSales Q2\n1\tNorth\tOslo\t1\t2\n2\tNorth\tBergen\t3\t4\n3\tTotal\tTotal\t4\t6";
        for (table, rows) in [
            ("Plain", "row\tItem\tUnit price\n1\tTea\t3.50\n2\t\t9\n3\t\t10^2"),
            ("Spans", spans),
            (
                "Hidden",
                "row\tName\tNote\tTown\n1\tPeople\tPeople\tPeople\n2\tAda\t\tLondon\n3\tGrace\tEdit or drop\tBoston",
            ),
        ] {
            assert_eq!(read(&mut agent, json!({"target": table, "range": "1-9"})), rows);
        }
        assert_eq!(read(&mut agent, json!({"target": "Plain"})), "Item\tUnit price\nTea\t3.50\n\t9\n\t10^2");
        assert!(read(&mut agent, json!({"target": "Spans"})).contains("\n\tBergen\t3\t4\nTotal\t\t4\t6"));
    }
}

#[test]
fn a_sheet_stores_a_code_only_as_text_and_a_drop_down_is_not_its_label() {
    let world = World::new();
    let mut agent = Agent::start(&world, &["--offline"]);
    agent.open(&["libreoffice", &world.write("home/codes.fods", include_str!("../bench/sheet.fods"))]);
    for (cell, code) in [(r#"cell "H1""#, "00123"), (r#"cell "H2""#, "+4915112345678")] {
        let refusal = is_not_taken(&mut agent, cell, code);
        assert!(refusal["suggestion"].to_string().contains("apostrophe"), "{refusal}");
        agent.set(cell, &format!("'{code}"));
    }
    agent.set_unverified(r#"cell "H3""#, "1.50");
    agent.set(r#"cell "H3""#, "");
    agent.set(r#"cell "H4""#, "=1/0");
    is_not_known(&mut agent, r#"cell "H4""#);
    assert_eq!(agent.ok("read", json!({"range": "H1:H4"}))["complete"], false);
    agent.key("ctrl+s");
    agent.ok("menu", json!({"path": "Format > Page Style", "timeout_ms": 20_000}));
    let saved = world.read("home/codes.fods");
    assert!(saved.contains("<text:p>00123<") && saved.contains("<text:p>+4915112345678<") && !saved.contains(">1.5<"));
    agent.click(r#"tab "Page""#);
    is_not_known(&mut agent, r#"combobox "Page layout""#);
    let chosen = r#"dialog > combobox[value*="Right"]"#;
    agent.fails("wait", json!({"target": chosen, "state": "gone", "timeout_ms": 0}), "TIMEOUT");
}

#[test]
fn a_field_may_turn_a_text_down_and_an_editable_combo_box_takes_its_option() {
    for kit in [Kit::Gtk3, Kit::Qt] {
        let (_world, mut agent, mut form) = open_scene(kit, "choosy_fields", &[]);
        agent.fails("type", json!({"target": "Digits", "text": "abc"}), "ACTION_FAILED");
        agent.ok("type", json!({"target": "Digits", "text": "7"}));
        assert_eq!(form.all("digits"), ["7"]);
        agent.set("combobox", "Large");
        form.got("size", 2);
        agent.set("combobox", "Huge");
        form.got("words", "Huge");
    }
}
