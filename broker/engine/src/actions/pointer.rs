//! Clicking and hovering.

use std::rc::Rc;

use aquarium_elements::{
    Found, Reach, pressed,
    signs::Means,
    target::{self, Identity},
};
use aquarium_protocols::{Code, Error, Point, Rect, Result, keys::Key, role::Role, tools::input::Button};
use tokio::time::Instant;

use super::{
    Actor, Spot,
    aim::{Intent, aim, keeps_moving},
    keyboard, request,
};
use crate::{
    Delivered,
    gate::Purpose,
    input::{Act, Receipt},
    not_actionable,
    observe::{Aim, Before, check_press, picture_of},
    ports::{Sent, Stroke},
    time::{self, Attempt, Limit},
};

const MAX_ESCAPES: u32 = 5;
/// A button may respond this many pixels beyond its bounds.
const PADDING: i32 = 8;
/// In logical pixels, from the end of a button to the middle of its arrow.
const ARROW_INSET: f64 = 6.0;

pub(super) fn keeps_changing(aim: &Aim) -> Error {
    let message = format!("what is at {} keeps changing", aim.point);
    aim.named().map_or_else(|| Error::new(Code::NotActionable, message, "Wait until it is still."), keeps_moving)
}

pub async fn hover(actor: &Actor<'_>, spot: &Spot<'_>) -> Result<(Aim, Delivered)> {
    stroke_and_finish(actor, spot, "hover over", Stroke::Hover, Purpose::Main).await
}

pub async fn click(
    actor: &Actor<'_>,
    spot: &Spot<'_>,
    button: Button,
    modifiers: &[Key],
    count: u32,
) -> Result<(Aim, Delivered)> {
    let click = |is_repeat: bool| Stroke::Click { button, modifiers: modifiers.into(), is_repeat };
    let first = stroke(actor, spot, "click", click(false), Purpose::Main).await?;
    let mut last = first.clone();
    for _ in 1..count {
        let has_closed = match &last.window {
            Some(window) => {
                actor.sender.receipt(Some(window)).await? != Receipt::Answered
                    || actor.desktop().window(window.id).await?.is_none()
            }
            None => false,
        };
        if has_closed {
            // The other clicks would go to whatever lay beneath.
            break;
        }
        last = match last.means == Means::Action {
            true => stroke(actor, spot, "click", click(false), Purpose::Main).await?,
            false => click_again(actor, &last, click(true)).await?,
        };
    }
    await_slide(actor, first.element.as_ref()).await?;
    let delivered = actor.sender.finish(last.window.as_ref()).await?;
    if (button, count) == (Button::Left, 1) && modifiers.is_empty() {
        check_press(actor, &first).await?;
    }
    Ok((first, delivered))
}

/// A slide that is chosen in the list comes up on a timer. Until then the old one would take the next call.
pub(super) async fn await_slide(actor: &Actor<'_>, chosen: Option<&Found>) -> Result<()> {
    let Some(window) = chosen.filter(|it| it.is_in_slide_list()).map(Found::window) else { return Ok(()) };
    actor.sender.receipt(Some(window)).await?;
    actor.reaction().await_commands(window, Instant::now()).await
}

/// One left click on an element that has been found already. Where the seat takes no input, its own action does that.
pub(crate) async fn click_on(actor: &Actor<'_>, node: &Found, purpose: Purpose) -> Result<Delivered> {
    match actor.desktop().takes_input() {
        true => Ok(stroke_and_finish(actor, &Spot::on(node), "click", Stroke::LEFT_CLICK, purpose).await?.1),
        false => Box::pin(request::click(actor, node)).await,
    }
}

/// Opens an element's menu. The rest of a button with an arrow may run a command.
pub(crate) async fn click_opener(actor: &Actor<'_>, node: &Found, purpose: Purpose) -> Result<Delivered> {
    let has_an_arrow = node.role == Role::Button && (node.has_action("show menu") || node.has_action("showmenu"));
    if !has_an_arrow || node.is_of_browser() || !actor.desktop().takes_input() {
        return click_on(actor, node, purpose).await;
    }
    let on_it = aim(actor, &Spot::on(node), Intent { will_operate: true, ..Intent::default() }).await?;
    let inset = (ARROW_INSET * actor.desktop().screen().scale) as i32;
    let x = on_it.named().and_then(|it| it.visible).map_or(on_it.point.x, |it| it.right() - inset);
    let arrow = Spot::Point(Point { x, ..on_it.point });
    Ok(stroke_and_finish(actor, &arrow, "click", Stroke::LEFT_CLICK, purpose).await?.1)
}

pub(crate) async fn stroke_and_finish(
    actor: &Actor<'_>,
    spot: &Spot<'_>,
    verb: &str,
    how: Stroke,
    purpose: Purpose,
) -> Result<(Aim, Delivered)> {
    let aim = stroke(actor, spot, verb, how, purpose).await?;
    let delivered = actor.sender.finish(aim.window.as_ref()).await?;
    Ok((aim, delivered))
}

