//! Places in a table, written as in a spreadsheet.

use std::{fmt, ops::Range};

use crate::{Error, Result, text::quote_short};

pub const ALL_ROWS: Range<i32> = 0..i32::MAX;

/// Rows and columns, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRange {
    /// [`ALL_ROWS`] for whole columns.
    pub rows: Range<i32>,
    /// Absent for whole rows.
    pub columns: Option<Range<i32>>,
}

fn row_of(number: &str) -> Option<i32> {
    number.parse::<i32>().ok().filter(|row| *row > 0 && number.bytes().all(|it| it.is_ascii_digit())).map(|row| row - 1)
}

fn column_of(letters: &str) -> Option<i32> {
    let is_column = (1..=3).contains(&letters.len()) && letters.bytes().all(|it| it.is_ascii_alphabetic());
    let digits = letters.bytes().map(|letter| i32::from(letter.to_ascii_uppercase() - b'A') + 1);
    is_column.then(|| digits.fold(0, |sum, digit| sum * 26 + digit) - 1)
}

/// The row and the column of `D400`.
pub fn parse_address(address: &str) -> Option<(i32, i32)> {
    let (letters, number) = address.split_at(address.find(|c: char| !c.is_ascii_alphabetic())?);
    Some((row_of(number)?, column_of(letters)?))
}

/// `D400`, for row 399 and column 3.
pub fn address((row, column): (i32, i32)) -> String {
    format!("{}{}", column_letters(column), i64::from(row) + 1)
}

/// `D`, for column 3.
pub fn column_letters(column: i32) -> String {
    let last = char::from(b'A' + column.rem_euclid(26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", column_letters(column / 26 - 1)) }
}

fn span(a: i32, b: i32) -> Range<i32> {
    a.min(b)..a.max(b).saturating_add(1)
}

impl CellRange {
    pub fn parse(text: &str) -> Result<Self> {
        let plain = text.replace('$', "");
        let (first, last) = plain.split_once([':', '-']).unwrap_or((&plain, &plain));
        let (first, last) = (first.trim(), last.trim());
        let of_rows = row_of(first).zip(row_of(last)).map(|(a, b)| Self { rows: span(a, b), columns: None });
        let columns = column_of(first).zip(column_of(last)).filter(|_| text.contains(':'));
        let of_columns = columns.map(|(a, b)| Self { rows: ALL_ROWS, columns: Some(span(a, b)) });
        let of_cells = parse_address(first).zip(parse_address(last)).map(|(a, b)| Self::between(a, b));
        of_rows.or(of_columns).or(of_cells).ok_or_else(|| {
            let message = format!("{} is not a range", quote_short(text, 40));
            Error::invalid(
                message,
                "Give cells as in A1:D500, columns as in C:D, or rows as in 100:200. Rows count from 1.",
            )
        })
    }

    pub fn between(a: (i32, i32), b: (i32, i32)) -> Self {
        Self { rows: span(a.0, b.0), columns: Some(span(a.1, b.1)) }
    }

    pub fn of_cell(place: (i32, i32)) -> Self {
        Self::between(place, place)
    }

    pub fn first(&self) -> (i32, i32) {
        (self.rows.start, self.columns.as_ref().map_or(0, |it| it.start))
    }

    pub fn last(&self) -> (i32, i32) {
        (self.rows.end - 1, self.columns.as_ref().map_or(i32::MAX, |it| it.end) - 1)
    }

    pub fn contains(&self, (row, column): (i32, i32)) -> bool {
        self.rows.contains(&row) && self.columns.as_ref().is_none_or(|it| it.contains(&column))
    }

    /// With whole rows or columns spelled out, for a table of that size.
    pub fn within(&self, (rows, columns): (i32, i32)) -> Self {
        let rows = if self.rows == ALL_ROWS { 0..rows } else { self.rows.clone() };
        Self { rows, columns: Some(self.columns.clone().unwrap_or(0..columns)) }
    }

    pub fn width(&self) -> usize {
        self.columns.as_ref().map_or(i32::MAX as usize, Range::len)
    }

    pub fn count(&self) -> usize {
        self.rows.len().saturating_mul(self.width())
    }

    /// Row by row.
    pub fn places(&self) -> impl Iterator<Item = (i32, i32)> {
        self.rows.clone().flat_map(|row| (self.first().1..=self.last().1).map(move |column| (row, column)))
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, last) = (self.first(), self.last());
        match self.columns {
            None => write!(f, "{}:{}", first.0 + 1, self.rows.end),
            Some(_) if self.rows == ALL_ROWS => write!(f, "{}:{}", column_letters(first.1), column_letters(last.1)),
            Some(_) if first == last => f.write_str(&address(first)),
            Some(_) => write!(f, "{}:{}", address(first), address(last)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_rows_or_cells_in_either_order() {
        assert_eq!(CellRange::parse("200 - 100"), Ok(CellRange { rows: 99..200, columns: None }));
        assert_eq!(CellRange::parse("a1:AB5"), Ok(CellRange { rows: 0..5, columns: Some(0..28) }));
        assert_eq!(CellRange::parse("D400"), Ok(CellRange { rows: 399..400, columns: Some(3..4) }));
        for bad in ["", "0-3", "A", "A:B2", "A1:5", "ABCD1", "1-99999999999", "é1", "A+1"] {
            assert!(CellRange::parse(bad).is_err(), "{bad}");
        }
        for text in ["A1:B31", "D400", "C:E", "3:3"] {
            assert_eq!(CellRange::parse(text).unwrap().to_string(), text);
        }
        assert_eq!(CellRange::parse("$b$2:a1").unwrap().places().collect::<Vec<_>>(), [(0, 0), (0, 1), (1, 0), (1, 1)]);
        assert_eq!([0, 25, 26, 702].map(column_letters), ["A", "Z", "AA", "AAA"]);
    }
}
