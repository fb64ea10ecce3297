//! Selecting text.

use std::ops::Range;

use aquarium_elements::{Found, Reach, text};
use aquarium_protocols::{
    Code, Error, Result, element::State, limits::MAX_KEY_PRESSES, role::Role, text::quote_short, tools::input::Side,
};
use tokio::time::Instant;

use crate::{
    Actor, Delivered,
    actions::{focus, keyboard::press_named, request, unobstructed, window},
    gate::Purpose,
    observe::{Target, only_drawn, outcome_of},
    ports::Request,
    time::{
        self, Attempt, Limit,
        durations::{COMMAND_LAG, READ_BACK_LAG},
    },
};

const MAX_CARET_ROUNDS: usize = 40;

/// The keys that take the caret across `text`: by lines while there are several, and then by characters.
fn caret_keys(text: &str, is_forward: bool, modifier: &str) -> String {
    let (key, count) = match text.matches('\n').count() {
        lines @ 2.. => (if is_forward { "Down" } else { "Up" }, lines - 1),
        _ => (if is_forward { "Right" } else { "Left" }, text.chars().count().max(1)),
    };
    format!("{modifier}{key} ").repeat(count.min(MAX_KEY_PRESSES))
}

/// With no target, it looks in the field or the document that has the focus, and then in the whole window.
async fn places_of(
    actor: &Actor<'_>,
    text: &str,
    target: Option<&Target<'_>>,
    window: Option<&str>,
) -> Result<(Found, Vec<(Found, Range<i32>)>)> {
    let root = match target {
        Some(target) => actor.elements().with_all_inside(unobstructed(actor, target).await?).await?.0,
        None => actor.required_tree(&actor.trees().window_to_read(window).await?, Reach::Everything).await?.root(),
    };
    if root.is_from_pixels() {
        return Err(only_drawn(&root, "its letters have no known places", "Double-click a word, or drag by x and y."));
    }
    let focused = root.tree.focused().filter(|_| target.is_none());
    let document =
        focused.iter().flat_map(Found::self_and_ancestors).find(|it| matches!(it.role, Role::Textbox | Role::Document));
    for scope in document.iter().chain([&root]) {
        let found = actor.elements().occurrences_in(scope, text).await?;
        // A page may have the words in parts that are no elements, or across several.
        let is_editor = scope.is_in_page() && scope.is_editable();
        if is_editor && text::of(scope).text.matches(text).count() > found.len() {
            let message = format!("{} has that text in a place that its browser does not describe", scope.label());
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Drag over it, or use shift and the arrow keys.",
            ));
        }
        if !found.is_empty() {
            return Ok((root.clone(), found));
        }
    }
    Ok((root, Vec::new()))
}

/// Returns the element that holds the text, and how often the text occurs.
pub async fn select_text(
    actor: &Actor<'_>,
    text: &str,
    (target, window): (Option<&Target<'_>>, Option<&str>),
    occurrence: usize,
    caret: Option<Side>,
) -> Result<(Found, usize, Delivered)> {
    // A slide that has just been chosen may be yet to show.
    let look =
        async || places_of(actor, text, target, window).await.map(|it| Attempt::done_if(it.1.len() >= occurrence, it));
    let (root, found) = actor.clock().retry(Limit::after(READ_BACK_LAG), look).await?.latest();
    let Some((node, place)) = found.get(occurrence - 1).cloned() else {
        let (message, hint) = match found.len() {
            0 if root.is(State::Password) => ("is a password, which is never read".into(), "Press ctrl+a."),
            0 => (
                format!("does not have the text {}", quote_short(text, 80)),
                "Give it exactly as agent_read shows it, and within one line of that.",
            ),
            count => (format!("has that text only {count} times"), "Give a lower occurrence."),
        };
        return Err(Error::new(Code::ElementNotFound, format!("{} {message}", root.label()), hint));
    };
    let description = format!("select text in {}", node.label());
    request::authorize(actor, &node, Request::Select(place.clone()), description.clone()).await?;
    // Later keys are to go where the selection is.
    let takes_keys =
        node.self_and_ancestors().filter(|it| it.is_editable()).find(|it| it.role == Role::Textbox || !it.is_in_page());
    let has_keys = takes_keys.is_some();
    match takes_keys {
        Some(field) => _ = focus::give(actor, &field).await?,
        None => window::focus(actor, unobstructed(actor, &Target::known(&node)).await?.window()).await?,
    }
    let place = match caret {
        Some(Side::Before) => place.start..place.start,
        Some(Side::After) => place.end..place.end,
        None => place,
    };
    request::send(actor, &node, Request::Select(place.clone()), description, Purpose::Main).await?;
    if has_keys && !node.is_of_browser() && selection_in(actor, &node).await? != place {
        select_by_keys(actor, &node, &place).await?;
    }
    if has_keys && node.is_in_page() {
        tell_editor(actor, &node).await?;
    }
    // GTK leaves hidden characters out of a text, and counts them in its offsets.
    let is_as_asked = async |now: &Found| {
        let has_the_words =
            place.is_empty() || now.is_of_browser() || actor.elements().text_between(now, place.clone()).await? == text;
        Ok(has_the_words && selection_in(actor, now).await? == place)
    };
    let outcome = outcome_of(actor, &node, is_as_asked).await?;
    if !outcome.is_as_asked() {
        let message = format!("the app did not select that in {}", node.label());
        return Err(Error::new(Code::ActionFailed, message, "Drag over it, or use shift and the arrow keys."));
    }
    Ok((outcome.node, found.len(), Delivered::of(outcome.verdict)))
}

/// A person's selection ends as a key or a button comes up, and an editor in a page may look at it only then, on a timer.
async fn tell_editor(actor: &Actor<'_>, node: &Found) -> Result<()> {
    press_named(actor, "shift", &format!("select text in {}", node.label()), Purpose::Preparation).await?;
    // The kernel tells of an app's next timer, but not of a page's.
    time::sleep_until(Instant::now() + COMMAND_LAG, Some("for the page to note the selection")).await;
    Ok(())
}

async fn selection_in(actor: &Actor<'_>, node: &Found) -> Result<Range<i32>> {
    Ok(actor.elements().selection(node).await?.unwrap_or(-1..-1))
}

/// For a toolkit that ignores the request. A key may move by several characters, so each round looks again.
async fn select_by_keys(actor: &Actor<'_>, node: &Found, place: &Range<i32>) -> Result<()> {
    for (modifier, goal) in [("", place.start), ("shift+", place.end)] {
        for _ in 0..MAX_CARET_ROUNDS {
            let now = selection_in(actor, node).await?;
            if now.end == goal && (now.is_empty() || !modifier.is_empty()) {
                break;
            }
            let between = actor.elements().text_between(node, now.end.min(goal)..now.end.max(goal)).await?;
            let keys = caret_keys(&between, now.end <= goal, modifier);
            press_named(actor, &keys, &format!("select text in {}", node.label()), Purpose::Main).await?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_caret_goes_by_lines_and_then_by_characters() {
        assert_eq!(caret_keys("a\nb\nc\nd", false, ""), "Up Up ");
        assert_eq!(caret_keys("é\n", true, "shift+"), "shift+Right shift+Right ");
    }
}
