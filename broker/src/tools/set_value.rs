//! Setting a field, and reading it back. Real input is preferred: toolkits can only pretend otherwise.

use std::time::Duration;

use aquarium_protocols::{
    Code, Delivery, Error, Result, answer::Answer, element::State, role::Role, text::quote_short,
    tools::element::SetValue,
};
use tokio::time::Instant;

use super::{choose, element_answer, find::own_text};
use crate::{
    a11y::{self, Found, Toolkit, number_text},
    action::{
        Input, Watch,
        aim::{self, Spot, not_actionable},
        focus,
        keyboard::Typist,
        pointer::{self, Gesture},
        target::{Wanted, again},
    },
    dispatch::Context,
    policy::gate::{self, Deed},
};

/// How long a settled app's tree may lag behind it.
const READ_BACK: Duration = Duration::from_millis(1200);
const MAX_ARROW_PRESSES: f64 = 2000.0;

pub async fn set(context: &Context<'_>, args: &SetValue) -> Result<Answer> {
    let node = aim::unobstructed(context, &Wanted::new(&args.target, args.window.as_deref())?).await?;
    let value = args.value.as_str();
    if args.secret && node.is_editable() {
        focus::keep_secret(context, Some(&node)).await?;
    }
    if node.is(State::Password) {
        context.traced.keep_secret(context, node.window());
    }
    let after = match node.role {
        Role::Slider | Role::SpinButton => set_number(context, node, value).await?,
        Role::Combobox | Role::List | Role::Listbox | Role::TabList => choose::option(context, node, value).await?,
        Role::Cell if node.actions.iter().all(|action| action != "toggle") => set_cell(context, node, value).await?,
        _ if node.is(State::Readonly) => {
            return Err(not_actionable(&node, "is read-only", "Set a field that can be edited."));
        }
        _ if node.is_editable() => set_text(context, node, value).await?,
        role if role.is_checkable() || role == Role::Cell || node.is_toggle() => {
            set_checked(context, node, parse_switch(value)?).await?
        }
        _ => {
            let hint = "Name a textbox, checkbox, slider or combobox; or click it.";
            return Err(Error::new(Code::ActionNotSupported, format!("{} has no value to set", node.label()), hint));
        }
    };
    Ok(element_answer(context, "set", &after))
}

fn parse_switch(value: &str) -> Result<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Ok(true),
        "false" | "off" | "no" | "0" | "unchecked" => Ok(false),
        _ => {
            Err(Error::invalid(format!("{} is neither true nor false", quote_short(value, 40)), "Give true or false."))
        }
    }
}

/// Waits for the element to read as asked. `Err` has it as it stands instead.
pub(super) async fn read_back(
    context: &Context<'_>,
    node: Found,
    is_set: impl AsyncFn(&Found) -> Result<bool>,
) -> Result<Result<Found, Found>> {
    let (mut watch, patience) = (Watch::new(context), Instant::now() + READ_BACK);
    loop {
        let Some(now) = again(context, &node).await? else {
            let message = format!("{} went away before it could be read back", node.label());
            return Err(Error::new(Code::ActionFailed, message, "Take a snapshot to see what came of it."));
        };
        if is_set(&now).await? {
            context.delivery.set(Delivery::DeliveredVerified);
            return Ok(Ok(now));
        }
        if !watch.next_while_lagging(patience, node.window()).await {
            return Ok(Err(now));
        }
    }
}

pub(super) fn did_not_take(context: &Context<'_>, node: &Found) -> Error {
    let element = context.session.a11y.refs.show(node);
    Error::new(
        Code::ActionFailed,
        format!("the app did not take that: it is now {element}"),
        "The app may limit or reformat it; look at the window.",
    )
    .with("element", element)
}

pub(super) async fn set_checked(context: &Context<'_>, node: Found, on: bool) -> Result<Found> {
    if !on && node.is_on() && matches!(node.role, Role::Radio | Role::MenuItemRadio) {
        return Err(Error::invalid("a radio button cannot be turned off", "Set another of its group to true."));
    }
    // From "mixed" it can take two clicks.
    let mut node = node;
    for _ in 0..1 + usize::from(node.is(State::Mixed)) {
        if node.is_on() != on || node.is(State::Mixed) {
            pointer::click(context, &Spot::Element(Wanted::Again(node.clone())), &Gesture::click(), 1).await?;
        }
        match read_back(context, node, async |now| Ok(now.is_on() == on && !now.is(State::Mixed))).await? {
            Ok(now) => return Ok(now),
            Err(now) => node = now,
        }
    }
    Err(did_not_take(context, &node))
}

async fn begin<'a>(context: &'a Context<'a>, node: &Found) -> Result<Input<'a>> {
    let deed = Deed { description: format!("set {}", node.label()), presses: Vec::new(), window: Some(node.window()) };
    context.session.feed.highlight(None, node.visible);
    Input::begin(context, gate::permit(context, deed).await?, Some(node.window())).await
}

async fn retype(context: &Context<'_>, node: Found, text: &str) -> Result<Found> {
    let (node, _) = focus::focus(context, &Wanted::Again(node)).await?;
    let mut typist = Typist::new(context, format!("set {}", node.label()));
    typist.press_named(if text.is_empty() { "ctrl+a BackSpace" } else { "ctrl+a" }).await?;
    typist.type_text(text).await?;
    typist.finish().await.map(|()| node)
}

