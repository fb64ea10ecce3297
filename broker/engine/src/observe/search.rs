//! Looking through windows for the matches of a selector.

use std::{cell::Cell, collections::HashMap, rc::Rc, time::Duration};

use aquarium_elements::{
    Found, Gap, Presence, Reach, Tree, absence, locate, rows,
    search::Query,
    select::{self, Matches},
    untold,
};
use aquarium_protocols::{
    Code, Error, Result,
    role::Role,
    selector::{Filter, Selector, loose_name},
    tools::ElementSource,
    window::{WindowInfo, WindowState},
};
use tokio::time::Instant;

use super::{Desktop, Link, Pixels, Tables, Trees, Waits};
use crate::time::Stage;

/// With more objects than this that may match, a page is read whole.
const MAX_SOUGHT: usize = 300;
/// A page with more elements than this is not read again for its texts, unless the call is about them.
const SMALL_PAGE: usize = 2000;

/// How far a search goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The window in front wins, and what is in view.
    Nearest,
    Everywhere,
}

/// One pass over the windows for a selector.
#[derive(Default)]
pub struct Search {
    pub found: Vec<Found>,
    /// The windows that have no tree.
    pub treeless: Vec<WindowInfo>,
    /// The windows whose apps are stopped.
    pub skipped: Vec<WindowInfo>,
    /// The fullest tree of each window that has a tree.
    pub trees: Vec<Rc<Tree>>,
    /// The words that were read from pixels, where no tree has them.
    pub drawn: Vec<Rc<Tree>>,
    /// If nothing was found, a part of a window that could not be searched.
    pub undescribed: Option<String>,
    pub no_window: Option<Error>,
    /// Why what was found may be the wrong thing.
    pub doubt: Option<&'static str>,
}

/// Lowers a selector's first index by the matches in one window, so that the count goes on in the next. False if this
/// window has the match that is meant, or may have it.
fn count_on(selector: &mut Selector, tree: &Rc<Tree>) -> bool {
    let Some(at) = selector.0.iter().position(|step| step.index.is_some()) else { return true };
    let mut all = Selector(selector.0[..=at].into());
    let index = all.0[at].index.take().unwrap_or(1);
    all.0[at].checks.clear();
    let here = select::select(tree, &all).found.iter().filter(|it| locate::is_counted(it)).count();
    selector.0[at].index = Some(index.saturating_sub(here).max(1));
    index > here && absence::doubt(tree, &all).is_none()
}

pub(super) struct Searcher<'a> {
    pub desktop: Rc<Desktop<'a>>,
    link: Rc<Link<'a>>,
    pub trees: Rc<Trees<'a>>,
    pub pixels: Rc<Pixels<'a>>,
    pub waits: Rc<Waits<'a>>,
    pub tables: Rc<Tables<'a>>,
    /// How long the app took over its last search, if that found nothing.
    vain_search: Cell<Option<Duration>>,
}

impl<'a> Searcher<'a> {
    pub fn new(
        desktop: &Rc<Desktop<'a>>,
        link: &Rc<Link<'a>>,
        trees: &Rc<Trees<'a>>,
        pixels: &Rc<Pixels<'a>>,
        waits: &Rc<Waits<'a>>,
        tables: &Rc<Tables<'a>>,
    ) -> Self {
        let (desktop, link, trees) = (desktop.clone(), link.clone(), trees.clone());
        let (pixels, waits, tables) = (pixels.clone(), waits.clone(), tables.clone());
        Self { desktop, link, trees, pixels, waits, tables, vain_search: Cell::default() }
    }

