//! Reading the session's clipboard.

use aquarium_compositor::{Desktop, SelectionContent};
use aquarium_protocols::{
    Code, Error, Result,
    limits::MAX_CLIPBOARD_BYTES,
    seat::{PLAIN_TEXT, Selection},
    tools::flow::ClipboardContent,
};
use base64::{Engine as _, engine::general_purpose::STANDARD};
use tokio::{
    io::AsyncReadExt,
    net::unix::pipe,
    time::{Instant, timeout_at},
};

use super::Screen;

impl Screen {
    pub(super) async fn read_clipboard(
        &self,
        selection: Selection,
        mime: Option<String>,
        deadline: Instant,
    ) -> Result<ClipboardContent> {
        let fetch = move |desktop: &mut Desktop| {
            let mimes = desktop.selection_types(selection);
            let alternatives = if mime.as_deref().is_none_or(|it| it == "text/plain") { &PLAIN_TEXT[..] } else { &[] };
            let mut wanted = mime.as_deref().into_iter().chain(alternatives.iter().copied());
            let mime =
                wanted.find_map(|wanted| mimes.iter().find(|offered| offered.eq_ignore_ascii_case(wanted)).cloned());
            (mime.clone().and_then(|mime| desktop.read_selection(selection, mime)), mime, mimes)
        };
        let (content, mime, mimes) = self.drive(fetch).await?;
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
