//! What a caller is told if a selector matches no element, or several.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, Presence, Reach, Tree, absence, select, untold};
use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, State, describe},
    selector::{Filter, Selector},
    text::quote_short,
};

use super::{Finder, Search};
use crate::time::Attempt;

const MAX_CANDIDATES: usize = 10;

/// Where an element is, to tell it from another that is described in the same words.
fn whereabouts(node: &Found) -> String {
    let is_other_words = |it: &&aquarium_elements::Node| !it.name.is_empty() && it.name != node.name;
    let before = node.tree.nodes[1.min(node.index)..node.index].iter().rfind(is_other_words);
    let after = before.map(|it| format!(", after {}", it.label())).unwrap_or_default();
    let place = node.visible.map_or("out of view".into(), |area| format!("at {}", area.centre()));
    format!("{after}, {place} in {}", node.window().id)
}

impl Finder<'_> {
    pub(crate) fn one_of(&self, search: &Search, selector: &Selector) -> Result<Attempt<Found>> {
        if let Some(doubt) = search.doubt {
            let message = format!("which element {selector} means cannot be known: {doubt}");
            let error = Error::new(Code::ElementNotFound, message, "Name it by its words.");
            return Ok(Attempt::NotYet(error.with("complete", false).with("reason", doubt)));
        }
        Ok(match &search.found[..] {
            [only] => self.doubt_about_twins(only, selector).map_or(Attempt::Done(only.clone()), Attempt::NotYet),
            [] => Attempt::NotYet(self.miss(search, selector)?),
            // Playwright does not wait for a twin to go.
            several if selector.is_locator() => return Err(self.ambiguous(selector, several)),
            several => Attempt::NotYet(self.ambiguous(selector, several)),
        })
    }

    /// A tree that was cut short may lack a second match. That does not matter for a match in view, which would win.
    fn doubt_about_twins(&self, only: &Found, selector: &Selector) -> Option<Error> {
        let counts = selector.0.iter().any(|step| step.index.is_some());
        let may_lose = only.tree.reach == Reach::InView || only.presence != Presence::InView || counts;
        let gap = [Gap::TooLarge, Gap::OutOfTime].into_iter().find(|gap| may_lose && only.tree.has_gap(*gap))?;
        let (candidates, listing) = self.list(std::slice::from_ref(only));
        let message = format!("one element matches {selector}, and there may be more ({}){listing}", gap.reason());
        let error = Error::new(Code::AmbiguousTarget, message, "If that is the one, use its ref.");
        Some(error.with("candidates", candidates).with("complete", false).with("reason", gap.reason()))
    }

    /// Why nothing was found. An `Err` is a reason that waiting will not mend.
    pub fn miss(&self, search: &Search, selector: &Selector) -> Result<Error> {
        if search.drawn.is_empty() {
            self.searcher.pixels.check_has_a_source()?;
        }
        if let Some(error) = &search.no_window {
            return Ok(error.clone());
        }
        search.trees.iter().try_for_each(|tree| untold::check_is_told(tree, selector))?;
        let last = selector.0.last().cloned().unwrap_or_default();
        let near = select::nearest(search.trees.iter().chain(&search.drawn).flat_map(Tree::all), &last);
        let (candidates, listing) = self.list(&near);
        // Scrolling cannot help in a window that lacks what the element is in, if another has that.
        let outer = Selector(selector.0[..selector.0.len().saturating_sub(1)].into());
        let has_outer = |tree: &&Rc<Tree>| !select::select(tree, &outer).found.is_empty();
        let is_anywhere = search.trees.iter().any(|tree| has_outer(&tree));
        let gap = search
            .trees
            .iter()
            .filter(|it| !is_anywhere || has_outer(it))
            .find_map(|tree| absence::doubt(tree, selector));
        let by_pixels =
            search.treeless.first().map(|window| self.searcher.pixels.treeless_hint(window)).unwrap_or_default();
        let (note, hint) = match (search.treeless.first(), gap) {
            (None, _) if search.trees.is_empty() => (": no window is open".into(), "Open an app with agent_open_app."),
            (Some(window), _) if search.trees.is_empty() && !near.is_empty() => (
                format!(": {} has no accessibility tree, and the nearest words in its pixels are", window.label()),
                "They have only the role text, and may be misread. Use a ref, or look with agent_screenshot.",
            ),
            (Some(window), _) if search.trees.is_empty() => {
                (format!(": {} has no accessibility tree", window.label()), by_pixels.as_str())
            }
            (_, Some(untold::BEHIND_DIALOG)) => {
                (", and a modal dialog hides the rest of the page".into(), "Answer or close that dialog first.")
            }
            (_, Some(gap)) => (
                format!(" in the part that could be read ({gap})"),
                if gap == Gap::Loading.reason() {
                    "Wait for it, then try again."
                } else {
                    "Scroll to it, then try again."
                },
            ),
            _ if near.is_empty() => (String::new(), "Take a snapshot to see what is there."),
            _ => ("; the nearest are".into(), "Use one of these, or take a snapshot."),
        };
        let aside: String =
            self.searcher.tables.note().iter().chain(&search.undescribed).map(|it| format!("\n({it})")).collect();
        Ok(Error::new(Code::ElementNotFound, format!("nothing matches {selector}{note}{listing}{aside}"), hint)
            .with("candidates", candidates))
    }

    /// Candidates for an error: as data, and as lines of text.
    pub(crate) fn list(&self, nodes: &[Found]) -> (Vec<Element>, String) {
        let elements: Vec<Element> = nodes.iter().take(MAX_CANDIDATES).map(|node| self.refs.show(node)).collect();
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

    pub fn ambiguous(&self, selector: &Selector, found: &[Found]) -> Error {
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
