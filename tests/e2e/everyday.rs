//! Ordinary widgets in ordinary uses, where a toolkit's word is not the whole truth.

use serde_json::json;

use crate::support::{
    Agent,
    form::{BROWSERS, Kit, newest_qt, open_scene, scene_command, script, start},
};

fn ref_of(agent: &mut Agent, target: &str) -> String {
    agent.element(target)["ref"].as_str().unwrap().into()
}

#[test]
fn a_tab_is_clicked_twice_and_dragged_without_being_closed() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "closable_tabs", &[]);
    agent.click("b.txt");
    agent.click("b.txt");
    agent.ok("drag", json!({"target": "a.txt", "to_target": "b.txt", "position": "before"}));
    assert!(form.all("order").is_empty());
    agent.ok("drag", json!({"target": "a.txt", "to_target": "c.txt", "position": "after"}));
    form.got("order", json!(["b.txt", "c.txt", "a.txt"]));
    assert!(form.all("close").is_empty());
}

#[test]
fn the_wheel_scrolls_a_form_and_changes_none_of_its_numbers() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "scrolled_numbers", &[]);
    agent.ok("scroll", json!({"direction": "down", "amount": 5}));
    assert_eq!((form.all("scrolled").len(), form.all("number").len()), (5, 0));
}

#[test]
fn a_ref_is_stale_once_its_row_has_other_data() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "orders", &[]);
    let of_ada = ref_of(&mut agent, r#"cell "Open"[1]"#);
    let of_her_name = ref_of(&mut agent, "Ada");
    agent.ok("snapshot", json!({}));
    agent.click("Next");
    agent.fails("click", json!({"target": of_her_name}), "STALE_REF");
    let of_bob = ref_of(&mut agent, r#"cell "Open"[1]"#);
    agent.fails("click", json!({"target": of_ada}), "STALE_REF");
    agent.set("Bob", "Abe");
    agent.click(&of_bob);
    form.got("row", "Abe");
    agent.click("Sort");
    agent.set("Abe", "Zoe");
    agent.set("Zoe", "Al");
}

#[test]
fn qts_menus_completions_and_lists_do_only_what_is_asked() {
    let (_world, mut agent, mut form) = start(scene_command(Kit::Qt6, "everyday_parts"), &[&newest_qt()]);
    assert_eq!(agent.ok("menu", json!({}))["commands"], json!(["View > Zoom", "View > Zoom…", "Step"]));
    agent.ok("menu", json!({"path": "Run > Step"}));
    agent.ok("menu", json!({"path": "View > Zoom..."}));
    assert_eq!(form.all("menu"), ["Step", "Zoom…"]);
    agent.set("Town", "New");
    form.got("town", "New");
    agent.set("Tags", "Red");
    agent.set("Tags", "Red");
    assert_eq!(form.all("tags"), [1]);
    agent.fails("set_value", json!({"target": "Locked", "value": "9"}), "NOT_ACTIONABLE");
    agent.click("Next");
    form.got("click", "Next >");
}

#[test]
fn a_field_in_a_group_of_qt_goes_by_the_label_that_is_drawn() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "grouped_fields", &[]);
    agent.set(r#"spinbutton "Height""#, "7");
    form.got("Height", 7);
    agent.set(r#"checkbox "Keep ratio""#, "true");
    form.got("ratio", true);
}

#[test]
fn a_click_that_leaves_another_row_of_qts_tree_selected_fails() {
    let (_world, mut agent, mut form) = open_scene(Kit::Qt, "stubborn_tree", &[]);
    agent.fails("click", json!({"target": "Second"}), "ACTION_FAILED");
    form.got("row", "Second");
}

#[test]
fn qt_quicks_numbers_and_buttons_are_taken_as_they_are_drawn() {
    let (_world, mut agent, mut form) =
        start([script("qt_quick_form.py"), vec!["decimals".into()]].concat(), &[&newest_qt()]);
    assert_eq!(agent.ok("read", json!({"target": "Weight"}))["text"], "1.50");
    agent.set_unverified("Weight", "1.4");
    form.got("hundredths", 140);
    agent.gives_up("click", json!({"target": "Inner"}), "NOT_ACTIONABLE");
    assert!(form.all("click").is_empty());
}

#[test]
fn gtk_3s_switch_goes_by_its_label_and_its_popover_is_a_menu() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "switch_and_popover", &[]);
    agent.set("Wifi", "true");
    form.got("wifi", true);
    agent.ok("menu", json!({"path": "More > Export"}));
    form.got("click", "Export");
}

#[test]
fn the_titles_of_gtk_4s_columns_are_no_row() {
    let (_world, mut agent, _form) = open_scene(Kit::Gtk4, "columns", &[]);
    assert_eq!(agent.ok("read", json!({"range": "1-2"}))["text"], "row\tName\tCode\n1\tAda\tADA\n2\tBob\tBOB");
}

#[test]
fn a_pages_rows_cards_dates_and_notices_give_no_false_answer() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "everyday", &[]);
        let refs = [1, 2].map(|row| ref_of(&mut agent, &format!(r#"button "Finish"[{row}]"#)));
        agent.click(&refs[0]);
        form.got("finished", "Ada");
        agent.fails("click", json!({"target": refs[1]}), "STALE_REF");
        let near = agent.call("click", json!({"target": r#"button[near="Plan 2"]"#}));
        if near["error"]["code"] != "AMBIGUOUS_TARGET" {
            form.got("plan", 2);
        }
        for (field, id, value) in [("Due", "due", "2026-02-03"), ("At", "at", "18:30"), ("Count", "count", "3")] {
            assert_eq!(agent.ok("read", json!({"target": field}))["text"], value);
            agent.set(field, "");
            form.got(id, "");
        }
        agent.set("Week", "true");
        form.got("week", "on");
        agent.set("Email", "ada");
        form.got("email", "ada");
        let drag = json!({"target": "listitem[1]", "to_target": "listitem[2]", "position": "after"});
        agent.fails("drag", drag, "ACTION_FAILED");
        agent.gives_up("wait", json!({"target": "Draft stored", "state": "hidden"}), "TIMEOUT");
    }
}
