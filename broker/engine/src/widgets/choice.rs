//! Choosing an option of a combo box or a list, by clicking it as a person would.

use std::rc::Rc;

use aquarium_elements::{
    Found, Presence, Reach, Tree,
    raw::RawRole,
    target::is_in_view,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short};

use super::{
    drawn_list::{pick_by_sight, read_by_sight},
    text::set_text,
    value::set_checked,
};
use crate::{
    Actor, Delivered,
    actions::{focus, keyboard::press_named, pointer::click_on, request, scroll},
    gate::Purpose,
    not_actionable,
    observe::{Outcome, read_back},
    ports::Request,
    time::{Attempt, Limit, durations::LIST_LAG},
};

const MAX_LISTED_OPTIONS: usize = 30;

fn is_option(node: &Found) -> bool {
    node.role.is_menu_item()
        || matches!(node.role, Role::Option | Role::ListItem | Role::Cell | Role::Tab | Role::TreeItem)
}

/// The option that has that name, or else the only one whose name is another spelling of it.
fn named(holder: &Found, options: &[Found], name: &str) -> Result<Found> {
    let best = options.iter().map(|option| is_named(option, name)).min().filter(|best| *best != Verdict::Different);
    let alike: Vec<&Found> = options.iter().filter(|option| Some(is_named(option, name)) == best).collect();
    let Some(first) = alike.first().filter(|first| alike.iter().all(|option| option.name == first.name)) else {
        return Err(no_such_option(holder, &options.iter().map(|it| it.name.clone()).collect::<Vec<_>>(), name));
    };
    // A row may be named after the one cell in it.
    Ok((*alike.iter().rfind(|option| first.contains(option)).unwrap_or(first)).clone())
}

fn is_named(option: &Found, name: &str) -> Verdict {
    verify(Asked::Option(name), &Held::Text(option.name.clone()))
}

fn shows(combo: &Found, name: &str) -> Verdict {
    verify(Asked::Option(name), &Held::Text(combo.value.clone().unwrap_or_default()))
}

pub(super) fn no_such_option(holder: &Found, names: &[String], name: &str) -> Error {
    let listed: Vec<String> = names.iter().take(MAX_LISTED_OPTIONS).map(|name| quote_short(name, 40)).collect();
    let message = format!("{} has no option {}", holder.label(), quote_short(name, 60));
    Error::new(Code::ElementNotFound, message, format!("Its options are: {}.", listed.join(", ")))
        .with("options", names)
}

/// How an option was found.
enum Picked {
    InTheTree(Delivered),
    BySight,
}

/// The options of a list that a page shows for a combo box, and that is no part of it. `combo` is from an earlier tree.
fn options_apart(combo: &Found, tree: &Rc<Tree>) -> Vec<Found> {
    let is_its_own = |option: &Found| match combo.is(State::Expanded) {
        true => option.visible.is_some(),
        // A list may open below the fold.
        false => combo.tree.find(&option.id).is_none() && (option.visible.is_some() || combo.tree.is_whole()),
    };
    let is_offered = |it: &Found| it.role == Role::Option && it.is_in_page() && is_its_own(it);
    let after = tree.find(&combo.id).filter(|_| combo.role == Role::Combobox && combo.is_in_page()).map(|it| it.index);
    let first = after.and_then(|after| tree.all().filter(is_offered).min_by_key(|it| (it.index < after, it.index)));
    let list = first.and_then(|first| first.ancestors().find(|it| it.role == Role::Listbox));
    list.iter().flat_map(Found::descendants).filter(|it| it.role == Role::Option).collect()
}

pub(super) async fn choose_radio(actor: &Actor<'_>, group: Found, name: &str) -> Result<(Found, Delivered)> {
    let (group, _) = actor.elements().with_all_inside(group).await?;
    let radios: Vec<Found> = group.descendants().filter(|it| it.role == Role::Radio).collect();
    let (radio, _) = set_checked(actor, named(&group, &radios, name)?, true).await?;
    let delivered = Delivered::of(is_named(&radio, name));
    Ok((radio, delivered))
}

