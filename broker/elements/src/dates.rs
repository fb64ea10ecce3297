//! Dates and times: reading an ISO value, and writing it in the way that a field shows its own.

use jiff::civil::{Date, DateTime, Time};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

/// One part of a date or a time, which a field may edit by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    /// AM or PM.
    Half,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    pub date: Option<Date>,
    pub time: Option<Time>,
}

impl Moment {
    /// `2026-12-24`, `18:30`, or both with a `T` or a space between them. A month alone stands for its first day.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        match (text.contains('-'), text.contains(':')) {
            (true, true) => text.parse().ok().map(|it: DateTime| Self { date: Some(it.date()), time: Some(it.time()) }),
            (true, false) => {
                let date = text.parse().or_else(|_| format!("{text}-01").parse());
                Some(Self { date: Some(date.ok()?), time: None })
            }
            (false, true) => Some(Self { date: None, time: Some(format!("{text:0>5}").parse().ok()?) }),
            (false, false) => None,
        }
    }

    /// `None` for a part that it lacks. [`Part::Half`] is 1 for AM and 2 for PM.
    pub fn number(self, part: Part, has_halves: bool) -> Option<i32> {
        Some(match part {
            Part::Year => self.date?.year().into(),
            Part::Month => self.date?.month().into(),
            Part::Day => self.date?.day().into(),
            Part::Hour if has_halves => ((self.time?.hour() + 11) % 12 + 1).into(),
            Part::Hour => self.time?.hour().into(),
            Part::Minute => self.time?.minute().into(),
            Part::Second => self.time?.second().into(),
            Part::Half => (self.time?.hour() / 12 + 1).into(),
        })
    }

    /// Whether a field with these parts can hold all of it.
    pub fn fits(self, parts: &[Part]) -> bool {
        let is_left_out = |(part, unsaid): (Part, i32)| {
            !parts.contains(&part) && self.number(part, false).is_some_and(|number| number != unsaid)
        };
        let all = [(Part::Month, 0), (Part::Day, 1), (Part::Hour, -1), (Part::Minute, 0), (Part::Second, 0)];
        !all.into_iter().any(is_left_out) && self.time.is_none_or(|time| time.subsec_nanosecond() == 0)
    }
}

/// Which part one box of a page's date field edits: by its range, or else by its English name.
pub fn part_of(name: &str, range: Option<(f64, f64)>, earlier: &[Part]) -> Option<Part> {
    let words = ["year", "month", "day", "hour", "minute", "second", "am/pm"];
    let parts = [Part::Year, Part::Month, Part::Day, Part::Hour, Part::Minute, Part::Second, Part::Half];
    let by_name = words.iter().position(|word| name.to_lowercase().starts_with(word)).map(|index| parts[index]);
    let or_else = |first: Part, second: Part| if earlier.contains(&first) { second } else { first };
    by_name
        .or(match range.map_or(0, |(_, high)| high as i32) {
            2 => Some(Part::Half),
            12 => Some(or_else(Part::Month, Part::Hour)),
            23 => Some(Part::Hour),
            31 => Some(Part::Day),
            59 => Some(or_else(Part::Minute, Part::Second)),
            100.. => Some(Part::Year),
            _ => None,
        })
        .filter(|part| !earlier.contains(part))
}

/// In ISO 8601, from the number that each part shows.
pub fn iso_of(parts: &[(Part, i32)]) -> String {
    let shown = |part: Part| parts.iter().find(|it| it.0 == part).map(|it| it.1);
    let number = |part: Part| match (part, shown(Part::Half)) {
        (Part::Hour, Some(half)) => shown(part).map(|hour| hour % 12 + if half == 2 { 12 } else { 0 }),
        _ => shown(part),
    };
    let joined = |parts: [Part; 3], mark: &str| {
        let written =
            |part| number(part).map(|it| format!("{it:0digits$}", digits = if part == Part::Year { 4 } else { 2 }));
        parts.into_iter().filter_map(written).collect::<Vec<_>>().join(mark)
    };
    let halves =
        [joined([Part::Year, Part::Month, Part::Day], "-"), joined([Part::Hour, Part::Minute, Part::Second], ":")];
    halves.join("T").trim_matches('T').into()
}

/// How a field writes its date or time: its text in runs, each with the part that it shows.
#[derive(Clone, Debug)]
pub struct Format(Vec<(String, Option<Part>)>);

fn runs(text: &str) -> Vec<String> {
    let kind = |c: &char| (c.is_ascii_digit(), c.is_alphabetic());
    text.chars().collect::<Vec<_>>().chunk_by(|a, b| kind(a) == kind(b)).map(String::from_iter).collect()
}

/// The number that one part shows, as [`Moment::number`] counts.
pub fn number_in(part: &str) -> Option<i32> {
    let word = part.trim().to_lowercase();
    let half = ["am", "pm"].iter().position(|half| word == *half);
    let month = || MONTHS.iter().position(|month| word.len() > 2 && month.to_lowercase().starts_with(&word));
    word.parse().ok().or(half.or_else(month).map(|index| index as i32 + 1))
}

