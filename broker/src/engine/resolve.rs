//! Which element a caller means.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, Presence, Reach, Tree, absence, refs::Refs, select, target::Identity};
use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, Ref, State, describe},
    selector::{self, Filter, Selector},
    text::quote_short,
    tools::ElementSource,
};

use super::{Attempt, Driver, Extent, Search};

const MAX_CANDIDATES: usize = 10;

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
            Target::Selector(selector, window) => {
                self.one_of(&self.search(selector, *window, Extent::Nearest).await?, selector)
            }
            Target::Known(identity) => self.refind(identity).await?.map(Attempt::Done).ok_or_else(|| {
                let message = format!("{} has gone, or has become another element", identity.label());
                Error::new(Code::ElementNotFound, message, "Take a new snapshot.")
            }),
        }
    }

    pub fn one_of(&self, search: &Search, selector: &Selector) -> Result<Attempt<Found>> {
        Ok(match &search.found[..] {
            [only] => self.doubt_about_twins(only, selector).map_or(Attempt::Done(only.clone()), Attempt::NotYet),
            [] => Attempt::NotYet(self.miss(search, selector)?),
            several => Attempt::NotYet(self.ambiguous(selector, several)),
        })
    }

    /// A tree that was cut short may lack a second match. One that is in view wins over those that are not.
    fn doubt_about_twins(&self, only: &Found, selector: &Selector) -> Option<Error> {
        let counts = selector.0.iter().any(|step| step.index.is_some());
        let may_lose = only.tree.reach == Reach::InView || only.presence != Presence::InView || counts;
        let gap = [Gap::TooLarge, Gap::OutOfTime].into_iter().find(|gap| may_lose && only.tree.has_gap(*gap))?;
        let (candidates, listing) = self.list(std::slice::from_ref(only));
        let message = format!("one element matches {selector}, and there may be more ({}){listing}", gap.reason());
        let error = Error::new(Code::AmbiguousTarget, message, "If that is the one, use its ref.");
        Some(error.with("candidates", candidates).with("complete", false).with("reason", gap.reason()))
    }

    /// A fresh reading of an element, or of the one that the app has made in its place. `None` if it is no longer there.
    pub(super) async fn refind(&self, identity: &Identity) -> Result<Option<Found>> {
        self.prepare_for(identity);
        let remade = |tree: &Rc<Tree>| (tree.reach == Reach::Everything).then(|| identity.find_remade_in(tree))?;
        self.first_in(identity.window, &identity.id, |tree| identity.find_in(tree).or_else(|| remade(tree))).await
    }

    /// A holder is only in a tree that has its id and its texts.
    fn prepare_for(&self, identity: &Identity) {
        if identity.is_unlisted {
            self.read_details();
            self.read_texts();
        }
    }

    /// A ref's element, even if its name has changed. If it is not found, why it may be there all the same.
    pub async fn find_under_any_name(&self, target: &Target<'_>) -> Result<(Option<Found>, Option<String>)> {
        let Target::Ref(reference) = target else { return Ok((Some(self.find(target).await?), None)) };
        if self.engine.refs.is_forgotten(reference) {
            return Ok((None, None));
        }
        let shown = self.engine.refs.look_up(reference)?;
        self.prepare_for(&shown);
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
            (Some(tree), _) => absence::doubt(&tree, &selector).map(String::from),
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
        let gap = search.trees.iter().find_map(|tree| absence::doubt(tree, selector));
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
                format!(" in the part that could be read ({gap})"),
                if gap == Gap::Loading.reason() {
                    "Wait for it, then try again."
                } else {
                    "Scroll to it, then try again."
                },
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
