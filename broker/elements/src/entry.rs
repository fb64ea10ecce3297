//! What a caller means by a cell's entry, and how to hand it to a spreadsheet without typing.

/// A spreadsheet pastes this format with no dialog, keeps the cells' formats, and corrects nothing.
pub const SYLK: &str = r#"application/x-openoffice-sylk;windows_formatname="Sylk""#;
const MAX_EXACT_DIGITS: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry<'a> {
    Empty,
    /// Without the apostrophe that may mark it as a text.
    Words(&'a str),
    Number(&'a str),
    /// With its `=`.
    Formula(&'a str),
    /// Such as a date or a price. What it is depends on the sheet's language.
    Other(&'a str),
}

impl<'a> Entry<'a> {
    /// `==>`, a lone `=` and `-A1` are words.
    pub fn of(text: &'a str) -> Self {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let is_plain = digits.len() <= MAX_EXACT_DIGITS
            && digits.parse::<f64>().is_ok_and(|it| it.is_finite() && it >= 0.0 && it.to_string() == digits);
        let starts_with_a_digit = text.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_numeric);
        match text.split_at_checked(1) {
            _ if text.is_empty() => Self::Empty,
            Some(("'", words)) if !words.is_empty() => Self::Words(words),
            Some(("=", rest)) if rest.trim_start().starts_with(|c| !"=<>".contains(c)) => Self::Formula(text),
            Some(("=", _)) => Self::Words(text),
            _ if is_plain => Self::Number(text),
            _ if starts_with_a_digit || text.to_lowercase().parse::<bool>().is_ok() => Self::Other(text),
            _ => Self::Words(text),
        }
    }

    /// `None` for what has to be typed.
    fn as_sylk(self) -> Option<String> {
        let field = match self {
            Self::Words(words) => format!("K\"{words}\""),
            Self::Number(number) => format!("K{number}"),
            Self::Formula(formula) => {
                return Some(format!("K0;E{}", with_semicolons(&formula[1..]).replace(';', ";;")));
            }
            Self::Empty | Self::Other(_) => return None,
        };
        Some(field.replace(';', ";;"))
    }

    pub fn can_be_pasted(self) -> bool {
        self.as_sylk().is_some()
    }

    /// Whether a sheet would make something else of it, were it typed.
    pub fn must_be_pasted(self, text: &str) -> bool {
        matches!(self, Self::Words(_)) && text.starts_with(['\'', '=', '+', '-'])
    }
}

/// With a semicolon between arguments, whatever is in quotes aside.
fn with_semicolons(formula: &str) -> String {
    let mut quote = None;
    let separated = |c: char| match (quote, c) {
        (None, ',') => ';',
        (None, '"' | '\'') => *quote.insert(c),
        _ => quote.take_if(|it| *it == c).unwrap_or(c),
    };
    formula.chars().map(separated).collect()
}

/// Whether two formulas differ only as a sheet respells one: in case, spaces and separators outside of quotes.
pub fn is_same_formula(a: &str, b: &str) -> bool {
    let plain = |formula: &str| -> Vec<String> {
        let part =
            |(at, part): (usize, &str)| if at % 2 == 0 { part.to_uppercase().replace(' ', "") } else { part.into() };
        with_semicolons(formula).split('"').enumerate().map(part).collect()
    };
    plain(a) == plain(b)
}

/// Each place counts from the cell that it is pasted at. Other cells stay as they are.
pub fn sylk<'a>(cells: impl Iterator<Item = ((i32, i32), Entry<'a>)>) -> String {
    let records = cells
        .filter_map(|((row, column), entry)| Some(format!("C;X{};Y{};{}\r\n", column + 1, row + 1, entry.as_sylk()?)));
    format!("ID;PCALCOOO32\r\n{}E\r\n", records.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::{Entry::*, *};

    #[test]
    fn an_entry_is_a_formula_only_if_it_reads_as_one() {
        assert_eq!(
            ["=A1", "= 1", "=", "==>", "'=A1", "-A1"].map(Entry::of),
            [Formula("=A1"), Formula("= 1"), Words("="), Words("==>"), Words("=A1"), Words("-A1")]
        );
        assert_eq!(
            ["-1.5", "007", "1.50", "$5", "TRUE", "No. 5", "é", "inf", ""].map(Entry::of),
            [
                Number("-1.5"),
                Other("007"),
                Other("1.50"),
                Other("$5"),
                Other("TRUE"),
                Words("No. 5"),
                Words("é"),
                Words("inf"),
                Empty
            ]
        );
    }

    #[test]
    fn separators_in_quotes_are_text() {
        let cells = [((0, 0), Words("a;b")), ((0, 1), Other("5%")), ((2, 1), Formula(r#"=IF(A1,"x,y",'a,b'.C1)"#))];
        assert_eq!(
            sylk(cells.into_iter()),
            "ID;PCALCOOO32\r\nC;X1;Y1;K\"a;;b\"\r\nC;X2;Y3;K0;EIF(A1;;\"x,y\";;'a,b'.C1)\r\nE\r\n"
        );
        assert!(is_same_formula(r#"=sum(a1, 2)&"a""#, r#"=SUM(A1;2)&"a""#) && !is_same_formula(r#"="a""#, r#"="A""#));
    }
}