impl Format {
    /// The formats that could have made a text: two, if it does not show whether the day or the month comes first.
    pub fn of(text: &str) -> Vec<Self> {
        let runs = runs(text);
        let mut clock = [Part::Hour, Part::Minute, Part::Second].into_iter();
        let is_colon = |index: usize| runs.get(index).is_some_and(|run| run == ":");
        let part_of = |(index, run): (usize, &String)| match run.to_lowercase().as_str() {
            _ if run.parse::<u32>().is_ok() && (is_colon(index + 1) || is_colon(index.wrapping_sub(1))) => clock.next(),
            "am" | "pm" => Some(Part::Half),
            word if word.len() > 2 && MONTHS.iter().any(|it| it.to_lowercase().starts_with(word)) => Some(Part::Month),
            _ => None,
        };
        let known: Vec<Option<Part>> = runs.iter().enumerate().map(part_of).collect();
        let numbers: Vec<(usize, u32)> = (0..runs.len())
            .filter(|at| known[*at].is_none())
            .filter_map(|at| Some((at, runs[at].parse().ok()?)))
            .collect();
        let (day, month, year) = (Part::Day, Part::Month, Part::Year);
        let orders = match numbers[..] {
            [] if known.contains(&Some(Part::Hour)) => vec![vec![]],
            [(_, 100..), _] if known.contains(&Some(month)) => vec![vec![year, day]],
            [_, _] if known.contains(&Some(month)) => vec![vec![day, year]],
            [(_, 100..), _, _] => vec![vec![year, month, day]],
            [_, (_, 13..), _] => vec![vec![month, day, year]],
            [(at, first), _, _] if first > 12 || runs[at + 1] == "." => vec![vec![day, month, year]],
            [_, _, _] => vec![vec![month, day, year], vec![day, month, year]],
            _ => Vec::new(),
        };
        let format = |order: Vec<Part>| {
            let mut parts = known.clone();
            for ((at, _), part) in numbers.iter().zip(order) {
                parts[*at] = Some(part);
            }
            Self(runs.iter().cloned().zip(parts).collect())
        };
        orders.into_iter().map(format).collect()
    }

    /// The parts of a text that is written in this format. None, if it is written in another. A word that is not known
    /// may be a language's AM or PM.
    pub fn read(&self, text: &str) -> Vec<(Part, String)> {
        let runs = Some(runs(text)).filter(|runs| runs.len() == self.0.len()).unwrap_or_default();
        let is_word = |run: &String| run.starts_with(char::is_alphabetic) && run != "T";
        let with_part = |((_, part), run): (&(String, Option<Part>), String)| {
            Some((part.or(is_word(&run).then_some(Part::Half))?, run))
        };
        self.0.iter().zip(runs).filter_map(with_part).collect()
    }

    pub fn parts(&self) -> Vec<Part> {
        self.0.iter().filter_map(|(_, part)| *part).collect()
    }

    /// The 13th of January, without its last character. A field of this format takes it for a date that is being typed,
    /// and one that has the day and the month the other way round takes it for no date at all.
    pub fn unfinished_date(&self) -> String {
        let write = |(run, part): &(String, Option<Part>)| match part {
            Some(Part::Day) => "13".into(),
            Some(Part::Month) => format!("{:0width$}", 1, width = run.len()),
            _ => run.clone(),
        };
        let mut text: String = self.0.iter().map(write).collect();
        text.pop();
        text
    }

    /// The parts that `moment` lacks stay as they are.
    pub fn write(&self, moment: Moment) -> String {
        let has_halves = self.parts().contains(&Part::Half);
        let write = |(run, part): &(String, Option<Part>)| {
            let Some((part, number)) = part.and_then(|part| Some((part, moment.number(part, has_halves)?))) else {
                return run.clone();
            };
            match part {
                Part::Half if run.starts_with(char::is_lowercase) => ["am", "pm"][number as usize - 1].into(),
                Part::Half => ["AM", "PM"][number as usize - 1].into(),
                Part::Month if run.len() == 3 => MONTHS[number as usize - 1][..3].into(),
                Part::Month if run.len() > 3 => MONTHS[number as usize - 1].into(),
                Part::Year if run.len() <= 2 => format!("{:02}", number % 100),
                _ => format!("{number:0width$}", width = run.len()),
            }
        };
        self.0.iter().map(write).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_written_in_iso_8601() {
        use Part::{Day, Half, Hour, Minute, Month, Year};
        assert_eq!(iso_of(&[(Month, 2), (Day, 3), (Year, 2026)]), "2026-02-03");
        assert_eq!(iso_of(&[(Hour, 12), (Minute, 5), (Half, 1)]), "00:05");
        assert_eq!(
            iso_of(&[(Year, 2026), (Month, 2), (Day, 3), (Hour, 6), (Minute, 0), (Half, 2)]),
            "2026-02-03T18:00"
        );
    }

    #[test]
    fn an_unfinished_date_fits_one_order() {
        let unfinished: Vec<String> = Format::of("03/4/26").iter().map(Format::unfinished_date).collect();
        assert_eq!(unfinished, ["01/13/2", "13/1/2"]);
    }

    #[test]
    fn a_moment_is_written_as_the_field_writes_its_own() {
        for (shown, value, written) in [
            ("3/4/26", "2027-01-09", &["1/9/27", "9/1/27"][..]),
            ("24/03/2026", "2027-01-09", &["09/01/2027"]),
            ("04.03.2026 09:30", "2027-01-09", &["09.01.2027 09:30"]),
            ("4 Mar 2026", "2027-12-09", &["9 Dec 2027"]),
            ("March 4, 2026", "2027-12", &["December 1, 2027"]),
            ("2026-03-04 9:30 AM", "2027-01-09T00:05", &["2027-01-09 12:05 AM"]),
            ("12:00:00\u{202f}am", "18:45", &["06:45:00\u{202f}pm"]),
            ("12 items", "2027-01-09", &[]),
        ] {
            let moment = Moment::parse(value).unwrap();
            assert_eq!(Format::of(shown).iter().map(|it| it.write(moment)).collect::<Vec<_>>(), written, "{shown}");
        }
        assert_eq!(["2026-02-30", "25:00", "-5", "tomorrow"].map(Moment::parse), [None; 4]);
    }
}
