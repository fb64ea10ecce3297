//! What else claims an element's place. Bounds do not say which of two things lies on top.

use std::ops::Range;

use aquarium_protocols::{Point, Rect, role::Role};

use crate::{
    Found, blank,
    build::overlap,
    raw::{Flags, RawRole},
    view,
};

/// An object that is no element, such as a nameless panel or a scroll bar. It can take a click all the same.
#[derive(Clone)]
pub(crate) struct Pane {
    pub area: Rect,
    pub popup: Option<Rect>,
    pub span: Range<usize>,
    /// In Firefox, a box that scrolls can take the focus.
    pub is_focusable: bool,
}

/// In logical pixels.
const BAR_WIDTH: f64 = 14.0;

/// Something that is neither inside an element nor around it, and that overlaps it.
pub struct Rival {
    pub area: Rect,
    /// Absent for a pane.
    pub element: Option<Found>,
}

/// A control, a subwindow or some words may lie on top wherever they are in the tree. Anything else is taken for a
/// background if it comes first. In a browser only controls count, since its own hit test finds the rest.
pub fn rivals(node: &Found) -> Vec<Rival> {
    let is_judged = (node.role.is_control() || node.role.is_static_text()) && !node.is_from_pixels();
    let Some(area) = node.visible.filter(|_| is_judged) else { return Vec::new() };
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
        _ if node.is_of_browser() => it.role.is_control(),
        true => !node.is_editable(),
        false => it.role.is_control() || it.raw_role == RawRole::Frame || is_later(&it.span),
    };
    let elements = tree.all().filter(may_be_on_top).filter_map(|it| {
        Some(Rival { area: it.visible.filter(|area| overlaps(*area, it.popup, &it.span))?, element: Some(it) })
    });
    let panes = tree
        .panes
        .iter()
        .filter(|it| !node.is_of_browser() && is_later(&it.span) && overlaps(it.area, it.popup, &it.span));
    elements.chain(panes.map(|pane| Rival { area: pane.area, element: None })).collect()
}

/// Whether an element of Firefox may have scrolled under a header of its table that stays in view. For a second or so,
/// the browser has such a header where it was before the scroll, and so does its hit test.
pub fn may_be_under_a_header(node: &Found) -> bool {
    let Some(table) = node.ancestors().find(|it| it.role == Role::Table) else { return false };
    let view = boxes_around(node).into_iter().reduce(|a, b| a.intersection(b).unwrap_or(a));
    let (Some(view), Some(all), Some(own)) = (view, table.bounds, node.bounds) else { return false };
    let is_displaced = |it: Found| {
        it.role == Role::ColumnHeader && it.bounds.is_some_and(|it| it.y.saturating_sub(all.y) > 2 * it.height)
    };
    (all.y < view.y && own.y < view.y + view.height / 4)
        || (all.x < view.x && own.x < view.x + view.width / 3)
        || table.descendants().any(is_displaced)
}

/// Whether a part of a link claims a point of another element. A page may stretch a link over a whole card, and the
/// browser's hit test then goes by bounds.
pub fn may_be_under_a_link(node: &Found, point: Point) -> bool {
    let is_astray = |it: &Found| it.role == Role::Link && !it.is_or_contains(node) && !it.shows_at(point);
    let is_stretched = |pane: &Pane| node.tree.all().any(|it| it.span.contains(&pane.span.start) && is_astray(&it));
    node.is_in_page() && node.tree.panes.iter().any(|pane| pane.area.contains(point) && is_stretched(pane))
}

/// Whether a page has piled tick boxes or radio buttons on one spot, and draws their labels in their place.
pub fn is_piled(node: &Found) -> bool {
    let is_on_it = |it: Found| it.index != node.index && it.role == node.role && it.bounds == node.bounds;
    node.role.is_checkable() && node.is_in_page() && node.tree.all().any(is_on_it)
}

/// Where some words have to be drawn, if they show at all. `None` if a list may cut them off, if something may lie on
/// them, or if they are only there for a screen reader. A button may be one flat colour, so its edges count too.
pub fn sure_place_of(words: &Found) -> Option<Rect> {
    let has_a_caption = (words.role == Role::Button || words.role.is_checkable()) && !words.is_of_browser();
    let is_words = (words.role.is_static_text() || has_a_caption) && !words.is_from_pixels() && !words.is_editable();
    let area = words.visible.filter(|it| is_words && words.bounds == Some(*it) && it.width.min(it.height) > 4)?;
    let is_over = |it: Found| {
        let may_float = matches!(it.role, Role::Alert | Role::Dialog | Role::Listbox | Role::Menu | Role::Tooltip);
        may_float && !it.contains(words) && it.visible.is_some_and(|other| other.intersection(area).is_some())
    };
    let is_in_plain_view = words.window().focused
        && words.window().popups.is_empty()
        && !words.self_and_ancestors().any(|it| it.is_row() || view::has_untold_view(&it))
        && !words.tree.all().any(is_over);
    (is_in_plain_view && words.name.contains(char::is_alphanumeric))
        .then(|| area.grown_by(if has_a_caption { 2 } else { 0 }))
}

