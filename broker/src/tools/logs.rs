//! The apps' log, and what has newly gone wrong in them.

use std::time::Duration;

use aquarium_elements::{Gap, Reach, drawn, toolkit};
use aquarium_protocols::{
    Error, Result,
    limits::MAX_ANSWER_TEXT_BYTES,
    text::quote_short,
    tools::health::{LogLevel, LogLine, LogSource, Logged, Logs, Problem},
    window::WindowInfo,
};
use tokio::time::timeout;

use super::{Context, Done};
use crate::base::activity;

/// Leaves room for what is said about the lines.
const MAX_SHOWN_BYTES: usize = MAX_ANSWER_TEXT_BYTES - 400;
const LONGEST_EXIT: Duration = Duration::from_secs(1);
const MAX_PROBLEMS_IN_ANSWER: usize = 5;
/// Of the words in a window that shows an exception, after its heading.
const EXCEPTION_LINES: usize = 3;

/// Brings the log up to this moment.
async fn catch_up(context: &Context<'_>) {
    let (apps, windows) = (&context.session.apps, look_at_windows(context).await);
    for app in apps.all() {
        // An app closes its windows a moment before it exits.
        let has_closed = app.shown_by.get().is_some_and(|pid| windows.iter().all(|it| it.pid != Some(pid)));
        if !app.was_closed.replace(has_closed) && has_closed && app.ending().is_none() {
            let _ = timeout(LONGEST_EXIT, activity::until_idle(app.pid, &app.processes())).await;
        }
        app.take_in_all();
    }
    apps.health.catch_up();
}

/// Notes which process shows each app, and any exception that a window shows.
pub(super) async fn look_at_windows(context: &Context<'_>) -> Vec<WindowInfo> {
    let windows = context.actor.desktop().windows().await.unwrap_or_default();
    for window in &windows {
        if context.session.apps.note_window(window) && note_exception_in(context, window).await.is_none() {
            context.session.apps.health.known_windows.borrow_mut().remove(&window.id);
        }
    }
    windows
}

/// `None` if the window has to be read again.
async fn note_exception_in(context: &Context<'_>, window: &WindowInfo) -> Option<()> {
    let (actor, apps) = (context.actor, &context.session.apps);
    let its_kind = toolkit::launches().find_map(|it| it.exception_window.filter(|it| it.0 == window.title));
    let Some(((_, heading), app)) = its_kind.and_then(|it| Some((it, apps.owner_of(window.pid?)?))) else {
        return Some(());
    };
    if actor.trees().read(window.id, Reach::Frame).await.ok()?.is_some() {
        return Some(());
    }
    let words = actor.pixels().tree_if_legible(window.id, Vec::new()).await.ok()??;
    let text = drawn::text(&words);
    let Some((_, rest)) = text.split_once(heading) else {
        return (!text.is_empty() && words.gap().is_none_or(|gap| gap == Gap::OnlyPixels)).then_some(());
    };
    let lines: Vec<&str> = rest.lines().map(str::trim).filter(|it| !it.is_empty()).take(EXCEPTION_LINES).collect();
    let text = format!("{} (read from {})", lines.join(" "), window.label());
    apps.health.log.borrow_mut().add(LogLine {
        pid: app.pid,
        source: LogSource::Output,
        text,
        problem: Some(Problem::Exception),
    });
    Some(())
}

/// The problems that no action has told of yet, the worst first, and the lines that say so.
pub(super) async fn untold_problems(context: &Context<'_>) -> (Vec<LogLine>, Vec<String>) {
    catch_up(context).await;
    let mut all = context.session.apps.health.log.borrow_mut().take_untold();
    all.dedup();
    all.sort_by_key(|it| it.problem == Some(Problem::Warning));
    let more = all.len().saturating_sub(MAX_PROBLEMS_IN_ANSWER);
    let shown: Vec<LogLine> = all.into_iter().take(MAX_PROBLEMS_IN_ANSWER).collect();
    let rest = (more > 0).then(|| format!("and {more} more problems, which agent_logs lists"));
    let lines = shown.iter().map(|line| format!("problem in {line}")).chain(rest).collect();
    (shown, lines)
}

/// The pids of the apps that a name means, whether or not they still run.
async fn apps_named(context: &Context<'_>, name: &str) -> Result<Vec<u32>> {
    let (apps, windows) = (&context.session.apps, context.actor.desktop().windows().await?);
    let named: Vec<u32> = apps.all().iter().filter(|app| app.is_called(name)).map(|app| app.pid).collect();
    if !named.is_empty() {
        return Ok(named);
    }
    let (pid, _) = super::apps::processes_named(context, name, &windows)?;
    let unknown = || {
        let message = format!("{} was not opened with agent_open_app, so it has no log", quote_short(name, 60));
        Error::invalid(message, "Its output goes to whatever started it.")
    };
    apps.owner_of(pid).map(|app| vec![app.pid]).ok_or_else(unknown)
}

pub async fn read(context: &Context<'_>, args: &Logs) -> Result<Done<Logged>> {
    let pids = if let Some(name) = &args.app { Some(apps_named(context, name).await?) } else { None };
    catch_up(context).await;
    let (log, from) = (context.session.apps.health.log.borrow(), args.cursor.unwrap_or(0));
    if from > log.end() {
        let message = format!("cursor is {from}, and this session's log ends at {}", log.end());
        return Err(Error::invalid(message, "Give a cursor from this session, or none."));
    }
    let only_problems = args.level == Some(LogLevel::Problems);
    let (mut all, dropped) = if only_problems { log.problems_from(from) } else { log.lines_from(from) };
    let part = args.text.as_deref().map(str::to_lowercase);
    all.retain(|(_, line)| pids.as_ref().is_none_or(|it| it.contains(&line.pid)));
    all.retain(|(_, line)| part.as_ref().is_none_or(|part| line.text.to_lowercase().contains(part)));

    let sizes = all.iter().map(|(_, line)| line.to_string().len() + 1);
    let sizes: Vec<usize> = if args.cursor.is_some() { sizes.collect() } else { sizes.rev().collect() };
    let totals = sizes.into_iter().scan(0, |total, size| Some(*total + size).inspect(|it| *total = *it));
    let count = totals.take_while(|total| *total <= MAX_SHOWN_BYTES).count();
    let (more, first) = (all.len() - count, if args.cursor.is_some() { 0 } else { all.len() - count });
    let cursor = all.get(first + count).map_or(log.end(), |(next, _)| *next);
    let lines: Vec<LogLine> = all.drain(first..first + count).map(|(_, line)| line).collect();

    let mut text =
        Vec::from_iter((dropped > 0).then(|| format!("({dropped} lines were dropped, since the log was full)")));
    text.extend((first > 0).then(|| format!("({more} earlier lines: give cursor 0)")));
    text.extend(lines.iter().map(LogLine::to_string));
    text.extend(lines.is_empty().then(|| if only_problems { "no problems" } else { "no lines" }.into()));
    text.push(if more > first {
        format!("({more} more lines: give cursor {cursor})")
    } else {
        format!("cursor {cursor}")
    });
    Ok(Done::new(Logged { lines, cursor, dropped, more }, text.join("\n")))
}
