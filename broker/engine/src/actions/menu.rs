//! Choosing a menu command by going through its menus.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{
    Found, Presence, Reach, Tree, select,
    target::{PRESSES, TOGGLES},
};
use aquarium_protocols::{
    Code, Error, Result, element::State, role::Role, selector::Step, text::quote_short, tools::input::Button,
    window::WindowInfo,
};

use super::{
    Actor, Spot, keyboard, pointer,
    request::{self, not_offered},
    scroll, window,
};
use crate::{
    Delivered,
    gate::Purpose,
    not_actionable,
    ports::Stroke,
    time::{
        Attempt, Limit,
        durations::{DIALOG_LAG, HOVER_INTENT},
    },
};

const MAX_MENU_DEPTH: usize = 8;

/// Whether `node` is `opener`, or is in the same menu or one further out.
fn is_beside(node: &Found, opener: &Found) -> bool {
    let opener = node.tree.find(&opener.id).filter(|opener| opener.role.is_menu_item());
    opener.is_some_and(|opener| opener.ancestors().any(|above| Some(above.index) == node.parent))
}

/// Whether `node` can be the next step of a path. A path's first step may be a button, unless it is also the last.
fn is_offered(node: &Found, opener: Option<&Found>, is_last: bool) -> bool {
    let is_offered = match opener {
        Some(opener) if node.is_from_pixels() => node.popup.is_some() && node.popup != opener.popup,
        // Nothing tells a menu bar's words from any others, so they are only pressed to open a menu.
        None if node.is_from_pixels() => node.parent.is_some() && (!is_last || node.popup.is_some()),
        Some(opener) if node.profile.reading.has_few_roles => {
            node.role.is_control()
                && (opener.tree.find(&node.id).is_none() || opener.descendants().any(|it| it.id == node.id))
        }
        // GTK 3 draws a popover in its window.
        Some(opener)
            if opener.role == Role::Button
                && !node.is_in_page()
                && opener.tree.find(&node.id).is_none()
                && node.visible.is_some()
                && node.role.is_control() =>
        {
            true
        }
        Some(opener) => {
            (node.role.is_menu_item() || (node.popup.is_some() && node.role.is_control())) && !is_beside(node, opener)
        }
        None => node.role.is_menu_item() || (node.role == Role::Button && (!is_last || node.popup.is_some())),
    };
    is_offered && node.presence != Presence::InClosedMenu
}

pub async fn choose(actor: &Actor<'_>, window: &WindowInfo, path: &[&str]) -> Result<(Found, Delivered)> {
    if !actor.desktop().takes_input() {
        return match command_in_closed_menus(actor, window, path).await? {
            Some(item) => run_by_request(actor, item).await,
            None => follow_path(actor, window, path).await,
        };
    }
    window::focus(actor, window).await?;
    let chosen = follow_path(actor, window, path).await;
    let _ = match &chosen {
        Ok((item, _)) if path.len() > 2 => actor.aside(close_bar_menu(actor, item)).await,
        Ok(_) => Ok(()),
        Err(_) => actor.aside(close_menus(actor, window, path.first().unwrap_or(&""))).await,
    };
    chosen
}

/// After a command of a submenu, GTK 4 may leave a menu of its bar open, or keep opening those without ever drawing
/// them. Either would block every later click.
async fn close_bar_menu(actor: &Actor<'_>, item: &Found) -> Result<()> {
    let state = actor.desktop().state().await?;
    let Some(now) = state.focused.filter(|it| it.id == item.window().id) else { return Ok(()) };
    let is_in_the_bar = |it: Found| it.popup.is_some() && it.ancestors().any(|above| above.role == Role::MenuBar);
    let is_left_open = match &now.popups[..] {
        [] => state.grabbing.is_some_and(|it| it.id == now.id),
        [_] => actor.trees().read(now.id, Reach::InView).await?.is_some_and(|tree| tree.all().any(is_in_the_bar)),
        _ => false,
    };
    if is_left_open {
        keyboard::press_named(actor, "Escape", "close the menu", Purpose::Preparation).await?;
    }
    Ok(())
}

