//! Type, key and hold.

use aquarium_protocols::{
    Result,
    answer::Answer,
    element::State,
    error::json_name,
    keys::{Chord, parse_key, parse_keys},
    role::Role,
    tools::input::{Hold, HoldState, Keys, Type},
};
use serde_json::json;

use crate::{
    action::{
        Input,
        aim::{self, Spot, not_actionable},
        focus,
        keyboard::Typist,
        pointer::{self, Gesture},
        target::{Wanted, again},
        windows,
    },
    dispatch::Context,
    policy::gate::{self, Deed},
    session::holds::Held,
};

pub async fn type_text(context: &Context<'_>, args: &Type) -> Result<Answer> {
    let characters = args.text.chars().count();
    let mut field = None;
    if let Some(target) = &args.target {
        let wanted = Wanted::new(target, args.window.as_deref())?;
        let node = wanted.find(context).await?;
        if node.is(State::Readonly) {
            return Err(not_actionable(&node, "is read-only", "Type into a field that can be edited."));
        }
        let (node, was_moved) = focus::focus(context, &Wanted::Again(node)).await?;
        if was_moved && node.role == Role::Textbox {
            // Gaining the focus selects a field's text, or puts the caret wherever the click fell.
            Typist::new(context, "move the caret")
                .press_named(if node.is_multi_line() { "ctrl+End" } else { "End" })
                .await?;
        }
        field = Some(node);
    } else {
        let window = windows::named_or_focused(context, args.window.as_deref()).await?;
        gate::check_window(&window)?;
        focus::focus_window(context, &window).await?;
    }
    if args.secret {
        focus::keep_secret(context, field.as_ref()).await?;
    }
    let into = field.as_ref().map(|node| format!(" into {}", node.label())).unwrap_or_default();
    let mut typist = Typist::new(context, format!("type{into}"));
    typist.type_text(&args.text).await?;
    if args.submit {
        typist.type_text("\n").await?;
    }
    typist.finish().await?;
    let element = match field {
        Some(node) => Some(context.session.a11y.refs.show(&again(context, &node).await?.unwrap_or(node))),
        None => None,
    };
    let text = format!("typed {characters} characters{into}{}", if args.submit { ", then Enter" } else { "" });
    Ok(Answer::new(json!({"characters": characters, "element": element}), text))
}

/// Plain characters are left out: a password can be spelt key by key.
fn for_the_log(keys: &str, chords: &[Chord]) -> String {
    if chords.iter().any(Chord::is_text) {
        "press keys".into()
    } else {
        format!("press {}", aquarium_protocols::text::prefix(keys, 80))
    }
}

pub async fn press(context: &Context<'_>, args: &Keys) -> Result<Answer> {
    let once = parse_keys(&args.keys)?;
    let chords: Vec<Chord> = once.iter().cycle().take(once.len() * args.count.unwrap_or(1) as usize).cloned().collect();
    let mut typist = Typist::new(context, for_the_log(&args.keys, &once));
    typist.press(&chords).await?;
    typist.finish().await?;
    let times = args.count.filter(|count| *count > 1).map(|count| format!(" {count} times")).unwrap_or_default();
    Ok(Answer::new(json!({"presses": chords.len()}), format!("pressed {}{times}", args.keys.trim())))
}

pub async fn hold(context: &Context<'_>, args: &Hold) -> Result<Answer> {
    let session = context.session;
    let held = match &args.key {
        Some(key) => Held::Key(parse_key(key)?),
        None => Held::Button(args.button.unwrap_or_default()),
    };
    if matches!(held, Held::Key(key) if key.to_char().is_some()) {
        // It is let go of whether or not there is a window to ask.
        let _ = crate::trace::note_keys(context).await;
    }
    let here = session.desktop(|desktop| desktop.pointer_position()).await?;
    if args.state == HoldState::Down {
        // Noted first, so that it is let go of even if the app never answers.
        session.holds.note_down(session, held, &context.caller.front);
    }
    match (held, args.state) {
        (Held::Key(key), HoldState::Down) => {
            let mut typist = Typist::new(context, "hold a key");
            typist.hold(key).await?;
            typist.finish().await?;
        }
        (Held::Button(button), HoldState::Down) => {
            let gesture = Gesture { verb: "press", button: Some(button), modifiers: Vec::new() };
            pointer::arrive(context, &Spot::Point(here), &gesture, move |desktop| held.press(desktop, true))
                .await?
                .1
                .finish()
                .await?;
        }
        (_, HoldState::Up) => {
            // Letting go over a menu item chooses it. Over a button, the press was judged already.
            let aim = aim::at_point(context, here).await?;
            let item = aim.element.as_ref().filter(|it| it.role.is_menu_item() && matches!(held, Held::Button(_)));
            let window = if matches!(held, Held::Key(_)) {
                windows::named_or_focused(context, None).await.ok()
            } else {
                aim.window.clone()
            };
            let description = item.map_or("let go".into(), |item| format!("let go over {}", item.label()));
            let deed = Deed {
                description,
                presses: item.iter().map(|it| it.name.as_str()).collect(),
                window: window.as_ref(),
            };
            let input = Input::begin(context, gate::permit(context, deed).await?, window.as_ref()).await?;
            input.send(move |desktop| held.press(desktop, false)).await?;
            session.holds.note_up(held);
            input.finish().await?;
        }
    }
    let what = args.key.clone().unwrap_or_else(|| format!("the {} button", json_name(args.button)));
    Ok(Answer::new(json!({"state": args.state}), format!("{what} is {}", json_name(args.state))))
}
