//! Which element a caller means.

use std::rc::Rc;

use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, Ref},
    selector::{Selector, Step, Target},
    text::quote_short,
    window::{WindowInfo, WindowState},
};

use super::{Attempt, until, windows};
use crate::{
    a11y::{self, Found, Presence, Reach, Refs, Tree, select},
    dispatch::Context,
    policy::gate,
};

const MAX_CANDIDATES: usize = 10;

pub enum Wanted<'a> {
    Named {
        target: Target,
        window: Option<&'a str>,
    },
    /// One that has been found already, wherever it has got to.
    Again(Found),
}

impl<'a> Wanted<'a> {
    pub fn new(target: &str, window: Option<&'a str>) -> Result<Self> {
        Ok(Self::Named { target: Target::parse(target)?, window })
    }

    /// Waits until exactly one element matches.
    pub async fn find(&self, context: &Context<'_>) -> Result<Found> {
        until(context, async || self.look(context).await).await
    }

    pub async fn look(&self, context: &Context<'_>) -> Result<Attempt<Found>> {
        match self {
            Self::Named { target: Target::Ref(reference), .. } => by_ref(context, reference).await.map(Attempt::Done),
            Self::Named { target: Target::Selector(selector), window } => {
                let search = Search::run(context, selector, *window).await?;
                Ok(match &search.found[..] {
                    [only] => Attempt::Done(only.clone()),
                    [] => Attempt::NotYet(search.miss(context, selector)?),
                    several => Attempt::NotYet(ambiguous(context, selector, several)),
                })
            }
            Self::Again(known) => match again(context, known).await? {
                Some(found) => Ok(Attempt::Done(found)),
                None => Err(Error::new(
                    Code::ElementNotFound,
                    format!("{} has gone", known.label()),
                    "Take a new snapshot.",
                )),
            },
        }
    }
}

/// A fresh reading of an element. `None` if it is no longer there.
pub async fn again(context: &Context<'_>, known: &Found) -> Result<Option<Found>> {
    first_in(context, known.window().id, |tree| tree.find(&known.object)).await
}

