//! Scrolls an element into view.
//!
//! The wheel comes last, because it also turns any slider or combo box that passes under it.

use aquarium_protocols::{Rect, Result, role::Role};
use tokio::time::Instant;

use super::{Input, target::again};
use crate::{
    a11y::{self, Edge, Found, Presence, Reach, Scroller},
    dispatch::Context,
    policy::gate::{self, Deed},
};

/// Chromium holds changes of position back for up to half a second.
const PAGE_LAG: std::time::Duration = std::time::Duration::from_millis(700);
const MAX_STEPS: usize = 24;
const MAX_WHEEL_TURNS: usize = 200;

/// Enough of it shows to be worth clicking.
fn is_in_view(node: &Found) -> bool {
    let shows_enough = |(bounds, visible): (Rect, Rect)| {
        visible.height * 2 >= bounds.height.min(40) && visible.width * 2 >= bounds.width.min(40)
    };
    node.bounds.zip(node.visible).is_some_and(shows_enough)
}

/// Returns the element as it then stands, in view or not.
pub async fn reveal(context: &Context<'_>, mut node: Found) -> Result<Found> {
    if is_in_view(&node) || node.presence == Presence::InClosedMenu {
        return Ok(node);
    }
    let window = node.window().clone();
    let deed = Deed { description: format!("scroll to {}", node.label()), presses: Vec::new(), window: Some(&window) };
    let input = Input::begin(context, gate::permit(context, deed).await?, Some(&window)).await?;
    if node.tree.toolkit().is_browser() {
        scroll_page(context, &node, Edge::Nearest).await?;
        node = at_rest(context, node).await?;
    }
    for scroller in node.scrollers.clone().iter().rev() {
        if !is_in_view(&node) {
            node = move_bar(context, &input, node, scroller).await?;
        }
    }
    if !is_in_view(&node) && (node.popup.is_some() || node.scrollers.is_empty() && !node.tree.toolkit().is_browser()) {
        node = turn_wheel(context, &input, node).await?;
    }
    Ok(node)
}

pub(super) async fn scroll_page(context: &Context<'_>, node: &Found, edge: Edge) -> Result<()> {
    let deed =
        Deed { description: format!("scroll to {}", node.label()), presses: Vec::new(), window: Some(node.window()) };
    let input = Input::begin(context, gate::permit(context, deed).await?, Some(node.window())).await?;
    context.session.last_scroll.set(Some(Instant::now()));
    input.prepare(async || input.request(node.object.scroll_to(edge)).await.map(drop)).await
}

/// A browser's tree follows a scroll late, and one scroll box at a time; until then its bounds,
/// and the hit test that rests on them, are those of another element.
pub(super) async fn at_rest(context: &Context<'_>, node: Found) -> Result<Found> {
    let Some(caught_up) =
        context.session.last_scroll.get().map(|at| at + PAGE_LAG).filter(|at| *at > node.tree.read_at)
    else {
        return Ok(node);
    };
    context.extend_deadline(caught_up.saturating_duration_since(Instant::now()));
    super::Watch::new(context).pass_time_until(caught_up).await;
    context.session.a11y.forget_trees();
    Ok(again(context, &node).await?.unwrap_or(node))
}

/// How far it is from the middle of `viewport`, or `None` if it is inside along that axis.
fn distance(bounds: Rect, viewport: Rect, is_vertical: bool) -> Option<f64> {
    let along = |rect: Rect| if is_vertical { (rect.y, rect.bottom()) } else { (rect.x, rect.right()) };
    let ((start, end), (low, high)) = (along(bounds), along(viewport));
    let is_inside = (start >= low && end <= high) || (start <= low && end >= high);
    (!is_inside).then(|| (f64::from(start) + f64::from(end) - f64::from(low) - f64::from(high)) / 2.0)
}

