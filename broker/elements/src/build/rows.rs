//! Lists that recycle their rows.

use std::collections::BTreeSet;

use aquarium_protocols::{Rect, role::Role};

use super::flatten::Branch;
use crate::{Gap, raw::RawRole};

/// A list with no more objects than this has one for every row.
const LEAST_RECYCLED_ROWS: usize = 30;

/// Whether two of a list's rows claim the same place, so that some of the claims are stale.
pub fn overlap(rows: &[Rect]) -> bool {
    let covers = |a: &Rect, b: &Rect| a.intersection(*b).is_some_and(|both| both.area() * 8 > a.area().min(b.area()));
    rows.iter().enumerate().any(|(index, a)| rows[..index].iter().any(|b| covers(a, b)))
}

/// Marks a list in a scroll pane if its scroll bar is longer than the rows that it describes.
pub(super) fn mark_far_rows(pane: &mut Branch) {
    if pane.node.raw_role != RawRole::ScrollPane {
        return;
    }
    let Some(scroller) = pane.scrollers.iter().find(|scroller| scroller.is_vertical) else { return };
    let bars = pane.children.iter().filter(|child| child.node.role == Role::ScrollBar);
    let mut parts = bars.flat_map(|bar| std::iter::once(bar).chain(&bar.children));
    let Some(length) = parts.find(|part| part.node.id == scroller.bar).and_then(|bar| bar.maximum) else { return };
    for child in &mut pane.children {
        let is_viewport = child.node.raw_role == RawRole::Viewport;
        if !is_viewport && (has_far_rows(child, length) || child.children.iter().any(|it| has_far_rows(it, length))) {
            child.node.gap.get_or_insert(Gap::FarRows);
        }
    }
}

fn has_far_rows(list: &Branch, length: f64) -> bool {
    let shown: Vec<Rect> =
        list.children.iter().filter(|row| row.node.visible.is_some()).filter_map(|row| row.node.bounds).collect();
    let tops: BTreeSet<i32> = shown.iter().map(|row| row.y).collect();
    let (Some(first), Some(last)) = (tops.first(), tops.last()) else { return false };
    if list.children.len() < LEAST_RECYCLED_ROWS || first == last {
        return false;
    }
    let pitch = (f64::from(*last) - f64::from(*first)) / (tops.len() - 1) as f64;
    let columns = shown.iter().filter(|row| row.y == *first).count();
    let described = list.children.len().div_ceil(columns) as f64;
    length / pitch > described * 1.02 + 2.0
}
