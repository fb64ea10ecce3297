//! Asking a spreadsheet about its cells and its selection.

use aquarium_elements::{Found, sheet};
use aquarium_protocols::{
    Code, Error, Result,
    cells::{ALL_ROWS, CellRange, address},
    element::{Format, State},
    limits::MAX_FORMATTED_CELLS,
};

use super::Elements;
use crate::ports::{Cell, Marked, SheetKeys};

/// What is selected in a sheet.
pub enum Selected {
    Range(CellRange),
    /// In words.
    Scattered(String),
}

impl Elements<'_> {
    /// Row by row.
    pub(crate) async fn cells(&self, sheet: &Found, range: &CellRange) -> Result<Vec<Cell>> {
        let cells = self.ask(sheet, self.source.cells(sheet, range)).await?;
        cells.filter(|it| it.len() == range.count()).ok_or_else(|| {
            Error::new(Code::ElementNotFound, format!("{} has no cells {range}", sheet.label()), "Take a new snapshot.")
        })
    }

    pub(crate) async fn cell(&self, sheet: &Found, place: (i32, i32)) -> Result<Cell> {
        Ok(self.cells(sheet, &CellRange::of_cell(place)).await?.remove(0))
    }

    pub async fn cell_formats(&self, sheet: &Found, range: &CellRange) -> Result<Vec<Format>> {
        if range.count() > MAX_FORMATTED_CELLS {
            let message = format!("{range} has more than {MAX_FORMATTED_CELLS} cells, which is the most for formats");
            return Err(Error::invalid(message, "Read it in parts."));
        }
        let mut all = Vec::new();
        for (place, cell) in range.places().zip(self.cells(sheet, range).await?) {
            all.extend(self.formats_of(&sheet::stand_in(sheet, cell.id, place), 0..i32::MAX).await?);
        }
        Ok(all)
    }

    pub(crate) async fn cursor(&self, sheet: &Found) -> Result<Option<(i32, i32)>> {
        self.ask(sheet, self.source.cursor(sheet)).await
    }

    pub(crate) async fn keys_of(&self, sheet: &Found) -> Result<SheetKeys> {
        Ok(self.ask(sheet, self.source.keys_of(sheet)).await?.unwrap_or(SheetKeys::Elsewhere))
    }

    /// With no selection, the cell that has the cursor. `sheet` is from a fresh reading.
    pub async fn selected_cells(&self, sheet: &Found) -> Result<Option<Selected>> {
        if sheet.is(State::Selected) {
            return Ok(Some(Selected::Scattered("the whole sheet".into())));
        }
        let Some(Marked { count, ends: [first, last] }) = self.ask(sheet, self.source.selected_cells(sheet)).await?
        else {
            let cursor = sheet.tree.all().find(|it| it.is_spreadsheet_cell() && it.is(State::Focused));
            let place = if let Some(cell) = cursor { sheet::place_of(&cell) } else { self.cursor(sheet).await? };
            return Ok(place.map(|it| Selected::Range(CellRange::of_cell(it))));
        };
        let mut range = CellRange::between(first, last);
        let agrees =
            |cell: Found| sheet::place_of(&cell).is_none_or(|it| range.contains(it) || !cell.is(State::Selected));
        if range.count() != count || !sheet.descendants().all(agrees) {
            let words = format!("{count} cells, from {} to {}, that are no one range", address(first), address(last));
            return Ok(Some(Selected::Scattered(words)));
        }
        let (rows, columns) = self.ask(sheet, self.source.table_size(sheet)).await?.unwrap_or_default();
        range.columns.take_if(|it| *it == (0..columns));
        if range.rows == (0..rows) {
            range.rows = ALL_ROWS;
        }
        Ok(Some(Selected::Range(range)))
    }
}