/// Text in the field is not yet a choice. In a page it is verified only once the option has been taken.
async fn type_and_pick(actor: &Actor<'_>, combo: Found, entry: Found, name: &str) -> Result<(Found, Delivered)> {
    let (typed, verified) = set_text(actor, entry, name).await?;
    if combo.profile.acting.combos_need_enter && combo.window().parent.is_none() {
        press_named(actor, "Enter", &format!("set {}", combo.label()), Purpose::Main).await?;
        return read_back(actor, &combo, async |now| actor.elements().holds(now, Asked::Text(name)).await).await;
    }
    if !combo.is_in_page() || name.is_empty() {
        return Ok((typed, verified));
    }
    let attempt = async || {
        actor.pages().sync_if_redrawn(combo.window()).await?;
        let mut shown = options_of(actor, &combo).await?;
        shown.retain(|it| it.is_in_page() && it.presence != Presence::InClosedMenu);
        Ok(named(&combo, &shown, name).ok().into())
    };
    let Attempt::Done(option) = actor.clock().retry(Limit::lag(LIST_LAG, combo.window()), attempt).await? else {
        return Ok((typed, Delivered::of(Verdict::Unknown)));
    };
    click_on(actor, &option, Purpose::Main).await?;
    let is_taken =
        |now: &Found| now.tree.find(&option.id).is_none_or(|it| it.visible.is_none() || it.is(State::Selected));
    let (now, _) = read_back(actor, &typed, async |now| Ok(is_taken(now))).await?;
    // A field that takes several choices shows them beside it, and is empty again.
    let verdict = actor.elements().holds(&now, Asked::Option(name)).await?;
    Ok((now, Delivered::of(verdict)))
}

async fn options_of(actor: &Actor<'_>, holder: &Found) -> Result<Vec<Found>> {
    let tree = actor.trees().read(holder.window().id, Reach::Everything).await?;
    Ok(tree.map(|tree| options_in(&tree, holder)).unwrap_or_default())
}

/// An element's own options, or else those of the popup that it has opened.
fn options_in(tree: &Rc<Tree>, holder: &Found) -> Vec<Found> {
    let own: Vec<Found> = tree.find(&holder.id).iter().flat_map(Found::descendants).filter(is_option).collect();
    let is_in_open_list = |node: &Found| {
        (node.popup.is_some() && node.popup != holder.popup)
            || node.is_in_drawn_list()
            || node.ancestors().any(|it| it.role == Role::Combobox && it.bounds.is_none())
    };
    let opened: Vec<Found> = tree.all().filter(|node| is_option(node) && is_in_open_list(node)).collect();
    if own.is_empty() && opened.is_empty() {
        return options_apart(holder, tree);
    }
    let mut shown = own.iter().filter(|node| node.visible.is_some()).peekable();
    let own_are_in_the_list = shown.peek().is_some() && shown.all(|node| node.popup != holder.popup);
    if own_are_in_the_list || opened.iter().all(|node| node.visible.is_none()) { own } else { opened }
}

