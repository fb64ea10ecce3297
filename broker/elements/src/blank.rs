//! The part of a window that no element accounts for.

use std::rc::Rc;

use aquarium_protocols::{Point, Rect, element::State, role::Role};

use crate::{Found, Gap, Node, Tree, raw::RawRole};

/// Keeps frames, and the edges of neighbours, out of a blank area.
const MARGIN: i32 = 12;
/// A blank is searched for words if this many of it would fill the window.
const MAX_PANES: i64 = 8;
const MAX_FIELDS: i64 = 150;

/// Whether it says what is in its rectangle. A container says so only through its children.
fn is_content(node: &Node, has_children: bool) -> bool {
    node.is_interactive()
        || node.role.is_static_text()
        || matches!(node.role, Role::Image | Role::List | Role::Listbox | Role::ProgressBar | Role::Table | Role::Tree)
        || (node.role == Role::Document && has_children)
}

/// The four parts of `area` that lie beside `cut`, which is inside it. They overlap at the corners.
fn beside(area: Rect, cut: Rect) -> [Rect; 4] {
    [
        Rect { height: cut.y - area.y, ..area },
        Rect { y: cut.bottom(), height: area.bottom() - cut.bottom(), ..area },
        Rect { width: cut.x - area.x, ..area },
        Rect { x: cut.right(), width: area.right() - cut.right(), ..area },
    ]
}

/// The largest rectangles that are clear of all content, and are at least `1 / parts` of the window. They may overlap.
pub(crate) fn free_areas(window: Rect, content: impl Iterator<Item = Rect>, parts: i64) -> Vec<Rect> {
    // Every candidate is kept: what lies right of a bar's first button is larger than what lies below it.
    let mut free = vec![window];
    for obstacle in content {
        let cut_up: Vec<Rect> = free.extract_if(.., |area| area.intersection(obstacle).is_some()).collect();
        let sides = cut_up.into_iter().filter_map(|area| Some(beside(area, area.intersection(obstacle)?))).flatten();
        for side in sides.filter(|side| side.area() * parts >= window.area()) {
            if !free.iter().any(|other| other.encloses(side)) {
                free.retain(|other| !side.encloses(*other));
                free.push(side);
            }
        }
    }
    free
}

fn free_half(window: Rect, content: impl Iterator<Item = Rect>) -> Option<Rect> {
    free_areas(window, content, 2).into_iter().max_by_key(|area| area.area()).and_then(inside_of)
}

/// An area without its edges.
pub fn inside_of(area: Rect) -> Option<Rect> {
    Some(area.grown_by(-MARGIN)).filter(|inside| !inside.is_empty())
}

fn content_of(tree: &Tree) -> impl Iterator<Item = Rect> {
    let is_content = |(index, node): &(usize, &Node)| is_content(node, !tree.descendants(*index).is_empty());
    tree.nodes.iter().enumerate().filter(is_content).filter_map(|(_, node)| node.visible)
}

/// An area with no element in it, if that is at least half of the window. Only its pixels tell whether it is empty.
pub fn area_of(tree: &Tree) -> Option<Rect> {
    free_half(tree.window.bounds, content_of(tree))
}

/// Where the window may draw words that are in no element: each pane that is blank, and each canvas.
pub fn regions_of(tree: &Rc<Tree>) -> Vec<Rect> {
    // What lies behind a modal dialog is left out of the tree on purpose.
    if tree.is_from_pixels() || tree.all().skip(1).any(|it| it.is(State::Modal) && it.visible.is_some()) {
        return Vec::new();
    }
    let canvases = tree.all().filter(|it| it.role == Role::Canvas).filter_map(|it| it.visible);
    let parts = if tree.embedded.is_some_and(|it| it.reading.may_omit_fields) { MAX_FIELDS } else { MAX_PANES };
    free_areas(tree.window.bounds, content_of(tree), parts).into_iter().chain(canvases).collect()
}

