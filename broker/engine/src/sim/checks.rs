//! What has to hold of every call, whatever happens during it.

use aquarium_protocols::{Code, Delivery, limits::MAX_TIMEOUT_MS};

use super::{
    calls::{DEFAULT_TIMEOUT, Report, path_of},
    schedule::{Action, Call, Event, Kind, Traits},
};

type Check = Result<(), &'static str>;

fn require(holds: bool, fault: &'static str) -> Check {
    if holds { Ok(()) } else { Err(fault) }
}

pub fn all(traits: &Traits, call: &Call, report: &Report) -> Check {
    invariants(traits, call, report)?;
    a_failure_is_true(traits, call, report)
}

pub fn invariants(traits: &Traits, call: &Call, report: &Report) -> Check {
    verified_means_equal(call, report)?;
    not_delivered_means_no_press(report)?;
    each_press_was_judged(traits, call, report)?;
    it_ended_in_time(call, report)?;
    done_means_done(call, report)
}

fn verified_means_equal(call: &Call, report: &Report) -> Check {
    let is_equal = match &call.action {
        Action::Tick(on) => report.after.values.is_ticked == *on,
        Action::Fill(text) => report.after.values.text == *text,
        _ => false,
    };
    require(is_equal || report.answer != Some(Ok(Delivery::DeliveredVerified)), "verified, and not equal")
}

fn not_delivered_means_no_press(report: &Report) -> Check {
    let says_none_went = !matches!(report.answer, Some(Ok(_))) && report.progress == Delivery::NotDelivered;
    require(!says_none_went || report.presses.is_empty(), "not delivered, and the app got a press")
}

/// The name of the one widget that an action is to press.
fn target_of(action: &Action) -> &str {
    match action {
        Action::Click(name) | Action::ClickRef(name) => name,
        Action::Tick(_) => "Subscribe",
        Action::Fill(_) => "Name",
        Action::Menu => "Pricing",
        Action::Drag(_) => "Save",
    }
}

fn each_press_was_judged(traits: &Traits, call: &Call, report: &Report) -> Check {
    for press in &report.presses {
        require(
            press.judged.contains(&format!("\"{}\"", press.on)),
            "a press landed on another element than was judged",
        )?;
        require(press.on != "Delete" || (traits.allows && report.questions > 0), "Delete was pressed without consent")?;
        // A menu that has not opened on hover in good time is clicked open.
        let opens_a_menu = call.action == Action::Menu && press.on == "Products" && !is_undisturbed(call);
        require(
            press.on == target_of(&call.action) || opens_a_menu,
            "something was pressed that the call did not name",
        )?;
    }
    Ok(())
}

fn it_ended_in_time(call: &Call, report: &Report) -> Check {
    require(report.answer.is_some(), "the call had to be dropped, so it named no cause")?;
    require(report.took <= (call.timeout.unwrap_or(MAX_TIMEOUT_MS) + 1500).max(3500), "the call ended late")
}

fn done_means_done(call: &Call, report: &Report) -> Check {
    let (Some(Ok(_)), on_target) =
        (&report.answer, report.presses.iter().filter(|it| it.on == target_of(&call.action)))
    else {
        return Ok(());
    };
    match &call.action {
        Action::Tick(on) => require(report.after.values.is_ticked == *on, "ok, and the box is not as asked"),
        Action::Fill(text) => require(report.after.values.text == *text, "ok, and the field holds another text"),
        Action::Drag(points) => {
            require(path_of(*points).iter().all(|it| report.motions.contains(it)), "the app missed a point of the path")
        }
        _ => require(on_target.filter(|it| !it.is_key).count() == 1, "ok, and the target was not pressed once"),
    }
}

fn is_undisturbed(call: &Call) -> bool {
    call.timeout.is_none() && call.events.iter().all(|(_, event)| matches!(event, Event::Work(_) | Event::Appear))
}

/// A call fails only for a reason, and an error that says that something is not there is right.
fn a_failure_is_true(traits: &Traits, call: &Call, report: &Report) -> Check {
    let Some(Err(error)) = report.answer.as_ref().filter(|_| !report.has_crashed) else { return Ok(()) };
    let has = |is_it: fn(&Event) -> bool| call.events.iter().any(|(_, event)| is_it(event));
    let is_absent = target_of(&call.action) == "Next" && !report.before.layout.has_next;
    let is_too_slow = traits.whole_reading + 4 * traits.answer >= DEFAULT_TIMEOUT && traits.kind != Kind::Recycling;
    if is_absent && !has(|it| *it == Event::Appear) {
        // One whole reading has shown that it is not there, though a later one may have been cut short.
        let was_read = call.timeout.is_none() && !has(|it| matches!(it, Event::Stall(_)));
        // A page is searched first, and then read.
        let is_sure =
            report.says_absent() || 2 * traits.whole_reading > DEFAULT_TIMEOUT - 1000 || traits.kind == Kind::Recycling;
        let is_right = error.code == Code::ElementNotFound && is_sure;
        return require(!was_read || is_right, "a missing element was not called missing");
    }
    let says_gone = error.message.contains("has gone") || error.message.contains("went away");
    require(!says_gone || has(|it| *it == Event::Remake), "an element that is there was called gone")?;

    let is_refused = target_of(&call.action) == "Delete" && !traits.allows;
    let is_cut = matches!(&call.action, Action::Fill(text) if text.len() > traits.field_length);
    let blocks = |(_, event): &&(u64, Event)| !matches!(event, Event::Work(_));
    let blocked_until: u64 = call.events.iter().filter(blocks).map(|(at, event)| at + event.length()).sum();
    let had_no_time = call.timeout.is_some() || blocked_until > DEFAULT_TIMEOUT - 1000 || is_too_slow;
    // A menu that opens on hover is lost if the page moves from under the pointer.
    let is_lost = call.action == Action::Menu && has(|it| matches!(it, Event::Scroll(_) | Event::Overlay(_)));
    // A request that went to an object which has gone is not sent again, since the app may have followed it.
    let was_missed = !traits.takes_input && report.progress == Delivery::DeliveryUncertain;
    // In a list that never comes to rest, only a row's drawn words show where it is, and nothing here reads those.
    let never_rests = has(|it| matches!(it, Event::Work(length) if *length > DEFAULT_TIMEOUT));
    let has_no_witness = traits.kind == Kind::Recycling && never_rests && error.message.contains("cannot be seen");
    let is_excused = is_refused || is_cut || is_lost || was_missed || had_no_time || has_no_witness;
    require(is_excused, "a call failed that could have been done")
}
