//! Races that real apps have lost on busy machines, each as the schedule that brings it about.

use aquarium_protocols::Code;

use super::{
    checked,
    schedule::{Action, Call, Event, Kind, Traits},
};

fn click(name: &str) -> Call {
    Call::of(Action::Click(name.into()))
}

#[test]
fn a_slow_app_is_not_left_half_way_through_an_action() {
    let slow = Traits { input: 900, ..Traits::quick(Kind::Widgets) };
    let report = checked(slow, Call::of(Action::Fill("a b c d e f g h".into())));
    assert_eq!(report.after.values.text, "a b c d e f g h");
}

#[test]
fn a_slow_list_is_scrolled_all_the_way() {
    let slow = Traits { input: 900, answer: 200, ..Traits::quick(Kind::Recycling) };
    assert_eq!(checked(slow, click("Row 59")).code(), None);
}

#[test]
fn a_try_that_is_cut_short_does_not_replace_what_an_earlier_one_found() {
    for whole_reading in (500..4000).step_by(250) {
        let report = checked(Traits { whole_reading, ..Traits::quick(Kind::Widgets) }, click("Next"));
        assert!(report.says_absent(), "{whole_reading} ms: {report:?}");
    }
}

#[test]
fn an_element_that_there_was_no_time_to_read_is_not_called_gone() {
    let slow = Traits { whole_reading: 9000, ..Traits::quick(Kind::Widgets) };
    let scrolled_at = |at: u64| {
        let (action, events) = (Action::ClickRef("Row 2".into()), vec![(at, Event::Scroll(1500))]);
        checked(Traits { answer: 5, ..slow }, Call { action, events, timeout: Some(1000) }).code()
    };
    let codes: Vec<Code> = (0..15).filter_map(scrolled_at).collect();
    assert!(codes.contains(&Code::Timeout) && !codes.contains(&Code::StaleRef), "{codes:?}");
}

#[test]
fn a_busy_page_gets_time_to_open_a_menu_on_hover() {
    let report = checked(Traits { hover_work: 2500, ..Traits::quick(Kind::Page) }, Call::of(Action::Menu));
    assert_eq!(report.pressed(), ["Pricing"]);
}

#[test]
fn a_page_whose_tree_lags_gets_the_click_where_its_button_now_is() {
    for at in 0..60 {
        let call = Call { events: vec![(at, Event::Shuffle)], ..click("Save") };
        assert_eq!(checked(Traits { lag: 500, ..Traits::quick(Kind::Page) }, call).pressed(), ["Save"]);
    }
}

#[test]
fn an_app_that_keeps_one_motion_a_frame_sees_each_point_of_a_drag() {
    assert_eq!(checked(Traits::quick(Kind::Widgets), Call::of(Action::Drag(5))).code(), None);
}

#[test]
fn an_element_that_is_remade_during_a_call_is_followed() {
    let (own, persons) = (Traits::quick(Kind::Widgets), Traits { takes_input: false, ..Traits::quick(Kind::Widgets) });
    for at in 0..30 {
        let remade = |call: Call| Call { events: vec![(at, Event::Remake)], ..call };
        assert_eq!(checked(own, remade(Call::of(Action::Fill("Ada".into())))).after.values.text, "Ada");
        assert_eq!(checked(persons, remade(click("Save"))).pressed(), ["Save"]);
    }
}

#[test]
fn a_field_that_tells_of_its_focus_late_is_filled() {
    let late = Traits { lag: 500, tells_focus_late: true, ..Traits::quick(Kind::Widgets) };
    assert_eq!(checked(late, Call::of(Action::Fill("Ada".into()))).after.values.text, "Ada");
}
