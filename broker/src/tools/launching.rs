//! Starting an app and waiting for its window; closing or ending an app.

use std::{rc::Rc, time::Duration};

use aquarium_elements::Reach;
use aquarium_engine::{
    Delivered, Look,
    actions::{outside, window},
    time::{Attempt, Limit, Stage},
};
use aquarium_protocols::{Code, Error, Result, limits::MAX_WINDOWS, role::Role, window::WindowInfo};
use rustix::process::Signal;
use scopeguard::ScopeGuard;
use tokio::time::Instant;

use super::Context;
use crate::{
    base::{activity, processes},
    session::apps::{App, last_lines},
};

/// A program that ends without error may have handed its work to one that already runs.
const HAND_OVER: Duration = Duration::from_millis(400);
const HAND_OVER_TO_TWIN: Duration = Duration::from_secs(2);
/// An app that stays busy for longer than the first, or idle for longer than the second, may never name its file.
const LONGEST_LOADING: Duration = Duration::from_secs(5);
const LOADING_IDLE: Duration = Duration::from_millis(100);
const SPLASH_WORDS: &[&str] = &["splash", "startup", "starting"];
/// An app may show its splash screen for a set time, doing nothing.
const SPLASH_IDLE: Duration = Duration::from_secs(3);

fn is_new(window: &WindowInfo, before: &[WindowInfo]) -> bool {
    before.iter().all(|old| old.id != window.id)
}

/// Until `end`, unless the call's deadline comes first.
fn up_to(look: &Look<'_>, end: Instant) -> Limit {
    Limit::At(end.min(look.budget().at(Stage::Deadline)))
}

/// `launch` starts the process. Returns the app, and its window if `awaits_window`. `document` is the name of a file
/// that the app was given.
pub(super) async fn open(
    context: &Context<'_>,
    description: String,
    awaits_window: bool,
    document: Option<&str>,
    launch: impl FnOnce() -> Result<Rc<App>>,
) -> Result<(Rc<App>, Option<WindowInfo>, Delivered)> {
    let (actor, before) = (context.actor, context.actor.desktop().windows().await?);
    if before.len() >= MAX_WINDOWS {
        let message = format!("the session has {MAX_WINDOWS} windows, which is the most");
        return Err(Error::new(Code::ActionFailed, message, "Close some."));
    }
    let (app, delivered) = outside::start(actor, description, launch).await?;
    let mut window = None;
    if awaits_window {
        let first = past_splash(context, &app, first_window(context, &app, &before).await?, before).await?;
        app.first_window.set(Some((first.id, first.pid)));
        // An app that is still loading cannot answer yet, and has opened all the same.
        actor.budget().limit(Stage::Deadline, actor.trees().ready(&first, Reach::InView)).await;
        await_document(context, &app, &first, document).await?;
        let _ = actor.reaction().settle(Some(&first)).await;
        app.shown_by.set(first.pid);
        context.session.apps.scan();
        window = Some(actor.desktop().window(first.id).await.ok().flatten().unwrap_or(first));
    }
    let delivered = delivered.compared(true, window.is_some());
    Ok((app, window, delivered))
}

/// An app may show an empty window while it loads a file. Its title has the file's name once it has.
async fn await_document(context: &Context<'_>, app: &App, window: &WindowInfo, name: Option<&str>) -> Result<()> {
    let (actor, Some(name)) = (context.actor, name) else { return Ok(()) };
    let mut last_busy = Instant::now();
    let end = last_busy + LONGEST_LOADING;
    let attempt = async || {
        let is_loading =
            actor.desktop().window(window.id).await?.is_some_and(|now| now.focused && !now.title.contains(name));
        if activity::is_any_busy(&app.processes()) {
            last_busy = Instant::now();
        }
        Ok(if is_loading { Attempt::NotYet(last_busy) } else { Attempt::Done(()) })
    };
    actor.clock().retry_by(|last_busy| up_to(actor, end.min(*last_busy + LOADING_IDLE)), attempt).await.map(drop)
}