/// Aims, has the gate judge what is there, and sends the stroke. It returns before the receipt.
pub(super) async fn stroke(
    actor: &Actor<'_>,
    spot: &Spot<'_>,
    verb: &str,
    how: Stroke,
    purpose: Purpose,
) -> Result<Aim> {
    let (button, clicks, mut escapes) = (how.button(), &actor.engine().sent.clicks, 0);
    let may_use_action = matches!(&how, Stroke::Click { button: Button::Left, modifiers, .. } if modifiers.is_empty());
    let zone = || clicks.double_click_zone(button, actor.desktop().screen().scale);
    let mut is_misplaced = false;
    // Each `continue` follows a step that has changed the screen or has taken time, and that does not come again.
    let attempt = async || loop {
        let avoid = zone().map(|(area, _)| area);
        let intent = Intent { will_operate: button.is_some(), avoid, may_use_action, is_misplaced };
        let mut aim = aim(actor, spot, intent).await?;
        if let Some(node) = aim.named().filter(|it| may_use_action && it.is_of_browser())
            && let Some(picture) = picture_of(actor, node).await
        {
            aim.before = Before::Picture(Rc::new(picture));
        }
        let pointer = actor.desktop().state().await?.pointer;
        if aim.means == Means::Pointer
            && aim.named().is_some_and(|it| it.visible.is_some_and(|area| area.grown_by(PADDING).contains(pointer)))
        {
            aim.means = Means::RestingPointer;
        }
        let anew = || {
            tracing::debug!("aiming anew, because what is at {} has changed", aim.point);
            actor.trees().forget();
            actor.clock().retry_at_once();
            Ok(Attempt::NotYet(keeps_changing(&aim)))
        };
        if let Some(node) = aim.named().filter(|_| aim.means == Means::Action) {
            if actor.elements().has_gone(node).await {
                return anew();
            }
            Box::pin(request::press_unseen(actor, node)).await?;
            return Ok(Attempt::Done(aim));
        }
        // Calls come faster than a hand could click. A button counts each click, however quick.
        let counts_each = aim.element.as_ref().is_some_and(|it| it.role == Role::Button || it.role.is_checkable());
        if let Some((_, end)) = zone().filter(|(area, _)| area.contains(aim.point) && !counts_each) {
            time::sleep_until(end, Some("so that two clicks do not count as a double click")).await;
            continue;
        }
        let Some(permit) = actor.sender.permit(&Act::Pointer(&aim, how.clone()).step(verb, purpose)).await? else {
            continue;
        };
        actor.sender.approach(aim.window.as_ref()).await?;
        let bounds = aim.named().and_then(|node| node.visible);
        if let Some(tracer) = actor.tracer {
            tracer.aimed(actor, aim.point, bounds).await;
        }
        if button.is_some() && aim.point != pointer && changes_on_hover(actor, &aim).await? {
            continue;
        }
        if !is_misplaced && misses_its_item(actor, &aim).await? {
            is_misplaced = true;
            continue;
        }
        if button.is_some() && closes_suggestions(actor, &aim, escapes < MAX_ESCAPES).await? {
            escapes += 1;
            continue;
        }
        let is_unchanged = match aim.named() {
            Some(node) => actor.witness().is_unchanged(node).await?,
            None => true,
        };
        let sent = match aim.window.as_ref().filter(|_| target::may_poll(aim.element.as_ref())) {
            _ if !is_unchanged => Sent::Nothing,
            Some(window) => actor.sender.send_slowly(permit, window).await?,
            None => actor.sender.send(permit).await?,
        };
        if sent != Sent::Nothing {
            ignore_fading(actor, &aim);
            actor.engine().sent.set_highlight(button.map(|_| aim.point), bounds);
            return Ok(Attempt::Done(aim));
        }
        return anew();
    };
    actor.clock().retry(Limit::Deadline, attempt).await?.into_result()
}

/// A plain button fades as the pointer comes and goes, which is no result of the input.
fn ignore_fading(actor: &Actor<'_>, aim: &Aim) {
    let is_plain = |it: &&Found| it.role == Role::Button && !it.is_toggle() && !it.is_of_browser();
    let entered = aim.named().filter(is_plain).and_then(|button| button.visible);
    let (left, Some(entered)) = (actor.engine().sent.clicks.last_button.replace(entered), entered) else { return };
    // The damage of two neighbours comes as one rectangle.
    let merged = |left: Rect| left.grown_by(left.height).intersection(entered).map_or(left, |_| left.union(entered));
    left.map(merged).into_iter().chain([entered]).for_each(|area| actor.reaction().ignore(area));
}