async fn follow_path(actor: &Actor<'_>, window: &WindowInfo, path: &[&str]) -> Result<(Found, Delivered)> {
    let mut opener: Option<Found> = None;
    for (index, name) in path.iter().enumerate() {
        let next = path.get(index + 1);
        let item =
            actor.waits().until(async || find_item(actor, window, opener.as_ref(), name, next.is_none()).await).await?;
        let Some(next) = next else {
            let delivered = match actor.desktop().takes_input() {
                true => pointer::click(actor, &Spot::on(&item), Button::Left, &[], 1).await?.1,
                false => request::click(actor, &item).await?,
            };
            await_promised_dialog(actor, &item).await;
            return Ok((item, delivered));
        };
        open_menu(actor, &item, next).await?;
        opener = Some(item);
    }
    Err(Error::invalid("path is empty", "Leave it out to list the commands."))
}

/// A name that ends in an ellipsis promises a dialog, which an app may take a while to make. The command has been
/// given whether or not one comes, and the call's changes show which it is.
async fn await_promised_dialog(actor: &Actor<'_>, item: &Found) -> Option<()> {
    if !item.name.ends_with('…') && !item.name.ends_with("...") {
        return None;
    }
    let mut tries = 0;
    let attempt = async || {
        tries += 1;
        Ok(Attempt::done_if(actor.reaction().has_opened_anything().await?, ()))
    };
    actor.clock().retry(Limit::lag(DIALOG_LAG, item.window()), attempt).await.ok()?.latest();
    if tries > 1 {
        let focused = actor.desktop().named_or_focused(None).await.ok()?;
        actor.trees().ready(&focused, Reach::InView).await.ok()?;
        actor.sender.settle(Some(&focused)).await;
    }
    Some(())
}

/// The item called `name` in the menu that `opener` has opened; or, with no opener, where a path can start.
async fn find_item(
    actor: &Actor<'_>,
    window: &WindowInfo,
    opener: Option<&Found>,
    name: &str,
    is_last: bool,
) -> Result<Attempt<Found>> {
    let mut offered = Vec::new();
    for reach in [Reach::InView, Reach::Everything] {
        let tree = actor.required_elements(window, reach).await?;
        offered = tree.all().filter(|node| is_offered(node, opener, is_last)).collect();
        let found = select::named(offered.iter().cloned(), name).into_iter();
        // Once a menu has been opened, the innermost one wins.
        let depth = |node: &Found| tree.window.popups.iter().position(|popup| Some(popup.bounds) == node.popup);
        let best = match opener {
            Some(_) => found.rev().max_by_key(depth),
            None => found.min_by_key(|node| (node.role == Role::Button, depth(node))),
        };
        if let Some(best) = best {
            return Ok(Attempt::Done(best));
        }
    }
    let is_drawn = |it: &&Found| opener.is_some() && it.profile.placement.row_cache.is_some();
    if let Some(item) = offered.last().filter(is_drawn)
        && let Some(far) = Box::pin(far_item(actor, item, name)).await?
    {
        return Ok(Attempt::Done(far));
    }
    if opener.is_some() {
        let innermost = offered.last().and_then(|node| node.popup);
        offered.retain(|node| node.popup == innermost);
    }
    let near = select::nearest(offered.iter().cloned(), &Step { name: Some(name.into()), ..Step::default() });
    let (candidates, listing) = actor.finder().list(if near.is_empty() { &offered } else { &near });
    let place = match opener {
        Some(button) if button.role == Role::Button && !button.opens_menu => {
            format!("{} was pressed, and what it shows", button.label())
        }
        Some(opener) => format!("the menu {}", quote_short(&opener.name, 60)),
        None => window.label(),
    };
    let message = format!("{place} has no item {}{listing}", quote_short(name, 60));
    let error = Error::new(Code::ElementNotFound, message, "agent_menu with no path lists the commands.");
    Ok(Attempt::NotYet(error.with("candidates", candidates)))
}

