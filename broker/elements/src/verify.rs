//! Whether an app holds the value that was asked for. Nothing else decides that a value is verified.

use aquarium_protocols::selector::loose_name;

use crate::{
    dates::{self, Format, Moment, Part},
    entry::is_same_formula,
    number::{self, Written},
};

/// What a field puts between the groups of a phone number, a card number or a code.
const SEPARATORS: &str = " -./():_#";
/// A shorter code is another when it is run together, as `1/2` is.
const LEAST_JOINED: usize = 7;
/// A longer word beside a number is more text, and no unit.
const MAX_UNIT_CHARS: usize = 3;
/// In a name with fewer letters, case tells one unit from another, as in `mm` and `Mm`.
const LEAST_CASELESS_LETTERS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Asked<'a> {
    Text(&'a str),
    /// Text to put in place of the selection, in a field that held `before`.
    Insertion {
        text: &'a str,
        before: &'a str,
    },
    /// What is typed into a spreadsheet's cell.
    Entry(&'a str),
    Number(&'a str),
    Option(&'a str),
    Moment(Moment),
}

/// What an app tells of a value.
#[derive(Clone, Debug)]
pub enum Held {
    Unknown,
    Text(String),
    /// Words that were read from pixels, and may have been misread.
    Drawn(String),
    /// Of a password, only the length is read.
    Length(usize),
    Number {
        shown: Option<String>,
        number: Option<f64>,
    },
    Formula(String),
    /// The parts of a date or a time, each as it is written.
    Parts(Vec<(Part, String)>),
}

/// The closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Equal,
    /// The same value in another spelling, such as `1,234` for 1234.
    Respelled,
    /// What the app tells fits the value, and would fit others too.
    Unknown,
    Different,
}

impl From<bool> for Verdict {
    fn from(is_equal: bool) -> Self {
        if is_equal { Equal } else { Different }
    }
}

use Verdict::{Different, Equal, Respelled, Unknown};

pub fn verify(asked: Asked<'_>, held: &Held) -> Verdict {
    match (asked, held) {
        (_, Held::Unknown) => Unknown,
        (_, Held::Drawn(words)) => match verify(asked, &Held::Text(words.clone())) {
            Different => Unknown,
            verdict => verdict,
        },
        (Asked::Text(""), Held::Length(0)) => Equal,
        (Asked::Text(text), Held::Length(length)) => {
            if [text.chars().count(), text.encode_utf16().count()].contains(length) { Unknown } else { Different }
        }
        (Asked::Text(text), Held::Text(shown)) => of_text(text, shown),
        (Asked::Insertion { text, before }, Held::Text(now)) => of_insertion(text, before, now),
        (Asked::Entry(typed), Held::Number { shown, number }) => {
            of_entry(typed, shown.as_deref().unwrap_or_default(), *number)
        }
        // A sheet mends and completes a formula, so another spelling may well be the same one.
        (Asked::Entry(typed), Held::Formula(formula)) if typed.starts_with('=') => {
            if typed == formula {
                Equal
            } else if is_same_formula(typed, formula) {
                Respelled
            } else {
                Unknown
            }
        }
        (Asked::Number(asked), Held::Number { shown, number }) => of_number(asked, shown.as_deref(), *number),
        (Asked::Option(name), Held::Text(shown)) => of_option(name, shown),
        (Asked::Moment(moment), Held::Parts(parts)) => of_moment(moment, parts),
        _ => Different,
    }
}

fn of_text(asked: &str, shown: &str) -> Verdict {
    if asked == shown {
        return Equal;
    }
    let folded = |text: &str| text.trim().replace('\u{a0}', " ").to_lowercase();
    let amount = |text: &str| Written::parse(text).filter(|it| it.unit.chars().count() <= MAX_UNIT_CHARS);
    let is_the_same = match (amount(asked), amount(shown)) {
        _ if folded(asked) == folded(shown) => true,
        _ if loses_its_start(asked, shown) => false,
        (Some(asked), Some(shown)) if asked.unit.is_empty() || asked.unit == shown.unit => {
            shown.may_mean(&asked.meanings[0])
        }
        _ => is_regrouped(&folded(asked), &folded(shown)) || is_same_moment(asked, shown),
    };
    if is_the_same { Respelled } else { Different }
}

/// A phone number or a postcode is another without its plus or its first zeros.
pub fn loses_its_start(asked: &str, shown: &str) -> bool {
    let start = |text: &str| {
        let digits: String = text.chars().filter(|c| c.is_ascii_digit() || *c == '+').collect();
        digits.len() - digits.trim_start_matches(['+', '0']).len()
    };
    let is_code = asked.trim().len() > 1 && asked.trim().chars().all(|c| c.is_ascii_digit() || c == '+');
    is_code && start(asked) > start(shown)
}

/// Whether a code has only been split into more groups, or run together.
fn is_regrouped(asked: &str, shown: &str) -> bool {
    let groups = |text: &str| -> Vec<String> {
        text.split(|c| SEPARATORS.contains(c)).filter(|group| !group.is_empty()).map(String::from).collect()
    };
    let ends = |groups: &[String]| (1..=groups.len()).map(|count| groups[..count].concat()).collect::<Vec<_>>();
    let (is_signed, asked, shown) = (asked.starts_with('-') || shown.starts_with('-'), groups(asked), groups(shown));
    let code = asked.concat();
    let is_code = code.contains(|c: char| c.is_ascii_digit()) || code.chars().all(|c| c.is_ascii_hexdigit());
    let keeps_its_groups = || {
        (shown.len() == 1 && code.len() >= LEAST_JOINED) || ends(&asked).iter().all(|end| ends(&shown).contains(end))
    };
    is_code && code.len() <= 64 && code == shown.concat() && (code.is_empty() || !is_signed) && keeps_its_groups()
}

fn is_same_moment(asked: &str, shown: &str) -> bool {
    let fits = |moment, format: &Format| of_moment(moment, &format.read(shown)) != Different;
    Moment::parse(asked).is_some_and(|moment| Format::of(shown).iter().any(|format| fits(moment, format)))
}

fn of_insertion(text: &str, before: &str, now: &str) -> Verdict {
    let same =
        |a: &mut dyn Iterator<Item = u8>, b: &mut dyn Iterator<Item = u8>| a.zip(b).take_while(|(a, b)| a == b).count();
    let head = same(&mut before.bytes(), &mut now.bytes());
    let tail = same(&mut before.bytes().rev(), &mut now.bytes().rev());
    // The text has to take in all that is new.
    let first = now.floor_char_boundary(now.len().saturating_sub(text.len() + tail));
    let is_all_that_is_new = now.len() <= before.len() + text.len()
        && now[first..].find(text).is_some_and(|at| first + at <= head && first + at + text.len() + tail >= now.len());
    match now.contains(text) {
        true if is_all_that_is_new && now != before => Equal,
        true => Unknown,
        false => Different,
    }
}

fn of_entry(typed: &str, shown: &str, number: Option<f64>) -> Verdict {
    // An apostrophe tells a sheet to store what follows as text.
    if typed.strip_prefix('\'') == Some(shown) {
        return Equal;
    }
    let is_held = || !shown.is_empty() && number.is_some_and(|held| plain_of(typed) == Some(number::plain(held)));
    match of_text(typed, shown) {
        // The cell's format may round what it holds.
        Different if !loses_its_start(typed, shown) && is_held() => Respelled,
        verdict => verdict,
    }
}

/// The plainest spelling of a number that a caller has given.
fn plain_of(asked: &str) -> Option<String> {
    let number = asked.trim().parse::<f64>().ok().filter(|number| number.is_finite())?;
    let written = Written::parse(asked).filter(|it| it.unit.is_empty());
    Some(written.map_or(number::plain(number), |mut it| it.meanings.remove(0)))
}

fn of_number(asked: &str, shown: Option<&str>, number: Option<f64>) -> Verdict {
    let Some(asked) = plain_of(asked) else { return Different };
    let holds_it = number.map(|number| number::plain(number) == asked);
    let shows_it = shown.map(|text| Written::parse(text).map(|it| it.may_mean(&asked)));
    match (holds_it, shows_it) {
        _ if shown == Some("") => Different,
        (Some(true), None | Some(Some(true))) => Equal,
        // A word such as "Auto" stands for it.
        (Some(true), Some(None)) => Respelled,
        (None, None) | (_, Some(Some(true))) => Unknown,
        // It is shown in another base or scale, and is not just rounded.
        (Some(true), _) if shown.zip(number).is_some_and(|(text, held)| number::shown_for(text, held).is_none()) => {
            Unknown
        }
        _ => Different,
    }
}

fn of_option(asked: &str, shown: &str) -> Verdict {
    let letters = |name: &str| name.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    // A capital after a small letter has a meaning, as in `mHz`.
    let is_caseless = |name: &str| {
        let has_inner_capital =
            name.chars().zip(name.chars().skip(1)).any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        letters(name).chars().count() >= LEAST_CASELESS_LETTERS && !has_inner_capital
    };
    let is_case_fine = letters(asked) == letters(shown) || (is_caseless(asked) && is_caseless(shown));
    match asked == shown {
        true => Equal,
        false if is_case_fine && loose_name(asked) == loose_name(shown) => Respelled,
        false => Different,
    }
}

fn of_moment(asked: Moment, shown: &[(Part, String)]) -> Verdict {
    let is_unknown = |(part, text): &&(Part, String)| *part == Part::Half && dates::number_in(text).is_none();
    let (unknown, shown): (Vec<_>, Vec<_>) = shown.iter().partition(is_unknown);
    let parts: Vec<Part> = shown.iter().map(|(part, _)| *part).collect();
    if !asked.fits(&parts) {
        return Different;
    }
    let may_be_either_half = !parts.contains(&Part::Half) && matches!(asked.number(Part::Hour, false), Some(1..=12));
    let mut verdict = if may_be_either_half && !unknown.is_empty() { Unknown } else { Equal };
    for (part, text) in shown {
        match (asked.number(*part, parts.contains(&Part::Half)), dates::number_in(text)) {
            (None, _) => {}
            (Some(year), Some(short)) if *part == Part::Year && text.len() <= 2 && year % 100 == short => {
                verdict = Unknown
            }
            (number, shown) if number == shown => {}
            _ => return Different,
        }
    }
    verdict
}
