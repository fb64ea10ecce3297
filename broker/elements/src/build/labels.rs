//! Names a field after the label beside it, where the app does not tie the two together.

use aquarium_protocols::{Rect, role::Role, selector::loose_name};

use super::content::is_field;
use crate::{Node, toolkit::ChoiceLookup};

/// A label is looked for this many elements before and after its field.
const REACH: usize = 12;
const MAX_WORDS: usize = 6;

/// Farther than any label to the left.
const OFF_THE_LINE: i32 = 1 << 20;

/// How far a label is from a field, if it is to the left of it, just above it, or touches it from below.
fn distance(label: Rect, field: Rect) -> Option<i32> {
    let is_left = label.right() <= field.x + 2 && (field.y..field.bottom()).contains(&label.centre().y);
    let above = Some(field.y - label.bottom()).filter(|gap| (0..label.height).contains(gap)).map(|gap| 2 * gap);
    let below = Some(label.y - field.bottom()).filter(|gap| (0..=2).contains(gap)).map(|gap| 2 * gap + 1);
    let aligned = above.or(below).filter(|_| label.x.abs_diff(field.x) <= 12).map(|gap| OFF_THE_LINE + gap);
    is_left.then_some(field.x - label.right()).or(aligned)
}

fn label_of(index: usize, nodes: &[Node]) -> Option<String> {
    let field = &nodes[index];
    // Such a form may list all its labels first.
    let form = field.parent.filter(|at| field.profile.reading.omits_labels && nodes[*at].role == Role::Form);
    let near = &nodes[form.map_or(index.saturating_sub(REACH)..nodes.len().min(index + REACH), |at| at..nodes[at].end)];
    let is_in_another_pane = |node: &Node| {
        let is_pane = |at: &usize| matches!(nodes[*at].role, Role::Tab | Role::TabPanel | Role::Toolbar | Role::Tree);
        node.parent.filter(is_pane).is_some_and(|pane| !(pane..nodes[pane].end).contains(&index))
    };
    let may_be_beside = |node: &&Node| {
        node.popup == field.popup && (node.role.is_control() || node.role.is_static_text()) && !is_in_another_pane(node)
    };
    let placed =
        near.iter().filter(may_be_beside).filter_map(|node| Some((distance(node.visible?, field.visible?)?, node)));
    // Another control in between has the label for itself.
    let (distance, label) = placed.min_by_key(|(distance, _)| *distance)?;
    // Words between two fields belong to the nearer one.
    let (area, below) = (label.visible?, field.visible?.y);
    let is_nearer_above =
        |other: Rect| other.x.abs_diff(area.x) <= 12 && (0..below - area.bottom()).contains(&(area.y - other.bottom()));
    let is_anothers = near.iter().filter(|it| is_field(it.role)).filter_map(|it| it.visible).any(is_nearer_above);
    let is_label = distance < OFF_THE_LINE || (label.role != Role::Heading && !is_anothers);
    let is_short = label.name.split_whitespace().count() <= MAX_WORDS && label.name.contains(char::is_alphabetic);
    (label.role.is_static_text() && is_label && is_short).then(|| label.name.clone())
}

/// The name of what holds a field and nothing else: a group, or the words before it.
fn name_of_holder(index: usize, nodes: &[Node]) -> Option<String> {
    let holder = &nodes[nodes[index].parent.filter(|parent| parent + 1 == index)?];
    let is_label = holder.role == Role::Group || (holder.role.is_static_text() && holder.name.ends_with(':'));
    (is_label && holder.end == nodes[index].end).then(|| holder.name.clone())
}

/// The label that comes just before a field, in the same holder.
fn label_before(index: usize, nodes: &[Node]) -> Option<String> {
    let (before, field) = (&nodes[index - 1], &nodes[index]);
    (before.role == Role::Label && before.parent == field.parent).then(|| before.name.clone())
}

pub(super) fn name_fields(nodes: &mut [Node]) {
    for index in 1..nodes.len() {
        let field = &nodes[index];
        // Some styles tell the choice only through the name.
        let hides_value = field.profile.reading.choice_lookup == ChoiceLookup::Name && field.end == index + 1;
        let has_only_value = field.role == Role::Combobox
            && field.profile.reading.omits_labels
            && field
                .value
                .as_ref()
                .map_or(hides_value, |value| *value == field.name || (hides_value && value.is_empty()));
        let is_part = field.parent.is_some_and(|parent| is_field(nodes[parent].role));
        if is_field(field.role)
            && (field.name.is_empty() || has_only_value)
            && !is_part
            && let Some(name) = name_of_holder(index, nodes)
                .or_else(|| label_of(index, nodes))
                .or_else(|| label_before(index, nodes).filter(|_| has_only_value))
        {
            let field = &mut nodes[index];
            if has_only_value && loose_name(&name) != loose_name(&field.name) {
                field.value = Some(field.name.clone());
            }
            field.name = name;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_to_the_left_is_nearest_and_then_the_one_that_lies_closer() {
        let from_field = |x, y| distance(Rect::new(x, y, 40, 10), Rect::new(100, 100, 120, 20));
        let (left, touching_above, below, above) =
            (from_field(0, 105), from_field(100, 90), from_field(100, 120), from_field(100, 82));
        assert!([left, touching_above, below, above].map(Option::unwrap).is_sorted());
        assert_eq!([from_field(100, 128), from_field(160, 90), from_field(230, 105)], [None; 3]);
    }
}
