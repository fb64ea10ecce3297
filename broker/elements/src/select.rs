//! Which elements a selector matches.

use std::{collections::BTreeSet, ops::Range, rc::Rc};

use aquarium_protocols::{
    Rect,
    locator::By,
    role::Role,
    selector::{Field, Filter, Selector, Step, Test, loose_name},
    text::similarity,
};

use crate::{
    Found, Gap, Node, Presence, Tree, build::vocabulary::plain_role, drawn, filter, locate, search::wins_by_name,
    sheet, text, words,
};

const NEAREST: usize = 5;
const LEAST_SIMILARITY: f64 = 0.4;

#[derive(Default)]
pub struct Matches {
    pub found: Vec<Found>,
    /// No name needed its case or punctuation overlooked.
    pub is_exact: bool,
}

pub fn named(among: impl Iterator<Item = Found>, name: &str) -> Vec<Found> {
    match_step(among, &Step { name: Some(name.into()), ..Step::default() }).found
}

/// Whether `node` goes by `role`. Toolkits disagree where callers should not have to care.
pub fn has_role(node: &Node, role: Role) -> bool {
    node.role == role
        || match role {
            Role::Window => node.role == Role::Dialog,
            Role::Button => node.is_from_pixels() && node.raw_role == crate::raw::RawRole::Button,
            Role::Checkbox => node.role == Role::Switch,
            // GTK 3 calls its switch a button that stays in, which is toggled and never clicked.
            Role::Switch => node.role == Role::Checkbox || (node.is_toggle() && node.actions == ["toggle"]),
            Role::Dialog => node.role == Role::Alert,
            Role::MenuItem => node.role.is_menu_item() || node.role == Role::Option,
            Role::Menu => node.role == Role::MenuItem && node.opens_menu,
            Role::ListItem => node.role == Role::Option,
            Role::Option => node.role == Role::ListItem,
            Role::List => node.role == Role::Listbox,
            Role::Listbox => node.role == Role::List,
            Role::Label | Role::Text => node.role.is_static_text() || (node.is_unlisted && !node.phrases.is_empty()),
            _ => false,
        }
}

pub fn select(tree: &Rc<Tree>, selector: &Selector) -> Matches {
    within(tree, 0..tree.nodes.len(), selector)
}

/// Among the elements with those indexes.
pub(crate) fn within(tree: &Rc<Tree>, scope: Range<usize>, selector: &Selector) -> Matches {
    let mut scopes = vec![scope];
    let mut matches = Matches { found: Vec::new(), is_exact: true };
    for step in &selector.0 {
        let of = |inner: &Selector| -> BTreeSet<usize> {
            scopes.iter().flat_map(|it| within(tree, it.clone(), inner).found).map(|it| it.index).collect()
        };
        let candidates = match &step.by {
            Some(By::Either(one, other)) => (&of(one) | &of(other)).into_iter().collect(),
            Some(By::Both(one, other)) => (&of(one) & &of(other)).into_iter().collect(),
            // Words may be those of the very element that they are looked for in.
            by => covered(&scopes, usize::from(matches!(by, Some(By::Text(_))))),
        };
        let Matches { found, is_exact } = match_step(candidates.into_iter().map(|index| tree.at(index)), step);
        scopes = found.iter().map(|node| tree.descendants(node.index)).collect();
        matches = Matches { found, is_exact: matches.is_exact && is_exact };
    }
    matches
}

/// Each index that is in a range or up to `before` ahead of it, once. The ranges are in the order of their starts.
fn covered(ranges: &[Range<usize>], before: usize) -> Vec<usize> {
    let mut all: Vec<usize> = Vec::new();
    for range in ranges {
        all.extend(range.start.saturating_sub(before).max(all.last().map_or(0, |last| last + 1))..range.end);
    }
    all
}

