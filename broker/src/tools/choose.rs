//! Choosing an option of a combo box or a list, by clicking it as a person would.

use std::time::Duration;

use aquarium_protocols::{
    Code, Error, Result,
    element::State,
    role::Role,
    selector::{Step, loose_name},
    text::quote_short,
};
use tokio::time::Instant;

use super::set_value::{did_not_take, read_back, set_text};
use crate::{
    a11y::{self, Found, Presence, Reach, select},
    action::{
        Watch,
        aim::Spot,
        keyboard::Typist,
        pointer::{self, Gesture},
        target::Wanted,
    },
    dispatch::Context,
};

const LIST_PATIENCE: Duration = Duration::from_millis(1500);

fn is_option(node: &Found) -> bool {
    node.role.is_menu_item()
        || matches!(node.role, Role::Option | Role::ListItem | Role::Cell | Role::Tab | Role::TreeItem)
}

fn named(options: &[Found], name: &str) -> Option<Found> {
    select::match_step(options.iter().cloned(), &Step { name: Some(name.into()), ..Step::default() })
        .found
        .into_iter()
        .next()
}

fn no_such_option(holder: &Found, name: &str, options: impl Iterator<Item = String>) -> Error {
    let options: Vec<String> = options.collect();
    let listed: Vec<String> = options.iter().take(30).map(|option| quote_short(option, 40)).collect();
    let message = format!("{} has no option {}", holder.label(), quote_short(name, 60));
    Error::new(Code::ElementNotFound, message, format!("Its options are: {}.", listed.join(", ")))
        .with("options", options)
}

/// Its own options, or else those of the popup that it has opened.
async fn options_of(context: &Context<'_>, holder: &Found) -> Result<Vec<Found>> {
    let Some(tree) = a11y::tree(context, holder.window().id, Reach::Everything).await? else { return Ok(Vec::new()) };
    let own: Vec<Found> = tree.find(&holder.object).iter().flat_map(Found::descendants).filter(is_option).collect();
    let is_in_open_list = |node: &Found| {
        (node.popup.is_some() && node.popup != holder.popup)
            || node.ancestors().any(|it| it.role == Role::Combobox && it.bounds.is_none())
    };
    let opened: Vec<Found> = tree.all().filter(|node| is_option(node) && is_in_open_list(node)).collect();
    let is_complete = own.iter().any(|node| node.visible.is_some() && node.popup != holder.popup)
        && own.iter().all(|node| node.visible.is_none() || node.popup != holder.popup);
    Ok(if is_complete || opened.iter().all(|node| node.visible.is_none()) { own } else { opened })
}

async fn click(context: &Context<'_>, node: &Found) -> Result<()> {
    pointer::click(context, &Spot::Element(Wanted::Again(node.clone())), &Gesture::click(), 1).await.map(drop)
}

pub async fn option(context: &Context<'_>, holder: Found, name: &str) -> Result<Found> {
    let options = options_of(context, &holder).await?;
    let known = named(&options, name);
    if holder.role != Role::Combobox {
        let option = known.ok_or_else(|| no_such_option(&holder, name, options.iter().map(|it| it.name.clone())))?;
        click(context, &option).await?;
        return read_back(context, option, async |now| Ok(now.is(State::Selected)))
            .await?
            .map_err(|now| did_not_take(context, &now));
    }
    let entry =
        std::iter::once(holder.clone()).chain(holder.descendants()).find(|node| node.is_editable() && node.has_text);
    if let Some(entry) = entry {
        return set_text(context, entry, name).await;
    }
    // An option that shows before the list is open is only the current choice.
    let options: Vec<Found> = options.into_iter().filter(|option| option.presence == Presence::InClosedMenu).collect();
    if known.is_none() && !options.is_empty() {
        return Err(no_such_option(&holder, name, options.iter().map(|it| it.name.clone())));
    }
    let wanted = known.map_or_else(|| name.to_owned(), |option| option.name.clone());
    let shows_it =
        async |now: &Found| Ok(now.value.as_deref().is_some_and(|value| loose_name(value) == loose_name(&wanted)));
    if !shows_it(&holder).await? {
        let chosen = open_and_pick(context, &holder, &wanted).await;
        close_list(context, &holder).await?;
        chosen?;
    }
    read_back(context, holder, shows_it).await?.map_err(|now| did_not_take(context, &now))
}

async fn open_and_pick(context: &Context<'_>, combo: &Found, name: &str) -> Result<()> {
    if combo.window().popups.iter().all(|popup| Some(popup.bounds) == combo.popup) {
        click(context, combo).await?;
    }
    let (mut watch, patience) = (Watch::new(context), Instant::now() + LIST_PATIENCE);
    loop {
        let options = options_of(context, combo).await?;
        if options.iter().any(|option| {
            option.presence == Presence::InView && (option.popup != combo.popup || option.tree.toolkit().is_browser())
        }) {
            let option = named(&options, name)
                .ok_or_else(|| no_such_option(combo, name, options.iter().map(|it| it.name.clone())))?;
            if option.visible.is_some() || !option.tree.toolkit().is_browser() {
                return click(context, &option).await;
            }
            // A browser does not scroll its own list on request.
            let place =
                options.iter().filter(|it| !it.is(State::Disabled)).take_while(|it| it.index != option.index).count();
            let mut typist = Typist::new(context, format!("set {}", combo.label()));
            typist.press_named(&format!("Home {}Enter", "Down ".repeat(place))).await?;
            return typist.finish().await;
        }
        if !watch.next_before(patience).await {
            let message = format!("the app does not describe the options of {}", combo.label());
            return Err(Error::new(
                Code::ActionNotSupported,
                message,
                "Click it, take a screenshot, and click the option by x and y.",
            ));
        }
    }
}

async fn close_list(context: &Context<'_>, combo: &Found) -> Result<()> {
    let id = combo.window().id;
    let popups = context
        .session
        .desktop(move |desktop| desktop.window(id))
        .await?
        .map(|window| window.popups)
        .unwrap_or_default();
    let is_drawn_open =
        a11y::tree(context, id, Reach::InView).await?.is_some_and(|tree| combo.popup.is_none() && tree.has_open_menu());
    if !is_drawn_open && popups.iter().all(|popup| Some(popup.bounds) == combo.popup) {
        return Ok(());
    }
    let mut typist = Typist::new(context, "close the list");
    typist.press_named("Escape").await?;
    typist.finish().await
}
