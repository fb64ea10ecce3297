//! What keys would do.

use std::rc::Rc;

use aquarium_protocols::{
    keys::{Chord, Key},
    role::Role,
};

use super::{Effect, Evidence, Press, activated, as_press, choosing, hiding};
use crate::{Found, Presence, Reach, Tree, raw::Flags};

const FOCUS_OUT_OF_VIEW: &str = "the element that has the focus is out of view";
const BUTTON_OUT_OF_VIEW: &str = "the button that Enter stands for may be out of view";
/// How many buttons in a row may belong to the fields before them.
const MAX_NEIGHBOURS: usize = 3;

pub(super) fn key(tree: &Rc<Tree>, chord: &Chord) -> Effect {
    match chord.key {
        key if key.activates() => activation(tree, key.is_enter()),
        Key::ESCAPE => Effect::Nothing,
        // In a text area a plain Tab is text.
        Key::TAB if !chord.modifiers.is_empty() => Effect::Nothing,
        key if key.moves_selection() && !chord.modifiers.contains(&Key::ALT) => step(tree, key),
        key if chord.is_text() => text(tree, &key.to_char().map(String::from).unwrap_or_default()),
        _ => Effect::EDITS,
    }
}

/// What a key may choose in the closed combo box that has the focus. Where nothing claims the focus, any may have it.
fn choosing_by_key(tree: &Rc<Tree>, pick: impl Fn(&[Found], Option<usize>) -> Vec<Found>) -> Effect {
    let is_closed_combo = |node: &Found| node.role == Role::Combobox && !node.is_open() && !node.is_editable();
    let mut candidates = tree.focus_candidates();
    if candidates.is_empty() && !tree.is_browser() {
        candidates = tree.all().collect();
    }
    let mut presses = Vec::new();
    for combo in candidates.into_iter().filter(is_closed_combo) {
        match choosing(&combo, &pick) {
            Effect::Presses(more) => presses.extend(more),
            unknown => return unknown,
        }
    }
    Effect::Presses(presses)
}

/// An arrow key changes a closed combo box without opening it.
fn step(tree: &Rc<Tree>, key: Key) -> Effect {
    choosing_by_key(tree, |options, current| {
        let reached = match (key, current) {
            (Key::HOME, _) => options.first(),
            (Key::END, _) => options.last(),
            (Key::UP | Key::LEFT, Some(current)) => current.checked_sub(1).and_then(|index| options.get(index)),
            (Key::DOWN | Key::RIGHT, Some(current)) => options.get(current + 1),
            _ => return options.to_vec(),
        };
        reached.into_iter().cloned().collect()
    })
}

/// Letters choose the option of a closed combo box that starts with them.
pub(super) fn text(tree: &Rc<Tree>, text: &str) -> Effect {
    // Such a combo box says when it has the focus.
    if tree.focused().is_none() {
        return Effect::EDITS;
    }
    let first: String = text.chars().take(1).flat_map(char::to_lowercase).collect();
    choosing_by_key(tree, |options, _| {
        options.iter().filter(|option| option.name.to_lowercase().starts_with(&first)).cloned().collect()
    })
}

/// Enter or Space.
fn activation(tree: &Rc<Tree>, is_enter: bool) -> Effect {
    let candidates = tree.focus_candidates();
    let may_be_elsewhere = |node: &Found| {
        let only_looks_focused = node.is_row() && node.profile.reading.current_rows_look_focused;
        (only_looks_focused && node.popup.is_none()) || (node.role == Role::Document && node.is_of_browser())
    };
    if tree.reach != Reach::Everything && candidates.iter().all(may_be_elsewhere) {
        return Effect::Unknown(FOCUS_OUT_OF_VIEW);
    }
    if candidates.is_empty() {
        return without_focus(tree);
    }
    let mut presses = Vec::new();
    for node in candidates.iter().rev() {
        match activation_of(node, is_enter) {
            Effect::Presses(more) => presses.extend(more),
            unknown => return unknown,
        }
    }
    Effect::Presses(presses)
}

/// The app does not say what has the focus, so it may be any control in the window.
fn without_focus(tree: &Rc<Tree>) -> Effect {
    if let Some(unknown) = tree.nodes.iter().find_map(|node| hiding(node.gap)) {
        return unknown;
    }
    let controls = tree.all().filter(|node| node.is_pressable() && node.presence != Presence::InClosedMenu);
    Effect::Presses(controls.filter_map(|node| as_press(&node)).collect())
}