    /// Searches the focused window, then the others that show, then the minimized ones. An index counts on from one
    /// window of an app to the next, and a locator's from one app to the next too.
    pub async fn search(&self, selector: &Selector, window: Option<&str>, extent: Extent) -> Result<Search> {
        if selector.needs_details() {
            self.trees.read_details();
        }
        if selector.needs_texts() {
            self.trees.read_texts();
        }
        if selector.is_locator() {
            self.trees.read_markup();
        }
        // To tell the second match, or the nearest, takes all of them.
        let counts = extent == Extent::Everywhere
            || selector.is_locator()
            || selector.0.iter().any(|step| step.index.is_some())
            || selector.has_filter(&|it| matches!(it, Filter::Near(_)));
        let mut search = Search::default();
        let mut all = match self.desktop.windows_to_search(window).await {
            Err(error) if error.code == Code::WindowNotFound => return Ok(Search { no_window: Some(error), ..search }),
            all => all?,
        };
        let rank = |it: &WindowInfo| (!self.desktop.seat.is_in_front(it), it.state == WindowState::Minimized);
        let (mut matches, mut by_app) = (Vec::new(), HashMap::new());
        let mut groups = [(false, false), (true, false), (false, true), (true, true)];
        if selector.0.iter().find(|step| step.index.is_some()).is_some_and(|step| step.counts_back) {
            groups.reverse();
            all.reverse();
        }
        for group in groups {
            for window in all.iter().filter(|window| rank(window) == group) {
                let (rest, goes_on) = by_app
                    .entry(window.pid.filter(|_| !selector.is_locator()))
                    .or_insert_with(|| (selector.clone(), true));
                if self.desktop.is_skipped(window, &all) {
                    search.skipped.push(window.clone());
                } else if *goes_on {
                    let here = self.search_window(rest, window, counts, &mut search).await?;
                    if let Some(Found { tree, .. }) = here.found.first() {
                        untold::check_is_told(tree, rest)?;
                        search.doubt = search.doubt.or_else(|| absence::doubt_about_matches(tree, rest));
                    }
                    matches.push(here);
                    let tree = search.trees.last().filter(|tree| tree.window.id == window.id);
                    *goes_on = tree.is_none_or(|tree| count_on(rest, tree));
                }
            }
            if extent == Extent::Nearest && matches.iter().flat_map(|it| &it.found).any(locate::is_counted) {
                break;
            }
        }
        if matches.iter().flat_map(|it| &it.found).any(locate::is_counted) {
            matches.iter_mut().for_each(|it| it.found.retain(locate::is_counted));
        }
        let has_exact = matches.iter().any(|it| it.is_exact && !it.found.is_empty());
        search.found.extend(matches.into_iter().filter(|it| it.is_exact || !has_exact).flat_map(|it| it.found));
        // A dialog that has no tree comes before the window of its app that it is over.
        let dialog = search.treeless.iter().find(|it| it.focused && extent == Extent::Nearest);
        let is_behind = |node: &Found| dialog.is_some_and(|dialog| dialog.pid == node.window().pid);
        if search.found.iter().all(is_behind) && self.pixels.source() == ElementSource::Auto {
            let behind = std::mem::take(&mut search.found);
            self.search_pixels(selector, window.is_some(), &mut search).await?;
            if search.found.is_empty() {
                search.found = behind;
            }
        }
        // The words may run across a page's tags, which the next try then sees.
        let is_small_page =
            |tree: &Rc<Tree>| tree.is_browser() && tree.nodes.len() < SMALL_PAGE && tree.gap().is_none();
        if search.found.is_empty() && search.trees.iter().any(is_small_page) {
            self.trees.read_texts();
        }
        Ok(search)
    }

    /// Looks in the pixels for what no tree has. A window behind one that has a tree is left out, since its words may
    /// well match something that is only about to appear in front.
    async fn search_pixels(&self, selector: &Selector, is_named: bool, search: &mut Search) -> Result<()> {
        let takes_words = selector.0.last().is_some_and(|step| step.role.is_none_or(Role::is_static_text));
        let mut treeless = search.treeless.clone();
        treeless.retain(|it| is_named || it.focused || (search.trees.is_empty() && it.state != WindowState::Minimized));
        for window in treeless {
            let Some(tree) = self.pixels.fallback(window.id).await? else { continue };
            search.found.extend(select::select(&tree, selector).found);
            search.drawn.push(tree);
            if window.focused && !search.found.is_empty() {
                break;
            }
        }
        let front = search.trees.iter().find(|tree| takes_words && (is_named || tree.window.focused)).cloned();
        if let Some(front) = front {
            let untold = self.pixels.untold.get();
            let reading =
                async { Ok(self.pixels.fallback_for_blanks(&front, untold).await?.unwrap_or_else(|| front.clone())) };
            let has_it = |tree: &Rc<Tree>| !select::select(tree, selector).found.is_empty();
            let tree = self.waits.unless_it_comes_into_view(&front.window, reading, has_it).await?;
            search.found.extend(select::select(&tree, selector).found);
            search.drawn.extend(tree.is_from_pixels().then_some(tree));
        }
        if search.found.is_empty() && search.trees.is_empty() && !search.drawn.is_empty() {
            self.pixels.check_legible(&selector.to_string()).await?;
        }
        Ok(())
    }

