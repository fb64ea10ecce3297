//! Moving a scroll bar.

use aquarium_elements::{
    Found, NodeId,
    target::{Identity, is_revealed},
    view::View,
};
use aquarium_protocols::Result;

use super::{distance_to, find_after_scroll};
use crate::{Actor, ports::Request, time::Stage};

const MAX_MOVES: usize = 24;
/// The share of a view by which a sweep goes on.
const STRIDE: f64 = 0.8;

/// Where a bar stands, and its range. `node` is any element that it moves.
pub(super) async fn read(actor: &Actor<'_>, node: &Found, bar: &NodeId) -> Result<Option<(f64, (f64, f64))>> {
    Ok(actor.elements().number(node, bar).await?.and_then(|bar| Some((bar.value, bar.range?))))
}

pub(super) async fn move_to(actor: &Actor<'_>, node: &Found, bar: &NodeId, position: f64) -> Result<()> {
    super::ask(actor, node, Request::MoveBar(bar.clone(), position)).await
}

/// Moves the bar of one of an element's views. A bar's unit is often a pixel, so each move is by the distance if that
/// stays within what is left of the bar's range. Otherwise the move halves that range.
pub(super) async fn reveal(actor: &Actor<'_>, mut node: Found, view: &View, bar: &NodeId) -> Result<Option<Found>> {
    let Some((mut position, ends)) = read(actor, &node, bar).await? else { return Ok(Some(node)) };
    let (is_vertical, is_innermost) = (view.is_vertical, view.is_innermost(&node));
    // In a right-to-left window, Qt counts from the right.
    let ((mut low, mut high), mut sign, mut last) = (ends, 1.0, None::<f64>);
    for step in 0..MAX_MOVES {
        if high - low <= 1.0 && (is_vertical || step != 1)
            || is_revealed(&node)
            || (step > 0 && actor.budget().has_passed(Stage::Deadline))
        {
            break;
        }
        let Some(distance) = distance_to(actor, &node, view).await? else { break };
        let has_not_helped = last.is_some_and(|last| distance * last > 0.0 && distance.abs() >= last.abs());
        if has_not_helped && !is_vertical && step == 1 && node.bounds.is_some() {
            (sign, (low, high)) = (-1.0, ends);
        }
        let pixels = sign * last.insert(distance).to_owned();
        *(if pixels > 0.0 { &mut low } else { &mut high }) = position;
        let row = node.far_row.filter(|_| step == 0 && is_vertical && is_innermost);
        let share = row.map(|(row, of)| f64::from(row) / f64::from((of - 1).max(1)));
        let by_distance = position + pixels / actor.desktop().screen().scale;
        let next = match share.map_or(by_distance, |share| (ends.0 + (ends.1 - ends.0) * share).round()) {
            guess if share.is_some() => guess,
            guess if step == 0 || (low < guess && guess < high) => guess.min(high).max(low),
            _ if pixels > 0.0 => low.midpoint(high).ceil(),
            _ => low.midpoint(high).floor(),
        };
        move_to(actor, &node, bar, next).await?;
        let reached = read(actor, &node, bar).await?.map_or(position, |(now, _)| now);
        tracing::debug!("{} is {pixels} px away: moved a bar from {position} to {reached}, for {next}", node.label());
        if std::mem::replace(&mut position, reached) == reached && (is_vertical || step > 0) {
            break;
        }
        let Some(moved) = find_after_scroll(actor, node, view).await? else { return Ok(None) };
        node = moved;
    }
    Ok(Some(node))
}

/// The places at which a bar shows each part of what it moves.
async fn stops(actor: &Actor<'_>, node: &Found, view: &View) -> Result<Vec<(NodeId, f64)>> {
    let Some((bar, frame)) = view.bar.as_ref().zip(view.frame) else { return Ok(Vec::new()) };
    let Some((_, (low, high))) = read(actor, node, bar).await? else { return Ok(Vec::new()) };
    let page = f64::from(if view.is_vertical { frame.height } else { frame.width }) / actor.desktop().screen().scale;
    let starts = std::iter::successors(Some(low), |at| Some(high.min(at + page * STRIDE)).filter(|_| *at < high));
    Ok(starts.take(MAX_MOVES).map(|at| (bar.clone(), at)).collect())
}

/// GTK 3 does not say where something is that it has scrolled away. This goes across and down a view until it does.
pub(super) async fn sweep(actor: &Actor<'_>, mut node: Found, axes: &[&View]) -> Result<Option<Found>> {
    let (is_placed, mut all_stops) = (|node: &Found| axes[0].subject(node).is_some(), [Vec::new(), Vec::new()]);
    // The rows of a list are in order, so the way to one needs no search.
    if is_placed(&node) || (node.is_row() && axes[0].is_innermost(&node)) {
        return Ok(Some(node));
    }
    for view in axes {
        all_stops[usize::from(view.is_vertical)] = stops(actor, &node, &view.around(&node)).await?;
    }
    let [across, down] = all_stops.map(|stops| if stops.len() > 1 { stops } else { Vec::new() });
    // The line that shows is tried first, since the order of the tree has led to it.
    for (bar, position) in across.iter().chain(down.iter().flat_map(|line| std::iter::once(line).chain(&across))) {
        if is_placed(&node) || actor.budget().has_passed(Stage::Deadline) {
            break;
        }
        move_to(actor, &node, bar, *position).await?;
        actor.budget().progress_if_new();
        let Some(moved) = actor.finder().refind(&Identity::of(&node)).await? else { return Ok(None) };
        node = moved;
    }
    Ok(Some(node))
}
