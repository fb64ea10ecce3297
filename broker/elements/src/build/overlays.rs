//! Menus, lists and dialogs that a toolkit draws over its window, with no surface of their own.

use aquarium_protocols::{element::State, role::Role};

use crate::{Node, raw::Flags};

/// Returns their indexes, and marks the dialogs among them that keep input from the rest.
pub(super) fn mark(nodes: &mut [Node]) -> Vec<usize> {
    let window = nodes[0].bounds.unwrap_or_default();
    let mut overlays = Vec::new();
    for index in 1..nodes.len() {
        let (node, inside) = (&nodes[index], &nodes[index + 1..nodes[index].end]);
        let may_be_one = node.profile.placement.draws_popups_in_window && node.popup.is_none();
        let Some(area) = node.visible.filter(|_| may_be_one) else { continue };
        // A dialog's shade counts as a part of it. An alert that does not fill the window is a toast or a banner.
        let fills_window = area.area() * 10 >= window.area() * 8;
        let has_focus = inside.iter().chain([node]).any(|it| it.flags.contains(Flags::FOCUSED) || it.holds_focus);
        let is_modal = fills_window || (has_focus && !node.profile.reading.reports_modality);
        let only_offers =
            !inside.is_empty() && inside.iter().all(|it| it.role.is_menu_item() || it.role == Role::ListItem);
        let holder = &nodes[node.parent.unwrap_or(0)];
        let (parent, is_within_parent) = (holder.role, holder.bounds.is_some_and(|bounds| bounds.encloses(area)));
        match node.role {
            // The list of a combo box.
            Role::Dialog if node.name.is_empty() && only_offers => nodes[index].role = Role::Menu,
            Role::Alert if !fills_window => continue,
            Role::Dialog | Role::Alert if is_modal && !node.is(State::Modal) => nodes[index].states.push(State::Modal),
            Role::Dialog | Role::Alert | Role::Menu => {}
            Role::Listbox | Role::Option if parent == Role::Combobox && !is_within_parent => {}
            Role::List if parent == Role::Menu => {}
            _ => continue,
        }
        overlays.push(index);
    }
    overlays
}
