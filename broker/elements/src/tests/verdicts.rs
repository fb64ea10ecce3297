//! Which values count as verified.

use proptest::prelude::*;

use crate::{
    dates::{Format, Moment},
    verify::{
        Asked, Held,
        Verdict::{self, Different, Equal, Respelled, Unknown},
        verify,
    },
};

fn of_text(asked: &str, shown: &str) -> Verdict {
    verify(Asked::Text(asked), &Held::Text(shown.into()))
}

fn number(shown: &str, held: f64) -> Held {
    Held::Number { shown: Some(shown.into()), number: Some(held) }
}

#[test]
fn a_text_is_equal_respelled_or_another() {
    for (asked, shown) in [
        ("1234", "1,234"),
        ("1234.5", "$1,234.50"),
        ("1234.5", "1.234,50 €"),
        ("12", "12 pt"),
        ("0000FF", "0000ff"),
        ("ffffff", "#FFFFFF"),
        ("5551234567", "(555) 123-4567"),
        ("555-123-4567", "(555) 123-4567"),
        ("4111 1111 1111 1111", "4111111111111111"),
        ("", "() -"),
        ("2026-12-24", "12/24/26"),
    ] {
        assert_eq!(of_text(asked, shown), Respelled, "{asked} as {shown}");
    }
    for (asked, shown) in [
        ("1234", "$12.34"),
        ("50", "-$50"),
        ("50", "(50)"),
        ("-50", "50"),
        ("1.5", "15"),
        ("123", "1.23"),
        ("5 mm", "5 cm"),
        ("12", "12 Main Street"),
        ("00123", "123"),
        ("+4915112345678", "4915112345678"),
        ("555", "+1 555"),
        ("5551234567", "(555) 123-456"),
        ("192.168.1.10", "192.168.11.0"),
        ("ada@example.org", "adaexampleorg"),
        ("f(x", "f(x)"),
        ("a\nb", "a\n  b"),
        ("2026-12-24", "12/23/26"),
        ("", "0"),
        ("1/2", "12"),
    ] {
        assert_eq!(of_text(asked, shown), Different, "{asked} as {shown}");
    }
}

#[test]
fn a_number_has_to_be_both_held_and_shown() {
    for (asked, held, verdict) in [
        ("5000003", number("5000000", 5e6), Different),
        ("2.56789", number("2.57", 2.56789), Different),
        ("0", number("", 0.0), Different),
        ("1e3", number("1000", 1000.0), Equal),
        ("0", number("Auto", 0.0), Respelled),
        ("7", number("7", 0.0), Unknown),
        ("0.5", number("50%", 0.5), Unknown),
        ("7", Held::Number { shown: None, number: None }, Unknown),
    ] {
        assert_eq!(verify(Asked::Number(asked), &held), verdict, "{asked} as {held:?}");
    }
}

#[test]
fn a_sheet_may_round_what_it_shows_and_not_what_it_stores() {
    for (typed, held, verdict) in [
        ("1234.5678", number("1,234.57", 1234.5678), Respelled),
        ("00123", number("123", 123.0), Different),
        ("'00123", number("00123", 0.0), Equal),
        ("0", number("", 0.0), Different),
        ("=1+2", Held::Formula("=1+2".into()), Equal),
        ("=1+2", number("3", 3.0), Different),
    ] {
        assert_eq!(verify(Asked::Entry(typed), &held), verdict, "{typed} as {held:?}");
    }
}

#[test]
fn an_options_case_counts_where_it_can_carry_a_meaning() {
    let of = |(asked, shown): (&str, &str)| verify(Asked::Option(asked), &Held::Text(shown.into()));
    assert_eq!([("MW", "mW"), ("MHz", "mHz"), ("mb", "MB"), ("Large", "Larger")].map(of), [Different; 4]);
    assert_eq!([("blue", "Blue"), ("Other", "Other…"), ("No", "_No")].map(of), [Respelled; 3]);
}

#[test]
fn what_is_not_seen_in_full_is_not_verified() {
    let of_date = |asked: &str, shown: &str| {
        verify(Asked::Moment(Moment::parse(asked).unwrap()), &Held::Parts(Format::of(shown)[0].read(shown)))
    };
    assert_eq!(of_date("2026-12-24", "24 Dec 2026"), Equal);
    assert_eq!(of_date("1926-12-24", "12/24/26"), Unknown);
    assert_eq!((of_date("06:30", "6:30 p.m."), of_date("18:30", "18:30 Uhr")), (Unknown, Equal));
    assert_eq!(of_date("18:30:45", "6:30 PM"), Different);
    assert_eq!([7, 6].map(|length| verify(Asked::Text("hunter2"), &Held::Length(length))), [Unknown, Different]);
    assert_eq!(verify(Asked::Text("Ill"), &Held::Drawn("lll".into())), Unknown);
}

proptest! {
    #[test]
    fn a_verified_text_is_equal(asked in "[01aA ,.$+'é-]{0,5}", shown in "[01aA ,.$+'é-]{0,5}") {
        let text = Held::Text(shown.clone());
        for verdict in [
            verify(Asked::Text(&asked), &text),
            verify(Asked::Option(&asked), &text),
            verify(Asked::Text(&asked), &Held::Drawn(shown.clone())),
        ] {
            prop_assert_eq!(verdict == Equal, asked == shown);
        }
        let in_a_sheet = verify(Asked::Entry(&asked), &number(&shown, 1.0));
        prop_assert_eq!(in_a_sheet == Equal, asked == shown || asked == format!("'{shown}"));
        prop_assert_eq!(of_text(&asked, &asked), Equal);
    }

    #[test]
    fn a_verified_number_is_equal_to_its_last_digit(cents in -10_i64.pow(14)..10_i64.pow(14), off in -2..3_i64) {
        let written = |cents: i64| format!("{}{}.{:02}", if cents < 0 { "-" } else { "" }, cents.abs() / 100, cents.abs() % 100);
        let (asked, shown) = (written(cents), written(cents + off));
        let verdict = verify(Asked::Number(&asked), &number(&shown, shown.parse().unwrap()));
        prop_assert_eq!(verdict, if off == 0 { Equal } else { Different });
        prop_assert_eq!(of_text(&asked, &format!("${shown}")) == Different, off != 0);
    }

    #[test]
    fn a_verified_insertion_has_changed_nothing_else(before in "[abé]{0,5}", text in "[abé]{1,3}", now in "[abé]{0,7}") {
        let cuts: Vec<usize> = (0..=before.len()).filter(|at| before.is_char_boundary(*at)).collect();
        let mut results = cuts.iter().flat_map(|from| cuts.iter().filter(move |to| *to >= from).map(move |to| (*from, *to)));
        let is_possible = results.any(|(from, to)| now == format!("{}{text}{}", &before[..from], &before[to..]));
        let verdict = verify(Asked::Insertion { text: &text, before: &before }, &Held::Text(now.clone()));
        prop_assert!(verdict != Equal || is_possible);
        let appended = verify(Asked::Insertion { text: &text, before: &before }, &Held::Text(format!("{before}{text}")));
        prop_assert_eq!(appended, Equal);
    }

    #[test]
    fn no_text_panics_the_comparison(asked in r"\PC{0,12}|[0-9:/.T -]{0,19}", shown in r"\PC{0,12}|[0-9:/.T -]{0,19}") {
        prop_assert_eq!(of_text(&asked, &shown) == Equal, asked == shown);
        verify(Asked::Number(&asked), &number(&shown, f64::NAN));
    }
}