pub(super) async fn set_text(context: &Context<'_>, node: Found, text: &str) -> Result<Found> {
    let text = text.replace("\r\n", "\n");
    if text.contains(['\n', '\r']) && !node.is_multi_line() && node.tree.toolkit() != Toolkit::Gtk4 {
        return Err(Error::invalid(
            format!("{} holds one line, and the value has several", node.label()),
            "To press Enter after it, use agent_key.",
        ));
    }
    let is_set = async |now: &Found| match now.is(State::Password) {
        true => {
            let length = a11y::ask(context, now.window(), now.object.text_length()).await?;
            Ok([text.chars().count(), text.encode_utf16().count()].map(Some).contains(&length))
        }
        false => Ok(own_text(context, now).await? == text),
    };
    // Typed, a tab would leave the field, and a newline may send it or be indented.
    if text.contains(['\n', '\r', '\t']) && !node.tree.toolkit().is_browser() {
        begin(context, &node).await?.request(node.object.set_text(&text)).await?;
        return read_back(context, node, is_set).await?.map_err(|now| did_not_take(context, &now));
    }
    if text.contains('\t') {
        return Err(Error::invalid("a tab cannot be typed into a page's field", "Set the clipboard and paste it."));
    }
    let node = retype(context, node, &text).await?;
    read_back(context, node, is_set).await?.map_err(|now| did_not_take(context, &now))
}

async fn set_cell(context: &Context<'_>, node: Found, text: &str) -> Result<Found> {
    if node.tree.toolkit() != Toolkit::LibreOffice {
        let hint = "Double-click it, then use agent_type with submit.";
        return Err(Error::new(Code::ActionNotSupported, format!("{} cannot be set directly", node.label()), hint));
    }
    if text.contains(['\n', '\r', '\t']) {
        return Err(Error::invalid(
            "a tab or a newline would leave the cell",
            "Set one cell at a time, or use agent_type.",
        ));
    }
    let (node, _) = focus::focus(context, &Wanted::Again(node)).await?;
    let mut typist = Typist::new(context, format!("set {}", node.label()));
    typist.type_text(text).await?;
    // Delete also drops what autocompletion has added.
    typist.press_named(if text.is_empty() { "Delete" } else { "Delete Enter" }).await?;
    typist.finish().await?;
    let is_set = async |now: &Found| {
        let shown = now.value.as_deref().unwrap_or_default();
        let is_same_number = shown.parse::<f64>().is_ok_and(|number| text.parse() == Ok(number));
        Ok(shown == text || is_same_number || (text.starts_with('=') && !shown.is_empty()))
    };
    read_back(context, node, is_set).await?.map_err(|now| did_not_take(context, &now))
}

async fn set_number(context: &Context<'_>, node: Found, value: &str) -> Result<Found> {
    let not_a_number =
        || Error::invalid(format!("{} is not a number", quote_short(value, 40)), "Give one such as 42 or 0.5.");
    let number = value.trim().parse::<f64>().ok().filter(|number| number.is_finite()).ok_or_else(not_a_number)?;
    let current = async || a11y::ask(context, node.window(), node.object.number()).await;
    let range = a11y::ask(context, node.window(), node.object.range()).await?.filter(|(low, high)| low < high);
    if let Some((low, high)) = range.filter(|(low, high)| !(*low..=*high).contains(&number)) {
        let hint = format!("Give {} to {}.", number_text(low), number_text(high));
        return Err(Error::invalid(format!("{value} is out of range for {}", node.label()), hint));
    }
    let is_near = |now: f64| (now - number).abs() <= 1e-6 * number.abs().max(1.0);
    let is_set = async |now: &Found| Ok(now.value.as_ref().and_then(|value| value.parse().ok()).is_some_and(is_near));
    match (node.tree.toolkit(), node.role) {
        (toolkit, Role::SpinButton) if toolkit.is_browser() => drop(retype(context, node.clone(), value.trim()).await?),
        // Firefox moves the slider on request, and does not tell the page.
        (Toolkit::Firefox, _) => {
            focus::focus(context, &Wanted::Again(node.clone())).await?;
            let mut typist = Typist::new(context, format!("set {}", node.label()));
            let start = current().await?.unwrap_or(number);
            let arrow = if number > start { "Right " } else { "Left " };
            if !is_near(start) {
                typist.press_named(arrow).await?;
                let moved = read_back(context, node.clone(), async |_| Ok(current().await? != Some(start))).await?;
                let step = (current().await?.unwrap_or(start) - start).abs();
                let presses = if moved.is_ok() {
                    ((number - start).abs() / step).round().min(MAX_ARROW_PRESSES) as usize
                } else {
                    0
                };
                if presses > 1 {
                    typist.press_named(&arrow.repeat(presses - 1)).await?;
                }
                typist.finish().await?;
            }
        }
        _ => begin(context, &node).await?.request(node.object.set_number(number)).await?,
    }
    read_back(context, node.clone(), is_set).await?.map_err(|now| did_not_take(context, &now))
}
