//! What differs between two readings of a window.

use std::{collections::HashMap, rc::Rc};

use aquarium_protocols::element::{Element, State};
use serde::Serialize;

use super::{Found, Refs, Tree, outline::is_blank_cell};

#[derive(Default)]
pub struct Diff {
    appeared: Vec<Found>,
    changed: Vec<Found>,
    gone: Vec<Found>,
}

#[derive(Default, Serialize)]
pub struct Listed {
    appeared: Vec<Element>,
    changed: Vec<Element>,
    gone: Vec<Element>,
    /// How many more there are.
    omitted: usize,
}

impl Diff {
    pub fn add(&mut self, before: Option<&Rc<Tree>>, after: &Rc<Tree>) {
        let mut earlier: HashMap<_, Found> =
            before.iter().flat_map(|tree| tree.all()).map(|it| (it.object.key.clone(), it)).collect();
        for node in after.all() {
            match earlier.remove(&node.object.key) {
                None if is_blank_cell(&node) => {}
                None => self.appeared.push(node),
                Some(old) if differs(&old, &node) => self.changed.push(node),
                Some(_) => {}
            }
        }
        let gone = before
            .iter()
            .flat_map(|tree| tree.all())
            .filter(|old| earlier.contains_key(&old.object.key) && !is_blank_cell(old));
        self.gone.extend(gone);
    }

    /// Changes first, since they are what an action is usually for.
    pub fn list(&self, refs: &Refs, limit: usize) -> Listed {
        let mut room = limit;
        let mut take = |nodes: &[Found], most: usize| {
            let taken: Vec<Element> = nodes.iter().take(room.min(most)).map(|node| refs.show(node)).collect();
            room -= taken.len();
            taken
        };
        let (changed, appeared, gone) =
            (take(&self.changed, limit), take(&self.appeared, limit), take(&self.gone, limit / 5));
        let omitted = self.changed.len() + self.appeared.len() + self.gone.len() - (limit - room);
        Listed { appeared, changed, gone, omitted }
    }
}

/// Losing the focus is no news: whatever gained it is listed.
fn differs(old: &Found, new: &Found) -> bool {
    let lasting =
        |node: &Found| node.states.iter().copied().filter(|state| *state != State::Focused).collect::<Vec<_>>();
    (old.role, &old.name, &old.value) != (new.role, &new.name, &new.value)
        || lasting(old) != lasting(new)
        || (new.is(State::Focused) && !old.is(State::Focused))
}

impl Listed {
    pub fn lines(&self) -> Vec<String> {
        let kinds = [("~", &self.changed), ("+", &self.appeared), ("-", &self.gone)];
        let lines = kinds
            .into_iter()
            .flat_map(|(sign, elements)| elements.iter().map(move |element| format!("{sign} {element}")));
        lines
            .chain(
                (self.omitted > 0)
                    .then(|| format!("… and {} more; take a snapshot to see how things stand", self.omitted)),
            )
            .collect()
    }
}