/// `first` are the filters that are asked before the name.
fn by_role_and_name(within: impl Iterator<Item = Found>, step: &Step, first: &[Filter]) -> Matches {
    let mut found: Vec<Found> = within.filter(|node| step.role.is_none_or(|role| has_role(node, role))).collect();
    // A title must not stand in for words that were misread.
    found.retain(|node| !node.is_from_pixels() || node.parent.is_some() || step.role.is_some());
    let can_mean_a_holder = step.name.is_some() || step.filters.iter().any(|it| matches!(it, Filter::Field(..)));
    found.retain(|node| (can_mean_a_holder || !node.is_unlisted) && first.iter().all(|it| filter::passes(node, it)));
    let mut is_exact = true;
    let as_role =
        step.name.as_deref().and_then(Role::parse).filter(|role| role.yields_to_names() && step.role.is_none());
    if let Some(role) = as_role.filter(|role| !found.iter().any(|node| loose_name(&node.name) == role.name())) {
        found.retain(|node| node.role == role);
    } else if let Some(name) = &step.name {
        let spelt = |name: &str| words::normalised(name).replace('…', "...");
        let (spaced, loose) = (spelt(name), words::near_name(name));
        let is_alike = |own: &str| own == name || words::near_name(own) == loose;
        let is_drawn_alike = |node: &Found| node.is_from_pixels() && drawn::reads_as(&node.name, name);
        let is_any_alike = |node: &Found| text::names_of(node).any(is_alike) || is_drawn_alike(node);
        match found.iter().any(is_any_alike) {
            true => found.retain(is_any_alike),
            false => found.retain(|node| drawn::wraps_as(node, name)),
        }
        // The words on a control count only where nothing has that name.
        if found.iter().any(|node| is_alike(&node.name)) {
            found.retain(|node| !node.role.is_control() || is_alike(&node.name));
        }
        // A control wins over its label, even where only the label has the colon.
        let is_control = |node: &Found| wins_by_name(node.role);
        if step.role.is_none() && found.iter().any(is_control) {
            found.retain(is_control);
        } else if step.role.is_none() && found.iter().any(|node| plain_role(node.raw_role) == Role::Group) {
            found.retain(|node| !node.role.is_static_text());
        } else if step.role.is_none() && found.iter().any(|node| node.role.is_static_text()) {
            found.retain(|node| !node.is_list() || !node.raw_name.is_empty());
        }
        // A dialog's own Close wins over the cross in its title bar.
        if step.index.is_none() && !found.iter().all(is_corner_button) {
            found.retain(|node| !is_corner_button(node) || node.tree.root().role != Role::Dialog);
        }
        let is_equal = |node: &Found| text::names_of(node).any(|own| spelt(own) == spaced);
        is_exact = found.iter().any(is_equal);
        found.retain(|node| !is_exact || is_equal(node));
        // One thing that is described twice, as a row and the button that fills it, counts once.
        keep_innermost(&mut found);
        let holders: Vec<Found> = found.iter().filter(|node| node.opens_menu).cloned().collect();
        found.retain(|node| node.role != Role::Menu || !holders.iter().any(|holder| holder.contains(node)));
    } else if step.role.is_none() {
        // Whatever holds the words has them too, up to the window.
        keep_innermost(&mut found);
    } else {
        let next: Vec<usize> = found.iter().skip(1).map(|node| node.index).collect();
        let mut next = next.into_iter();
        found.retain(|node| !(next.next().is_some_and(|next| next < node.end) && node.is_unlisted));
    }
    Matches { found, is_exact }
}

fn match_step(within: impl Iterator<Item = Found>, step: &Step) -> Matches {
    // What follows `near` is asked of the nearest one. Asked first, it would make another the nearest.
    let near = step.filters.iter().position(|it| matches!(it, Filter::Near(_)));
    let (first, later) = step.filters.split_at(near.unwrap_or(step.filters.len()));
    let (Matches { mut found, is_exact }, later) = match &step.by {
        Some(by) => (Matches { found: locate::matching(within.collect(), by), is_exact: true }, &step.filters[..]),
        None => (by_role_and_name(within, step, first), later),
    };
    sheet::drop_twins(&mut found);
    let narrow = |found: &mut Vec<Found>, filters: &[Filter]| {
        for filter in filters {
            match filter {
                Filter::Near(words) => filter::keep_nearest(found, words),
                _ => found.retain(|node| filter::passes(node, filter)),
            }
        }
    };
    narrow(&mut found, later);
    if let Some(index) = step.index {
        let mut all = found.into_iter();
        found = if step.counts_back { all.nth_back(index - 1) } else { all.nth(index - 1) }.into_iter().collect();
    }
    narrow(&mut found, &step.checks);
    Matches { found, is_exact }
}

/// Whether it is the small button in a top corner of its window, which closes that.
pub(crate) fn is_corner_button(node: &Found) -> bool {
    let window = node.window().bounds;
    let is_in_corner = |own: Rect| {
        let (side, top) = ((own.x - window.x).min(window.right() - own.right()), own.y - window.y);
        side.max(top) < own.height / 2 && own.width < own.height * 3 / 2
    };
    node.role == Role::Button && !node.is_in_page() && node.popup.is_none() && node.visible.is_some_and(is_in_corner)
}

