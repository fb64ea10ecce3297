//! Places in a table, written as in a spreadsheet.

use std::ops::Range;

use crate::{Error, Result, text::quote_short};

/// Rows and columns, counted from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellRange {
    pub rows: Range<i32>,
    /// Absent for whole rows.
    pub columns: Option<Range<i32>>,
}

fn row_of(number: &str) -> Option<i32> {
    number.parse::<i32>().ok().filter(|row| *row > 0 && number.bytes().all(|it| it.is_ascii_digit())).map(|row| row - 1)
}

/// The row and the column of `D400`.
pub fn parse_address(address: &str) -> Option<(i32, i32)> {
    let (letters, number) = address.split_at(address.find(|c: char| !c.is_ascii_alphabetic())?);
    let digits = letters.bytes().map(|letter| i32::from(letter.to_ascii_uppercase() - b'A') + 1);
    let column = (1..=3).contains(&letters.len()).then(|| digits.fold(0, |sum, digit| sum * 26 + digit) - 1)?;
    Some((row_of(number)?, column))
}

/// `D`, for column 3.
pub fn column_letters(column: i32) -> String {
    let last = char::from(b'A' + column.rem_euclid(26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", column_letters(column / 26 - 1)) }
}

impl CellRange {
    pub fn parse(text: &str) -> Result<Self> {
        let (first, last) = text.split_once([':', '-']).unwrap_or((text, text));
        let (first, last) = (first.trim(), last.trim());
        let span = |a: i32, b: i32| a.min(b)..a.max(b) + 1;
        let of_rows = row_of(first).zip(row_of(last)).map(|(a, b)| Self { rows: span(a, b), columns: None });
        let corners = parse_address(first).zip(parse_address(last));
        of_rows.or(corners.map(|(a, b)| Self { rows: span(a.0, b.0), columns: Some(span(a.1, b.1)) })).ok_or_else(
            || {
                let message = format!("{} is not a range", quote_short(text, 40));
                Error::invalid(message, "Give cells as in A1:D500, or rows as in 100-200. Rows count from 1.")
            },
        )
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
        for bad in ["", "0-3", "A:B", "A1:5", "ABCD1", "1-99999999999", "é1", "A+1"] {
            assert!(CellRange::parse(bad).is_err(), "{bad}");
        }
        assert_eq!([0, 25, 26, 702].map(column_letters), ["A", "Z", "AA", "AAA"]);
    }
}
