//! Reading a range of a table.

use std::ops::Range;

use aquarium_elements::{Found, Gap, Presence, table::Table, text::WholeText};
use aquarium_protocols::{
    Code, Error, Rect, Result,
    cells::{ALL_ROWS, CellRange, column_letters},
    limits::MAX_READ_CELLS,
};

use super::{Tables, elements::UNTOLD_RESULT};
use crate::time::Stage;

/// A sheet has thousands of columns. This many stand for a whole row.
const COLUMNS_OF_A_SHEET: i32 = 52;
const CELLS_AT_ONCE: usize = 1000;

/// A part of a table.
pub struct Rows {
    pub table: Found,
    headers: Vec<String>,
    /// Each with its number, from 1.
    pub(crate) rows: Vec<(usize, Vec<String>)>,
    first_column: i32,
    pub doubt: Option<&'static str>,
}

impl Rows {
    /// The headers, and then each row after its number, with tabs between the cells.
    pub fn text(&self) -> WholeText {
        let line = |number: String, cells: &[String]| {
            cells.iter().fold(number, |line, cell| format!("{line}\t{}", cell.replace(['\t', '\n'], " ")))
        };
        let header = self.headers.iter().any(|name| !name.is_empty()).then(|| line("row".into(), &self.headers));
        let rows = self.rows.iter().map(|(number, cells)| line(number.to_string(), cells));
        WholeText { text: header.into_iter().chain(rows).collect::<Vec<_>>().join("\n"), doubt: self.doubt }
    }

    /// The cells that were read, if they are a sheet's.
    pub fn of_sheet(&self) -> Option<CellRange> {
        let ((first, _), (last, cells)) = self.rows.first().zip(self.rows.last()).filter(|_| self.table.is_sheet())?;
        Some(CellRange::between(
            (*first as i32 - 1, self.first_column),
            (*last as i32 - 1, self.first_column + cells.len() as i32 - 1),
        ))
    }
}

/// The last cell of a row that has a text, or a formula with none.
fn last_used((_, cells): &(usize, Vec<Option<String>>)) -> Option<usize> {
    cells.iter().rposition(|it| it.as_deref() != Some(""))
}

fn check_within(table: &Found, range: &CellRange, (rows, columns): (i32, i32)) -> Result<()> {
    if range.rows.start < rows && range.columns.as_ref().is_none_or(|it| it.start < columns) {
        return Ok(());
    }
    let message = format!("{} has {rows} rows and {columns} columns", table.label());
    Err(Error::invalid(message, "Give a range within that. Rows count from 1, after the headers."))
}

/// A Qt table answers for hidden rows and columns, and for the cells that a merged one covers. Only their extents show that.
fn lists_what_is_hidden(table: &Found) -> bool {
    table.profile.placement.scrolled_rows_look_hidden
}

/// The table that an element is, or is in, or else the one in it that is much the largest.
pub(crate) fn table_of(node: &Found) -> Result<Found> {
    let is_table = |it: &Found| it.is_table || it.is_list();
    let mut inside: Vec<Found> =
        node.descendants().filter(|it| is_table(it) && it.presence != Presence::InClosedMenu).collect();
    let size = |it: &Found| it.visible.map_or(0, Rect::area);
    let largest = inside.iter().map(size).max().unwrap_or(0);
    inside.retain(|it| size(it) * 2 >= largest);
    match (node.self_and_ancestors().find(is_table), &inside[..]) {
        (Some(table), _) => Ok(table),
        (None, [pane, ..]) if inside.iter().all(Found::is_sheet) => Ok(pane.clone()),
        (None, [only]) => Ok(only.clone()),
        (None, []) => {
            let message = format!("{} describes no table", node.label());
            Err(Error::new(Code::ElementNotFound, message, "Look with agent_screenshot."))
        }
        (None, several) => {
            let message = format!("{} has {} tables", node.label(), several.len());
            Err(Error::new(Code::AmbiguousTarget, message, "Give one as the target, such as table[1]."))
        }
    }
}

