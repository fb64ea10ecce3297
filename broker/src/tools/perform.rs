//! Accessibility actions.

use std::time::Duration;

use aquarium_protocols::{
    Code, Delivery, Error, Result, answer::Answer, element::State, role::Role, text::quote_short,
    tools::element::Perform,
};

use super::{
    element_answer,
    set_value::{did_not_take, read_back, set_checked},
};
use crate::{
    a11y::{self, Found},
    action::{
        Input,
        aim::{self, Spot, not_actionable},
        focus, keyboard,
        pointer::{self, Gesture},
        reveal,
        target::{Wanted, again},
    },
    dispatch::Context,
    policy::gate::{self, Deed},
};

/// What toolkits call the action that a click would set off.
const PRESSES: &[&str] = &["click", "press", "activate", "jump", "open"];
const EXPANDS: &[&str] = &["expand or contract", "expand", "collapse", "toggle"];
/// Qt does not reply until a dialog that the action has opened is closed.
const REPLY_PATIENCE: Duration = Duration::from_millis(300);

pub async fn perform(context: &Context<'_>, args: &Perform) -> Result<Answer> {
    let (wanted, action) = (Wanted::new(&args.target, args.window.as_deref())?, args.action());
    let after = match action.as_str() {
        "focus" => {
            let (node, _) = focus::focus(context, &wanted).await?;
            context.delivery.set(Delivery::DeliveredVerified);
            again(context, &node).await?.unwrap_or(node)
        }
        "scroll_to" => {
            let node = reveal(context, wanted.find(context).await?).await?;
            if node.visible.is_none() {
                return Err(not_actionable(
                    &node,
                    "could not be scrolled into view",
                    "Open the menu, tab or panel that it is in.",
                ));
            }
            node
        }
        "expand" | "collapse" => {
            expand(context, aim::unobstructed(context, &wanted).await?, action == "expand").await?
        }
        "toggle" => toggle(context, aim::unobstructed(context, &wanted).await?).await?,
        _ => {
            let node = aim::unobstructed(context, &wanted).await?;
            let names: &[&str] = if PRESSES.contains(&action.as_str()) { PRESSES } else { &[] };
            if !declared(context, &node, &[&[action.as_str()], names].concat()).await? {
                return Err(not_offered(&node, &action));
            }
            again(context, &node).await?.unwrap_or(node)
        }
    };
    Ok(element_answer(context, &format!("did {action} on"), &after))
}

fn not_offered(node: &Found, action: &str) -> Error {
    let offered = ["focus", "scroll_to"]
        .into_iter()
        .chain(node.actions.iter().map(String::as_str))
        .collect::<Vec<_>>()
        .join(", ");
    Error::new(
        Code::ActionNotSupported,
        format!("{} has no action {}", node.label(), quote_short(action, 40)),
        format!("It has: {offered}."),
    )
}

/// Does the first of `names` that the element declares, and says whether there was one.
async fn declared(context: &Context<'_>, node: &Found, names: &[&str]) -> Result<bool> {
    let window = node.window();
    let actions = a11y::ask(context, window, node.object.actions()).await?;
    let Some(index) = names.iter().find_map(|name| actions.iter().position(|action| action == name)) else {
        return Ok(false);
    };
    // Activating a field presses the default button, and an action may itself be called "delete".
    let by_default = node.tree.all().find(|it| it.is_default()).filter(|_| node.role == Role::Textbox);
    let pressed = std::iter::once(node.clone()).chain(node.ancestors()).filter(aim::is_pressable).chain(by_default);
    let is_plain = !node.role.is_control();
    let names: Vec<String> = pressed
        .chain(is_plain.then(|| node.clone()))
        .map(|it| it.name.clone())
        .chain([actions[index].clone()])
        .collect();
    let deed = Deed {
        description: format!("{} {}", actions[index], node.label()),
        presses: names.iter().map(String::as_str).collect(),
        window: Some(window),
    };
    let permit = gate::permit(context, deed).await?;
    if permit.took_asking && again(context, node).await?.is_none_or(|now| now.name != node.name) {
        return Err(not_actionable(node, "changed while the person was asked", "Look again."));
    }
    let input = Input::begin(context, permit, Some(window)).await?;
    context.session.feed.highlight(None, node.visible);
    if input.request(tokio::time::timeout(REPLY_PATIENCE, node.object.do_action(index))).await? == Ok(false) {
        return Err(Error::new(
            Code::ActionFailed,
            format!("the app refused {} on {}", actions[index], node.label()),
            "Click it instead.",
        ));
    }
    Ok(true)
}

async fn toggle(context: &Context<'_>, node: Found) -> Result<Found> {
    let on = !node.is_on();
    if node.is(State::Expanded) || node.is(State::Collapsed) {
        let open = node.is(State::Collapsed);
        return expand(context, node, open).await;
    }
    if !node.role.is_checkable() && !node.is_toggle() && !node.actions.iter().any(|action| action == "toggle") {
        return Err(not_offered(&node, "toggle"));
    }
    if !declared(context, &node, &[&["toggle", "check", "uncheck"], PRESSES].concat()).await? {
        return set_checked(context, node, on).await;
    }
    read_back(context, node, async |now| Ok(now.is_on() == on)).await?.map_err(|now| did_not_take(context, &now))
}

async fn expand(context: &Context<'_>, node: Found, open: bool) -> Result<Found> {
    let has_list = node.opens_menu || node.role == Role::Combobox;
    if !(has_list || node.is(State::Expanded) || node.is(State::Collapsed)) {
        return Err(not_offered(&node, if open { "expand" } else { "collapse" }));
    }
    if node.is_open() != open {
        if has_list && !open {
            let mut typist = keyboard::Typist::new(context, format!("collapse {}", node.label()));
            typist.press_named("Escape").await?;
            typist.finish().await?;
        } else if has_list || !declared(context, &node, &[EXPANDS, PRESSES].concat()).await? {
            pointer::click(context, &Spot::Element(Wanted::Again(node.clone())), &Gesture::click(), 1).await?;
        }
    }
    let is_as_asked = async |now: &Found| {
        Ok((now.is_open() || (has_list && now.popup.is_none() && !now.window().popups.is_empty())) == open)
    };
    read_back(context, node, is_as_asked).await?.map_err(|now| did_not_take(context, &now))
}
