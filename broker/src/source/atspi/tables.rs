//! A table's cells by row and column, in view or not.

use std::ops::Range;

use aquarium_elements::build::content::{MAX_VALUE_CHARS, clean_name};
use futures_util::{
    StreamExt, TryStreamExt,
    future::{join_all, try_join_all},
    stream,
};

use super::{object::Object, optional};
use crate::source::Reply;

const CELLS_AT_ONCE: usize = 64;
const MAX_KEPT_CELLS: usize = 200;

impl Object {
    async fn cell_text(&self, row: i32, column: i32) -> Reply<String> {
        let profile = self.app.profile();
        let Some(cell) = optional(self.cell(row, column).await)? else { return Ok(String::new()) };
        let mut text = if profile.reading.has_spreadsheets { String::new() } else { cell.name().await? };
        if text.is_empty() && !profile.reading.splits_cells {
            text = optional(cell.text(MAX_VALUE_CHARS).await)?.unwrap_or_default().text;
        } else if text.is_empty() {
            let parts = try_join_all(cell.children().await?.iter().map(Self::name)).await?;
            text = parts.join(" ");
        }
        Ok(clean_name(&text, profile))
    }

    /// Row by row.
    pub async fn cell_texts(&self, rows: Range<i32>, columns: Range<i32>) -> Reply<Vec<String>> {
        let places = rows.flat_map(|row| columns.clone().map(move |column| (row, column)));
        stream::iter(places)
            .map(|(row, column)| self.cell_text(row, column))
            .buffered(CELLS_AT_ONCE)
            .try_collect()
            .await
    }

    pub async fn column_names(&self, columns: Range<i32>) -> Vec<String> {
        let name = async |column: i32| self.column_header(column).await?.name().await;
        join_all(columns.map(name)).await.into_iter().map(Result::unwrap_or_default).collect()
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
