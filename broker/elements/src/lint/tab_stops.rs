//! Which controls Tab should reach.

use std::collections::HashSet;

use aquarium_protocols::role::Role;

use super::{is_active, is_lone_control, is_window_button, shows};
use crate::{Found, NodeId};

/// What is in a bar or a list is reached with the arrow keys, or has a key of its own.
fn is_reached_by_arrows(node: &Found) -> bool {
    let holds_many = |it: &Found| match it.role {
        Role::Toolbar | Role::MenuBar | Role::Menu | Role::Listbox | Role::Tree => true,
        Role::List | Role::Table => !it.is_in_page(),
        // A tab's own button. GTK 3 has the tab's page in it too.
        Role::Tab | Role::TabList => it
            .visible
            .zip(node.visible)
            .is_some_and(|(bar, own)| bar.height < 3 * own.height && bar.contains(own.centre())),
        _ => false,
    };
    node.role == Role::Tab || node.ancestors().any(|it| holds_many(&it))
}

pub fn is_due(node: &Found, scale: f64) -> bool {
    let only_takes_clicks = node.is_clickable
        && !node.name.is_empty()
        && node.role != Role::Label
        && !node.descendants().chain(node.ancestors()).any(|it| it.is_interactive());
    (is_lone_control(node) || only_takes_clicks)
        && shows(node)
        && is_active(node)
        && !is_reached_by_arrows(node)
        && !is_window_button(node, scale)
}

/// Tab stops at one button of a group of radio buttons.
pub fn is_reached(node: &Found, stops: &HashSet<NodeId>) -> bool {
    let is_of_its_group = |it: &Found| {
        it.role == node.role
            && (node.role == Role::Radio || (node.is_toggle() && node.role == Role::Button && it.is_toggle()))
    };
    let mut its_own =
        node.self_and_descendants().chain(node.ancestors().filter(|it| it.role.is_control() && it.role != Role::Tab));
    its_own.any(|it| stops.contains(&it.id)) || node.tree.all().filter(is_of_its_group).any(|it| stops.contains(&it.id))
}

/// Whether Tab may be typed into what has the focus, or may go from cell to cell for ever.
pub fn may_keep_tab(focused: &Found) -> bool {
    focused.is_text_area()
        || (focused.role == Role::Textbox
            && focused.is_editable()
            && !focused.profile.reading.describes_fields
            && focused.visible.is_some_and(|it| it.height * 4 > it.width))
        || matches!(focused.role, Role::Canvas | Role::Paragraph)
        || (focused.role == Role::Document && !focused.is_of_browser())
        || (!focused.is_in_page() && focused.self_and_ancestors().any(|it| it.role == Role::Table))
}
