//! The RFB protocol (RFC 6143), over any stream, fed by a session's feed.

mod encoding;
pub mod handshake;
mod input;
mod messages;
mod screen;

use std::io;

use aquarium_protocols::{
    Rect,
    feed::{FromViewer, Update},
};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufReader},
    sync::mpsc,
    task::spawn_blocking,
};

use self::{
    encoding::{Encoder, PixelFormat},
    input::{Hands, Stroke},
    messages::{Message, Wish},
    screen::Screen,
};
use super::feed::{Feed, Sender};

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
pub async fn serve(client: impl AsyncRead + AsyncWrite, feed: Feed, shortcuts: Shortcuts) -> io::Result<()> {
    let ((from_client, to_client), (sender, options)) = (tokio::io::split(client), mpsc::channel(64));
    let Feed { updates, to_session } = feed;
    tokio::select! {
        ended = listen(from_client, sender, &to_session, Hands::new(shortcuts)) => ended,
        ended = answer(to_client, options, &to_session, updates) => ended,
    }
}

/// Input goes straight on, so that it never waits behind a frame.
async fn listen(
    from_client: impl AsyncRead + Unpin,
    options: mpsc::Sender<Wish>,
    to_session: &Sender,
    mut hands: Hands,
) -> io::Result<()> {
    let mut from_client = BufReader::new(from_client);
    loop {
        let mut inputs = Vec::new();
        match messages::read(&mut from_client).await? {
            Message::Wish(wish) => options.send(wish).await.map_err(|_| io::ErrorKind::BrokenPipe)?,
            Message::Key { key, down } => match hands.shortcut(key, down) {
                Some(Stroke::First) => to_session.send(&FromViewer::ToggleControl).await?,
                Some(Stroke::Further) => {}
                None => inputs = hands.key(key, down),
            },
            Message::Pointer { buttons, at } => inputs = hands.pointer(buttons, at),
            Message::Clipboard => {}
        }
        for input in inputs {
            to_session.send(&FromViewer::Input(input)).await?;
        }
    }
}

/// The session is asked for a frame only while the client waits for one, so a slow client skips frames.
async fn answer(
    mut to_client: impl AsyncWrite + Unpin,
    mut options: mpsc::Receiver<Wish>,
    to_session: &Sender,
    mut updates: mpsc::Receiver<(Update, Vec<u8>)>,
) -> io::Result<()> {
    to_session.send(&FromViewer::Next).await?;
    let Some((Update { status, .. }, bytes)) = updates.recv().await else { return Ok(()) };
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

    // A request that is not incremental is owed an answer, even an empty one.
    let (mut wanted, mut is_owed, mut has_asked) = (None::<Rect>, false, false);
    loop {
        if let Some(area) = wanted.take_if(|area| std::mem::take(&mut is_owed) || screen.has_news_in(*area)) {
            let message;
            (message, screen) = spawn_blocking(move || (screen.update(area), screen)).await?;
            to_client.write_all(&message?).await?;
        }
        if wanted.is_some() && !std::mem::replace(&mut has_asked, true) {
            to_session.send(&FromViewer::Next).await?;
        }
        let wish = tokio::select! {
            wish = options.recv() => wish.ok_or_else(malformed)?,
            update = updates.recv() => {
                let Some((update, bytes)) = update else { return Ok(()) };
                if let Some(patch) = update.patch { screen.apply(patch, &bytes); }
                has_asked = false;
                continue;
            }
        };
        match wish {
            Wish::SetPixelFormat(format) => screen.encoder.format = format,
            Wish::SetEncodings(offered) => screen.encoder.choose_from(&offered),
            Wish::Update { is_incremental, area } => {
                if !is_incremental {
                    // What is resent has to be as it is now, and not as it was when the client last asked.
                    to_session.send(&FromViewer::Refresh).await?;
                    while let Some((update, bytes)) = updates.recv().await {
                        if let Some(patch) = update.patch {
                            screen.apply(patch, &bytes);
                        }
                        if update.is_refresh {
                            break;
                        }
                    }
                    (is_owed, has_asked) = (true, false);
                    screen.resend(area);
                }
                wanted = Some(wanted.map_or(area, |earlier| earlier.union(area)));
            }
        }
    }
}
