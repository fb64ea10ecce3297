//! A field's value, as its app shows it.

use aquarium_protocols::{Point, Rect, element::State, role::Role};

use super::{
    Place,
    children::inner_text,
    content::{clean_name, is_named_after_choice, own_name, start_of},
    flatten::Branch,
};
use crate::{
    Node, dates, number,
    raw::{Flags, Interfaces, RawNode, RawRole},
    toolkit::ChoiceLookup,
};

/// In pixels, to the left of the screen.
const PARKED: i32 = 5000;

/// Whether a number's text is to be read too. It has the digits that are drawn, or a date, or a word such as "Auto".
pub fn shows_its_text(raw: &RawNode, place: &Place) -> bool {
    let is_a_field = !place.ancestry.in_page || raw.flags.contains(Flags::EDITABLE);
    place.role == Role::SpinButton && is_a_field && raw.interfaces.contains(Interfaces::TEXT)
}

/// A browser may round the number itself, and give all its digits as text.
fn held_number(raw: &RawNode, place: &Place) -> Option<String> {
    let held = raw.number.filter(|it| it.is_finite() && !raw.flags.contains(Flags::INDETERMINATE))?;
    // A busy bar gives -1.
    if place.role == Role::ProgressBar && held < 0.0 {
        return None;
    }
    if !place.ancestry.in_page {
        // A slider adds its steps up, which leaves noise such as 3e-17 in place of 0.
        let stepped =
            if place.role == Role::Slider && held.abs() < 1000.0 { (held * 1e12).round() / 1e12 } else { held };
        let is_single = f64::from(held as f32) == held;
        return Some(
            is_single.then(|| number::plain_of_single(held)).flatten().unwrap_or_else(|| number::plain(stepped)),
        );
    }
    let written = &raw.attributes.value_text;
    // An empty box of a date field gives 0, and no text for it.
    if place.role == Role::SpinButton && held == 0.0 && written.is_empty() && raw.text.is_none() {
        return None;
    }
    // That tells the full hour from Chromium's empty box.
    if place.role == Role::SpinButton && written == "00" {
        return Some(written.clone());
    }
    // Firefox gives 0 for the boxes of a date that the page has filled in.
    let is_unset = held == 0.0 && place.role == Role::SpinButton;
    let in_full = written.parse::<f64>().ok().filter(|it| *it == held || f64::from(*it as f32) == held || is_unset);
    in_full.map(number::plain).or_else(|| number::plain_of_single(held))
}

/// The value that an object shows, and the number that it holds.
pub(super) fn of(raw: &RawNode, place: &Place) -> (Option<String>, Option<f64>) {
    let value = match place.role {
        _ if raw.is_secret => None,
        Role::Textbox | Role::Terminal | Role::Cell => raw.text.as_ref().map(|text| start_of(text).into()),
        Role::Slider | Role::SpinButton | Role::ProgressBar => {
            let held = held_number(raw, place);
            // A toolkit may give every object an empty text.
            let text =
                raw.text.as_ref().map(start_of).filter(|it| !it.is_empty() || raw.flags.contains(Flags::EDITABLE));
            let shown = text
                .filter(|_| shows_its_text(raw, place))
                .map(|text| raw.number.and_then(|held| number::shown_for(text, held)).unwrap_or_else(|| text.into()));
            let is_a_word =
                |it: &&String| place.role == Role::SpinButton && !it.is_empty() && it.parse::<f64>().is_err();
            let shown = shown.or(Some(&raw.attributes.value_text).filter(is_a_word).cloned());
            return (shown.or(held.clone()), held.and_then(|held| held.parse().ok()));
        }
        Role::Combobox => {
            let choice = raw.choice.as_ref().map(|choice| clean_name(choice, place.profile));
            // With nothing chosen, its name can only be a label.
            let has_choice = choice.is_some() || place.profile.reading.choice_lookup == ChoiceLookup::Name;
            let by_name = || (has_choice && is_named_after_choice(place)).then(|| own_name(raw, place));
            choice.filter(|it| !it.is_empty()).or_else(by_name)
        }
        _ => None,
    };
    (value, None)
}

/// Qt Quick's spin button holds only whole numbers, and shows what they stand for in a field of its own.
pub(super) fn read_inner_field(spin: &mut Branch) {
    let (node, field) = (&mut spin.node, spin.children.iter().find(|it| it.node.role == Role::Textbox));
    if let Some(text) = field.and_then(|it| it.node.value.clone()).filter(|_| node.own_text.is_none()) {
        node.value = Some(node.number.and_then(|held| number::shown_for(&text, held)).unwrap_or(text));
    }
}

/// Gives a page's date or time field the value that its boxes show together. That is empty until each is filled in.
pub(super) fn read_boxes(field: &mut Branch) {
    let boxes = field.descendants().map(|it| &it.node).filter(|it| matches!(it.role, Role::SpinButton | Role::Textbox));
    let read = |node: &Node| {
        let number = node.value.as_deref().filter(|it| *it != "0").and_then(dates::number_in);
        dates::part_of(&node.name, None, &[]).map(|part| Some(part).zip(number))
    };
    let parts = boxes.map(read).collect::<Option<Vec<_>>>().filter(|it| it.len() > 1);
    field.node.value =
        parts.map(|it| it.into_iter().collect::<Option<Vec<_>>>().map(|it| dates::iso_of(&it)).unwrap_or_default());
}

