//! Listing and closing apps.

use std::rc::Rc;

use aquarium_protocols::{
    Code, Delivery, Error, Result,
    answer::Answer,
    text::{quote, quote_short},
    tools::app::{Close, List},
    window::WindowInfo,
};
use futures_util::future::join_all;
use rustix::process::Signal;
use serde_json::json;
use tokio::time::timeout_at;

use super::open::last_lines;
use crate::{
    a11y,
    action::{Input, Watch, windows},
    dispatch::Context,
    paths,
    policy::gate::{self, Deed},
    session::{apps::App, desktop_entries, processes},
};

pub async fn list(context: &Context<'_>, args: &List) -> Result<Answer> {
    let session = context.session;
    if args.installed {
        let is_allowed = |command: &str| {
            paths::find_installed(command).is_some_and(|it| session.policy.allowed_apps.admits_program(&it))
        };
        let entries: Vec<_> =
            desktop_entries::installed().into_iter().filter(|it| it.is_listed && is_allowed(&it.command[0])).collect();
        let lines: Vec<String> = entries.iter().map(|entry| format!("{} {}", entry.id, quote(&entry.name))).collect();
        return Ok(Answer::new(
            json!({"apps": entries}),
            if lines.is_empty() { "no app has a desktop entry".into() } else { lines.join("\n") },
        ));
    }
    let all_windows = session.windows().await?;
    let (mut apps, mut lines) = (Vec::new(), Vec::new());
    for app in session.apps.all() {
        let (pids, output) = (app.processes(), app.output());
        let own: Vec<_> =
            all_windows.iter().filter(|window| window.pid.is_some_and(|pid| pids.contains(&pid))).collect();
        let has_tree = a11y::has_tree(context, &pids).await;
        let state = app
            .ending()
            .filter(|_| pids.is_empty())
            .unwrap_or_else(|| format!("running, {} tree", if has_tree { "with a" } else { "no" }));
        let shown: String = own.iter().map(|window| format!(", {}", window.label())).collect();
        lines.push(format!(
            "pid {} {}: {state}{shown}{}",
            app.pid,
            quote_short(&app.command.join(" "), 100),
            last_lines(&output)
        ));
        apps.push(json!({
            "pid": app.pid, "command": app.command, "running": !pids.is_empty(), "exit_status": app.exit_status(),
            "signal": app.signal(), "output": output, "has_tree": has_tree, "windows": own,
        }));
    }
    Ok(Answer::new(
        json!({"apps": apps}),
        if lines.is_empty() { "no app has been opened".into() } else { lines.join("\n") },
    ))
}

/// An app's first pid, and all of its processes. Never one from outside the session.
pub(super) fn processes_named(
    context: &Context<'_>,
    name: &str,
    all_windows: &[WindowInfo],
) -> Result<(u32, Vec<u32>)> {
    let apps = &context.session.apps;
    let running: Vec<Rc<App>> = apps.all().into_iter().filter(|app| app.is_running()).collect();
    let by_name: Vec<&Rc<App>> = running
        .iter()
        .filter(|app| app.pid.to_string() == name || app.name() == name || app.command[0] == name)
        .collect();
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

pub async fn close(context: &Context<'_>, args: &Close) -> Result<Answer> {
    let session = context.session;
    let all_windows = session.windows().await?;
    let (pid, pids) = processes_named(context, &args.app, &all_windows)?;
    let own = |all: &[WindowInfo]| {
        all.iter().filter(|it| it.pid.is_some_and(|pid| pids.contains(&pid))).cloned().collect::<Vec<_>>()
    };
    let asked = own(&all_windows);
    let deed = Deed {
        description: format!("{} pid {pid}", if args.force { "kill" } else { "close" }),
        presses: Vec::new(),
        window: asked.first(),
    };
    let permit = gate::permit(context, deed).await?;
    let input = Input::begin(context, permit, asked.first().filter(|_| !args.force)).await?;
    if args.force || asked.is_empty() {
        let inside = processes::descendants(std::process::id());
        if !inside.contains(&pids.first().copied().unwrap_or(pid)) {
            return Err(Error::new(
                Code::ActionNotSupported,
                format!("pid {pid} was not started in this session"),
                "Close it without force.",
            ));
        }
        pids.iter().for_each(|pid| processes::signal(*pid, if args.force { Signal::KILL } else { Signal::TERM }));
        context.delivery.set(Delivery::DeliveredUnverified);
    } else {
        let ids: Vec<_> =
            asked.iter().filter(|window| window.parent.is_none() && !window.excluded).map(|window| window.id).collect();
        input.send(move |desktop| ids.into_iter().for_each(|id| desktop.close_window(id))).await?;
        input.finish().await?;
    }
    let mut watch = Watch::new(context);
    let is_question = |window: &WindowInfo| asked.iter().all(|old| old.id != window.id);
    let mut left = own(&session.windows().await?);
    while !left.is_empty() && !left.iter().any(is_question) && watch.next().await {
        left = own(&session.windows().await?);
    }
    if left.is_empty() {
        let _ = timeout_at(context.deadline(), join_all(pids.iter().copied().take(1).map(processes::ended))).await;
        session.desktop(|_| ()).await?;
    }
    let closed = left.is_empty() && !(asked.is_empty() && pids.iter().any(|pid| processes::is_alive(*pid)));
    if closed {
        context.delivery.set(Delivery::DeliveredVerified);
    }
    let text = if closed {
        format!("closed pid {pid}")
    } else {
        format!("pid {pid} is still open: see whether it asks something, or use force")
    };
    Ok(Answer::new(json!({"pid": pid, "closed": closed}), text))
}