async fn first_in(
    context: &Context<'_>,
    window: aquarium_protocols::window::WindowId,
    pick: impl Fn(&Rc<Tree>) -> Option<Found>,
) -> Result<Option<Found>> {
    for reach in [Reach::InView, Reach::Everything] {
        if let Some(found) = a11y::tree(context, window, reach).await?.as_ref().and_then(&pick) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

async fn by_ref(context: &Context<'_>, reference: &Ref) -> Result<Found> {
    let shown = context.session.a11y.refs.look_up(reference)?;
    let was = aquarium_protocols::element::describe(shown.role, &shown.name, None, &[]);
    let pick = |tree: &Rc<Tree>| tree.all().find(|it| it.object.key == shown.key);
    match first_in(context, shown.window, pick).await? {
        Some(found) if (found.role, &found.name) == (shown.role, &shown.name) => Ok(found),
        Some(found) => Err(Refs::stale(reference, &format!("was {was}, and is now {}", found.label()))),
        None => Err(Refs::stale(reference, &format!("was {was}, which has gone"))),
    }
}

/// One pass over the windows for a selector.
#[derive(Default)]
pub struct Search {
    pub found: Vec<Found>,
    searched: Vec<Rc<Tree>>,
    treeless: Vec<WindowInfo>,
    no_window: Option<Error>,
}

impl Search {
    pub async fn run(context: &Context<'_>, selector: &Selector, window: Option<&str>) -> Result<Self> {
        let all = context.session.windows().await?;
        let mut search = Self::default();
        let (first, rest): (Vec<_>, Vec<_>) = match window.map(|wanted| windows::pick(&all, wanted)) {
            Some(Ok(named)) => gate::check_window(&named).map(|()| (vec![named], Vec::new()))?,
            Some(Err(error)) if error.code == Code::WindowNotFound => {
                return Ok(Self { no_window: Some(error), ..search });
            }
            Some(Err(error)) => return Err(error),
            None => all.into_iter().filter(|window| !window.excluded).partition(|window| window.focused),
        };
        // A frozen app elsewhere must not hide what the others have.
        let is_awake = |window: &WindowInfo| !window.pid.is_some_and(crate::session::processes::is_stopped);
        let (shown, minimized): (Vec<_>, Vec<_>) =
            rest.into_iter().filter(is_awake).partition(|it| it.state != WindowState::Minimized);
        let mut in_closed_menus = Vec::new();
        for group in [first, shown, minimized] {
            let mut matches = Vec::new();
            for window in &group {
                matches.push(search.within(context, selector, window).await?);
            }
            let has_exact = matches.iter().any(|it| it.is_exact && !it.found.is_empty());
            let found = matches.into_iter().filter(|it| it.is_exact || !has_exact).flat_map(|it| it.found);
            let (closed, open): (Vec<_>, Vec<_>) = found.partition(|it| it.presence == Presence::InClosedMenu);
            if !open.is_empty() {
                return Ok(Self { found: open, ..search });
            }
            in_closed_menus.extend(closed);
        }
        Ok(Self { found: in_closed_menus, ..search })
    }

    /// What is in view wins, unless its name matches only loosely or the selector counts.
    async fn within(
        &mut self,
        context: &Context<'_>,
        selector: &Selector,
        window: &WindowInfo,
    ) -> Result<select::Matches> {
        let Some(in_view) = a11y::ready_tree(context, window, Reach::InView).await? else {
            self.treeless.push(window.clone());
            return Ok(select::Matches::default());
        };
        let near = select::select(&in_view, selector);
        let counts = selector.0.iter().any(|step| step.index.is_some());
        let is_all = in_view.out_of_view == 0 && in_view.complete;
        if !near.found.is_empty() && (is_all || (near.is_exact && !counts)) {
            return Ok(near);
        }
        let whole = a11y::tree(context, window.id, Reach::Everything).await?.unwrap_or(in_view);
        let mut far = select::select(&whole, selector);
        self.searched.push(whole);
        if !near.found.is_empty() {
            far.found.retain(|it| it.presence != Presence::InClosedMenu);
        }
        Ok(if far.found.is_empty() || (!far.is_exact && !counts && !near.found.is_empty()) { near } else { far })
    }

    /// Why nothing was found. An `Err` is a reason that waiting will not mend.
    pub fn miss(&self, context: &Context<'_>, selector: &Selector) -> Result<Error> {
        if let Some(fault) = context.session.a11y.fault() {
            return Err(fault);
        }
        if let Some(error) = &self.no_window {
            return Ok(error.clone());
        }
        let last = selector.0.last().cloned().unwrap_or_default();
        let near = select::nearest(self.searched.iter().flat_map(|tree| tree.all()), &last);
        let (candidates, listing) = list(context, &near);
        let (note, hint) = match (&self.treeless[..], self.searched.is_empty()) {
            ([], true) => (": no window is open".into(), "Open an app with agent_open_app."),
            ([window, ..], true) => (
                format!(": {} has no accessibility tree", window.label()),
                "Look with agent_screenshot, and act by x and y.",
            ),
            _ if self.searched.iter().any(|tree| !tree.complete) => {
                (" in the part that could be read".into(), "Scroll to it, then try again.")
            }
            _ if self
                .searched
                .iter()
                .any(|tree| tree.toolkit().is_browser() && tree.nodes.iter().skip(1).any(|it| it.is_modal())) =>
            {
                (", and a modal dialog hides the rest of the page".into(), "Answer or close that dialog first.")
            }
            _ if near.is_empty() => (String::new(), "Take a snapshot to see what is there."),
            _ => ("; the nearest are".into(), "Use one of these, or take a snapshot."),
        };
        Ok(Error::new(Code::ElementNotFound, format!("nothing matches {selector}{note}{listing}"), hint)
            .with("candidates", candidates))
    }
}

pub fn list(context: &Context<'_>, nodes: &[Found]) -> (Vec<Element>, String) {
    let elements: Vec<Element> =
        nodes.iter().take(MAX_CANDIDATES).map(|node| context.session.a11y.refs.show(node)).collect();
    let line = |(element, node): (&Element, &Found)| {
        let holder = node
            .ancestors()
            .find(|it| !it.name.is_empty())
            .map(|it| format!(" in {} {}", it.role, quote_short(&it.name, 60)));
        format!("\n  {element}{}", holder.unwrap_or_default())
    };
    let listing = elements.iter().zip(nodes).map(line).collect();
    (elements, listing)
}

fn ambiguous(context: &Context<'_>, selector: &Selector, found: &[Found]) -> Error {
    let (candidates, listing) = list(context, found);
    let is_shared = |holder: &Found| {
        found.iter().filter(|it| Rc::ptr_eq(&it.tree, &holder.tree) && holder.contains(it)).count() > 1
    };
    let mut narrower = selector.clone();
    match found.iter().take(MAX_CANDIDATES).flat_map(Found::ancestors).find(|it| !it.name.is_empty() && !is_shared(it))
    {
        Some(holder) => narrower.0.insert(
            selector.0.len() - 1,
            Step { role: Some(holder.role), name: Some(holder.name.clone()), index: None },
        ),
        None => narrower.0.iter_mut().last().into_iter().for_each(|last| last.index = Some(1)),
    }
    let message = format!("{} elements match {selector}{listing}", found.len());
    Error::new(Code::AmbiguousTarget, message, format!("Use a ref, or narrow it: {narrower}"))
        .with("candidates", candidates)
}
