//! Lists and panes of which only the scroll bars tell what they cut off.

use std::collections::HashSet;

use aquarium_protocols::{Rect, element::State, role::Role};

use super::flatten::Branch;
use crate::{Gap, Presence, Scroller};

/// A style may leave this many times a bar's thickness between it and the edges of its view.
const MARGIN: i32 = 2;
/// The share of a list's cache by which the parts of a row may lie off the row's edges.
const CACHE_SLACK: f64 = 0.125;

/// Where a child is drawn, if it is a scroll bar.
fn bar(child: &Branch) -> Option<Rect> {
    child.node.bounds.filter(|_| child.node.role == Role::ScrollBar)
}

fn is_vertical(bar: Rect) -> bool {
    bar.height > bar.width
}

/// Whether a bar runs along the whole of one edge of `area`.
fn lines(area: Rect, bar: Rect) -> bool {
    let reach = bar.grown_by(bar.width.min(bar.height).saturating_mul(MARGIN));
    let edges = [
        Rect { width: 1, ..area },
        Rect { x: area.right() - 1, width: 1, ..area },
        Rect { y: area.bottom() - 1, height: 1, ..area },
    ];
    edges.into_iter().any(|edge| reach.encloses(edge))
}

/// The part of `view` that a bar leaves. A bar takes a click even while it is not drawn.
pub(super) fn beside(view: Rect, bar: Rect) -> Rect {
    match is_vertical(bar) {
        true if bar.x < view.centre().x => {
            let x = view.x.max(bar.right());
            Rect { x, width: view.right().saturating_sub(x), ..view }
        }
        true => Rect { width: view.width.min(bar.x.saturating_sub(view.x)), ..view },
        false => Rect { height: view.height.min(bar.y.saturating_sub(view.y)), ..view },
    }
}

fn cut_to(branch: &mut Branch, view: Rect) {
    let node = &mut branch.node;
    if let Some(visible) = node.visible {
        node.visible = visible.intersection(view);
        if node.visible.is_none() {
            node.presence = Presence::ScrolledAway;
            node.states.push(State::Offscreen);
        }
    }
    branch.children.iter_mut().for_each(|child| cut_to(child, view));
}

/// Rows come in the order in which they were made.
fn put_in_order(rows: &mut [Branch]) {
    for alike in rows.chunk_by_mut(|a, b| shape(a) == shape(b)) {
        alike.sort_by_key(|row| row.node.bounds.map(|bounds| bounds.y));
    }
}

/// What the rows of one list have in common.
fn shape(row: &Branch) -> Option<(Role, Rect)> {
    row.node.bounds.map(|bounds| (row.node.role, Rect { y: 0, ..bounds }))
}

/// A list is no object. Its rows come just before its bar, and are alike in all but their height on screen.
fn take_rows(before: &mut Vec<Branch>, bar: Rect) -> Option<(Vec<Branch>, Rect)> {
    let view = |(_, row): (Role, Rect)| Rect { y: bar.y, height: bar.height, ..row };
    let is_in_view = |it: &&Branch| it.node.bounds.is_some_and(|it| it.y < bar.bottom() && bar.y < it.bottom());
    let row = before.iter().rev().find(is_in_view).and_then(shape).filter(|row| lines(view(*row), bar))?;
    let is_part = |it: &Branch| {
        it.node.gap == Some(Gap::Removed) && it.node.bounds.is_some_and(|it| row.1.encloses(Rect { y: 0, ..it }))
    };
    let rows = before.iter().rev().take_while(|it| shape(it) == Some(row) || is_part(it));
    let count = own_rows(&rows.filter_map(|it| it.node.bounds).collect::<Vec<_>>(), bar.y);
    (count > 1).then(|| (before.split_off(before.len() - count), beside(view(row), bar)))
}

/// How many of some like rows, given last first, are a list's own. Those of a list above it end short of its `top`.
fn own_rows(rows: &[Rect], top: i32) -> usize {
    let is_apart = |row: &&Rect| row.bottom().saturating_add(row.height) <= top;
    let is_scrolled = rows.iter().any(|row| row.y < top && !is_apart(&row));
    let apart = rows.iter().rev().take_while(is_apart).count();
    // A list keeps its current row made, however far off that is.
    if is_scrolled || apart < 2 { rows.len() } else { rows.len() - apart }
}

/// Qt Quick stops describing a row once it has reused it, so only a row that is out of view may be left.
fn is_stray(row: &Branch, its_bar: &Branch) -> bool {
    let is_beyond = |(row, bar): (Rect, Rect)| row.y >= bar.bottom() || row.bottom() <= bar.y;
    let is_of_a_list = row.node.role == Role::ListItem || row.node.gap == Some(Gap::Removed);
    is_of_a_list && row.node.bounds.zip(bar(its_bar)).is_some_and(is_beyond)
}

