//! Finding the boxes of a page that have scrolled away while their content shows.
//!
//! Many pages put all that they have in a box with `height: 100%`, and let it overflow. Browsers give the box's own bounds.

use aquarium_elements::{
    build::{Layout, Scope},
    raw::{Flags, RawNode},
};
use aquarium_protocols::Rect;
use futures_util::future::join_all;

use super::object::Object;

/// After the content there may be a footer, a message or a backdrop.
const LAST_CHILDREN: usize = 5;
const MAX_BOXES: usize = 12;

/// `scope` is that of the box.
pub(super) struct Overflow<'a> {
    pub layout: &'a Layout,
    pub scope: Scope,
}

impl Overflow<'_> {
    /// Whether a box lies above the view, and its content goes on into the view or past it.
    pub async fn may_show(&self, object: &Object, head: &RawNode) -> bool {
        let is_away = self.scope.ancestry.in_page && head.flags & (Flags::VISIBLE | Flags::SHOWING) == Flags::VISIBLE;
        let bounds = self.on_screen(head.extents(self.scope.anchor.coordinates));
        is_away && bounds.is_some_and(|it| self.is_large_and_above(it)) && self.ends_lower(object, MAX_BOXES).await
    }

    fn on_screen(&self, extents: Option<Rect>) -> Option<Rect> {
        extents.map(|it| self.layout.on_screen(self.scope.anchor, it))
    }

    fn is_large_and_above(&self, bounds: Rect) -> bool {
        bounds.height > self.scope.clip.height / 3 && bounds.bottom() <= self.scope.clip.y
    }

    async fn ends_lower(&self, holder: &Object, boxes_left: usize) -> bool {
        let ends_lower = async |index: usize| {
            let child = holder.child(index).await.ok()?;
            let bounds = self.on_screen(child.extents(self.scope.anchor.coordinates).await.ok()?)?;
            let may_overflow = boxes_left > 0 && self.is_large_and_above(bounds);
            Some(
                bounds.bottom() > self.scope.clip.y
                    || (may_overflow && Box::pin(self.ends_lower(&child, boxes_left - 1)).await),
            )
        };
        let count = holder.child_count().await.unwrap_or(0);
        join_all((count.saturating_sub(LAST_CHILDREN)..count).map(ends_lower)).await.contains(&Some(true))
    }
}

/// Whether something in a box that has been read shows, or is unknown.
pub(super) fn may_hold_shown(holder: &RawNode, nodes: &[RawNode]) -> bool {
    let shows = |child: &usize| nodes[*child].flags.contains(Flags::SHOWING) || may_hold_shown(&nodes[*child], nodes);
    holder.gap.is_some() || holder.children.iter().any(shows)
}
