//! The session's clipboard.

use aquarium_compositor::{Desktop, Selection, SelectionContent};
use aquarium_protocols::{
    Code, Delivery, Error, Result,
    answer::Answer,
    limits::MAX_CLIPBOARD_BYTES,
    text::quote_short,
    tools::flow::{Clipboard, ClipboardAction},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Serialize;
use serde_json::json;
use tokio::{
    io::AsyncReadExt,
    net::unix::pipe,
    time::{Instant, timeout_at},
};

use crate::{
    action::Input,
    dispatch::Context,
    policy::gate::{self, Deed},
    session::Session,
};

/// Best first. The last three are what X11 apps ask for.
const PLAIN_TEXT: &[&str] = &["text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "TEXT", "STRING"];

#[derive(Default, Serialize)]
pub struct Content {
    pub text: Option<String>,
    /// In place of `text`, for what is not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    base64: Option<String>,
    mime: Option<String>,
    mimes: Vec<String>,
}

pub fn offer(desktop: &mut Desktop, selection: Selection, mime: Option<String>, text: String) {
    let types = mime
        .filter(|mime| !PLAIN_TEXT.contains(&mime.as_str()))
        .map_or_else(|| PLAIN_TEXT.iter().map(|it| (*it).into()).collect(), |mime| vec![mime]);
    desktop.set_selection(selection, types, text.into_bytes().into());
}

pub async fn read(session: &Session, selection: Selection, mime: Option<String>, deadline: Instant) -> Result<Content> {
    let fetch = move |desktop: &mut Desktop| {
        let mimes = desktop.selection_types(selection);
        let wanted = mime
            .as_deref()
            .into_iter()
            .chain(PLAIN_TEXT.iter().copied().filter(|_| mime.as_deref().is_none_or(|it| it == "text/plain")));
        let mime = wanted
            .into_iter()
            .find_map(|wanted| mimes.iter().find(|offered| offered.eq_ignore_ascii_case(wanted)).cloned());
        (mime.clone().and_then(|mime| desktop.read_selection(selection, mime)), mime, mimes)
    };
    let bytes = |bytes: &[u8], mime, mimes| match str::from_utf8(bytes) {
        Ok(text) => Content { text: Some(text.into()), base64: None, mime, mimes },
        Err(_) => Content { text: None, base64: Some(STANDARD.encode(bytes)), mime, mimes },
    };
    match session.desktop(fetch).await? {
        (Some(SelectionContent::Bytes(held)), mime, mimes) => Ok(bytes(&held, mime, mimes)),
        (Some(SelectionContent::Pipe(pipe)), mime, mimes) => Ok(bytes(&drain(pipe, deadline).await?, mime, mimes)),
        (None, None, mimes) => Ok(Content { mimes, ..Content::default() }),
        (None, Some(_), _) => Ok(Content::default()),
    }
}

async fn drain(pipe: std::os::fd::OwnedFd, deadline: Instant) -> Result<Vec<u8>> {
    let mut reader = pipe::Receiver::from_owned_fd(pipe).map_err(Error::internal)?.take(MAX_CLIPBOARD_BYTES as u64 + 1);
    let silent = |_| {
        Error::new(
            Code::AppUnresponsive,
            "the app that owns the clipboard does not hand it over",
            "Try again, or set the clipboard.",
        )
    };
    let mut bytes = Vec::new();
    timeout_at(deadline, reader.read_to_end(&mut bytes)).await.map_err(silent)?.map_err(Error::internal)?;
    if bytes.len() > MAX_CLIPBOARD_BYTES {
        return Err(Error::new(
            Code::ActionFailed,
            format!("the clipboard holds more than {MAX_CLIPBOARD_BYTES} bytes"),
            "Copy less.",
        ));
    }
    Ok(bytes)
}

pub async fn run(context: &Context<'_>, args: &Clipboard) -> Result<Answer> {
    let session = context.session;
    let selection = if args.primary { Selection::Primary } else { Selection::Clipboard };
    if args.action() == ClipboardAction::Get {
        let content = read(session, selection, args.mime.clone(), context.deadline()).await?;
        let offered = content.mimes.iter().map(|mime| quote_short(mime, 60)).collect::<Vec<_>>().join(", ");
        let text = match (&content.text, &content.base64) {
            (Some(text), _) if !text.is_empty() => text.clone(),
            (_, Some(_)) => "(that is not text; the JSON answer has it as base64)".into(),
            (None, _) if !offered.is_empty() => format!("(nothing of that type; give mime as one of {offered})"),
            _ => "(the clipboard is empty)".into(),
        };
        return Ok(Answer::new(content, text));
    }
    let (mime, text) = (args.mime.clone(), args.text.clone());
    let verb = if text.is_some() { "set" } else { "clear" };
    let deed = Deed { description: format!("{verb} the clipboard"), presses: Vec::new(), window: None };
    let input = Input::begin(context, gate::permit(context, deed).await?, None).await?;
    input
        .send(move |desktop| match text {
            Some(text) => offer(desktop, selection, mime, text),
            None => desktop.set_selection(selection, Vec::new(), [].into()),
        })
        .await?;
    input.finish().await?;
    context.delivery.set(Delivery::DeliveredVerified);
    let mimes = session.desktop(move |desktop| desktop.selection_types(selection)).await?;
    Ok(Answer::new(
        json!({"mimes": mimes}),
        if mimes.is_empty() { "the clipboard is empty" } else { "the clipboard is set" },
    ))
}
