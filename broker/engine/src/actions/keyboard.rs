//! Pressing keys, typing text, and holding a key or a button down.

use aquarium_elements::{Found, signs};
use aquarium_protocols::{
    Result,
    element::State,
    keys::{Chord, parse_keys},
    role::Role,
};

use super::{Actor, Spot, Typist, control_of, focus, pointer, scroll};
use crate::{
    Delivered, Holds,
    gate::Purpose,
    input::Act,
    not_actionable,
    observe::{Target, read_back},
    ports::{Held, Stroke},
};

/// `description` goes into the audit log.
pub async fn press(actor: &Actor<'_>, chords: &[Chord], description: String) -> Result<Delivered> {
    let mut typist = Typist::new(actor, description, Purpose::Main);
    typist.awaits_commands = true;
    typist.press(chords).await?;
    Ok(typist.finish().await)
}

/// Presses keys as a step of another action.
pub(crate) async fn press_named(
    actor: &Actor<'_>,
    keys: &str,
    description: &str,
    purpose: Purpose,
) -> Result<Delivered> {
    let mut typist = Typist::new(actor, description, purpose);
    typist.press(&parse_keys(keys)?).await?;
    Ok(typist.finish().await)
}

/// Gives a field the focus, with the caret at the end of its text.
pub async fn focus_for_typing(actor: &Actor<'_>, target: &Target<'_>) -> Result<Found> {
    let found = actor.waits().until(async || scroll::resolve(actor, target).await).await?;
    let node = Box::pin(control_of(actor, found)).await?;
    if node.is(State::Readonly) {
        return Err(not_actionable(&node, "is read-only", "Type into a field that can be edited."));
    }
    let (node, was_moved) = focus::give(actor, &node).await?;
    if was_moved && (node.role == Role::Textbox || node.is_from_pixels()) {
        // Gaining the focus selects a field's text, or puts the caret wherever the click fell.
        let end = parse_keys(if node.is_multi_line() { "ctrl+End" } else { "End" })?;
        Typist::new(actor, "move the caret", Purpose::Preparation).press(&end).await?;
    }
    Ok(node)
}

pub async fn type_text(actor: &Actor<'_>, text: &str, field: Option<&Found>, then_enter: bool) -> Result<Delivered> {
    let into = field.map(|node| format!(" into {}", node.label())).unwrap_or_default();
    let mut typist = Typist::new(actor, format!("type{into}"), Purpose::Main);
    if actor.gate.is_declared_irreversible() && (then_enter || text.ends_with('\n')) {
        typist.authorize_submit().await?;
    }
    typist.type_text(text).await?;
    if then_enter {
        typist.type_text("\n").await?;
    }
    Ok(typist.finish().await)
}

/// A field as it is once `text` has been typed into it. Fails if it has taken none of that.
pub async fn after_typing(actor: &Actor<'_>, field: Found, text: &str) -> Result<Found> {
    let Some(now) = actor.finder().reread(&field).await.ok().flatten() else { return Ok(field) };
    if !signs::has_turned_down(&field, &now, text) {
        return Ok(now);
    }
    Ok(read_back(actor, &field, async |now| Ok(!signs::has_turned_down(&field, now, text))).await?.0)
}

/// `front` names the caller, whose holds end when it goes.
pub async fn hold_down(actor: &Actor<'_>, holds: &Holds, held: Held, front: &str) -> Result<Delivered> {
    // It is noted first, so that it is let go of even if the app never answers.
    holds.note_down(held, front);
    match held {
        Held::Key(key) => {
            let mut typist = Typist::new(actor, "hold a key", Purpose::Main);
            typist.hold(key).await?;
            Ok(typist.finish().await)
        }
        Held::Button(button) => {
            let here = Spot::Point(actor.desktop().state().await?.pointer);
            let down = Stroke::Down { button, modifiers: Vec::new() };
            Ok(pointer::stroke_and_finish(actor, &here, "press", down, Purpose::Main).await?.1)
        }
    }
}

pub async fn let_go(actor: &Actor<'_>, holds: &Holds, held: Held) -> Result<Delivered> {
    let delivered = match held {
        Held::Key(key) => {
            // The key comes up whether or not there is a window to tell.
            let window = actor.desktop().named_or_focused(None).await.ok();
            if let (Some(tracer), Some(window), Some(_)) = (actor.tracer, &window, key.to_char()) {
                tracer.before_text(actor, window).await;
            }
            actor.sender.deliver(&Act::ReleaseKey(key, window.as_ref()).main("let go"), window.as_ref()).await?
        }
        Held::Button(button) => {
            let aim = actor.witness().aim_at(actor.desktop().state().await?.pointer).await?;
            actor.sender.deliver(&Act::ReleaseButton(button, &aim).main("let go over"), aim.window.as_ref()).await?
        }
    };
    holds.note_up(held);
    Ok(delivered)
}
