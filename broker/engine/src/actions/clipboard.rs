//! Setting the clipboard.

use aquarium_protocols::{
    Result,
    seat::{PLAIN_TEXT, Selection},
};

use super::Actor;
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
