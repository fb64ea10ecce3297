//! Clicking, and bringing the pointer to a place.

use std::time::Duration;

use aquarium_compositor::Desktop;
use aquarium_protocols::{Code, Error, Point, Result, keys::Key, role::Role, tools::input::Button};
use tokio::time::Instant;

use super::{
    Input, Watch,
    aim::{Aim, Spot, aim},
};
use crate::{
    dispatch::Context,
    policy::gate::{self, Deed},
};

/// Toolkits take two clicks this close, in time and in logical pixels, for a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(510);
const DOUBLE_CLICK_REACH: f64 = 7.0;

#[derive(Clone, Copy)]
pub struct LastClick {
    point: Point,
    button: Button,
    at: Instant,
}

/// What is done at the place.
#[derive(Clone, Default)]
pub struct Gesture {
    pub verb: &'static str,
    /// Absent for hovering and scrolling.
    pub button: Option<Button>,
    pub modifiers: Vec<Key>,
}

impl Gesture {
    pub fn click() -> Self {
        Self { verb: "click", button: Some(Button::Left), modifiers: Vec::new() }
    }
}

/// Aims, passes the gate, and then in one compositor command checks the aim, moves there and runs `then`.
pub async fn arrive<'a>(
    context: &'a Context<'a>,
    spot: &Spot<'_>,
    gesture: &Gesture,
    then: impl Fn(&mut Desktop) + Clone + Send + 'static,
) -> Result<(Aim, Input<'a>)> {
    let mut watch = Watch::new(context);
    loop {
        let mut aim = aim(context, spot, gesture.button.is_some()).await?;
        if let Some(apart_at) = gesture.button.and_then(|button| keep_apart(context, &mut aim, button)) {
            context.extend_deadline(apart_at - Instant::now());
            watch.pass_time_until(apart_at).await;
            continue;
        }
        let is_in_menu = aim.element.as_ref().is_some_and(|node| node.role.is_menu_item());
        let presses = gesture.button.is_some_and(|button| button != Button::Right || is_in_menu);
        let names = if presses { aim.pressed_names() } else { Vec::new() };
        let description = format!("{} {}", gesture.verb, aim.describe());
        let deed =
            Deed { description, presses: names.iter().map(String::as_str).collect(), window: aim.window.as_ref() };
        let permit = gate::permit(context, deed).await?;
        if permit.took_asking {
            continue;
        }
        let input = Input::begin(context, permit, aim.window.as_ref()).await?;
        let bounds = aim.room.and(aim.element.as_ref().and_then(|it| it.visible));
        crate::trace::note_aim(context, aim.point, bounds).await;
        if let Some(refusal) = aim.outdated(context).await? {
            if watch.next().await {
                continue;
            }
            return Err(refusal);
        }
        let (is_still_true, point, then) = (aim.check(), aim.point, then.clone());
        let go = move |desktop: &mut Desktop| {
            is_still_true(desktop).then(|| {
                desktop.move_pointer(point);
                then(desktop);
            })
        };
        if input.try_send(go).await?.is_some() {
            let session = context.session;
            context.spend_consent();
            session.feed.highlight(gesture.button.map(|_| point), bounds);
            if let Some(button) = gesture.button {
                session.last_click.set(Some(LastClick { point, button, at: Instant::now() }));
            }
            return Ok((aim, input));
        }
        if !watch.next().await {
            return Err(Error::new(
                Code::NotActionable,
                format!("the windows at {point} keep moving"),
                "Wait until they are still.",
            ));
        }
    }
}

/// Calls come faster than a hand could click, and two single clicks must not become a double one.
/// Moves the aim aside if it can; otherwise says until when to wait.
fn keep_apart(context: &Context<'_>, aim: &mut Aim, button: Button) -> Option<Instant> {
    let reach = (DOUBLE_CLICK_REACH * context.session.spec.scale) as i32;
    let is_close =
        |last: &LastClick| last.point.x.abs_diff(aim.point.x).max(last.point.y.abs_diff(aim.point.y)) < reach as u32;
    let last = context
        .session
        .last_click
        .get()
        .filter(|it| it.button == button && it.at.elapsed() < DOUBLE_CLICK_TIME && is_close(it))?;
    let room = aim.room.map(|room| room.grown_by(-2));
    let aside = [reach, -reach].into_iter().map(|step| Point::new(last.point.x + step, aim.point.y));
    if let Some(point) = aside.into_iter().find(|point| room.is_some_and(|room| room.contains(*point))) {
        aim.point = point;
        return None;
    }
    let counts_each = aim.element.as_ref().is_some_and(|node| node.role == Role::Button || node.role.is_checkable());
    (!counts_each).then_some(last.at + DOUBLE_CLICK_TIME)
}

pub async fn click(context: &Context<'_>, spot: &Spot<'_>, gesture: &Gesture, count: u32) -> Result<Aim> {
    let (button, modifiers) = (gesture.button.unwrap_or_default(), gesture.modifiers.clone());
    let press = move |desktop: &mut Desktop| {
        let pressed: Vec<Key> = modifiers.iter().copied().filter(|key| desktop.press_key(*key, true)).collect();
        for down in [true, false].into_iter().cycle().take(2 * count as usize) {
            desktop.press_button(button, down);
        }
        for key in pressed.into_iter().rev() {
            desktop.press_key(key, false);
        }
    };
    let (aim, input) = arrive(context, spot, gesture, press).await?;
    input.finish().await.map(|()| aim)
}
