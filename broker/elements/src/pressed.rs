//! Which element a click has gone to, by the focus, the selection or the tick that it has moved.

use std::rc::Rc;

use aquarium_protocols::{Point, element::State, role::Role};

use crate::{Found, Tree, cover, raw::Flags, target::Identity};

pub(crate) fn is_choice(node: &Found) -> bool {
    node.is_row() || node.role.is_checkable() || matches!(node.role, Role::Option | Role::Tab)
}

pub(crate) fn is_chosen(node: &Found) -> bool {
    node.is(State::Selected) || node.is_on()
}

/// The list, the bar or the group that a choice is made in.
fn holder_of(choice: &Found) -> Option<Found> {
    choice.ancestors().find(|above| !above.is_row())
}

/// A choice, what is in it, and the row that it is in. The branches of a tree hold one another, and are no such parts.
pub(crate) fn parts_of(choice: &Found) -> impl Iterator<Item = Found> {
    let all = choice.self_and_descendants().chain(choice.ancestors().filter(|it| it.is_row()));
    all.filter(|it| it.role != Role::TreeItem || choice.role != Role::TreeItem || it.name == choice.name)
}

/// An element in another tree. Qt makes the cells of a tree anew whenever it is asked for them.
pub(crate) fn twin_of(node: &Found, other: &Rc<Tree>) -> Option<Found> {
    let is_alike = |it: &Found| (it.role, &it.name, it.bounds) == (node.role, &node.name, node.bounds);
    Identity::of(node).find_in(other).or_else(|| other.all().find(is_alike))
}

/// Another choice of the same list or group that has changed, while the named one has not.
fn other_choice(named: &Found, after: &Rc<Tree>) -> Option<Found> {
    let own = named.self_and_ancestors().find(|it| it.role.is_control()).filter(is_choice)?;
    let (holder, is_tick_box) = (after.find(&holder_of(&own)?.id)?, matches!(own.role, Role::Checkbox | Role::Switch));
    let has_got_it = |now: Found| match is_tick_box {
        true => now.is_on() != own.is_on() || now.is(State::Mixed) != own.is(State::Mixed),
        false => parts_of(&now).any(|it| is_chosen(&it)),
    };
    if own.role.is_menu_item() || twin_of(&own, after).is_some_and(has_got_it) {
        return None;
    }
    let has_changed = |now: &Found| match twin_of(now, &own.tree) {
        Some(before) if is_tick_box => before.is_on() != now.is_on(),
        before => is_chosen(now) && before.is_none_or(|it| !is_chosen(&it)),
    };
    holder.descendants().find(|it| it.role == own.role && it.name != own.name && has_changed(it))
}

/// A control that claims the point too, and has got the focus.
fn focused_rival(named: &Found, point: Point, after: &Rc<Tree>) -> Option<Found> {
    after.find(&named.id).filter(|now| now.bounds == named.bounds && !now.is(State::Focused))?;
    let rivals = cover::rivals_at(named, point).into_iter().filter_map(|rival| rival.element);
    rivals.filter(|it| !it.is(State::Focused)).find_map(|it| after.find(&it.id).filter(|now| now.is(State::Focused)))
}

/// A link that has got the focus. A page may stretch one over a whole card, which no hit test sees.
fn focused_link(named: &Found, after: &Rc<Tree>) -> Option<Found> {
    let own = after.find(&named.id).filter(|_| named.is_in_page() && named.role != Role::Link)?;
    let is_newly_focused = |it: &Found| {
        named.tree.find(&it.id).is_some_and(|before| !before.is(State::Focused) && before.visible == it.visible)
    };
    let link = after.focused().filter(|it| it.role == Role::Link && it.is_in_page() && is_newly_focused(it))?;
    (own.flags.contains(Flags::FOCUSABLE) && own.states == named.states && !link.contains(&own) && !own.contains(&link))
        .then_some(link)
}

/// What a plain click at `point` has pressed in place of `named`, if the tree from after it shows that.
pub fn instead_of(named: &Found, point: Point, after: &Rc<Tree>) -> Option<Found> {
    other_choice(named, after).or_else(|| focused_rival(named, point, after)).or_else(|| focused_link(named, after))
}

/// An app may ask a question before it makes a change.
pub(crate) fn is_asking(named: &Found, after: &Rc<Tree>) -> bool {
    !after.window.focused
        || after.window.popups.len() != named.window().popups.len()
        || after.all().any(|it| it.is(State::Modal) && named.tree.find(&it.id).is_none())
}

/// The row that is still selected after a plain click on `named`, which can be selected and is not. A page
/// may follow a click at any time, so nothing is said of one.
pub fn still_selected(named: &Found, after: &Rc<Tree>) -> Option<Found> {
    let own =
        twin_of(named, after).filter(|it| it.name == named.name && !it.is_of_browser() && !is_asking(named, after))?;
    let is_chosen_whole = own.self_and_descendants().chain(own.ancestors()).any(|it| it.is_row() && is_chosen(&it));
    let list = holder_of(&own).filter(|_| own.is_row() && own.flags.contains(Flags::SELECTABLE) && !is_chosen_whole)?;
    list.descendants().find(|it| it.role == own.role && it.is(State::Selected) && !it.is_or_contains(&own))
}

/// Whether a menu shows that the pointer is not on `named`. It has selected another item; or none, and it scrolls, so
/// that the pointer may be on an arrow.
pub fn is_missed_in_menu(named: &Found, now: &Rc<Tree>) -> bool {
    let is_current = |it: &Found| it.is(State::Selected) || it.is(State::Focused);
    let Some(own) = now.find(&named.id).filter(|own| !is_current(own) && !own.is(State::Disabled)) else {
        return false;
    };
    let is_beside = |it: &Found| it.popup == own.popup && it.role.is_menu_item() && !it.is_or_contains(&own);
    let is_at_an_end = own
        .popup
        .zip(own.bounds)
        .is_some_and(|(menu, item)| item.y - menu.y < item.height || menu.bottom() - item.bottom() < item.height);
    (is_at_an_end && now.out_of_view > 0) || now.all().any(|it| is_beside(&it) && is_current(&it))
}
