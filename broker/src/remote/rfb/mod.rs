//! The RFB protocol (RFC 6143), over any stream, fed by a session's feed.

mod encoding;
pub mod handshake;
mod input;
mod messages;
mod screen;

use std::io;

use aquarium_protocols::{
    Rect,
    feed::{FromViewer, Mode, PersonInput},
};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::mpsc,
    task::spawn_blocking,
};

use self::{
    encoding::{Encoder, PixelFormat},
    input::Hands,
    messages::Message,
    screen::Screen,
};
use super::feed::Feed;

#[derive(Clone, Copy, PartialEq)]
pub enum Shortcuts {
    None,
    /// Ctrl+Alt+O, for a client that has no button for it.
    TakeOver,
}

fn malformed() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

/// Goes on from the handshake, until the client or the session ends.
pub async fn serve(client: impl AsyncRead + AsyncWrite, mut feed: Feed, shortcuts: Shortcuts) -> io::Result<()> {
    let (from_client, to_client) = tokio::io::split(client);
    let (sender, messages) = mpsc::channel(64);
    let reading = async move {
        let mut from_client = BufReader::new(from_client);
        while sender.send(messages::read(&mut from_client).await?).await.is_ok() {}
        Ok(())
    };
    let ended = tokio::select! {
        ended = reading => ended,
        ended = answer(to_client, messages, &mut feed, shortcuts) => ended,
    };
    let _ = feed.send(&FromViewer::Input(PersonInput::ReleaseAll)).await;
    ended
}

/// The session is asked for a frame only while the client waits for one, so a slow client skips frames.
async fn answer(
    mut to_client: impl AsyncWrite + Unpin,
    mut messages: mpsc::Receiver<Message>,
    feed: &mut Feed,
    shortcuts: Shortcuts,
) -> io::Result<()> {
    feed.send(&FromViewer::Next).await?;
    let Some((first, bytes)) = feed.updates.recv().await else { return Ok(()) };
    let (status, mut hands) = (first.status, Hands::default());
    let whole = Rect::new(0, 0, status.width as i32, status.height as i32);
    let mut screen = Screen::new(whole, Encoder::new(PixelFormat::read(&PixelFormat::OWN).ok_or_else(malformed)?));
    screen.apply(whole, &bytes);
    let (size, name) = (
        [status.width, status.height].map(|side| (side as u16).to_be_bytes()),
        format!("Aquarium: {}", status.session),
    );
    to_client
        .write_all(
            &[size.as_flattened(), &PixelFormat::OWN, &(name.len() as u32).to_be_bytes(), name.as_bytes()].concat(),
        )
        .await?;

    let (mut mode, mut wanted, mut has_asked) = (status.mode, None::<Rect>, false);
    loop {
        if let Some(area) = wanted.take_if(|area| screen.has_news_in(*area)) {
            let message;
            (message, screen) = spawn_blocking(move || (screen.update(area), screen)).await?;
            to_client.write_all(&message?).await?;
        }
        if wanted.is_some() && !std::mem::replace(&mut has_asked, true) {
            feed.send(&FromViewer::Next).await?;
        }
        let message = tokio::select! {
            message = messages.recv() => message.ok_or_else(malformed)?,
            update = feed.updates.recv() => {
                let Some((update, bytes)) = update else { return Ok(()) };
                update.patch.into_iter().for_each(|patch| screen.apply(patch, &bytes));
                (mode, has_asked) = (update.status.mode, false);
                continue;
            }
        };
        let mut inputs = Vec::new();
        match message {
            Message::SetPixelFormat(format) => screen.encoder.format = format,
            Message::SetEncodings(offered) => screen.encoder.choose_from(&offered),
            Message::WantsUpdate { is_incremental, area } => {
                if !is_incremental {
                    // What is resent has to be as it is now, and not as it was when the client last asked.
                    feed.send(&FromViewer::Refresh).await?;
                    while let Some((update, bytes)) = feed.updates.recv().await {
                        update.patch.into_iter().for_each(|patch| screen.apply(patch, &bytes));
                        if update.is_refresh {
                            break;
                        }
                    }
                    has_asked = false;
                    screen.resend(area);
                }
                wanted = Some(wanted.map_or(area, |earlier| earlier.union(area)));
            }
            Message::Key { key, down: true }
                if shortcuts == Shortcuts::TakeOver
                    && hands.holds_ctrl_and_alt()
                    && matches!(key.to_char(), Some('o' | 'O')) =>
            {
                mode = if mode == Mode::PersonInControl { Mode::Working } else { Mode::PersonInControl };
                feed.send(&FromViewer::SetMode(mode)).await?;
            }
            Message::Key { key, down } => inputs = hands.key(key, down),
            Message::Pointer { buttons, at } => inputs = hands.pointer(buttons, at),
            Message::Clipboard => {}
        }
        for input in inputs {
            feed.send(&FromViewer::Input(input)).await?;
        }
    }
}
