//! A table's cells by row and column, in view or not.

use std::ops::Range;

use aquarium_elements::{
    build::content::clean_name,
    raw::{Coordinates, Flags, RawRole, Text},
    sheet,
};
use aquarium_engine::ports::{Cell, Fault, Marked, Reply, SheetKeys};
use aquarium_protocols::{
    Rect,
    cells::{CellRange, parse_address},
    limits::MAX_READ_CHARS,
};
use futures_util::{
    StreamExt, TryStreamExt,
    future::{join_all, try_join_all},
    stream,
};

use super::{object::Object, optional};

const CELLS_AT_ONCE: usize = 64;
const MAX_KEPT_CELLS: usize = 200;

async fn row_by_row<T, F: Future<Output = Reply<T>>>(
    rows: Range<i32>,
    columns: Range<i32>,
    ask: impl Fn(i32, i32) -> F,
) -> Reply<Vec<T>> {
    let places = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
    stream::iter(places).map(|(row, column)| ask(row, column)).buffered(CELLS_AT_ONCE).try_collect().await
}

impl Object {
    /// With its `=`. `None` if the cell has none.
    async fn formula(&self) -> Reply<Option<Text>> {
        let formula = optional(self.attributes().await)?.and_then(|mut all| all.remove("Formula"));
        Ok(formula.filter(|it| !it.is_empty()).map(|formula| sheet::unescaped(&formula)))
    }

    pub async fn sheet_cells(&self, range: &CellRange) -> Reply<Vec<Cell>> {
        let read = async |row, column| {
            let cell = self.cell(row, column).await?;
            let number = async { optional(cell.value("CurrentValue").await) };
            let (flags, text, number, formula) =
                tokio::try_join!(cell.flags(), cell.text(MAX_READ_CHARS), number, cell.formula())?;
            Ok(Cell { id: cell.id, is_editable: flags.contains(Flags::EDITABLE), text: text.text, number, formula })
        };
        row_by_row(range.rows.clone(), range.columns.clone().unwrap_or_default(), &read).await
    }

    /// Each pane of a sheet has a document of its own.
    pub async fn sheet_keys(&self) -> Reply<SheetKeys> {
        let mut keys = SheetKeys::Elsewhere;
        for pane in self.parent().await?.parent().await?.children().await? {
            if optional(pane.traits().await)?.is_none_or(|it| it.role != RawRole::DocumentSpreadsheet) {
                continue;
            }
            let parts = pane.children().await?;
            for part in parts.iter().rev() {
                let Some(traits) = optional(part.traits().await)? else { continue };
                if traits.role == RawRole::Table && part.flags().await?.contains(Flags::FOCUSED) {
                    keys = SheetKeys::Cells;
                } else if traits.role != RawRole::Table
                    && Some(&part.id) == parts.last().map(|it| &it.id)
                    && let Some(text) = optional(part.edited_text().await)?
                {
                    return Ok(SheetKeys::Editor(text));
                }
            }
        }
        Ok(keys)
    }

    /// Its paragraphs, if one of them has the focus.
    async fn edited_text(&self) -> Reply<String> {
        let lines = self.children().await?;
        if !try_join_all(lines.iter().map(Self::flags)).await?.iter().any(|it| it.contains(Flags::FOCUSED)) {
            return Err(Fault::Missing);
        }
        let texts = try_join_all(lines.iter().map(|it| it.text(MAX_READ_CHARS))).await?;
        Ok(texts.into_iter().map(|it| it.text).collect::<Vec<_>>().join("\n"))
    }

    pub async fn selected_cells(&self) -> Reply<Marked> {
        let count = self.selected_count().await?;
        let place = async |index| parse_address(&self.selected_child(index).await?.name().await?).ok_or(Fault::Missing);
        let last = count.checked_sub(1).ok_or(Fault::Missing)?;
        Ok(Marked { count, ends: tokio::try_join!(place(0), place(last))?.into() })
    }

    async fn cell_text(&self, row: i32, column: i32) -> Reply<Option<String>> {
        let profile = self.app.profile();
        let Some(cell) = optional(self.cell(row, column).await)? else { return Ok(Some(String::new())) };
        let mut text = if profile.reading.has_spreadsheets { String::new() } else { cell.name().await? };
        if text.is_empty() && !profile.reading.splits_cells {
            text = optional(cell.text(MAX_READ_CHARS).await)?.unwrap_or_default().text;
        } else if text.is_empty() {
            let parts = try_join_all(cell.children().await?.iter().map(Self::name)).await?;
            text = parts.join(" ");
        }
        let is_untold = text.is_empty() && profile.reading.has_spreadsheets && cell.formula().await?.is_some();
        Ok((!is_untold).then(|| clean_name(&text, profile)))
    }

    pub async fn cell_texts(&self, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<Option<String>>> {
        row_by_row(rows, columns, |row, column| self.cell_text(row, column)).await
    }

    pub async fn cell_extents(&self, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<Option<Rect>>> {
        let extents = async |row, column| match optional(self.cell(row, column).await)? {
            Some(cell) => Ok(cell.extents(Coordinates::Screen).await?.filter(|it| !it.is_empty())),
            None => Ok(None),
        };
        row_by_row(rows, columns, &extents).await
    }

    pub async fn headers(&self, columns: Range<i32>) -> Vec<(String, Option<Rect>)> {
        let read = async |column: i32| {
            let header = self.column_header(column).await?;
            tokio::try_join!(header.name(), header.extents(Coordinates::Screen))
        };
        join_all(columns.map(read)).await.into_iter().map(Result::unwrap_or_default).collect()
    }

    pub fn keep_cell(&self, row: i32, column: i32) {
        let (mut kept, cell) = (self.app.kept_cells.borrow_mut(), (self.id.clone(), row, column));
        kept.retain(|earlier| *earlier != cell);
        if kept.len() == MAX_KEPT_CELLS {
            kept.pop_front();
        }
        kept.push_back(cell);
    }

    pub fn kept_cells(&self) -> Vec<(i32, i32)> {
        let kept = self.app.kept_cells.borrow();
        kept.iter().filter(|(table, ..)| *table == self.id).map(|(_, row, column)| (*row, *column)).collect()
    }
}
