//! Waiting for what only a session tells: a line of output, a notification, or a still screen.

use aquarium_elements::words;
use aquarium_engine::time::Attempt;
use aquarium_protocols::{Result, text::quote_short, tools::flow::Waited};

use super::{Context, Done, Outcome, done, unexpected};
use crate::{session::apps::last_lines, tools::notifications};

/// The line may have come before the wait, but not from an earlier run of an app that has been opened again.
pub(super) fn output(context: &Context<'_>, part: &str) -> Outcome {
    let mut apps = context.session.apps.all();
    apps.retain(|app| !app.is_replaced.get());
    if let Some(line) = &apps.iter().rev().find_map(|app| app.line_with(part)) {
        return done(Waited { line: Some(line.into()), ..Waited::default() }, format!("printed: {line}"));
    }
    let last: String = apps.iter().map(|app| last_lines(&app.output())).collect();
    let seen = if last.is_empty() { "no app has printed anything".into() } else { format!("the last were:{last}") };
    Ok(Attempt::NotYet(unexpected(context.actor, &format!("a line with {}", quote_short(part, 300)), &seen, last)))
}

pub(super) fn notification(context: &Context<'_>, part: &str) -> Outcome {
    let all = notifications::visible(context);
    if let Some(found) =
        all.iter().rfind(|it| part.is_empty() || words::contains(&format!("{} {}", it.summary, it.body), part))
    {
        return done(Waited { notification: Some(found.clone()), ..Waited::default() }, notifications::line(found));
    }
    let seen = all.last().map_or("there is none".into(), |last| format!("the last is {}", notifications::line(last)));
    let expected = format!("a notification with {}", quote_short(part, 300));
    Ok(Attempt::NotYet(unexpected(context.actor, &expected, &seen, all)))
}

pub(super) async fn stillness(context: &Context<'_>) -> Result<Done<Waited>> {
    context.actor.waits().for_stillness().await.map(|()| Done::new(Waited::default(), "the screen is still"))
}
