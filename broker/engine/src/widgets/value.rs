//! Setting an element in the way that its kind takes, and ticking a box.

use aquarium_elements::{
    Found,
    target::{boxed_field, has_tick_box},
};
use aquarium_protocols::{
    Code, Error, Result,
    cells::{CellRange, parse_address},
    element::State,
    role::Role,
    text::quote_short,
    tools::element::{SetValue, ValueKind},
};

use super::{
    block::{Written, set_block},
    cell::{set_in_row, tick_by_key},
    choice::{choose, choose_radio},
    colour,
    date::set_boxed_date,
    drawn_field::set_drawn,
    number::set_number,
    range::range_of,
    text::{set_paragraph, set_text},
};
use crate::{
    Actor, Delivered,
    actions::{act_on, control_of, pointer::click_on, unobstructed},
    gate::Purpose,
    not_actionable,
    observe::{Outcome, Target, outcome_of},
};

pub(super) fn parse_switch(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => {
            Err(Error::invalid(format!("{} is neither true nor false", quote_short(value, 40)), "Give true or false."))
        }
    }
}

/// The ways in which an element can be set. A row may have two.
fn kinds_of(node: &Found) -> &'static [ValueKind] {
    use ValueKind::{Checkbox, Choice, Field};
    match node.role {
        _ if node.is_from_pixels() || boxed_field(node).is_some() => &[Field],
        Role::Combobox if node.self_and_descendants().any(|it| it.is_editable() && it.has_text) => &[Choice, Field],
        Role::Combobox | Role::List | Role::Listbox | Role::TabList => &[Choice],
        Role::Slider | Role::SpinButton => &[Field],
        _ if node.is_row() && node.descendants().any(|it| it.role == Role::Combobox) => &[Choice, Field, Checkbox],
        _ if node.is_row() => &[Field, Checkbox],
        _ if node.is_editable() || node.has_editable_text || node.role == Role::Textbox => &[Field],
        role if role.is_checkable() || node.is_toggle() => &[Checkbox],
        _ if node.descendants().any(|it| it.role == Role::Radio) => &[Choice],
        // Words stand for the tick box of their row.
        role if role.is_static_text() => &[Checkbox],
        _ => &[],
    }
}

pub(super) fn wrong_kind(node: &Found, kind: ValueKind) -> Error {
    let (what, hint) = match kind {
        ValueKind::Field => ("field to fill in", "Name a text field, a number, a date or a cell."),
        ValueKind::Checkbox => ("checkbox", "Name a checkbox, a radio button, a switch, or a row that has one."),
        ValueKind::Choice => ("choice of options", "Name a drop-down, a list or a group of radio buttons."),
    };
    Error::new(Code::ActionNotSupported, format!("{} is no {what}", node.label()), hint)
}

/// For cells that have addresses, it also says what has become of them.
pub async fn set_value(
    actor: &Actor<'_>,
    target: &Target<'_>,
    args: &SetValue,
) -> Result<(Found, Delivered, Option<Written>)> {
    let in_cells = async |table: &Found, range: &CellRange| {
        let (first, delivered, written) = Box::pin(set_block(actor, table, range, &args.value)).await?;
        Ok((first, delivered, Some(written)))
    };
    if let Some((table, range)) = range_of(actor, target).await? {
        return in_cells(&table, &range).await;
    }
    let set = async |found: Found| {
        let node = Box::pin(control_of(actor, found.clone())).await?;
        let node = if node.id == found.id { node } else { unobstructed(actor, &Target::known(&node)).await? };
        if args.secret && node.is_editable() {
            actor.keep_secret(&node);
        }
        if node.is(State::Password) {
            actor.note_secret(&node);
        }
        let is_for_cells = args.kind.is_none_or(|kind| kind == ValueKind::Field)
            && (node.is_spreadsheet_cell()
                || (node.role == Role::Cell
                    && node.profile.reading.has_spreadsheets
                    && args.value.contains(['\t', '\n'])));
        if let Some((table, place)) = node.ancestors().next().zip(parse_address(&node.name)).filter(|_| is_for_cells) {
            return in_cells(&table, &CellRange::of_cell(place)).await;
        }
        set_element(actor, node, &args.value, args.kind).await.map(|(node, delivered)| (node, delivered, None))
    };
    act_on(actor, target, set).await
}

