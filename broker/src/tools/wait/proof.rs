//! What it takes to prove that something is not there: a complete look at the right place, in an app that still runs.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, Reach, Tree, absence, rows, select, untold};
use aquarium_engine::{observe::Search, time::Attempt};
use aquarium_protocols::{
    Code, Error, Result,
    error::json_name,
    role::Role,
    selector::Selector,
    tools::{
        ElementSource,
        flow::{Awaited, Waited},
    },
    window::{WindowInfo, WindowState},
};

use super::{Outcome, Waiting, done, partial};
use crate::{base::processes, session::apps::Apps};

/// Why an absence or a count is not proved, and what the caller can do about it.
pub(super) struct Doubt {
    pub reason: String,
    pub hint: &'static str,
}

impl<T: Into<String>> From<T> for Doubt {
    fn from(reason: T) -> Self {
        let hint = "Give window to look in one window alone, wait for the state hidden, give source pixels to go by \
            what is drawn, or look with agent_screenshot.";
        Self { reason: reason.into(), hint }
    }
}

impl Doubt {
    pub fn about_an_app(reason: String) -> Self {
        let hint = "See agent_list_apps. If the app is meant to end, wait for its window to be gone. To look in \
            another app, give window.";
        Self { reason, hint }
    }
}

/// Whether it can match only a window as a whole, which may well go with its app.
fn names_a_window(selector: &Selector) -> bool {
    matches!(&selector.0[..], [only] if matches!(only.role, Some(Role::Window | Role::Dialog)))
}

/// Where the pixels are read for something that no tree has now.
#[derive(Clone, Copy)]
pub(super) enum Among {
    AllWords,
    /// Where a toolkit tells none.
    Undescribed,
    /// The same, if a widget or a row tells nothing. That will do for what a tree has shown before.
    MuteParts,
}