    /// What is in view wins, unless its name matches only loosely or the selector counts.
    async fn search_window(
        &self,
        selector: &Selector,
        window: &WindowInfo,
        counts: bool,
        search: &mut Search,
    ) -> Result<Matches> {
        if self.pixels.source() == ElementSource::Pixels {
            self.pixels.check_legible(&selector.to_string()).await?;
            let Some(tree) = self.pixels.tree(window.id, Vec::new()).await? else { return Ok(Matches::default()) };
            search.trees.push(tree.clone());
            return Ok(select::select(&tree, selector));
        }
        let Some(in_view) = self.trees.ready(window, Reach::InView).await? else {
            if self.desktop.window(window.id).await?.is_some() {
                search.treeless.push(window.clone());
            }
            return Ok(Matches::default());
        };
        let near = select::select(&in_view, selector);
        let is_all = in_view.is_whole() && in_view.gap().is_none();
        // Firefox takes a tick box that a page has hidden in its label for out of view.
        let may_hold_a_control = |it: &Found| it.role == Role::Label && it.profile.acting.hit_test.is_coarse;
        let counts = counts || near.found.iter().any(may_hold_a_control);
        if !near.found.is_empty() && (is_all || (near.is_exact && !counts)) {
            search.trees.push(in_view);
            return Ok(near);
        }
        let is_enough = |tree: &Rc<Tree>| {
            let now = select::select(tree, selector);
            !now.found.is_empty() && now.is_exact && !counts
        };
        let reading = self.look_further(selector, in_view, near.found.is_empty());
        let whole = self.waits.unless_it_comes_into_view(window, reading, is_enough).await?;
        let mut far = select::select(&whole, selector);
        if near.found.is_empty() && far.found.is_empty() && search.undescribed.is_none() {
            search.undescribed = self.pixels.undescribed(&whole).await;
        }
        search.trees.push(whole);
        far.found = self.looked_into(window, far.found, selector).await?;
        if !near.found.is_empty() {
            far.found.retain(locate::is_counted);
        }
        Ok(if far.found.is_empty() || (!far.is_exact && !counts && !near.found.is_empty()) { near } else { far })
    }

    /// Reads what is in the matches that a partial reading stopped at. One that stays in doubt is no match.
    async fn looked_into(&self, window: &WindowInfo, found: Vec<Found>, selector: &Selector) -> Result<Vec<Found>> {
        let in_doubt = found.iter().filter(|it| select::name_in_doubt(it, selector).is_some());
        let sought: Vec<_> = in_doubt.take(MAX_SOUGHT).map(|it| it.id.clone()).collect();
        if sought.is_empty() {
            return Ok(found);
        }
        let tree = self.trees.read_with(window.id, &sought).await?;
        let settled = |node: Found| {
            let Some(name) = select::name_in_doubt(&node, selector) else { return Some(vec![node]) };
            let now = tree.as_ref()?.find(&node.id).filter(|now| select::name_in_doubt(now, selector).is_none())?;
            Some(select::named(now.self_and_descendants(), name))
        };
        Ok(found.into_iter().filter_map(settled).flatten().collect())
    }

    /// A tree that has every match of a selector, as far as the app can tell.
    async fn look_further(&self, selector: &Selector, in_view: Rc<Tree>, has_none: bool) -> Result<Rc<Tree>> {
        let has_match = |tree: &Rc<Tree>| {
            select::select(tree, selector).found.iter().any(|it| it.presence != Presence::InClosedMenu)
        };
        if let Some(tree) = self.searched_by_app(selector, &in_view).await?.filter(has_match) {
            return Ok(tree);
        }
        let whole = self.trees.read(in_view.window.id, Reach::Everything).await?.unwrap_or(in_view);
        let Some(name) = rows::wanted_by(selector).filter(|_| has_none && !has_match(&whole)) else { return Ok(whole) };
        let loose = loose_name(name);
        self.tables.with_far_cells(whole, name, |text| loose_name(text) == loose).await
    }

    /// `None` if the app's own search does not settle it.
    async fn searched_by_app(&self, selector: &Selector, in_view: &Rc<Tree>) -> Result<Option<Rc<Tree>>> {
        let Some(query) = Query::of(selector).filter(|_| in_view.profile.reading.searches_pages) else {
            return Ok(None);
        };
        // A search that cannot end in time would only keep the browser from answering anything else.
        let (mut sought, began) = (Vec::new(), Instant::now());
        if self.vain_search.get().is_some_and(|time| began + time > self.desktop.clock.budget.at(Stage::Deadline)) {
            return Ok(None);
        }
        for page in in_view.all().filter(|it| it.role == Role::Document && !it.is_in_page()) {
            let searching = self.link.ask_of_whole_page(page.window(), self.link.source.search(&page, &query));
            let Ok(found) = searching.await? else { return Ok(None) };
            sought.extend(found);
        }
        self.vain_search.set(sought.is_empty().then(|| began.elapsed()));
        if sought.is_empty() || sought.len() > MAX_SOUGHT {
            return Ok(None);
        }
        let tree = self.trees.read_with(in_view.window.id, &sought).await?;
        Ok(tree.filter(|tree| tree.gap().is_none_or(Gap::is_about_rows) && query.is_settled_by(tree)))
    }
}
