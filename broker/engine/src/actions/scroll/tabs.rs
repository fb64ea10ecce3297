//! Finding a tab that its bar has no room for, and does not describe.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, Reach, Tree};
use aquarium_protocols::{Result, element::State, role::Role};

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
