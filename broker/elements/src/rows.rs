//! Rows that are out of view or not yet made: which one a selector may mean, and which way it lies.

use std::{cmp::Ordering, rc::Rc};

use aquarium_protocols::{Rect, element::State, role::Role, selector::Selector};

use crate::{Found, Gap, NodeId, Presence, Tree, view};

/// Fewer do not fill a view.
const LEAST_ROWS: usize = 3;
/// A list that makes only the rows near its view makes fewer views of them than this.
const MOST_MADE_PER_SHOWN: i32 = 4;

pub fn is_of_a_row(role: Role) -> bool {
    matches!(role, Role::Cell | Role::ListItem | Role::Option | Role::Row | Role::TreeItem)
}

pub fn names_a_row(selector: &Selector) -> bool {
    selector.0.iter().any(|step| step.role.is_some_and(is_of_a_row))
}

/// The name that a row would have to have, for a selector to match it or something in it.
pub fn wanted_by(selector: &Selector) -> Option<&str> {
    let of_row = selector.0.iter().rfind(|step| step.role.is_some_and(is_of_a_row) && step.name.is_some());
    let last = selector
        .0
        .last()
        .filter(|step| step.role.is_none_or(|it| it.is_static_text() || it.is_checkable() || it == Role::Tab));
    of_row.or(last)?.name.as_deref()
}

/// The same in one window, where a button may be a row too.
pub fn wanted_in<'a>(tree: &Tree, selector: &'a Selector) -> Option<&'a str> {
    let has_few_roles = tree.embedded.is_some_and(|it| it.reading.has_few_roles);
    wanted_by(selector).or_else(|| selector.0.last().filter(|_| has_few_roles)?.name.as_deref())
}

/// A table of which only the part in view was read, and that answers for any cell.
pub fn is_large_table(node: &Found) -> bool {
    node.is_table && node.gap == Some(Gap::FarRows) && node.descendants().all(|it| it.row_number.is_none())
}

/// What the rows of one list have in common, in any reading of its window. The list itself may be no element.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    holder: NodeId,
    role: Role,
    bar: Option<NodeId>,
    /// Where the list is no element, its rows are told by their left edges.
    x: Option<i32>,
}

impl Kind {
    pub fn of(row: &Found) -> Option<Self> {
        let holder = row.ancestors().find(|above| !above.is_unlisted)?;
        let is_a_list =
            matches!(holder.role, Role::List | Role::Listbox | Role::Menu | Role::Table | Role::TabList | Role::Tree);
        let x = if is_a_list { None } else { Some(row.bounds?.x) };
        let bar = row.scrollers.iter().rfind(|it| it.is_vertical).map(|it| it.bar.clone());
        Some(Self { holder: holder.id.clone(), role: row.role, bar, x })
    }

    /// The same for as long as the list stays in its place.
    pub fn id(&self) -> NodeId {
        NodeId(format!("{self:?}").into())
    }

    /// In their order in the list.
    pub fn rows_in(&self, tree: &Rc<Tree>) -> Vec<Found> {
        let inside = tree.find(&self.holder).into_iter().flat_map(|holder| holder.descendants().collect::<Vec<_>>());
        let mut rows: Vec<Found> =
            inside.filter(|it| it.role == self.role && Self::of(it).as_ref() == Some(self)).collect();
        if self.x.is_some() || tree.profile.placement.only_bars_tell_views {
            rows.sort_by_key(|row| row.bounds.map(|it| (it.y, it.x)));
        }
        rows
    }

    /// The first words of each row.
    pub fn labels_in(&self, tree: &Rc<Tree>) -> Vec<String> {
        // A list keeps its current row made, wherever that is.
        let is_kept = |row: &Found| row.visible.is_none() && (row.is(State::Focused) || row.is(State::Selected));
        self.rows_in(tree).iter().filter(|row| !is_kept(row)).filter_map(label).collect()
    }
}

fn label(row: &Found) -> Option<String> {
    row.self_and_descendants().find(|it| !it.name.is_empty()).map(|it| it.name.clone())
}

/// A name without its digits, and the last number in it.
fn numbered(name: &str) -> (String, Option<f64>) {
    let number = name.rsplit(|c: char| !c.is_ascii_digit()).find(|part| !part.is_empty());
    (name.to_lowercase().replace(|c: char| c.is_ascii_digit(), ""), number.and_then(|it| it.parse().ok()))
}