fn activation_of(node: &Found, is_enter: bool) -> Effect {
    if node.is_text_area() || node.is_spreadsheet_cell() || (node.is_editable() && !is_enter) {
        return Effect::EDITS;
    }
    let mut presses = activated(node).presses().to_vec();
    let is_plain_words = !node.role.is_control() && node.is_in_page() && node.role != Role::Document;
    if is_plain_words {
        // A page has made it focusable, so it acts as a button.
        let parts = node.self_and_descendants().filter(|part| !part.role.is_control()).take(MAX_NEIGHBOURS);
        presses.extend(parts.map(|part| Press::of(&part, Evidence::Choice)));
    }
    if !is_enter || node.is_pressable() || node.role == Role::Option || is_plain_words {
        return Effect::Presses(presses);
    }
    match submitted_from(node) {
        Effect::Presses(submitted) => Effect::Presses([presses, submitted].concat()),
        unknown => unknown,
    }
}

fn form_of(node: &Found) -> Option<usize> {
    node.ancestors().find(|above| above.role == Role::Form).map(|form| form.index)
}

/// What Enter presses when it goes to an element that is no button.
pub(super) fn submitted_from(field: &Found) -> Effect {
    let (tree, form) = (&field.tree, form_of(field));
    if field.role == Role::Document && field.is_of_browser() {
        return Effect::EDITS;
    }
    let is_in_page = field.is_in_page();
    let defaults: Vec<Found> =
        tree.all().filter(|node| node.flags.contains(Flags::IS_DEFAULT) && node.is_in_page() == is_in_page).collect();
    let of_its_form: Vec<&Found> = defaults.iter().filter(|button| form_of(button) == form).collect();
    if !of_its_form.is_empty() && (form.is_some() || !is_in_page) {
        return Effect::Presses(of_its_form.into_iter().map(|it| Press::of(it, Evidence::Control)).collect());
    }
    let mut presses: Vec<Press> = neighbours(field).map(|button| Press::of(&button, Evidence::Neighbour)).collect();
    if let Some(form) = form {
        if tree.reach != Reach::Everything {
            return Effect::Unknown(BUTTON_OUT_OF_VIEW);
        }
        if let Some(unknown) = hiding(tree.at(form).gap_inside()) {
            return unknown;
        }
        // A button outside every form can belong to one by its `form` attribute.
        presses.extend(defaults.iter().filter(|it| form_of(it).is_none()).map(|it| Press::of(it, Evidence::Control)));
    } else if !is_in_page {
        if let Some(unknown) = tree.nodes.iter().find_map(|node| hiding(node.gap)) {
            return unknown;
        }
        if !field.profile.reading.reports_default_button {
            presses.extend(dialog_buttons(field).map(|button| Press::of(&button, Evidence::Control)));
        }
    }
    Effect::Presses(presses)
}

/// The buttons of the dialog that a field is in. Any of them may be its default one.
fn dialog_buttons(field: &Found) -> impl Iterator<Item = Found> {
    let dialog = field.ancestors().find(|above| above.role == Role::Dialog);
    let inside: Vec<Found> = dialog.iter().flat_map(Found::descendants).collect();
    inside.into_iter().filter(|node| node.role == Role::Button && !node.ancestors().any(|above| above.is_row()))
}

/// The buttons that come directly after a field and the other fields of its form.
fn neighbours(field: &Found) -> impl Iterator<Item = Found> {
    let (tree, form) = (&field.tree, form_of(field));
    let is_field = |node: &Found| {
        node.role.is_checkable()
            || matches!(node.role, Role::Textbox | Role::Combobox | Role::Option | Role::Slider | Role::SpinButton)
    };
    let start = if field.is_editable() { tree.descendants(field.index).end } else { tree.nodes.len() };
    (start..tree.nodes.len())
        .map(|index| tree.at(index))
        .filter(|node| node.role.is_control() || node.role == Role::Heading)
        .take_while(move |node| form_of(node) == form)
        .skip_while(is_field)
        .take_while(|node| node.role == Role::Button)
        .take(MAX_NEIGHBOURS)
}
