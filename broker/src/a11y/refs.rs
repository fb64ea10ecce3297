//! Refs: numbers that stay with their elements.

use std::{cell::RefCell, collections::HashMap};

use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, Ref},
    role::Role,
    window::WindowId,
};

use super::{Found, object::Key};

pub struct Refs {
    tag: String,
    numbers: RefCell<HashMap<Key, u32>>,
    /// By number, from 1.
    shown: RefCell<Vec<Shown>>,
}

/// An element as the agent last saw it.
#[derive(Clone)]
pub struct Shown {
    pub key: Key,
    pub window: WindowId,
    pub role: Role,
    pub name: String,
}

impl Refs {
    pub(super) fn new() -> Self {
        Self { tag: crate::random::tag(3), numbers: RefCell::default(), shown: RefCell::default() }
    }

    /// Gives an element its ref, and notes how it looks to the agent from now on.
    pub fn show(&self, node: &Found) -> Element {
        let mut shown = self.shown.borrow_mut();
        let now =
            Shown { key: node.object.key.clone(), window: node.window().id, role: node.role, name: node.name.clone() };
        let number = *self.numbers.borrow_mut().entry(now.key.clone()).or_insert(shown.len() as u32 + 1);
        match shown.get_mut(number as usize - 1) {
            Some(before) => *before = now,
            None => shown.push(now),
        }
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

    pub fn look_up(&self, reference: &Ref) -> Result<Shown> {
        if reference.tag != self.tag {
            return Err(Self::stale(reference, "is from another session, or from an earlier run of this one"));
        }
        let shown =
            (reference.number as usize).checked_sub(1).and_then(|index| self.shown.borrow().get(index).cloned());
        shown.ok_or_else(|| Self::stale(reference, "was never given out"))
    }

    pub fn stale(reference: &Ref, why: &str) -> Error {
        Error::new(Code::StaleRef, format!("{reference} {why}"), "Take a new snapshot, or use a selector.")
    }
}
