//! A range of cells as a target, and selecting it.

use aquarium_elements::{Found, Reach, select, sheet, target::Identity, verify::Verdict};
use aquarium_protocols::{
    Code, Error, Result,
    cells::{CellRange, address},
    element::State,
    keys::{Key, parse_keys},
    role::Role,
    selector::Selector,
    tools::input::Button,
};

use crate::{
    Actor, Delivered, Look,
    actions::{
        Spot, Typist,
        drag::{self, Route},
        pointer,
        sheet::give_keys,
    },
    gate::Purpose,
    not_actionable,
    observe::{Selected, Target, outcome_of, read_back, table_of},
    time::{Attempt, Limit, durations::EDITOR_LAG},
};

const TO_THE_NAME_BOX: &str = "ctrl+shift+F5";

/// The table and the range that a target such as `cell "A1:B31"` means. An element that has such a name wins.
pub async fn range_of(look: &Look<'_>, target: &Target<'_>) -> Result<Option<(Found, CellRange)>> {
    let Target::Selector(selector, window) = target else { return Ok(None) };
    if sheet::range_in(selector, true) == Ok(None) {
        return Ok(None);
    }
    let mut holders = Vec::new();
    for window in look.desktop().windows_to_search(*window).await? {
        let Some(tree) = look.trees().ready(&window, Reach::InView).await? else { continue };
        let named = select::select(&tree, selector);
        if named.found.iter().any(|it| !it.is_spreadsheet_cell()) {
            return Ok(None);
        }
        let outer = Selector(selector.0[..selector.0.len() - 1].into());
        holders.extend(if outer.0.is_empty() { vec![tree.root()] } else { select::select(&tree, &outer).found });
        // Only a dialog stands for the window behind it.
        if window.parent.is_none() {
            break;
        }
    }
    let in_sheet = holders
        .iter()
        .filter(|it| it.self_and_descendants().any(|it| it.is_sheet()))
        .find_map(|it| sheet::in_tree(&it.tree));
    let Some((range, first)) = sheet::range_in(selector, in_sheet.is_some())?.zip(holders.first()) else {
        return Ok(None);
    };
    let table = in_sheet.map_or_else(|| table_in_document(first), Ok)?;
    check_size(look, &table, &range).await?;
    Ok(Some((table, range)))
}

/// The one whose cells have addresses, or else the one that a read would take.
fn table_in_document(holder: &Found) -> Result<Found> {
    let has_addresses = |it: &Found| {
        it.is_table
            && it.profile.reading.has_spreadsheets
            && it.descendants().next().is_some_and(|first| first.name == "A1")
    };
    match &holder.self_and_descendants().filter(has_addresses).collect::<Vec<_>>()[..] {
        [] => table_of(holder),
        [only] => Ok(only.clone()),
        [first, ..] => {
            let hint = format!("Name the table too, as in {} > cell \"A1:B2\".", first.label());
            Err(Error::new(Code::AmbiguousTarget, "several tables have such cells", hint))
        }
    }
}

pub(super) async fn check_size(look: &Look<'_>, table: &Found, range: &CellRange) -> Result<()> {
    let size = if table.is_sheet() { look.tables().size(table).await? } else { None };
    let Some(size) = size else { return Ok(()) };
    let whole = CellRange::between((0, 0), (size.0 - 1, size.1 - 1));
    if !whole.contains(range.within(size).last()) {
        return Err(Error::invalid(
            format!("{range} goes past the end of {}", table.label()),
            format!("Stay within {whole}."),
        ));
    }
    Ok(())
}

/// A cell of a table that is no sheet, and so has all its cells in the tree.
pub(super) async fn cell_of(look: &Look<'_>, table: &Found, place: (i32, i32)) -> Result<Found> {
    let name = address(place);
    let now = look.finder().refind(&Identity::of(table)).await?.unwrap_or(table.clone());
    let (whole, _) = look.elements().with_all_inside(now).await?;
    whole
        .descendants()
        .find(|it| it.role == Role::Cell && it.profile.reading.has_spreadsheets && it.name == name)
        .ok_or_else(|| {
            let message = format!("{} has no cell called {name}", table.label());
            Error::new(
                Code::ElementNotFound,
                message,
                "Read it to see its size. Where cells have no addresses, name them by their text.",
            )
        })
}

