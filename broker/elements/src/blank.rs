//! The part of a window that no element accounts for.

use std::rc::Rc;

use aquarium_protocols::{Point, Rect, element::State, role::Role};

use crate::{Found, Node, Tree};

/// Keeps frames, and the edges of neighbours, out of a blank area.
const MARGIN: i32 = 12;

/// Whether it says what is in its rectangle. A container says so only through its children.
fn is_content(node: &Node, has_children: bool) -> bool {
    node.is_interactive()
        || node.role.is_static_text()
        || matches!(node.role, Role::Image | Role::List | Role::Listbox | Role::ProgressBar | Role::Table | Role::Tree)
        || (node.role == Role::Document && has_children)
}

/// The largest of the four parts of `area` that lie beside `obstacle`.
fn beside(area: Rect, obstacle: Rect) -> Rect {
    let Some(cut) = area.intersection(obstacle) else { return area };
    let sides = [
        Rect { height: cut.y - area.y, ..area },
        Rect { y: cut.bottom(), height: area.bottom() - cut.bottom(), ..area },
        Rect { width: cut.x - area.x, ..area },
        Rect { x: cut.right(), width: area.right() - cut.right(), ..area },
    ];
    sides.into_iter().max_by_key(|side| side.area()).unwrap_or_default()
}

fn free_half(window: Rect, content: impl Iterator<Item = Rect>) -> Option<Rect> {
    let free = content.fold(window, beside);
    (free.area() * 2 >= window.area()).then(|| free.grown_by(-MARGIN)).filter(|free| !free.is_empty())
}

/// An area with no element in it, if that is at least half of the window. Only its pixels tell whether it is empty.
pub fn area_of(tree: &Tree) -> Option<Rect> {
    let is_content = |(index, node): &(usize, &Node)| is_content(node, !tree.descendants(*index).is_empty());
    free_half(tree.window.bounds, tree.nodes.iter().enumerate().filter(is_content).filter_map(|(_, node)| node.visible))
}

/// Where the window may draw words that are in no element: that area, and each canvas.
pub fn regions_of(tree: &Rc<Tree>) -> Vec<Rect> {
    // What lies behind a modal dialog is left out of the tree on purpose.
    if tree.is_from_pixels() || tree.all().skip(1).any(|it| it.is(State::Modal) && it.visible.is_some()) {
        return Vec::new();
    }
    let canvases = tree.all().filter(|it| it.role == Role::Canvas).filter_map(|it| it.visible);
    area_of(tree).map(|area| area.grown_by(MARGIN)).into_iter().chain(canvases).collect()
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
}
