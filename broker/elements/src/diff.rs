//! What differs between two readings of a window.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use aquarium_protocols::{element::State, role::Role};

use crate::{Found, Gap, NodeId, Tree, outline::is_blank_cell, sheet, target::Identity};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Change {
    Changed,
    /// A tool has been enabled or disabled, and nothing else.
    Toggled,
    Appeared,
    Gone,
}

/// What scrolling has brought into view, as it then was, and what it has taken away.
#[derive(Default)]
pub struct Scrolled {
    came: HashMap<NodeId, Found>,
    went: HashSet<NodeId>,
}

impl Scrolled {
    /// Nothing but scrolling has happened between the two readings.
    pub fn add(&mut self, before: &Rc<Tree>, after: &Rc<Tree>) {
        let only_in = |tree: &Rc<Tree>, other: &Rc<Tree>| {
            let others: HashSet<&NodeId> = other.nodes.iter().map(|node| &node.id).collect();
            tree.all().filter(|it| !others.contains(&it.id) && can_scroll(it)).collect::<Vec<_>>()
        };
        self.came.extend(only_in(after, before).into_iter().map(|node| (node.id.clone(), node)));
        self.went.extend(only_in(before, after).into_iter().map(|node| node.id.clone()));
    }
}

fn can_scroll(node: &Found) -> bool {
    !node.scrollers.is_empty() || node.is_in_page() || node.self_and_ancestors().any(|it| it.is_row())
}

#[derive(Default)]
pub struct Diff {
    pub(crate) changes: Vec<(Change, Found)>,
    /// What has only scrolled into view, and how many have only scrolled out of it.
    pub(crate) came: Vec<Found>,
    pub(crate) went: usize,
}

impl Diff {
    pub fn add(&mut self, before: Option<&Rc<Tree>>, after: &Rc<Tree>, scrolled: &Scrolled) {
        let mut earlier: HashMap<_, Found> =
            before.iter().flat_map(|tree| tree.all()).map(|it| (it.id.clone(), it)).collect();
        let now: HashSet<_> = after.nodes.iter().map(|node| &node.id).collect();
        let likeness = |node: &Found| Identity::of(node).likeness(node.bounds);
        let lost = earlier.values().filter(|old| !now.contains(&old.id));
        let remade: HashMap<_, _> = lost.filter_map(|old| Some((likeness(old)?, old.id.clone()))).collect();
        let (old_view, new_view) = (before.map(sheet::View::of), Some(sheet::View::of(after)));
        let is_beyond = |view: &Option<sheet::View>, node: &Found| view.as_ref().is_some_and(|it| it.leaves_out(node));
        for node in after.all().filter(|node| !node.is_unlisted) {
            let old = earlier.remove(&node.id).or_else(|| earlier.remove(remade.get(&likeness(&node)?)?));
            match (old, scrolled.came.get(&node.id)) {
                (Some(old), _) if differs(&old, &node) => self.changes.push((change_of(&old, &node), node)),
                (Some(_), _) => {}
                (None, Some(old)) if differs(old, &node) => self.changes.push((Change::Changed, node)),
                (None, _) if is_empty_cell(&node) => {}
                (None, Some(_)) => self.came.push(node),
                (None, None) if is_beyond(&old_view, &node) && !node.is(State::Focused) => self.came.push(node),
                (None, None) => self.changes.push((Change::Appeared, node)),
            }
        }
        // What a partial reading lacks may still be there.
        if after.gap().is_some_and(|gap| gap != Gap::Loading) {
            return;
        }
        let is_gone = |old: &Found| earlier.contains_key(&old.id) && !is_empty_cell(old) && !old.is_unlisted;
        for old in before.iter().flat_map(|tree| tree.all()).filter(is_gone) {
            match scrolled.went.contains(&old.id) || is_beyond(&new_view, &old) {
                true => self.went += 1,
                false => self.changes.push((Change::Gone, old)),
            }
        }
    }
}

fn change_of(old: &Found, new: &Found) -> Change {
    let others = |node: &Found| node.states.iter().copied().filter(|it| *it != State::Disabled).collect::<Vec<_>>();
    let is_a_tool = new.ancestors().any(|it| it.role == Role::Toolbar);
    if is_a_tool && (&old.name, &old.value, others(old)) == (&new.name, &new.value, others(new)) {
        Change::Toggled
    } else {
        Change::Changed
    }
}

/// Or one of a sheet that does not show.
fn is_empty_cell(node: &Found) -> bool {
    is_blank_cell(node)
        || (node.is_spreadsheet_cell()
            && (node.visible.is_none() || node.value.as_deref() == Some(""))
            && !node.is(State::Focused))
}

/// Losing the focus does not count, since whatever gained it is listed. A document's selection is told in a line.
fn differs(old: &Found, new: &Found) -> bool {
    let is_told_apart = |state: State| {
        state == State::Focused
            || (state == State::Selected && (new.is_spreadsheet_cell() || new.role == Role::Paragraph))
    };
    let states = |node: &Found| node.states.iter().copied().filter(|it| !is_told_apart(*it)).collect::<Vec<_>>();
    let is_said_by_its_combo =
        new.ancestors().next().is_some_and(|it| it.role == Role::Combobox && it.value == new.value);
    (old.role, &old.name) != (new.role, &new.name)
        || (old.value != new.value && !is_said_by_its_combo)
        || states(old) != states(new)
        || (new.is(State::Focused) && !old.is(State::Focused))
}
