//! Names a field after the label beside it, where the app does not tie the two together, or ties the wrong two.

use std::ops::Range;

use aquarium_protocols::{Point, Rect, role::Role, selector::loose_name};

use super::content::is_field;
use crate::{Node, Scroller, select, toolkit::ChoiceLookup};

/// A label is looked for this many elements before and after its field. A form may list all its labels first, or last.
const REACH: usize = 60;
const MAX_WORDS: usize = 6;
/// In pixels, between the edges of a field and of the label above it. Larger words may be further in.
const MAX_INDENT: u32 = 12;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// How far something is from a field on the field's own line.
fn gap_beside(other: Rect, field: Rect, side: Side) -> Option<i32> {
    let is_level = |a: Rect, b: Rect| (a.y..a.bottom()).contains(&b.centre().y);
    let gap = if side == Side::Left { field.x.checked_sub(other.right()) } else { other.x.checked_sub(field.right()) };
    gap.filter(|gap| *gap >= -2 && is_level(field, other) && (is_level(other, field) || side == Side::Left))
}

fn is_aligned(a: Rect, b: Rect) -> bool {
    let most = MAX_INDENT.max(a.height.min(b.height).unsigned_abs() / 3 * 2);
    a.x.abs_diff(b.x).min(a.right().abs_diff(b.right())) <= most
}

/// Gaps that differ by no more than this look the same.
fn leeway(label: Rect) -> i32 {
    label.height / 8
}

/// How far a label is from a field, if it is just above it, or touches it from below.
fn gap_above(label: Rect, field: Rect) -> Option<i32> {
    let above = Some(field.y.saturating_sub(label.bottom())).filter(|gap| (0..label.height).contains(gap));
    let below = Some(label.y.saturating_sub(field.bottom())).filter(|gap| (0..=2).contains(gap));
    above
        .map(|gap| gap.saturating_mul(2))
        .or(below.map(|gap| 2 * (gap + leeway(label)) + 1))
        .filter(|_| is_aligned(label, field))
}

fn is_right_to_left(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'))
}

/// The words and the controls around one field, which scroll as it does.
struct Surroundings<'a> {
    nodes: &'a [Node],
    near: Vec<(usize, Rect)>,
    /// The spans of the objects that hold other fields, and not this one. The labels in them are those fields'.
    other_forms: Vec<&'a Range<usize>>,
    are_bars_reversed: bool,
}

impl<'a> Surroundings<'a> {
    fn of(index: usize, nodes: &'a [Node], forms: &'a [Range<usize>], are_bars_reversed: bool) -> Self {
        let field = &nodes[index];
        let is_in_another_pane = |node: &Node| {
            let is_pane = |at: &usize| {
                let role = nodes[*at].role;
                role.is_control()
                    || matches!(
                        role,
                        Role::Document | Role::List | Role::Table | Role::TabPanel | Role::Toolbar | Role::Tree
                    )
            };
            let mut above = std::iter::successors(node.parent, |at| nodes[*at].parent);
            above.find(is_pane).is_some_and(|pane| !(pane..nodes[pane].end).contains(&index))
        };
        // What stands beside a notebook has nothing to do with the fields on its page.
        let mut holders = std::iter::successors(field.parent, |at| nodes[*at].parent);
        let page = holders.find(|at| matches!(nodes[*at].role, Role::Tab | Role::TabPanel)).unwrap_or(0);
        // A list's own scroll bars do not move it.
        let is_its_own = |it: &&Scroller| {
            field.is_list() && field.visible.is_some_and(|own| it.viewport.area() < own.area() * 3 / 2)
        };
        let bar_of = |node: &Node| node.scrollers.iter().rfind(|it| !is_its_own(it)).map(|it| it.bar.clone());
        let counts = |node: &Node| {
            let is_level = node.popup == field.popup && bar_of(node) == bar_of(field);
            (node.role.is_control() || node.role.is_static_text()) && is_level && !is_in_another_pane(node)
        };
        let is_no_option = |at: &usize| nodes[*at].role != Role::Option;
        let first = (page..index).rev().filter(is_no_option).take(REACH).last().unwrap_or(index);
        let last = (index..nodes[page].end).filter(is_no_option).take(REACH).last().unwrap_or(index);
        let near = (first..=last).filter(|at| counts(&nodes[*at]));
        let near = near.filter_map(|at| Some((at, nodes[at].bounds?))).collect();
        let other_forms = forms.iter().filter(|form| !form.contains(&field.span.start)).collect();
        Self { nodes, near, other_forms, are_bars_reversed }
    }

