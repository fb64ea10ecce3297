//! Choosing a menu command by clicking through its menus.

use aquarium_protocols::{
    Code, Error, Result, answer::Answer, element::State, role::Role, selector::Step, text::quote_short,
    tools::element::Menu, window::WindowInfo,
};
use serde_json::json;

use super::element_answer;
use crate::{
    a11y::{self, Found, Presence, Reach, select},
    action::{
        Attempt,
        aim::Spot,
        focus,
        keyboard::Typist,
        pointer::{self, Gesture},
        target::{self, Wanted},
        until, windows,
    },
    dispatch::Context,
    policy::gate,
};

const MAX_MENU_DEPTH: usize = 8;

fn path_of(item: &Found) -> String {
    let mut names: Vec<String> =
        item.ancestors().filter(|it| it.role.is_menu_item()).map(|it| it.name.clone()).collect();
    names.reverse();
    names.push(item.name.clone());
    names.join(" > ")
}

async fn list(context: &Context<'_>, window: &WindowInfo) -> Result<Answer> {
    let tree =
        a11y::ready_tree(context, window, Reach::Everything).await?.ok_or_else(|| a11y::no_tree(context, window))?;
    let is_command = |node: &Found| {
        node.role.is_menu_item() && !node.name.is_empty() && !node.descendants().any(|it| it.role.is_menu_item())
    };
    let items: Vec<Found> = tree.all().filter(is_command).collect();
    let line = |item: &Found| {
        let notes =
            [(item.is(State::Disabled), " [disabled]"), (item.is_on(), " [checked]"), (item.opens_menu, " > …")];
        notes
            .into_iter()
            .filter(|(holds, _)| *holds)
            .fold(path_of(item), |line, (_, note)| line + note)
            .replace('\n', " ")
    };
    let text = match items.is_empty() {
        true => format!(
            "{} describes no menu. If it has a menu button, start the path with that button's name.",
            window.label()
        ),
        false => items.iter().map(line).collect::<Vec<_>>().join("\n"),
    };
    Ok(Answer::new(json!({"commands": items.iter().map(path_of).collect::<Vec<_>>()}), text))
}

/// Whether `node` is `opener`, or in the same menu or one further out.
fn is_beside(node: &Found, opener: &Found) -> bool {
    let opener = node.tree.find(&opener.object).filter(|opener| opener.role.is_menu_item());
    opener.is_some_and(|opener| opener.ancestors().any(|above| Some(above.index) == node.parent))
}

/// The item called `name` in the menu that `opener` has opened; or, with none, where a path can start.
async fn find_step(
    context: &Context<'_>,
    window: &WindowInfo,
    opener: Option<&Found>,
    name: &str,
    may_be_button: bool,
) -> Result<Attempt<Found>> {
    let mut offered = Vec::new();
    for reach in [Reach::InView, Reach::Everything] {
        let tree = a11y::ready_tree(context, window, reach).await?.ok_or_else(|| a11y::no_tree(context, window))?;
        let is_offered = |node: &Found| match opener {
            Some(opener) => {
                (node.role.is_menu_item() || (node.popup.is_some() && node.role.is_control()))
                    && !is_beside(node, opener)
            }
            None => node.role.is_menu_item() || (node.role == Role::Button && (may_be_button || node.popup.is_some())),
        };
        offered = tree.all().filter(|node| node.presence != Presence::InClosedMenu && is_offered(node)).collect();
        let found =
            select::match_step(offered.iter().cloned(), &Step { name: Some(name.into()), ..Step::default() }).found;
        // The innermost menu has the say, once one has been opened.
        let depth = |node: &Found| tree.window.popups.iter().position(|popup| Some(popup.bounds) == node.popup);
        let best = if opener.is_some() {
            found.into_iter().rev().max_by_key(depth)
        } else {
            found.into_iter().min_by_key(|node| (node.role == Role::Button, depth(node)))
        };
        if let Some(best) = best {
            return Ok(Attempt::Done(best));
        }
    }
    let innermost = offered.last().and_then(|node| node.popup).filter(|_| opener.is_some());
    offered.retain(|node| opener.is_none() || node.popup == innermost);
    let near = select::nearest(offered.iter().cloned(), &Step { name: Some(name.into()), ..Step::default() });
    let (candidates, listing) = target::list(context, if near.is_empty() { &offered } else { &near });
    let place = opener.map_or_else(|| window.label(), |opener| format!("the menu {}", quote_short(&opener.name, 60)));
    let message = format!("{place} has no item {}{listing}", quote_short(name, 60));
    Ok(Attempt::NotYet(
        Error::new(Code::ElementNotFound, message, "agent_menu with no path lists the commands.")
            .with("candidates", candidates),
    ))
}

async fn follow(context: &Context<'_>, window: &WindowInfo, steps: &[&str]) -> Result<Found> {
    let mut opener: Option<Found> = None;
    for (index, name) in steps.iter().enumerate() {
        let is_last = index + 1 == steps.len();
        let item = until(context, async || find_step(context, window, opener.as_ref(), name, !is_last).await).await?;
        let is_leaf = item.role.is_menu_item()
            && !item.opens_menu
            && item.tree.toolkit() != a11y::Toolkit::Gtk4
            && item.ancestors().next().is_some_and(|it| it.role != Role::MenuBar);
        if !is_last && is_leaf && !has_submenu(context, &item).await? {
            return Err(Error::new(
                Code::ElementNotFound,
                format!("{} has no submenu", item.label()),
                "End the path there.",
            ));
        }
        let is_open = item.descendants().any(|inner| inner.presence == Presence::InView && inner.popup != item.popup);
        if is_last || !is_open {
            // Opening menus changes nothing, so a failure up to the last click is safe to retry.
            let before = context.delivery.get();
            pointer::click(context, &Spot::Element(Wanted::Again(item.clone())), &Gesture::click(), 1).await?;
            if !is_last {
                context.delivery.set(before);
            }
        }
        opener = Some(item);
    }
    opener.ok_or_else(|| Error::invalid("path is empty", "Leave it out to list the commands."))
}

async fn has_submenu(context: &Context<'_>, item: &Found) -> Result<bool> {
    let whole = a11y::tree(context, item.window().id, Reach::Everything).await?;
    Ok(whole
        .and_then(|tree| tree.find(&item.object))
        .is_some_and(|item| item.opens_menu || item.descendants().next().is_some()))
}

async fn close_menus(context: &Context<'_>, window: &WindowInfo) -> Result<()> {
    let (id, before) = (window.id, context.delivery.get());
    let mut typist = Typist::new(context, "close the menu");
    for _ in 0..MAX_MENU_DEPTH {
        if context
            .session
            .desktop(move |desktop| desktop.window(id))
            .await?
            .is_none_or(|now| now.popups.len() <= window.popups.len())
        {
            break;
        }
        typist.press_named("Escape").await?;
        typist.finish().await?;
    }
    context.delivery.set(before);
    Ok(())
}

pub async fn choose(context: &Context<'_>, args: &Menu) -> Result<Answer> {
    let window = windows::named_or_focused(context, args.window.as_deref()).await?;
    gate::check_window(&window)?;
    let steps = args.steps();
    if steps.is_empty() {
        return list(context, &window).await;
    }
    focus::focus_window(context, &window).await?;
    match follow(context, &window, &steps).await {
        Ok(item) => Ok(element_answer(context, "chose", &item)),
        Err(error) => {
            let refused = context.target();
            let _ = close_menus(context, &window).await;
            refused.iter().for_each(|target| context.note_target(target));
            Err(error)
        }
    }
}
