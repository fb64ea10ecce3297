//! Refs: numbers that stay with their elements.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    rc::Rc,
};

use aquarium_protocols::{
    Code, Error, Result,
    element::{Element, Ref},
    selector::loose_name,
    text::prefix,
    window::WindowId,
};

use crate::{Found, NodeId, Tree, build::content::MAX_VALUE_CHARS, target::Identity};

/// This many of the latest refs are kept though their objects have gone, since an app may make those anew.
const ALWAYS_KEPT: u64 = 2000;

pub struct Refs {
    tag: String,
    numbers: RefCell<HashMap<NodeId, u32>>,
    /// Each element as the agent last saw it, by its number, with the count of showings at that time.
    shown: RefCell<HashMap<u32, (Identity, u64)>>,
    last_number: Cell<u32>,
    showings: Cell<u64>,
    /// How many refs there may be before the next sweep.
    room: Cell<usize>,
    /// The number that was last given to an element of each likeness.
    by_likeness: RefCell<HashMap<u64, u32>>,
    /// A hash of every name that the agent has been shown from a tree, with its process.
    names: RefCell<HashSet<u64>>,
    /// The same since it last scrolled, with the first words of the rows that those elements were in.
    in_place: RefCell<HashSet<u64>>,
    /// A ref that another process has given out.
    adopted: RefCell<Option<(Ref, Identity)>>,
}

fn hash_of(name: &str, pid: Option<u32>) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one((loose_name(name), pid))
}

impl Refs {
    /// `tag` tells these refs from those of any other session.
    pub fn new(tag: String) -> Self {
        Self {
            tag,
            numbers: RefCell::default(),
            shown: RefCell::default(),
            last_number: Cell::default(),
            showings: Cell::default(),
            room: Cell::new(2 * ALWAYS_KEPT as usize),
            by_likeness: RefCell::default(),
            names: RefCell::default(),
            in_place: RefCell::default(),
            adopted: RefCell::default(),
        }
    }

    /// Gives an element its ref, and notes how it looks to the agent from now on.
    pub fn show(&self, node: &Found) -> Element {
        let identity = Identity::of(node);
        self.in_place.borrow_mut().extend(identity.key.iter().chain([&node.name]).map(|it| hash_of(it, identity.pid)));
        self.show_as(node, identity)
    }

    /// The same for one that is no longer in view. It may only have been scrolled away.
    pub(crate) fn show_gone(&self, node: &Found) -> Element {
        self.show_as(node, Identity::of(node))
    }

    fn show_as(&self, node: &Found, identity: Identity) -> Element {
        let (mut shown, mut numbers) = (self.shown.borrow_mut(), self.numbers.borrow_mut());
        let was_shown = !node.is_from_pixels() && !self.names.borrow_mut().insert(hash_of(&node.name, identity.pid));
        let likeness = identity.likeness(node.bounds);
        let predecessor = || {
            let number = *self.by_likeness.borrow().get(&likeness?)?;
            let (earlier, _) = shown.get(&number)?;
            (earlier.likeness(node.bounds) == likeness && node.tree.find(&earlier.id).is_none()).then_some(number)
        };
        let known = numbers.get(&node.id).copied().or_else(predecessor);
        // A ref must not pass to the row that has taken over its object.
        let has_anothers_name = |earlier: &Identity| {
            let is_first_in_row = node.is_row() && earlier.key.is_none() && earlier.name != node.name;
            is_first_in_row && was_shown
        };
        let is_still_its = |number: &u32| {
            shown.get(number).is_some_and(|(earlier, _)| {
                !earlier.was_recycled_as(node) && !earlier.has_other_data_in(node) && !has_anothers_name(earlier)
            })
        };
        let number = known.filter(is_still_its).unwrap_or_else(|| {
            self.last_number.update(|last| last + 1);
            self.last_number.get()
        });
        self.showings.update(|count| count + 1);
        if let Some((earlier, _)) = shown.insert(number, (identity, self.showings.get())) {
            numbers.remove(&earlier.id);
        }
        numbers.insert(node.id.clone(), number);
        self.by_likeness.borrow_mut().extend(likeness.map(|likeness| (likeness, number)));
        Element {
            reference: Ref { tag: self.tag.clone(), number },
            role: node.role,
            name: node
                .phrases
                .first()
                .filter(|_| node.is_unlisted)
                .map_or(node.name.clone(), |it| prefix(it, MAX_VALUE_CHARS).into()),
            value: node.value.clone(),
            states: node.states.clone(),
            actions: node.actions.clone(),
            details: node.details.clone(),
            bounds: node.bounds,
            window: node.window().clone(),
            children: None,
        }
    }

