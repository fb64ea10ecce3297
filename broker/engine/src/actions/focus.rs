//! Giving the keyboard to an element.

use aquarium_elements::{
    Found, effect,
    raw::Flags,
    target::{self, Identity},
    toolkit::Focusing,
};
use aquarium_protocols::{Point, Rect, Result, element::State, role::Role};
use aquarium_sight::fields;

use super::{Actor, Spot, keyboard::press_named, pointer, request, scroll, unobstructed, window};
use crate::{
    Delivered,
    gate::Purpose,
    not_actionable,
    observe::{Target, only_drawn},
    ports::{Request, Stroke},
    time::{Attempt, Limit, durations::FOCUS_LAG},
};

const MAX_TABS: usize = 100;
/// The focus may be on one of the first few controls inside an element, such as the entry of a combo box.
const MAX_INNER_CONTROLS: usize = 8;

pub(crate) async fn focus(actor: &Actor<'_>, target: &Target<'_>) -> Result<(Found, Delivered)> {
    actor.desktop().check_input("to move the focus")?;
    let node = unobstructed(actor, target).await?;
    request::authorize(actor, &node, Request::Focus, format!("focus {}", node.label())).await?;
    let (node, _) = give(actor, &node).await?;
    let now = actor.finder().reread(&node).await?.unwrap_or(node);
    // A row or a document may take the keys without saying so.
    let has_it = now.window().focused && (now.parent.is_none() || has_focus(actor, &now).await?);
    Ok((now, Delivered::of(has_it)))
}

/// Gives an element the keyboard, without pressing it. Says whether the focus had to be moved there.
pub(crate) async fn give(actor: &Actor<'_>, node: &Found) -> Result<(Found, bool)> {
    let node = unobstructed(actor, &Target::known(node)).await?;
    actor.desktop().check_input(&node.label())?;
    window::focus(actor, node.window()).await?;
    if node.is_from_pixels() && node.parent.is_some() {
        enter_drawn_field(actor, &node).await?;
        return Ok((node, true));
    }
    let lost = || not_actionable(&node, "changed while it was brought into view", "Take a new snapshot.");
    let raised = actor.finder().refind(&Identity::of(&node)).await?.ok_or_else(lost)?;
    let node = scroll::reveal(actor, &raised).await?.ok_or_else(lost)?;
    actor.highlight(node.visible);
    let only_looks_focused = node.is_row() && node.profile.reading.current_rows_look_focused;
    let is_elsewhere = only_looks_focused && node.tree.focused().is_some_and(|it| !it.is_row());
    if node.parent.is_none() || (!is_elsewhere && has_focus(actor, &node).await?) {
        return Ok((node, false));
    }
    if Box::pin(move_to(actor, &node)).await? {
        return Ok((node, true));
    }
    Err(not_actionable(&node, "does not take the focus", "Click it instead, or name the field inside it."))
}

async fn has_focus(actor: &Actor<'_>, node: &Found) -> Result<bool> {
    let inner = node.descendants().filter(|it| it.role.is_control()).take(MAX_INNER_CONTROLS);
    for candidate in std::iter::once(node.clone()).chain(inner) {
        let is_focused = match actor.elements().is_focused(&candidate).await? {
            // An app may remake a field as it gets the focus.
            None if candidate.id == node.id => {
                actor.finder().refind(&Identity::of(node)).await?.map(|now| now.flags.contains(Flags::FOCUSED))
            }
            answer => answer,
        };
        if is_focused == Some(true) {
            return Ok(true);
        }
    }
    Ok(false)
}

async fn gains_focus(actor: &Actor<'_>, node: &Found) -> Result<bool> {
    let attempt = async || Ok(Attempt::done_if(has_focus(actor, node).await?, ()));
    Ok(actor.clock().retry(Limit::lag(FOCUS_LAG, node.window()), attempt).await?.is_done())
}

/// A slide's text takes the focus on request, but the app's commands for text stay off. So its shape is opened by key.
async fn edit_shape(actor: &Actor<'_>, paragraph: &Found) -> Result<()> {
    let shape = paragraph.ancestors().next().filter(|it| paragraph.is_on_slide() && it.role == Role::Group);
    let Some(shape) = shape.filter(|it| !it.descendants().any(|it| it.is(State::Focused))) else { return Ok(()) };
    let description = format!("edit {}", shape.label());
    if paragraph.tree.focused().is_some_and(|it| it.role == Role::Paragraph) {
        press_named(actor, "Escape", &description, Purpose::Preparation).await?;
    }
    request::send(actor, &shape, Request::Focus, description.clone(), Purpose::Preparation).await?;
    if actor.elements().is_current(&shape).await? {
        press_named(actor, "F2", &description, Purpose::Preparation).await?;
    }
    Ok(())
}