pub(super) async fn choose(actor: &Actor<'_>, holder: Found, name: &str) -> Result<(Found, Delivered)> {
    // What is new once the list is open can be told only from a whole tree.
    let whole = actor.trees().read(holder.window().id, Reach::Everything).await?;
    let holder = whole.as_ref().and_then(|tree| tree.find(&holder.id)).filter(Found::is_in_page).unwrap_or(holder);
    let options = whole.map(|tree| options_in(&tree, &holder)).unwrap_or_default();
    if holder.role != Role::Combobox {
        let option = named(&holder, &options, name)?;
        // In a list that takes several, a click would take the selection off again.
        if !options.iter().all(|it| it.is(State::Selected) == (it.is_or_contains(&option) || option.contains(it))) {
            click_on(actor, &option, Purpose::Main).await?;
        }
        let (now, _) = read_back(actor, &option, async |now| Ok(now.is(State::Selected))).await?;
        let delivered = Delivered::of(is_named(&now, name));
        return Ok((now, delivered));
    }
    let entry = holder.self_and_descendants().find(|node| node.is_editable() && node.has_text);
    // Typing an option's words does not tell a toolkit's app that it is chosen.
    let is_offered = |it: &Found| it.presence == Presence::InClosedMenu && it.name == name && !it.is_of_browser();
    if let Some(entry) = entry.clone().filter(|_| !options.iter().any(is_offered) || !actor.desktop().takes_input()) {
        return type_and_pick(actor, holder, entry, name).await;
    }
    // An option that shows before the list is open is only the current choice.
    let is_listed = options.iter().any(|option| option.presence == Presence::InClosedMenu);
    let known = if is_listed { Some(named(&holder, &options, name)?) } else { None };
    let wanted = known.as_ref().map_or(name, |option| &option.name);
    let is_chosen = shows(&holder, wanted) == Verdict::Equal;
    if !is_chosen && !actor.desktop().takes_input() {
        pick_by_request(actor, &holder, known.as_ref()).await?;
    } else if !is_chosen {
        if let Some(option) = &known {
            request::authorize(actor, option, Request::Choose, format!("click {}", option.label())).await?;
        }
        let chosen = open_and_pick(actor, &holder, wanted, entry.as_ref()).await;
        actor.aside(close_list(actor, &holder)).await?;
        let Picked::InTheTree(received) = chosen? else {
            return read_by_sight(actor, actor.finder().reread(&holder).await?.unwrap_or(holder), name).await;
        };
        // A toolkit may describe the choice only while the list is open.
        let is_mute = |it: &Found| it.value.as_deref().is_none_or(str::is_empty) && it.descendants().next().is_none();
        if let Some(now) = actor.finder().reread(&holder).await?.filter(|now| is_mute(&holder) && is_mute(now)) {
            return if now.profile.reading.has_made_up_combos {
                read_from_list(actor, now, name).await
            } else {
                Ok((now, received))
            };
        }
    }
    // Two options may both be other spellings of the name, so the one that was picked has to show.
    let is_another = |now: &Found| options.iter().any(|it| it.name != wanted && now.value.as_ref() == Some(&it.name));
    let judge =
        async |now: &Found| Ok(if is_listed && is_another(now) { Verdict::Different } else { shows(now, name) });
    read_back(actor, &holder, judge).await
}

/// Opens the list again, to see which option is selected.
async fn read_from_list(actor: &Actor<'_>, combo: Found, name: &str) -> Result<(Found, Delivered)> {
    actor.aside(click_on(actor, &combo, Purpose::Preparation)).await?;
    let chosen = options_of(actor, &combo).await?.into_iter().find(|option| option.is(State::Selected));
    actor.aside(close_list(actor, &combo)).await?;
    let Some(chosen) = chosen else { return Ok((combo, Delivered::of(Verdict::Unknown))) };
    let node = combo.with_value(chosen.name.clone());
    Outcome { verdict: shows(&node, name), node }.concluded(actor)
}