/// Cuts what a holder's scroll bars move down to what can be seen and clicked of it.
pub(super) fn cut_to_bars(holder: &mut Branch) {
    let Some(area) = holder.node.bounds else { return };
    // A window's other children may lie anywhere. A pane's own bars come after those of the lists in it.
    let own = |is_wanted: bool| {
        let is_own = |it: &Branch| bar(it).is_some_and(|bar| lines(area, bar) && is_vertical(bar) == is_wanted);
        holder.children.iter().rposition(is_own).filter(|_| holder.node.role == Role::Group)
    };
    let own_bars = [own(true), own(false)];
    let view = own_bars.into_iter().flatten().filter_map(|index| bar(&holder.children[index])).fold(area, beside);
    for (index, mut child) in std::mem::take(&mut holder.children).into_iter().enumerate() {
        let of_a_list = bar(&child).filter(|bar| is_vertical(*bar) && !own_bars.contains(&Some(index)));
        if let Some((mut rows, viewport)) = of_a_list.and_then(|bar| take_rows(&mut holder.children, bar)) {
            rows.iter_mut().for_each(|row| cut_to(row, viewport));
            put_in_order(&mut rows);
            // The bar stands in for the list. It is no element, so the rows stay where they were in the tree.
            let scroller = holder.scrollers.extract_if(.., |scroller| scroller.bar == child.node.id);
            child.scrollers =
                scroller.map(|it| Scroller { viewport, frame: Some(viewport), holder: it.bar.clone(), ..it }).collect();
            child.children = rows;
        } else if of_a_list.is_some() && holder.children.last().is_some_and(|it| is_stray(it, &child)) {
            child.node.gap = Some(Gap::FarRows);
        }
        holder.children.push(child);
    }
    holder.scrollers.iter_mut().for_each(|scroller| scroller.frame = Some(view));
    if own_bars != [None; 2] {
        let is_content = |child: &&mut Branch| bar(child).is_none() || !child.children.is_empty();
        holder.children.iter_mut().filter(is_content).for_each(|child| cut_to(child, view));
        put_in_order(&mut holder.children);
    }
}

/// Whether what has been made stops just where a list would stop making rows. Each span is how far beyond one edge of
/// the view an object starts and ends.
fn stops_at(cache: f64, spans: &[(f64, f64)]) -> bool {
    let slack = cache * CACHE_SLACK;
    let reaches_it = spans.iter().any(|(start, end)| *start <= cache + slack && *end > cache - slack);
    // A list keeps its current row made, however far off that is.
    let goes_on = spans.iter().any(|(start, _)| (cache + slack..2.0 * cache).contains(start));
    reaches_it && !goes_on
}

/// The runs of three or more children that are stacked as a list's rows are: in one column, and evenly.
fn stacks_in(holder: &Branch) -> Vec<Vec<Rect>> {
    let mut parts: Vec<(Role, Rect)> =
        holder.children.iter().filter_map(|it| Some((it.node.role, it.node.bounds?))).collect();
    parts.sort_by_key(|(role, it)| (role.name(), it.x, it.y));
    let mut stacks: Vec<Vec<Rect>> = Vec::new();
    for column in parts.chunk_by(|(role, a), (other, b)| role == other && a.x == b.x) {
        // The rows of a list may differ in height, if they say that they are rows.
        let is_row = column[0].0 == Role::ListItem;
        let steps: Vec<(Rect, Rect)> = column.windows(2).map(|pair| (pair[0].1, pair[1].1)).collect();
        let pitch = |(a, b): &(Rect, Rect)| b.y.saturating_sub(a.y);
        for even in steps.chunk_by(|a, b| is_row || pitch(a).abs_diff(pitch(b)) <= 1).filter(|even| even.len() > 1) {
            stacks.push(std::iter::once(even[0].0).chain(even.iter().map(|(_, next)| *next)).collect());
        }
    }
    stacks
}

/// Whether a stack fills a view and goes on to the end of what is made. A list does, however large its cache is.
fn fills(view: Rect, stack: &[Rect], made: Rect) -> bool {
    let (first, last) = (stack[0], stack[stack.len() - 1]);
    let pitch = last.y.saturating_sub(first.y) / (stack.len() - 1) as i32;
    let goes_down =
        last.y.saturating_add(pitch) >= view.bottom() && last.bottom().saturating_add(pitch) > made.bottom();
    let goes_up = first.y < view.y && first.y.saturating_sub(pitch) < made.y;
    (goes_down && first.y < view.centre().y) || (goes_up && last.bottom() > view.centre().y)
}

