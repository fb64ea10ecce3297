//! Apps' tray icons.

use aquarium_engine::{
    Delivered,
    actions::outside::{self, Command},
    time::{Attempt, Stage},
};
use aquarium_protocols::{
    Code, Error, Result,
    selector::loose_name,
    text::quote_short,
    tools::tray::{Tray, TrayAction, TrayCommand, TrayItem, TrayItems},
};

use super::{Context, Done, context::lines_or};
use crate::{base::activity, session::tray::Icon};

fn name(item: &TrayItem) -> String {
    quote_short(if item.title.is_empty() { &item.id } else { &item.title }, 60)
}

fn lines(item: &TrayItem) -> String {
    let command = |command: &TrayCommand| {
        let states = [(!command.enabled, " [disabled]"), (command.checked == Some(true), " [checked]")];
        let states: String = states.into_iter().filter(|(holds, _)| *holds).map(|(_, state)| state).collect();
        format!("\n  {}{states}", quote_short(&command.path, 120))
    };
    let menu: String = item.menu.iter().map(command).collect();
    format!("{} {} ({}){menu}", name(item), quote_short(&item.tooltip, 120), quote_short(&item.status, 20))
}

async fn icons(context: &Context<'_>) -> Vec<Icon> {
    context.session.tray.icons(|pid| context.session.oversight.allowed_apps.admits_process(pid)).await
}

/// Waits for the icon to appear. With no name given, it has to be the only one.
async fn find(context: &Context<'_>, wanted: Option<&str>) -> Result<Icon> {
    let is_named = |icon: &mut Icon| {
        let TrayItem { id, title, tooltip, pid, .. } = &icon.item;
        let pid = pid.map(|pid| pid.to_string()).unwrap_or_default();
        wanted.is_none_or(|wanted| [id, title, tooltip, &pid].iter().any(|it| loose_name(it) == loose_name(wanted)))
    };
    let listing = |icons: &[Icon]| {
        let line = |Icon { item, .. }: &Icon| format!("\n  {} of pid {}", name(item), item.pid.unwrap_or_default());
        icons.iter().map(line).collect::<String>()
    };
    let wanted = wanted.map(|wanted| format!(" called {}", quote_short(wanted, 60))).unwrap_or_default();
    let attempt = async || {
        let mut others = icons(context).await;
        let mut named: Vec<Icon> = others.extract_if(.., is_named).collect();
        if named.len() > 1 {
            let message = format!("the tray has {} icons{wanted}{}", named.len(), listing(&named));
            return Err(Error::new(
                Code::AmbiguousTarget,
                message,
                "Give item: its title, its tooltip or its app's pid.",
            ));
        }
        let message = format!("the tray has no icon{wanted}{}", listing(&others));
        let absent = || Error::new(Code::ElementNotFound, message, "List the tray to see its icons.");
        Ok(named.pop().map_or_else(|| Attempt::NotYet(absent()), Attempt::Done))
    };
    context.actor.waits().until(attempt).await
}

fn command_at<'a>(item: &'a TrayItem, path: &str) -> Result<&'a TrayCommand> {
    let steps = |path: &str| path.split('>').map(|step| loose_name(step.trim())).collect::<Vec<_>>();
    let exact = item.menu.iter().find(|command| command.path == path);
    match exact.or_else(|| item.menu.iter().find(|command| steps(&command.path) == steps(path))) {
        Some(command) if command.enabled => Ok(command),
        Some(_) => Err(Error::new(
            Code::NotActionable,
            format!("{} is disabled", quote_short(path, 60)),
            "Do what enables it first.",
        )),
        None => {
            let message = format!("there is no {} in the menu of {}", quote_short(path, 60), lines(item));
            Err(Error::new(Code::ElementNotFound, message, "Give one of these as path."))
        }
    }
}

/// Chooses `path` from the icon's menu, or else clicks the icon.
async fn operate(context: &Context<'_>, icon: &Icon, path: Option<&str>) -> Result<Delivered> {
    let (actor, item) = (context.actor, &icon.item);
    let silent = || {
        let message = format!("the app of the tray icon {} does not answer", name(item));
        Error::new(Code::AppUnresponsive, message, "Give it time, or end it with agent_close_app and force.")
    };
    if item.status == Icon::UNRESPONSIVE {
        return Err(silent());
    }
    let command = path.map(|path| command_at(item, path)).transpose()?;
    let (description, named) = match command {
        Some(command) => (
            format!("choose {} from the tray icon {}", quote_short(&command.path, 60), name(item)),
            Some(Command { name: command.path.rsplit(" > ").next().unwrap_or_default(), question: None }),
        ),
        None => (format!("click the tray icon {}", name(item)), None),
    };
    let pressing = async {
        let answer = match command {
            Some(command) => icon.choose(command).await,
            None => icon.activate().await,
        };
        if let Some(pid) = item.pid {
            let _ = activity::until_idle(pid, &[]).await;
        }
        answer.map_err(|cause| {
            let message = format!("the tray icon {} did not take that: {cause}", name(item));
            Error::new(Code::ActionFailed, message, "List the tray. Some icons have only a menu.")
        })
    };
    let in_time = async { actor.budget().limit(Stage::Cutoff, pressing).await.unwrap_or_else(|| Err(silent())) };
    let window = actor.desktop().windows().await?.into_iter().find(|window| window.pid == item.pid);
    let ((), delivered) = outside::deliver(actor, description, named, window.as_ref(), in_time).await?;
    let _ = actor.reaction().settle(window.as_ref()).await;
    Ok(delivered)
}

pub async fn run(context: &Context<'_>, args: &Tray) -> Result<Done<TrayItems>> {
    let answer = |icons: Vec<Icon>| {
        let items: Vec<TrayItem> = icons.into_iter().map(|icon| icon.item).collect();
        let text = lines_or(&items, lines, "the tray is empty");
        Done::new(TrayItems { items }, text)
    };
    if args.action() == TrayAction::List && args.item.is_none() {
        return Ok(answer(icons(context).await));
    }
    let icon = find(context, args.item.as_deref()).await?;
    if args.action() != TrayAction::Activate && args.path.is_none() {
        return Ok(answer(vec![icon]));
    }
    let delivered = operate(context, &icon, args.path.as_deref()).await?;
    Ok(answer(icons(context).await).delivered(delivered))
}
