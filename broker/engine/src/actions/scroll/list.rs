//! Finding a row that its list has not made yet, by scrolling the list.

use std::{cmp::Ordering, rc::Rc};

use aquarium_elements::{Found, Reach, Scroller, Tree, rows, select};
use aquarium_protocols::{Result, selector::Selector, window::WindowInfo};

use super::bar;
use crate::{
    Actor, not_actionable,
    observe::{Extent, Target},
    time::{Attempt, Stage},
};

const MAX_HALVINGS: usize = 24;
/// How much of what a list describes is scrolled past in one step.
const STRIDE: f64 = 0.7;

/// One try at the element that a target means, for a call that may scroll.
pub(in crate::actions) async fn resolve(actor: &Actor<'_>, target: &Target<'_>) -> Result<Attempt<Found>> {
    let finder = actor.finder();
    let Target::Selector(selector, window) = target else { return finder.resolve(target).await };
    let mut search = finder.search(selector, *window, Extent::Nearest).await?;
    let name = rows::wanted_by(selector).filter(|_| search.found.is_empty());
    let lists =
        search.trees.iter().flat_map(Tree::all).filter_map(|it| Some((name?, rows::scroller_of_unmade(&it)?, it)));
    for (name, scroller, list) in lists.collect::<Vec<_>>() {
        if actor.obstacles().of(&list, false).await?.is_none() && actor.tables().is_first_search_of(&list, 0) {
            let windows = actor.desktop().windows_to_search(*window).await?;
            if Box::pin(ListSearch { actor, list: &list, scroller: &scroller, selector, windows }.run(name)).await? {
                search = finder.search(selector, *window, Extent::Nearest).await?;
                break;
            }
        }
    }
    Ok(match finder.one_of(&search, selector)? {
        Attempt::Done(node) if select::is_matched_in_part(&node, selector) => {
            let why = "has those words among others, and does not say where they are";
            Attempt::NotYet(not_actionable(&node, why, "Give source pixels, or act by x and y."))
        }
        found => found,
    })
}

/// One search of one list.
struct ListSearch<'a> {
    actor: &'a Actor<'a>,
    list: &'a Found,
    scroller: &'a Scroller,
    selector: &'a Selector,
    /// Those that were open at its start.
    windows: Vec<WindowInfo>,
}

/// What one place of a list has shown.
enum Shown {
    Match,
    /// The target has come up in another window, or the list's window has closed.
    Elsewhere,
    Rows(Vec<String>),
}

impl ListSearch<'_> {
    /// Leaves the view as it was, unless the row is found. Says whether anything was found.
    async fn run(&self, name: &str) -> Result<bool> {
        let Some((start, range)) = bar::read(self.actor, self.list, self.scroller).await? else { return Ok(false) };
        let shown = match self.halve(name, start, range).await? {
            Shown::Rows(_) => self.go_through(range).await?,
            found => found,
        };
        if !matches!(shown, Shown::Match) {
            self.actor.aside(self.move_to(start)).await?;
        }
        Ok(!matches!(shown, Shown::Rows(_)))
    }

    fn has_time(&self) -> bool {
        !self.actor.budget().has_passed(Stage::Deadline)
    }

    async fn move_to(&self, position: f64) -> Result<()> {
        bar::move_to(self.actor, self.list, self.scroller, position).await?;
        // A call searches a list only once, so this repeats no earlier try.
        self.actor.budget().progress();
        Ok(())
    }

    async fn look(&self, reach: Reach) -> Result<Shown> {
        let (actor, has_match) = (self.actor, |tree: &Rc<Tree>| !select::select(tree, self.selector).found.is_empty());
        let Some(tree) = actor.trees().read(self.list.window().id, reach).await? else { return Ok(Shown::Elsewhere) };
        if has_match(&tree) {
            return Ok(Shown::Match);
        }
        for new in actor.desktop().windows().await?.iter().filter(|it| self.windows.iter().all(|old| old.id != it.id)) {
            if actor.trees().read(new.id, Reach::InView).await?.as_ref().is_some_and(has_match) {
                return Ok(Shown::Elsewhere);
            }
        }
        Ok(Shown::Rows(rows::labels(&tree, self.scroller)))
    }

    /// Most long lists are sorted by their first words.
    async fn halve(&self, name: &str, mut position: f64, (mut low, mut high): (f64, f64)) -> Result<Shown> {
        for _ in 0..MAX_HALVINGS {
            let shown = self.look(Reach::InView).await?;
            let Shown::Rows(labels) = &shown else { return Ok(shown) };
            tracing::debug!("at {position:.0} the list shows {:?} to {:?}", labels.first(), labels.last());
            match rows::side_of(name, labels).filter(|_| high - low > 1.0 && self.has_time()) {
                Some(Ordering::Less) => high = position,
                Some(_) => low = position,
                None => break,
            }
            position = low.midpoint(high);
            self.move_to(position).await?;
        }
        Ok(Shown::Rows(Vec::new()))
    }

    async fn go_through(&self, (low, high): (f64, f64)) -> Result<Shown> {
        let page = f64::from(self.scroller.viewport.height) / self.actor.desktop().screen().scale;
        let in_view = self.list.descendants().filter(|row| row.is_row() && row.visible.is_some());
        let in_view = in_view.filter(|row| !row.ancestors().any(|above| above.is_row())).count().max(1);
        let mut position = low;
        while position < high && self.has_time() {
            self.move_to(position).await?;
            let shown = self.look(Reach::Everything).await?;
            let Shown::Rows(described) = &shown else { return Ok(shown) };
            position += page.max(1.0) * STRIDE * (described.len() as f64 / in_view as f64).max(1.0);
        }
        let how_far = match position < high {
            true => format!("the time ran out {:.0}% of the way through", (position - low) / (high - low) * 100.0),
            false => "it was looked for in all of".into(),
        };
        self.actor.tables().note_search(format!("{how_far} {}, which is back where it was", self.list.label()));
        Ok(Shown::Rows(Vec::new()))
    }
}
