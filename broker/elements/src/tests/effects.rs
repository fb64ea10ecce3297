//! What an input would do.

use std::rc::Rc;

use aquarium_protocols::{keys::parse_keys, tools::input::Button};
use proptest::prelude::*;

use super::{Recording, any_fixture, only, tree};
use crate::{
    Found, Gap, Tree,
    effect::{Effect, Input, Question, Spot, effect},
    raw::{Flags, RawRole},
    target::{modal_over, points_on},
};

const BROWSERS: [&str; 2] = ["chromium", "firefox"];

fn spot_on(node: &Found) -> Spot {
    Spot { point: points_on(node, None)[0], popup: node.popup }
}

fn click(node: &Found) -> Effect {
    effect(Some(&node.tree), Input::Press { spot: spot_on(node), button: Button::Left, target: None, is_on_top: false })
}

fn key(tree: &Rc<Tree>, name: &str) -> Effect {
    effect(Some(tree), Input::Key(&parse_keys(name).unwrap()[0]))
}

#[track_caller]
fn pressed(effect: Effect) -> Vec<String> {
    let Effect::Presses(presses) = effect else { panic!("{effect:?}") };
    let mut names: Vec<String> = presses.into_iter().map(|press| press.name).collect();
    names.dedup();
    names
}

fn with_focus_on(fixture: &str, selector: &str) -> Recording {
    let mut recording = Recording::load(fixture);
    let id = only(&recording.tree(), selector).id.clone();
    for node in &mut recording.raw.nodes {
        node.flags.set(Flags::FOCUSED, node.id == id);
    }
    recording
}

#[test]
fn a_click_presses_a_button_opens_a_list_and_only_places_the_caret_in_a_field() {
    for name in ["gtk3_form", "gtk4_form", "qt_form"] {
        let tree = tree(name);
        assert_eq!(pressed(click(&only(&tree, "Delete"))), ["Delete"], "{name}");
        assert!(matches!(click(&only(&tree, "Colour")), Effect::Opens(_)), "{name}");
        assert_eq!(click(&only(&tree, "Name")), Effect::Nothing, "{name}");
    }
}

