//! Click, hover, scroll and drag.

use aquarium_engine::{
    Delivered, actions,
    actions::{Spot, drag::Route},
    observe::{Aim, Target},
    widgets,
};
use aquarium_protocols::{
    Error, Point, Result,
    error::json_name,
    keys::parse_modifiers,
    tools::input::{Click, Direction, Drag, Dragged, Hover, Place, Pointed, Scroll},
};

use super::{Context, Done};

/// One notch of the wheel.
const NOTCH: i32 = 120;

pub(super) async fn spot_of<'a>(context: &Context<'_>, place: &'a Place) -> Result<Spot<'a>> {
    if let Some(target) = &place.target {
        return Target::parse(target, place.window.as_deref()).map(Spot::Element);
    }
    let (x, y) =
        place.x.zip(place.y).ok_or_else(|| Error::invalid("no place was given", "Give a target, or x and y."))?;
    let shot = context.session.screenshots.borrow().shot(place.image.as_deref(), context.session.spec.screen())?;
    let point = shot.to_screen(x, y)?;
    let Some((id, corner)) = shot.window else { return Ok(Spot::Point(point)) };
    // The window may have moved since its picture was taken.
    let window = context.actor.desktop().named_or_focused(Some(&id.to_string())).await?;
    Ok(Spot::InWindow(id, point.plus(window.bounds.origin().minus(corner))))
}

fn pointed(context: &Context<'_>, verb: &str, aim: Aim) -> (Pointed, String) {
    let node = aim.element.filter(|node| node.parent.is_some() || aim.is_named);
    let element = node.as_ref().map(|node| context.session.engine.refs.show(node));
    let text = match (node.zip(element.as_ref()), &aim.window) {
        (Some((node, element)), _) => format!("{verb} {} {} at {}", element.reference, node.label(), aim.point),
        (None, Some(window)) => format!("{verb} at {} in {}", aim.point, window.label()),
        (None, None) => format!("{verb} at {}, where there is no window", aim.point),
    };
    (Pointed { point: aim.point, element, window: aim.window }, text)
}

fn done(context: &Context<'_>, verb: &str, (aim, delivered): (Aim, Delivered)) -> Done<Pointed> {
    let (data, text) = pointed(context, verb, aim);
    Done::new(data, text).delivered(delivered)
}

pub async fn click(context: &Context<'_>, args: &Click) -> Result<Done<Pointed>> {
    let (spot, modifiers) = (spot_of(context, &args.place).await?, parse_modifiers(&args.modifiers)?);
    if let Spot::Element(target) = &spot
        && let Some(cells) = widgets::range_of(context.actor, target).await?
    {
        let (node, delivered) =
            widgets::select_range(context.actor, &cells, args.button.unwrap_or_default(), &modifiers).await?;
        let (point, window) = (node.visible.unwrap_or(node.window().bounds).centre(), Some(node.window().clone()));
        let data = Pointed { point, element: Some(context.actor.refs().show(&node)), window };
        return Ok(Done::new(data, format!("clicked the range {}", cells.1)).delivered(delivered));
    }
    let clicked = actions::pointer::click(
        context.actor,
        &spot,
        args.button.unwrap_or_default(),
        &modifiers,
        args.count.unwrap_or(1) as u32,
    );
    Ok(done(context, "clicked", clicked.await?))
}

pub async fn hover(context: &Context<'_>, args: &Hover) -> Result<Done<Pointed>> {
    Ok(done(
        context,
        "hovering over",
        actions::pointer::hover(context.actor, &spot_of(context, &args.place).await?).await?,
    ))
}

pub async fn scroll(context: &Context<'_>, args: &Scroll) -> Result<Done<Pointed>> {
    let spot = if args.place.is_given() {
        spot_of(context, &args.place).await?
    } else {
        let window = context.actor.desktop().named_or_focused(args.place.window.as_deref()).await?;
        if !window.focused {
            actions::window::raise(context.actor, &window).await?;
        }
        Spot::Point(window.popups.last().map_or(window.bounds, |popup| popup.bounds).centre())
    };
    let (direction, amount) = (args.direction.unwrap_or_default(), args.amount.unwrap_or(3));
    let notch = match direction {
        Direction::Up => Point::new(0, -NOTCH),
        Direction::Down => Point::new(0, NOTCH),
        Direction::Left => Point::new(-NOTCH, 0),
        Direction::Right => Point::new(NOTCH, 0),
    };
    let (modifiers, is_exact) = (&parse_modifiers(&args.modifiers)?, args.place.x.is_some());
    let turn = actions::scroll::Turn { notch, count: amount as u32, modifiers, is_exact };
    let scrolled = actions::scroll::turn(context.actor, &spot, turn).await?;
    Ok(done(context, &format!("scrolled {} {amount} over", json_name(direction)), scrolled))
}

pub async fn drag(context: &Context<'_>, args: &Drag) -> Result<Done<Dragged>> {
    let (destination, modifiers) = (args.destination(), parse_modifiers(&args.modifiers)?);
    let (start, end) = (spot_of(context, &args.place).await?, spot_of(context, &destination).await?);
    let mut path = Vec::new();
    for [x, y] in args.path.as_chunks().0 {
        let place = Place { x: Some(*x), y: Some(*y), image: args.place.image.clone(), ..Place::default() };
        if let Spot::Point(point) | Spot::InWindow(_, point) = spot_of(context, &place).await? {
            path.push(point);
        }
    }
    let route = Route { start, path, end, side: args.position };
    let (from, to, delivered) =
        actions::drag::drag(context.actor, &route, args.button.unwrap_or_default(), &modifiers).await?;
    let (from, text) = pointed(context, "dragged", from);
    let (to, onto) = pointed(context, "and dropped it on", to);
    let text = if to.element.is_some() { format!("{text} {onto}") } else { format!("{text} to {}", to.point) };
    Ok(Done::new(Dragged { from, to: to.point, to_element: to.element }, text).delivered(delivered))
}
