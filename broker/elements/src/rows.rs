//! Rows that are out of view or not yet made: which one a selector may mean, and which way it lies.

use std::cmp::Ordering;

use aquarium_protocols::{element::State, role::Role, selector::Selector};

use crate::{Found, Gap, Scroller};

pub fn is_of_a_row(role: Role) -> bool {
    matches!(role, Role::Cell | Role::ListItem | Role::Option | Role::Row | Role::TreeItem)
}

/// The name that a row would have to have, for a selector to match it or something in it.
pub fn wanted_by(selector: &Selector) -> Option<&str> {
    let of_row = selector.0.iter().rfind(|step| step.role.is_some_and(is_of_a_row) && step.name.is_some());
    let last = selector.0.last().filter(|step| step.role.is_none_or(Role::is_static_text));
    of_row.or(last)?.name.as_deref()
}

/// A table of which only the part in view was read, and that answers for any cell.
pub fn is_large_table(node: &Found) -> bool {
    node.is_table && node.gap == Some(Gap::FarRows) && node.descendants().all(|it| it.row_number.is_none())
}

/// The scroll bar of a list that makes its rows only as they come near the view.
pub fn scroller_of_unmade(list: &Found) -> Option<Scroller> {
    let makes_rows = list.profile.placement.recycles_rows && list.gap == Some(Gap::FarRows);
    let row = list.descendants().find(|row| makes_rows && row.is_row() && row.visible.is_some())?;
    row.scrollers.iter().rfind(|scroller| scroller.is_vertical).cloned()
}

/// The first words of each row that a scroll bar moves, in any reading of its window.
pub fn labels(tree: &std::rc::Rc<crate::Tree>, scroller: &Scroller) -> Vec<String> {
    let is_its_row = |row: &Found| {
        row.is_row() && row.scrollers.iter().any(|it| it.bar == scroller.bar) && !row.ancestors().any(|it| it.is_row())
    };
    let label = |row: Found| row.self_and_descendants().find(|it| !it.name.is_empty()).map(|it| it.name.clone());
    // A list keeps its current row made, wherever that is.
    let is_kept = |row: &Found| row.is(State::Focused) || row.is(State::Selected);
    tree.all().filter(|row| is_its_row(row) && !is_kept(row)).filter_map(label).collect()
}

/// Whether `wanted` would come before `labels` or after them, if they are sorted and it is not among them.
pub fn side_of(wanted: &str, labels: &[String]) -> Option<Ordering> {
    let compare = |a: &str, b: &str| alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase());
    let (first, last) = (labels.first()?, labels.last()?);
    let order = Some(compare(first, last)).filter(|order| order.is_ne())?;
    if labels.windows(2).any(|pair| compare(&pair[0], &pair[1]) == order.reverse()) {
        return None;
    }
    let is_before = compare(wanted, first) == order;
    (is_before || compare(last, wanted) == order).then_some(if is_before { Ordering::Less } else { Ordering::Greater })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_sorted_rows_tell_which_way_to_go() {
        let side = |wanted, labels: [&str; 3]| side_of(wanted, &labels.map(String::from));
        assert_eq!(side("Row 9000", ["Row 98", "Row 99", "row 100"]), Some(Ordering::Greater));
        assert_eq!(side("Row 9000", ["Row 100", "Row 99", "Row 98"]), Some(Ordering::Less));
        assert_eq!(side("b", ["a", "c", "d"]), None);
        assert_eq!(side("z", ["a", "x", "c"]), None);
    }
}