/// The widgets and the parts of lists that tell nothing of what they draw: a calendar, a widget that an app has put
/// in one of Qt's cells, a heading between GTK's rows, or a tree whose rows are stale.
pub fn mute_parts(tree: &Rc<Tree>) -> Vec<Rect> {
    if tree.is_browser() || tree.is_from_pixels() {
        return Vec::new();
    }
    let is_mute = |it: &Found| match it.role {
        _ if it.gap == Some(Gap::StaleRows) => true,
        _ if it.descendants().next().is_some() => false,
        Role::Group => it.raw_role == RawRole::Calendar,
        _ => it.is_row() && it.name.is_empty() && it.value.is_none(),
    };
    let widgets = tree.panes.iter().filter(|it| it.is_focusable && it.span.len() == 1).map(|it| it.area);
    let gaps = tree.all().filter(|it| matches!(it.role, Role::List | Role::Listbox)).flat_map(|it| gaps_in(&it));
    tree.all()
        .filter(is_mute)
        .filter_map(|it| it.visible)
        .chain(widgets)
        .chain(gaps)
        .filter(|it| it.width > MARGIN)
        .collect()
}

/// The room above each row of a list, where that could hold a line of text.
fn gaps_in(list: &Found) -> Vec<Rect> {
    let Some(all) = list.visible else { return Vec::new() };
    let mut rows: Vec<Rect> = list.descendants().filter_map(|it| it.visible).collect();
    rows.sort_by_key(|row| row.y);
    let mut top = all.y;
    let above = |row: Rect| {
        let gap = Rect { y: top, height: row.y - top, ..row };
        top = top.max(row.bottom());
        gap
    };
    rows.into_iter().map(above).filter(|gap| gap.height > MARGIN).collect()
}

/// Where the tree tells the words. A container tells them only through its children.
pub fn told_areas(tree: &Rc<Tree>) -> Vec<Rect> {
    let has_words = |it: &Found| !it.name.is_empty() || it.value.is_some() || it.own_text.is_some();
    let is_whole = |it: &Found| it.descendants().next().is_none() || it.is_editable() || it.role.is_static_text();
    let is_stale = |it: &Found| it.self_and_ancestors().any(|it| it.gap == Some(Gap::StaleRows));
    tree.all().skip(1).filter(|it| has_words(it) && is_whole(it) && !is_stale(it)).filter_map(|it| it.visible).collect()
}

/// The elements whose words are known only by their names, which an app can set to anything.
pub fn only_named_in(tree: &Tree) -> Vec<Rect> {
    let tells_no_words = |node: &&Node| match node.role {
        _ if node.is_of_browser() || node.is_from_pixels() => false,
        Role::Combobox => node.value.as_deref().is_none_or(str::is_empty),
        Role::Button | Role::Checkbox | Role::Label | Role::Radio | Role::Tab => {
            node.own_text.as_ref().is_none_or(|own| own.text.is_empty())
        }
        _ => false,
    };
    // An icon is about as wide as it is high, and has no words.
    tree.nodes
        .iter()
        .filter(tells_no_words)
        .filter_map(|node| node.visible)
        .filter(|it| it.width > it.height * 5 / 4)
        .collect()
}

/// Whether the tree says what is at a point.
pub fn is_described(tree: &Rc<Tree>, point: Point, popup: Option<Rect>) -> bool {
    let has_words = |it: &Found| it.role != Role::Document && is_content(it, true);
    tree.stack_at(point, popup).iter().take_while(|it| it.role != Role::Canvas).any(has_words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_around_the_edges_leave_a_blank_and_content_in_the_middle_does_not() {
        let window = Rect::new(100, 100, 400, 300);
        let bars = [Rect::new(470, 105, 20, 20), Rect::new(100, 380, 400, 20), Rect::new(100, 130, 60, 200)];
        assert_eq!(free_half(window, bars.into_iter()), Some(Rect::new(160, 100, 310, 280).grown_by(-MARGIN)));
        assert_eq!(free_half(window, [Rect::new(290, 240, 20, 20)].into_iter()), None);
    }

    #[test]
    fn each_pane_beside_the_content_is_found() {
        let (window, form) = (Rect::new(0, 0, 400, 300), Rect::new(100, 20, 200, 280));
        let panes = [Rect::new(0, 0, 100, 300), Rect::new(300, 0, 100, 300)];
        assert_eq!(free_areas(window, [form].into_iter(), MAX_PANES), panes);
    }

    #[test]
    fn rows_of_small_buttons_leave_the_whole_width_below_them() {
        let row = |y| (0..25).map(move |column| Rect::new(column * 40, y, 30, 30));
        let buttons = [40, 80, 120, 160, 200].into_iter().flat_map(row);
        let below = Rect::new(0, 230, 1000, 470);
        assert_eq!(free_half(Rect::new(0, 0, 1000, 700), buttons), Some(below.grown_by(-MARGIN)));
    }
}
