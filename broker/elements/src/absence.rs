//! Whether a tree proves that a selector has no more matches than were found in it.

use std::rc::Rc;

use aquarium_protocols::{
    element::State,
    role::Role,
    selector::{Field, Filter, Selector, Step},
};

use crate::{
    Found, Gap, Tree, filter, locate,
    select::{is_cell_address, select},
    states, text,
};

/// Whether a match may be in the rows that `list` has not made.
fn may_be_in_far_rows(list: &Found, selector: &Selector) -> bool {
    let Some((last, outer)) = selector.0.split_last() else { return false };
    let looks_inside =
        |filter: &Filter| matches!(filter, Filter::Field(Field::Text, _) | Filter::Has(_) | Filter::HasText(_));
    let may_be_in_a_row = match last.role {
        Some(Role::Window | Role::Dialog | Role::Alert) => selector.has_filter(&looks_inside),
        role if list.role == Role::TabList => role.is_none_or(|role| role == Role::Tab),
        // The far rows of a spreadsheet hold only cells, which are named after their addresses.
        role if list.profile.reading.has_spreadsheets => {
            role.is_none_or(|role| role == Role::Cell) && last.name.as_deref().is_none_or(is_cell_address)
        }
        _ => true,
    };
    let scopes = select(&list.tree, &Selector(outer.into())).found;
    let is_elsewhere = |scope: &Found| !scope.is_or_contains(list) && !list.contains(scope);
    may_be_in_a_row && (scopes.is_empty() || !scopes.iter().all(is_elsewhere))
}

/// What a step would match but for its filters and its index, with those filters. Steps within `has` are included.
fn unfiltered(tree: &Rc<Tree>, selector: &Selector) -> Vec<(Filter, Vec<Found>)> {
    let mut all = Vec::new();
    for (index, step) in selector.0.iter().enumerate() {
        let is_identifying = |it: &&Filter| matches!(it, Filter::Field(Field::Id | Field::Name, _) | Filter::Near(_));
        let filters = step.filters.iter().filter(is_identifying).cloned().collect();
        let bare = Step { role: step.role, name: step.name.clone(), by: step.by.clone(), filters, ..Step::default() };
        for filter in step.filters.iter().chain(&step.checks).filter(|it| !is_identifying(it)) {
            let found = match bare == Step::default() {
                true => tree.all().collect(),
                false => select(tree, &Selector([&selector.0[..index], std::slice::from_ref(&bare)].concat())).found,
            };
            match filter {
                Filter::Has(inner) => all.extend(unfiltered(tree, inner)),
                _ => all.push((filter.clone(), found)),
            }
        }
    }
    all
}

/// Why it does not.
pub fn doubt(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    let hides_a_match = |node: &Found| match node.gap? {
        Gap::Removed => None,
        Gap::FarRows => may_be_in_far_rows(node, selector).then_some(Gap::FarRows),
        gap => Some(gap),
    };
    let unread = |(filter, nodes): (Filter, Vec<Found>)| match filter {
        Filter::Field(Field::Value, _) => {
            nodes.iter().filter(|it| filter::has_a_value(it)).find_map(|it| text::of(it).doubt)
        }
        Filter::Field(Field::Text, _) | Filter::HasText(_) => {
            nodes.iter().any(|it| text::of(it).doubt == Some(text::TOO_LONG)).then_some(text::TOO_LONG)
        }
        _ => None,
    };
    let gap = Gap::worst(tree.all().filter_map(|node| hides_a_match(&node)));
    let unread = || unfiltered(tree, selector).into_iter().find_map(unread);
    gap.map(Gap::reason).or_else(unread).or_else(|| locate::doubt(tree, selector))
}

/// An element of which a selector asks a state that it cannot have, if that is so of all that the step names.
pub fn impossible_state(tree: &Rc<Tree>, selector: &Selector) -> Option<(Found, State)> {
    unfiltered(tree, selector).into_iter().find_map(|(filter, nodes)| match filter {
        Filter::State(state, _) if nodes.len() < tree.nodes.len() => {
            let is_impossible = !nodes.iter().any(|node| states::applies_to(node, state));
            Some((nodes.first().filter(|_| is_impossible)?.clone(), state))
        }
        _ => None,
    })
}