/// With no `kind`, the element decides what the value means.
pub(super) async fn set_element(
    actor: &Actor<'_>,
    node: Found,
    value: &str,
    kind: Option<ValueKind>,
) -> Result<(Found, Delivered)> {
    if let Some(control) = colour::control_for(&node, value).filter(|_| kind != Some(ValueKind::Checkbox)) {
        return Box::pin(colour::set_colour(actor, control, value)).await;
    }
    if let Some(kind) = kind.filter(|kind| !kinds_of(&node).contains(kind)) {
        return Err(wrong_kind(&node, kind));
    }
    let tick = (kind == Some(ValueKind::Checkbox)).then(|| parse_switch(value)).transpose()?.map(|on| on.to_string());
    let value = tick.as_deref().unwrap_or(value);
    let is_for_one_box = node.role == Role::SpinButton && value.trim().parse::<u32>().is_ok();
    if let Some(field) = boxed_field(&node).filter(|_| !is_for_one_box) {
        return set_boxed_date(actor, field, value).await;
    }
    let is_tick = value.trim().to_lowercase().parse::<bool>().is_ok();
    match node.role {
        _ if node.is_from_pixels() => set_drawn(actor, node, value).await,
        _ if node.is(State::Readonly) => Err(not_actionable(&node, "is read-only", "Set a field that can be edited.")),
        Role::SpinButton if value.is_empty() && node.is_in_page() && node.is_editable() => {
            set_text(actor, node, "").await
        }
        Role::Slider | Role::SpinButton => set_number(actor, node, value).await,
        Role::Combobox | Role::List | Role::Listbox | Role::TabList => choose(actor, node, value).await,
        _ if node.is_row() && has_tick_box(&node) && node.profile.acting.toggle_selects => match parse_switch(value) {
            Ok(on) if kind != Some(ValueKind::Field) => tick_by_key(actor, node, on).await,
            _ => set_in_row(actor, node, value, kind).await,
        },
        _ if node.is_row() && node.is_editable() && node.is_in_page() && kind != Some(ValueKind::Checkbox) => {
            set_text(actor, node, value).await
        }
        _ if node.is_row()
            && (!has_tick_box(&node)
                || node.descendants().any(|it| has_tick_box(&it))
                || kind == Some(ValueKind::Field)) =>
        {
            set_in_row(actor, node, value, kind).await
        }
        Role::Paragraph if node.has_editable_text && !node.is_of_browser() => set_paragraph(actor, node, value).await,
        _ if node.is_editable() => set_text(actor, node, value).await,
        role if role.is_checkable() || node.is_row() || node.is_toggle() => {
            set_checked(actor, node, parse_switch(value)?).await
        }
        _ if node.descendants().any(|it| it.role == Role::Radio) => choose_radio(actor, node, value).await,
        role if role.is_static_text() && is_tick => set_in_row(actor, node, value, kind).await,
        _ => {
            let hint = "Name a textbox, checkbox, slider or combobox; or click it.";
            Err(Error::new(Code::ActionNotSupported, format!("{} has no value to set", node.label()), hint))
        }
    }
}

pub(super) async fn set_checked(actor: &Actor<'_>, node: Found, on: bool) -> Result<(Found, Delivered)> {
    if !on && node.is_on() && matches!(node.role, Role::Radio | Role::MenuItemRadio) {
        return Err(Error::invalid("a radio button cannot be turned off", "Set another of its group to true."));
    }
    let is_as_asked = |now: &Found| now.is_on() == on && !now.is(State::Mixed);
    // From "mixed", or through it, it can take two clicks.
    let was_mixed = node.is(State::Mixed);
    let mut outcome = Outcome { verdict: is_as_asked(&node).into(), node };
    for is_first in [true, false] {
        if !outcome.is_as_asked() && (is_first || was_mixed || outcome.node.is(State::Mixed)) {
            click_on(actor, &outcome.node, Purpose::Main).await?;
            outcome = outcome_of(actor, &outcome.node, async |now| Ok(is_as_asked(now))).await?;
        }
    }
    outcome.concluded(actor)
}
