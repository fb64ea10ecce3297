//! Waiting for an element: to come, to go, to be in a state, to have a value, or to have so many like it.

use aquarium_elements::{Found, Gap, Presence, raw::Flags, states, text};
use aquarium_engine::{
    observe::{Extent, Target},
    time::Attempt,
};
use aquarium_protocols::{
    Code, Error, Result,
    element::{Ref, State},
    error::json_name,
    role::Role,
    selector::Test,
    text::quote_short,
    tools::flow::{Awaited, Waited},
};

use super::{Outcome, Waiting, done, partial, proof::Doubt, unexpected};
use crate::base::processes;

pub(super) fn no_such_state(node: &Found, state: &str) -> Error {
    let hint = "Name the control itself, by its role too. A snapshot shows the states that it has.";
    Error::invalid(format!("{} cannot be {state}", node.label()), hint)
}

/// What a look into some elements has shown.
#[derive(Default)]
struct Shown {
    found: Option<Found>,
    doubt: Option<Doubt>,
}

impl Waiting<'_> {
    pub(super) async fn target(&self, target: &str) -> Result<Target<'_>> {
        let (look, window) = (self.look, self.args.window.as_deref());
        let target = Target::parse(target, window)?;
        if let (Target::Ref(reference), Some(window)) = (&target, window) {
            let (own, all) = (look.refs().look_up(reference)?.window, look.desktop().windows().await?);
            if all.iter().any(|it| it.id == own)
                && look.desktop().windows_named(&all, window)?.iter().all(|it| it.id != own)
            {
                let message = format!("{reference} is in {own}, and not in {}", quote_short(window, 60));
                return Err(Error::invalid(message, "A ref needs no window."));
            }
        }
        Ok(target)
    }

    /// The first of some matches that counts as there, and that has the text if one is given.
    async fn look_into(&self, matches: &[Found]) -> Result<Shown> {
        let is_there = |node: &Found| match self.state {
            // A page's dialog may have no size of its own, and show all the same.
            Awaited::Hidden => {
                let shows = |it: Found| it.is_in_page() && it.flags.contains(Flags::SHOWING);
                let is_nowhere = node.bounds.is_none() || !node.flags.contains(Flags::SHOWING);
                node.presence == Presence::InView || (is_nowhere && node.descendants().any(shows))
            }
            _ => node.presence != Presence::InClosedMenu,
        };
        let (mut matches, mut shown) = (matches.iter().collect::<Vec<_>>(), Shown::default());
        matches.sort_by_key(|node| node.gap == Some(Gap::Removed));
        for node in matches {
            let is_there = is_there(node) || self.look.witness().is_drawn_anyway(node).await;
            if !is_there || self.is_undrawn(node).await {
                continue;
            }
            let Some(part) = &self.args.text else { return Ok(Shown { found: Some(node.clone()), ..shown }) };
            self.note_seen(node);
            let (whole, gap) = match self.state == Awaited::Hidden || text::holder_of(node, part).is_some() {
                true => (node.clone(), None),
                false => self.look.elements().with_all_inside(node.clone()).await?,
            };
            if let Some(holder) = text::holder_of(&whole, part) {
                let found = if holder.gap == Some(Gap::Removed) { holder } else { node.clone() };
                return Ok(Shown { found: Some(found), ..shown });
            }
            let doubt = self.look.elements().whole_text(&whole).await?.doubt.or(gap.map(Gap::reason));
            shown.doubt = shown.doubt.or(doubt.or(text::untold_in(&whole)).map(Doubt::from));
        }
        Ok(shown)
    }

    pub(super) async fn for_any(&self, target: &str) -> Outcome {
        let look = self.look;
        let matches = match self.target(target).await? {
            Target::Selector(selector, window) => {
                let search = look.finder().search(&selector, window, Extent::Nearest).await?;
                if search.found.is_empty() {
                    return self.not_yet(&look.finder().miss(&search, &selector)?.message);
                }
                search.found
            }
            target => match look.finder().resolve_under_any_name(&target).await? {
                Attempt::Done(node) => vec![node],
                Attempt::NotYet(error) => return Ok(Attempt::NotYet(error)),
            },
        };
        match self.look_into(&matches).await?.found {
            Some(node) => self.found(&node, "").await,
            None if self.is_undrawn(&matches[0]).await => self.not_yet(&format!("{} is not drawn", matches[0].label())),
            None => self.not_yet(&format!("it is still {}", look.refs().show(&matches[0]))),
        }
    }

    /// The element, and why it may be there though it is not found.
    pub(super) async fn look_for_ref(&self, reference: Ref) -> Result<(Option<Found>, Option<Doubt>)> {
        let shown = self.look.refs().look_up(&reference).ok();
        let (found, doubt) = self.look.finder().find_under_any_name(&Target::Ref(reference)).await?;
        let part = shown.filter(|shown| !matches!(shown.role, Role::Window | Role::Dialog));
        let ended = part.and_then(|shown| shown.pid).filter(|pid| processes::is_ending(*pid));
        let ended = ended.map(|pid| Doubt::about_an_app(format!("its app (pid {pid}) has ended")));
        Ok((found, ended.or(doubt.map(Doubt::from))))
    }

    pub(super) async fn for_absence(&self, target: &str) -> Outcome {
        let still = if self.args.text.is_some() { "the text is still in" } else { "there is still" };
        let (selector, window) = match self.target(target).await? {
            Target::Selector(selector, window) => (selector, window),
            Target::Ref(reference) => {
                let (found, doubt) = self.look_for_ref(reference).await?;
                return match self.look_into(found.as_slice()).await? {
                    Shown { found: Some(node), .. } => self.found(&node, still).await,
                    shown => self.absent(target, doubt.or(shown.doubt)),
                };
            }
            Target::Known(_) => return Err(Error::internal("a caller's target is a ref or a selector")),
        };
        let mut search = self.look.finder().search(&selector, window, Extent::Nearest).await?;
        let mut shown = self.look_into(&search.found).await?;
        // A match that is hidden, or lacks the text, has ended the search before it came to the others.
        if shown.found.is_none() && !search.found.is_empty() {
            search = self.look.finder().search(&selector, window, Extent::Everywhere).await?;
            shown = self.look_into(&search.found).await?;
        }
        if let Some(node) = shown.found {
            return self.found(&node, still).await;
        }
        let miss = search.found.is_empty().then(|| self.look.finder().miss(&search, &selector)).transpose()?;
        match miss {
            Some(miss) if search.no_window.is_some() => Ok(Attempt::NotYet(miss)),
            Some(miss) if self.args.text.is_some() && !self.was_seen() => {
                let suggestion = "If it goes with its text, wait with target or text alone.".into();
                Ok(Attempt::NotYet(Error { suggestion, ..miss }))
            }
            _ => self.absent(target, self.doubt_about(&search, &selector).await?.or(shown.doubt)),
        }
    }

    /// Exactly one element has to match, since a second might read otherwise.
    pub(super) async fn for_one(&self, target: &str, test: Option<&Test>) -> Outcome {
        let (look, state) = (self.look, json_name(self.state));
        let subject = if self.state.of_element().is_some() { format!("{target} to be {state}") } else { target.into() };
        let expected = test.map_or(subject.clone(), |test| self.expected_of(&subject, test));
        let not_yet = |last_seen: &str, actual: serde_json::Value| {
            Ok(Attempt::NotYet(unexpected(look, &expected, last_seen, actual)))
        };
        let node = match look.finder().resolve_under_any_name(&self.target(target).await?).await? {
            Attempt::Done(node) => node,
            Attempt::NotYet(error) if error.code == Code::AmbiguousTarget => return Ok(Attempt::NotYet(error)),
            Attempt::NotYet(error) => return not_yet(&error.message, ().into()),
        };
        let is_in_state = match self.state.of_element() {
            Some((asked, _)) if !states::applies_to(&node, asked) => return Err(no_such_state(&node, &state)),
            Some((asked, is_wanted)) => states::holds(&node, asked, is_wanted),
            None => node.presence != Presence::InClosedMenu,
        };
        if !look.witness().is_really_there(&node).await {
            return self.found(&node, "").await;
        }
        if !is_in_state
            || (self.args.text.is_some() && self.look_into(std::slice::from_ref(&node)).await?.found.is_none())
        {
            let element = look.refs().show(&node);
            return not_yet(&format!("it is {element}"), serde_json::json!(element.states));
        }
        if self.state == Awaited::Enabled
            && let Some(doubt) = look.witness().doubt_about_enabled(&node).await
        {
            return Ok(Attempt::NotYet(partial(unexpected(look, &expected, doubt, serde_json::Value::Null), doubt)));
        }
        // The empty pattern matches any text, even one that is not known.
        let is_idle = |test: &&Test| !self.is_negated() && matches!(test, Test::Matches(it) if it.as_str().is_empty());
        let Some(test) = test.filter(|test| !is_idle(test)) else { return self.arrived(&node) };
        if node.is(State::Password) {
            let message = format!("{} holds a password, which is never read", node.label());
            return Err(Error::new(Code::ActionNotSupported, message, "Wait for what the app does with it."));
        }
        let (whole, gap) = if text::holds_a_value(&node) {
            (node.clone(), None)
        } else {
            look.elements().with_all_inside(node.clone()).await?
        };
        let inside = look.elements().whole_text(&whole).await?;
        let untold = text::untold_in(&whole).filter(|_| self.is_negated());
        match inside.doubt.or(gap.map(Gap::reason)).or(untold) {
            Some(doubt) => {
                let error = unexpected(look, &expected, &format!("not all of it is known ({doubt})"), inside.text);
                Ok(Attempt::NotYet(partial(error, doubt)))
            }
            None if text::passes(&whole, &inside.text, test) != self.is_negated() => self.arrived(&node),
            None => not_yet(&format!("it is {}", quote_short(&inside.text, 300)), inside.text.into()),
        }
    }

    pub(super) async fn for_count(&self, target: &str, wanted: usize) -> Outcome {
        let look = self.look;
        let Target::Selector(selector, window) = self.target(target).await? else {
            return Err(Error::invalid("a ref is always one element", "Give a selector to count."));
        };
        let mut search = look.finder().search(&selector, window, Extent::Everywhere).await?;
        look.pixels().check_has_a_source()?;
        if let Some(error) = search.no_window {
            return Ok(Attempt::NotYet(error));
        }
        search.found.retain(|node| node.presence != Presence::InClosedMenu);
        search.found.iter().for_each(|node| self.note_seen(node));
        let (count, removed) =
            (search.found.len(), search.found.iter().find_map(|it| it.gap.filter(|gap| *gap == Gap::Removed)));
        let expected = format!("{}{wanted} of {selector}", if self.is_negated() { "other than " } else { "" });
        match self.doubt_about(&search, &selector).await?.or(removed.map(|gap| gap.reason().into())) {
            Some(Doubt { reason, hint }) => {
                let error = unexpected(look, &expected, &format!("only {count} could be counted: {reason}"), count);
                Ok(Attempt::NotYet(partial(Error { suggestion: hint.into(), ..error }, &reason)))
            }
            None if (count == wanted) == self.is_negated() => {
                Ok(Attempt::NotYet(unexpected(look, &expected, &format!("there are {count}"), count)))
            }
            None => {
                done(Waited { count: Some(count), ..Waited::default() }, format!("there are {count} of {selector}"))
            }
        }
    }
}
