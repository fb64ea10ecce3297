//! Click, hover, scroll and drag.

use aquarium_compositor::Desktop;
use aquarium_protocols::{
    Point, Result,
    answer::Answer,
    error::json_name,
    keys::parse_modifiers,
    tools::input::{Click, Direction, Drag, Hover, Scroll},
};
use serde_json::json;

use crate::{
    action::{
        Input,
        aim::{self, Aim, Spot},
        on_drop,
        pointer::{self, Gesture},
        windows,
    },
    dispatch::Context,
    policy::gate::{self, Deed},
};

const NOTCHES_AT_ONCE: i64 = 10;
const DRAG_STEPS: i32 = 10;

fn answer(context: &Context<'_>, done: &str, aim: &Aim) -> Answer {
    let element = aim.element.as_ref().filter(|node| node.parent.is_some() || aim.room.is_some());
    let element = element.map(|node| context.session.a11y.refs.show(node));
    let text = match (&element, &aim.window) {
        (Some(element), _) => format!(
            "{done} {} {} at {}",
            element.reference,
            aim.element.as_ref().map(|it| it.label()).unwrap_or_default(),
            aim.point
        ),
        (None, Some(window)) => format!("{done} at {} in {}", aim.point, window.label()),
        (None, None) => format!("{done} at {}, where there is no window", aim.point),
    };
    Answer::new(json!({"point": aim.point, "element": element, "window": aim.window}), text)
}

pub async fn click(context: &Context<'_>, args: &Click) -> Result<Answer> {
    let gesture = Gesture {
        button: Some(args.button.unwrap_or_default()),
        modifiers: parse_modifiers(&args.modifiers)?,
        ..Gesture::click()
    };
    let aim = pointer::click(context, &Spot::of(&args.place)?, &gesture, args.count.unwrap_or(1) as u32).await?;
    Ok(answer(context, "clicked", &aim))
}

pub async fn hover(context: &Context<'_>, args: &Hover) -> Result<Answer> {
    let gesture = Gesture { verb: "hover over", ..Gesture::default() };
    let (aim, input) = pointer::arrive(context, &Spot::of(&args.place)?, &gesture, |_| ()).await?;
    input.finish().await.map(|()| answer(context, "hovering over", &aim))
}

pub async fn scroll(context: &Context<'_>, args: &Scroll) -> Result<Answer> {
    let spot = match args.place.is_given() {
        true => Spot::of(&args.place)?,
        false => {
            let window = windows::named_or_focused(context, args.place.window.as_deref()).await?;
            if !window.focused {
                aim::raise(context, &window).await?;
            }
            Spot::Point(window.popups.last().map_or(window.bounds, |popup| popup.bounds).centre())
        }
    };
    let (direction, amount) = (args.direction.unwrap_or_default(), args.amount.unwrap_or(3));
    let (x, y) = match direction {
        Direction::Up => (0, -120),
        Direction::Down => (0, 120),
        Direction::Left => (-120, 0),
        Direction::Right => (120, 0),
    };
    let (aim, input) =
        pointer::arrive(context, &spot, &Gesture { verb: "scroll over", ..Gesture::default() }, |_| ()).await?;
    for done in (0..amount).step_by(NOTCHES_AT_ONCE as usize) {
        input.receipt().await?;
        context.renew_deadline();
        let modifiers = parse_modifiers(&args.modifiers)?;
        let turn = move |desktop: &mut Desktop| {
            let pressed: Vec<_> = modifiers.into_iter().filter(|key| desktop.press_key(*key, true)).collect();
            (done..amount.min(done + NOTCHES_AT_ONCE)).for_each(|_| desktop.turn_wheel(x, y));
            pressed.into_iter().rev().for_each(|key| _ = desktop.press_key(key, false));
        };
        input.send(turn).await?;
    }
    context.session.last_scroll.set(Some(tokio::time::Instant::now()));
    input.finish().await.map(|()| answer(context, &format!("scrolled {} {amount} over", json_name(direction)), &aim))
}

pub async fn drag(context: &Context<'_>, args: &Drag) -> Result<Answer> {
    let (button, modifiers) = (args.button.unwrap_or_default(), parse_modifiers(&args.modifiers)?);
    let destination = args.destination();
    let to_spot = Spot::of(&destination)?;
    // Judged before anything is pressed: letting go over a menu item chooses it.
    let mut to = aim::aim(context, &to_spot, false).await?;
    let names = to.pressed_names();
    let deed = Deed {
        description: format!("drag to {}", to.describe()),
        presses: names.iter().map(String::as_str).collect(),
        window: to.window.as_ref(),
    };
    let drop_input = Input::begin(context, gate::permit(context, deed).await?, to.window.as_ref()).await?;

    let press = move |down: bool, modifiers: Vec<_>| {
        move |desktop: &mut Desktop| {
            modifiers.iter().filter(|_| down).for_each(|key| _ = desktop.press_key(*key, true));
            desktop.press_button(button, down);
            modifiers.iter().filter(|_| !down).for_each(|key| _ = desktop.press_key(*key, false));
        }
    };
    let gesture = Gesture { verb: "drag", button: Some(button), modifiers: Vec::new() };
    let (from, input) =
        pointer::arrive(context, &Spot::of(&args.place)?, &gesture, press(true, modifiers.clone())).await?;
    let release = press(false, modifiers);
    let _in_any_case = on_drop(|| context.session.compositor.send(release.clone()));
    if let (Some(known), Some(_)) = (&to.element, to.room) {
        // Reaching the start may have scrolled the destination.
        let now = crate::action::target::again(context, known).await?;
        to.point = now.and_then(|node| node.visible).map_or(to.point, |area| area.centre());
    }
    // Apps begin a drag only after some travel, and a drop target accepts only after it has seen a motion.
    let travel = to.point.minus(from.point);
    let along = |step: i32| from.point.plus(Point::new(travel.x * step / DRAG_STEPS, travel.y * step / DRAG_STEPS));
    for (index, point) in (1..=DRAG_STEPS).map(along).chain([to.point]).enumerate() {
        input.receipt().await?;
        drop_input.receipt().await?;
        if [2, DRAG_STEPS as usize].contains(&index) {
            input.finish().await?;
        }
        input.send(move |desktop| desktop.move_pointer(point)).await?;
    }
    drop_input.finish().await?;
    input.send(release.clone()).await?;
    input.receipt().await?;
    drop_input.finish().await?;
    let mut answer = answer(context, "dragged", &from);
    answer.text += &format!(" to {}", to.point);
    answer.set("to", to.point);
    Ok(answer)
}