#[test]
fn enter_in_a_field_presses_the_button_of_its_own_form() {
    for browser in BROWSERS {
        for (field, button) in [("Search", "Go"), ("Card", "Pay now"), ("Address", "Place order"), ("Chat", "Send")] {
            let tree = with_focus_on(&format!("{browser}_shop"), &format!(r#"document > textbox "{field}""#)).tree();
            assert_eq!(pressed(key(&tree, "Enter")), [button], "{field} in {browser}");
            assert_eq!(key(&tree, "Space"), Effect::EDITS);
        }
    }
}

#[test]
fn a_focus_that_is_out_of_view_is_unknown_until_the_whole_window_is_read() {
    let mut recording = with_focus_on("gtk3_form", "Row 55");
    assert_eq!(pressed(key(&recording.tree(), "Enter")), ["Row 55"]);
    recording.scene.reach = crate::Reach::InView;
    assert!(matches!(key(&recording.tree(), "Enter"), Effect::Unknown(_)));
}

#[test]
fn a_cell_is_a_command_only_if_the_page_listens_to_it_and_it_is_no_file() {
    for browser in BROWSERS {
        let tree = tree(&format!("{browser}_choices"));
        assert!(pressed(click(&only(&tree, r#"cell "Remove""#))).contains(&"Remove".into()), "{browser}");
        assert!(pressed(click(&only(&tree, "Erase account"))).contains(&"Erase account".into()), "{browser}");
        assert!(!pressed(click(&only(&tree, r#"cell "delete-me.txt""#))).contains(&"delete-me.txt".into()));
    }
}

#[test]
fn keys_and_the_wheel_choose_in_a_closed_combo_box() {
    let tree = with_focus_on("chromium_choices", r#"combobox "Action""#).tree();
    assert_eq!(pressed(key(&tree, "Down")), ["Delete all"]);
    assert_eq!(pressed(key(&tree, "End")), ["Archive"]);
    assert_eq!(pressed(effect(Some(&tree), Input::Text("d"))), ["Delete all"]);

    let form = self::tree("gtk3_form");
    let wheel = |selector: &str| effect(Some(&form), Input::Wheel(spot_on(&only(&form, selector))));
    assert_eq!(pressed(wheel("Colour")), ["Red", "Green", "Blue", "Yellow"]);
    assert_eq!(wheel("Row 2"), Effect::Nothing);
}

#[test]
fn delete_is_harmless_in_a_list_only_if_no_row_can_be_selected() {
    let rows: Vec<Found> = tree("gtk4_long_list").all().filter(|it| it.is_row()).collect();
    for focused in [None, Some(&rows[0].id)] {
        let delete = |selected: Option<&Found>, reach| {
            let mut recording = Recording::load("gtk4_long_list");
            recording.scene.reach = reach;
            for node in &mut recording.raw.nodes {
                node.flags.set(Flags::FOCUSED, Some(&node.id) == focused);
                node.flags.set(Flags::SELECTED, selected.is_some_and(|row| row.id == node.id));
            }
            key(&recording.tree(), "Delete")
        };
        assert_eq!(pressed(delete(Some(&rows[3]), crate::Reach::InView)), ["Delete"], "{focused:?}");
        // This list has rows that it has not made.
        for reach in [crate::Reach::InView, crate::Reach::Everything] {
            assert!(matches!(delete(None, reach), Effect::Unknown(_)), "{focused:?} {reach:?}");
        }
    }
    assert_eq!(key(&with_focus_on("gtk3_form", "Name").tree(), "Delete"), Effect::EDITS);
}

#[test]
fn the_question_of_a_form_is_unread_if_its_tree_was_cut() {
    let mut recording = Recording::load("gtk3_form");
    let frame = recording.raw.frame;
    recording.raw.nodes[frame].role = RawRole::Dialog;
    let question =
        |recording: &Recording| click(&only(&recording.tree(), "Delete")).presses()[0].context.question.clone();
    assert!(matches!(question(&recording), Question::Before(_)));
    recording.raw.nodes[frame].gap = Some(Gap::TooLarge);
    assert_eq!(question(&recording), Question::Unread { is_in_dialog: true });
}

#[test]
fn a_pages_question_is_a_dialog_though_firefox_calls_it_a_panel() {
    let recording = Recording::load("firefox_question");
    let question = recording.raw.nodes.iter().find(|it| it.aria_role == "dialog").unwrap();
    assert_eq!(question.role, RawRole::Panel);
    let tree = recording.tree();
    assert_eq!(modal_over(&only(&tree, "Other")).unwrap().index, only(&tree, "dialog").index);
    let asked = click(&only(&tree, "OK")).presses()[0].context.question.clone();
    assert!(matches!(&asked, Question::OfDialog(words) if words.contains("Permanently delete")), "{asked:?}");
}

#[test]
fn a_window_with_no_tree_has_nothing_to_ask_about() {
    assert_eq!(effect(None, Input::Key(&parse_keys("Enter").unwrap()[0])), Effect::EDITS);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    /// However it is reached, by a click at its place, its own action or a key, a button's name is judged.
    #[test]
    fn no_way_of_pressing_a_button_hides_its_name((name, pick) in any_fixture()) {
        let mut recording = Recording::load(&name);
        let tree = recording.tree();
        let is_on_top = |node: &Found| node.popup.is_some() || !tree.has_open_menu();
        let buttons: Vec<Found> =
            tree.all().filter(|node| node.is_pressable() && node.visible.is_some() && is_on_top(node)).collect();
        prop_assume!(!buttons.is_empty());
        let button = pick.get(&buttons);
        for node in &mut recording.raw.nodes {
            node.flags.set(Flags::FOCUSED, node.id == button.id);
            // An open menu shows as such by the item that is selected.
            if !button.ancestors().any(|above| above.id == node.id) {
                node.flags.remove(Flags::SELECTED);
            }
        }
        let action = effect(Some(&tree), Input::Action { node: button, name: "click" });
        for effect in [click(button), action, key(&recording.tree(), "Enter"), key(&recording.tree(), "Space")] {
            let is_named = effect.presses().iter().any(|press| press.name == button.name);
            prop_assert!(is_named, "{} in {}: {:?}", button.label(), name, effect);
        }
    }

    #[test]
    fn enter_is_unknown_where_the_focus_may_be_in_a_part_that_was_not_read((name, _) in any_fixture()) {
        let mut recording = Recording::load(&name);
        for node in &mut recording.raw.nodes {
            node.flags.remove(Flags::FOCUSED | Flags::SELECTED);
        }
        recording.raw.nodes[recording.raw.frame].gap = Some(Gap::OutOfTime);
        prop_assert!(matches!(key(&recording.tree(), "Enter"), Effect::Unknown(_)));
    }
}
