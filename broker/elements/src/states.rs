//! Whether an element is in a state, for waits and for filters.

use aquarium_protocols::{element::State, role::Role};

use crate::{Found, build::vocabulary, raw::Flags, target};

/// A row is ticked by the tick box in it.
fn ticked_by(node: &Found) -> Found {
    let has_none = node.is_row() && !target::has_tick_box(node);
    has_none.then(|| target::tick_box_in_row(node)).flatten().unwrap_or_else(|| node.clone())
}

/// Whether asking makes sense. A label is neither checked nor unchecked.
pub fn applies_to(node: &Found, state: State) -> bool {
    match state {
        State::FromPixels => true,
        _ if node.is_from_pixels() => false,
        _ if node.is(state) => true,
        State::Checked | State::Mixed => {
            // A toolkit may not say that a row or a menu's item has a tick box until that is ticked.
            let may_hide_it = !node.is_in_page() && (node.is_row() || node.role.is_menu_item());
            let tick_box = ticked_by(node);
            tick_box.role.is_checkable() || tick_box.is_toggle() || target::has_tick_box(&tick_box) || may_hide_it
        }
        State::Pressed => node.role == Role::Button,
        State::Disabled => node.is_interactive() || !(node.role.is_static_text() || node.role == Role::Image),
        State::Focused => {
            node.is_interactive() || node.flags.contains(Flags::FOCUSABLE) || node.role == Role::Paragraph
        }
        State::Selected => {
            node.is_row() || node.is_cell() || node.role.is_menu_item() || matches!(node.role, Role::Option | Role::Tab)
        }
        State::Expanded | State::Collapsed => {
            node.flags.intersects(Flags::EXPANDABLE | Flags::EXPANDED)
                || node.opens_menu
                || matches!(node.role, Role::Combobox | Role::TreeItem)
                || node.is_open()
        }
        State::Readonly | State::Password | State::Required | State::Invalid => !node.role.is_static_text(),
        State::Modal | State::Offscreen => true,
    }
}

/// Qt Quick calls the current tab of a bar checked, and Qt 5 calls it focused.
fn current_tab(tab: &Found) -> Option<Found> {
    let bar = tab.ancestors().next()?;
    let tabs = || bar.tree.children(bar.index).map(|index| bar.tree.at(index)).filter(|it| it.role == Role::Tab);
    [Flags::SELECTED, Flags::CHECKED, Flags::FOCUSED]
        .into_iter()
        .find_map(|flag| tabs().find(|it| it.flags.contains(flag)))
}

/// For an element whose toolkit may not say that it is disabled: itself or a part of it, which is then drawn faint.
pub fn faint_if_disabled(node: &Found) -> Option<Found> {
    let may_hide_it =
        (node.profile.reading.hides_disabled)(node.role) && !node.is(State::Disabled) && !node.is(State::Selected);
    let has_words = |it: &Found| !it.name.is_empty() && it.descendants().next().is_none();
    node.self_and_descendants().filter(|it| may_hide_it && has_words(it)).min_by_key(|it| it.visible.is_none())
}

/// Whether an element is known to be in a state, or known not to be.
pub fn holds(node: &Found, state: State, is_wanted: bool) -> bool {
    let has_it = match state {
        // A box that is half ticked is neither.
        State::Checked if ticked_by(node).is(State::Mixed) => return false,
        // Toolkits disagree on whether a button that stays in is checked or pressed.
        State::Checked => ticked_by(node).is_on(),
        State::Disabled => !vocabulary::is_enabled(node.flags),
        State::Focused => node.is(state) || (node.flags.contains(Flags::FOCUSED) && node.role != Role::Document),
        State::Selected if node.role == Role::Tab && !node.is_in_page() => {
            node.is(state) || current_tab(node).is_some_and(|it| it.index == node.index)
        }
        // GTK 4.8 calls a button that stays in a push button.
        State::Pressed => node.is(state) || node.flags.contains(Flags::PRESSED),
        State::Expanded => node.is_open(),
        State::Collapsed => !node.is_open(),
        _ => node.is(state),
    };
    applies_to(node, state) && has_it == is_wanted
}
