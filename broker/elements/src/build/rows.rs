//! Lists that recycle their rows.

use std::collections::BTreeSet;

use aquarium_protocols::{Rect, role::Role};

use super::flatten::Branch;
use crate::{raw::RawRole, rows};

/// Whether two of a list's rows claim the same place, so that some of the claims are stale.
pub fn overlap(rows: &[Rect]) -> bool {
    let covers = |a: &Rect, b: &Rect| a.intersection(*b).is_some_and(|both| both.area() * 8 > a.area().min(b.area()));
    rows.iter().enumerate().any(|(index, a)| rows[..index].iter().any(|b| covers(a, b)))
}

/// The list in a scroll pane whose scroll bar is longer than the rows that it describes, and about how many it leaves out.
/// With no bar, a list that overflows is taken to go on.
pub(super) fn far_rows(pane: &mut Branch, scale: f64) -> Option<(&mut Branch, usize)> {
    let scroller = pane.scrollers.iter().find(|it| it.is_vertical && pane.node.raw_role == RawRole::ScrollPane)?;
    if scroller.is_barless {
        return pane.children.iter_mut().find(|child| child.node.is_list()).map(|list| (list, 1));
    }
    let bars = pane.children.iter().filter(|child| child.node.role == Role::ScrollBar);
    let mut parts = bars.flat_map(|bar| std::iter::once(bar).chain(&bar.children));
    let length = parts.find(|part| part.node.id == scroller.bar)?.maximum? * scale;
    if length <= f64::from(scroller.frame.unwrap_or(scroller.viewport).height) + scale {
        return None;
    }
    pane.children.iter_mut().filter(|child| child.node.raw_role != RawRole::Viewport).find_map(|child| {
        let count = std::iter::once(&*child).chain(&child.children).find_map(|list| left_out(list, length))?;
        Some((child, count))
    })
}

fn left_out(list: &Branch, length: f64) -> Option<usize> {
    let rows: Vec<&Branch> = list.children.iter().filter(|row| rows::is_of_a_row(row.node.role)).collect();
    // The list itself may be scrolled away.
    let is_within = |row: &Rect| list.node.bounds.is_some_and(|view| view.intersection(*row).is_some());
    let shown: Vec<Rect> = rows.iter().filter_map(|row| row.node.bounds).filter(is_within).collect();
    let tops: BTreeSet<i32> = shown.iter().map(|row| row.y).collect();
    let (first, last) = tops.first().zip(tops.last()).filter(|(first, last)| first != last)?;
    let pitch = (f64::from(*last) - f64::from(*first)) / (tops.len() - 1) as f64;
    let columns = shown.iter().filter(|row| row.y == *first).count();
    let described = rows.len().div_ceil(columns) as f64;
    // Rows out of view may have other heights than those that show.
    let slack = if described > tops.len() as f64 + 2.0 { described * 0.02 + 2.0 } else { 0.5 };
    let missing = length / pitch - described;
    (missing > slack).then(|| (missing.round() as usize).saturating_mul(columns))
}
