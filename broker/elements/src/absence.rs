//! Whether a tree proves that a selector has no more matches than were found in it.

use std::rc::Rc;

use aquarium_protocols::{
    element::State,
    locator::By,
    role::Role,
    selector::{Field, Filter, Selector, Step},
};

use crate::{
    Found, Gap, Presence, Reach, Tree, filter, rows,
    select::{is_cell_address, select},
    states, text, untold,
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
            let is_by_part = matches!(last.by, Some(By::Text(_) | By::Role { .. }));
            role.is_none_or(|it| it == Role::Cell) && (is_by_part || last.name.as_deref().is_none_or(is_cell_address))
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
            match filter.unnegated() {
                Filter::Has(inner) => all.extend(unfiltered(tree, inner)),
                filter => all.push((filter.clone(), found)),
            }
        }
    }
    all
}

/// Why it does not.
pub fn doubt(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    doubt_about_reachable(tree, selector).or_else(|| untold::doubt_from_dialog(tree, selector))
}

/// The same, for the matches that an action could mean.
fn doubt_about_reachable(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    let hides_a_match = |node: &Found| match node.gap? {
        Gap::Removed => None,
        // The pixels tell what is in view.
        Gap::StaleRows if tree.reach == Reach::InView => None,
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
    gap.map(Gap::reason).or_else(unread).or_else(|| untold::doubt(tree, selector))
}

/// Whether every row of a long list has been read, from its first up to `node`.
fn is_read_up_to(list: &Found, node: &Found) -> bool {
    let before = || list.descendants().take_while(|it| it.index <= node.index);
    let mut numbers: Vec<i32> = before().filter_map(|it| Some(it.far_row?.0)).collect();
    numbers.dedup();
    let is_unscrolled = || before().all(|it| it.presence != Presence::ScrolledAway);
    list.contains(node)
        && if numbers.is_empty() { is_unscrolled() } else { numbers.iter().zip(0..).all(|(a, b)| *a == b) }
}

/// A match may have what the last step says it lacks, in a part that was not read.
fn doubt_about_negation(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    let own = Selector(vec![selector.0.last()?.clone()]);
    let is_negated = |it: &Step| it.filters.iter().chain(&it.checks).any(|it| matches!(it, Filter::Not(_)));
    if !own.all_steps().into_iter().any(is_negated) {
        return None;
    }
    let unread = select(tree, selector).found.iter().find_map(Found::gap_inside);
    unread.filter(|gap| *gap != Gap::Removed).map(Gap::reason).or_else(|| untold::doubt(tree, selector))
}

/// The last step's index may have counted past matches that were not read.
fn doubt_about_index(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    let (step, outer) = selector.0.split_last()?;
    let counts = step.counts_back || (step.by.is_some() && step.index.is_some());
    let chosen = counts.then(|| select(tree, selector).found.pop())??;
    let all = Selector([outer, &[Step { index: None, checks: Vec::new(), ..step.clone() }]].concat());
    let may_hide_one = |list: Found| {
        // A page's own rows are all that Playwright counts.
        let has_more = list.gap == Some(Gap::FarRows) && (!list.is_in_page() || rows::is_large_table(&list));
        has_more && list.index < chosen.index && may_be_in_far_rows(&list, &all) && !is_read_up_to(&list, &chosen)
    };
    match step.counts_back {
        // Words that have one match are as good with an index as without.
        _ if step.name.is_some() && select(tree, &all).found.len() == 1 => None,
        true => doubt_about_reachable(tree, &all),
        false if tree.all().any(may_hide_one) => Some(Gap::FarRows.reason()),
        false => untold::doubt_from_modal(tree, &all),
    }
}

/// Why what a locator has matched may be the wrong thing: it is the last, or lacks something, only as far as was read.
pub fn doubt_about_matches(tree: &Rc<Tree>, selector: &Selector) -> Option<&'static str> {
    selector.0.iter().enumerate().find_map(|(at, step)| {
        let so_far = Selector(selector.0[..=at].into());
        let of_halves = match &step.by {
            Some(By::Either(one, other) | By::Both(one, other)) => {
                doubt_about_matches(tree, one).or_else(|| doubt_about_matches(tree, other))
            }
            _ => None,
        };
        of_halves.or_else(|| doubt_about_negation(tree, &so_far)).or_else(|| doubt_about_index(tree, &so_far))
    })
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
