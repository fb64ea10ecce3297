//! Which elements pass what is in a selector's brackets.

use std::ops::Range;

use aquarium_protocols::{
    Rect,
    role::Role,
    selector::{Field, Filter, Test},
};

use crate::{Found, locate, select, states, text, words};

/// In pixels.
const OTHER_LINE: i64 = 100;

/// Whether it has a value to compare: a field's, or the text of a cell.
pub(crate) fn has_a_value(node: &Found) -> bool {
    text::holds_a_value(node) || node.role == Role::Cell
}

fn text_passes(node: &Found, test: &Test) -> bool {
    match test {
        Test::Contains(part) => text::holder_of(node, part).is_some(),
        _ => text::passes(node, &text::of(node).text, test) || (!node.name.is_empty() && words::pass(test, &node.name)),
    }
}

/// `near` compares elements with one another, and so every element passes it by itself.
pub(crate) fn passes(node: &Found, filter: &Filter) -> bool {
    match filter {
        Filter::Field(Field::Id, test) => words::pass_exactly(test, &node.details.id),
        Filter::Field(Field::Name, test) => text::names_of(node).any(|name| words::pass(test, name)),
        Filter::Field(Field::Value, test) => {
            let value = Some(node).filter(|it| has_a_value(it)).map(text::of);
            // The start of a value shows only that it contains something.
            let tells = |value: &text::WholeText| value.doubt.is_none() || matches!(test, Test::Contains(_));
            value.is_some_and(|value| tells(&value) && text::passes(node, &value.text, test))
        }
        Filter::Field(Field::Text, test) => text_passes(node, test),
        Filter::Field(Field::Description, test) => words::pass(test, &node.details.description),
        Filter::State(state, is_wanted) => states::holds(node, *state, *is_wanted),
        Filter::Has(inner) => !select::within(&node.tree, node.tree.descendants(node.index), inner).found.is_empty(),
        Filter::Near(_) => true,
        Filter::HasText(words) => locate::has_text(node, words),
        Filter::Not(inner) => !passes(node, inner),
    }
}

/// The gap between two rectangles. One on another line counts as much further, since a label is beside its field.
fn distance(a: Rect, b: Rect) -> i64 {
    let gap = |(start, end): (i32, i32), (other_start, other_end): (i32, i32)| {
        (i64::from(start.max(other_start)) - i64::from(end.min(other_end))).max(0)
    };
    let (across, down) = (gap((a.x, a.right()), (b.x, b.right())), gap((a.y, a.bottom()), (b.y, b.bottom())));
    let is_level = (a.y..a.bottom()).contains(&b.centre().y) || (b.y..b.bottom()).contains(&a.centre().y);
    // Of two that are as near, the words label the one that follows them.
    let is_before = if is_level { a.x < b.x } else { a.y < b.y };
    2 * (across + if is_level { 0 } else { OTHER_LINE + 4 * down }) + i64::from(is_before)
}

pub(crate) fn keep_nearest(found: &mut Vec<Found>, words: &str) {
    let Some(tree) = found.first().map(|node| node.tree.clone()) else { return };
    // A list that is named after the words is their own, whatever lies beside them.
    let mut anchors = select::named(found.iter().filter(|it| it.is_list()).cloned(), words);
    if anchors.is_empty() {
        anchors = select::named(tree.all().filter(|it| !it.role.is_control()), words);
    }
    if anchors.is_empty() {
        anchors = select::named(tree.all(), words);
    }
    let distance_of = |node: &Found| {
        let beside = anchors.iter().filter(|anchor| anchor.popup == node.popup);
        beside.filter_map(|anchor| Some(distance(node.bounds?, anchor.bounds?))).min()
    };
    // In a line of tick boxes that ends in words, each is named by those after it.
    let is_named_by_anchor = |node: &Found| {
        let Some(line) = node.bounds.filter(|_| node.role.is_checkable()) else { return false };
        let is_level = |it: &Found| it.bounds.is_some_and(|it| (it.y..it.bottom()).contains(&line.centre().y));
        let rest: Vec<Found> = tree.all().skip(node.end).take_while(is_level).collect();
        rest.first().is_some_and(|next| anchors.iter().any(|it| it.index == next.index))
            && rest.last().is_some_and(|last| last.role.is_static_text())
    };
    if found.iter().any(is_named_by_anchor) {
        return found.retain(is_named_by_anchor);
    }
    let nearest = |found: &[Found]| {
        let least = found.iter().filter_map(distance_of).min();
        found.iter().filter(|it| least.is_some() && distance_of(it) == least).cloned().collect::<Vec<_>>()
    };
    let is_on_no_line = found.iter().filter_map(distance_of).all(|it| it >= 2 * OTHER_LINE);
    let ([anchor], true) = (&anchors[..], is_on_no_line) else { return *found = nearest(found) };
    // What is in one card or group with the words is theirs, though the next card's may be nearer.
    let holds = |span: &Range<usize>, it: &Found| span.contains(&it.span.start);
    let spans = tree.panes.iter().map(|it| &it.span).chain(tree.nodes.iter().map(|it| &it.span));
    let shared = spans.filter(|span| holds(span, anchor) && found.iter().any(|it| holds(span, it)));
    if let Some(card) = shared.min_by_key(|span| span.len()) {
        found.retain(|it| holds(card, it));
    }
    // Chromium may not tell of a card. Words that follow one match may be the title above the next.
    let is_below = |it: &&Found| it.bounds.zip(anchor.bounds).is_some_and(|(own, words)| own.y > words.y);
    let next = found.iter().filter(is_below).find(|it| it.index > anchor.index && it.is_in_page()).cloned();
    *found = nearest(found);
    if found.iter().all(|it| it.index < anchor.index && !is_below(&it)) {
        found.extend(next);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_beside_its_label_is_nearer_than_one_that_touches_it_from_below() {
        let label = Rect::new(0, 0, 60, 20);
        assert!(distance(Rect::new(140, 0, 200, 20), label) < distance(Rect::new(0, 20, 200, 20), label));
        assert!(distance(Rect::new(0, 25, 200, 20), label) < distance(Rect::new(0, -25, 200, 20), label));
    }
}
