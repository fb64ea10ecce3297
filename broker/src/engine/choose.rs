//! Choosing an option of a combo box or a list, by clicking it as a person would.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{
    Found, Presence, Reach, Tree, effect,
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short};
use tokio::time::Instant;

use super::{Delivered, Driver, read_back::Reading};
use crate::policy::Purpose;

/// How long after it has been opened a list may take to describe its options.
const LIST_LAG: Duration = Duration::from_millis(1500);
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
    let is_new = |option: &Found| combo.is(State::Expanded) || combo.tree.find(&option.id).is_none();
    let is_offered = |it: &Found| it.role == Role::Option && it.is_in_page() && it.visible.is_some() && is_new(it);
    let after = tree.find(&combo.id).filter(|_| combo.role == Role::Combobox && combo.is_in_page()).map(|it| it.index);
    let first = after.and_then(|after| tree.all().filter(is_offered).min_by_key(|it| (it.index < after, it.index)));
    let list = first.and_then(|first| first.ancestors().find(|it| it.role == Role::Listbox));
    list.iter().flat_map(Found::descendants).filter(|it| it.role == Role::Option).collect()
}

impl Driver<'_> {
    pub(super) async fn choose_radio(&self, group: Found, name: &str) -> Result<(Found, Delivered)> {
        let (group, _) = self.with_all_inside(group).await?;
        let radios: Vec<Found> = group.descendants().filter(|it| it.role == Role::Radio).collect();
        let (radio, _) = self.set_checked(named(&group, &radios, name)?, true).await?;
        let delivered = Delivered::of(is_named(&radio, name));
        Ok((radio, delivered))
    }

    /// Text in the field is not yet a choice. In a page it is verified only once the option has been taken.
    async fn type_and_pick(&self, combo: Found, entry: Found, name: &str) -> Result<(Found, Delivered)> {
        let (typed, verified) = self.set_text(entry, name).await?;
        if combo.profile.acting.combos_need_enter && combo.window().parent.is_none() {
            self.press_named("Enter", format!("set {}", combo.label()), Purpose::Main).await?;
            return self.read_back(&typed, async |now| self.holds_text(now, Asked::Text(name)).await).await;
        }
        if !combo.is_in_page() || name.is_empty() {
            return Ok((typed, verified));
        }
        let (mut watch, usually_by) = (self.watch(), Instant::now() + LIST_LAG);
        let option = loop {
            let mut shown = self.options_of(&combo).await?;
            shown.retain(|it| it.is_in_page() && it.presence != Presence::InClosedMenu);
            if let Ok(option) = named(&combo, &shown, name) {
                break option;
            }
            if !watch.next_while_lagging(usually_by, combo.window()).await {
                return Ok((typed, Delivered::RECEIVED));
            }
            self.catch_up(combo.window()).await;
        };
        self.click_on(&option, Purpose::Main).await?;
        let is_taken =
            |now: &Found| now.tree.find(&option.id).is_none_or(|it| it.visible.is_none() || it.is(State::Selected));
        let (now, _) = self.read_back(&typed, async |now| Ok(is_taken(now))).await?;
        // A field that takes several choices shows them beside it, and is empty again.
        let verdict = self.holds_text(&now, Asked::Option(name)).await?;
        Ok((now, Delivered::of(verdict)))
    }

    /// Its own options, or else those of the popup that it has opened.
    async fn options_of(&self, holder: &Found) -> Result<Vec<Found>> {
        let Some(tree) = self.tree(holder.window().id, Reach::Everything).await? else { return Ok(Vec::new()) };
        let own: Vec<Found> = tree.find(&holder.id).iter().flat_map(Found::descendants).filter(is_option).collect();
        let is_in_open_list = |node: &Found| {
            (node.popup.is_some() && node.popup != holder.popup)
                || node.is_in_drawn_list()
                || node.ancestors().any(|it| it.role == Role::Combobox && it.bounds.is_none())
        };
        let mut opened: Vec<Found> = tree.all().filter(|node| is_option(node) && is_in_open_list(node)).collect();
        if own.is_empty() && opened.is_empty() {
            opened = options_apart(holder, &tree);
        }
        let mut shown = own.iter().filter(|node| node.visible.is_some()).peekable();
        let own_are_in_the_list = shown.peek().is_some() && shown.all(|node| node.popup != holder.popup);
        Ok(if own_are_in_the_list || opened.iter().all(|node| node.visible.is_none()) { own } else { opened })
    }

    pub(super) async fn choose(&self, holder: Found, name: &str) -> Result<(Found, Delivered)> {
        let options = self.options_of(&holder).await?;
        if holder.role != Role::Combobox {
            let option = named(&holder, &options, name)?;
            self.click_on(&option, Purpose::Main).await?;
            let (now, _) = self.read_back(&option, async |now| Ok(now.is(State::Selected))).await?;
            let delivered = Delivered::of(is_named(&now, name));
            return Ok((now, delivered));
        }
        let entry = holder.self_and_descendants().find(|node| node.is_editable() && node.has_text);
        if let Some(entry) = entry {
            return self.type_and_pick(holder, entry, name).await;
        }
        // An option that shows before the list is open is only the current choice.
        let is_listed = options.iter().any(|option| option.presence == Presence::InClosedMenu);
        let known = if is_listed { Some(named(&holder, &options, name)?) } else { None };
        let wanted = known.as_ref().map_or(name, |option| &option.name);
        let is_chosen = shows(&holder, wanted) == Verdict::Equal;
        if !is_chosen && self.is_on_host() {
            self.choose_by_action(&holder, known.as_ref()).await?;
        } else if !is_chosen {
            if let Some(option) = &known {
                let description = format!("click {}", option.label());
                self.foresee(&self.piece(
                    description,
                    &effect::activated(option),
                    Purpose::Main,
                    Some(holder.window()),
                ))
                .await?;
            }
            let chosen = self.open_and_pick(&holder, wanted).await;
            self.keeping_target(self.close_list(&holder)).await?;
            let Picked::InTheTree(received) = chosen? else {
                return self.read_by_sight(self.reread(&holder).await?.unwrap_or(holder), name).await;
            };
            // A toolkit may describe the choice only while the list is open.
            let is_mute =
                |it: &Found| it.value.as_deref().is_none_or(str::is_empty) && it.descendants().next().is_none();
            if let Some(now) = self.reread(&holder).await?.filter(|now| is_mute(&holder) && is_mute(now)) {
                return if now.profile.reading.has_made_up_combos {
                    self.read_from_list(now, name).await
                } else {
                    Ok((now, received))
                };
            }
        }
        // Two options may both be other spellings of the name, so the one that was picked has to show.
        let is_another =
            |now: &Found| options.iter().any(|it| it.name != wanted && now.value.as_ref() == Some(&it.name));
        let judge =
            async |now: &Found| Ok(if is_listed && is_another(now) { Verdict::Different } else { shows(now, name) });
        self.read_back(&holder, judge).await
    }

    /// Opens the list again, to see which option is selected.
    async fn read_from_list(&self, combo: Found, name: &str) -> Result<(Found, Delivered)> {
        self.keeping_target(self.click_on(&combo, Purpose::Preparation)).await?;
        let chosen = self.options_of(&combo).await?.into_iter().find(|option| option.is(State::Selected));
        self.keeping_target(self.close_list(&combo)).await?;
        let Some(chosen) = chosen else { return Ok((combo, Delivered::RECEIVED)) };
        let node = combo.with_value(chosen.name.clone());
        self.concluded(Reading { verdict: shows(&node, name), node })
    }

    async fn open_and_pick(&self, combo: &Found, name: &str) -> Result<Picked> {
        let is_open_in_page = combo.is_in_page() && combo.is(State::Expanded);
        if !is_open_in_page && combo.window().popups.iter().all(|popup| Some(popup.bounds) == combo.popup) {
            self.click_on(combo, Purpose::Preparation).await?;
        }
        let (mut watch, usually_by) = (self.watch(), Instant::now() + LIST_LAG);
        let is_browser = combo.is_of_browser();
        loop {
            let options = self.options_of(combo).await?;
            if options.iter().any(|it| {
                it.presence == Presence::InView && (it.popup != combo.popup || is_browser || it.is_in_drawn_list())
            }) {
                let option = named(combo, &options, name)?;
                if option.visible.is_some() || !is_browser || !options_apart(combo, &option.tree).is_empty() {
                    match self.click_on(&option, Purpose::Main).await {
                        // A list that is still opening may make its options anew.
                        Err(gone) if gone.code == Code::ElementNotFound && watch.next().await => continue,
                        clicked => return clicked.map(Picked::InTheTree),
                    }
                }
                // A browser does not scroll its own list on request.
                return self.pick_by_keys(combo, &options, &option).await.map(Picked::InTheTree);
            }
            if combo.profile.acting.picks_by_keys && options.first().is_some_and(|it| !it.window().popups.is_empty()) {
                return self.pick_by_keys(combo, &options, &named(combo, &options, name)?).await.map(Picked::InTheTree);
            }
            if !watch.next_before(usually_by).await {
                let popups = self.window(combo.window().id).await?.map(|now| now.popups).unwrap_or_default();
                if let Some(list) = popups.last().filter(|popup| Some(popup.bounds) != combo.popup) {
                    return self.pick_by_sight(combo, list.bounds, name).await.map(|()| Picked::BySight);
                }
                let message = format!("the app does not describe the options of {}", combo.label());
                let hint = "Click it, take a screenshot, and click the option by x and y.";
                return Err(Error::new(Code::ActionNotSupported, message, hint));
            }
        }
    }

    async fn pick_by_keys(&self, combo: &Found, options: &[Found], option: &Found) -> Result<Delivered> {
        let place = options.iter().filter(|it| !it.is(State::Disabled)).take_while(|it| it.index != option.index);
        let keys = format!("Home {}Enter", "Down ".repeat(place.count()));
        self.press_named(&keys, format!("set {}", combo.label()), Purpose::Main).await
    }

    async fn close_list(&self, combo: &Found) -> Result<()> {
        let Some(window) = self.window(combo.window().id).await? else { return Ok(()) };
        let is_open = |tree: Rc<Tree>| tree.has_open_menu() || !options_apart(combo, &tree).is_empty();
        let is_drawn_open = combo.popup.is_none() && self.tree(window.id, Reach::InView).await?.is_some_and(is_open);
        if is_drawn_open || window.popups.iter().any(|popup| Some(popup.bounds) != combo.popup) {
            self.press_named("Escape", "close the list".into(), Purpose::Preparation).await?;
        }
        Ok(())
    }
}