/// The lists that may get a row of this name once they are scrolled, the likeliest first. A page's list, or a menu that
/// is drawn in its window, may not say that it has more. Those count if their rows are named alike, or if `is_a_row`.
pub fn lists_to_search(tree: &Rc<Tree>, name: &str, is_a_row: bool) -> Vec<Kind> {
    let (stem, mut lists) = (numbered(name).0, Vec::<(bool, Kind)>::new());
    let may_be_made_late = |it: &Found| {
        let placement = &it.profile.placement;
        let is_of_a_large_table = it.ancestors().any(|above| is_large_table(&above) && !placement.recycles_rows);
        (placement.recycles_rows || placement.row_cache.is_some() || it.is_in_page()) && !is_of_a_large_table
    };
    for row in tree.all().filter(|it| it.presence != Presence::InClosedMenu && !it.ancestors().any(|it| it.is_row())) {
        let is_alike = label(&row).is_some_and(|it| numbered(&it).0 == stem);
        let is_cut_tab =
            row.role == Role::Tab && row.profile.placement.row_cache.is_some() && row.bounds != row.visible;
        let is_plain_row = row.profile.reading.has_few_roles && row.presence == Presence::ScrolledAway;
        let is_entry =
            is_of_a_row(row.role) || (row.role.is_menu_item() && !row.is_in_page()) || is_cut_tab || is_plain_row;
        if !(is_alike || is_entry) || !may_be_made_late(&row) {
            continue;
        }
        let says_so = is_cut_tab || row.ancestors().any(|above| above.gap == Some(Gap::FarRows));
        let is_silent = !row.profile.placement.recycles_rows && (is_alike || is_a_row);
        let is_new = |kind: &Kind| lists.iter().all(|(_, known)| known != kind);
        if let Some(kind) = Kind::of(&row).filter(|kind| (says_so || is_silent) && is_new(kind)) {
            lists.push((is_alike, kind));
        }
    }
    // Rows that differ only in their numbers are followed by no other name.
    let is_varied = |labels: &[String]| labels.iter().any(|it| numbered(it).0 != numbered(&labels[0]).0);
    lists.retain(|(is_alike, kind)| {
        kind.rows_in(tree).len() >= LEAST_ROWS && (*is_alike || is_varied(&kind.labels_in(tree)))
    });
    let has_alike = lists.iter().any(|(is_alike, _)| *is_alike);
    lists.into_iter().filter(|(is_alike, _)| *is_alike || !has_alike).map(|(_, kind)| kind).collect()
}

/// Whether a list that does not give its size may have a match among rows that it has not made. In a page, such a list
/// makes little more than it shows, or leaves most of its room empty. Elsewhere it does not say where it ends.
pub fn may_be_unmade(tree: &Rc<Tree>, selector: &Selector) -> bool {
    let is_short = |kind: &Kind| {
        let (rows, holder) = (kind.rows_in(tree), tree.find(&kind.holder)?);
        let made = rows.iter().filter(|it| it.is_in_page()).filter_map(|it| it.bounds).reduce(Rect::union)?.height;
        let shown = rows.iter().filter_map(|it| it.visible).reduce(Rect::union);
        let room = holder.bounds.filter(|_| holder.is_list()).or(shown)?.height;
        let is_mostly_empty = room > tree.window.bounds.height && made < room / 2;
        Some((room + 1..room.saturating_mul(MOST_MADE_PER_SHOWN)).contains(&made) || is_mostly_empty)
    };
    wanted_by(selector).is_some_and(|name| {
        let is_endless = |kind: &Kind| kind.rows_in(tree).first().is_some_and(view::has_untold_view);
        lists_to_search(tree, name, names_a_row(selector)).iter().any(|it| is_endless(it) || is_short(it) == Some(true))
    })
}

/// How far the number in `to` is beyond that in `from`, if they differ in nothing else.
pub fn steps_between(from: &str, to: &str) -> Option<f64> {
    let ((stem, from), (other, to)) = (numbered(from), numbered(to));
    from.zip(to).filter(|_| stem == other).map(|(from, to)| to - from)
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