/// Whether a stack that has no scroll bar may be a list that is cut off. Nothing tells where its view ends.
fn may_be_cut(stack: &[Rect], holder: &Branch, cache: f64) -> bool {
    let (all, last) = (stack[0].union(stack[stack.len() - 1]), stack[stack.len() - 1]);
    let reaches_the_end = holder.node.bounds.is_some_and(|area| all.y < area.y || all.bottom() > area.bottom());
    let is_over = |it: &Branch| {
        it.node.bounds.is_some_and(|it| it.y > last.y && it.intersection(last).is_some() && !last.encloses(it))
    };
    // A form's labels and fields are stacked too.
    let is_of_rows =
        |it: &Branch| it.node.bounds == Some(last) && matches!(it.node.role, Role::Button | Role::ListItem);
    let is_long = f64::from(all.height) > cache + f64::from(last.height) && holder.children.iter().any(is_of_rows);
    is_long || reaches_the_end || holder.children.iter().any(is_over)
}

/// Notes a gap in a holder, or in a bar that stands in for a list, if it may have rows that are not made.
pub(super) fn mark_far_rows(holder: &mut Branch, cache: f64) {
    let stacks = stacks_in(holder);
    let has_more = match holder.scrollers.iter().find(|it| it.is_vertical).map(|it| it.viewport) {
        Some(view) => {
            // What is taller than the view, such as a long text, is no row.
            let made =
                || holder.children.iter().filter_map(|child| child.node.bounds).filter(|it| it.height < view.height);
            let span = |from: i32, to: i32, it: Rect| {
                let start = f64::from(to) - f64::from(from);
                (start, start + f64::from(it.height))
            };
            let above: Vec<_> = made().map(|it| span(it.bottom(), view.y, it)).collect();
            let below: Vec<_> = made().map(|it| span(view.bottom(), it.y, it)).collect();
            let all = made().reduce(Rect::union).unwrap_or(view);
            stops_at(cache, &above) || stops_at(cache, &below) || stacks.iter().any(|stack| fills(view, stack, all))
        }
        None => {
            !matches!(holder.node.role, Role::Form | Role::Menu)
                && stacks.iter().any(|stack| may_be_cut(stack, holder, cache))
        }
    };
    if has_more {
        holder.node.gap.get_or_insert(Gap::FarRows);
    }
    for list in holder.children.iter_mut().filter(|child| bar(child).is_some()) {
        mark_far_rows(list, cache);
    }
}

/// A row that is put aside for reuse is no object any more, but its parts stay where they were. So do those of a row
/// that has been reused. Such a part is like one that is in a row, or lies on top of its like.
pub(super) fn mark_removed_rows(holder: &mut Branch) {
    let likeness = |it: &Branch| it.node.bounds.map(|bounds| (it.node.role, bounds.x, bounds.height));
    let is_part =
        |it: &&Branch| it.node.role != Role::ListItem && (it.node.role.is_control() || it.node.role.is_static_text());
    let rows = holder.children.iter().filter(|it| it.node.role == Role::ListItem);
    let mut of_rows: HashSet<_> = rows.flat_map(|row| &row.children).filter_map(likeness).collect();
    let mut places = HashSet::new();
    for part in holder.children.iter().filter(is_part) {
        if part.node.bounds.is_some_and(|bounds| !places.insert((likeness(part), bounds.y))) {
            of_rows.extend(likeness(part));
        }
    }
    let is_loose = |it: &Branch| is_part(&it) && likeness(it).is_some_and(|it| of_rows.contains(&it));
    for part in holder.children.iter_mut().filter(|it| is_loose(it)) {
        part.node.gap.get_or_insert(Gap::Removed);
    }
    let mut words = HashSet::new();
    holder.children.retain(|it| {
        it.node.gap != Some(Gap::Removed)
            || !it.node.role.is_static_text()
            || words.insert((it.node.name.clone(), it.node.bounds.map(|at| (at.x, at.y))))
    });
}

/// Drops what has been cut off altogether, and says how many those are.
pub(super) fn drop_hidden(holder: &mut Branch) -> usize {
    let before = holder.children.len();
    holder.children.retain(|child| child.node.presence != Presence::ScrolledAway);
    before - holder.children.len() + holder.children.iter_mut().map(drop_hidden).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_of_a_list_above_are_not_a_lists_own() {
        let own =
            |tops: &[i32]| own_rows(&tops.iter().rev().map(|y| Rect::new(0, *y, 300, 20)).collect::<Vec<_>>(), 200);
        assert_eq!(own(&[100, 120, 200, 220, 240]), 3);
        assert_eq!(own(&[140, 160, 180, 200, 220]), 5);
        assert_eq!(own(&[-900, 200, 220]), 3);
    }
}