async fn move_to(actor: &Actor<'_>, node: &Found) -> Result<bool> {
    edit_shape(actor, node).await?;
    let takes_keys = node.is_editable()
        || matches!(node.role, Role::Cell | Role::Terminal | Role::Document | Role::Canvas | Role::SpinButton);
    // On request, a page believes that it has the focus while the keys still go to the address bar.
    // A click on a narrow spin button may meet its arrows, which are at either end.
    let is_page_focused = node.role == Role::SpinButton
        && node.tree.focused().is_some_and(|it| it.is_in_page() || it.role == Role::Document);
    let needs_a_click = node.is_spreadsheet_cell()
        || (takes_keys && node.is_of_browser() && node.role != Role::Cell && !is_page_focused);
    let is_refused = node.is_in_page() && !node.flags.contains(Flags::FOCUSABLE);
    let is_quicker_by_click =
        takes_keys && node.role != Role::SpinButton && node.profile.acting.focusing == Focusing::Tab;
    if !needs_a_click && !is_refused && !is_quicker_by_click && move_without_pointer(actor, node).await? {
        return Ok(true);
    }
    // A click on a cell that the page listens to would press it.
    if !takes_keys || (node.role == Role::Cell && !node.is_editable() && effect::has_handler(node)) {
        return Ok(false);
    }
    pointer::click_on(actor, node, Purpose::Preparation).await?;
    // Cells and documents do not all report the focus that a click gives them.
    Ok(!matches!(node.role, Role::Textbox | Role::SpinButton) || gains_focus(actor, node).await?)
}

/// Says whether the element has got the focus.
pub(crate) async fn move_without_pointer(actor: &Actor<'_>, node: &Found) -> Result<bool> {
    let description = format!("focus {}", node.label());
    if node.profile.acting.focusing == Focusing::Request {
        request::send(actor, node, Request::Focus, description, Purpose::Preparation).await?;
        // Where the tree seldom lags, a click is quicker than waiting out a request that was ignored.
        return if node.is_of_browser() { gains_focus(actor, node).await } else { has_focus(actor, node).await };
    }
    let mut stops = Vec::new();
    for _ in 0..MAX_TABS {
        let Some(now) = actor.finder().refind(&Identity::of(node)).await? else { break };
        let Some(tab) = target::tab_towards(&now) else { break };
        // Ctrl+Tab skips the rest of a pane, so the focus may go to and fro. One element may have several stops in a row.
        let stop = now.tree.focused().map(|it| it.id.clone());
        if stops.last() != Some(&stop) && stop.is_some() && stops.contains(&stop) {
            break;
        }
        stops.push(stop);
        press_named(actor, &tab, &description, Purpose::Preparation).await?;
        if has_focus(actor, node).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Clicks into the field that some drawn words label or are in, and returns where that field is.
pub(crate) async fn enter_drawn_field(actor: &Actor<'_>, words: &Found) -> Result<Rect> {
    let no_field = || {
        let hint = "Click it, or click into the field by x and y; then type with no target.";
        only_drawn(words, "it needs a one-line field beside or below it, and none is seen", hint)
    };
    let (_, picture) = actor.pixels().picture(words.window().id).await?.ok_or_else(no_field)?;
    let label = words.bounds.filter(|_| words.parent.is_some()).ok_or_else(no_field)?;
    // Words outside the blank part of a tree may lie between the label and its field too.
    let all = actor.pixels().tree(words.window().id, Vec::new()).await?.ok_or_else(no_field)?;
    let others: Vec<Rect> = all.all().skip(1).filter_map(|it| it.bounds).filter(|it| *it != label).collect();
    let field = fields::field_around(&picture, label).or_else(|| fields::field_of(&picture, label, &others));
    let field = field.ok_or_else(no_field)?;
    // A field's text is at its start, and it may have an arrow or a button at its end.
    let x = field.x + (field.width * 3 / 4).min(field.width - 2 * field.height).max(1);
    let spot = Spot::InWindow(words.window().id, Point::new(x, field.centre().y));
    let clicking =
        pointer::stroke_and_finish(actor, &spot, "click into the field", Stroke::LEFT_CLICK, Purpose::Preparation);
    Box::pin(clicking).await?;
    actor.highlight(Some(field));
    Ok(field)
}
