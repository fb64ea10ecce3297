//! Which element a click has gone to, by the focus, the selection or the tick that it has moved.

use std::rc::Rc;

use aquarium_protocols::{Point, element::State, role::Role};

use crate::{Found, Tree, cover, raw::Flags, target::Identity, toolkit::Witness};

fn is_choice(node: &Found) -> bool {
    node.is_row() || node.role.is_checkable() || matches!(node.role, Role::Option | Role::Tab)
}

fn is_chosen(node: &Found) -> bool {
    node.is(State::Selected) || node.is_on()
}

/// The list, the bar or the group that a choice is made in.
fn holder_of(choice: &Found) -> Option<Found> {
    choice.ancestors().find(|above| !above.is_row())
}

/// An element in another tree. Qt makes the cells of a tree anew whenever it is asked for them.
fn twin_of(node: &Found, after: &Rc<Tree>) -> Option<Found> {
    let is_alike = |it: &Found| (it.role, &it.name, it.bounds) == (node.role, &node.name, node.bounds);
    Identity::of(node).find_in(after).or_else(|| after.all().find(is_alike))
}

/// Another choice of the same list or group that has changed, while the named one has not.
fn other_choice(named: &Found, after: &Rc<Tree>) -> Option<Found> {
    let own = named.self_and_ancestors().find(|it| it.role.is_control()).filter(is_choice)?;
    let (holder, is_tick_box) = (after.find(&holder_of(&own)?.id)?, matches!(own.role, Role::Checkbox | Role::Switch));
    let has_got_it = |now: Found| match is_tick_box {
        true => now.is_on() != own.is_on() || now.is(State::Mixed) != own.is(State::Mixed),
        false => now.self_and_descendants().chain(now.ancestors().filter(|it| it.is_row())).any(|it| is_chosen(&it)),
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
    let is_newly_focused = |it: &Found| named.tree.find(&it.id).is_some_and(|before| !before.is(State::Focused));
    let link = after.focused().filter(|it| it.role == Role::Link && it.is_in_page() && is_newly_focused(it))?;
    (own.flags.contains(Flags::FOCUSABLE) && own.states == named.states && !link.contains(&own) && !own.contains(&link))
        .then_some(link)
}

/// What a plain click at `point` has pressed in place of `named`, if the tree from after it shows that.
pub fn instead_of(named: &Found, point: Point, after: &Rc<Tree>) -> Option<Found> {
    other_choice(named, after).or_else(|| focused_rival(named, point, after)).or_else(|| focused_link(named, after))
}

/// The row that is still selected after a plain click on `named`, which can be selected and is not. A
/// page may follow a click at any time, so nothing is said of one.
pub fn still_selected(named: &Found, after: &Rc<Tree>) -> Option<Found> {
    let own = after.find(&named.id).filter(|it| it.name == named.name && !it.is_of_browser())?;
    let is_chosen_whole = own.self_and_descendants().chain(own.ancestors()).any(|it| it.is_row() && is_chosen(&it));
    let list = holder_of(&own).filter(|_| own.is_row() && own.flags.contains(Flags::SELECTABLE) && !is_chosen_whole)?;
    list.descendants().find(|it| it.role == own.role && it.is(State::Selected) && !it.is_or_contains(&own))
}

/// Whether a click that reaches an element always leaves a sign. A choice changes. Anything else takes the focus, or is
/// drawn pressed by its toolkit, unless its own action stands in for the pointer.
pub fn leaves_a_sign(named: &Found, is_by_pointer: bool) -> bool {
    let responds = match named.is_of_browser() {
        true => named.flags.contains(Flags::FOCUSABLE),
        false => named.profile.acting.witness == Witness::Tree,
    };
    // All that tells a disabled row of Qt is that the others can be selected.
    let is_one_of_such =
        |it: Found| it.role == named.role && it.parent == named.parent && it.flags.contains(Flags::SELECTABLE);
    let is_selectable = named.role == Role::Tab || named.tree.all().any(is_one_of_such);
    named.role.is_checkable()
        || (is_choice(named) && is_selectable)
        || (is_by_pointer && named.is_pressable() && responds)
}

/// Whether the tree from after a click has a sign of it: anything in view has changed, or `named` has the focus or the
/// selection. A click that misses moves the focus too, and a page may make its elements anew at any time.
pub fn has_a_sign(named: &Found, after: &Rc<Tree>) -> bool {
    if has_to_change(named) {
        let is_asking = |it: Found| it.is(State::Modal) && named.tree.find(&it.id).is_none();
        let tick = |it: &Found| (it.is_on(), it.is(State::Mixed));
        let has_changed = |now: Found| tick(&now) != tick(named) || (now.role == Role::Radio && now.is_on());
        let has_lost_the_input = !after.window.focused || after.window.popups.len() != named.window().popups.len();
        return has_lost_the_input || after.all().any(is_asking) || twin_of(named, after).is_none_or(has_changed);
    }
    // A menu marks the item under the pointer, whether or not that gets the click.
    let is_a_mark =
        |it: &Found, state: State| state == State::Focused || (state == State::Selected && it.role.is_menu_item());
    let look = |it: &Found| {
        let states: Vec<State> = it.states.iter().copied().filter(|state| !is_a_mark(it, *state)).collect();
        (it.role, it.name.clone(), it.value.clone(), it.visible, states)
    };
    let shown = |tree: &Rc<Tree>| tree.all().filter(|it| it.visible.is_some() && !it.is_unlisted).collect::<Vec<_>>();
    let (before, now) = (shown(&named.tree), shown(after));
    if after.window != *named.window() || !before.iter().map(look).eq(now.iter().map(look)) {
        return true;
    }
    let Some(own) = before.iter().position(|it| it.index == named.index).map(|at| &now[at]) else { return false };
    let is_tick_box = own.role.is_checkable() && !matches!(own.role, Role::Radio | Role::MenuItemRadio);
    let has_it = |it: Found| it.is(State::Focused) || it.holds_focus || (is_chosen(&it) && !is_tick_box);
    !is_in_open_menu(own) && own.self_and_descendants().chain(own.ancestors().filter(|it| it.is_row())).any(has_it)
}

/// A toolkit's own tick box. A page may tick one at any later time.
fn has_to_change(named: &Found) -> bool {
    matches!(named.role, Role::Checkbox | Role::Radio | Role::Switch) && !named.is_of_browser()
}

/// Whether it shows a click if an element is redrawn. A menu's item and a tick box are redrawn as the pointer comes.
pub fn is_redrawing_a_sign(named: &Found) -> bool {
    !is_in_open_menu(named) && !has_to_change(named)
}

fn is_in_open_menu(named: &Found) -> bool {
    named.role.is_menu_item() && named.popup.is_some()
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
