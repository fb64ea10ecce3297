//! Having a page scroll to an element.

use aquarium_elements::{
    Found, cover,
    target::{Identity, is_in_view},
};
use aquarium_protocols::{Point, Result, role::Role};

use super::Wanted;
use crate::{
    Actor,
    ports::{Edge, Request},
    time::Stage,
};

/// `None` for an element in a frame, to which a point means nothing, and for one that lies to the side.
fn to_the_middle(node: &Found) -> Option<Request> {
    let (page, bounds) = (node.page()?, node.bounds?);
    let view = page.visible.filter(|view| (view.x..view.right()).contains(&bounds.x) && node.popup == page.popup)?;
    let is_in_a_frame = node.ancestors().filter(|above| above.role == Role::Document).count() > 1;
    let middle = Point::new(bounds.x, view.centre().y - bounds.height.min(view.height) / 2);
    // Its own list would scroll instead, and might then unmake it.
    let is_in_a_list_box = node.ancestors().any(|above| above.role == Role::Listbox);
    (!is_in_a_frame && !is_in_a_list_box && page.reported.is_some()).then_some(Request::ScrollToPoint(middle))
}

async fn scroll(actor: &Actor<'_>, node: &Found, request: Request) -> Result<()> {
    super::ask(actor, node, request).await?;
    actor.pages().sync_if_redrawn(node.window()).await.map(drop)
}

/// The middle is clear of fixed bars and leaves room for a popup, but it may lie outside a box that scrolls.
pub(super) async fn reveal(actor: &Actor<'_>, node: &Found, wanted: Wanted) -> Result<Option<Found>> {
    let (identity, mut now) = (Identity::of(node), None);
    for request in to_the_middle(node).into_iter().chain([Request::ScrollIntoView(Edge::Nearest)]) {
        scroll(actor, node, request).await?;
        now = actor.finder().refind(&identity).await?;
        // A busy browser describes the scroll late, and the next request would pull the element to an edge.
        if !now.as_ref().is_some_and(is_in_view) {
            actor.pages().sync(node.window()).await;
            now = actor.finder().refind(&identity).await?;
        }
        let Some(shown) = now.as_ref().filter(|now| is_in_view(now)) else { continue };
        // Each hit test costs a frame, and the pointer's aim makes its own.
        if (wanted == Wanted::APoint && cover::is_within_its_holders(shown)) || !is_clipped(actor, shown).await? {
            break;
        }
    }
    Ok(now)
}

async fn is_clipped(actor: &Actor<'_>, node: &Found) -> Result<bool> {
    let Some(area) = node.visible.filter(|_| node.is_in_page()) else { return Ok(false) };
    for y in [area.y + area.height / 8, area.bottom() - 1 - area.height / 8] {
        if !actor.pages().shows_at(node, Point::new(area.centre().x, y)).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// How many different scrolls [`clear_of_bars`] has to try.
pub(crate) const WAYS_TO_CLEAR: usize = 3;

/// Tries another place in the page's view for an element that is covered: the middle, and then two corners.
pub(in crate::actions) async fn clear_of_bars(actor: &Actor<'_>, node: &Found, earlier_tries: usize) -> Result<()> {
    if !node.is_in_page() || node.visible.is_none() || actor.budget().has_passed(Stage::Deadline) {
        return Ok(());
    }
    let edges = [Edge::BottomRight, Edge::TopLeft].map(Request::ScrollIntoView);
    if let Some(request) = to_the_middle(node).into_iter().chain(edges).nth(earlier_tries) {
        scroll(actor, node, request).await?;
        actor.budget().progress();
        actor.clock().retry_at_once();
    }
    Ok(())
}
