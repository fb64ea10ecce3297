//! Menus, lists and dialogs that a toolkit draws over its window, with no surface of their own.

use aquarium_protocols::{element::State, role::Role};

use crate::{Node, raw::Flags};

/// Returns their indexes, and marks the dialogs among them that keep input from the rest.
pub(super) fn mark(nodes: &mut [Node]) -> Vec<usize> {
    let window = nodes[0].bounds.unwrap_or_default();
    let mut overlays = Vec::new();
    for index in 1..nodes.len() {
        let node = &nodes[index];
        let Some(area) = node.visible.filter(|_| node.profile.placement.draws_popups_in_window && node.popup.is_none())
        else {
            continue;
        };
        // Its shade counts as a part of it. An alert that does not fill the window is a toast or a banner.
        let fills_window = area.area() * 10 >= window.area() * 8;
        let is_dialog = node.role == Role::Dialog || (node.role == Role::Alert && fills_window);
        let has_focus = nodes[index..node.end].iter().any(|it| it.flags.contains(Flags::FOCUSED) || it.holds_focus);
        let is_in_combo = node.parent.is_some_and(|parent| nodes[parent].role == Role::Combobox);
        if is_dialog || node.role == Role::Menu || (node.role == Role::Listbox && is_in_combo) {
            overlays.push(index);
        }
        let is_modal = fills_window || (has_focus && !node.profile.reading.reports_modality);
        if is_dialog && is_modal && !node.is(State::Modal) {
            nodes[index].states.push(State::Modal);
        }
    }
    overlays
}
