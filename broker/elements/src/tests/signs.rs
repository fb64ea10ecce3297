//! What counts as a sign that a click has arrived.

use super::{Recording, only};
use crate::{
    raw::{Flags, RawNode, RawRole},
    signs::{Means, Sign},
};

/// Whether a click on the second row of a list has left its sign, if that is what became of the elements.
fn has_arrived(change: impl Fn(&mut RawNode)) -> bool {
    let mut recording = Recording::load("gtk3_form");
    for row in recording.raw.nodes.iter_mut().filter(|it| it.name.starts_with("Row ")) {
        (row.role, row.flags) = (RawRole::ListItem, row.flags | Flags::SELECTABLE);
    }
    let row = only(&recording.tree(), r#"listitem "Row 2""#);
    recording.raw.nodes.iter_mut().for_each(change);
    Sign::of(&row, Means::Pointer).unwrap().is_in(&row, &recording.tree())
}

#[test]
fn a_row_that_is_selected_or_sets_something_off_has_got_the_click() {
    assert!(has_arrived(|it| it.flags.set(Flags::SELECTED, it.name == "Row 2")));
    assert!(has_arrived(|it| it.name = it.name.replace("Greet", "Greet Row 2")));
}

#[test]
fn a_row_that_is_as_it_was_or_has_only_moved_has_not() {
    assert!(!has_arrived(|_| {}));
    assert!(!has_arrived(|it| {
        let is_a_row = it.role == RawRole::ListItem;
        for extents in it.screen_extents.iter_mut().chain(&mut it.window_extents).filter(|_| is_a_row) {
            extents.y -= 20;
        }
    }));
}
