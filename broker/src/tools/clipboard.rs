//! The session's clipboard.

use aquarium_engine::{actions, time::Stage};
use aquarium_protocols::{
    Result,
    seat::Selection,
    text::quote_short,
    tools::flow::{Clipboard, ClipboardAction, ClipboardContent},
};

use super::{Context, Done};

pub async fn run(context: &Context<'_>, args: &Clipboard) -> Result<Done<ClipboardContent>> {
    let actor = context.actor;
    let selection = if args.primary { Selection::Primary } else { Selection::Clipboard };
    if args.action() != ClipboardAction::Get {
        let (mimes, delivered) =
            actions::clipboard::set(actor, selection, args.mime.as_deref(), args.text.as_deref()).await?;
        let text = if mimes.is_empty() { "the clipboard is empty" } else { "the clipboard is set" };
        return Ok(Done::new(ClipboardContent { mimes, ..ClipboardContent::default() }, text).delivered(delivered));
    }
    let content = actor.desktop().clipboard(selection, args.mime.clone(), Stage::Deadline).await?;
    let offered = content.mimes.iter().map(|mime| quote_short(mime, 60)).collect::<Vec<_>>().join(", ");
    let text = match (&content.text, &content.base64) {
        (Some(text), _) if !text.is_empty() => text.clone(),
        (_, Some(_)) => "(that is not text; the JSON answer has it as base64)".into(),
        (None, _) if !offered.is_empty() => format!("(nothing of that type; give mime as one of {offered})"),
        _ => "(the clipboard is empty)".into(),
    };
    Ok(Done::new(content, text))
}