/// A browser adds a line break to a text that ends in an empty line, to keep that line open.
pub(super) fn drop_last_break(field: &mut Node) {
    let own = field.own_text.iter_mut().filter(|own| !own.is_cut).map(|own| &mut own.text);
    for text in own.chain(field.value.iter_mut().filter(|_| !field.is_text_cut)) {
        if text == "\n" || text.ends_with("\n\n") {
            text.pop();
        }
    }
}

pub(super) fn make_combo(holder: &mut Branch) {
    let is_arrow = |it: &Branch| it.node.raw_role == RawRole::ToggleButton && it.node.name.is_empty();
    let (entry, arrow) = match &holder.children[..] {
        [arrow] if is_arrow(arrow) && arrow.node.bounds == holder.node.bounds => (None, arrow),
        [entry, arrow] if is_arrow(arrow) && entry.node.role == Role::Textbox => (Some(entry), arrow),
        _ => return,
    };
    let node = &mut holder.node;
    node.role = Role::Combobox;
    node.tooltip.clone_from(&entry.unwrap_or(arrow).node.tooltip);
    node.value = entry.and_then(|entry| entry.node.value.clone());
    node.states.extend(arrow.node.states.iter().filter(|state| matches!(state, State::Disabled | State::Focused)));
    node.states.extend(arrow.node.is_on().then_some(State::Expanded));
}

/// Takes a combo box's value from the part of it that shows the choice, and leaves that part out.
pub(super) fn read_choice(combo: &mut Branch) {
    // The arrow beside a field may call itself a combo box too.
    if let [entry, arrow] = &combo.children[..]
        && (entry.node.role, arrow.node.role) == (Role::Textbox, Role::Combobox)
        && combo.node.profile.reading.has_made_up_combos
    {
        combo.node.tooltip.clone_from(if entry.node.tooltip.is_empty() {
            &arrow.node.name
        } else {
            &entry.node.tooltip
        });
        combo.children.pop();
    }
    let shown_list = take_shown_list(combo, combo.node.bounds.unwrap_or_default());
    let entry = combo.children.iter().find(|child| child.node.role == Role::Textbox);
    // One that can be typed in is named after its label, whatever the others are named after.
    let is_typed_in = combo.node.profile.reading.names_combo_after_choice
        && entry.is_some_and(|it| it.node.is_editable() && !it.node.is(State::Disabled));
    if combo.node.value.is_none() || is_typed_in {
        combo.node.value = match (entry, shown_list) {
            (Some(entry), _) => entry.node.value.clone(),
            (None, Some(list)) => Some(
                list.descendants()
                    .find(|it| !it.node.name.is_empty())
                    .map(|it| it.node.name.clone())
                    .unwrap_or_default(),
            ),
            (None, None) => {
                let (words, name) = (inner_text(combo), &mut combo.node.name);
                *name = name.strip_suffix(&format!(" {words}")).unwrap_or(name).into();
                let shown = if words == *name { words } else { words.trim_start_matches(&*name).trim().into() };
                // Only a browser can be trusted to have no words for a choice that has none.
                Some(shown).filter(|it| !it.is_empty() || combo.node.is_of_browser())
            }
        };
    }
    combo.children.retain(|child| {
        child.node.role != Role::Textbox || !child.node.is(State::Disabled) || combo.node.is(State::Disabled)
    });
}

/// A list of one row, which lies within the combo box itself.
fn take_shown_list(holder: &mut Branch, combo: Rect) -> Option<Branch> {
    let is_it = |child: &Branch| {
        let is_within =
            child.node.visible.is_some_and(|area| combo.encloses(area)) && child.node.popup == holder.node.popup;
        child.node.role == Role::Listbox && child.children.len() == 1 && is_within
    };
    match holder.children.iter().position(is_it) {
        Some(index) => Some(holder.children.remove(index)),
        None => holder.children.iter_mut().find_map(|child| take_shown_list(child, combo)),
    }
}

/// A page may draw a drop-down's choice in other words, which lie on an empty field or just before it. Those could be
/// a placeholder too. It may also put the field itself far out of sight.
pub(super) fn doubt_covered_choices(nodes: &mut [Node]) {
    for index in 0..nodes.len() {
        let (combo, near) = (&nodes[index], &nodes[index.saturating_sub(2)..nodes.len().min(index + 3)]);
        let is_empty = combo.role == Role::Combobox && combo.is_of_browser() && combo.value.as_deref() == Some("");
        let Some(area) = combo.bounds.filter(|_| is_empty) else { continue };
        let reach =
            Rect { x: area.x.saturating_sub(area.height), width: area.width.saturating_add(area.height), ..area };
        let lies_on_it = |it: &Node| {
            let is_over = |words: Rect| !combo.is_editable() && area.contains(words.centre());
            let ends_there =
                |words: Rect| it.role != Role::Label && reach.contains(Point { x: words.right(), ..words.centre() });
            it.role.is_static_text()
                && it.name != combo.name
                && it.bounds.is_some_and(|it| is_over(it) || ends_there(it))
        };
        if near.iter().any(lies_on_it) || area.right() < -PARKED {
            nodes[index].value = None;
        }
    }
}