    fn nearest(&self, gap: impl Fn(Rect) -> Option<i32>) -> Option<(usize, Rect)> {
        self.near.iter().filter_map(|it| Some((gap(it.1)?, *it))).min_by_key(|(gap, _)| *gap).map(|(_, it)| it)
    }

    fn is_in_another_form(&self, at: usize) -> bool {
        self.other_forms.iter().any(|form| form.contains(&self.nodes[at].span.start))
    }

    fn is_label(&self, at: usize) -> bool {
        let Node { role, name, end, .. } = &self.nodes[at];
        let holds_a_tick_box = self.nodes[at..*end].iter().any(|it| it.role.is_checkable());
        role.is_static_text()
            && !holds_a_tick_box
            && !self.is_in_another_form(at)
            && name.split_whitespace().count() <= MAX_WORDS
            && name.contains(char::is_alphabetic)
    }

    /// The label that is next to a field on one side, unless another control comes first.
    fn beside(&self, field: Rect, side: Side) -> Option<(usize, Rect)> {
        self.nearest(|other| gap_beside(other, field, side)).filter(|(at, _)| self.is_label(*at))
    }

    /// Whether labels and fields take turns from this field to the end of its line, and a label comes last.
    fn ends_in_label(&self, mut field: Rect, side: Side) -> bool {
        for _ in 0..REACH {
            let Some((_, label)) = self.beside(field, side) else { return false };
            let line = Rect { y: field.y, height: field.height, ..label };
            match self.nearest(|other| gap_beside(other, line, side)) {
                Some((at, next)) if is_field(self.nodes[at].role) && !self.is_in_another_form(at) => field = next,
                _ => return true,
            }
        }
        false
    }

    /// A label starts its line. The script says at which end that is, or else the way in which the line is made up.
    fn on_its_line(&self, field: Rect) -> (Option<usize>, Side) {
        let [left, right] = [Side::Left, Side::Right].map(|side| self.beside(field, side).map(|(at, _)| at));
        let by_script = right.is_some_and(|at| is_right_to_left(&self.nodes[at].name));
        let by_line = self.ends_in_label(field, Side::Right)
            && (self.are_bars_reversed || !self.ends_in_label(field, Side::Left));
        if by_script || by_line { (right, Side::Right) } else { (left, Side::Left) }
    }

    /// The label above a field, and how far it is.
    fn above(&self, field: Rect) -> Option<(usize, Rect)> {
        let (at, label) = self.nearest(|other| gap_above(other, field))?;
        // Words between two fields belong to the nearer one.
        let gap = field.y.saturating_sub(label.bottom()).saturating_sub(leeway(label));
        let is_nearer =
            |other: Rect| is_aligned(other, label) && (0..gap).contains(&label.y.saturating_sub(other.bottom()));
        // Unless that has a label above it too. A slider's bounds may be only its track.
        let lacks_own_label = || {
            let turns = self.turns_from(field, false);
            turns == 1 || turns.is_multiple_of(2)
        };
        let is_anothers = self.near.iter().any(|(other, area)| is_field(self.nodes[*other].role) && is_nearer(*area))
            && lacks_own_label();
        (self.is_label(at) && self.nodes[at].role != Role::Heading && !is_anothers).then_some((at, label))
    }

    /// For how many elements labels and bare fields take turns, straight up or down from a field.
    fn turns_from(&self, field: Rect, is_down: bool) -> usize {
        let next = |from: Rect| {
            self.nearest(|other| {
                let gap = if is_down { other.y.checked_sub(from.bottom()) } else { from.y.checked_sub(other.bottom()) };
                let most = other.height.min(from.height).saturating_mul(2);
                gap.filter(|gap| (0..most).contains(gap) && is_aligned(other, from))
            })
        };
        let is_bare_field = |at: usize, area: Rect| {
            is_field(self.nodes[at].role) && self.nodes[at].name.is_empty() && self.on_its_line(area).0.is_none()
        };
        let column = std::iter::successors(next(field), |(_, area)| next(*area)).take(REACH).enumerate();
        column
            .take_while(|(nth, (at, area))| if nth % 2 == 0 { self.is_label(*at) } else { is_bare_field(*at, *area) })
            .count()
    }

    /// Whether a field is in a column of several that starts with a field and ends with words. Their labels may be below
    /// them, or the first may be scrolled away.
    fn may_have_label_below(&self, field: Rect) -> bool {
        let (above, below) = (self.turns_from(field, false), self.turns_from(field, true));
        above % 2 == 0 && below % 2 == 1 && above + below > 1
    }

