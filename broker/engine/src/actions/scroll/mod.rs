//! Scrolling. [`reveal`] is the one way to scroll to an element. It asks a page to scroll, then moves scroll bars, and
//! last turns the wheel, because the wheel also turns any slider or combo box that passes under it.

mod bar;
mod list;
mod page;
mod scrollback;
mod wheel;

use aquarium_elements::{
    Found, Presence, Reach,
    target::{Identity, distance, distance_by_order, is_in_view},
};
use aquarium_protocols::{Rect, Result};
pub(super) use list::resolve;
pub(super) use page::clear_of_bars;
pub use scrollback::with_scrollback;
pub use wheel::turn;

use super::{Actor, keyboard, request, window};
use crate::{
    Delivered,
    gate::Purpose,
    not_actionable,
    observe::Target,
    ports::{Edge, Request},
};

fn description(node: &Found) -> String {
    format!("scroll to {}", node.label())
}

/// Makes a request that scrolls, and waits for the app to have done so.
async fn ask(actor: &Actor<'_>, node: &Found, request: Request) -> Result<()> {
    request::send(actor, node, request, description(node), Purpose::Preparation).await.map(drop)
}

pub(crate) async fn scroll_to(actor: &Actor<'_>, target: &Target<'_>) -> Result<(Found, Delivered)> {
    let node = actor.waits().until(async || resolve(actor, target).await).await?;
    request::authorize(actor, &node, Request::ScrollIntoView(Edge::Nearest), description(&node)).await?;
    let hidden =
        || not_actionable(&node, "could not be scrolled into view", "Open the menu, tab or panel that it is in.");
    let shown = reveal(actor, &node).await?.filter(|now| now.visible.is_some()).ok_or_else(hidden)?;
    let delivered = Delivered::of(shown.visible.is_some());
    Ok((shown, delivered))
}

/// Returns the element as it then stands, in view or not. `None` if scrolling has made another element of it.
pub(crate) async fn reveal(actor: &Actor<'_>, node: &Found) -> Result<Option<Found>> {
    if is_in_view(node) || node.presence == Presence::InClosedMenu {
        return Ok(Some(node.clone()));
    }
    Box::pin(reveal_hidden(actor, node)).await
}

async fn reveal_hidden(actor: &Actor<'_>, node: &Found) -> Result<Option<Found>> {
    let mut now = if node.is_of_browser() { page::reveal(actor, node).await? } else { Some(node.clone()) };
    if node.is_spreadsheet_cell() {
        // A sheet's scroll bars reach only a little beyond the cells that are in use. The request moves the cursor, and
        // a key makes the view follow it.
        actor.sender.request(node, Request::Focus, description(node), Purpose::Preparation).await?;
        window::focus(actor, node.window()).await?;
        keyboard::press_named(actor, "Down Up", &description(node), Purpose::Preparation).await?;
        now = actor.finder().refind(&Identity::of(node)).await?;
    }
    for scroller in node.scrollers.iter().rev() {
        if let Some(hidden) = now.take_if(|now| !is_in_view(now)) {
            now = bar::reveal(actor, hidden, scroller).await?;
        }
    }
    match now.take_if(|now| !is_in_view(now) && (now.popup.is_some() || !node.is_of_browser())) {
        Some(hidden) => wheel::reveal(actor, hidden).await,
        None => Ok(now),
    }
}

/// How many pixels `viewport` has to move on to show an element. `None` if none, or if that cannot be told.
async fn distance_to(actor: &Actor<'_>, node: &Found, viewport: Rect, is_vertical: bool) -> Result<Option<f64>> {
    if let Some(bounds) = node.bounds {
        return Ok(distance(bounds, viewport, is_vertical));
    }
    if !is_vertical && node.scrollers.iter().any(|scroller| scroller.is_vertical) {
        // Its row shows and it does not, so it lies to one side.
        return Ok(Some(f64::from(viewport.width)));
    }
    let now = actor.trees().read(node.window().id, Reach::InView).await?;
    Ok(now.and_then(|now| distance_by_order(node, &now, viewport)))
}

/// Reads the whole tree again only if that can tell more of where the element is.
async fn find_after_scroll(actor: &Actor<'_>, node: Found) -> Result<Option<Found>> {
    let identity = Identity::of(&node);
    if node.bounds.is_some() {
        return actor.finder().refind(&identity).await;
    }
    let in_view = actor.trees().read(identity.window, Reach::InView).await?;
    Ok(in_view.and_then(|tree| identity.find_in(&tree)).or(Some(node)))
}
