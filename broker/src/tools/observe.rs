//! What every action in a session adds to its answer: the changes, and a screenshot if one is wanted.

use aquarium_protocols::{
    Error, Result,
    answer::{Answer, Changes},
    tools::{
        Observe,
        screen::{Captured, Screenshot},
    },
};

use super::{Context, Done, logs, notifications, screenshot};

/// Runs an action. It is done by the time that anything is observed, so nothing here turns it into a failure.
pub async fn observed(context: &Context<'_>, action: impl Future<Output = Result<Answer>>) -> Result<Answer> {
    let last_notification = context.session.notifications.list().last().map(|notification| notification.id);
    context.session.last_action.set_to_now();
    // The action may close a window that shows an exception.
    logs::look_at_windows(context).await;
    let outcome = action.await;
    let observe = context.common.observe.unwrap_or_default();
    let mut answer = match outcome {
        Ok(answer) => answer,
        Err(error) => return Err(with_problems(context, error).await),
    };
    if observe != Observe::None {
        let mut changes = context.actor.reaction().changes().await;
        let problem_lines;
        (changes.problems, problem_lines) = logs::untold_problems(context).await;
        problem_lines.into_iter().for_each(|line| answer.add_line(line));
        let newest = notifications::visible(context).pop().filter(|it| Some(it.id) > last_notification);
        answer.add_line(describe(&changes, newest.as_ref().map(notifications::line), "nothing changed on screen"));
        answer.set("changes", changes);
    }
    if observe == Observe::Screenshot {
        add_screenshot(&mut answer, screenshot::take(context, &Screenshot::default()).await);
    }
    Ok(answer)
}

/// What has gone wrong in an app is the likeliest cause of an error.
async fn with_problems(context: &Context<'_>, mut error: Error) -> Error {
    let (problems, lines) = logs::untold_problems(context).await;
    lines.iter().for_each(|line| error.message += &format!("\n{line}"));
    if problems.is_empty() { error } else { error.with("problems", problems) }
}

pub(super) fn add_screenshot(answer: &mut Answer, taken: Result<Done<Captured>>) {
    match taken {
        Ok(shot) => {
            answer.add_line(shot.text);
            answer.set("screenshot", shot.data);
            answer.picture = shot.picture;
        }
        Err(error) => answer.add_line(format!("no screenshot could be taken: {}", error.message)),
    }
}

pub(super) fn describe(changes: &Changes, notification: Option<String>, if_none: &str) -> String {
    let other = changes
        .other_window
        .iter()
        .map(|it| format!("this acted in another window than the one that was in front: {}", it.label()));
    let mut lines: Vec<String> = other.chain(changes.opened.iter().map(|window| format!("opened {window}"))).collect();
    lines.extend(changes.closed.iter().map(|window| format!("closed {}", window.label())));
    if let Some(focus) = changes.focus.as_ref().filter(|focus| !changes.opened.contains(focus)) {
        lines.push(format!("focus is on {}", focus.label()));
    }
    lines.extend(notification.map(|line| format!("notification {line}")));
    lines.extend(changes.elements.lines.iter().cloned());
    match (&changes.coverage.reason, changes.redrawn) {
        (Some(reason), _) => lines.push(format!("(there may be more changes: {reason})")),
        (None, _)
            if lines.len() > usize::from(changes.other_window.is_some()) + usize::from(changes.selection.is_some()) => {
        }
        (None, Some(area)) => lines.push(format!("redrawn {area}")),
        (None, None) => lines.push(if_none.into()),
    }
    lines.join("\n")
}