    /// With whether it is on the field's own line.
    fn label_of(&self, field: Rect) -> Option<(usize, bool)> {
        // A label may float in its field, and move to its edge once that has the focus.
        let floats = |(at, label): &&(usize, Rect)| {
            let is_in_it = field.contains(Point::new(label.centre().x, label.bottom()));
            is_in_it
                && label.x.saturating_sub(field.x) < field.height
                && !self.nodes[*at].name.starts_with(char::is_lowercase)
                && self.nodes[*at].is_of_browser()
                && self.is_label(*at)
        };
        if let Some((at, _)) = self.near.iter().find(floats) {
            return Some((*at, true));
        }
        let (beside, side) = self.on_its_line(field);
        if beside.is_none() && self.may_have_label_below(field) {
            return None;
        }
        let Some((above, area)) = self.above(field) else { return beside.map(|at| (at, true)) };
        // Words to the side may be a unit, or a part of what stands beside the form.
        let is_close = |at: &usize| {
            let gap = self.nodes[*at].bounds.and_then(|label| gap_beside(label, field, side));
            side == Side::Left && !self.labels_one_below(*at) && gap.is_some_and(|gap| gap / 12 < area.height)
        };
        Some(beside.filter(is_close).map_or((above, false), |at| (at, true)))
    }

    fn labels_one_below(&self, at: usize) -> bool {
        let is_under = |label: Rect, field: Rect| label.y < field.y && gap_above(label, field).is_some();
        let is_beside_one =
            |label: Rect| self.near.iter().any(|(it, area)| is_field(self.nodes[*it].role) && is_under(label, *area));
        self.nodes[at].bounds.is_some_and(is_beside_one)
    }
}

