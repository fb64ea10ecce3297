//! An element's own actions, by the names that callers give them.

use aquarium_elements::{
    Found,
    target::{PRESSES, TOGGLES, has_tick_box},
};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short};

use super::value::set_checked;
use crate::{
    Actor, Delivered,
    actions::{focus, keyboard::press_named, pointer::click_opener, request, scroll, unobstructed},
    gate::Purpose,
    observe::{Target, read_back},
};

const EXPANDS: &[&str] = &["expand or contract", "expand", "collapse", "toggle"];

fn not_offered(node: &Found, action: &str) -> Error {
    let offered: Vec<&str> =
        ["focus", "scroll_to"].into_iter().chain(node.actions.iter().map(String::as_str)).collect();
    let message = format!("{} has no action {}", node.label(), quote_short(action, 40));
    Error::new(Code::ActionNotSupported, message, format!("It has: {}.", offered.join(", ")))
}

pub async fn perform(actor: &Actor<'_>, target: &Target<'_>, action: &str) -> Result<(Found, Delivered)> {
    match action {
        "focus" => focus::focus(actor, target).await,
        "scroll_to" => scroll::scroll_to(actor, target).await,
        "expand" | "collapse" => expand(actor, unobstructed(actor, target).await?, action == "expand").await,
        "toggle" => toggle(actor, unobstructed(actor, target).await?).await,
        _ => {
            let node = unobstructed(actor, target).await?;
            let synonyms = if PRESSES.contains(&action) { PRESSES } else { &[] };
            let done = request::do_first_of(actor, &node, &[&[action], synonyms].concat()).await?;
            let delivered = done.ok_or_else(|| not_offered(&node, action))?;
            Ok((actor.finder().reread(&node).await.ok().flatten().unwrap_or(node), delivered))
        }
    }
}

async fn toggle(actor: &Actor<'_>, node: Found) -> Result<(Found, Delivered)> {
    if node.is(State::Expanded) || node.is(State::Collapsed) {
        let open = node.is(State::Collapsed);
        return expand(actor, node, open).await;
    }
    if !node.role.is_checkable() && !node.is_toggle() && !has_tick_box(&node) {
        return Err(not_offered(&node, "toggle"));
    }
    let on = !node.is_on();
    match request::do_first_of(actor, &node, &[TOGGLES, PRESSES].concat()).await? {
        Some(_) => read_back(actor, &node, async |now| Ok(now.is_on() == on)).await,
        None => set_checked(actor, node, on).await,
    }
}

async fn expand(actor: &Actor<'_>, node: Found, open: bool) -> Result<(Found, Delivered)> {
    let has_list = node.opens_menu || node.role == Role::Combobox;
    if !(has_list || node.is(State::Expanded) || node.is(State::Collapsed)) {
        return Err(not_offered(&node, if open { "expand" } else { "collapse" }));
    }
    if node.is_open() != open {
        if has_list && !open {
            press_named(actor, "Escape", &format!("collapse {}", node.label()), Purpose::Main).await?;
        } else if has_list || request::do_first_of(actor, &node, &[EXPANDS, PRESSES].concat()).await?.is_none() {
            click_opener(actor, &node, Purpose::Main).await?;
        }
        if node.is_row() && actor.finder().reread(&node).await?.is_some_and(|now| now.is_open() != open) {
            focus::give(actor, &node).await?;
            let (key, verb) = if open { ("Right", "expand") } else { ("Left", "collapse") };
            press_named(actor, key, &format!("{verb} {}", node.label()), Purpose::Main).await?;
        }
    }
    let shows_its_list = |now: &Found| has_list && now.popup.is_none() && !now.window().popups.is_empty();
    read_back(actor, &node, async |now| Ok((now.is_open() || shows_its_list(now)) == open)).await
}