/// A splash screen is small, and has nothing to operate: not even a title bar.
async fn is_splash(look: &Look<'_>, window: &WindowInfo) -> bool {
    let title = window.title.to_lowercase();
    if SPLASH_WORDS.iter().any(|word| title.split(' ').any(|it| it == *word)) {
        return true;
    }
    let reading = look.budget().limit(Stage::Deadline, look.trees().ready(window, Reach::InView));
    let (Some(Ok(Some(tree))), screen) = (reading.await, look.desktop().screen()) else { return false };
    let is_bare = tree.all().all(|it| !it.is_interactive() && !matches!(it.role, Role::Canvas | Role::Document));
    let has_title_bar =
        tree.root().reported.is_some_and(|(_, own)| own.scaled(screen.scale).height < window.bounds.height - 8);
    is_bare && !has_title_bar && window.bounds.area() * 2 < screen.area.area()
}

/// The window that follows a splash screen. If none comes while the app works, the first was no splash screen.
async fn past_splash(
    context: &Context<'_>,
    app: &App,
    first: WindowInfo,
    mut before: Vec<WindowInfo>,
) -> Result<WindowInfo> {
    let actor = context.actor;
    if !is_splash(actor, &first).await {
        return Ok(first);
    }
    before.push(first.clone());
    let mut last_busy = Instant::now();
    let attempt = async || {
        let all = actor.desktop().windows().await?;
        let is_its_own = |it: &&WindowInfo| it.pid.is_some_and(|pid| app.owns(pid) || it.pid == first.pid);
        let next = all.iter().filter(is_its_own).rfind(|it| is_new(it, &before)).cloned();
        if next.is_some() || is_new(&first, &all) {
            return Ok(Attempt::Done(next));
        }
        if activity::is_any_busy(&app.processes()) {
            last_busy = Instant::now();
        }
        Ok(Attempt::NotYet(last_busy))
    };
    match actor.clock().retry_by(|last_busy| up_to(actor, *last_busy + SPLASH_IDLE), attempt).await? {
        Attempt::Done(Some(next)) => Ok(next),
        Attempt::Done(None) => first_window(context, app, &before).await,
        Attempt::NotYet(_) => Ok(first),
    }
}

pub(super) async fn first_window(context: &Context<'_>, app: &App, before: &[WindowInfo]) -> Result<WindowInfo> {
    // A single-instance app, or one that the bus starts, opens its window from another process.
    let program_of = |window: &WindowInfo| Some(context.session.apps.owner_of(window.pid?)?.program.clone());
    let (actor, mut give_up) = (context.actor, None);
    let attempt = async || {
        let (has_ended, all) = (!app.is_running(), actor.desktop().windows().await?);
        let is_its_own = |it: &&WindowInfo| is_new(it, before) && program_of(it).is_none_or(|it| it == app.program);
        if let Some(window) = all.iter().rfind(is_its_own) {
            return Ok(Attempt::Done(window.clone()));
        }
        // A large app takes long to start for the first time, or on a busy machine.
        if activity::is_any_busy(&app.processes()) {
            actor.budget().progress();
        }
        let has_succeeded = app.exit_status() == Some(0);
        let twin = all.into_iter().find(|window| has_succeeded && program_of(window).as_ref() == Some(&app.program));
        let grace = match (&twin, has_succeeded) {
            (Some(_), _) => HAND_OVER_TO_TWIN,
            (None, true) => HAND_OVER,
            (None, false) => Duration::ZERO,
        };
        give_up = give_up.or(has_ended.then(|| Instant::now() + grace));
        Ok(Attempt::NotYet((twin, give_up)))
    };
    let limit = |(_, give_up): &(_, Option<Instant>)| give_up.map_or(Limit::Deadline, |end| up_to(actor, end));
    actor.clock().retry_by(limit, attempt).await?.into_result().or_else(|(twin, give_up)| {
        let has_ended = give_up.is_some();
        twin.filter(|it| has_ended && it.focused).ok_or_else(|| no_window(context, app, has_ended))
    })
}

fn no_window(context: &Context<'_>, app: &App, has_ended: bool) -> Error {
    let (name, output) = (app.name(), app.output());
    let last_lines = last_lines(&output);
    let wanted_x11 = output.to_lowercase().contains("display") && context.session.screen.x11_display().is_none();
    let ending = if has_ended { app.ending() } else { None };
    let error = match ending {
        Some(ending) if wanted_x11 => {
            let missing = Error::missing("Xwayland", "xwayland");
            Error {
                message: format!("{name} {ending}: it seems to need X11, and {}{last_lines}", missing.message),
                ..missing
            }
        }
        Some(ending) => Error::new(
            Code::ActionFailed,
            format!("{name} {ending} before it opened a window{last_lines}"),
            "Mend the command. For a program that has no window, give wait: false, or run it in a terminal.",
        ),
        None => Error::new(
            Code::Timeout,
            format!("{name} (pid {}) is running, but has opened no window yet{last_lines}", app.pid),
            "Wait for its window with agent_wait, or end it with agent_close_app.",
        ),
    };
    error
        .with("pid", app.pid)
        .with("exit_status", app.exit_status())
        .with("signal", app.signal())
        .with("output", output)
}