async fn open_and_pick(actor: &Actor<'_>, combo: &Found, name: &str, entry: Option<&Found>) -> Result<Picked> {
    let is_open_in_page = combo.is_in_page() && combo.is(State::Expanded);
    if !is_open_in_page && combo.window().popups.iter().all(|popup| Some(popup.bounds) == combo.popup) {
        if let Some(entry) = entry {
            // A click would go to the field.
            focus::give(actor, entry).await?;
            press_named(actor, "alt+Down", "open the list", Purpose::Preparation).await?;
        } else {
            click_on(actor, combo, Purpose::Preparation).await?;
        }
    }
    let (is_browser, mut has_met_options) = (combo.is_of_browser(), false);
    let is_listed = |it: &Found| match it.presence {
        Presence::InView => it.popup != combo.popup || is_browser || it.is_in_drawn_list(),
        Presence::ScrolledAway => it.is_in_page() && it.raw_role != RawRole::MenuItem,
        Presence::InClosedMenu => false,
    };
    let attempt = async || {
        let options = options_of(actor, combo).await?;
        let is_shown = options.iter().any(is_listed);
        let is_open = options.first().is_some_and(|it| !it.window().popups.is_empty());
        if !(is_shown || (is_open && combo.profile.acting.picks_by_keys)) {
            return Ok(Attempt::NotYet(has_met_options));
        }
        let option = match named(combo, &options, name) {
            Err(_) if Box::pin(scrolls_to_option(actor, &options, name)).await? => return Ok(Attempt::NotYet(true)),
            option => option?,
        };
        // A browser does not scroll its own list on request. Chromium misplaces the options of one that has scrolled, or
        // that runs from right to left.
        let is_misplaced =
            options.iter().any(|it| !is_in_view(it)) || (option.popup.is_none() && !option.is_in_drawn_list());
        let is_out_of_reach = is_misplaced && is_browser && option.raw_role == RawRole::MenuItem;
        if !is_shown || is_out_of_reach {
            return pick_by_keys(actor, combo, &options, &option).await.map(Attempt::Done);
        }
        has_met_options = true;
        match click_on(actor, &option, Purpose::Main).await {
            // A list that is still opening may make its options anew.
            Err(gone) if gone.code == Code::ElementNotFound => Ok(Attempt::NotYet(has_met_options)),
            clicked => clicked.map(Attempt::Done),
        }
    };
    let for_options = Limit::after(LIST_LAG);
    let limit = |has_met_options: &bool| if *has_met_options { Limit::Deadline } else { for_options.clone() };
    match actor.clock().retry_by(limit, attempt).await? {
        Attempt::Done(delivered) => return Ok(Picked::InTheTree(delivered)),
        Attempt::NotYet(true) => return Err(not_actionable(combo, "keeps making its options anew", "Try again.")),
        Attempt::NotYet(false) => {}
    }
    let popups = actor.desktop().window(combo.window().id).await?.map(|now| now.popups).unwrap_or_default();
    if let Some(list) = popups.last().filter(|popup| Some(popup.bounds) != combo.popup) {
        return pick_by_sight(actor, combo, list.bounds, name).await.map(|()| Picked::BySight);
    }
    let message = format!("the app does not describe the options of {}", combo.label());
    Err(Error::new(Code::ActionNotSupported, message, "Click it, take a screenshot, and click the option by x and y."))
}

/// An open list may make only the options near those in view.
async fn scrolls_to_option(actor: &Actor<'_>, options: &[Found], name: &str) -> Result<bool> {
    let has_it = |tree: &Rc<Tree>| tree.all().any(|it| is_option(&it) && is_named(&it, name) != Verdict::Different);
    let Some(first) = options.first().filter(|first| !has_it(&first.tree)) else { return Ok(false) };
    scroll::search_lists(actor, &first.tree, name, true, &has_it).await.inspect(|_| actor.clock().retry_at_once())
}

/// For a seat that takes no input. `option` is absent if the combo box does not describe its closed list.
async fn pick_by_request(actor: &Actor<'_>, combo: &Found, option: Option<&Found>) -> Result<()> {
    // In Qt, an option's action only selects it in the list, and the combo box does not follow.
    if let Some(option) = option.filter(|it| !it.profile.acting.toggle_selects) {
        if option.is(State::Disabled) {
            return Err(not_actionable(option, "is disabled", "Choose another."));
        }
        if request::do_first_of(actor, option, &["select", "click"]).await?.is_some() {
            return Ok(());
        }
    }
    let why = "can be set only in its open list, which would take the person's pointer and keyboard";
    Err(request::not_offered(combo, why))
}

async fn pick_by_keys(actor: &Actor<'_>, combo: &Found, options: &[Found], option: &Found) -> Result<Delivered> {
    let place = options.iter().filter(|it| !it.is(State::Disabled)).take_while(|it| it.index != option.index);
    let keys = format!("Home {}Enter", "Down ".repeat(place.count()));
    press_named(actor, &keys, &format!("set {}", combo.label()), Purpose::Main).await
}

async fn close_list(actor: &Actor<'_>, combo: &Found) -> Result<()> {
    let Some(window) = actor.desktop().window(combo.window().id).await? else { return Ok(()) };
    let is_open = |tree: Rc<Tree>| {
        let says_so = tree.find(&combo.id).is_some_and(|now| now.is_in_page() && now.is(State::Expanded));
        says_so || tree.has_open_menu() || !options_apart(combo, &tree).is_empty()
    };
    let is_drawn_open =
        combo.popup.is_none() && actor.trees().read(window.id, Reach::InView).await?.is_some_and(is_open);
    if is_drawn_open || window.popups.iter().any(|popup| Some(popup.bounds) != combo.popup) {
        press_named(actor, "Escape", "close the list", Purpose::Preparation).await?;
    }
    Ok(())
}