    /// Hands a ref on to the object that the app has made in place of its own.
    pub fn pass_on(&self, reference: &Ref, remade: &Found) {
        if reference.tag != self.tag {
            return;
        }
        self.numbers.borrow_mut().entry(remade.id.clone()).or_insert(reference.number);
        self.shown.borrow_mut().entry(reference.number).and_modify(|(_, at)| *at = self.showings.get());
    }

    /// Its tag, and each of its refs by number, for a process that ends before they are used.
    pub fn given_out(&self) -> (&str, HashMap<u32, Identity>) {
        (&self.tag, self.shown.borrow().iter().map(|(number, (identity, _))| (*number, identity.clone())).collect())
    }

    pub fn adopt(&self, reference: Ref, identity: Identity) {
        self.adopted.replace(Some((reference, identity)));
    }

    pub fn look_up(&self, reference: &Ref) -> Result<Identity> {
        if reference.tag != self.tag {
            let adopted = self.adopted.borrow().clone().filter(|(adopted, _)| adopted == reference);
            let stale = || Self::stale(reference, "is from another session, or from an earlier run of this one");
            return adopted.map(|(_, identity)| identity).ok_or_else(stale);
        }
        let shown = self.shown.borrow().get(&reference.number).map(|(identity, _)| identity.clone());
        let why = if self.is_forgotten(reference) { "was an element that has gone" } else { "was never given out" };
        shown.ok_or_else(|| Self::stale(reference, why))
    }

    /// Whether its element was found to have gone, long after it was last shown.
    pub fn is_forgotten(&self, reference: &Ref) -> bool {
        let was_given = reference.tag == self.tag && (1..=self.last_number.get()).contains(&reference.number);
        was_given && !self.shown.borrow().contains_key(&reference.number)
    }

    /// The refs whose elements should be looked for. There are none until the number of refs has doubled.
    pub fn due_for_sweep(&self) -> Vec<(u32, WindowId, NodeId)> {
        let shown = self.shown.borrow();
        if shown.len() < self.room.get() {
            return Vec::new();
        }
        self.room.set(2 * shown.len());
        let old = shown.iter().filter(|(_, (_, at))| at + ALWAYS_KEPT <= self.showings.get());
        old.map(|(number, (identity, _))| (*number, identity.window, identity.id.clone())).collect()
    }

    /// Unless the ref has passed to another object since.
    pub fn forget(&self, number: u32, gone: &NodeId) {
        let mut shown = self.shown.borrow_mut();
        if shown.get(&number).is_some_and(|(identity, _)| identity.id == *gone) {
            shown.remove(&number);
        }
    }

    pub fn end_sweep(&self) {
        let shown = self.shown.borrow();
        self.numbers.borrow_mut().retain(|_, number| shown.contains_key(number));
        self.by_likeness.borrow_mut().retain(|_, number| shown.contains_key(number));
        let described = shown.values().filter(|(identity, _)| !identity.id.is_from_pixels());
        self.names.replace(described.map(|(identity, _)| hash_of(&identity.name, identity.pid)).collect());
        self.in_place.borrow_mut().retain(|it| self.names.borrow().contains(it));
        self.room.set(2 * shown.len().max(ALWAYS_KEPT as usize));
    }

    /// Lets the refs in a row outlast a change that the agent has made to its first words.
    pub fn note_rewording(&self, cell: &Found, words: &str) {
        for (identity, _) in self.shown.borrow_mut().values_mut() {
            if identity.window == cell.window().id && identity.key.as_ref() == Some(&cell.name) {
                identity.key = Some(words.into());
            }
        }
    }

    /// Whether the agent has been shown an element with this name, in the app of one of these trees.
    pub fn has_shown(&self, name: &str, trees: &[Rc<Tree>]) -> bool {
        trees.iter().any(|tree| self.names.borrow().contains(&hash_of(name, tree.window.pid)))
    }

    /// From now on, a row that was shown may be missing only because its list no longer makes it.
    pub fn note_scrolling(&self) {
        self.in_place.borrow_mut().clear();
    }

    /// Like [`Self::has_shown`], since the last scroll.
    pub fn has_shown_in_place(&self, name: &str, trees: &[Rc<Tree>]) -> bool {
        trees.iter().any(|tree| self.in_place.borrow().contains(&hash_of(name, tree.window.pid)))
    }

    pub fn stale(reference: &Ref, why: &str) -> Error {
        Error::new(Code::StaleRef, format!("{reference} {why}"), "Take a new snapshot, or use a selector.")
    }
}