impl Waiting<'_> {
    pub(super) fn note_seen(&self, node: &Found) {
        let mut seen_in = self.seen_in.borrow_mut();
        if seen_in.iter().all(|window| window.id != node.window().id) {
            seen_in.push(node.window().clone());
        }
    }

    pub(super) fn was_seen(&self) -> bool {
        !self.seen_in.borrow().is_empty()
    }

    pub(super) fn absent(&self, what: &str, doubt: Option<Doubt>) -> Outcome {
        let Some(Doubt { reason, hint }) = doubt else {
            let by = if self.look.pixels().source() == ElementSource::Pixels { ", going by pixels" } else { "" };
            return done(Waited::default(), format!("{what} is {}{by}", json_name(self.state)));
        };
        let error = Error::new(Code::Timeout, format!("{what} was not seen, but may still be there: {reason}"), hint);
        Ok(Attempt::NotYet(partial(error, &reason)))
    }

    /// With no window named, any app may be the one that is meant.
    fn doubt_from_failures(&self, only_crashes: bool) -> Option<Doubt> {
        let mut apps = self.apps.map(Apps::all).unwrap_or_default();
        apps.retain(|app| self.args.window.is_none() && (!only_crashes || app.has_crashed() || app.ending().is_none()));
        let failure = apps.iter().find_map(|app| Some(format!("{} (pid {}) {}", app.name(), app.pid, app.failure()?)));
        failure.map(Doubt::about_an_app).or_else(|| self.look.desktop().doubt().map(Doubt::from))
    }

    /// Whatever an app showed goes when the app ends, and that proves nothing.
    pub(super) fn doubt_about_apps(&self, has_a_window: bool) -> Option<Doubt> {
        let seen_in = self.seen_in.borrow();
        let ended = seen_in.iter().find(|window| window.pid.is_some_and(processes::is_ending));
        let reason = ended.map(|window| format!("the app of {} has ended", window.label()));
        let reason = reason.or((!has_a_window).then(|| "no window is open".into()));
        self.doubt_from_failures(false).or(reason.map(Doubt::about_an_app))
    }

    /// A window with no tree may show any words. One in the background is let off if they are known from a tree.
    pub(super) fn doubt_from_treeless(
        &self,
        treeless: &[WindowInfo],
        is_known_from_a_tree: bool,
        has_any_tree: bool,
    ) -> Option<Doubt> {
        let is_let_off = (is_known_from_a_tree || self.was_seen()) && has_any_tree;
        let may_show_it = |window: &&WindowInfo| {
            let is_out_of_sight = window.state == WindowState::Minimized && self.args.window.is_none() && has_any_tree;
            !is_out_of_sight && (!is_let_off || (window.focused && !self.was_seen()))
        };
        treeless.iter().find(may_show_it).map(|window| format!("{} has no accessibility tree", window.label()).into())
    }

    /// Pixels prove no absence, but they can disprove it. A tree may leave out any words, as a page does with `aria-hidden`.
    /// `has_it` takes a tree, and the words that its window draws.
    pub(super) async fn doubt_from_pixels(
        &self,
        trees: &[Rc<Tree>],
        among: Among,
        has_it: impl Fn(&Rc<Tree>, &Rc<Tree>) -> bool,
    ) -> Result<Option<Doubt>> {
        let pixels = self.look.pixels();
        for tree in trees.iter().filter(|tree| self.may_read_pixels && tree.window.state != WindowState::Minimized) {
            let words = match among {
                Among::AllWords => pixels.tree_if_legible(tree.window.id, Vec::new()).await?,
                _ if tree.is_browser() => None,
                Among::MuteParts if pixels.drawn_parts(tree).await.is_empty() => None,
                _ => pixels.words_beside(tree).await?,
            };
            match words {
                Some(words) if has_it(tree, &words) => {
                    return Ok(Some(format!("{} draws it, and does not describe it", tree.window.label()).into()));
                }
                Some(words) if words.has_gap(Gap::OutOfTime) => return Ok(Some(Gap::OutOfTime.reason().into())),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Why a selector may have more matches than a search has found. A selector that can never match is an error.
    pub(super) async fn doubt_about(&self, search: &Search, selector: &Selector) -> Result<Option<Doubt>> {
        let impossible: Vec<_> = search.trees.iter().filter_map(|it| absence::impossible_state(it, selector)).collect();
        if let Some((node, state)) = impossible.first().filter(|_| search.trees.len() == impossible.len()) {
            return Err(super::element::no_such_state(node, &json_name(state)));
        }
        let has_a_window = !(search.trees.is_empty() && search.treeless.is_empty());
        let about_apps = match search.skipped.first() {
            Some(window) => Some(format!("the app of {} is stopped", window.label()).into()),
            None if names_a_window(selector) => self.doubt_from_failures(true),
            None => self.doubt_about_apps(has_a_window),
        };
        if about_apps.is_some() {
            return Ok(about_apps);
        }
        for tree in &search.trees {
            // What is out of view is hidden in any case.
            let in_view = match self.state {
                Awaited::Hidden if !tree.is_from_pixels() => {
                    self.look.trees().read(tree.window.id, Reach::InView).await?
                }
                _ => None,
            };
            if let Some(reason) = absence::doubt(in_view.as_ref().unwrap_or(tree), selector) {
                return Ok(Some(reason.into()));
            }
        }
        // Only a tree has roles, and the agent can have a name from one.
        let refs = self.look.refs();
        let is_shown = |name: &String| refs.has_shown(name, &search.trees);
        let was_shown = selector.0.iter().flat_map(|step| &step.name).any(is_shown);
        // A row that was there, and no longer is, has been removed unless its list has scrolled.
        let was_in_place = rows::wanted_by(selector).is_some_and(|name| refs.has_shown_in_place(name, &search.trees));
        let is_unmet = self.state == Awaited::Gone && !was_in_place && !self.was_seen() && !selector.is_locator();
        if is_unmet && search.trees.iter().any(|tree| rows::may_be_unmade(tree, selector)) {
            return Ok(Some(Gap::FarRows.reason().into()));
        }
        let name = selector.0.last().and_then(|step| step.name.as_deref());
        let was_met = was_shown || self.was_seen() || !search.found.is_empty() || names_a_window(selector);
        // Pixels tell no role, so the name alone counts.
        let has_name = |tree: &Rc<Tree>, words: &Rc<Tree>| {
            select::named(words.all().skip(1), name.unwrap_or_default()).iter().any(|it| !untold::is_a_title(tree, it))
        };
        if name.is_some()
            && let Some(doubt) = self
                .doubt_from_pixels(&search.trees, if was_met { Among::MuteParts } else { Among::Undescribed }, has_name)
                .await?
        {
            return Ok(Some(doubt));
        }
        let is_an_element = !selector.fits_pixels() || was_shown;
        let is_known = is_an_element || self.was_seen() || !search.found.is_empty();
        let doubt = self.doubt_from_treeless(&search.treeless, is_an_element, !search.trees.is_empty());
        match &search.undescribed {
            _ if doubt.is_some() || is_known => Ok(doubt),
            Some(undescribed) => Ok(Some(undescribed.into())),
            None => {
                let words = selector.0.last().and_then(|step| step.by.as_ref()?.words());
                let has_it = |tree: &Rc<Tree>, drawn: &Rc<Tree>| {
                    let is_untold = |it: &Found| words.is_none_or(|words| !untold::is_told(tree, it, words));
                    select::select(drawn, selector).found.iter().any(is_untold)
                };
                self.doubt_from_pixels(&search.trees, Among::AllWords, has_it).await
            }
        }
    }
}
