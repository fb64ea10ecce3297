//! What an element takes from its children, and passes on to them.

use std::collections::HashSet;

use aquarium_protocols::{Rect, element::State, role::Role};

use super::{
    Place,
    content::{EMBEDDED, clean_name, is_field, node, start_of},
    flatten::Branch,
    prose,
    scrollers::scrollers_in,
    values, vocabulary,
};
use crate::{
    Gap, Presence,
    raw::{Flags, RawNode, RawRole, Text},
    toolkit::Profile,
};

/// Makes an element of an object. Its children may supply its name or its value. `is_whole` says that what is out of
/// view was read too.
pub(super) fn branch(raw: &RawNode, place: &Place, children: Vec<Branch>, is_whole: bool) -> Branch {
    let (profile, role) = (place.profile, place.role);
    let mut branch = Branch::new(node(raw, place), raw, children);
    // A tab may hold its page, whose words are not its name.
    let holds_a_page = || role == Role::Tab && branch.descendants().any(|it| is_field(it.node.role));
    if branch.node.name.is_empty() && role.is_control() && !is_field(role) && !holds_a_page() {
        branch.node.name = inner_text(&branch);
    }
    // A holder of many controls listens on their behalf.
    let most = if place.ancestry.parent == RawRole::DocumentWeb { 0 } else { 4 };
    if branch.node.is_clickable && branch.descendants().filter(|it| it.node.is_interactive()).nth(most).is_some() {
        branch.node.is_clickable = false;
        branch.node.actions.clear();
    }
    if raw.role == RawRole::Filler && profile.reading.has_made_up_combos {
        values::make_combo(&mut branch);
    }
    let has_only_words =
        || branch.children.iter().all(|child| child.node.role == Role::Text && !child.node.is_clickable);
    if branch.node.name.is_empty() && branch.node.is_clickable && has_only_words() {
        branch.node.name = inner_text(&branch);
    }
    if role == Role::Textbox && branch.node.value.as_ref().is_some_and(|value| value.contains(EMBEDDED)) {
        let is_cut = |it: &Branch| it.node.gap.is_some() || it.node.own_text.as_ref().is_some_and(|own| own.is_cut);
        let is_cut = branch.descendants().any(is_cut);
        let whole =
            Text { text: prose::of_editor(raw, &branch), is_cut: is_cut || raw.text.iter().any(|it| it.is_cut) };
        branch.node.value = Some(start_of(&whole).into());
        branch.node.is_text_cut = whole.is_cut || start_of(&whole).len() < whole.text.len();
        branch.node.own_text = Some(whole);
        branch.node.has_text = false;
    }
    let has_parts = || raw.text.as_ref().is_some_and(|it| it.text.contains(EMBEDDED));
    if role == Role::Textbox && place.ancestry.in_page && profile.reading.has_text_runs && !has_parts() {
        values::drop_last_break(&mut branch.node);
    }
    if role == Role::Combobox {
        values::read_choice(&mut branch);
    } else if role == Role::SpinButton && !place.ancestry.in_page {
        values::read_inner_field(&mut branch);
    } else if role == Role::Group
        && place.ancestry.in_page
        && (raw.role == RawRole::DateEditor || branch.node.is_editable())
    {
        values::read_boxes(&mut branch);
    }
    // A notebook that shows none of its tabs has not run out of room, and hides them on purpose.
    if role == Role::TabList
        && place.visible.is_some()
        && place.visible == place.bounds
        && branch.children.iter().all(|tab| tab.node.bounds.is_none())
        && !has_room_for_tabs(&branch)
    {
        branch.children.retain(|tab| tab.node.presence == Presence::InView);
    }
    let is_unseen = place.bounds.is_some() && place.visible.is_none() && branch.children.is_empty();
    if raw.role == RawRole::InternalFrame && place.ancestry.in_page && is_unseen {
        branch.node.gap = Some(Gap::UnseenFrame);
    }
    if role == Role::Button {
        drop_popups_words(&mut branch);
        drop_words_below_title(&mut branch);
    }
    // GTK 4.18 leaves out the tabs that do not fit, and shows arrows in their place.
    let has_arrows = || branch.children.iter().any(|it| it.node.role == Role::Button);
    let is_shown = |it: &Branch| it.node.presence == Presence::InView || it.node.flags.contains(Flags::SHOWING);
    let is_all_shown = || branch.children.iter().all(is_shown);
    if role == Role::TabList && profile.reading.lists_hidden_pages && is_whole && has_arrows() && is_all_shown() {
        branch.node.gap.get_or_insert(Gap::FarRows);
    }
    // Qt Quick makes only the tabs near those in view.
    let sticks_out = |tab: &Branch| tab.node.bounds.zip(place.bounds).is_some_and(|(tab, bar)| is_wider(tab, bar));
    if role == Role::TabList
        && profile.placement.row_cache.is_some()
        && is_whole
        && branch.children.iter().any(sticks_out)
    {
        branch.node.gap.get_or_insert(Gap::FarRows);
    }
    // The rows of a disabled list may each say that they are enabled.
    let has_rows = matches!(role, Role::List | Role::Listbox | Role::Table | Role::Tree);
    let is_holder = has_rows || (profile.reading.disables_only_holders && !role.is_control());
    if is_holder && !vocabulary::is_enabled(raw.flags) {
        branch.children.iter_mut().for_each(disable);
    } else if place.ancestry.in_page && !role.is_control() && !vocabulary::is_enabled(raw.flags) {
        branch.children.iter_mut().for_each(disable_unfocusable);
    }
    if role == Role::Group && profile.reading.reverses_grids {
        put_in_reading_order(&mut branch.children);
    }
    // The first cell of a table on a slide always says that it has the focus.
    if role == Role::Cell
        && profile.reading.has_spreadsheets
        && branch.children.iter().any(|it| it.node.role == Role::Paragraph)
    {
        branch.node.flags.remove(Flags::FOCUSED);
        branch.node.states.retain(|it| *it != State::Focused);
    }
    if role == Role::Cell {
        // The text around a link in it is not its value.
        branch.node.value.take_if(|_| has_parts() && !branch.node.name.is_empty());
        name_cell(&mut branch, profile);
    }
    if role == Role::Table && profile.placement.scrolled_rows_look_hidden {
        drop_covered_cells(&mut branch.children);
    }
    branch.node.opens_menu |= role.is_menu_item() && branch.children.iter().any(|child| child.node.role == Role::Menu);
    if raw.is_secret || (role == Role::Textbox && profile.reading.is_browser) {
        branch.children.clear();
    }
    branch.scrollers = scrollers_in(&branch, place);
    branch
}

