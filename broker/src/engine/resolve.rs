//! Which element a caller means.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{
    Found, Gap, Presence, Reach, Tree,
    refs::Refs,
    search::Query,
    select::{self, Matches},
    target::Identity,
};
use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, Ref, State, describe},
    role::Role,
    selector::{self, Filter, Selector},
    text::quote_short,
    tools::ElementSource,
    window::{WindowInfo, WindowState},
};
use tokio::time::Instant;

use super::{Attempt, Driver, windows};

const MAX_CANDIDATES: usize = 10;
/// With more objects than this that may match, a page is read whole.
const MAX_SOUGHT: usize = 300;

#[derive(Clone)]
pub enum Target<'a> {
    Ref(Ref),
    Selector(Selector, Option<&'a str>),
    /// One that has been found already, wherever it has got to.
    Known(Identity),
}

impl<'a> Target<'a> {
    pub fn parse(target: &str, window: Option<&'a str>) -> Result<Self> {
        Ok(match selector::Target::parse(target)? {
            selector::Target::Ref(reference) => Self::Ref(reference),
            selector::Target::Selector(selector) => Self::Selector(selector, window),
        })
    }

    pub fn known(node: &Found) -> Self {
        Self::Known(Identity::of(node))
    }
}

/// One pass over the windows for a selector.
#[derive(Default)]
pub struct Search {
    pub found: Vec<Found>,
    /// The windows that have no tree.
    pub treeless: Vec<WindowInfo>,
    /// The windows whose apps are frozen.
    pub passed_over: Vec<WindowInfo>,
    /// The fullest reading of each window that has a tree.
    pub trees: Vec<Rc<Tree>>,
    /// The words that were read from pixels in their stead.
    pub drawn: Vec<Rc<Tree>>,
    /// If nothing was found, a part of a window that could not be searched.
    pub undescribed: Option<String>,
    no_window: Option<Error>,
}

/// What tells an element from one that prints alike.
fn whereabouts(node: &Found) -> String {
    let is_other_words = |it: &&aquarium_elements::Node| !it.name.is_empty() && it.name != node.name;
    let before = node.tree.nodes[1.min(node.index)..node.index].iter().rfind(is_other_words);
    let after = before.map(|it| format!(", after {}", it.label())).unwrap_or_default();
    let place = node.visible.map_or("out of view".into(), |area| format!("at {}", area.centre()));
    format!("{after}, {place} in {}", node.window().id)
}