/// Qt Quick makes only the items near those in view, and does not describe all that it makes later.
async fn far_item(actor: &Actor<'_>, near: &Found, name: &str) -> Result<Option<Found>> {
    let Some(menu) = near.ancestors().find(|it| it.role == Role::Menu).and_then(|it| it.visible) else {
        return Ok(None);
    };
    let pick = |tree: &Rc<Tree>| {
        let is_in_menu = |it: &Found| it.visible.is_some_and(|area| menu.contains(area.centre()));
        let items = tree.all().skip(1).filter(|it| (it.is_from_pixels() || it.role.is_menu_item()) && is_in_menu(it));
        select::named(items, name).pop()
    };
    if !scroll::search_lists(actor, &near.tree, name, true, &|tree| pick(tree).is_some()).await? {
        return Ok(None);
    }
    match actor.trees().read(near.window().id, Reach::InView).await?.as_ref().and_then(pick) {
        None => Ok(actor.pixels().tree_if_legible(near.window().id, Vec::new()).await?.as_ref().and_then(pick)),
        described => Ok(described),
    }
}

async fn open_menu(actor: &Actor<'_>, item: &Found, next: &str) -> Result<()> {
    let shows =
        |inner: Found| inner.presence == Presence::InView && (inner.popup != item.popup || inner.is_in_drawn_list());
    if item.descendants().any(shows) || (item.opens_menu && item.is(State::Checked)) {
        return Ok(());
    }
    match actor.desktop().check_input(&format!("to open {}", item.label())) {
        Err(refusal) if !item.is_in_page() => return Err(refusal),
        // An item that opens on hover may do something else when it is clicked, such as close again.
        Ok(()) if opens_on_hover(actor, item, next).await? => return Ok(()),
        _ => {}
    }
    let seems_a_command = item.role.is_menu_item()
        && !item.opens_menu
        && item.profile.reading.reports_submenus
        && item.ancestors().next().is_some_and(|parent| parent.role != Role::MenuBar);
    if seems_a_command {
        let whole = actor.trees().read(item.window().id, Reach::Everything).await?.and_then(|tree| tree.find(&item.id));
        if !whole.is_some_and(|item| item.opens_menu || item.descendants().next().is_some()) {
            let message = format!("{} has no submenu", item.label());
            return Err(Error::new(Code::ElementNotFound, message, "End the path there."));
        }
    }
    pointer::click_opener(actor, item, Purpose::Preparation).await?;
    // On Wayland, a submenu of wxWidgets opens only by key.
    if let Some(own) = item.popup.filter(|_| item.opens_menu) {
        let has_opened = async || {
            let now = actor.desktop().window(item.window().id).await?;
            Ok(Attempt::done_if(now.is_none_or(|it| it.popups.last().is_none_or(|last| last.bounds != own)), ()))
        };
        if !actor.clock().retry(Limit::lag(HOVER_INTENT, item.window()), has_opened).await?.is_done()
            && actor.elements().is_current(item).await?
        {
            let _ = keyboard::press_named(actor, "Right", "open the submenu", Purpose::Preparation).await?;
        }
    }
    Ok(())
}

async fn opens_on_hover(actor: &Actor<'_>, item: &Found, next: &str) -> Result<bool> {
    let limit = match item.is_in_page() || item.profile.reading.has_few_roles {
        true => Limit::lag(HOVER_INTENT, item.window()),
        // A toolkit's submenu that does not open at once opens sooner by a click.
        false if item.popup.is_some() && !item.is_from_pixels() => Limit::after(Duration::ZERO),
        false => return Ok(false),
    };
    pointer::stroke_and_finish(actor, &Spot::on(item), "hover over", Stroke::Hover, Purpose::Preparation).await?;
    let attempt = async || {
        actor.pages().sync_if_redrawn(item.window()).await?;
        let tree = actor.required_tree(item.window(), Reach::InView).await?;
        let is_further_in = |node: &Found| {
            item.popup.is_none()
                || (node.popup.is_some() && item.tree.find(&node.id).is_none_or(|it| it.visible.is_none()))
        };
        let offered = tree
            .all()
            .filter(|node| node.visible.is_some() && is_further_in(node) && is_offered(node, Some(item), false));
        Ok(Attempt::done_if(!select::named(offered, next).is_empty(), ()))
    };
    Ok(actor.clock().retry(limit, attempt).await?.is_done())
}

