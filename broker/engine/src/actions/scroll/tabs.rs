//! Finding a tab that its bar has no room for, and what is on another tab of a dialog. An app describes neither.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, Reach, Tree, select};
use aquarium_protocols::{
    Code, Error, Rect, Result,
    element::State,
    role::Role,
    selector::{Selector, Step},
};

use crate::{Actor, actions::pointer, gate::Purpose};

const MAX_TABS: usize = 100;

fn current(bar: &Found) -> Option<String> {
    bar.descendants().find(|it| it.role == Role::Tab && it.is(State::Selected)).map(|it| it.name.clone())
}

/// Clicks one arrow until `is_enough`, or until the tab stays the same.
async fn step(actor: &Actor<'_>, bar: &Found, is_back: bool, is_enough: impl Fn(&Found) -> bool) -> Result<bool> {
    let mut last = None;
    for _ in 0..MAX_TABS {
        let tree = actor.trees().read(bar.window().id, Reach::Everything).await?;
        let Some(now) = tree.and_then(|tree| tree.find(&bar.id)) else { break };
        if is_enough(&now) {
            return Ok(true);
        }
        let mut arrows = now.descendants().filter(|it| it.role == Role::Button && it.parent == Some(now.index));
        let arrow = if is_back { arrows.next() } else { arrows.last() };
        let Some(arrow) =
            arrow.filter(|it| !it.is(State::Disabled) && last.replace(current(&now)) != Some(current(&now)))
        else {
            break;
        };
        actor.aside(Box::pin(pointer::click_on(actor, &arrow, Purpose::Preparation))).await?;
    }
    Ok(false)
}

/// The arrows go from tab to tab, so the first one is selected again unless there is a match. Says whether there is.
pub(super) async fn search(actor: &Actor<'_>, tree: &Rc<Tree>, has_match: &dyn Fn(&Rc<Tree>) -> bool) -> Result<bool> {
    let is_untried = |it: &Found| {
        it.role == Role::TabList && it.gap == Some(Gap::FarRows) && actor.tables().is_first_search_of(&it.id, 0)
    };
    for bar in tree.all().filter(is_untried) {
        for is_back in [false, true] {
            if step(actor, &bar, is_back, |now| has_match(&now.tree)).await? {
                return Ok(true);
            }
        }
        step(actor, &bar, false, |now| current(now) == current(&bar)).await?;
    }
    Ok(false)
}

/// The name of the tab, if that is all that a selector asks for.
fn tab_name(selector: &Selector) -> Option<&str> {
    match &selector.0[..] {
        [Step { role: Some(Role::Tab), name, index: None, .. }] => name.as_deref(),
        _ => None,
    }
}

/// The words, among those read from pixels, that may be the tab which a selector names.
pub(super) fn drawn_in(words: &Rc<Tree>, selector: &Selector) -> Vec<Found> {
    match tab_name(selector) {
        Some(name) if words.is_from_pixels() => select::named(words.all().skip(1), name),
        _ => Vec::new(),
    }
}

/// Qt Quick 6.8 never describes a tab that did not fit at first, even once it shows.
pub(super) async fn only_drawn(actor: &Actor<'_>, tree: &Rc<Tree>, selector: &Selector) -> Result<Option<Found>> {
    let is_cut = |it: &Found| {
        it.role == Role::TabList && it.gap == Some(Gap::FarRows) && it.profile.placement.row_cache.is_some()
    };
    let bars: Vec<Rect> = tree.all().filter(is_cut).filter_map(|it| it.visible).collect();
    if bars.is_empty() || tab_name(selector).is_none() {
        return Ok(None);
    }
    let words = actor.pixels().tree_if_legible(tree.window.id, Vec::new()).await?;
    let mut tabs: Vec<Found> = words.iter().flat_map(|words| drawn_in(words, selector)).collect();
    tabs.retain(|tab| tab.bounds.is_some_and(|it| bars.iter().any(|bar| bar.contains(it.centre()))));
    Ok(tabs.pop().filter(|_| tabs.is_empty()))
}

/// Qt says so only by naming the bar after it.
fn is_current(tab: &Found) -> bool {
    tab.is(State::Selected)
        || tab.ancestors().next().is_some_and(|bar| bar.role == Role::TabList && bar.name == tab.name)
}

/// The tabs of the dialog in front. Those of two rows count as one set, and those on a page do not count.
fn tabs_of_dialog(tree: &Rc<Tree>) -> Vec<Found> {
    // A page may forget what has been entered on a tab that is left.
    let dialog = tree.all().rfind(|it| it.role == Role::Dialog && it.visible.is_some()).filter(|it| !it.is_in_page());
    let is_outer =
        |it: &Found| it.role == Role::Tab && it.ancestors().all(|it| !matches!(it.role, Role::Tab | Role::TabPanel));
    dialog
        .iter()
        .flat_map(Found::descendants)
        .filter(|it| is_outer(it) && !it.name.is_empty() && !it.is(State::Disabled))
        .collect()
}

/// By its name, since an app may make its tabs anew at each change. Returns all that the window then has.
async fn show(actor: &Actor<'_>, tree: &Rc<Tree>, name: &str) -> Result<Option<Rc<Tree>>> {
    let now = actor.trees().read(tree.window.id, Reach::InView).await?;
    if let Some(tab) = now.iter().flat_map(tabs_of_dialog).find(|it| it.name == name && !is_current(it)) {
        actor.aside(Box::pin(pointer::click_on(actor, &tab, Purpose::Preparation))).await?;
    }
    actor.trees().read(tree.window.id, Reach::Everything).await
}

/// Looks at each tab, and leaves in front the one that has a match, or else the one that was. Says whether there is one.
pub(super) async fn search_pages(actor: &Actor<'_>, tree: &Rc<Tree>, selector: &Selector) -> Result<bool> {
    let tabs = tabs_of_dialog(tree);
    let Some(first) = tabs.iter().find(|it| is_current(it)) else { return Ok(false) };
    let is_free = tree.window.focused && actor.obstacles().of(first, true).await?.is_none();
    if !is_free || !actor.tables().is_first_search_of(&tree.root().id, 0) {
        return Ok(false);
    }
    // A step may name the tab.
    let is_named =
        |tab: &&Found| selector.0.iter().any(|it| it.role == Some(Role::Tab) && it.name.as_ref() == Some(&tab.name));
    let named: Vec<&Found> = tabs.iter().filter(is_named).collect();
    let mut having = Vec::new();
    for tab in if named.is_empty() { tabs.iter().filter(|it| it.index != first.index).collect() } else { named } {
        let page = show(actor, tree, &tab.name).await?;
        having.extend(page.filter(|it| !select::select(it, selector).found.is_empty()).map(|_| tab));
    }
    show(actor, tree, &(if let [only] = having[..] { only } else { first }).name).await?;
    if having.len() > 1 {
        let message =
            format!("{selector} is on each of {}", having.iter().map(|it| it.label()).collect::<Vec<_>>().join(", "));
        return Err(Error::new(Code::AmbiguousTarget, message, "Click the tab that you mean first."));
    }
    Ok(!having.is_empty())
}
