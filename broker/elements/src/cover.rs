//! What else claims an element's place. Bounds do not say which of two things lies on top.

use std::ops::Range;

use aquarium_protocols::{Point, Rect};

use crate::Found;

/// An object that is no element, such as a nameless panel or a scroll bar. It can take a click all the same.
#[derive(Clone)]
pub(crate) struct Pane {
    pub area: Rect,
    pub popup: Option<Rect>,
    pub span: Range<usize>,
}

/// Something that is neither inside an element nor around it, and that overlaps it.
pub struct Rival {
    pub area: Rect,
    /// Absent for a pane.
    pub element: Option<Found>,
}

/// A control or some words may lie on top wherever they are in the tree. Anything else is taken for a background if it
/// comes first. Within a page, the browser's own hit test tells what is on top.
pub fn rivals(node: &Found) -> Vec<Rival> {
    let is_judged = (node.role.is_control() || node.role.is_static_text()) && !node.is_from_pixels();
    let Some(area) = node.visible.filter(|_| is_judged && !node.is_of_browser()) else { return Vec::new() };
    let tree = &node.tree;
    let bubble = tree.bubbles.iter().map(|index| tree.at(*index)).rfind(|bubble| bubble.is_or_contains(node));
    let overlaps = |other: Rect, popup: Option<Rect>, span: &Range<usize>| {
        let is_apart = span.start >= node.span.end || span.end <= node.span.start;
        let is_on_its_layer = popup == node.popup && bubble.as_ref().is_none_or(|it| it.span.contains(&span.start));
        is_apart && is_on_its_layer && other.intersection(area).is_some()
    };
    let is_later = |span: &Range<usize>| span.start >= node.span.end;
    // Words on a field are its placeholder.
    let may_be_on_top = |it: &Found| match it.role.is_static_text() {
        true => !node.is_editable(),
        false => it.role.is_control() || is_later(&it.span),
    };
    let elements = tree.all().filter(may_be_on_top).filter_map(|it| {
        Some(Rival { area: it.visible.filter(|area| overlaps(*area, it.popup, &it.span))?, element: Some(it) })
    });
    let panes = tree.panes.iter().filter(|it| is_later(&it.span) && overlaps(it.area, it.popup, &it.span));
    elements.chain(panes.map(|pane| Rival { area: pane.area, element: None })).collect()
}

/// The rivals that claim one point.
pub fn rivals_at(node: &Found, point: Point) -> Vec<Rival> {
    rivals(node).into_iter().filter(|rival| rival.area.contains(point)).collect()
}
