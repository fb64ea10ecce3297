//! Waiting for what only a session tells: a line of output, a notification, or a still screen.

use std::time::Duration;

use aquarium_elements::words;
use aquarium_protocols::{Code, Error, Result, text::quote_short, tools::flow::Waited};
use tokio::time::Instant;

use super::{Context, Done, Outcome, done, unexpected};
use crate::{
    engine::{Attempt, Driver},
    session::apps::last_lines,
    tools::notifications,
};

const STILL: Duration = Duration::from_millis(250);

/// The line may have come before the wait, but not from an earlier run of an app that has been opened again.
pub(super) fn output(driver: &Driver<'_>, part: &str) -> Outcome {
    let mut apps = driver.engine.apps.all();
    apps.retain(|app| !app.is_replaced.get());
    if let Some(line) = &apps.iter().rev().find_map(|app| app.line_with(part)) {
        return done(Waited { line: Some(line.into()), ..Waited::default() }, format!("printed: {line}"));
    }
    let last: String = apps.iter().map(|app| last_lines(&app.output())).collect();
    let seen = if last.is_empty() { "no app has printed anything".into() } else { format!("the last were:{last}") };
    Ok(Attempt::NotYet(unexpected(driver, &format!("a line with {}", quote_short(part, 300)), &seen, last)))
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
    Ok(Attempt::NotYet(unexpected(context.driver, &expected, &seen, all)))
}

pub(super) async fn stillness(context: &Context<'_>) -> Result<Done<Waited>> {
    let (driver, screen) = (context.driver, context.session.spec.screen());
    let (began, mut watch) = (Instant::now(), driver.watch());
    loop {
        let last = driver.look(move |desktop| desktop.last_redrawn(screen)).await?;
        let still_at = last.map_or(began, |last| Instant::from_std(last).max(began)) + STILL;
        if still_at <= Instant::now() {
            return Ok(Done::new(Waited::default(), "the screen is still"));
        }
        if !watch.next_before(still_at.min(driver.deadline.at())).await && still_at > driver.deadline.at() {
            let message =
                format!("after {} ms, the screen is still being redrawn", driver.deadline.timeout.as_millis());
            return Err(Error::new(Code::Timeout, message, "Wait for an element or a text instead."));
        }
    }
}
