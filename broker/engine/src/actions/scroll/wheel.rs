//! Turning the wheel.

use std::time::Duration;

use aquarium_elements::{
    Found, Reach,
    effect::{self, Effect},
    target::is_revealed,
    view::{View, distance, views_of, wheel_points},
};
use aquarium_protocols::{Level, Point, Result, keys::Key, role::Role};
use tokio::time::Instant;

use super::{description, distance_to, find_after_scroll};
use crate::{
    Actor, Delivered,
    actions::{
        Spot,
        aim::{Intent, aim},
        pointer,
    },
    gate::{Need, Purpose},
    input::Act,
    not_actionable,
    observe::Aim,
    ports::{Sent, Stroke},
    time::{self, Stage},
};

const NOTCHES_AT_ONCE: u32 = 10;
const MAX_TURNS: usize = 200;
const FIRST_NOTCHES: f64 = 8.0;
/// In logical pixels. A first turn that goes too far makes a list give up the row.
const LONGEST_NOTCH: f64 = 120.0;
pub(super) const MAX_NOTCHES: f64 = 1000.0;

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

/// The receipt for a turn that another may follow. Qt holds notches back until its main loop comes round, and may answer
/// one ping after another before that. A question about its tree is answered only from that loop.
async fn await_turn(actor: &Actor<'_>, aim: &Aim) -> Result<()> {
    actor.sender.receipt(aim.window.as_ref()).await?;
    if let Some(tree) = aim.tree.as_ref().filter(|tree| tree.profile.acting.merges_notches) {
        actor.trees().forget();
        actor.trees().read(tree.window.id, Reach::Frame).await?;
    }
    Ok(())
}

fn follows_the_wheel(node: &Found) -> bool {
    matches!(node.role, Role::Combobox | Role::Slider | Role::SpinButton)
}

fn only_scrolls(aim: &Aim) -> bool {
    aim.tree.is_none() || effect::effect(aim.tree.as_ref(), effect::Input::Wheel(aim.spot())) == Effect::Nothing
}

/// Where the wheel would scroll one of an element's views, and change nothing.
async fn place_to_turn(actor: &Actor<'_>, node: &Found, view: &View) -> Result<Option<Aim>> {
    let points = wheel_points(node, &view.around(node));
    let hits = actor.desktop().hits(points.clone()).await?;
    let exposed = points.into_iter().zip(hits).filter(|(_, hit)| *hit == Some(Aim::hit_of(node)));
    Ok(exposed.map(|(point, _)| Aim::at(node, point)).find(only_scrolls))
}

/// Moves an aim off a control that the wheel would change.
async fn clear_of_controls(actor: &Actor<'_>, aim: Aim) -> Result<Aim> {
    let spot = aim.spot();
    let control =
        aim.tree.as_ref().filter(|_| !only_scrolls(&aim)).and_then(|it| it.element_at(spot.point, spot.popup));
    let Some(control) = control else { return Ok(aim) };
    let around = control.visible.map(|it| it.grown_by(it.height / 2));
    let view = views_of(&control).pop().unwrap_or(View::of_rows(around));
    let clear = place_to_turn(actor, &control, &view).await?;
    let hint = "Use agent_perform with scroll_to, or scroll by x and y.";
    let point = clear.ok_or_else(|| not_actionable(&control, "would be changed by the wheel", hint))?.point;
    Ok(Aim { point, ..aim })
}

/// Whether the wheel may bring a control under the pointer. `is_barred` says that it must not change one.
fn may_meet_a_control(aim: &Aim, is_barred: bool) -> bool {
    let Some(element) = &aim.element else { return false };
    let is_content = |it: Found| {
        it.role == Role::Document
            || it.is_text_area()
            || (it.role == Role::Table && !it.profile.placement.recycles_rows)
    };
    // Rows are alike, so a list with no control in view has none.
    let is_a_plain_list = || {
        element.self_and_descendants().chain(element.ancestors()).any(|it| it.is_row())
            && !element.tree.all().any(|it| follows_the_wheel(&it))
    };
    !element.self_and_ancestors().any(is_content)
        && (is_barred || (element.profile.acting.wheel_changes_values && !is_a_plain_list()))
}

/// A turn of the wheel.
pub struct Turn<'a> {
    /// In 120ths; positive is right and down.
    pub notch: Point,
    pub count: u32,
    pub modifiers: &'a [Key],
    /// The caller has given the very point. Otherwise the wheel changes a control only if that is the target.
    pub is_exact: bool,
}

