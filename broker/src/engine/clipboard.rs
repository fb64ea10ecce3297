//! The session's clipboard.

use aquarium_compositor::{Desktop, Selection, SelectionContent};
use aquarium_elements::effect::Effect;
use aquarium_protocols::{Code, Error, Result, limits::MAX_CLIPBOARD_BYTES, tools::flow::ClipboardContent};
use base64::{Engine as _, engine::general_purpose::STANDARD};
use tokio::{
    io::AsyncReadExt,
    net::unix::pipe,
    time::{Instant, timeout_at},
};

use super::{Delivered, Driver, Engine, input::Input};
use crate::policy::Purpose;

/// Best first. The last three are what X11 apps ask for.
const PLAIN_TEXT: &[&str] = &["text/plain;charset=utf-8", "UTF8_STRING", "text/plain", "TEXT", "STRING"];

fn types_for(mime: Option<String>) -> Vec<String> {
    match mime {
        Some(mime) if !PLAIN_TEXT.contains(&mime.as_str()) => vec![mime],
        _ => PLAIN_TEXT.iter().map(|mime| (*mime).into()).collect(),
    }
}

/// No text clears the selection.
pub(super) fn offer(desktop: &mut Desktop, selection: Selection, mime: Option<String>, text: Option<String>) {
    match text {
        Some(text) => desktop.set_selection(selection, types_for(mime), text.into_bytes().into()),
        None => desktop.set_selection(selection, Vec::new(), [].into()),
    }
}

impl Engine {
    pub async fn read_clipboard(
        &self,
        selection: Selection,
        mime: Option<String>,
        deadline: Instant,
    ) -> Result<ClipboardContent> {
        let fetch = move |desktop: &mut Desktop| {
            let mimes = desktop.selection_types(selection);
            let alternatives = if mime.as_deref().is_none_or(|it| it == "text/plain") { PLAIN_TEXT } else { &[] };
            let mut wanted = mime.as_deref().into_iter().chain(alternatives.iter().copied());
            let mime =
                wanted.find_map(|wanted| mimes.iter().find(|offered| offered.eq_ignore_ascii_case(wanted)).cloned());
            (mime.clone().and_then(|mime| desktop.read_selection(selection, mime)), mime, mimes)
        };
        let (content, mime, mimes) = self.screen.drive(fetch).await?;
        let bytes = match content {
            Some(SelectionContent::Bytes(held)) => held.to_vec(),
            Some(SelectionContent::Pipe(pipe)) => drain(pipe, deadline).await?,
            None if mime.is_some() => return Ok(ClipboardContent::default()),
            None => return Ok(ClipboardContent { mimes, ..ClipboardContent::default() }),
        };
        Ok(match String::from_utf8(bytes) {
            Ok(text) => ClipboardContent { text: Some(text), base64: None, mime, mimes },
            Err(binary) => {
                ClipboardContent { text: None, base64: Some(STANDARD.encode(binary.as_bytes())), mime, mimes }
            }
        })
    }
}

async fn drain(pipe: std::os::fd::OwnedFd, deadline: Instant) -> Result<Vec<u8>> {
    let mut reader = pipe::Receiver::from_owned_fd(pipe).map_err(Error::internal)?.take(MAX_CLIPBOARD_BYTES as u64 + 1);
    let silent = |_| {
        let message = "the app that owns the clipboard does not hand it over";
        Error::new(Code::AppUnresponsive, message, "Try again, or set the clipboard.")
    };
    let mut bytes = Vec::new();
    timeout_at(deadline, reader.read_to_end(&mut bytes)).await.map_err(silent)?.map_err(Error::internal)?;
    if bytes.len() > MAX_CLIPBOARD_BYTES {
        let message = format!("the clipboard holds more than {MAX_CLIPBOARD_BYTES} bytes");
        return Err(Error::new(Code::ActionFailed, message, "Copy less."));
    }
    Ok(bytes)
}

impl Driver<'_> {
    /// Returns the types that the clipboard then offers. An app may have replaced its content at once.
    pub async fn set_clipboard(
        &self,
        selection: Selection,
        mime: Option<String>,
        text: Option<String>,
    ) -> Result<(Vec<String>, Delivered)> {
        let (verb, expected) = if text.is_some() { ("set", types_for(mime.clone())) } else { ("clear", Vec::new()) };
        let piece = self.piece(format!("{verb} the clipboard"), &Effect::EDITS, Purpose::Main, None);
        self.deliver(&piece, Input::SetClipboard { selection, mime, text }, None).await?;
        let mimes = self.look(move |desktop| desktop.selection_types(selection)).await?;
        let delivered = Delivered::read_back_if(mimes == expected);
        Ok((mimes, delivered))
    }
}
