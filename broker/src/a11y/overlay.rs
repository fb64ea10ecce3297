//! What covers an element within its own window, where the compositor cannot see.

use aquarium_protocols::{Point, Rect, Result, element::describe, role::Role};

use super::{Found, Object, Toolkit, ask, vocabulary};
use crate::{dispatch::Context, session::processes};

const MAX_DEPTH: usize = 100;

pub const UNKNOWN_OVERLAY: &str = "something in the page";

/// Describes what a page draws over `node` at `point`, by the browser's own hit test. Where that finds only the
/// page, what `was_covered` still is.
pub async fn overlay_at(
    context: &Context<'_>,
    node: &Found,
    point: Point,
    was_covered: bool,
) -> Result<Option<String>> {
    if let Some(bubble) =
        node.tree.bubble_at(point, node.popup).filter(|it| it.index != node.index && !it.contains(node))
    {
        return Ok(Some(bubble.label()));
    }
    let document = node.ancestors().filter(|it| it.role == Role::Document).last();
    let Some(document) = document.filter(|_| node.tree.toolkit().is_browser() && node.popup.is_none()) else {
        return Ok(None);
    };
    let verdict = ask(context, node.window(), async {
        // From the element's own extents, which saves undoing its anchor.
        let (bounds, extents) = (node.bounds?, node.object.extents(atspi::CoordType::Screen).await?);
        let stretch = |at: i32, from: i32, to: i32| (i64::from(at) * i64::from(to) / i64::from(from.max(1))) as i32;
        let within = Point::new(
            stretch(point.x - bounds.x, bounds.width, extents.width),
            stretch(point.y - bounds.y, bounds.height, extents.height),
        );
        let point = extents.origin().plus(within);
        let scale = context.session.spec.scale;
        let mut top = match node.tree.toolkit() == Toolkit::Firefox && scale != 1.0 {
            true => at_either_scale(&document.object, &node.object, point, scale).await,
            false => deepest_at(&document.object, point).await,
        };
        if node.tree.toolkit() == Toolkit::Chromium {
            // That was a guess. It has the real answer once its renderer has done the test.
            processes::until_asleep(node.window().pid?, &[]).await;
            top = deepest_at(&document.object, point).await;
        }
        if is_within(&top, &node.object).await || node.object.label().await.is_some_and(|it| it.key == top.key) {
            return Some(None);
        }
        if is_within(&node.object, &top).await {
            return (!node.role.is_control()).then_some(None);
        }
        let role = vocabulary::plain_role(top.role().await?);
        let name = top.name().await;
        let is_its_label = role.is_static_text() && !name.is_empty() && node.name.contains(name.trim());
        Some((!is_its_label).then(|| describe(role, &name, None, &[])))
    });
    // Firefox leaves what is covered out of its test, and what covers it may be no element.
    let is_always_found = node.tree.toolkit() == Toolkit::Firefox && matches!(node.role, Role::Button | Role::Link);
    Ok(verdict.await?.unwrap_or_else(|| (was_covered || is_always_found).then(|| UNKNOWN_OVERLAY.into())))
}

/// Firefox gives extents in logical pixels, and may want the point in device ones. What is really there has it within.
async fn at_either_scale(document: &Object, target: &Object, point: Point, scale: f64) -> Object {
    for factor in [scale.ceil(), scale, 1.0] {
        let top = deepest_at(document, Rect::new(point.x, point.y, 0, 0).scaled(factor).origin()).await;
        let is_around = top.key != target.key && is_within(target, &top).await;
        if !is_around && top.extents(atspi::CoordType::Screen).await.is_some_and(|extents| extents.contains(point)) {
            return top;
        }
    }
    document.clone()
}

async fn deepest_at(start: &Object, point: Point) -> Object {
    let mut top = start.clone();
    for _ in 0..MAX_DEPTH {
        match top.child_at(point, atspi::CoordType::Screen).await {
            Some(inner) if inner.key != top.key => top = inner,
            _ => break,
        }
    }
    top
}

async fn is_within(inner: &Object, outer: &Object) -> bool {
    let mut above = inner.clone();
    for _ in 0..MAX_DEPTH {
        if above.key == outer.key {
            return true;
        }
        let Some(parent) = above.parent().await else { break };
        above = parent;
    }
    false
}
