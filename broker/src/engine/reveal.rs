//! Scrolls an element into view.
//!
//! The wheel comes last, because it also turns any slider or combo box that passes under it.

use aquarium_elements::{
    Found, Presence, Reach, Scroller,
    effect::{self, Effect},
    target::{Identity, distance, distance_by_order, is_in_view, wheel_area},
};
use aquarium_protocols::{Point, Rect, Result, role::Role};

use super::{
    Delivered, Driver, Target,
    hit_test::in_page_terms,
    input::{Destination, Input, Stroke},
    not_actionable,
};
use crate::{
    policy::{Piece, Purpose},
    source::{Edge, Request},
};

const MAX_BAR_MOVES: usize = 24;
const MAX_WHEEL_TURNS: usize = 200;
const FIRST_NOTCHES: f64 = 8.0;
/// In logical pixels. A first turn that goes too far makes a list give up the row.
const LONGEST_NOTCH: f64 = 120.0;
const MAX_NOTCHES: f64 = 1000.0;

/// `None` for an element in a frame, to which a point means nothing, and for one that lies to the side.
fn to_the_middle(node: &Found) -> Option<Request> {
    let (page, bounds) = (node.page()?, node.bounds?);
    let view = page.visible.filter(|view| (view.x..view.right()).contains(&bounds.x) && node.popup == page.popup)?;
    let is_in_a_frame = node.ancestors().filter(|above| above.role == Role::Document).count() > 1;
    let middle = Point::new(bounds.x, view.centre().y - bounds.height.min(view.height) / 2);
    in_page_terms(&page, middle).filter(|_| !is_in_a_frame).map(Request::ScrollToPoint)
}

