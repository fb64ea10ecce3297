//! Opening an app, and waiting for its window.

use std::{path::PathBuf, rc::Rc, time::Duration};

use aquarium_protocols::{
    Code, Delivery, Error, Result,
    answer::Answer,
    limits::MAX_WINDOWS,
    text::{did_you_mean, quote_short},
    tools::app::Open,
    window::WindowInfo,
};
use serde_json::json;
use tokio::time::Instant;

use crate::{
    a11y,
    action::{Input, Watch, settle},
    dispatch::Context,
    paths,
    policy::gate::{self, Deed},
    session::{
        apps::{App, Extras},
        desktop_entries,
    },
};

/// A program that ends without error may have handed its work to one that already runs.
const HAND_OVER: Duration = Duration::from_millis(400);
const HAND_OVER_TO_TWIN: Duration = Duration::from_secs(2);
const SHOWN_OUTPUT_LINES: usize = 12;

fn resolve(context: &Context<'_>, args: &Open, directory: &std::path::Path) -> Result<(PathBuf, Vec<String>)> {
    let own_path = args.env.iter().rev().find_map(|pair| pair.strip_prefix("PATH="));
    let find = |name: &str| paths::find_program(name, &own_path.map_or_else(paths::search_path, Into::into), directory);
    let name = &args.command[0];
    if let Some(program) = find(name) {
        return Ok((program, args.command.clone()));
    }
    let entries = desktop_entries::installed();
    if let Some(entry) = entries.iter().find(|entry| entry.id == name.trim_end_matches(".desktop"))
        && let Some(program) = find(&entry.command[0])
    {
        return Ok((program, [&entry.command[..], &args.command[1..]].concat()));
    }
    context.note_target(&format!("open {}", quote_short(name.split(' ').next().unwrap_or_default(), 80)));
    let known =
        entries.iter().flat_map(|entry| [entry.id.as_str(), entry.command[0].rsplit('/').next().unwrap_or_default()]);
    let hint = match name.contains(' ') {
        true => r#"No shell reads the command: give each word apart, as in ["foot", "-e", "top"]."#.into(),
        false => format!("{}agent_list_apps with installed lists the apps.", did_you_mean(name, known)),
    };
    let fault =
        if name.contains('/') && directory.join(name).exists() { "is not executable" } else { "is not installed" };
    Err(Error::new(Code::AppNotFound, format!("the program {} {fault}", quote_short(name, 80)), hint))
}

pub async fn open(context: &Context<'_>, args: &Open) -> Result<Answer> {
    let session = context.session;
    let environment = &session.environment;
    let usual = if environment.directory.is_dir() { &environment.directory } else { &environment.home };
    let directory = args.cwd.as_ref().map_or_else(|| usual.clone(), |cwd| usual.join(cwd));
    if !directory.is_dir() {
        return Err(Error::invalid(format!("cwd {} is not a directory", directory.display()), "Give one that exists."));
    }
    let (program, command) = resolve(context, args, &directory)?;
    // Arguments can hold secrets, so the log has the program alone.
    let deed = Deed { description: format!("open {}", program.display()), presses: Vec::new(), window: None };
    context.note_target(&deed.description);
    if !session.policy.allowed_apps.admits_program(&program) {
        return Err(gate::excluded(&program.display().to_string()));
    }
    Input::begin(context, gate::permit(context, deed).await?, None).await?;
    let before = session.windows().await?;
    if before.len() >= MAX_WINDOWS {
        return Err(Error::new(
            Code::ActionFailed,
            format!("the session has {MAX_WINDOWS} windows, which is the most"),
            "Close some.",
        ));
    }
    let extras = Extras { variables: &args.env, secrets: session.credentials.due_to(&program), pipes: None };
    let app = session.apps.launch(environment, program, command, extras, &directory)?;
    context.delivery.set(Delivery::DeliveredUnverified);
    if args.wait == Some(false) {
        return Ok(Answer::new(
            json!({"pid": app.pid, "window": null}),
            format!("started {} as pid {}", app.name(), app.pid),
        ));
    }
    let first = first_window(context, &app, &before).await?;
    context.delivery.set(Delivery::DeliveredVerified);
    // An app that is still loading cannot answer yet, and has opened all the same.
    let _ = a11y::ready_tree(context, &first, a11y::Reach::InView).await;
    settle(context, Some(&first)).await?;
    let window = session.windows().await?.into_iter().find(|window| window.id == first.id).unwrap_or(first);
    let text = format!("started {} as pid {}, in {}", app.name(), app.pid, window.label());
    Ok(Answer::new(json!({"pid": app.pid, "window": window}), text))
}

pub async fn first_window(context: &Context<'_>, app: &Rc<App>, before: &[WindowInfo]) -> Result<WindowInfo> {
    let apps = &context.session.apps;
    // A single-instance app, or one that the bus starts, opens its window from another process.
    let may_be_for_it =
        |window: &WindowInfo| window.pid.and_then(|pid| apps.owner_of(pid)).is_none_or(|it| it.program == app.program);
    let (mut watch, mut give_up) = (Watch::new(context), None);
    loop {
        let has_ended = !app.is_running();
        let all = context.session.windows().await?;
        if let Some(window) = all.iter().rfind(|it| before.iter().all(|old| old.id != it.id) && may_be_for_it(it)) {
            return Ok(window.clone());
        }
        let is_twin = |window: &&WindowInfo| {
            window.pid.and_then(|pid| apps.owner_of(pid)).is_some_and(|it| it.program == app.program)
        };
        let twin = all.iter().find(is_twin).filter(|_| app.exit_status() == Some(0));
        if has_ended && give_up.is_none() {
            let grace = if twin.is_some() {
                HAND_OVER_TO_TWIN
            } else if app.exit_status() == Some(0) {
                HAND_OVER
            } else {
                Duration::ZERO
            };
            give_up = Some(context.deadline().min(Instant::now() + grace));
        }
        if !watch.next_before(give_up.unwrap_or(context.deadline())).await {
            return twin
                .filter(|window| has_ended && window.focused)
                .cloned()
                .ok_or_else(|| no_window(context, app, has_ended));
        }
    }
}

pub(super) fn last_lines(output: &str) -> String {
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(SHOWN_OUTPUT_LINES)..]
        .iter()
        .map(|line| format!("\n  | {}", aquarium_protocols::text::prefix(line, 300)))
        .collect()
}

fn no_window(context: &Context<'_>, app: &App, has_ended: bool) -> Error {
    let output = app.output();
    let wanted_x11 = output.to_lowercase().contains("display") && context.session.compositor.x11_display().is_none();
    let error = match app.ending().filter(|_| has_ended) {
        Some(ending) if wanted_x11 => {
            let mut missing = Error::missing("Xwayland", "xwayland");
            missing.message = format!(
                "{} {ending}: it seems to need X11, and {}{}",
                app.name(),
                missing.message,
                last_lines(&output)
            );
            missing
        }
        Some(ending) => Error::new(
            Code::ActionFailed,
            format!("{} {ending} before it opened a window{}", app.name(), last_lines(&output)),
            "Mend the command. For a program that has no window, give wait: false, or run it in a terminal.",
        ),
        None => Error::new(
            Code::Timeout,
            format!("{} (pid {}) is running, but has opened no window yet{}", app.name(), app.pid, last_lines(&output)),
            "Wait for its window with agent_wait, or end it with agent_close_app.",
        ),
    };
    error
        .with("pid", app.pid)
        .with("exit_status", app.exit_status())
        .with("signal", app.signal())
        .with("output", output)
}