impl Tables<'_> {
    async fn extents(&self, table: &Found, rows: Range<i32>, columns: Range<i32>) -> Result<Vec<Option<Rect>>> {
        Ok(self.elements.ask(table, self.elements.source.cell_extents(table, rows, columns)).await?.unwrap_or_default())
    }

    pub async fn read_range(&self, node: &Found, range: &CellRange) -> Result<Rows> {
        let table = table_of(node)?;
        match table.is_table && !table.is_of_browser() && (table.is_sheet() || !table.profile.reading.has_spreadsheets)
        {
            true => self.ask_for_range(&table, range).await,
            false => self.range_from_tree(table, range).await,
        }
    }

    /// The columns that show, from the left, each with its name. A sheet's go by their letters.
    async fn columns_of(&self, table: &Found, count: i32) -> Result<Vec<(i32, String)>> {
        if table.is_sheet() {
            return Ok((0..count).map(|column| (column, column_letters(column))).collect());
        }
        let headers = self.elements.source.headers(table, 0..count.min(MAX_READ_CELLS as i32));
        let headers = self.elements.ask(table, headers).await?;
        let mut columns: Vec<_> = (0..).zip(headers.unwrap_or_default()).collect();
        if lists_what_is_hidden(table) {
            columns.retain(|(_, (_, extents))| extents.is_none_or(|it| it.width > 0));
            columns.sort_by_key(|(_, (_, extents))| extents.map(|it| it.x));
        }
        Ok(columns.into_iter().map(|(column, (name, _))| (column, name)).collect())
    }

    /// The first of the cells that are merged with one, which has their text. They all have the same extents.
    async fn first_merged_with(
        &self,
        table: &Found,
        (mut row, mut column): (i32, i32),
        extents: Rect,
    ) -> Result<Option<String>> {
        let is_merged = async |row: i32, column: i32| {
            let is_inside = row >= 0 && column >= 0;
            Ok::<_, Error>(is_inside && self.extents(table, row..row + 1, column..column + 1).await? == [Some(extents)])
        };
        while is_merged(row - 1, column).await? {
            row -= 1;
        }
        while is_merged(row, column - 1).await? {
            column -= 1;
        }
        Ok(self.texts(table, row..row + 1, column..column + 1).await?.pop().flatten())
    }

    /// Each row of a block that is not hidden, with its number.
    async fn shown_rows(
        &self,
        table: &Found,
        rows: Range<i32>,
        columns: Range<i32>,
    ) -> Result<Vec<(usize, Vec<Option<String>>)>> {
        let (mut texts, width) = (self.texts(table, rows.clone(), columns.clone()).await?, columns.len());
        let mut extents = Vec::new();
        if lists_what_is_hidden(table) {
            extents = self.extents(table, rows.clone(), columns.clone()).await?;
        }
        for (at, own) in extents.iter().enumerate().take(texts.len()) {
            let Some(own) = *own else { continue };
            let before = [at.checked_sub(width), at.checked_sub(1)].into_iter().flatten();
            let place = (rows.start + (at / width) as i32, columns.start + (at % width) as i32);
            if let Some(first) = before.into_iter().find(|before| extents[*before] == Some(own)) {
                texts[at] = texts[first].clone();
            } else if (at < width && place.0 > 0) || (at % width == 0 && place.1 > 0) {
                texts[at] = self.first_merged_with(table, place, own).await?;
            }
        }
        let is_hidden = |at: usize| extents.chunks(width).nth(at).is_some_and(|row| row.iter().all(Option::is_none));
        let shown = texts.chunks(width).enumerate().filter(|(at, _)| !is_hidden(*at));
        Ok(shown.map(|(at, cells)| (rows.start as usize + at + 1, cells.to_vec())).collect())
    }

    async fn ask_for_range(&self, table: &Found, range: &CellRange) -> Result<Rows> {
        let size = self.size(table).await?.unwrap_or_default();
        let all = self.columns_of(table, size.1).await?;
        check_within(table, range, (size.0, all.len() as i32))?;
        let wanted = range.columns.clone().unwrap_or(0..if table.is_sheet() { COLUMNS_OF_A_SHEET } else { size.1 });
        let (columns, mut headers): (Vec<i32>, Vec<String>) =
            all.into_iter().skip(wanted.start as usize).take(wanted.len()).unzip();
        let block = columns.iter().min().map_or(0, |it| *it)..columns.iter().max().map_or(1, |it| it + 1);
        let (mut rows, mut doubt) = (Vec::new(), table.gap.filter(|it| *it == Gap::StaleRows).map(Gap::reason));
        let (step, end) = ((CELLS_AT_ONCE / block.len()).max(1), range.rows.end.min(size.0));
        for start in (range.rows.start..end).step_by(step) {
            let is_late = start > range.rows.start && self.budget.has_passed(Stage::Deadline);
            if rows.len() * columns.len() >= MAX_READ_CELLS || is_late {
                doubt = Some("the range is too large to read at once: go on after its last row");
                break;
            }
            let read = self.shown_rows(table, start..end.min(start.saturating_add(step as i32)), block.clone()).await?;
            let picked = |cells: Vec<Option<String>>| {
                columns.iter().map(|it| cells[(it - block.start) as usize].clone()).collect()
            };
            let has_ended = table.is_sheet() && range.rows == ALL_ROWS && read.iter().all(|it| last_used(it).is_none());
            rows.extend(read.into_iter().map(|(number, cells)| (number, picked(cells))));
            if has_ended {
                rows.truncate(rows.iter().rposition(|it| last_used(it).is_some()).map_or(1, |it| it + 1));
                doubt = Some("blank rows follow, and what may lie far below them was not read");
                break;
            }
        }
        if table.is_sheet() && range.columns.is_none() {
            let used = rows.iter().filter_map(last_used).max().unwrap_or(0);
            rows.iter_mut().for_each(|(_, cells)| cells.truncate(used + 1));
            headers.truncate(used + 1);
            let may_go_on = used + 1 == columns.len();
            doubt = doubt.or(may_go_on.then_some("the rows may go on: give their columns, as in A1:CZ9"));
        }
        let doubt = doubt.or(rows.iter().any(|(_, cells)| cells.contains(&None)).then_some(UNTOLD_RESULT));
        let texts = |cells: Vec<Option<String>>| cells.into_iter().map(Option::unwrap_or_default).collect();
        let rows = rows.into_iter().map(|(number, cells)| (number, texts(cells))).collect();
        Ok(Rows { table: table.clone(), headers, rows, first_column: wanted.start, doubt })
    }

    async fn range_from_tree(&self, element: Found, range: &CellRange) -> Result<Rows> {
        let (element, gap) = self.elements.with_all_inside(element).await?;
        let Table { headers, mut rows, is_numbered, doubt } = Table::of(&element);
        let has_far_rows = element.self_and_descendants().any(|it| it.gap == Some(Gap::FarRows));
        let made = rows.first().zip(rows.last()).map_or((1, 0), |(first, last)| (first.0, last.0));
        rows.retain(|(number, _)| range.rows.contains(&(*number as i32 - 1)));
        if has_far_rows && (!is_numbered || rows.is_empty()) {
            let (message, hint) = match is_numbered {
                true => (format!("has made only its rows {} to {}", made.0, made.1), "Scroll to the others."),
                false => {
                    ("does not say which of its rows it describes".into(), "Scroll it, and read it with no range.")
                }
            };
            return Err(Error::new(Code::ActionNotSupported, format!("{} {message}", element.label()), hint));
        }
        check_within(&element, range, (made.1 as i32, headers.len() as i32))?;
        let columns = range.columns.clone().unwrap_or(0..headers.len() as i32);
        let picked =
            |cells: Vec<String>| cells.into_iter().skip(columns.start as usize).take(columns.len()).collect::<Vec<_>>();
        let lacks_rows = has_far_rows && rows.len() < range.rows.len();
        let gap = gap.or(element.gap_inside().filter(|gap| *gap != Gap::FarRows || lacks_rows));
        let rows: Vec<_> = rows.into_iter().map(|(number, cells)| (number, picked(cells))).collect();
        let doubt = gap.map(Gap::reason).or(doubt);
        Ok(Rows { table: element, headers: picked(headers), rows, first_column: columns.start, doubt })
    }
}
