//! Setting whatever holds a value.

use serde_json::json;

use crate::support::form::{BROWSERS, Kit, open_scene};

#[test]
fn dates_times_and_masked_fields_in_a_page() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "widgets", &[]);
        for (target, value) in [("Day", "2027-01-09"), ("At", "18:05"), ("When", "2031-12-24T00:30")] {
            agent.set(&format!("group \"{target}\""), value);
            form.got(&target.to_lowercase(), value);
        }
        for value in ["2027-02-30", "18:05", "soon"] {
            agent.fails("set_value", json!({"target": r#"group "Day""#, "value": value}), "INVALID_ARGS");
        }
        let phone = agent.ok("set_value", json!({"target": "Phone", "value": "5551234567"}));
        assert_eq!(phone["element"]["value"], "(555) 123-4567");
        agent.set(r#"textbox "Find""#, "needle");
        form.got("find", "needle");
        form.got("day", "2027-01-09");
    }
}

#[test]
fn widgets_that_a_page_has_made_itself() {
    for kit in BROWSERS {
        let (_world, mut agent, mut form) = open_scene(kit, "widgets", &[]);
        agent.set("Level", "35");
        form.got("slider", 35);
        let refusal = agent.fails("set_value", json!({"target": "Level", "value": "12"}), "INVALID_ARGS");
        assert!(refusal["suggestion"].to_string().contains("steps of 5"), "{refusal}");
        agent.set("Guests", "4");
        form.got("spinbutton", 4);
        form.got("slider", 35);
        agent.ok("perform", json!({"target": "treeitem", "action": "expand"}));
        form.got("expanded", true);
        agent.set(r#"radiogroup "Size""#, "Large");
        form.got("size", "l");
        agent.set("Pears", "true");
        form.got("ticked", json!(["Pears", true]));
        agent.set("Colour", "Blue");
        form.got("colour", "Blue");
        agent.set("City", "Berlin");
        form.got("city", "Berlin");
        let typed = agent.ok("set_value", json!({"target": "City", "value": "Ber"}));
        assert_eq!((&typed["delivery"], form.all("city").len()), (&json!("delivered_unverified"), 1));
    }
}

#[test]
fn dates_cells_and_tick_boxes_in_qt() {
    set_hard_values_in(Kit::Qt);
}

pub fn set_hard_values_in(qt: Kit) {
    let (_world, mut agent, mut form) = open_scene(qt, "hard_values", &[]);
    for target in ["US", "UK", "Long"] {
        for date in ["2027-01-09", "2030-11-23"] {
            // It does not show the century.
            if target == "US" {
                agent.set_unverified(target, date)
            } else {
                agent.set(target, date)
            }
            form.got(target, format!("{date} 00:00"));
        }
        assert_eq!(form.all(target), ["2027-01-09 00:00", "2030-11-23 00:00"], "no other date was stored on the way");
    }
    agent.fails("set_value", json!({"target": "UK", "value": "2050-01-01"}), "ACTION_FAILED");
    form.got("UK", "2030-11-23 00:00");
    agent.set("Both", "2027-01-09T18:05");
    form.got("Both", "2027-01-09 18:05");
    agent.set_unverified("Phone", "5551234567");
    form.got("phone", "(555) 123-4567");
    agent.set(r#"textbox "Find""#, "needle");
    form.got("find", "needle");
    agent.set(r#"cell "Ada""#, "Ada Lovelace");
    form.got("cell", "Ada Lovelace");
    for value in ["x", "false"] {
        agent.fails("set_value", json!({"target": "Fixed", "value": value}), "ACTION_NOT_SUPPORTED");
    }
    assert!(form.all("activated").is_empty());
    for on in [true, false] {
        agent.set("Pears", &on.to_string());
        form.got("ticked", json!(["Pears", on]));
    }
}

#[test]
fn cells_tick_boxes_and_a_long_combo_box_in_gtk() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk3, "hard_values", &[]);
    agent.set("Long", "Option 70");
    form.got("choice", "Option 70");
    agent.set("Pears", "true");
    form.got("ticked", json!(["Pears", true]));
    agent.set("Grace", "Grace Hopper");
    form.got("cell", "Grace Hopper");
    agent.fails("set_value", json!({"target": "Apples", "value": "x"}), "ACTION_NOT_SUPPORTED");
}

#[test]
#[ignore = "slow"]
fn options_that_are_only_drawn_are_chosen() {
    choose_drawn_options();
}

pub fn choose_drawn_options() {
    let (_world, mut agent, mut form) = open_scene(Kit::Gtk4, "hard_values", &[]);
    let absent = agent.fails("set_value", json!({"target": "combobox[1]", "value": "Larg"}), "ELEMENT_NOT_FOUND");
    assert_eq!(absent["details"]["options"], json!(["Small", "Medium", "Large", "Extra large", "Delete all"]));
    agent.fails("set_value", json!({"target": "combobox[1]", "value": "Delete all"}), "POLICY_DENIED");
    assert_eq!(agent.windows()[0]["popups"], json!([]));
    for (target, option) in [("combobox[1]", "Large"), ("combobox[1]", "Small"), ("combobox[2]", "Floor 70")] {
        agent.set(target, option);
        form.got("choice", option);
    }
    assert_eq!(form.all("choice"), ["Large", "Small", "Floor 70"]);
}
