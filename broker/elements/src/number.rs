//! Numbers as apps write them. They are compared digit by digit, never as floats.

use std::sync::LazyLock;

use regex::Regex;

/// A double keeps this many decimal digits, and a single that many.
const DOUBLE_DIGITS: usize = 15;
const SINGLE_DIGITS: usize = 7;
/// From this on, a single leaves out whole numbers.
const SINGLE_LIMIT: f32 = 16_777_216.0;
const MINUS_SIGNS: [char; 3] = ['-', '\u{2212}', '\u{2013}'];

/// Digits with the marks between them, and what stands before and after.
static WRITTEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([^0-9]*?)([.,]?[0-9](?:[.,'’\s]?[0-9])*)([^0-9]*)$").expect("the pattern is fixed")
});

/// A text with one number in it, such as `-$1,234.50` or `12 pt`.
#[derive(Debug)]
pub struct Written {
    /// What it may mean, each in its plainest spelling. `1,234` has two meanings, by the locale.
    pub meanings: Vec<String>,
    /// The words and symbols around it.
    pub unit: String,
}

impl Written {
    pub fn parse(text: &str) -> Option<Self> {
        let (_, [before, digits, after]) = WRITTEN.captures(text.trim())?.extract();
        // Accountants put a loss in brackets, or its sign last.
        let is_negative = before.contains(MINUS_SIGNS)
            || after.ends_with(MINUS_SIGNS)
            || (before.contains('(') && after.contains(')'));
        let is_unit = |c: &char| !c.is_whitespace() && !MINUS_SIGNS.contains(c) && !"+()".contains(*c);
        let mut meanings: Vec<String> = ['.', ','].into_iter().flat_map(|it| read(digits, it, is_negative)).collect();
        meanings.dedup();
        let unit = before.chars().chain(after.chars()).filter(is_unit).collect();
        (!meanings.is_empty()).then_some(Self { meanings, unit })
    }

    pub fn may_mean(&self, plain: &str) -> bool {
        self.meanings.iter().any(|meaning| meaning == plain)
    }
}

/// `None` if the marks make no sense with that decimal point.
fn read(digits: &str, point: char, is_negative: bool) -> Option<String> {
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_grouped = match &groups[..] {
        // India groups all but the last three digits in twos.
        [first, middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        _ => true,
    };
    if !is_grouped || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let whole = groups.concat();
    let plain = format!("{:0>1}.{fraction}", whole.trim_start_matches('0'));
    let plain = plain.trim_end_matches('0').trim_end_matches('.');
    Some(if is_negative && plain != "0" { format!("-{plain}") } else { plain.into() })
}

fn significant_digits(plain: &str) -> usize {
    plain.replace(['-', '.'], "").trim_matches('0').len()
}

/// All of a number's digits, without the noise of binary fractions: `0.3`, not `0.30000000000000004`.
pub fn plain(number: f64) -> String {
    let rounded = format!("{number:.*e}", DOUBLE_DIGITS - 1).parse().unwrap_or(number);
    // Adding zero turns -0 into 0.
    (if number.fract() == 0.0 { number } else { rounded } + 0.0).to_string()
}

/// The same, for a number that may have passed through a single. `None` if digits may have been lost in that.
pub fn plain_of_single(number: f64) -> Option<String> {
    let single = number as f32;
    if f64::from(single) != number {
        return Some(plain(number));
    }
    let text = (single + 0.0).to_string();
    (single.abs() < SINGLE_LIMIT && significant_digits(&text) <= SINGLE_DIGITS).then_some(text)
}

/// The number in a field's text, if that is the number that the field holds, or that number rounded.
pub fn shown_for(text: &str, held: f64) -> Option<String> {
    let is_held = |meaning: &String| {
        let decimals = meaning.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let shown = meaning.parse::<f64>().ok();
        format!("{held:.decimals$}").parse().ok() == shown || shown.is_some_and(|it| f64::from(it as f32) == held)
    };
    Written::parse(text)?.meanings.into_iter().find(is_held)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_read_as_some_locale_means_them() {
        for (text, meanings, unit) in [
            ("-$1,234.50", &["-1234.5"][..], "$"),
            ("1.234,5 €", &["1234.5"], "€"),
            ("1,234", &["1234", "1.234"], ""),
            ("12,34,567", &["1234567"], ""),
            ("(50)", &["-50"], ""),
            ("007", &["7"], ""),
            ("100", &["100"], ""),
            ("-0.00 cm", &["0"], "cm"),
            (".5", &["0.5"], ""),
            ("0.123", &["0.123"], ""),
        ] {
            let written = Written::parse(text).unwrap();
            assert_eq!((written.meanings, &*written.unit), (meanings.iter().map(|it| it.to_string()).collect(), unit));
        }
        for text in ["3/4/26", "(555) 123-4567", "1.2.3", "00H:01m", "Auto", ""] {
            assert!(Written::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn a_number_keeps_every_digit_that_is_known() {
        assert_eq!([1234567.89, 0.1 + 0.2, -0.0, 1234567.875].map(plain), ["1234567.89", "0.3", "0", "1234567.875"]);
        let singles = [0.3, 1234567.0, 1234567.89, 123456789.0].map(|it: f64| plain_of_single(f64::from(it as f32)));
        assert_eq!(singles, [Some("0.3".into()), Some("1234567".into()), None, None]);
        assert_eq!(shown_for("123456789", 123456792.0).as_deref(), Some("123456789"));
        assert_eq!(shown_for("0.79″", 0.7874).as_deref(), Some("0.79"));
        assert_eq!(shown_for("1,234", 1.234).as_deref(), Some("1.234"));
        assert_eq!(shown_for("1.50", 150.0), None);
    }
}