impl Driver<'_> {
    /// Waits until exactly one element matches.
    pub async fn find(&self, target: &Target<'_>) -> Result<Found> {
        self.until(async || self.resolve(target).await).await
    }

    pub(super) async fn resolve(&self, target: &Target<'_>) -> Result<Attempt<Found>> {
        match target {
            Target::Ref(reference) => self.by_ref(reference).await.map(Attempt::Done),
            Target::Selector(selector, window) => self.one_of(&self.search(selector, *window).await?, selector),
            Target::Known(identity) => self.refind(identity).await?.map(Attempt::Done).ok_or_else(|| {
                let message = format!("{} has gone, or has become another element", identity.label());
                Error::new(Code::ElementNotFound, message, "Take a new snapshot.")
            }),
        }
    }

    pub(super) fn one_of(&self, search: &Search, selector: &Selector) -> Result<Attempt<Found>> {
        Ok(match &search.found[..] {
            [only] => Attempt::Done(only.clone()),
            [] => Attempt::NotYet(self.miss(search, selector)?),
            several => Attempt::NotYet(self.ambiguous(selector, several)),
        })
    }

    /// A fresh reading of an element, or of the one that the app has made in its place. `None` if it is no longer there.
    pub(super) async fn refind(&self, identity: &Identity) -> Result<Option<Found>> {
        let remade = |tree: &Rc<Tree>| (tree.reach == Reach::Everything).then(|| identity.find_remade_in(tree))?;
        self.first_in(identity.window, &identity.id, |tree| identity.find_in(tree).or_else(|| remade(tree))).await
    }

    /// A ref's element, even if its name has changed. If it is not found, why it may be there all the same.
    pub async fn find_under_any_name(&self, target: &Target<'_>) -> Result<(Option<Found>, Option<String>)> {
        let Target::Ref(reference) = target else { return Ok((Some(self.find(target).await?), None)) };
        if self.engine.refs.is_forgotten(reference) {
            return Ok((None, None));
        }
        let shown = self.engine.refs.look_up(reference)?;
        let found = self
            .first_in(shown.window, &shown.id, |tree| shown.find_in(tree).or_else(|| shown.find_renamed_in(tree)))
            .await?;
        if found.is_some() {
            return Ok((found, None));
        }
        if shown.id.is_from_pixels() {
            let tree = self.drawn_tree(shown.window, Vec::new()).await?;
            return Ok((None, tree.and_then(|tree| tree.gap()).map(|gap| gap.reason().into())));
        }
        let selector = Selector(vec![select::step_for(shown.role, &shown.name)]);
        let doubt = match (self.tree(shown.window, Reach::Everything).await?, self.window(shown.window).await?) {
            (Some(tree), _) => select::doubt_about_absence(&tree, &selector).map(|gap| gap.reason().into()),
            (None, open) => open.map(|window| self.no_tree(&window).message),
        };
        Ok((None, doubt))
    }

    /// One try at the one element that a target means, for a caller to whom a ref's name may change.
    pub async fn resolve_under_any_name(&self, target: &Target<'_>) -> Result<Attempt<Found>> {
        if matches!(target, Target::Ref(_))
            && let (Some(found), _) = self.find_under_any_name(target).await?
        {
            return Ok(Attempt::Done(found));
        }
        self.resolve(target).await
    }

    async fn by_ref(&self, reference: &Ref) -> Result<Found> {
        let shown = self.engine.refs.look_up(reference)?;
        if let Some(found) = self.refind(&shown).await? {
            self.engine.refs.pass_on(reference, &found);
            return Ok(found);
        }
        let whole = self.tree(shown.window, Reach::Everything).await?;
        let why = match (whole.as_ref().and_then(|tree| tree.find(&shown.id)), whole.and_then(|tree| tree.gap())) {
            (Some(now), _) if now.label() == shown.label() => "and is now in another row".into(),
            (Some(now), _) => format!("and is now {}", now.label()),
            (None, Some(gap)) => format!("which is not in the part that could be read ({})", gap.reason()),
            (None, None) => "which has gone".into(),
        };
        Err(Refs::stale(reference, &format!("was {}, {why}", shown.label())))
    }

    /// Searches the focused window, then the others that show, then the minimized ones, and stops at the first group
    /// that has a match.
    pub async fn search(&self, selector: &Selector, window: Option<&str>) -> Result<Search> {
        // Which one is the second, or the nearest, shows only among them all.
        let counts = selector.0.iter().any(|step| step.index.is_some());
        self.search_windows(selector, window, counts || selector.has_filter(&|it| matches!(it, Filter::Near(_)))).await
    }

    /// Like [`Self::search`], but what is in view does not win.
    pub async fn search_all(&self, selector: &Selector, window: Option<&str>) -> Result<Search> {
        self.search_windows(selector, window, true).await
    }

    async fn search_windows(&self, selector: &Selector, window: Option<&str>, counts: bool) -> Result<Search> {
        if selector.needs_details() {
            self.read_details();
        }
        let mut search = Search::default();
        let all = match self.windows_to_search(window).await {
            Err(error) if error.code == Code::WindowNotFound => return Ok(Search { no_window: Some(error), ..search }),
            all => all?,
        };
        // The person may move the focus at any moment, so on their desktop it decides nothing.
        let is_in_front =
            |window: &WindowInfo| self.engine.host.as_ref().map_or(window.focused, |it| it.is_modal(window));
        let rank = |window: &WindowInfo| (!is_in_front(window), window.state == WindowState::Minimized);
        let mut in_closed_menus = Vec::new();
        for group in [(false, false), (true, false), (false, true), (true, true)] {
            let mut matches = Vec::new();
            for window in all.iter().filter(|window| rank(window) == group) {
                if windows::is_passed_over(window, &all) {
                    search.passed_over.push(window.clone());
                } else {
                    matches.push(self.search_window(selector, window, counts, &mut search).await?);
                }
            }
            let has_exact = matches.iter().any(|it| it.is_exact && !it.found.is_empty());
            let found = matches.into_iter().filter(|it| it.is_exact || !has_exact).flat_map(|it| it.found);
            let (closed, open): (Vec<_>, Vec<_>) = found.partition(|it| it.presence == Presence::InClosedMenu);
            if !open.is_empty() {
                return Ok(Search { found: open, ..search });
            }
            in_closed_menus.extend(closed);
        }
        if in_closed_menus.is_empty() && self.element_source() == ElementSource::Auto {
            self.search_pixels(selector, window.is_some(), &mut search).await?;
        }
        search.found.extend(in_closed_menus);
        Ok(search)
    }

    /// For what no tree has. A window behind one that has a tree is left out: its words are too likely to be a namesake
    /// of something that is about to appear.
    async fn search_pixels(&self, selector: &Selector, is_named: bool, search: &mut Search) -> Result<()> {
        let takes_words = selector.0.last().is_some_and(|step| step.role.is_none_or(Role::is_static_text));
        let mut treeless = search.treeless.clone();
        treeless.retain(|it| is_named || it.focused || (search.trees.is_empty() && it.state != WindowState::Minimized));
        for window in treeless {
            let Some(tree) = self.stand_in(window.id).await? else { continue };
            search.found.extend(select::select(&tree, selector).found);
            search.drawn.push(tree);
            if window.focused && !search.found.is_empty() {
                break;
            }
        }
        let front = search.trees.iter().find(|tree| takes_words && (is_named || tree.window.focused)).cloned();
        if let Some(front) = front {
            let looking = async { Ok(self.stand_in_for_blanks(&front).await?.unwrap_or_else(|| front.clone())) };
            let has_it = |tree: &Rc<Tree>| !select::select(tree, selector).found.is_empty();
            let tree = self.unless_it_comes_into_view(&front.window, looking, has_it).await?;
            search.found.extend(select::select(&tree, selector).found);
            search.drawn.extend(tree.is_from_pixels().then_some(tree));
        }
        if search.found.is_empty() && search.trees.is_empty() && !search.drawn.is_empty() {
            self.check_legible(&selector.to_string()).await?;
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
        if self.element_source() == ElementSource::Pixels {
            self.check_legible(&selector.to_string()).await?;
            let Some(tree) = self.drawn_tree(window.id, Vec::new()).await? else { return Ok(Matches::default()) };
            search.trees.push(tree.clone());
            return Ok(select::select(&tree, selector));
        }
        let Some(in_view) = self.ready_tree(window, Reach::InView).await? else {
            if self.window(window.id).await?.is_some() {
                search.treeless.push(window.clone());
            }
            return Ok(Matches::default());
        };
        let near = select::select(&in_view, selector);
        let is_all = in_view.out_of_view == 0 && in_view.gap().is_none();
        if !near.found.is_empty() && (is_all || (near.is_exact && !counts)) {
            search.trees.push(in_view);
            return Ok(near);
        }
        let is_enough = |tree: &Rc<Tree>| {
            let now = select::select(tree, selector);
            !now.found.is_empty() && now.is_exact && !counts
        };
        let looking = self.look_further(selector, in_view, near.found.is_empty());
        let whole = self.unless_it_comes_into_view(window, looking, is_enough).await?;
        let mut far = select::select(&whole, selector);
        if near.found.is_empty() && far.found.is_empty() && search.undescribed.is_none() {
            search.undescribed = self.undescribed(&whole).await;
        }
        search.trees.push(whole);
        far.found = self.looked_into(window, far.found, selector).await?;
        if !near.found.is_empty() {
            far.found.retain(|it| it.presence != Presence::InClosedMenu);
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
        let tree = self.tree_with(window.id, &sought).await?;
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
        let whole = self.tree(in_view.window.id, Reach::Everything).await?.unwrap_or(in_view);
        if has_none && !has_match(&whole) { self.with_far_match(whole, selector).await } else { Ok(whole) }
    }

    /// `None` if the app's own search does not settle it.
    async fn searched_by_app(&self, selector: &Selector, in_view: &Rc<Tree>) -> Result<Option<Rc<Tree>>> {
        let Some(query) = Query::of(selector).filter(|_| in_view.profile.reading.searches_pages) else {
            return Ok(None);
        };
        // Another try that could not end in time would only hide why the last one failed.
        let (mut sought, began) = (Vec::new(), Instant::now());
        if self.search_time.get().is_some_and(|time| began + time > self.deadline.cutoff() - Duration::from_secs(1)) {
            return Ok(None);
        }
        for page in in_view.all().filter(|it| it.role == Role::Document && !it.is_in_page()) {
            let searching = self.at_length("search", page.window(), self.source().search(&page, &query));
            let Ok(found) = searching.await? else { return Ok(None) };
            sought.extend(found);
        }
        self.search_time.set(sought.is_empty().then(|| began.elapsed()));
        if sought.is_empty() || sought.len() > MAX_SOUGHT {
            return Ok(None);
        }
        let tree = self.tree_with(in_view.window.id, &sought).await?;
        Ok(tree.filter(|tree| tree.gap().is_none_or(|gap| gap == Gap::FarRows) && query.is_settled_by(tree)))
    }

    /// Fails if no app has a tree, unless the caller has asked for pixels.
    pub fn check_has_a_source(&self) -> Result<()> {
        self.engine.tree_fault().filter(|_| self.element_source() != ElementSource::Pixels).map_or(Ok(()), Err)
    }

    /// Why nothing was found. An `Err` is a reason that waiting will not mend.
    pub fn miss(&self, search: &Search, selector: &Selector) -> Result<Error> {
        if search.drawn.is_empty() {
            self.check_has_a_source()?;
        }
        if let Some(error) = &search.no_window {
            return Ok(error.clone());
        }
        let last = selector.0.last().cloned().unwrap_or_default();
        let near = select::nearest(search.trees.iter().chain(&search.drawn).flat_map(Tree::all), &last);
        let (candidates, listing) = self.list(&near);
        let gap = search.trees.iter().find_map(|tree| select::doubt_about_absence(tree, selector));
        let has_modal_page = |tree: &Rc<Tree>| tree.is_browser() && tree.all().skip(1).any(|it| it.is(State::Modal));
        let by_pixels = search.treeless.first().map(|window| self.treeless_hint(window)).unwrap_or_default();
        let (note, hint) = match (search.treeless.first(), gap) {
            (None, _) if search.trees.is_empty() => (": no window is open".into(), "Open an app with agent_open_app."),
            (Some(window), _) if search.trees.is_empty() && !near.is_empty() => (
                format!(": {} has no accessibility tree, and the nearest words in its pixels are", window.label()),
                "They have only the role text, and may be misread. Use a ref, or look with agent_screenshot.",
            ),
            (Some(window), _) if search.trees.is_empty() => {
                (format!(": {} has no accessibility tree", window.label()), by_pixels.as_str())
            }
            (_, Some(gap)) => (
                format!(" in the part that could be read ({})", gap.reason()),
                if gap == Gap::Loading { "Wait for it, then try again." } else { "Scroll to it, then try again." },
            ),
            _ if search.trees.iter().any(has_modal_page) => {
                (", and a modal dialog hides the rest of the page".into(), "Answer or close that dialog first.")
            }
            _ if near.is_empty() => (String::new(), "Take a snapshot to see what is there."),
            _ => ("; the nearest are".into(), "Use one of these, or take a snapshot."),
        };
        let aside: String =
            self.far_search.borrow().iter().chain(&search.undescribed).map(|it| format!("\n({it})")).collect();
        Ok(Error::new(Code::ElementNotFound, format!("nothing matches {selector}{note}{listing}{aside}"), hint)
            .with("candidates", candidates))
    }

    /// Candidates for an error: as data, and as lines of text.
    pub(super) fn list(&self, nodes: &[Found]) -> (Vec<Element>, String) {
        let elements: Vec<Element> =
            nodes.iter().take(MAX_CANDIDATES).map(|node| self.engine.refs.show(node)).collect();
        let line = |(element, node): (&Element, &Found)| {
            let holder = node.ancestors().find(|it| !it.name.is_empty());
            let place = holder.map(|it| format!(" in {} {}", it.role, quote_short(&it.name, 60)));
            format!(
                "{}{}",
                describe(element.role, &element.name, element.value.as_deref(), &element.states),
                place.unwrap_or_default()
            )
        };
        let lines: Vec<String> = elements.iter().zip(nodes).map(line).collect();
        let told_apart = |((element, node), line): ((&Element, &Found), &String)| {
            let is_like_another = lines.iter().filter(|other| *other == line).count() > 1;
            format!(
                "\n  {} {line}{}",
                element.reference,
                if is_like_another { whereabouts(node) } else { String::new() }
            )
        };
        let listing = elements.iter().zip(nodes).zip(&lines).map(told_apart).collect();
        (elements, listing)
    }

    fn ambiguous(&self, selector: &Selector, found: &[Found]) -> Error {
        let (candidates, listing) = self.list(found);
        let holds_only_one = |holder: &Found| {
            found.iter().filter(|it| Rc::ptr_eq(&it.tree, &holder.tree) && holder.contains(it)).count() == 1
        };
        let last = selector.0.len() - 1;
        let within = |holder: Found| {
            let mut narrower = selector.clone();
            narrower.0.insert(last, select::step_for(holder.role, &holder.name));
            narrower
        };
        let (mut enabled, mut counted) = (selector.clone(), selector.clone());
        enabled.0[last].filters.push(Filter::State(State::Disabled, false));
        counted.0[last].index = Some(1);
        let mut trees: Vec<&Rc<Tree>> = found.iter().map(|node| &node.tree).collect();
        trees.dedup_by_key(|tree| tree.window.id);
        let matches_one =
            |it: &Selector| trees.iter().map(|tree| select::select(tree, it).found.len()).sum::<usize>() == 1;
        let holders = found.iter().take(MAX_CANDIDATES).flat_map(Found::ancestors);
        let holders = holders.filter(|holder| !holder.name.is_empty() && holds_only_one(holder));
        let hint = match [enabled].into_iter().chain(holders.map(within)).chain([counted]).find(matches_one) {
            Some(narrower) => format!("Use a ref, or narrow it: {narrower}"),
            None => format!("Give window, or use a ref: {}", candidates[0].reference),
        };
        let message = format!("{} elements match {selector}{listing}", found.len());
        Error::new(Code::AmbiguousTarget, message, hint).with("candidates", candidates)
    }
}
