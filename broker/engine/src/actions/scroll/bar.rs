//! Moving a scroll bar.

use aquarium_elements::{Found, Scroller, target::is_in_view};
use aquarium_protocols::Result;

use super::{distance_to, find_after_scroll};
use crate::{Actor, ports::Request, time::Stage};

const MAX_MOVES: usize = 24;

/// Where a bar stands, and its range. `node` is any element that it moves.
pub(super) async fn read(actor: &Actor<'_>, node: &Found, scroller: &Scroller) -> Result<Option<(f64, (f64, f64))>> {
    Ok(actor.elements().number(node, &scroller.bar).await?.and_then(|bar| Some((bar.value, bar.range?))))
}

pub(super) async fn move_to(actor: &Actor<'_>, node: &Found, scroller: &Scroller, position: f64) -> Result<()> {
    super::ask(actor, node, Request::MoveBar(scroller.bar.clone(), position)).await
}

/// A bar's unit is often a pixel, so each move is by the element's distance if that stays within what is left of the
/// bar's range. Otherwise the move halves that range.
pub(super) async fn reveal(actor: &Actor<'_>, mut node: Found, scroller: &Scroller) -> Result<Option<Found>> {
    let Some((mut position, ends)) = read(actor, &node, scroller).await? else { return Ok(Some(node)) };
    let (mut low, mut high) = ends;
    for step in 0..MAX_MOVES {
        if is_in_view(&node) || (step > 0 && actor.budget().has_passed(Stage::Deadline)) {
            break;
        }
        let Some(pixels) = distance_to(actor, &node, scroller.viewport, scroller.is_vertical).await? else { break };
        *(if pixels > 0.0 { &mut low } else { &mut high }) = position;
        let row = node.far_row.filter(|_| step == 0 && scroller.is_vertical);
        let share = row.map(|(row, of)| f64::from(row) / f64::from((of - 1).max(1)));
        let next = match share.map_or(position + pixels, |share| (ends.0 + (ends.1 - ends.0) * share).round()) {
            guess if step == 0 || (low < guess && guess < high) => guess.min(high).max(low),
            _ if pixels > 0.0 => low.midpoint(high).ceil(),
            _ => low.midpoint(high).floor(),
        };
        move_to(actor, &node, scroller, next).await?;
        let reached = read(actor, &node, scroller).await?.map_or(position, |(now, _)| now);
        tracing::debug!("{} is {pixels} px away: moved a bar from {position} to {reached}, for {next}", node.label());
        if std::mem::replace(&mut position, reached) == reached {
            break;
        }
        let Some(moved) = find_after_scroll(actor, node).await? else { return Ok(None) };
        node = moved;
    }
    Ok(Some(node))
}
