//! Selectors, refs and identities.

use aquarium_protocols::{role::Role, selector::Target};
use proptest::prelude::*;

use super::{Recording, any_fixture, matches, only, tree};
use crate::{
    Gap, Presence, absence,
    refs::Refs,
    select::{name_in_doubt, select, shortest_selector},
    target::Identity,
};

const FORMS: [&str; 3] = ["gtk3_form", "gtk4_form", "qt_form"];

#[test]
fn one_selector_finds_the_same_control_in_every_toolkit() {
    for name in FORMS {
        let tree = tree(name);
        for (selector, label) in [
            ("Name", r#"textbox "Name""#),
            ("greet", r#"button "Greet""#),
            ("Colour", r#"combobox "Colour""#),
            ("checkbox", r#"checkbox "Subscribe""#),
            (r#"window > slider "Volume""#, r#"slider "Volume""#),
        ] {
            assert_eq!(only(&tree, selector).label(), label, "{selector} in {name}");
        }
        assert_eq!(only(&tree, "Row 55").presence, Presence::ScrolledAway, "{name}");
        assert!(matches(&tree, r#"button "Gree""#).is_empty() && matches(&tree, r#"link "Greet""#).is_empty());
    }
}

#[test]
fn a_cell_whose_content_went_unread_may_not_be_what_its_name_means() {
    let is_in_doubt = |recording: &Recording, text: &str| {
        let Ok(Target::Selector(selector)) = Target::parse(text) else { unreachable!() };
        name_in_doubt(&only(&recording.tree(), text), &selector).is_some()
    };
    let mut recording = Recording::load("chromium_choices");
    assert!(!is_in_doubt(&recording, "grace"));
    let cell = only(&recording.tree(), r#"cell "Grace""#).id.clone();
    let raw = recording.raw.nodes.iter_mut().find(|it| it.id == cell).unwrap();
    (raw.children, raw.gap) = (Vec::new(), Some(Gap::OutOfTime));
    assert!(is_in_doubt(&recording, "grace"));
    assert!(!is_in_doubt(&recording, r#"cell "Grace""#) && !is_in_doubt(&recording, "Ada"));
}

#[test]
fn a_list_that_describes_only_some_rows_proves_no_row_absent() {
    let doubt = |fixture: &str, selector: &str| match Target::parse(selector).unwrap() {
        Target::Selector(selector) => absence::doubt(&tree(fixture), &selector),
        _ => unreachable!(),
    };
    assert_eq!(doubt("gtk4_long_list", "Row 900"), Some(Gap::FarRows.reason()));
    assert_eq!(doubt("gtk4_long_list", r#"dialog "Busy""#), None);
    assert_eq!(doubt("gtk4_form", "Row 900"), None);
    assert_eq!(doubt("qt_quick_reuse", "Row 400"), Some(Gap::FarRows.reason()));
    assert_eq!(doubt("qt_quick_lists", "Bar 50"), Some(Gap::FarRows.reason()));
    // Its pane has made all 60 rows, and a list with a large cache would look the same.
    assert_eq!(doubt("qt_quick_form", "Row 900"), Some(Gap::FarRows.reason()));
}

#[test]
fn a_state_is_asked_only_of_what_can_have_it() {
    let tree = tree("gtk3_form");
    assert_eq!(only(&tree, r#""Subscribe"[unchecked]"#).role, Role::Checkbox);
    assert!(matches(&tree, r#""Name"[unchecked]"#).is_empty() && matches(&tree, "label[enabled]").is_empty());
    let is_impossible = |text: &str| {
        let Ok(Target::Selector(selector)) = Target::parse(text) else { unreachable!() };
        absence::impossible_state(&tree, &selector).is_some()
    };
    assert_eq!(
        ["textbox[checked]", "checkbox[checked]", "[checked]", "link[checked]"].map(is_impossible),
        [true, false, false, false]
    );
}

#[test]
fn neither_a_ref_nor_an_identity_passes_to_the_row_that_takes_over_its_object() {
    let mut recording = Recording::load("gtk4_long_list");
    let (row, refs) = (only(&recording.tree(), r#"listitem "Row 3""#), Refs::new("a".into()));
    for node in recording.raw.nodes.iter_mut().filter(|node| node.name == "Row 3") {
        node.name = "Row 765".into();
    }
    let later = recording.tree();
    let recycled = later.find(&row.id).unwrap();
    assert_eq!(recycled.name, "Row 765");
    assert!(Identity::of(&row).find_in(&later).is_none());
    assert_ne!(refs.show(&row).reference, refs.show(&recycled).reference);
}

#[test]
fn a_button_that_stands_for_its_row_is_known_by_the_words_beside_it() {
    let mut recording = Recording::load("qt_quick_reuse");
    let pick = only(&recording.tree(), r#"button "Pick"[focused]"#);
    for twin in recording.raw.nodes.iter_mut().filter(|node| node.name == "Pick" && node.id != pick.id) {
        twin.name = "Other".into();
    }
    assert!(Identity::of(&pick).find_in(&recording.tree()).is_some());
    recording.raw.nodes.iter_mut().find(|node| node.name == "Row 114").unwrap().name = "Row 7".into();
    assert!(Identity::of(&pick).find_in(&recording.tree()).is_none());
}

#[test]
fn filters_narrow_a_step() {
    let form = tree("gtk3_form");
    let names = |selector: &str| matches(&form, selector).iter().map(|it| it.name.clone()).collect::<Vec<_>>();
    assert_eq!(names(r#"button[name*="ree"]"#), ["Greet"]);
    assert_eq!(names(r#"[name~="^Row 5\d$"][2]"#), ["Row 51"]);
    assert_eq!(names("button[disabled]"), ["Locked"]);
    assert_eq!(names(r#""Locked"[!disabled]"#), [""; 0]);
    assert_eq!(names(r#"combobox[value="Red"]"#), ["Colour"]);
    assert_eq!(names(r#"[text*="Gree"][!offscreen]"#), ["Greet"]);
    assert_eq!(names(r#"menuitem[has=menuitem "As PDF"][2]"#), ["Export"]);
    assert_eq!(names(r#"textbox[near="Password"]"#), ["Password"]);
    assert_eq!(names(r#"textbox[near="Nowhere"]"#), [""; 0]);
    assert_eq!(names("textbox[1][password]"), [""; 0]);
}

#[test]
fn old_refs_are_swept_and_their_numbers_are_not_given_again() {
    let (tree, refs) = (tree("gtk3_form"), Refs::new("a".into()));
    let (kept, gone) = (only(&tree, "Greet"), only(&tree, "Ask"));
    let (kept_ref, gone_ref) = (refs.show(&kept).reference, refs.show(&gone).reference);
    let mut due = Vec::new();
    for number in 0.. {
        let mut later = crate::Tree::clone(&tree);
        later.nodes[0].id = crate::NodeId(format!("{number}").into());
        later.nodes[0].name = format!("Window {number}");
        let newest = refs.show(&std::rc::Rc::new(later).root()).reference;
        due.extend(refs.due_for_sweep());
        if !due.is_empty() {
            assert!(due.iter().all(|(number, ..)| *number != newest.number));
            break;
        }
    }
    for (number, _, id) in due.iter().filter(|(.., id)| *id != kept.id) {
        refs.forget(*number, id);
    }
    refs.end_sweep();
    assert!(refs.look_up(&kept_ref).is_ok() && refs.look_up(&gone_ref).is_err() && refs.is_forgotten(&gone_ref));
    assert_eq!(refs.show(&kept).reference, kept_ref);
    assert_ne!(refs.show(&gone).reference, gone_ref);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn a_suggested_selector_leads_back_to_its_element((name, pick) in any_fixture()) {
        let tree = tree(&name);
        let node = tree.at(pick.index(tree.nodes.len()));
        let Some(selector) = shortest_selector(&node) else {
            // Only what is described twice has none of its own.
            prop_assert!(node.descendants().chain(node.ancestors()).any(|other| other.name == node.name));
            return Ok(());
        };
        let mut found = matches(&tree, &selector.to_string());
        prop_assert_eq!(found.len(), select(&tree, &selector).found.len());
        found.retain(|it| it.presence != Presence::InClosedMenu || node.presence == Presence::InClosedMenu);
        prop_assert!(found.len() == 1 && node.is_or_contains(&found[0]), "{}", selector);
    }
}