/// Whether the items of a window's menu bar, or its tabs or tools, mostly run from right to left.
pub(crate) fn are_bars_reversed(nodes: &[Node]) -> bool {
    let is_a_bar = |it: &&Node| matches!(it.role, Role::MenuBar | Role::TabList | Role::Toolbar) && !it.is_of_browser();
    let step = |bar: &Node| {
        let mut items =
            nodes.iter().filter(|it| it.parent.is_some_and(|at| nodes[at].id == bar.id)).filter_map(|it| it.bounds);
        let (first, next) = (items.next()?, items.find(|it| it.width > it.height)?);
        (first.y == next.y).then_some(next.x.cmp(&first.x) as i32)
    };
    nodes.iter().filter(is_a_bar).filter_map(step).sum::<i32>() < 0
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

/// wxWidgets ties each label to the field that was made next, which may be on another line.
fn is_tied_wrongly(index: usize, nodes: &[Node], by_place: &[(usize, Option<(usize, bool)>)]) -> bool {
    let field = &nodes[index];
    let labels = by_place.iter().filter_map(|(field, label)| Some((*field, label.filter(|(_, on_line)| *on_line)?.0)));
    let mut owners = labels.filter(|(_, label)| nodes[*label].name == field.name).map(|(owner, _)| owner).peekable();
    let is_tied = !field.name.is_empty() && field.name != field.raw_name && !field.is_of_browser();
    is_tied && owners.peek().is_some() && owners.all(|owner| owner != index && nodes[owner].name != field.name)
}

fn document_of(index: usize, nodes: &[Node]) -> Option<usize> {
    std::iter::successors(nodes[index].parent, |at| nodes[*at].parent).find(|at| nodes[*at].role == Role::Document)
}

/// A label names one field: that on its line, or else that below it.
fn keep_best_claims(by_place: &mut [(usize, Option<(usize, bool)>)], nodes: &[Node]) {
    let top = |at: usize| nodes[at].bounds.map(|it| it.y);
    let rank = |field: usize, (label, is_on_line): (usize, bool)| (label, (is_on_line, top(label) < top(field)));
    let claims: Vec<_> = by_place.iter().filter_map(|(field, label)| Some(rank(*field, (*label)?))).collect();
    for (field, label) in by_place {
        label.take_if(|label| claims.iter().any(|other| other.0 == label.0 && *other > rank(*field, *label)));
    }
}

fn is_bare_switch(node: &Node) -> bool {
    node.role != Role::Checkbox && select::has_role(node, Role::Switch) && node.name.is_empty() && !node.is_of_browser()
}

pub(super) fn name_fields(nodes: &mut [Node], forms: &[Range<usize>]) {
    let is_whole_field = |node: &Node| {
        (is_field(node.role) || is_bare_switch(node)) && !node.parent.is_some_and(|at| is_field(nodes[at].role))
    };
    let is_named_for_good = |node: &Node| node.is_of_browser() && !node.name.is_empty();
    let fields = (1..nodes.len()).filter(|at| is_whole_field(&nodes[*at]) && !is_named_for_good(&nodes[*at]));
    let is_reversed = are_bars_reversed(nodes);
    let label_of = |index: usize| Surroundings::of(index, nodes, forms, is_reversed).label_of(nodes[index].bounds?);
    let mut by_place: Vec<_> = fields.map(|index| (index, label_of(index))).collect();
    keep_best_claims(&mut by_place, nodes);
    let wrong: Vec<usize> =
        by_place.iter().map(|it| it.0).filter(|it| is_tied_wrongly(*it, nodes, &by_place)).collect();
    // Qt names a field after its group, unless the app has tied a label to it.
    let has_groups_name = |at: usize| {
        let (field, holder) = (&nodes[at], &nodes[nodes[at].parent.unwrap_or(0)]);
        !field.is_of_browser()
            && !field.name.is_empty()
            && holder.name == field.name
            && matches!(holder.role, Role::Checkbox | Role::Group)
    };
    let wrong: Vec<usize> = by_place
        .iter()
        .filter(|(at, label)| label.is_some() && has_groups_name(*at))
        .map(|it| it.0)
        .chain(wrong)
        .collect();
    wrong.into_iter().for_each(|index| nodes[index].name.clear());
    let named = (1..nodes.len()).filter(|at| is_field(nodes[*at].role) || nodes[*at].role.is_checkable());
    let tied: Vec<(usize, String)> = named.map(|at| (at, nodes[at].name.clone())).collect();
    for (index, label) in by_place {
        let field = &nodes[index];
        // Some styles tell the choice only through the name.
        let hides_value = field.profile.reading.choice_lookup == ChoiceLookup::Name && field.end == index + 1;
        let has_only_value = field.role == Role::Combobox
            && (field.profile.reading.omits_labels || field.profile.reading.names_combo_after_choice)
            && field
                .value
                .as_ref()
                .map_or(hides_value, |value| *value == field.name || (hides_value && value.is_empty()));
        // A browser's offer to save a password has fields with the same names as the page's.
        let is_near = |at: usize| at.abs_diff(index) < REACH && document_of(at, nodes) == document_of(index, nodes);
        let is_taken = |name: &String| tied.iter().any(|(at, own)| own == name && is_near(*at));
        if (field.name.is_empty() || has_only_value)
            && let Some(name) = name_of_holder(index, nodes)
                .or_else(|| label.map(|(at, _)| nodes[at].name.clone()).filter(|name| !is_taken(name)))
                .or_else(|| label_before(index, nodes).filter(|_| has_only_value && field.profile.reading.omits_labels))
        {
            let field = &mut nodes[index];
            if has_only_value && loose_name(&name) != loose_name(&field.name) {
                field.value = Some(field.name.clone());
                field.phrases.push(field.name.clone());
            }
            field.name = name;
        }
    }
    name_the_rest(nodes, forms, is_reversed);
}

/// A list goes by the label above it, and a control by its tooltip or by what holds it alone.
fn name_the_rest(nodes: &mut [Node], forms: &[Range<usize>], is_reversed: bool) {
    for index in 1..nodes.len() {
        let node = &nodes[index];
        let holder = &nodes[node.parent.unwrap_or(0)];
        let is_in_field = is_field(holder.role);
        let name = match node.bounds {
            _ if !node.name.is_empty() || node.is_of_browser() || is_in_field => None,
            Some(bounds) if node.is_list() => {
                let above = Surroundings::of(index, nodes, forms, is_reversed).above(bounds);
                let is_free = |label: &Node| nodes.iter().all(|it| it.name != label.name || it.role.is_static_text());
                let label = above.filter(|(_, label)| label.y < bounds.y).map(|(at, _)| &nodes[at]);
                label.filter(|it| it.role == Role::Label && is_free(it)).map(|it| it.name.clone())
            }
            _ if node.role == Role::Button
                && holder.end == node.end
                && node.parent == Some(index - 1)
                && node.parent != Some(0) =>
            {
                [&holder.name, &node.tooltip].into_iter().find(|it| !it.is_empty()).cloned()
            }
            _ => Some(node.tooltip.clone()),
        };
        if let Some(name) = name {
            nodes[index].name = name;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_that_lies_closer_is_nearer_and_may_line_up_with_either_edge() {
        let from_field = |x, y| gap_above(Rect::new(x, y, 40, 10), Rect::new(100, 100, 120, 20));
        assert!([from_field(100, 90), from_field(100, 120), from_field(180, 82)].map(Option::unwrap).is_sorted());
        assert_eq!([from_field(100, 128), from_field(140, 90), from_field(230, 105)], [None; 3]);
    }
}