pub async fn turn(actor: &Actor<'_>, spot: &Spot<'_>, how: Turn<'_>) -> Result<(Aim, Delivered)> {
    let Turn { notch, count, modifiers, is_exact } = how;
    let turn = |count: u32| Stroke::Wheel { notch, count, modifiers: modifiers.into() };
    let is_meant = |it: &Found| {
        matches!(it.role, Role::Tab | Role::TabList) || it.self_and_ancestors().any(|it| follows_the_wheel(&it))
    };
    let meant = if is_exact { None } else { Some(aim(actor, spot, Intent::default()).await?) };
    let to_spare = meant.filter(|it| !it.named().is_some_and(is_meant));
    let spares_controls = to_spare.is_some();
    let first = if let Some(meant) = to_spare.filter(|it| !only_scrolls(it)) {
        let clear = clear_of_controls(actor, meant).await?;
        pointer::stroke(actor, &Spot::Point(clear.point), "scroll over", turn(1), Purpose::Main).await.map(|_| clear)?
    } else {
        pointer::stroke(actor, spot, "scroll over", turn(1), Purpose::Main).await?
    };
    let window = first.window.as_ref();
    await_glide(actor, &first).await?;
    // Below L2 the wheel must stop at a combo box or a slider that passes under the pointer.
    let is_barred = actor.gate.check(Need::level(Level::L2), "").await.is_err();
    let looks_each_time = (is_barred || spares_controls) && may_meet_a_control(&first, is_barred);
    // Where a list glides, the rest goes as one long notch, which passes over no control.
    let later = match &first.tree {
        _ if glide_at(&first).is_some() => count.max(1),
        Some(tree) if tree.profile.acting.merges_notches => 1,
        _ if looks_each_time || is_barred => 1,
        _ => NOTCHES_AT_ONCE,
    };
    let mut aim = first.clone();
    for done in (1..count).step_by(later as usize) {
        await_turn(actor, &first).await?;
        actor.clock().check_time(&format!("{done} of {count} notches"))?;
        if looks_each_time {
            actor.sender.settle(window).await;
            aim = actor.witness().what_is_at(aim.point).await?;
            aim = if spares_controls { clear_of_controls(actor, aim).await? } else { aim };
        }
        let step = Act::Pointer(&aim, turn(later.min(count - done))).main("scroll over");
        if actor.sender.send_step(&step, None).await? == Sent::Nothing {
            return Err(pointer::keeps_changing(&Aim { is_named: false, ..aim }));
        }
        await_glide(actor, &first).await?;
    }
    let delivered = actor.sender.finish(window).await?;
    if modifiers.is_empty() {
        actor.reaction().note_scrolling(None).await?;
    }
    Ok((first, delivered))
}

/// Turns the wheel over a view, as a step on the way to `node`. Says whether there was a place to do that.
pub(super) async fn turn_in(actor: &Actor<'_>, node: &Found, view: &View, notches: f64) -> Result<bool> {
    let Some(aim) = place_to_turn(actor, node, view).await? else { return Ok(false) };
    let turn = 120 * notches.signum() as i32;
    let notch = if view.is_vertical { Point::new(0, turn) } else { Point::new(turn, 0) };
    let count = notches.abs().round().clamp(1.0, MAX_NOTCHES) as u32;
    let at_once = if node.profile.acting.merges_notches { 1 } else { count };
    actor.sender.approach(Some(node.window())).await?;
    for _ in 0..count / at_once {
        let wheel = Stroke::Wheel { notch, count: at_once, modifiers: Vec::new() };
        if actor.sender.send_step(&Act::Pointer(&aim, wheel).preparation("scroll to"), None).await? == Sent::Nothing {
            tracing::debug!("could not {}, because something covers its list", description(node));
            return Ok(false);
        }
        await_turn(actor, &aim).await?;
    }
    await_glide(actor, &aim).await?;
    actor.sender.finish(Some(node.window())).await.map(|_| true)
}

/// Turns the wheel over one of an element's views. The first turn shows how far a notch goes.
pub(super) async fn reveal(actor: &Actor<'_>, mut node: Found, view: &View) -> Result<Option<Found>> {
    // How far the element was before the last turn, and by how many notches that turn went.
    let mut last: Option<(f64, f64)> = None;
    let mut may_be_held = node.profile.acting.wheel_glide.is_some();
    for _ in 0..MAX_TURNS {
        if is_revealed(&node) || (last.is_some() && actor.budget().has_passed(Stage::Deadline)) {
            break;
        }
        let Some(pixels) = distance_to(actor, &node, view).await? else { break };
        // A list within the view takes the wheel until it is at its end.
        if last.is_some_and(|(before, _)| before == pixels) && std::mem::take(&mut may_be_held) {
            turn_in(actor, &node, view, MAX_NOTCHES.copysign(pixels)).await?;
            let Some(moved) = find_after_scroll(actor, node, view).await? else { return Ok(None) };
            (node, last) = (moved, None);
            continue;
        }
        let notches = match last {
            Some((before, turned)) if pixels * before < 0.0 && turned <= 1.0 => break,
            Some((before, _)) if pixels * before > 0.0 && pixels.abs() >= before.abs() => break,
            Some((before, turned)) => (pixels / (before - pixels) * turned).abs().clamp(1.0, MAX_NOTCHES).round(),
            None if node.bounds.is_some() => first_notches(actor, pixels),
            None => FIRST_NOTCHES,
        };
        last = Some((pixels, notches));
        if !turn_in(actor, &node, view, notches.copysign(pixels)).await? {
            break;
        }
        actor.budget().progress_if_new();
        let Some(moved) = find_after_scroll(actor, node, view).await? else { return Ok(None) };
        node = moved;
    }
    Ok(Some(node))
}

fn first_notches(actor: &Actor<'_>, pixels: f64) -> f64 {
    (pixels.abs() / actor.desktop().screen().scale / LONGEST_NOTCH).ceil().min(FIRST_NOTCHES)
}

/// For a row of a list that does not say where it ends, so that only its pixels tell. Says whether it has turned.
pub(in crate::actions) async fn reveal_by_sight(actor: &Actor<'_>, row: &Found) -> Result<bool> {
    let Some(view) = actor.witness().view_by_sight(row).await else { return Ok(false) };
    match row.bounds.zip(view.frame).and_then(|(bounds, frame)| distance(bounds, frame, true)) {
        Some(pixels) => turn_in(actor, row, &view, first_notches(actor, pixels).copysign(pixels)).await,
        None => Ok(false),
    }
}
