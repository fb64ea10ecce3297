//! A table's rows and headers, from the elements in it.

use aquarium_protocols::role::Role;

use crate::{Found, text};

pub struct Table {
    /// One for each column. Those that stand above one another are joined, as in `Sales Q1`.
    pub headers: Vec<String>,
    /// Each row with its number, from 1 after the headers. A merged cell has its text in each place that it covers.
    pub rows: Vec<(usize, Vec<String>)>,
    /// The app has given every row its number, so it is right even if other rows are not made.
    pub is_numbered: bool,
    pub doubt: Option<&'static str>,
}

/// The cells of each row. A list's item is a row of one.
fn rows_in(table: &Found) -> Vec<Vec<Found>> {
    let is_part = |it: &Found| it.is_row() || it.is_cell() || it.role == Role::Option;
    let parts_in = |holder: &Found| -> Vec<Found> {
        let is_its_own =
            |part: &Found| !part.ancestors().take_while(|it| it.index != holder.index).any(|it| is_part(&it));
        holder.descendants().filter(|it| is_part(it) && is_its_own(it)).collect()
    };
    let cells_of = |part: &Found| {
        let is_in_a_table =
            |cell: &Found| cell.ancestors().take_while(|it| it.index != part.index).any(|it| it.is_table);
        parts_in(part).into_iter().filter(|it| it.is_cell() && !is_in_a_table(it)).collect::<Vec<_>>()
    };
    let with_cells = |row: Vec<Found>| match &row[..] {
        [only] if !only.is_cell() => Some(cells_of(only)).filter(|cells| !cells.is_empty()).unwrap_or(row),
        _ => row,
    };
    text::rows_of(parts_in(table)).into_iter().map(with_cells).collect()
}

impl Table {
    pub fn of(table: &Found) -> Self {
        let rows = rows_in(table);
        let (grid, read) = (text::grid_of(&rows), |row: &Vec<Found>| row.iter().map(text::of).collect::<Vec<_>>());
        let texts: Vec<_> = rows.iter().map(read).collect();
        let text_at = |place: &Option<(usize, usize)>| place.map(|(row, at)| texts[row][at].text.clone());
        // The corner above the rows' own headers may be a plain cell.
        let is_heading = |row: &usize| {
            let is_header = |cell: &Found| cell.role == Role::ColumnHeader;
            let mut cells = rows[*row].iter().zip(&texts[*row]);
            // A further row of headers splits those above it. Any other starts a group of rows, or holds data.
            let width = |row: usize| grid.places[row].chunk_by(|a, b| a == b).count();
            let is_numbered = rows[*row][0].ancestors().any(|it| it.row_number.is_some());
            (*row == 0 || is_numbered || width(*row) > width(*row - 1))
                && rows[*row].iter().any(is_header)
                && cells.all(|(cell, own)| is_header(cell) || own.text.is_empty())
        };
        let (headings, body) = grid.places.split_at((0..rows.len()).take_while(is_heading).count());
        let header = |column: usize| {
            let mut above: Vec<_> = headings.iter().map(|row| row[column]).collect();
            above.dedup();
            above.iter().filter_map(text_at).filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let told = |row: &Vec<Found>| {
            let own = row[0].self_and_ancestors().find(|it| !it.is_cell() && !it.is_unlisted)?;
            own.row_number?.checked_sub(if own.role == Role::Row { headings.len() } else { 0 }).filter(|it| *it > 0)
        };
        let numbers: Option<Vec<usize>> = rows[headings.len()..].iter().map(told).collect();
        // A page numbers the items of each group, or of each level of a tree, anew.
        let numbers = numbers.filter(|numbers| numbers.is_sorted_by(|a, b| a < b));
        let is_numbered = numbers.is_some();
        let numbers = numbers.unwrap_or_else(|| (1..=body.len()).collect());
        let cells = body.iter().map(|row| row.iter().map(|place| text_at(place).unwrap_or_default()).collect());
        let guessed = grid.is_guessed.then_some("some rows lack cells, and it is not known in which columns");
        Self {
            headers: (0..grid.places.first().map_or(0, Vec::len)).map(header).collect(),
            rows: numbers.into_iter().zip(cells).collect(),
            is_numbered,
            doubt: guessed.or(texts.iter().flatten().find_map(|cell| cell.doubt)),
        }
    }
}