/// Whether a notebook's page lies lower in it than a border would explain.
fn has_room_for_tabs(notebook: &Branch) -> bool {
    let page = notebook.descendants().find_map(|it| it.node.bounds);
    let lead = |(page, all): (Rect, Rect)| page.centre().y.saturating_sub(all.centre().y);
    page.zip(notebook.node.bounds).map(lead).is_some_and(|lead| lead > 10)
}

/// Whether a tab goes past either end of its bar by more than rounding would.
fn is_wider(tab: Rect, bar: Rect) -> bool {
    bar.x.saturating_sub(tab.x).max(tab.right().saturating_sub(bar.right())) > 2
}

fn disable(branch: &mut Branch) {
    let node = &mut branch.node;
    node.flags.remove(Flags::ENABLED | Flags::SENSITIVE | Flags::READ_ONLY);
    if node.role.is_control() && !node.is(State::Disabled) {
        node.states.push(State::Disabled);
    }
    branch.children.iter_mut().for_each(disable);
}

/// Firefox passes `aria-disabled` on only to what can take the focus.
fn disable_unfocusable(branch: &mut Branch) {
    match branch.node.role.is_control() {
        true if branch.node.flags.contains(Flags::FOCUSABLE) => {}
        true => disable(branch),
        false => branch.children.iter_mut().for_each(disable_unfocusable),
    }
}

/// A button that is named by its content also takes the words of the popup that it has opened.
fn drop_popups_words(button: &mut Branch) {
    let own_popup = button.node.popup;
    let is_popup = |child: &Branch| child.node.popup != own_popup;
    let Some(popup) = button.children.iter().position(is_popup) else { return };
    let first = button.children[popup].descendants().map(|it| &it.node.name).find(|name| !name.is_empty());
    let Some(at) = first.and_then(|first| button.node.name.find(&format!(" {first}"))) else { return };
    let whole = button.node.name.clone();
    for node in std::iter::once(&mut button.node).chain(button.children.iter_mut().map(|child| &mut child.node)) {
        if node.name == whole {
            node.name.truncate(at);
        }
    }
}

/// GTK 4.18 names an open expander after all that is in it.
fn drop_words_below_title(button: &mut Branch) {
    let is_expander = button.node.flags.contains(Flags::EXPANDED) && button.node.profile.reading.lists_hidden_pages;
    let title = button.descendants().find(|it| it.node.role.is_static_text()).map(|it| it.node.name.clone());
    if let Some(title) = title.filter(|title| is_expander && !title.is_empty() && button.node.name.starts_with(title)) {
        button.node.name = title;
    }
}

fn name_cell(cell: &mut Branch, profile: &Profile) {
    let node = &mut cell.node;
    if profile.reading.splits_cells {
        let parts = cell.children.extract_if(.., |part| !part.node.has_action("toggle"));
        let names: Vec<String> = parts.map(|part| part.node.name).filter(|name| !name.is_empty()).collect();
        if node.name.is_empty() {
            node.name = names.join(" ");
        }
    }
    let text = node.value.take().map(|value| clean_name(&value, profile)).filter(|text| *text != node.name);
    if node.name.is_empty() { node.name = text.unwrap_or_default() } else { node.value = text }
}

fn collect_texts(branch: &Branch, texts: &mut Vec<String>) {
    for child in &branch.children {
        let node = &child.node;
        let shows_the_choice = (branch.node.role == Role::Combobox && node.role == Role::Button)
            || (node.role == Role::Option && node.popup.is_none() && node.visible.is_some());
        if node.role.is_static_text() && !node.name.is_empty() {
            texts.push(node.name.clone());
        } else if !node.role.is_control() || shows_the_choice {
            collect_texts(child, texts);
        }
    }
}

pub(super) fn inner_text(branch: &Branch) -> String {
    let mut texts = Vec::new();
    collect_texts(branch, &mut texts);
    texts.join(" ")
}

/// A cell that a merged one covers has the bounds of that one, and a text of its own that is not drawn.
fn drop_covered_cells(cells: &mut Vec<Branch>) {
    let mut taken = HashSet::new();
    let mut is_free = |it: Rect| taken.insert((it.x, it.y, it.width, it.height));
    cells.retain(|it| it.node.role != Role::Cell || it.node.bounds.is_none_or(&mut is_free));
}

fn put_in_reading_order(children: &mut [Branch]) {
    let mut placed = children.iter().filter_map(|child| child.node.bounds);
    if let (Some(first), Some(last)) = (placed.next(), placed.next_back())
        && (first.y >= last.bottom() || (first.bottom() > last.y && first.x >= last.right()))
    {
        children.reverse();
    }
}
