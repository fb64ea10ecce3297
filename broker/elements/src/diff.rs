//! What differs between two readings of a window.

use std::{collections::HashMap, rc::Rc};

use aquarium_protocols::element::{ElementChanges, State};

use crate::{Found, Gap, Tree, outline::is_blank_cell, refs::Refs};

#[derive(Default)]
pub struct Diff {
    appeared: Vec<Found>,
    changed: Vec<Found>,
    gone: Vec<Found>,
}

impl Diff {
    pub fn add(&mut self, before: Option<&Rc<Tree>>, after: &Rc<Tree>) {
        let mut earlier: HashMap<_, Found> =
            before.iter().flat_map(|tree| tree.all()).map(|it| (it.id.clone(), it)).collect();
        for node in after.all() {
            match earlier.remove(&node.id) {
                None if is_blank_cell(&node) => {}
                None => self.appeared.push(node),
                Some(old) if differs(&old, &node) => self.changed.push(node),
                Some(_) => {}
            }
        }
        // What a partial reading lacks may still be there.
        if after.gap().is_some_and(|gap| gap != Gap::Loading) {
            return;
        }
        let gone = before
            .iter()
            .flat_map(|tree| tree.all())
            .filter(|old| earlier.contains_key(&old.id) && !is_blank_cell(old));
        self.gone.extend(gone);
    }

    /// Changes first, since they are what an action is usually for.
    pub fn list(&self, refs: &Refs, limit: usize) -> ElementChanges {
        let mut room = limit;
        let mut take = |nodes: &[Found], most: usize| {
            let taken: Vec<_> = nodes.iter().take(room.min(most)).map(|node| refs.show(node)).collect();
            room -= taken.len();
            taken
        };
        let (changed, appeared, gone) =
            (take(&self.changed, limit), take(&self.appeared, limit), take(&self.gone, limit / 5));
        let omitted = self.changed.len() + self.appeared.len() + self.gone.len() - (limit - room);
        ElementChanges { appeared, changed, gone, omitted }
    }
}

/// Losing the focus does not count, since whatever gained it is listed.
fn differs(old: &Found, new: &Found) -> bool {
    let states =
        |node: &Found| node.states.iter().copied().filter(|state| *state != State::Focused).collect::<Vec<_>>();
    (old.role, &old.name, &old.value) != (new.role, &new.name, &new.value)
        || states(old) != states(new)
        || (new.is(State::Focused) && !old.is(State::Focused))
}
