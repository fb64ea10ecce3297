//! What the pointer's buttons and wheel would do.

use std::rc::Rc;

use aquarium_protocols::{role::Role, selector::loose_name, tools::input::Button};

use super::{Effect, Evidence, Press, Question, Spot, as_press, choosing, hiding, is_file_name, only_opens};
use crate::{Found, Tree};

/// Static text that is this short may be a button that a page has made of it.
const MAX_WORDS_OF_A_CAPTION: usize = 4;

pub(super) fn press(tree: &Rc<Tree>, spot: Spot, button: Button, target: Option<&Found>, is_on_top: bool) -> Effect {
    let mut stack = tree.stack_at(spot.point, spot.popup);
    if let Some(top) = target.filter(|_| is_on_top).and_then(|target| tree.find(&target.id)) {
        stack.retain(|node| top.is_or_contains(node) || node.contains(&top));
    }
    let element = target.cloned().or_else(|| tree.element_at(spot.point, spot.popup));
    // A popup that the app does not describe is like a window with no tree.
    let Some(element) = element else { return Effect::EDITS };
    // The right button opens a context menu, except in a menu, where it chooses.
    if button == Button::Right && !element.role.is_menu_item() {
        return Effect::EDITS;
    }
    if let Some(unknown) = hiding(stack.first().and_then(|top| top.gap)) {
        return unknown;
    }
    let mut presses = Vec::new();
    let around = stack.iter().cloned().chain(element.self_and_ancestors());
    for press in around.filter_map(|node| as_press(&node)).chain(caption(&stack)) {
        if !presses.contains(&press) {
            presses.push(press);
        }
    }
    let places_the_caret = element.is_editable()
        || element.is_spreadsheet_cell()
        || matches!(element.role, Role::Terminal | Role::SpinButton);
    match button {
        Button::Left if places_the_caret && presses.is_empty() => Effect::Nothing,
        Button::Left if only_opens(&element) => Effect::Opens(presses),
        _ => Effect::Presses(presses),
    }
}

/// The topmost element, if it is a few plain words that belong to no row and no tick box.
fn caption(stack: &[Found]) -> Option<Press> {
    let top = stack.first()?;
    let is_plain = top.role.is_static_text() || matches!(top.role, Role::Image | Role::Generic | Role::Group);
    let is_short = top.name.split_whitespace().count() <= MAX_WORDS_OF_A_CAPTION && !is_file_name(&top.name);
    // Outside a page, a cell's words are data.
    let is_data = stack.iter().any(|it| it.role.is_checkable() || (it.role == Role::Cell && !it.is_in_page()));
    let labels_a_tick_box = || {
        let is_its_box = |it: Found| it.role.is_checkable() && loose_name(&it.name) == loose_name(&top.name);
        top.role == Role::Label && top.tree.all().any(is_its_box)
    };
    // With no question before it, a plain "Yes" is data.
    let without_empty_question = |mut press: Press| {
        if press.context.question == Question::Before(String::new()) {
            press.context.question = Question::None;
        }
        press
    };
    (is_plain && is_short && !is_data && !labels_a_tick_box() && !top.is_editable())
        .then(|| without_empty_question(Press::of(top, Evidence::Control)))
}

/// Letting go over a menu item chooses it, and a drop on "Delete" deletes.
pub(super) fn release(tree: &Rc<Tree>, spot: Spot) -> Effect {
    match press(tree, spot, Button::Left, None, false) {
        Effect::Nothing => Effect::EDITS,
        Effect::Opens(presses) => Effect::Presses(presses),
        other => other,
    }
}

pub(super) fn wheel(tree: &Rc<Tree>, spot: Spot) -> Effect {
    let turns = |node: &Found| match node.role {
        // In a page only a number field that has the focus follows the wheel.
        Role::SpinButton => {
            node.profile.acting.wheel_changes_values || node.is(aquarium_protocols::element::State::Focused)
        }
        Role::Combobox | Role::Slider => node.profile.acting.wheel_changes_values && !node.is_open(),
        Role::Tab => node.profile.acting.wheel_changes_values && !node.is_of_browser(),
        _ => false,
    };
    match tree.stack_at(spot.point, spot.popup).into_iter().find(turns) {
        Some(combo) if combo.role == Role::Combobox => choosing(&combo, |options, _| options.to_vec()),
        Some(_) => Effect::EDITS,
        None => Effect::Nothing,
    }
}
