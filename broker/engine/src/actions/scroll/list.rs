//! Finding what an app describes only once it is scrolled to: a row that is not made yet, or a page's frame.

use std::{cmp::Ordering, collections::HashMap, rc::Rc};

use aquarium_elements::{
    Found, Gap, NodeId, Reach, Tree, cover, locate,
    rows::{self, Kind},
    select,
    target::is_in_view,
    view::{View, views_of},
};
use aquarium_protocols::{Delivery, Rect, Result, role::Role, window::WindowInfo};

use super::{bar, reveal, tabs, wheel};
use crate::{
    Actor, not_actionable,
    observe::{Extent, Target},
    time::{Attempt, Stage, durations::TREE_LAG},
};

const MAX_MOVES: usize = 40;
const MAX_RETURNS: usize = 3;
/// How much of what a list describes is scrolled past in one step.
const STRIDE: f64 = 0.7;
/// About how far a notch of the wheel goes, in logical pixels.
const NOTCH: f64 = 100.0;

/// One try at the element that a target means, for a call that may scroll.
pub(in crate::actions) async fn resolve(actor: &Actor<'_>, target: &Target<'_>) -> Result<Attempt<Found>> {
    let finder = actor.finder();
    let Target::Selector(selector, window) = target else { return finder.resolve(target).await };
    let mut search = finder.search(selector, *window, Extent::Nearest).await?;
    let has_match = |tree: &Rc<Tree>| {
        !select::select(tree, selector).found.is_empty() || !tabs::drawn_in(tree, selector).is_empty()
    };
    let is_a_row = rows::names_a_row(selector);
    let is_a_tab = selector.0.last().is_some_and(|step| step.role == Some(Role::Tab)) && actor.desktop().takes_input();
    // What is missing may only be about to show.
    let may_turn_pages = !is_a_tab && actor.desktop().takes_input() && actor.budget().spent() > TREE_LAG;
    let mut trees = if search.found.is_empty() { search.trees.clone() } else { Vec::new() };
    // A match behind a modal dialog is less likely to be meant than one on another of its tabs.
    if let Some(behind) = search.found.first().filter(|it| may_turn_pages && !it.window().focused)
        && let Some(dialog) = actor.obstacles().modal_window_over(behind.window()).await?
    {
        trees.extend(search.trees.iter().find(|it| it.window.id == dialog.id).cloned());
    }
    for tree in trees {
        if let Some(tab) = tabs::only_drawn(actor, &tree, selector).await? {
            return Ok(Attempt::Done(tab));
        }
        let has_changed = match rows::wanted_in(&tree, selector) {
            Some(name) if Box::pin(search_lists(actor, &tree, name, is_a_row, &has_match)).await? => true,
            _ if is_a_tab && Box::pin(tabs::search(actor, &tree, &has_match)).await? => true,
            _ if may_turn_pages && Box::pin(tabs::search_pages(actor, &tree, selector)).await? => true,
            _ => Box::pin(show_a_frame(actor, &tree)).await?,
        };
        if has_changed {
            search = finder.search(selector, *window, Extent::Nearest).await?;
            actor.clock().retry_at_once();
            break;
        }
    }
    Ok(match finder.one_of(&search, selector)? {
        Attempt::Done(node) if select::is_matched_in_part(&node, selector) => {
            let why = "has those words among others, and does not say where they are";
            Attempt::NotYet(not_actionable(&node, why, "Give source pixels, or act by x and y."))
        }
        Attempt::Done(node) => Attempt::Done(locate::aim(&node, selector)),
        not_yet => not_yet,
    })
}

/// Scrolls to the first frame that has not been described, and has not been tried. Says whether there was one.
async fn show_a_frame(actor: &Actor<'_>, tree: &Rc<Tree>) -> Result<bool> {
    let is_untried = |it: &Found| it.gap == Some(Gap::UnseenFrame) && actor.tables().is_first_search_of(&it.id, 0);
    let Some(frame) = tree.all().find(is_untried) else { return Ok(false) };
    reveal(actor, &frame).await?;
    actor.budget().progress();
    Ok(true)
}

/// Scrolls the lists that may get a row called `name`, until `has_match`. Says whether anything was found.
pub(crate) async fn search_lists(
    actor: &Actor<'_>,
    tree: &Rc<Tree>,
    name: &str,
    is_a_row: bool,
    has_match: &dyn Fn(&Rc<Tree>) -> bool,
) -> Result<bool> {
    for kind in rows::lists_to_search(tree, name, is_a_row) {
        let rows = kind.rows_in(tree);
        let row = rows.iter().find(|row| is_in_view(row)).unwrap_or(&rows[rows.len() / 2]);
        tracing::debug!("{name:?} may be in the list of {}", row.label());
        let is_free = actor.desktop().takes_input() && actor.obstacles().of(row, false).await?.is_none();
        if !is_free || !actor.tables().is_first_search_of(&kind.id(), 0) {
            continue;
        }
        let Some(row) = reveal(actor, row).await? else { continue };
        let (kind, windows) = (Kind::of(&row).unwrap_or(kind), actor.desktop().windows().await?);
        let is_first_step = actor.progress() == Delivery::NotDelivered;
        if (ListSearch { actor, kind, row, has_match, windows, by_sight: None }).run(name).await? {
            if is_first_step {
                actor.reaction().note_scrolling(None).await?;
            }
            return Ok(true);
        }
    }
    Ok(false)
}