/// `first` is the name that the path starts with.
async fn close_menus(actor: &Actor<'_>, window: &WindowInfo, first: &str) -> Result<()> {
    for _ in 0..MAX_MENU_DEPTH {
        let is_drawn = |tree: Rc<Tree>| {
            let open_in_page = tree.all().filter(|it| it.is_in_page() && it.opens_menu && it.is(State::Expanded));
            !select::named(open_in_page, first).is_empty()
                || tree.all().any(|it| it.role.is_menu_item() && it.is_in_drawn_list())
        };
        let now = actor.desktop().window(window.id).await?;
        let has_new_popup = now.is_some_and(|now| now.popups.len() > window.popups.len());
        if !has_new_popup && !actor.trees().read(window.id, Reach::InView).await?.is_some_and(is_drawn) {
            break;
        }
        keyboard::press_named(actor, "Escape", "close the menu", Purpose::Preparation).await?;
    }
    Ok(())
}

/// The items of the menu that `opener` opens, or those of the menu bar.
fn items_under(window: &Found, opener: Option<&Found>) -> Vec<Found> {
    let is_next = |item: &Found| {
        item.ancestors().find(|it| it.role.is_menu_item()).map(|it| it.index) == opener.map(|it| it.index)
    };
    window.descendants().filter(|it| it.role.is_menu_item() && !it.is_in_page() && is_next(it)).collect()
}

/// Follows a path without opening any menu. `None` if the path does not start in the window's own menus.
async fn command_in_closed_menus(actor: &Actor<'_>, window: &WindowInfo, path: &[&str]) -> Result<Option<Found>> {
    let (root, mut opener) = (actor.required_tree(window, Reach::Everything).await?.root(), None::<Found>);
    let starts_in_page = |name: &&str| {
        let offered = root.descendants().filter(|it| it.is_in_page() && it.presence != Presence::InClosedMenu);
        !select::named(offered.filter(|it| it.role.is_menu_item()), name).is_empty()
    };
    if path.first().is_some_and(starts_in_page) {
        return Ok(None);
    }
    for name in path {
        let items = items_under(&root, opener.as_ref());
        opener = match (select::named(items.iter().cloned(), name).into_iter().next(), opener) {
            (Some(item), _) => Some(item),
            (None, None) => return Ok(None),
            (None, Some(opener)) if items.is_empty() => {
                return Err(not_offered(&opener, "describes no items while it is closed"));
            }
            (None, Some(opener)) => {
                let (candidates, listing) = actor.finder().list(&items);
                let message = format!("{} has no item {}{listing}", opener.label(), quote_short(name, 60));
                let error = Error::new(Code::ElementNotFound, message, "host_menu with no path lists the commands.");
                return Err(error.with("candidates", candidates));
            }
        };
    }
    Ok(opener)
}

async fn run_by_request(actor: &Actor<'_>, item: Found) -> Result<(Found, Delivered)> {
    if let Some(dialog) = actor.obstacles().modal_window_over(item.window()).await? {
        let why = format!("is blocked by the modal dialog {}", dialog.label());
        return Err(not_actionable(&item, &why, "Answer or close that dialog first."));
    }
    if item.self_and_ancestors().any(|it| it.role.is_menu_item() && it.is(State::Disabled)) {
        return Err(not_actionable(&item, "is disabled", "Do what enables it first."));
    }
    if item.descendants().any(|it| it.role.is_menu_item()) {
        return Err(Error::invalid(format!("{} is a menu", item.label()), "End the path with one of its commands."));
    }
    let done = request::do_first_of(actor, &item, &[PRESSES, TOGGLES].concat()).await?;
    let delivered = done.ok_or_else(|| not_offered(&item, "has no action that presses it"))?;
    await_promised_dialog(actor, &item).await;
    Ok((item, delivered))
}