/// For a toolkit that gives no bounds out of view: whether it comes after all that shows in `viewport`.
async fn lies_beyond(context: &Context<'_>, node: &Found, viewport: Rect) -> Result<Option<bool>> {
    let Some(now) = a11y::tree(context, node.window().id, Reach::InView).await? else { return Ok(None) };
    let is_content = |it: &Found| it.role != Role::ColumnHeader && it.popup == node.popup;
    let is_leaf_inside =
        |it: &Found| it.descendants().next().is_none() && it.visible.is_some_and(|area| viewport.encloses(area));
    let places: Vec<usize> = now
        .all()
        .filter(|it| is_content(it) && is_leaf_inside(it))
        .filter_map(|it| Some(node.tree.find(&it.object)?.index))
        .collect();
    Ok(places
        .iter()
        .max()
        .map(|last| node.index > *last)
        .filter(|beyond| *beyond || places.iter().all(|place| node.index < *place)))
}

/// Bisects the bar's range, taking the first guesses from the element's bounds if it has any.
async fn move_bar(context: &Context<'_>, input: &Input<'_>, mut node: Found, scroller: &Scroller) -> Result<Found> {
    let (bar, window) = (&scroller.bar, node.window().clone());
    let (Some((mut low, mut high)), Some(mut position)) =
        a11y::ask(context, &window, async { (bar.range().await, bar.number().await) }).await?
    else {
        return Ok(node);
    };
    for step in 0..MAX_STEPS {
        let pixels = node.bounds.and_then(|bounds| distance(bounds, scroller.viewport, scroller.is_vertical));
        let is_beyond = match (node.bounds, pixels) {
            (Some(_), pixels) => pixels.map(|pixels| pixels > 0.0),
            (None, _) if scroller.is_vertical || node.scrollers.iter().all(|it| !it.is_vertical) => {
                lies_beyond(context, &node, scroller.viewport).await?
            }
            (None, _) => Some(true),
        };
        let Some(is_beyond) = is_beyond.filter(|_| !is_in_view(&node) && Instant::now() < context.deadline()) else {
            break;
        };
        *(if is_beyond { &mut low } else { &mut high }) = position;
        let next = match pixels.filter(|_| step == 0) {
            Some(pixels) => (position + pixels).min(high).max(low),
            None if is_beyond => ((low + high) / 2.0).ceil(),
            None => ((low + high) / 2.0).floor(),
        };
        input.prepare(async || input.request(bar.set_number(next)).await).await?;
        let reached = a11y::ask(context, &window, bar.number()).await?.unwrap_or(position);
        if std::mem::replace(&mut position, reached) == reached {
            break;
        }
        node = reread(context, node).await?;
    }
    Ok(node)
}

/// Reads the whole tree again only if that can tell where the element is.
async fn reread(context: &Context<'_>, node: Found) -> Result<Found> {
    let fresh = match node.bounds {
        Some(_) => again(context, &node).await?,
        None => a11y::tree(context, node.window().id, Reach::InView).await?.and_then(|tree| tree.find(&node.object)),
    };
    Ok(fresh.unwrap_or(node))
}

async fn turn_wheel(context: &Context<'_>, input: &Input<'_>, mut node: Found) -> Result<Found> {
    let list = || {
        node.ancestors().find(|it| matches!(it.role, Role::List | Role::Listbox | Role::Table | Role::Tree))?.visible
    };
    let Some(viewport) = node.popup.or_else(list) else { return Ok(node) };
    let mut notches: i32 = 8;
    for _ in 0..MAX_WHEEL_TURNS {
        let is_beyond = match node.bounds {
            Some(bounds) => distance(bounds, viewport.grown_by(-viewport.height / 8), true).map(|pixels| pixels > 0.0),
            None => lies_beyond(context, &node, viewport).await?,
        };
        let Some(is_beyond) = is_beyond.filter(|_| !is_in_view(&node) && Instant::now() < context.deadline()) else {
            break;
        };
        if is_beyond != (notches > 0) {
            notches = -notches.signum() * (notches.abs() / 2).max(1);
        }
        let turn = move |desktop: &mut aquarium_compositor::Desktop| {
            desktop.move_pointer(viewport.centre());
            (0..notches.abs()).for_each(|_| desktop.turn_wheel(0, 120 * notches.signum()));
        };
        input.prepare(async || input.send(turn).await).await?;
        let before = node.bounds;
        node = reread(context, node).await?;
        if before.is_some() && node.bounds == before {
            break;
        }
    }
    Ok(node)
}