fn keep_innermost(found: &mut Vec<Found>) {
    let wrappers: Vec<usize> =
        found.windows(2).filter(|pair| pair[0].contains(&pair[1])).map(|pair| pair[0].index).collect();
    found.retain(|node| wrappers.binary_search(&node.index).is_err() || node.opens_menu);
}

/// Whether an element has matched by words that are only one part of its text, and so may be anywhere in it.
pub fn is_matched_in_part(node: &Found, selector: &Selector) -> bool {
    if selector.0.last().is_some_and(|step| step.by.is_some()) {
        return locate::is_matched_in_part(node, selector);
    }
    let misses_its_name = |step: &Step| {
        let fails = |it: &Filter| matches!(it, Filter::Field(Field::Name, test) if !words::pass(test, &node.name));
        step.filters.iter().any(fails) || step.name.as_ref().is_some_and(|it| loose_name(it) != loose_name(&node.name))
    };
    let has_more = || node.phrases.first().is_some_and(|first| *first != words::normalised(&text::of(node).text));
    !node.is_interactive() && selector.0.last().is_some_and(misses_its_name) && has_more()
}

/// The name by which a row or a cell has matched, if what is in it went unread. A control in it may have that name
/// too, and is then the one that is meant.
pub fn name_in_doubt<'a>(node: &Found, selector: &'a Selector) -> Option<&'a str> {
    let is_cut_short = node.is_row() && matches!(node.gap_inside(), Some(Gap::TooLarge | Gap::OutOfTime));
    selector.0.last().filter(|step| is_cut_short && step.role.is_none() && step.by.is_none())?.name.as_deref()
}

pub(crate) fn is_cell_address(name: &str) -> bool {
    name.trim_start_matches(|c: char| c.is_ascii_uppercase()).parse::<u32>().is_ok()
}

pub fn step_for(role: Role, name: &str) -> Step {
    // Such a word alone would be taken for a name.
    let role = match role {
        Role::RadioGroup if name.is_empty() => Role::Group,
        _ if role.is_landmark() && name.is_empty() => Role::Region,
        _ => role,
    };
    Step { role: Some(role), name: (!name.is_empty()).then(|| name.to_owned()), ..Step::default() }
}

/// The fewest steps that match `node` alone in its window, in view or not. An id comes first, since it outlasts
/// a change of words. Without one, a name is always kept. Counting is the last resort, since it breaks most easily.
pub fn shortest_selector(node: &Found) -> Option<Selector> {
    let own = step_for(node.role, &node.name);
    let matches = |selector: &Selector| select(&node.tree, selector).found;
    let is_unique = |selector: &Selector| {
        let mut found = matches(selector);
        found.retain(|it| it.presence != Presence::InClosedMenu || node.presence == Presence::InClosedMenu);
        matches!(&found[..], [only] if node.is_or_contains(only))
    };
    let mut holders: Vec<Step> =
        node.ancestors().filter(|it| !it.is_unlisted).map(|it| step_for(it.role, &it.name)).collect();
    holders.sort_by_key(|holder| holder.name.is_none());
    let within = holders.into_iter().map(|holder| Selector(vec![holder, own.clone()]));
    // An id with a number in it is usually made up by a framework, and is another on the next run.
    let id =
        Some(&node.details.id).filter(|id| !id.is_empty() && !id.contains(|c: char| c.is_ascii_digit() || c == ':'));
    let filters = id.map(|id| vec![Filter::Field(Field::Id, Test::Equals(id.clone()))]);
    let by_id = filters.map(|filters| Selector(vec![Step { filters, ..step_for(node.role, "") }]));
    by_id.into_iter().chain([Selector(vec![own.clone()])]).chain(within).find(is_unique).or_else(|| {
        let place = matches(&Selector(vec![own.clone()])).iter().position(|it| it.index == node.index)?;
        Some(Selector(vec![Step { index: Some(place + 1), ..own }]))
    })
}

/// What the caller may have meant.
pub fn nearest(among: impl Iterator<Item = Found>, step: &Step) -> Vec<Found> {
    let wanted = step.name.as_deref().map(loose_name);
    let score = |node: &Found| {
        let by_name = wanted.as_ref().map_or(0.0, |wanted| similarity(wanted, &loose_name(&node.name)));
        let by_role = step.role.is_some_and(|role| has_role(node, role));
        (by_name >= LEAST_SIMILARITY || by_role).then_some(by_name + if by_role { 0.3 } else { 0.0 })
    };
    let mut scored: Vec<(f64, Found)> =
        among.filter(|node| !node.is_unlisted).filter_map(|node| Some((score(&node)?, node))).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(NEAREST).map(|(_, node)| node).collect()
}
