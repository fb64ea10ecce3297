//! Scrolling. [`reveal`] is the one way to scroll to an element. It asks a page to scroll, and elsewhere moves each
//! view around the element. A scroll bar is preferred to the wheel, which also turns any slider that passes under it.

mod bar;
mod list;
mod page;
mod scrollback;
mod tabs;
mod wheel;

use aquarium_elements::{
    Found, Presence, Reach,
    target::{Identity, is_revealed},
    view::{View, distance, distance_by_order, views_of},
};
use aquarium_protocols::{Delivery, Result};
pub(super) use list::resolve;
pub(crate) use list::search_lists;
pub(super) use page::{WAYS_TO_CLEAR, clear_of_bars};
pub use scrollback::with_scrollback;
pub(super) use wheel::reveal_by_sight;
pub use wheel::{Turn, turn};

use super::{Actor, request, sheet};
use crate::{
    Delivered,
    gate::Purpose,
    not_actionable,
    observe::Target,
    ports::{Edge, Request},
};

/// How much of an element has to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    All,
    /// One that the pointer reaches. The caller tests that, and scrolls again if there is none.
    APoint,
}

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
    reveal_as(actor, node, Wanted::All).await
}

pub(super) async fn reveal_as(actor: &Actor<'_>, node: &Found, wanted: Wanted) -> Result<Option<Found>> {
    if is_revealed(node) || node.presence == Presence::InClosedMenu {
        return Ok(Some(node.clone()));
    }
    let is_first_step = actor.progress() == Delivery::NotDelivered;
    let revealed = match node.is_spreadsheet_cell() {
        true => Box::pin(sheet::reveal(actor, node)).await?,
        false => Box::pin(reveal_hidden(actor, node, wanted)).await?,
    };
    if is_first_step {
        actor.reaction().note_scrolling(revealed.as_ref()).await?;
    }
    Ok(revealed)
}

/// Scrolls an element towards the middle of its view, so that what is around it shows too. Says whether it could.
pub(super) async fn reveal_with_room(actor: &Actor<'_>, node: &Found) -> Result<bool> {
    let Some(shown) = reveal(actor, node).await? else { return Ok(true) };
    let views = views_of(&shown);
    // Only GTK 3 keeps the place of what is scrolled away to itself.
    for view in
        views.iter().filter(|view| view.is_innermost(&shown) && !shown.profile.placement.scrolled_rows_look_hidden)
    {
        let (Some(bar), Some(frame), Some(bounds)) = (&view.bar, view.frame, shown.bounds) else { continue };
        let Some((position, (low, high))) = bar::read(actor, &shown, bar).await? else { continue };
        let offset = bounds.centre().minus(frame.centre());
        let pixels = f64::from(if view.is_vertical { offset.y } else { offset.x }) / actor.desktop().screen().scale;
        bar::move_to(actor, &shown, bar, (position + pixels).min(high).max(low)).await?;
    }
    Ok(!views.is_empty() || !is_revealed(node))
}

async fn reveal_hidden(actor: &Actor<'_>, node: &Found, wanted: Wanted) -> Result<Option<Found>> {
    let mut now = if node.is_of_browser() { page::reveal(actor, node, wanted).await? } else { Some(node.clone()) };
    // An outer view first shows the next one within it, and on the second round the element itself.
    let views = views_of(node);
    for view in views.iter().chain(views.iter().filter(|view| !view.is_innermost(node))) {
        if let Some(hidden) = now.take_if(|now| !is_revealed(now)) {
            now = reveal_in(actor, hidden, view, &views).await?;
        }
    }
    Ok(now)
}

/// Moves one of `all` the views around an element.
async fn reveal_in(actor: &Actor<'_>, node: Found, view: &View, all: &[View]) -> Result<Option<Found>> {
    let Some(bar) = view.bar.as_ref().filter(|_| !node.profile.acting.slides_by_keys) else {
        return wheel::reveal(actor, node, view).await;
    };
    let axes: Vec<&View> = all.iter().filter(|it| it.holder == view.holder).collect();
    match bar::reveal(actor, node, view, bar).await? {
        Some(now) if axes.last() == Some(&view) && !is_revealed(&now) => bar::sweep(actor, now, &axes).await,
        now => Ok(now),
    }
}

/// How many pixels a view has to move on to show an element. `None` if none, or if that cannot be told.
async fn distance_to(actor: &Actor<'_>, node: &Found, view: &View) -> Result<Option<f64>> {
    let view = view.around(node);
    let Some(frame) = view.frame else { return Ok(None) };
    if let Some(bounds) = view.subject(node) {
        return Ok(distance(bounds, frame, view.is_vertical));
    }
    if !view.is_vertical {
        // A cell whose row shows lies to one side.
        return Ok((node.is_cell() && view.is_innermost(node)).then_some(frame.width.into()));
    }
    let now = actor.trees().read(node.window().id, Reach::InView).await?;
    Ok(now.and_then(|now| distance_by_order(node, &now, &view)))
}

/// Reads the whole tree again only if that can tell more of where the element is.
async fn find_after_scroll(actor: &Actor<'_>, node: Found, view: &View) -> Result<Option<Found>> {
    let identity = Identity::of(&node);
    if node.bounds.is_some() || !view.is_innermost(&node) {
        return actor.finder().refind(&identity).await;
    }
    let in_view = actor.trees().read(identity.window, Reach::InView).await?;
    Ok(in_view.and_then(|tree| identity.find_in(&tree)).or(Some(node)))
}
