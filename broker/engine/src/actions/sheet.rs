//! A spreadsheet's cursor. It is moved by request, which keeps the selection and reaches hidden cells.

use aquarium_elements::{Found, Reach, sheet};
use aquarium_protocols::Result;

use super::{Actor, keyboard::press_named, request, unobstructed, window};
use crate::{
    gate::Purpose,
    not_actionable,
    observe::{Target, check_for_a_question},
    ports::{Request, SheetKeys},
    time::{Attempt, Limit, durations::EDITOR_LAG},
};

const SHOW_THE_CURSOR: &str = "ctrl+BackSpace";

/// Has the keys go to a sheet, and leaves its selection as it is.
pub(crate) async fn give_keys(actor: &Actor<'_>, sheet: &Found) -> Result<()> {
    actor.desktop().check_input(&sheet.label())?;
    let now = Box::pin(unobstructed(actor, &Target::known(sheet))).await?;
    window::focus(actor, now.window()).await?;
    if actor.elements().keys_of(sheet).await? == SheetKeys::Elsewhere {
        request::send(actor, sheet, Request::Focus, format!("focus {}", sheet.label()), Purpose::Preparation).await?;
    }
    match actor.elements().keys_of(sheet).await? {
        SheetKeys::Cells => Ok(()),
        SheetKeys::Editor(_) => {
            Err(not_actionable(sheet, "has a cell that is being edited", "Press Enter or Escape first."))
        }
        SheetKeys::Elsewhere => {
            Err(not_actionable(sheet, "does not take the focus", "Click one of its cells that shows."))
        }
    }
}

/// Whether keys would go to a sheet's cells now. It does not look for what is in the way, so it follows a click that did.
pub(crate) async fn has_keys(actor: &Actor<'_>, sheet: &Found) -> Result<bool> {
    let is_in_front = actor.desktop().window(sheet.window().id).await?.is_some_and(|it| it.focused);
    Ok(is_in_front && actor.elements().keys_of(sheet).await? == SheetKeys::Cells)
}

/// The cell that has the cursor, in a sheet that has the keys.
pub(crate) async fn cursor_of(actor: &Actor<'_>, table: &Found) -> Result<Option<Found>> {
    let look = async || Ok(Attempt::from(actor.elements().cursor(table).await?));
    let Attempt::Done(place) = actor.clock().retry(Limit::after(EDITOR_LAG), look).await? else { return Ok(None) };
    Ok(Some(sheet::stand_in(table, actor.elements().cell(table, place).await?.id, place)))
}

/// The view does not follow.
pub(crate) async fn move_cursor(actor: &Actor<'_>, cell: &Found) -> Result<()> {
    let has_it = async || Ok(Attempt::done_if(actor.elements().is_focused(cell).await? == Some(true), ()));
    if has_it().await?.is_done() {
        return Ok(());
    }
    let request = actor.sender.request(cell, Request::Focus, format!("go to {}", cell.label()), Purpose::Preparation);
    actor.aside(Box::pin(request)).await?;
    if !actor.clock().retry(Limit::lag(EDITOR_LAG, cell.window()), has_it).await?.is_done() {
        check_for_a_question(actor, cell).await?;
        return Err(not_actionable(cell, "does not take the cursor", "Look at the window."));
    }
    Ok(())
}

/// A sheet's scroll bars and its wheel reach only a little beyond the cells in use. So the cursor goes to the cell, has
/// the view follow, and comes back, since a click with Shift selects from there.
pub(super) async fn reveal(actor: &Actor<'_>, cell: &Found) -> Result<Option<Found>> {
    let Some(table) = cell.ancestors().find(Found::is_sheet) else { return Ok(None) };
    give_keys(actor, &table).await?;
    let cursor = cursor_of(actor, &table).await?;
    move_cursor(actor, cell).await?;
    actor
        .aside(press_named(actor, SHOW_THE_CURSOR, &format!("scroll to {}", cell.label()), Purpose::Preparation))
        .await?;
    if let Some(cursor) = cursor {
        move_cursor(actor, &cursor).await?;
    }
    let tree = actor.trees().read(cell.window().id, Reach::InView).await?;
    let shown = tree.zip(sheet::place_of(cell)).and_then(|(tree, place)| sheet::shown_cell(&tree, place));
    let hint = "It can be read and set all the same. To select it, give a range.";
    shown.map(Some).ok_or_else(|| not_actionable(cell, "does not show: it is hidden, or merged with another", hint))
}
