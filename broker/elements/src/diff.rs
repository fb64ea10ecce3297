//! What differs between two readings of a window.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use aquarium_protocols::{
    element::{ElementChanges, State},
    role::Role,
};

use crate::{Found, Gap, Tree, outline::is_blank_cell, refs::Refs, target::Identity};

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
        let now: HashSet<_> = after.nodes.iter().map(|node| &node.id).collect();
        let likeness = |node: &Found| Identity::of(node).likeness(node.bounds);
        let lost = earlier.values().filter(|old| !now.contains(&old.id));
        let remade: HashMap<_, _> = lost.filter_map(|old| Some((likeness(old)?, old.id.clone()))).collect();
        for node in after.all().filter(|node| !node.is_unlisted) {
            match earlier.remove(&node.id).or_else(|| earlier.remove(remade.get(&likeness(&node)?)?)) {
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
            .filter(|old| earlier.contains_key(&old.id) && !is_blank_cell(old) && !old.is_unlisted);
        self.gone.extend(gone);
    }

    /// A new dialog comes first, with what is in it. Then the changes, since they are what an action is usually for.
    pub fn list(&self, refs: &Refs, limit: usize) -> ElementChanges {
        let mut room = limit;
        let mut take = |nodes: &[Found], most: usize| {
            let taken: Vec<_> = nodes.iter().take(room.min(most)).map(|node| refs.show(node)).collect();
            room -= taken.len();
            taken
        };
        let dialog = self.appeared.iter().find(|node| matches!(node.role, Role::Dialog | Role::Window));
        let is_in_it =
            |node: &Found| dialog.is_some_and(|it| Rc::ptr_eq(&it.tree, &node.tree) && it.is_or_contains(node));
        let (leading, others): (Vec<Found>, Vec<Found>) = self.appeared.iter().cloned().partition(is_in_it);
        let (mut appeared, changed) = (take(&leading, limit), take(&self.changed, limit));
        appeared.extend(take(&others, limit));
        let gone = take(&self.gone, limit / 5);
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
