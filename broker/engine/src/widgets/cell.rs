//! Setting a table's cell, or the tick box of a row.

use std::rc::Rc;

use aquarium_elements::{Found, Tree, target, verify::Asked};
use aquarium_protocols::{
    Code, Error, Result, element::State, keys::parse_keys, role::Role, tools::element::ValueKind,
};

use super::value::{set_checked, set_element, wrong_kind};
use crate::{
    Actor, Delivered,
    actions::{Typist, keyboard::press_named, pointer::click_on, request, scroll, window},
    gate::Purpose,
    not_actionable,
    observe::read_back,
    time::{Attempt, Limit, durations::EDITOR_LAG},
};

/// `true` and `false` tick a row, unless they can be a cell's text.
pub(super) async fn set_in_row(
    actor: &Actor<'_>,
    node: Found,
    value: &str,
    kind: Option<ValueKind>,
) -> Result<(Found, Delivered)> {
    if value.contains(['\n', '\r', '\t']) {
        let hint = "Set one cell at a time, or use agent_type.";
        return Err(Error::invalid("a tab or a newline would leave the cell", hint));
    }
    let only_ticks = kind == Some(ValueKind::Checkbox);
    let lost = || not_actionable(&node, "changed while it was scrolled to", "Take a new snapshot.");
    let node = scroll::reveal(actor, &node).await?.ok_or_else(lost)?;
    let tick = value.trim().to_lowercase().parse::<bool>().ok().filter(|_| only_ticks || kind.is_none());
    if let Some((on, tick_box)) = tick.zip(target::tick_box_in_row(&node)) {
        return set_checked(actor, tick_box, on).await;
    }
    if let [field] =
        &node.descendants().filter(|it| it.is_editable() || it.role == Role::Combobox).collect::<Vec<_>>()[..]
    {
        return Box::pin(set_element(actor, field.clone(), value, kind)).await;
    }
    let is_in_a_list = node.ancestors().next().is_some_and(|it| it.role != Role::Table);
    let is_for_a_tick_box = only_ticks || (tick.is_some() && is_in_a_list);
    let has_words = !node.name.is_empty() && node.name.to_lowercase().parse::<bool>().is_err();
    if tick.is_some() && !is_for_a_tick_box && node.profile.acting.toggle_selects && has_words {
        let message =
            format!("{} does not say whether it has a tick box, or is to have that for its text", node.label());
        return Err(Error::new(
            Code::ActionNotSupported,
            message,
            "Give kind: checkbox to tick it, or field to replace its text.",
        ));
    }
    if node.is_row() && !node.is_of_browser() && !is_for_a_tick_box && opens_editor(actor, &node).await? {
        return edit_cell(actor, node, value).await;
    }
    match tick {
        Some(on) if node.is_row() && node.profile.acting.toggle_selects => tick_by_key(actor, node, on).await,
        _ if only_ticks => Err(wrong_kind(&node, ValueKind::Checkbox)),
        _ => {
            let hint = "Double-click it, and use agent_type with submit if that opens a field.";
            Err(Error::new(Code::ActionNotSupported, format!("{} cannot be edited", node.label()), hint))
        }
    }
}

/// Qt only draws the tick box of a row, and may not even say that there is one.
pub(super) async fn tick_by_key(actor: &Actor<'_>, row: Found, on: bool) -> Result<(Found, Delivered)> {
    if !on && !row.is_on() && !target::has_tick_box(&row) {
        let message = format!("{} is not ticked, and does not say that it has a tick box", row.label());
        return Err(Error::new(Code::ActionNotSupported, message, "If it has one, that is off already."));
    }
    if row.is_on() != on {
        actor.desktop().check_input(&format!("the tick box of {}", row.label()))?;
        click_on(actor, &row, Purpose::Preparation).await?;
    }
    if actor.finder().reread(&row).await?.is_some_and(|now| now.is_on() != on) {
        press_named(actor, "Space", &format!("set {}", row.label()), Purpose::Main).await?;
    }
    read_back(actor, &row, async |now| Ok(now.is_on() == on)).await
}

/// An editor is no object's child. It shows only by taking the focus, or by asking for an input method.
async fn opens_editor(actor: &Actor<'_>, cell: &Found) -> Result<bool> {
    actor.desktop().check_input(&format!("to edit {}", cell.label()))?;
    window::focus(actor, cell.window()).await?;
    // Where there is such an action, it only makes the cell the current one, and a click on that opens its editor.
    let has_action = request::do_first_of(actor, cell, &["edit"]).await?.is_some();
    click_on(actor, cell, Purpose::Preparation).await?;
    if !has_action {
        press_named(actor, "F2", &format!("edit {}", cell.label()), Purpose::Preparation).await?;
    }
    let attempt = async || {
        let has_editor = match actor.elements().focused_field(cell).await? {
            Some(field) => cell.tree.find(&field).is_none(),
            None => {
                actor.desktop().state().await?.is_taking_text && actor.elements().is_focused(cell).await? == Some(true)
            }
        };
        Ok(Attempt::done_if(has_editor, ()))
    };
    Ok(actor.clock().retry(Limit::lag(EDITOR_LAG, cell.window()), attempt).await?.is_done())
}

async fn edit_cell(actor: &Actor<'_>, cell: Found, text: &str) -> Result<(Found, Delivered)> {
    let mut typist = Typist::new(actor, format!("set {}", cell.label()), Purpose::Main);
    typist.press(&parse_keys(if text.is_empty() { "ctrl+a BackSpace" } else { "ctrl+a" })?).await?;
    typist.type_text(text).await?;
    typist.press(&parse_keys("Enter")?).await?;
    typist.finish().await;
    // A table may make its cells anew once one has changed.
    let same_place = |tree: &Rc<Tree>| {
        let own =
            tree.find(&cell.id).or_else(|| tree.all().find(|it| it.role == cell.role && it.bounds == cell.bounds));
        // A sorted one moves the row.
        let has_it = |it: &Found| {
            it.role == cell.role && it.name == text && it.bounds.map(|it| it.x) == cell.bounds.map(|it| it.x)
        };
        let count = |tree: &Rc<Tree>| tree.all().filter(has_it).count();
        let (before, now) = (count(&cell.tree), count(tree));
        let moved = tree.all().find(|it| now > before && has_it(it) && (now == 1 || it.is(State::Focused)));
        own.clone().filter(has_it).or(moved).or(own)
    };
    let now = actor.finder().first_in(cell.window().id, &cell.id, same_place).await?.unwrap_or(cell.clone());
    let (now, delivered) =
        read_back(actor, &now, async |now| actor.elements().holds(now, Asked::Text(text)).await).await?;
    actor.refs().note_rewording(&cell, &now.name);
    Ok((now, delivered))
}
