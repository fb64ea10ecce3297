//! A table's cells by row and column, in view or not.

use std::ops::Range;

use aquarium_elements::{build::content::clean_name, raw::Coordinates};
use aquarium_engine::ports::Reply;
use aquarium_protocols::{Rect, limits::MAX_READ_CHARS};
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
    pub async fn formula(&self) -> Reply<Option<String>> {
        let formula = optional(self.attributes().await)?.and_then(|mut all| all.remove("Formula"));
        Ok(formula.filter(|it| !it.is_empty()).map(|formula| format!("={formula}")))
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