/// The panes that an element is in.
fn panes_around(node: &Found) -> impl Iterator<Item = Rect> {
    node.tree.panes.iter().filter(|it| it.span.contains(&node.span.start)).map(|it| it.area)
}

/// The boxes around an element of Firefox that may scroll. They cut it off without saying so.
pub(crate) fn boxes_around(node: &Found) -> Vec<Rect> {
    if !node.is_in_page() || !node.profile.acting.hit_test.is_coarse {
        return Vec::new();
    }
    let panes = node.tree.panes.iter().filter(|it| it.is_focusable && it.span.contains(&node.span.start));
    let may_scroll = |it: &Found| {
        let is_a_box = it.flags.contains(Flags::FOCUSABLE) && it.is_in_page() && !it.is_pressable() && !it.is_row();
        is_a_box || matches!(it.role, Role::Document | Role::Listbox)
    };
    let holders = node.ancestors().filter(may_scroll);
    panes.map(|it| it.area).chain(holders.filter_map(|it| it.bounds)).collect()
}

/// Where a scroll bar may lie over the content. Firefox's hit test does not find one, and GTK's comes up only as the
/// pointer gets near.
pub(crate) fn unseen_bars(node: &Found) -> impl Iterator<Item = Rect> {
    let width = (BAR_WIDTH * node.tree.scale) as i32;
    let at_bottom = move |it: Rect| Rect { y: it.bottom() - width, height: width, ..it };
    let across = node.scrollers.iter().filter(|it| it.is_unplaced && !it.is_vertical && it.popup == node.popup);
    let of_box = move |it: Rect| [at_bottom(it), Rect { x: it.right() - width, width, ..it }];
    boxes_around(node).into_iter().flat_map(of_box).chain(across.filter_map(|it| it.frame).map(at_bottom))
}

/// Whether such a bar may lie at a point.
pub fn may_be_under_a_bar(node: &Found, point: Point) -> bool {
    unseen_bars(node).any(|bar| bar.contains(point))
}

/// The middle of the largest part of `area` that no such bar may lie on.
pub fn clear_middle(node: &Found, area: Rect) -> Point {
    let free = blank::free_areas(area, unseen_bars(node), area.area());
    free.into_iter().max_by_key(|it| it.area()).unwrap_or(area).centre()
}

fn holders_of(node: &Found) -> impl Iterator<Item = Rect> {
    panes_around(node).chain(node.ancestors().filter_map(|it| it.bounds))
}

/// Whether all of an element lies within each thing that it is in.
pub fn is_within_its_holders(node: &Found) -> bool {
    node.bounds.is_some_and(|bounds| holders_of(node).all(|holder| holder.grown_by(1).encloses(bounds)))
}

/// What the things that an element is in leave of an area. A page does not say which of them cut it off.
pub fn cut_to_holders(node: &Found, area: Rect) -> Rect {
    holders_of(node).filter(|_| node.is_in_page()).fold(area, |left, holder| left.intersection(holder).unwrap_or(left))
}

/// Whether a point lies outside something that an element is in. A box that scrolls cuts the element off there.
pub fn is_outside_a_holder(node: &Found, point: Point) -> bool {
    let is_a_box = |it: &Found| matches!(it.role, Role::List | Role::Listbox | Role::Tree);
    panes_around(node)
        .chain(node.ancestors().filter(is_a_box).filter_map(|it| it.visible))
        .any(|area| !area.contains(point))
}

/// The rivals that claim one point. Rows and tabs never lie on their like, so where two do, one has stale bounds, and
/// no point of either can be trusted.
pub fn rivals_at(node: &Found, point: Point) -> Vec<Rival> {
    let is_its_like = |it: &Found| {
        let is_of_a_kind = it.role == node.role && (node.is_row() || node.role == Role::Tab);
        is_of_a_kind && overlap(&[it.visible, node.visible].map(Option::unwrap_or_default))
    };
    rivals(node)
        .into_iter()
        .filter(|it| it.area.contains(point) || it.element.as_ref().is_some_and(is_its_like))
        .collect()
}