impl Driver<'_> {
    pub async fn scroll_to(&self, target: &Target<'_>) -> Result<(Found, Delivered)> {
        let node = self.until(async || self.resolve_by_scrolling(target).await).await?;
        self.foresee(&Piece { purpose: Purpose::Main, ..self.scrolling_to(&node) }).await?;
        match self.reveal(&node).await? {
            Some(revealed) if revealed.visible.is_some() => Ok((revealed, Delivered::READ_BACK)),
            _ => Err(not_actionable(
                &node,
                "could not be scrolled into view",
                "Open the menu, tab or panel that it is in.",
            )),
        }
    }

    pub(super) fn scrolling_to<'n>(&self, node: &'n Found) -> Piece<'n> {
        self.piece(format!("scroll to {}", node.label()), &Effect::Nothing, Purpose::Preparation, Some(node.window()))
    }

    /// Returns the element as it then stands, in view or not. `None` if scrolling has made another element of it.
    pub(super) async fn reveal(&self, node: &Found) -> Result<Option<Found>> {
        if is_in_view(node) || node.presence == Presence::InClosedMenu {
            return Ok(Some(node.clone()));
        }
        let is_browser = node.is_of_browser();
        let mut now = Some(node.clone());
        if is_browser {
            now =
                self.deadline.allowing_once(&format!("scroll to {}", node.label()), self.reveal_in_page(node)).await?;
        }
        if node.is_spreadsheet_cell() {
            // A sheet's scroll bars reach only a little beyond the cells that are in use.
            self.request(node, &self.scrolling_to(node), Request::Focus).await?;
            // That moves the cursor, and a key makes the view follow it.
            self.focus_window(node.window()).await?;
            self.press_named("Down Up", format!("scroll to {}", node.label()), Purpose::Preparation).await?;
            now = self.refind(&Identity::of(node)).await?;
        }
        for scroller in node.scrollers.iter().rev() {
            if let Some(hidden) = now.take_if(|now| !is_in_view(now)) {
                now = self.move_bar(hidden, scroller).await?;
            }
        }
        let needs_the_wheel = |now: &mut Found| !is_in_view(now) && (now.popup.is_some() || !is_browser);
        match now.take_if(needs_the_wheel) {
            Some(hidden) => self.turn_wheel_to(hidden).await,
            None => Ok(now),
        }
    }

    /// The middle is clear of fixed bars and leaves room for a popup, but it may lie outside a box that scrolls.
    async fn reveal_in_page(&self, node: &Found) -> Result<Option<Found>> {
        let mut now = None;
        for request in to_the_middle(node).into_iter().chain([Request::ScrollIntoView(Edge::Nearest)]) {
            self.scroll_page(node, request).await?;
            now = self.refind(&Identity::of(node)).await?;
            // A busy browser describes the scroll late, and the next request would pull the element to an edge.
            if !now.as_ref().is_some_and(is_in_view) && !self.is_on_host() {
                self.catch_up(node.window()).await;
                now = self.refind(&Identity::of(node)).await?;
            }
            let Some(shown) = now.as_ref().filter(|now| is_in_view(now)) else { continue };
            if !self.is_clipped_in_page(shown).await? {
                break;
            }
        }
        Ok(now)
    }

    /// A page's tree may not know what a box cuts off.
    async fn is_clipped_in_page(&self, node: &Found) -> Result<bool> {
        let Some((page, area)) = node.page().zip(node.visible).filter(|_| !self.is_on_host()) else { return Ok(false) };
        for y in [area.y + area.height / 8, area.bottom() - 1 - area.height / 8] {
            if !self.is_hit_at(node, &page, Point::new(area.centre().x, y)).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn scroll_page(&self, node: &Found, request: Request) -> Result<()> {
        self.request(node, &self.scrolling_to(node), request).await?;
        self.settle(Some(node.window())).await;
        if !self.is_on_host() {
            self.await_page_positions(node.window()).await?;
        }
        Ok(())
    }

    /// Tries another place in the page's view for an element that is covered: the middle, and then each edge.
    pub(super) async fn scroll_clear_of_bars(&self, node: &Found, earlier_tries: usize) -> Result<()> {
        if node.page().is_none() || node.visible.is_none() {
            return Ok(());
        }
        let edges = [Edge::Bottom, Edge::Top].map(Request::ScrollIntoView);
        if let Some(request) = to_the_middle(node).into_iter().chain(edges).nth(earlier_tries)
            && !self.deadline.has_passed()
        {
            self.scroll_page(node, request).await?;
            self.deadline.renew();
            self.engine.changes.announce();
        }
        Ok(())
    }

    /// How many pixels `viewport` has to move on to show an element. `None` if none, or if that cannot be told.
    async fn distance_to(&self, node: &Found, viewport: Rect, is_vertical: bool) -> Result<Option<f64>> {
        if let Some(bounds) = node.bounds {
            return Ok(distance(bounds, viewport, is_vertical));
        }
        if !is_vertical && node.scrollers.iter().any(|scroller| scroller.is_vertical) {
            // Its row shows and it does not, so it lies to one side.
            return Ok(Some(f64::from(viewport.width)));
        }
        let Some(now) = self.tree(node.window().id, Reach::InView).await? else { return Ok(None) };
        Ok(distance_by_order(node, &now, viewport))
    }

    /// Reads the whole tree again only if that can tell more of where the element is.
    async fn find_after_scroll(&self, node: Found) -> Result<Option<Found>> {
        let identity = Identity::of(&node);
        if node.bounds.is_some() {
            return self.refind(&identity).await;
        }
        let in_view = self.tree(identity.window, Reach::InView).await?;
        Ok(in_view.and_then(|tree| identity.find_in(&tree)).or(Some(node)))
    }

    /// A bar's unit is often a pixel, so each move is by the distance if that stays within what is left of the bar's
    /// range. Otherwise it halves that range.
    async fn move_bar(&self, mut node: Found, scroller: &Scroller) -> Result<Option<Found>> {
        let read_bar = async |node: &Found| self.ask(node, self.source().number(node, &scroller.bar)).await;
        let Some((mut position, (mut low, mut high))) =
            read_bar(&node).await?.and_then(|it| Some((it.value, it.range?)))
        else {
            return Ok(Some(node));
        };
        let ends = (low, high);
        for step in 0..MAX_BAR_MOVES {
            if is_in_view(&node) || (step > 0 && self.deadline.has_passed()) {
                break;
            }
            let Some(pixels) = self.distance_to(&node, scroller.viewport, scroller.is_vertical).await? else { break };
            if pixels > 0.0 {
                low = position
            } else {
                high = position
            }
            let share = node
                .far_row
                .filter(|_| step == 0 && scroller.is_vertical)
                .map(|(row, of)| f64::from(row) / f64::from((of - 1).max(1)));
            let next = match share.map_or(position + pixels, |share| (ends.0 + (ends.1 - ends.0) * share).round()) {
                guess if step == 0 || (low < guess && guess < high) => guess.min(high).max(low),
                _ if pixels > 0.0 => low.midpoint(high).ceil(),
                _ => low.midpoint(high).floor(),
            };
            self.request(&node, &self.scrolling_to(&node), Request::MoveBar(scroller.bar.clone(), next)).await?;
            self.settle(Some(node.window())).await;
            let reached = read_bar(&node).await?.map_or(position, |bar| bar.value);
            tracing::debug!(
                "{} is {pixels} px away: moved a bar from {position} to {reached}, for {next}",
                node.label()
            );
            if std::mem::replace(&mut position, reached) == reached {
                break;
            }
            // Finding it again may take a reading of the whole window.
            if self.deadline.is_first(&format!("move {step} of a bar")) {
                self.deadline.renew();
            }
            let Some(moved) = self.find_after_scroll(node).await? else { return Ok(None) };
            node = moved;
        }
        Ok(Some(node))
    }

    async fn turn_wheel_to(&self, mut node: Found) -> Result<Option<Found>> {
        let Some(viewport) = wheel_area(&node) else { return Ok(Some(node)) };
        let spot = effect::Spot { point: viewport.centre(), popup: node.popup };
        // How far the last turn was from the element, and by how many notches it went.
        let mut last: Option<(f64, f64)> = None;
        for _ in 0..MAX_WHEEL_TURNS {
            let is_harmless = effect::effect(Some(&node.tree), effect::Input::Wheel(spot)) == Effect::Nothing;
            if is_in_view(&node) || !is_harmless || (last.is_some() && self.deadline.has_passed()) {
                break;
            }
            let middle = viewport.grown_by(-viewport.height / 8);
            let Some(pixels) =
                self.distance_to(&node, if node.bounds.is_some() { middle } else { viewport }, true).await?
            else {
                break;
            };
            let notches = match last {
                Some((before, _)) if before == pixels => break,
                Some((before, turned)) => (pixels / (before - pixels) * turned).abs().clamp(1.0, MAX_NOTCHES).round(),
                None if node.bounds.is_some() => {
                    (pixels.abs() / self.engine.scale / LONGEST_NOTCH).ceil().min(FIRST_NOTCHES)
                }
                None => FIRST_NOTCHES,
            };
            last = Some((pixels, notches));
            let notch = Point::new(0, 120 * pixels.signum() as i32);
            let wheel = Stroke::Wheel { notch, count: notches as u32, modifiers: Vec::new() };
            let input = Input::Pointer(Destination::unchecked(spot.point), wheel.suited_to(Some(&node.tree)));
            let turn = async {
                let permit = self.gate.permit(&self.scrolling_to(&node), input).await?;
                self.approach(Some(node.window())).await?;
                self.send(permit).await?;
                self.await_glide(Some(&node.tree)).await?;
                self.finish(Some(node.window())).await
            };
            self.deadline.allowing_for(turn).await?;
            let Some(moved) = self.find_after_scroll(node).await? else { return Ok(None) };
            node = moved;
        }
        Ok(Some(node))
    }
}
