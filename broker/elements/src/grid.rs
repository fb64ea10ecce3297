//! Which column each cell of a table is in. Browsers miscount after a merged or a hidden cell, so bounds decide.

use aquarium_protocols::Rect;

/// Borders and rounding move the edges of one column's cells by this many pixels.
const SLACK: i32 = 3;

/// For each place of each row, the row and the index of the cell that covers it.
pub type Places = Vec<Vec<Option<(usize, usize)>>>;

pub struct Grid {
    pub places: Places,
    /// Some rows have fewer cells than others, and nothing tells which they lack.
    pub is_guessed: bool,
}

impl Grid {
    /// `rows` has the bounds of each cell. `is_lined_up` says that a layout engine has put them in columns.
    pub fn of(rows: &[Vec<Option<Rect>>], is_lined_up: bool) -> Self {
        let width = rows.iter().map(Vec::len).max().unwrap_or(0);
        if let Some(places) = by_bounds(rows, if is_lined_up { usize::MAX } else { width }) {
            return Self { places, is_guessed: false };
        }
        let in_order =
            |(row, cells): (usize, &Vec<_>)| (0..width).map(|at| (at < cells.len()).then_some((row, at))).collect();
        let is_guessed = rows.iter().any(|cells| (2..width).contains(&cells.len()));
        Self { places: rows.iter().enumerate().map(in_order).collect(), is_guessed }
    }

    /// A line for each row that has text, with tabs. A merged cell's text stands once, in its first place.
    pub fn lines(&self, text_of: impl Fn(usize, usize) -> String) -> Vec<String> {
        let line = |(row, places): (usize, &Vec<Option<(usize, usize)>>)| {
            let is_first = |at: usize| at == 0 || places[at - 1] != places[at];
            let own = |at: usize| places[at].filter(|(of, _)| *of == row && is_first(at));
            let texts: Vec<String> =
                (0..places.len()).map(|at| own(at).map(|(row, at)| text_of(row, at)).unwrap_or_default()).collect();
            texts.join("\t").trim_end_matches('\t').to_owned()
        };
        self.places.iter().enumerate().map(line).filter(|line| !line.is_empty()).collect()
    }
}

/// `None` if the cells do not line up in at most `most` columns.
fn by_bounds(rows: &[Vec<Option<Rect>>], most: usize) -> Option<Places> {
    let mut rows: Vec<Vec<Rect>> = rows.iter().map(|row| row.iter().copied().collect()).collect::<Option<_>>()?;
    if rows.iter().find(|row| row.len() > 1).is_some_and(|row| row[0].x > row[1].x) {
        rows.iter_mut().flatten().for_each(|cell| cell.x = cell.right().saturating_neg());
    }
    let mut edges: Vec<i32> = rows.iter().flatten().map(|cell| cell.x).collect();
    edges.sort_unstable();
    edges.dedup_by(|next, kept| next.saturating_sub(*kept) <= SLACK);
    if edges.len() > most {
        return None;
    }
    let columns_of = |cell: Rect| {
        let first = edges.partition_point(|edge| *edge <= cell.x) - 1;
        first..edges.partition_point(|edge| edge.saturating_add(SLACK) < cell.right()).max(first + 1)
    };
    let mut places: Places = Vec::new();
    for (row, cells) in rows.iter().enumerate() {
        let mut line = vec![None; edges.len()];
        for (index, cell) in cells.iter().enumerate() {
            for place in &mut line[columns_of(*cell)] {
                if place.replace((row, index)).is_some() {
                    return None;
                }
            }
        }
        let top = cells.iter().map(|cell| cell.y).min().unwrap_or(i32::MAX);
        for (place, above) in line.iter_mut().zip(places.last().into_iter().flatten()) {
            *place = place.or(above.filter(|(row, index)| rows[*row][*index].bottom() > top.saturating_add(SLACK)));
        }
        places.push(line);
    }
    Some(places)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each cell is its first column, and how many columns and rows it covers.
    fn lines(rows: &[&[(i32, i32, i32)]], direction: i32) -> Vec<String> {
        let bounds = |y: i32, (x, across, down): (i32, i32, i32)| {
            Some(Rect::new(
                if direction > 0 { 50 * x } else { -50 * (x + across) },
                20 * y,
                50 * across - 2,
                20 * down - 2,
            ))
        };
        let rows: Vec<Vec<_>> = (0..).zip(rows).map(|(y, row)| row.iter().map(|it| bounds(y, *it)).collect()).collect();
        let cell = |place: &Option<(usize, usize)>| place.map_or("--".into(), |(row, at)| format!("{row}{at}"));
        Grid::of(&rows, true).places.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>().join(" ")).collect()
    }

    #[test]
    fn merged_cells_cover_their_places_and_hidden_ones_leave_a_hole() {
        let rows: [&[_]; 3] = [&[(0, 1, 2), (1, 2, 1)], &[(1, 1, 1), (2, 1, 1)], &[(0, 1, 1), (2, 1, 1)]];
        for direction in [1, -1] {
            assert_eq!(lines(&rows, direction), ["00 01 01", "00 10 11", "20 -- 21"]);
        }
    }

    #[test]
    fn cells_that_do_not_line_up_go_by_their_order() {
        let row = |lefts: &[i32]| lefts.iter().map(|x| Some(Rect::new(*x, 0, 9, 9))).collect::<Vec<_>>();
        let even = Grid::of(&[row(&[0, 20]), row(&[0, 45])], false);
        assert_eq!(
            (even.lines(|row, at| format!("{row}{at}")), even.is_guessed),
            (vec!["00\t01".into(), "10\t11".into()], false)
        );
        assert!(Grid::of(&[row(&[0, 20, 40]), row(&[0, 30])], false).is_guessed);
    }
}
