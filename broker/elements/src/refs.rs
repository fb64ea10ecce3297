//! Refs: numbers that stay with their elements.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, Ref},
    selector::loose_name,
};

use crate::{Found, NodeId, target::Identity};

pub struct Refs {
    tag: String,
    numbers: RefCell<HashMap<NodeId, u32>>,
    /// Each element as the agent last saw it, by number from 1.
    shown: RefCell<Vec<Identity>>,
    /// The number that was last given to an element of each likeness.
    by_likeness: RefCell<HashMap<u64, u32>>,
    /// A hash of every name that the agent has been shown.
    names: RefCell<HashSet<u64>>,
}

fn hash_of(name: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(loose_name(name))
}

impl Refs {
    /// `tag` tells these refs from those of any other session.
    pub fn new(tag: String) -> Self {
        Self {
            tag,
            numbers: RefCell::default(),
            shown: RefCell::default(),
            by_likeness: RefCell::default(),
            names: RefCell::default(),
        }
    }

    /// Gives an element its ref, and notes how it looks to the agent from now on.
    pub fn show(&self, node: &Found) -> Element {
        let (mut shown, mut numbers) = (self.shown.borrow_mut(), self.numbers.borrow_mut());
        let identity = Identity::of(node);
        self.names.borrow_mut().insert(hash_of(&node.name));
        let likeness = identity.likeness(node.bounds);
        let predecessor = || {
            let number = *self.by_likeness.borrow().get(&likeness?)?;
            let earlier = &shown[number as usize - 1];
            (earlier.likeness(node.bounds) == likeness && node.tree.find(&earlier.id).is_none()).then_some(number)
        };
        let known = numbers.get(&node.id).copied().or_else(predecessor);
        // A ref must not pass to the row that has taken over its object.
        let number = match known.filter(|number| !shown[*number as usize - 1].was_recycled_as(node)) {
            Some(number) => {
                let earlier = std::mem::replace(&mut shown[number as usize - 1], identity);
                numbers.remove(&earlier.id);
                numbers.insert(node.id.clone(), number);
                number
            }
            None => {
                shown.push(identity);
                numbers.insert(node.id.clone(), shown.len() as u32);
                shown.len() as u32
            }
        };
        self.by_likeness.borrow_mut().extend(likeness.map(|likeness| (likeness, number)));
        Element {
            reference: Ref { tag: self.tag.clone(), number },
            role: node.role,
            name: node.name.clone(),
            value: node.value.clone(),
            states: node.states.clone(),
            actions: node.actions.clone(),
            bounds: node.bounds,
            window: node.window().clone(),
            children: None,
        }
    }

    /// Hands a ref on to the object that the app has made in place of its own.
    pub fn pass_on(&self, reference: &Ref, remade: &Found) {
        self.numbers.borrow_mut().entry(remade.id.clone()).or_insert(reference.number);
    }

    pub fn look_up(&self, reference: &Ref) -> Result<Identity> {
        if reference.tag != self.tag {
            return Err(Self::stale(reference, "is from another session, or from an earlier run of this one"));
        }
        let shown =
            (reference.number as usize).checked_sub(1).and_then(|index| self.shown.borrow().get(index).cloned());
        shown.ok_or_else(|| Self::stale(reference, "was never given out"))
    }

    /// Whether the agent has been shown an element with this name.
    pub fn has_shown(&self, name: &str) -> bool {
        self.names.borrow().contains(&hash_of(name))
    }

    pub fn stale(reference: &Ref, why: &str) -> Error {
        Error::new(Code::StaleRef, format!("{reference} {why}"), "Take a new snapshot, or use a selector.")
    }
}