async fn point_at(actor: &Actor<'_>, aim: &Aim) -> Result<Sent> {
    let step = Act::Pointer(aim, Stroke::Hover).preparation("point at");
    let sent = actor.aside(actor.sender.send_step(&step, None)).await?;
    actor.sender.receipt(aim.window.as_ref()).await.map(|_| sent)
}

/// A menu selects the item that is really under the pointer. So the pointer goes first, and the menu is asked. A drop-down
/// list may scroll as the pointer comes.
async fn misses_its_item(actor: &Actor<'_>, aim: &Aim) -> Result<bool> {
    let is_an_item = |it: &&Found| it.role.is_menu_item() || it.role == Role::Option;
    let item = aim.named().filter(is_an_item).filter(|it| it.popup.is_some() && !it.is_of_browser());
    let Some(item) = item else { return Ok(false) };
    if point_at(actor, aim).await? == Sent::Nothing || actor.elements().is_current(item).await? {
        return Ok(false);
    }
    let now = actor.trees().read(item.window().id, Reach::InView).await?;
    Ok(now.is_some_and(|now| pressed::is_missed_in_menu(item, &now)))
}

/// A page may put a button under the pointer as it arrives. So the pointer goes first, and the page is asked again.
async fn changes_on_hover(actor: &Actor<'_>, aim: &Aim) -> Result<bool> {
    let Some(page) = aim.page() else { return Ok(false) };
    let top = async || actor.pages().landing(&page, aim.point).await.map(|landing| landing.top);
    let before = if aim.page_hit.is_some() { aim.page_hit.clone() } else { top().await? };
    let sent = point_at(actor, aim).await?;
    // Chromium's hit test syncs the page itself.
    if !page.profile.acting.hit_test.guesses_first {
        actor.pages().sync(page.window()).await;
    }
    Ok(sent != Sent::Nothing && top().await? != before)
}

/// Chromium's own suggestions for the field that has the focus would take the click. Says whether there were any.
async fn closes_suggestions(actor: &Actor<'_>, aim: &Aim, may_try: bool) -> Result<bool> {
    let may_be_covered = |it: &&Found| it.profile.reading.has_undescribed_suggestions && it.is_in_page();
    let Some(node) = aim.named().filter(may_be_covered) else { return Ok(false) };
    if node.is_in_drawn_list() || !actor.desktop().is_on_overlay(aim.point).await? {
        return Ok(false);
    }
    if !may_try || !node.tree.focused().is_some_and(|it| it.is_editable()) {
        return Err(not_actionable(node, "is covered by a popup of the browser", "Close that, as with Escape."));
    }
    actor.aside(keyboard::press_named(actor, "Escape", "close the suggestions", Purpose::Preparation)).await?;
    Ok(true)
}

/// The earlier click may have changed what is under the pointer, so each later one is judged by itself.
async fn click_again(actor: &Actor<'_>, earlier: &Aim, how: Stroke) -> Result<Aim> {
    // Some toolkits time a double click by the clock, so a tree is read only where it has to be.
    let mut known = is_as_before(actor, earlier).await?.then(|| earlier.clone());
    let attempt = async || loop {
        let now = match known.take() {
            Some(aim) => aim,
            None => {
                actor.sender.settle(earlier.window.as_ref()).await;
                actor.witness().what_is_at(earlier.point).await?
            }
        };
        let Some(permit) = actor.sender.permit(&Act::Pointer(&now, how.clone()).main("click")).await? else { continue };
        if let (Some(named), Some(there)) = (earlier.named(), &now.element)
            && there.is_pressable()
            && there.name != named.name
            && there.self_and_ancestors().all(|it| it.id != named.id)
            && Identity::of(named).find_in(&there.tree).is_none_or(|named| !there.contains(&named))
        {
            let message = format!("after one click, {} is where {} was", there.label(), named.label());
            return Err(Error::new(Code::ActionFailed, message, "The other clicks were not sent. Look at the window."));
        }
        return Ok(Attempt::done_if(actor.sender.send(permit).await? != Sent::Nothing, now));
    };
    actor.clock().retry(Limit::Deadline, attempt).await?.into_result().map_err(|aim| keeps_changing(&aim))
}

/// Whether an aim at a row, a field or a window with no tree still holds. A button is always looked at anew.
async fn is_as_before(actor: &Actor<'_>, aim: &Aim) -> Result<bool> {
    if actor.desktop().hit(aim.point).await? != aim.hit {
        return Ok(false);
    }
    let Some(node) = aim.element.as_ref().filter(|it| !it.is_from_pixels()) else { return Ok(true) };
    let is_data = node.self_and_ancestors().any(|it| it.is_row() || it.is_editable() || it.role == Role::Canvas);
    Ok(is_data && !node.is_pressable() && aim.page().is_none() && actor.witness().is_unchanged(node).await?)
}