/// One search of one list.
struct ListSearch<'a> {
    actor: &'a Actor<'a>,
    kind: Kind,
    /// A row that was in view at the last look.
    row: Found,
    has_match: &'a dyn Fn(&Rc<Tree>) -> bool,
    /// Those that were open at its start.
    windows: Vec<WindowInfo>,
    /// The list's view, if only pixels tell it.
    by_sight: Option<View>,
}

/// What one place of a list has shown.
#[derive(PartialEq)]
enum Shown {
    Match,
    /// The target has come up in another window, or the list's window has closed.
    Elsewhere,
    Rows(Vec<String>),
}

impl ListSearch<'_> {
    /// Leaves the view as it was, unless the row is found. Says whether anything was found.
    async fn run(mut self, name: &str) -> Result<bool> {
        self.by_sight = self.actor.witness().view_by_sight(&self.row).await;
        let Shown::Rows(at_first) = self.look(Reach::InView).await? else { return Ok(true) };
        let start = self.place_of_bar().await?;
        let shown = match self.seek(name).await? {
            Shown::Rows(_) => self.go_through().await?,
            found => found,
        };
        self.has_match = &|_| false;
        match (&shown, start, at_first.get(at_first.len() / 2)) {
            (Shown::Rows(_), Some((bar, position)), _) => {
                self.actor.aside(bar::move_to(self.actor, &self.row, &bar, position)).await?;
            }
            (Shown::Match, ..) | (.., None) => {}
            (.., Some(middle)) => _ = self.actor.aside(self.seek(middle)).await?,
        }
        Ok(!matches!(shown, Shown::Rows(_)))
    }

    async fn place_of_bar(&self) -> Result<Option<(NodeId, f64)>> {
        let Some(bar) = self.bar() else { return Ok(None) };
        Ok(bar::read(self.actor, &self.row, &bar).await?.map(|(position, _)| (bar, position)))
    }

    fn has_time(&self) -> bool {
        !self.actor.budget().has_passed(Stage::Deadline)
    }

    fn view(&self) -> View {
        let shown = || self.kind.rows_in(&self.row.tree).into_iter().filter_map(|row| row.visible).reduce(Rect::union);
        let told = views_of(&self.row).into_iter().rfind(|view| view.is_vertical || view.bar.is_none());
        self.by_sight
            .clone()
            .or(told)
            .unwrap_or_else(|| View::of_rows(shown().map(|it| cover::cut_to_holders(&self.row, it))))
    }

    /// The list's scroll bar, if that follows a request.
    fn bar(&self) -> Option<NodeId> {
        self.view().bar.filter(|_| !self.row.profile.acting.slides_by_keys)
    }

    /// In logical pixels.
    fn length(&self) -> f64 {
        let (View { frame, is_vertical, .. }, scale) = (self.view(), self.actor.desktop().screen().scale);
        f64::from(frame.map_or(0, |it| if is_vertical { it.height } else { it.width }).max(1)) / scale
    }

    /// Moves by about so many logical pixels, and looks.
    async fn move_by(&mut self, pixels: f64, reach: Reach) -> Result<Shown> {
        let actor = self.actor;
        match self.bar() {
            Some(bar) => {
                let (position, (low, high)) = bar::read(actor, &self.row, &bar).await?.unwrap_or_default();
                bar::move_to(actor, &self.row, &bar, (position + pixels).min(high).max(low)).await?;
            }
            None => _ = wheel::turn_in(actor, &self.row, &self.view(), pixels / NOTCH).await?,
        }
        // A call searches a list only once, so this repeats no earlier try.
        actor.budget().progress();
        self.look(reach).await
    }

    async fn look(&mut self, reach: Reach) -> Result<Shown> {
        let actor = self.actor;
        actor.pages().sync_if_redrawn(self.row.window()).await?;
        let Some(mut tree) = actor.trees().read(self.row.window().id, reach).await? else {
            return Ok(Shown::Elsewhere);
        };
        // Qt Quick draws rows that it does not describe: those that it has reused, and the far items of a menu.
        let frame = self.view().frame.filter(|_| tree.profile.reading.reuses_parts_of_rows && !(self.has_match)(&tree));
        let words = match frame {
            Some(frame) => actor.pixels().tree_if_legible(tree.window.id, vec![frame]).await?,
            None => None,
        };
        if words.as_ref().is_some_and(self.has_match) {
            return Ok(Shown::Match);
        }
        if !(self.has_match)(&tree) && !self.kind.rows_in(&tree).iter().any(is_in_view) {
            if let Some(words) = words.filter(|words| words.nodes.len() > 2) {
                // The first and the last may be cut.
                let lines = &words.nodes[1..];
                let whole = lines.get(1..lines.len() - 1).filter(|it| it.len() > 1).unwrap_or(lines);
                return Ok(Shown::Rows(whole.iter().map(|line| line.name.clone()).collect()));
            }
            // At the list's end, the wheel has gone on to scroll what is around the list.
            let whole = actor.trees().read(tree.window.id, Reach::Everything).await?.unwrap_or(tree.clone());
            let rows = self.kind.rows_in(&whole);
            if let Some(row) = rows.get(rows.len() / 2) {
                reveal(actor, row).await?;
            }
            tree = actor.trees().read(tree.window.id, reach).await?.unwrap_or(tree);
        }
        if (self.has_match)(&tree) {
            return Ok(Shown::Match);
        }
        for new in actor.desktop().windows().await?.iter().filter(|it| self.windows.iter().all(|old| old.id != it.id)) {
            if actor.trees().read(new.id, Reach::InView).await?.as_ref().is_some_and(self.has_match) {
                return Ok(Shown::Elsewhere);
            }
        }
        self.row = self.kind.rows_in(&tree).into_iter().find(is_in_view).unwrap_or(self.row.clone());
        Ok(Shown::Rows(self.kind.labels_in(&tree)))
    }

    /// Most long lists are sorted by their first words. The steps double until the place is passed, and then halve. In
    /// a list of numbered rows, the last step shows how long the next has to be.
    async fn seek(&mut self, name: &str) -> Result<Shown> {
        let (mut shown, mut last, mut has_passed_it) = (self.look(Reach::InView).await?, None::<(f64, String)>, false);
        for _ in 0..MAX_MOVES {
            let Shown::Rows(labels) = &shown else { break };
            tracing::debug!("the list shows {:?} to {:?}", labels.first(), labels.last());
            let Some(side) = rows::side_of(name, labels) else { break };
            let (sign, middle) = (if side == Ordering::Less { -1.0 } else { 1.0 }, labels[labels.len() / 2].clone());
            let step = match &last {
                None => self.length().max(2.0 * NOTCH),
                Some((_, before)) if *before == middle => break,
                Some((step, before)) => {
                    has_passed_it |= step * sign < 0.0;
                    let rest = rows::steps_between(before, &middle).zip(rows::steps_between(&middle, name));
                    step.abs() * rest.map_or(if has_passed_it { 0.5 } else { 2.0 }, |(gone, left)| (left / gone).abs())
                }
            };
            // The way back is gone even when the time is up.
            if !step.is_finite() || self.actor.budget().has_passed(Stage::WrapUp) {
                break;
            }
            let step = sign * step.clamp(NOTCH, self.longest_step());
            last = Some((step, middle));
            shown = self.move_by(step, Reach::InView).await?;
        }
        Ok(shown)
    }

    fn longest_step(&self) -> f64 {
        if self.bar().is_some() { f64::from(i32::MAX) } else { wheel::MAX_NOTCHES * NOTCH }
    }

    /// Goes to the start, and from there to the end.
    async fn go_through(&mut self) -> Result<Shown> {
        let (mut shown, mut step) = (self.look(Reach::Everything).await?, -8.0 * self.length());
        // A list that comes back to a place is moved by something else too, and has no end to reach.
        let mut seen = HashMap::<(Vec<String>, NodeId), usize>::new();
        while let Shown::Rows(before) = &shown {
            let top = self.row.id.clone();
            if *seen.entry((before.clone(), top.clone())).and_modify(|times| *times += 1).or_default() > MAX_RETURNS {
                return Ok(shown);
            }
            if !self.has_time() {
                self.actor.tables().note_search("the time ran out while a list was scrolled through".into());
                return Ok(shown);
            }
            let now = self.move_by(step, Reach::Everything).await?;
            let stride = self.length() * STRIDE * self.made_per_shown();
            // A page may make the same rows anew, and a list that has made them all only moves them.
            let is_at_an_end = now == shown && (self.row.id == top || self.row.is_in_page());
            step = match &now {
                _ if is_at_an_end && step > 0.0 => break,
                _ if is_at_an_end => stride,
                _ if step < 0.0 => (step * 8.0).max(-self.longest_step()),
                // The step has gone so far that rows may have been passed over.
                Shown::Rows(after) if step > NOTCH && !after.iter().any(|it| before.contains(it)) => {
                    self.move_by(-step, Reach::InView).await?;
                    step /= 2.0;
                    continue;
                }
                _ => step,
            };
            shown = now;
        }
        self.actor.tables().note_search("it was looked for in all of a list".into());
        Ok(shown)
    }

    fn made_per_shown(&self) -> f64 {
        let rows = self.kind.rows_in(&self.row.tree);
        rows.len() as f64 / rows.iter().filter(|row| row.visible.is_some()).count().max(1) as f64
    }
}