/// The app's end is no problem from now on, unless the guard is dropped because the app has stayed.
fn expect_end(app: &App) -> ScopeGuard<(), impl FnOnce(())> {
    app.is_dealt_with.set(true);
    scopeguard::guard((), |()| app.is_dealt_with.set(false))
}

/// `pids` are all of the app's processes. The delivery is verified if the app has closed.
pub(super) async fn close(context: &Context<'_>, pid: u32, pids: &[u32], by_force: bool) -> Result<Delivered> {
    let actor = context.actor;
    let is_its_own = |window: &WindowInfo| window.pid.is_some_and(|pid| pids.contains(&pid));
    let own_windows =
        async || actor.desktop().windows().await.map(|all| Vec::from_iter(all.into_iter().filter(is_its_own)));
    let (asked, description) = (own_windows().await?, format!("{} pid {pid}", if by_force { "kill" } else { "close" }));
    let app = context.session.apps.all().into_iter().rfind(|app| app.pid == pid || app.shown_by.get() == Some(pid));
    let closing = app.as_deref().map(expect_end);
    let delivered = if by_force || asked.is_empty() {
        check_is_in_session(pid, pids)?;
        let signal_all = || {
            let (own, signal) =
                (processes::descendants(std::process::id()), if by_force { Signal::KILL } else { Signal::TERM });
            pids.iter().filter(|pid| own.contains(pid)).for_each(|pid| processes::signal(*pid, signal));
        };
        outside::end(actor, &description, &asked, is_its_own, signal_all).await?
    } else {
        window::ask_to_close(actor, &asked, &description).await?
    };
    // A new window is a question, which no waiting will answer.
    let is_settled = |left: &[WindowInfo]| left.is_empty() || left.iter().any(|it| is_new(it, &asked));
    let attempt = async || own_windows().await.map(|left| Attempt::done_if(is_settled(&left), left));
    let left = actor.clock().retry(Limit::Deadline, attempt).await?.latest();
    closing.filter(|_| left.is_empty()).map(ScopeGuard::into_inner);
    if let Some(first) = pids.first().filter(|_| left.is_empty()) {
        actor.budget().limit(Stage::Deadline, processes::ended(*first)).await;
        // A turn of the event loop, in which the process is reaped.
        actor.desktop().state().await?;
    }
    let runs_on = asked.is_empty() && pids.iter().any(|pid| processes::is_alive(*pid));
    Ok(delivered.compared((0, false), (left.len(), runs_on)))
}

/// Closes an app, and then ends what its windows leave behind, such as a server that would keep its port.
pub(super) async fn close_for_restart(context: &Context<'_>, app: &App) -> Result<()> {
    let (actor, description, closing) = (context.actor, format!("restart pid {}", app.pid), expect_end(app));
    let is_its_own = |window: &WindowInfo| window.pid.is_some_and(|pid| app.owns(pid));
    window::close_before(actor, &description, is_its_own).await?;
    let (ending, _) = outside::start(actor, description, || Ok(processes::end(app.processes()))).await?;
    ending.await;
    ScopeGuard::into_inner(closing);
    let has_gone = async || {
        Ok(Attempt::done_if(app.ending().is_some() && !actor.desktop().windows().await?.iter().any(is_its_own), ()))
    };
    let stays = || Error::new(Code::Timeout, format!("pid {} has not ended", app.pid), "Close it with force.");
    actor.clock().retry(Limit::Deadline, has_gone).await?.into_result().map_err(|()| stays())
}

fn check_is_in_session(pid: u32, pids: &[u32]) -> Result<()> {
    if !processes::descendants(std::process::id()).contains(pids.first().unwrap_or(&pid)) {
        let message = format!("pid {pid} was not started in this session");
        return Err(Error::new(Code::ActionNotSupported, message, "Close it without force."));
    }
    Ok(())
}
