//! Listing and closing apps.

use std::{path::PathBuf, rc::Rc};

use aquarium_engine::observe::windows;
use aquarium_protocols::{
    Code, Error, Result,
    text::{quote, quote_short},
    tools::app::{Apps, Close, Closed, InstalledApp, List, OpenedApp},
    window::WindowInfo,
};

use super::{Context, Done, Session, context::lines_or};
use crate::{
    base::{paths, processes},
    session::{
        apps::{App, last_lines},
        desktop_entries::{self, DesktopEntry},
        packaged,
    },
};

/// Those that may be opened.
pub fn installed(session: &Session) -> Vec<InstalledApp> {
    let allowed = &session.oversight.allowed_apps;
    let is_allowed = |entry: &DesktopEntry| {
        let can_open = |program: &PathBuf| {
            allowed.admits_command(program, &entry.command) && packaged::snap_in(program, &entry.command).is_none()
        };
        paths::find_installed(&entry.command[0]).as_ref().is_some_and(can_open)
    };
    let entries = desktop_entries::installed().into_iter().filter(|entry| entry.is_listed && is_allowed(entry));
    entries.map(|it| InstalledApp { id: it.id, name: it.name, command: it.command }).collect()
}

fn list_installed(context: &Context<'_>) -> Done<Apps> {
    let apps = installed(context.session);
    let text = lines_or(&apps, |app| format!("{} {}", app.id, quote(&app.name)), "no app has a desktop entry");
    Done::new(Apps::Installed { apps }, text)
}

pub async fn list(context: &Context<'_>, args: &List) -> Result<Done<Apps>> {
    if args.installed {
        return Ok(list_installed(context));
    }
    let all_windows = context.actor.desktop().windows().await?;
    let (mut apps, mut lines) = (Vec::new(), Vec::new());
    for app in context.session.apps.all() {
        let (pids, output) = (app.processes(), app.output());
        let windows: Vec<_> =
            all_windows.iter().filter(|it| it.pid.is_some_and(|pid| pids.contains(&pid))).cloned().collect();
        let has_tree = context.actor.trees().any_has_one(&pids).await;
        let state = match app.ending() {
            Some(ending) if pids.is_empty() => ending,
            _ => format!("running, {} tree", if has_tree { "with a" } else { "no" }),
        };
        let shown: String = windows.iter().map(|window| format!(", {}", window.label())).collect();
        let command = quote_short(&app.command.join(" "), 100);
        let rank = (pids.is_empty(), app.exit_status() == Some(0), std::cmp::Reverse(lines.len()));
        lines.push((rank, format!("pid {} {command}: {state}{shown}{}", app.pid, last_lines(&output))));
        apps.push(OpenedApp {
            pid: app.pid,
            command: app.command.clone(),
            running: !pids.is_empty(),
            exit_status: app.exit_status(),
            signal: app.signal(),
            output,
            has_tree,
            windows,
        });
    }
    // A text may be cut. So it has what runs first, then what has failed, and the newest first of each.
    lines.sort();
    Ok(Done::new(Apps::Opened { apps }, lines_or(&lines, |(_, line)| line.clone(), "no app has been opened")))
}

/// An app's first pid, and all of its processes. Never one from outside the session.
pub(super) fn processes_named(
    context: &Context<'_>,
    name: &str,
    all_windows: &[WindowInfo],
) -> Result<(u32, Vec<u32>)> {
    let apps = &context.session.apps;
    let running: Vec<Rc<App>> = apps.all().into_iter().filter(|app| app.is_running()).collect();
    let by_name: Vec<&Rc<App>> = running.iter().filter(|app| app.is_called(name)).collect();
    let by_window = || {
        let by_pid = all_windows.iter().filter(|window| window.pid.is_some_and(|pid| pid.to_string() == name));
        let by_pid: Vec<_> = by_pid.collect();
        let is_number = name.parse::<u32>().is_ok();
        (if is_number { by_pid } else { windows::matching(all_windows, name) })
            .into_iter()
            .filter_map(|window| window.pid)
            .collect()
    };
    let mut pids: Vec<u32> = if by_name.is_empty() { by_window() } else { by_name.iter().map(|app| app.pid).collect() };
    pids.sort_unstable();
    pids.dedup();
    let listing = || {
        running
            .iter()
            .map(|app| format!("\n  pid {} {}", app.pid, quote_short(&app.command.join(" "), 80)))
            .collect::<String>()
    };
    match pids[..] {
        [pid] => Ok((
            pid,
            running
                .iter()
                .find(|app| app.pid == pid)
                .map_or_else(|| [vec![pid], processes::descendants(pid)].concat(), |app| app.processes()),
        )),
        [] => Err(Error::new(
            Code::AppNotFound,
            format!("no running app matches {}{}", quote_short(name, 60), listing()),
            "Give a pid from agent_list_apps, or a window.",
        )),
        _ => Err(Error::new(
            Code::AmbiguousTarget,
            format!("{} apps match {}{}", pids.len(), quote_short(name, 60), listing()),
            "Give its pid.",
        )
        .with("candidates", pids)),
    }
}

pub async fn close(context: &Context<'_>, args: &Close) -> Result<Done<Closed>> {
    let (pid, pids) = processes_named(context, &args.app, &context.actor.desktop().windows().await?)?;
    let delivered = super::launching::close(context, pid, &pids, args.force).await?;
    let closed = delivered.is_verified();
    let text = match closed {
        true => format!("closed pid {pid}"),
        false => format!("pid {pid} is still open: see whether it asks something, or use force"),
    };
    Ok(Done::new(Closed { pid, closed }, text).delivered(delivered))
}
