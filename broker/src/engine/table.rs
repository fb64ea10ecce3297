//! Reading a range of a table.

use aquarium_elements::{Found, Gap, Presence};
use aquarium_protocols::{
    Code, Error, Rect, Result,
    cells::{CellRange, column_letters},
    limits::MAX_READ_CELLS,
    role::Role,
};

use super::{Driver, text::WholeText};

/// A sheet has thousands of columns. This many stand for a whole row.
const COLUMNS_OF_A_SHEET: i32 = 52;
const CELLS_AT_ONCE: usize = 1000;

/// The headers, and then each row after its number, with tabs between the cells.
fn as_text(headers: &[String], rows: &[Vec<String>], first: i32) -> String {
    let line = |number: String, cells: &[String]| {
        cells.iter().fold(number, |line, cell| format!("{line}\t{}", cell.replace(['\t', '\n'], " ")))
    };
    let header = headers.iter().any(|name| !name.is_empty()).then(|| line("row".into(), headers));
    let rows = (first + 1..).zip(rows).map(|(number, cells)| line(number.to_string(), cells));
    header.into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

fn check_within(table: &Found, range: &CellRange, (rows, columns): (i32, i32)) -> Result<()> {
    if range.rows.start < rows && range.columns.as_ref().is_none_or(|it| it.start < columns) {
        return Ok(());
    }
    let message = format!("{} has {rows} rows and {columns} columns", table.label());
    Err(Error::invalid(message, "Give a range within that. Rows count from 1, after the headers."))
}

/// The table that an element is, or is in, or else the one in it that is much the largest.
fn table_of(node: &Found) -> Result<Found> {
    let is_table = |it: &Found| it.is_table || matches!(it.role, Role::List | Role::Listbox | Role::Table | Role::Tree);
    let mut inside: Vec<Found> =
        node.descendants().filter(|it| is_table(it) && it.presence != Presence::InClosedMenu).collect();
    let size = |it: &Found| it.visible.map_or(0, Rect::area);
    let largest = inside.iter().map(size).max().unwrap_or(0);
    inside.retain(|it| size(it) * 2 >= largest);
    match (node.self_and_ancestors().find(is_table), &inside[..]) {
        (Some(table), _) => Ok(table),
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

impl Driver<'_> {
    pub async fn read_range(&self, node: &Found, range: &CellRange) -> Result<(Found, WholeText)> {
        let table = table_of(node)?;
        let text = match table.is_table
            && !table.is_of_browser()
            && (table.is_sheet() || !table.profile.reading.has_spreadsheets)
        {
            true => self.ask_for_range(&table, range).await?,
            false => self.range_from_tree(table.clone(), range).await?,
        };
        Ok((table, text))
    }

    async fn ask_for_range(&self, table: &Found, range: &CellRange) -> Result<WholeText> {
        let size = self.ask(table, self.source().table_size(table)).await?.unwrap_or_default();
        check_within(table, range, size)?;
        let columns = range.columns.clone().unwrap_or(0..if table.is_sheet() { COLUMNS_OF_A_SHEET } else { size.1 });
        let columns = columns.start..columns.end.min(size.1);
        let (width, end) = (columns.len().max(1), range.rows.end.min(size.0));
        let (mut rows, mut doubt) = (Vec::<Vec<String>>::new(), None);
        let step = (CELLS_AT_ONCE / width).max(1);
        for start in (range.rows.start..end).step_by(step) {
            if rows.len() * width >= MAX_READ_CELLS || (!rows.is_empty() && self.deadline.has_passed()) {
                doubt = Some("the range is too large to read at once: go on after its last row");
                break;
            }
            let cells =
                self.cell_texts(table, start..end.min(start.saturating_add(step as i32)), columns.clone()).await?;
            rows.extend(cells.chunks(width).map(<[String]>::to_vec));
        }
        let mut headers: Vec<String> = match table.is_sheet() {
            true => columns.map(column_letters).collect(),
            false => self.ask(table, self.source().column_names(table, columns)).await?.unwrap_or_default(),
        };
        if table.is_sheet() && range.columns.is_none() {
            let used = rows.iter().filter_map(|row| row.iter().rposition(|cell| !cell.is_empty())).max().unwrap_or(0);
            rows.iter_mut().chain([&mut headers]).for_each(|row| row.truncate(used + 1));
            doubt = doubt.or((used + 1 == width).then_some("the rows may go on: give their columns, as in A1:CZ9"));
        }
        Ok(WholeText { text: as_text(&headers, &rows, range.rows.start), doubt })
    }

    async fn range_from_tree(&self, table: Found, range: &CellRange) -> Result<WholeText> {
        let (table, gap) = self.with_all_inside(table).await?;
        if table.self_and_descendants().any(|it| it.gap == Some(Gap::FarRows)) {
            let message = format!("{} does not say which of its rows it describes", table.label());
            return Err(Error::new(Code::ActionNotSupported, message, "Scroll it, and read it with no range."));
        }
        let is_its_own =
            |part: &Found| !part.ancestors().take_while(|it| it.index != table.index).any(|it| it.is_row());
        let is_cell = |it: &Found| matches!(it.role, Role::Cell | Role::ColumnHeader | Role::RowHeader);
        let mut grid: Vec<Vec<Found>> = Vec::new();
        for part in
            table.descendants().filter(|it| it.is_row() || is_cell(it) || it.role == Role::Option).filter(is_its_own)
        {
            let cells: Vec<Found> =
                table.tree.children(part.index).map(|at| table.tree.at(at)).filter(is_cell).collect();
            match grid.last_mut() {
                Some(row) if row.last().is_some_and(|last| aquarium_elements::outline::share_a_row(last, &part)) => {
                    row.push(part)
                }
                _ => grid.push(if cells.is_empty() { vec![part] } else { cells }),
            }
        }
        let is_heading = |row: &Vec<Found>| row.iter().all(|cell| cell.role == Role::ColumnHeader);
        let headings: Vec<Vec<Found>> = grid.drain(..grid.iter().take_while(|row| is_heading(row)).count()).collect();
        let width = grid.iter().map(Vec::len).max().unwrap_or(0);
        check_within(&table, range, (grid.len() as i32, width as i32))?;
        let columns = range.columns.as_ref().map_or(0..width, |it| it.start as usize..it.end as usize);
        let texts = async |row: &[Found]| {
            let mut texts = Vec::new();
            for cell in row.iter().take(columns.end).skip(columns.start) {
                texts.push(self.whole_text(cell).await?.text);
            }
            Ok::<_, Error>(texts)
        };
        let mut rows = Vec::new();
        for row in grid.iter().skip(range.rows.start as usize).take(range.rows.len()) {
            rows.push(texts(row).await?);
        }
        let headers = texts(headings.last().map_or(&[], Vec::as_slice)).await?;
        Ok(WholeText {
            text: as_text(&headers, &rows, range.rows.start),
            doubt: gap.or(table.gap_inside()).map(Gap::reason),
        })
    }
}
