//! What "Time" in docs/concepts.md promises.

use aquarium_protocols::Code;

use super::{
    checked,
    schedule::{Action, Call, Event, Kind, Traits},
};

const QUICK: Traits = Traits::quick(Kind::Widgets);
const SLOW: Traits = Traits { input: 900, ..QUICK };

fn click(name: &str, timeout: Option<u64>) -> Call {
    Call { timeout, ..Call::of(Action::Click(name.into())) }
}

#[test]
fn a_call_waits_until_its_timeout_and_no_longer() {
    for (timeout, due) in [(Some(200), 200), (Some(8000), 8000), (None, 5000)] {
        let report = checked(QUICK, click("Next", timeout));
        assert_eq!(report.code(), Some(Code::ElementNotFound));
        assert!((due..due + 100).contains(&report.took), "{timeout:?} took {} ms", report.took);
        let appears = Call { events: vec![(due - 100, Event::Appear)], ..click("Next", timeout) };
        assert_eq!(checked(QUICK, appears).pressed(), ["Next"]);
    }
}

#[test]
fn a_frozen_app_holds_a_call_for_a_second_and_a_half_more_at_most() {
    for (timeout, latest) in [(Some(0), 3500), (Some(8000), 9500), (None, 6500)] {
        let report = checked(QUICK, Call { events: vec![(0, Event::Stall(60_000))], ..click("Save", timeout) });
        assert_eq!(report.code(), Some(Code::AppUnresponsive));
        assert!(report.took <= latest, "{timeout:?} took {} ms", report.took);
    }
}

#[test]
fn the_shortest_timeout_still_allows_one_try() {
    let report = checked(Traits { answer: 200, ..SLOW }, click("Save", Some(0)));
    assert_eq!((report.code(), report.pressed()), (None, vec!["Save"]));
}

#[test]
fn progress_starts_a_default_timeout_again_and_not_a_given_one() {
    let drag = Call::of(Action::Drag(10));
    let by_default = checked(SLOW, drag.clone());
    assert!(by_default.code().is_none() && by_default.took > 9000, "{by_default:?}");
    let given = checked(SLOW, Call { timeout: Some(5000), ..drag });
    assert!(given.code().is_some() && given.took <= 6500, "{given:?}");
}

#[test]
fn a_new_answer_from_the_app_is_progress() {
    let stalls = vec![(0, Event::Stall(4000)), (4010, Event::Stall(4000))];
    let report = checked(Traits { answer: 5, ..QUICK }, Call { events: stalls, ..click("Save", None) });
    assert!(report.code().is_none() && report.took > 8000, "{report:?}");
}

#[test]
fn progress_stretches_a_call_to_fifty_seconds_at_most() {
    let report = checked(SLOW, Call::of(Action::Drag(100)));
    assert!(report.code().is_some() && (49_000..=51_500).contains(&report.took), "{report:?}");
}

#[test]
fn the_persons_time_does_not_count() {
    let report = checked(Traits { thinking: 29_000, ..QUICK }, click("Delete", Some(1000)));
    assert_eq!((report.questions, report.pressed()), (1, vec!["Delete"]));
}
