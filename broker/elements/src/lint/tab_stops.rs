//! Which controls Tab should reach.

use std::{collections::HashSet, rc::Rc};

use aquarium_protocols::{Rect, element::State, role::Role};

use super::{is_active, is_in_window_corner, is_lone_control, shows};
use crate::{Found, NodeId, Tree, raw::Flags};

/// In logical pixels: the size of the buttons with which a toolkit closes or floats a pane.
const PANE_BUTTON: f64 = 16.0;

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
    let is_tiny = |it: Rect| f64::from(it.width.max(it.height)) <= PANE_BUTTON * scale;
    let is_of_a_pane = node.role == Role::Button && !node.is_in_page() && node.bounds.is_some_and(is_tiny);
    (is_lone_control(node) || only_takes_clicks)
        && shows(node)
        && is_active(node)
        && !is_reached_by_arrows(node)
        && !node.is(State::Readonly)
        && !is_in_window_corner(node, scale)
        && !is_of_a_pane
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

/// The element that has the focus. A tab or a row may only be the current one.
pub fn stop_in(tree: &Rc<Tree>) -> Option<Found> {
    let mut flagged = tree.focus_candidates();
    flagged.retain(|it| it.parent.is_some() && (it.flags.contains(Flags::FOCUSED) || it.role.is_control()));
    flagged.retain(|it| it.role != Role::Tab || !it.profile.reading.current_rows_look_focused);
    flagged.iter().rfind(|it| !it.is_row()).or(flagged.last()).cloned()
}

/// Whether Tab may do more in an element than leave it: be typed, take a suggestion, or select the next row.
pub fn may_keep_tab(node: &Found) -> bool {
    let may_have_lines = node.role == Role::Textbox && node.is_editable() && !node.profile.reading.describes_fields;
    let keeps_it = node.is_text_area()
        || may_have_lines
        || node
            .self_and_ancestors()
            .any(|it| it.role == Role::Combobox && (it.is_open() || (it.is_editable() && it.is_in_page())))
        || (node.is_row() && !node.is_in_page() && node.flags.contains(Flags::SELECTABLE))
        || matches!(node.role, Role::Canvas | Role::Paragraph)
        || (node.role == Role::Document && !node.is_of_browser())
        || (!node.is_in_page() && node.self_and_ancestors().any(|it| it.role == Role::Table));
    keeps_it && !node.profile.acting.never_types_tab
}

/// Whether Tab is known to do no more than move the focus. What has the focus and is not described may be an editor.
pub fn only_moves(tree: &Rc<Tree>) -> bool {
    let has_text_area = tree.focus_candidates().iter().any(|it| it.is_text_area());
    tree.embedded.is_some_and(|it| it.acting.never_types_tab)
        || (!has_text_area && stop_in(tree).is_some_and(|it| !may_keep_tab(&it)))
}
