//! Turning the wheel.

use std::time::Duration;

use aquarium_elements::{
    Found,
    effect::{self, Effect},
    target::{is_in_view, wheel_area},
};
use aquarium_protocols::{Level, Point, Result, keys::Key, role::Role};
use tokio::time::Instant;

use super::{description, distance_to, find_after_scroll};
use crate::{
    Actor, Delivered,
    actions::{Spot, pointer},
    gate::{Need, Purpose},
    input::Act,
    observe::Aim,
    ports::{Sent, Stroke},
    time::{self, Stage},
};

const NOTCHES_AT_ONCE: u32 = 10;
const MAX_TURNS: usize = 200;
const FIRST_NOTCHES: f64 = 8.0;
/// In logical pixels. A first turn that goes too far makes a list give up the row.
const LONGEST_NOTCH: f64 = 120.0;
const MAX_NOTCHES: f64 = 1000.0;

fn glide_at(aim: &Aim) -> Option<Duration> {
    aim.tree.as_ref()?.profile.acting.wheel_glide
}

/// Qt Quick 6.8 keeps scrolling after the last visible frame, so we wait a fixed time.
async fn await_glide(actor: &Actor<'_>, aim: &Aim) -> Result<()> {
    if let Some(glide) = glide_at(aim) {
        actor.sender.receipt(aim.window.as_ref()).await?;
        time::sleep_until(Instant::now() + glide, Some("for a list to end its glide")).await;
    }
    Ok(())
}

/// Each `notch` is in 120ths; positive is right and down.
pub async fn turn(
    actor: &Actor<'_>,
    spot: &Spot<'_>,
    notch: Point,
    count: u32,
    modifiers: &[Key],
) -> Result<(Aim, Delivered)> {
    // Below L2 the wheel must stop at a combo box or a slider that passes under the pointer.
    let may_change_values = actor.gate.check(Need::level(Level::L2), "").await.is_ok();
    let at_once = if may_change_values { NOTCHES_AT_ONCE } else { 1 };
    let turn = |count: u32| Stroke::Wheel { notch, count, modifiers: modifiers.into() };
    let first = pointer::stroke(actor, spot, "scroll over", turn(at_once.min(count)), Purpose::Main).await?;
    let window = first.window.as_ref();
    await_glide(actor, &first).await?;
    // Where a list glides, the rest goes as one long notch, which passes over no control.
    let later = if glide_at(&first).is_some() { count.max(1) } else { at_once };
    let is_over_content = first.element.iter().flat_map(|it| it.self_and_ancestors()).any(|it| {
        it.role == Role::Document
            || it.is_text_area()
            || (it.role == Role::Table && !it.profile.placement.recycles_rows)
    });
    let mut aim = first.clone();
    for done in (at_once..count).step_by(later as usize) {
        actor.sender.receipt(window).await?;
        actor.clock().check_time(&format!("{done} of {count} notches"))?;
        if first.tree.is_some() && !is_over_content && !may_change_values {
            actor.sender.settle(window).await;
            aim = actor.witness().what_is_at(first.point).await?;
        }
        let step = Act::Pointer(&aim, turn(later.min(count - done))).main("scroll over");
        if actor.sender.send_step(&step, None).await? == Sent::Nothing {
            return Err(pointer::keeps_changing(&Aim { is_named: false, ..aim }));
        }
        await_glide(actor, &first).await?;
    }
    let delivered = actor.sender.finish(window).await?;
    Ok((first, delivered))
}

pub(super) async fn reveal(actor: &Actor<'_>, mut node: Found) -> Result<Option<Found>> {
    let Some(viewport) = wheel_area(&node) else { return Ok(Some(node)) };
    // How far the element was before the last turn, and by how many notches that turn went.
    let mut last: Option<(f64, f64)> = None;
    for _ in 0..MAX_TURNS {
        let aim = Aim::at(&node, viewport.centre());
        let only_scrolls = effect::effect(Some(&node.tree), effect::Input::Wheel(aim.spot())) == Effect::Nothing;
        if is_in_view(&node) || !only_scrolls || (last.is_some() && actor.budget().has_passed(Stage::Deadline)) {
            break;
        }
        let goal = if node.bounds.is_some() { viewport.grown_by(-viewport.height / 8) } else { viewport };
        let Some(pixels) = distance_to(actor, &node, goal, true).await? else { break };
        let notches = match last {
            Some((before, _)) if before == pixels => break,
            Some((before, turned)) => (pixels / (before - pixels) * turned).abs().clamp(1.0, MAX_NOTCHES).round(),
            None if node.bounds.is_some() => {
                (pixels.abs() / actor.desktop().screen().scale / LONGEST_NOTCH).ceil().min(FIRST_NOTCHES)
            }
            None => FIRST_NOTCHES,
        };
        last = Some((pixels, notches));
        let notch = Point::new(0, 120 * pixels.signum() as i32);
        let wheel = Stroke::Wheel { notch, count: notches as u32, modifiers: Vec::new() };
        actor.sender.approach(Some(node.window())).await?;
        if actor.sender.send_step(&Act::Pointer(&aim, wheel).preparation("scroll to"), None).await? == Sent::Nothing {
            tracing::debug!("could not {}, because something covers its list", description(&node));
            break;
        }
        await_glide(actor, &aim).await?;
        actor.sender.finish(Some(node.window())).await?;
        let Some(moved) = find_after_scroll(actor, node).await? else { return Ok(None) };
        node = moved;
    }
    Ok(Some(node))
}
