//! What keys would do.

use std::rc::Rc;

use aquarium_protocols::{
    Rect,
    element::State,
    keys::{Chord, Key},
    role::Role,
};

use super::{Effect, Evidence, Press, Question, activated, as_press, choosing, context::is_field, hiding};
use crate::{
    Found, Presence, Reach, Tree,
    lint::tab_stops,
    raw::{Flags, RawRole},
};

const FOCUS_OUT_OF_VIEW: &str = "the element that has the focus is out of view";
const SELECTION_OUT_OF_VIEW: &str = "what is selected may be out of view";
const BUTTON_OUT_OF_VIEW: &str = "the button that Enter stands for may be out of view";
/// How many buttons in a row may belong to the fields before them.
const MAX_NEIGHBOURS: usize = 3;
/// A button is beside a box if it is within this many of its own heights.
const MAX_GAP: i32 = 4;

pub(super) fn key(tree: &Rc<Tree>, chord: &Chord) -> Effect {
    match chord.key {
        key if key.activates() => activation(tree, chord),
        // With Shift it asks first, and the answer is judged.
        key if key.is_delete() && chord.modifiers.is_empty() => deletion(tree),
        Key::ESCAPE => Effect::Nothing,
        // In a text area a plain Tab is text.
        Key::TAB if !chord.modifiers.is_empty() => Effect::Nothing,
        Key::TAB if tab_stops::only_moves(tree) => Effect::Nothing,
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

/// The Delete key deletes what is selected in a list, such as files or mails.
fn deletion(tree: &Rc<Tree>) -> Effect {
    let is_list = |node: &Found| node.is_row() || matches!(node.role, Role::List | Role::Table | Role::Tree);
    // A grid of icons may hold the focus as a plain pane, and describe none of them.
    let is_grid =
        |node: &Found| matches!(node.raw_role, RawRole::DirectoryPane | RawRole::LayeredPane) && node.index > 0;
    let is_holder =
        |node: &Found| is_list(node) && !node.is_editable() && !node.is_sheet() && !node.is_spreadsheet_cell();
    let candidates = tree.focus_candidates();
    // Where nothing claims the focus, any may have it.
    let holder = match candidates.iter().find(|it| is_grid(it)).or(candidates.last()) {
        Some(focused) if is_grid(focused) || is_holder(focused) => focused.clone(),
        Some(_) => return Effect::EDITS,
        None => tree.root(),
    };
    let is_selected = |node: &Found| node.is_row() && node.is(State::Selected) && !node.is_spreadsheet_cell();
    // The row that has the focus need not be the one that is selected.
    let around = holder.self_and_ancestors().find(|it| is_list(it) && !it.is_row());
    let list = around.filter(|_| !is_grid(&holder)).unwrap_or_else(|| holder.clone());
    let row = holder.self_and_ancestors().chain(list.descendants()).find(is_selected);
    let row = row.or_else(|| holder.self_and_descendants().find(is_grid));
    if row.is_none() && tree.reach != Reach::Everything {
        return Effect::Unknown(SELECTION_OUT_OF_VIEW);
    }
    if let (None, Some(gap)) = (&row, list.gap_inside()) {
        return Effect::Unknown(gap.reason());
    }
    let deleting = |row: Found| {
        let named = row.descendants().find(|it| it.is_row() && !it.name.is_empty()).unwrap_or_else(|| row.clone());
        Press {
            label: format!("Delete on {}", named.label()),
            area: named.visible,
            ..Press::named("Delete", Question::None)
        }
    };
    Effect::Presses(row.map(deleting).into_iter().collect())
}

/// Enter or Space.
fn activation(tree: &Rc<Tree>, chord: &Chord) -> Effect {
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
        match activation_of(node, chord.key.is_enter()) {
            Effect::Presses(more) => presses.extend(more.into_iter().chain(sent_from(node, chord))),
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

/// A box for a message, as opposed to an editor.
pub fn is_small_box(field: &Found) -> bool {
    field.is_text_field() && field.visible.is_some_and(|area| area.height * 2 < field.window().bounds.height)
}

/// What Enter may stand for in a box that has Send beside it. With Ctrl or Alt, Send may be anywhere in the window.
fn sent_from(field: &Found, chord: &Chord) -> Vec<Press> {
    let is_text = field.is_text_field() || field.is_text_area();
    if !chord.key.is_enter() || !is_text || field.role == Role::Terminal {
        return Vec::new();
    }
    let is_shortcut = chord.modifiers.iter().any(|key| *key != Key::SHIFT);
    let area = field.visible.filter(|_| is_small_box(field));
    let is_beside = |button: &Found| {
        let is_near = |(area, it): (Rect, Rect)| {
            let is_level = it.y < area.bottom() || field.is_multi_line();
            it.bottom() > area.y && is_level && area.grown_by(MAX_GAP * it.height).intersection(it).is_some()
        };
        area.zip(button.visible).is_some_and(is_near) && form_of(button) == form_of(field)
    };
    let buttons = field.tree.all().filter(|it| it.role == Role::Button || it.is_clickable);
    let mut presses: Vec<Press> =
        buttons.filter(|it| is_shortcut || is_beside(it)).map(|it| Press::of(&it, Evidence::Neighbour)).collect();
    if field.is_multi_line() && area.is_some() {
        presses.extend(neighbours(field).map(|button| Press::of(&button, Evidence::Neighbour)));
        presses.push(Press { label: format!("Enter in {}", field.label()), ..Press::of(field, Evidence::Draft) });
    }
    presses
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
    let start = if field.is_editable() { tree.descendants(field.index).end } else { tree.nodes.len() };
    (start..tree.nodes.len())
        .map(|index| tree.at(index))
        .filter(|node| node.role.is_control() || node.role == Role::Heading)
        .take_while(move |node| form_of(node) == form)
        .skip_while(|node| is_field(node) || node.role == Role::Option)
        .take_while(|node| node.role == Role::Button)
        .take(MAX_NEIGHBOURS)
}
