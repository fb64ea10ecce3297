//! Type, key and hold.

use aquarium_elements::{Found, Reach};
use aquarium_engine::{actions, observe::Target, ports::Held, widgets};
use aquarium_protocols::{
    Result,
    error::json_name,
    keys::{Chord, parse_key, parse_keys},
    role::Role,
    text::prefix,
    tools::input::{Hold, HoldState, Holding, Keys, Pressed, Type, Typed},
};

use super::{Context, Done};
use crate::base::secrets::MIN_SEARCHED_CHARS;

pub async fn type_text(context: &Context<'_>, args: &Type) -> Result<Done<Typed>> {
    let actor = context.actor;
    let field = match &args.target {
        Some(target) => {
            Some(actions::keyboard::focus_for_typing(actor, &Target::parse(target, args.window.as_deref())?).await?)
        }
        None => {
            actions::window::focus(actor, &actor.desktop().allowed_window(args.window.as_deref()).await?).await?;
            None
        }
    };
    let focused = match &field {
        Some(field) => Some(field.clone()),
        None => {
            let window = actor.desktop().named_or_focused(None).await?;
            actor.pages().sync_front().await?;
            actor.trees().ready(&window, Reach::InView).await?.and_then(|it| it.focused())
        }
    };
    if args.secret {
        // A terminal holds much else, so there the text is only masked, if it is long enough for that.
        let is_masked =
            |it: &Found| it.role == Role::Terminal && args.text.trim().chars().count() >= MIN_SEARCHED_CHARS;
        if let Some(focused) = focused.as_ref().filter(|it| !it.is_from_pixels() && !is_masked(it)) {
            actor.keep_secret(focused);
        }
    }
    let delivered = match args.literal {
        true if args.submit => {
            widgets::type_literally(actor, &args.text, field.as_ref()).await?;
            actions::keyboard::type_text(actor, "", field.as_ref(), true).await?
        }
        true => widgets::type_literally(actor, &args.text, field.as_ref()).await?,
        false => actions::keyboard::type_text(actor, &args.text, field.as_ref(), args.submit).await?,
    };
    // With no target, the answer says what had the focus.
    let field = focused;
    let into = field.as_ref().map(|node| format!(" into {}", node.label())).unwrap_or_default();
    let element = match field {
        // Enter may well empty the field.
        Some(node) if args.submit => Some(actor.finder().reread(&node).await.ok().flatten().unwrap_or(node)),
        Some(node) => Some(actions::keyboard::after_typing(actor, node, &args.text).await?),
        None => None,
    };
    let element = element.map(|node| actor.refs().show(&node));
    let characters = args.text.chars().count();
    let text = format!("typed {characters} characters{into}{}", if args.submit { ", then Enter" } else { "" });
    Ok(Done::new(Typed { characters, element }, text).delivered(delivered))
}

pub async fn press(context: &Context<'_>, args: &Keys) -> Result<Done<Pressed>> {
    let (once, count) = (parse_keys(&args.keys)?, args.count.unwrap_or(1) as usize);
    let chords: Vec<Chord> = once.iter().cycle().take(once.len() * count).cloned().collect();
    // The log leaves plain characters out: a password can be spelt key by key.
    let description =
        if once.iter().any(Chord::is_text) { "press keys".into() } else { format!("press {}", prefix(&args.keys, 80)) };
    let delivered = actions::keyboard::press(context.actor, &chords, description).await?;
    let times = if count > 1 { format!(" {count} times") } else { String::new() };
    Ok(Done::new(Pressed { presses: chords.len() }, format!("pressed {}{times}", args.keys.trim()))
        .delivered(delivered))
}

pub async fn hold(context: &Context<'_>, args: &Hold) -> Result<Done<Holding>> {
    let (held, name) = match &args.key {
        Some(key) => (Held::Key(parse_key(key)?), key.clone()),
        None => (Held::Button(args.button.unwrap_or_default()), format!("the {} button", json_name(args.button))),
    };
    let delivered = match args.state {
        HoldState::Down => {
            actions::keyboard::hold_down(context.actor, &context.session.holds, held, &context.caller.front).await?
        }
        HoldState::Up => actions::keyboard::let_go(context.actor, &context.session.holds, held).await?,
    };
    Ok(Done::new(Holding { state: args.state }, format!("{name} is {}", json_name(args.state))).delivered(delivered))
}