async fn click(
    actor: &Actor<'_>,
    table: &Found,
    place: (i32, i32),
    button: Button,
    modifiers: &[Key],
) -> Result<Delivered> {
    let window = table.window().id.to_string();
    let by_name = Selector(vec![select::step_for(Role::Cell, &address(place))]);
    let spot = match table.is_sheet() {
        true => Spot::Element(Target::Selector(by_name, Some(&window))),
        false => Spot::on(&cell_of(actor, table, place).await?),
    };
    Ok(Box::pin(pointer::click(actor, &spot, button, modifiers, 1)).await?.1)
}

/// A table on a slide takes no click with Shift, and does not tell which of its cells are selected.
async fn drag_over(actor: &Actor<'_>, table: &Found, range: &CellRange) -> Result<Delivered> {
    let (first, last) = (cell_of(actor, table, range.first()).await?, cell_of(actor, table, range.last()).await?);
    pointer::click_on(actor, &first, Purpose::Preparation).await?;
    let route = Route { start: Spot::on(&first), path: Vec::new(), end: Spot::on(&last), side: None };
    let (.., received) = Box::pin(drag::drag(actor, &route, Button::Left, &[])).await?;
    if table.is_on_slide() {
        return Ok(received);
    }
    let has_both =
        |now: &Found| [&first, &last].iter().all(|it| now.tree.find(&it.id).is_some_and(|it| it.is(State::Selected)));
    Ok(read_back(actor, &last, async |now| Ok(has_both(now))).await?.1)
}

/// Does what a click on a range means. Returns its first cell if that shows, or else its table.
pub async fn select_range(
    actor: &Actor<'_>,
    (table, range): &(Found, CellRange),
    button: Button,
    modifiers: &[Key],
) -> Result<(Found, Delivered)> {
    let cells = range.within(actor.tables().size(table).await?.unwrap_or_default());
    let mut delivered = if !table.is_sheet() {
        drag_over(actor, table, &cells).await?
    } else if modifiers.is_empty() {
        go_to(actor, table, range, Purpose::Main).await?
    } else {
        click(actor, table, cells.first(), Button::Left, modifiers).await?;
        click(actor, table, cells.last(), Button::Left, &[modifiers, &[Key::SHIFT]].concat()).await?
    };
    if button != Button::Left {
        delivered = click(actor, table, range.first(), button, &[]).await?;
    }
    Ok((shown_cell(actor, table, range.first()).await?, delivered))
}

/// Or else its table.
pub(super) async fn shown_cell(look: &Look<'_>, table: &Found, place: (i32, i32)) -> Result<Found> {
    let now = look.finder().reread(table).await?.unwrap_or(table.clone());
    let own = || now.descendants().find(|it| it.name == address(place));
    Ok(sheet::shown_cell(&now.tree, place).or_else(own).unwrap_or(now.clone()))
}

/// Selects a range through the Name Box, which also reaches what is hidden, or covered by a chart.
pub(super) async fn go_to(actor: &Actor<'_>, sheet: &Found, range: &CellRange, purpose: Purpose) -> Result<Delivered> {
    give_keys(actor, sheet).await?;
    let mut typist = Typist::new(actor, format!("select {range}"), purpose);
    typist.press(&parse_keys(TO_THE_NAME_BOX)?).await?;
    let has_the_box = async || Ok(Attempt::from(actor.elements().focused_field(sheet).await?));
    if !actor.clock().retry(Limit::lag(EDITOR_LAG, sheet.window()), has_the_box).await?.is_done() {
        return Err(not_actionable(
            sheet,
            "shows no Name Box, which is the way to a range",
            "Choose View > Formula Bar.",
        ));
    }
    typist.press(&parse_keys("ctrl+a")?).await?;
    // A single address would extend a selection that has been made with Shift.
    let both_ends = if range.count() == 1 { format!("{range}:{range}") } else { range.to_string() };
    typist.type_text(&format!("{both_ends}\n")).await?;
    typist.finish().await;
    // Merged cells make a selection larger.
    let judge = async |now: &Found| {
        Ok(match actor.elements().selected_cells(now).await? {
            Some(Selected::Range(selected)) if selected == *range => Verdict::Equal,
            Some(Selected::Range(selected)) if selected.contains(range.first()) && selected.contains(range.last()) => {
                Verdict::Unknown
            }
            _ if now.is(State::Selected) => Verdict::Unknown,
            _ => Verdict::Different,
        })
    };
    let outcome = outcome_of(actor, sheet, judge).await?;
    if !outcome.is_as_asked() {
        let hint = "The sheet may be protected against that. Look at the window.";
        return Err(Error::new(Code::ActionFailed, format!("the app did not select {range}"), hint));
    }
    Ok(Delivered::of(outcome.verdict))
}
