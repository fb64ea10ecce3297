//! Setting the clipboard, and pasting without it.

use aquarium_elements::Found;
use aquarium_protocols::{
    Result,
    seat::{PLAIN_TEXT, Selection},
    tools::input::Button,
};

use super::{Actor, Spot, pointer};
use crate::{Delivered, input::Act};

/// No text clears the selection. Returns the types that it then offers, since an app may have replaced it at once.
pub async fn set(
    actor: &Actor<'_>,
    selection: Selection,
    mime: Option<&str>,
    text: Option<&str>,
) -> Result<(Vec<String>, Delivered)> {
    let (verb, types) = match (text, mime) {
        (None, _) => ("clear", Vec::new()),
        (_, Some(mime)) if !PLAIN_TEXT.contains(&mime) => ("set", vec![mime.into()]),
        _ => ("set", PLAIN_TEXT.map(String::from).into()),
    };
    let act = Act::SetClipboard(selection, types.clone(), text.unwrap_or_default().into());
    let delivered = actor.sender.deliver(&act.main(format!("{verb} the clipboard")), None).await?;
    let offered = actor.desktop().clipboard_types(selection).await?;
    let delivered = delivered.compared(&types, &offered);
    Ok((offered, delivered))
}

/// Pastes with the middle button, which leaves the clipboard alone.
pub(crate) async fn paste_at(actor: &Actor<'_>, node: &Found, mime: Option<&str>, text: &str) -> Result<()> {
    actor.aside(set(actor, Selection::Primary, mime, Some(text))).await?;
    let pasting = actor.aside(pointer::click(actor, &Spot::on(node), Button::Middle, &[], 1)).await;
    actor.aside(set(actor, Selection::Primary, None, None)).await?;
    pasting.map(drop)
}
