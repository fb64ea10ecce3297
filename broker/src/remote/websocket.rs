//! The web viewer's WebSockets: RFB for a session's screen, JSON for the rest of it, and one for the list of sessions.

use std::time::Duration;

use aquarium_protocols::{
    Level,
    feed::{FromViewer, Parts},
    limits::MAX_CLIPBOARD_BYTES,
};
use axum::{
    extract::{
        WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    response::Response,
};
use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    time::{Instant, MissedTickBehavior, interval, timeout},
};

use super::{Hosted, feed::Feed, rfb};

const CHUNK_BYTES: usize = 64 << 10;
const BEAT: Duration = Duration::from_secs(1);
/// A page that has answered no ping for this long has been cut off, and must not count as watching.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

/// The server keeps the time, since a browser slows the timers of a tab in the background. The page answers each list,
/// with `attended` if the person would notice a question.
pub fn accept_overview(upgrade: WebSocketUpgrade, hosted: Hosted) -> Response {
    upgrade.protocols(["aquarium"]).max_message_size(CHUNK_BYTES).on_upgrade(async move |mut socket| {
        let mut beats = interval(BEAT);
        beats.set_missed_tick_behavior(MissedTickBehavior::Delay);
        while let Ok(Some(Ok(Message::Text(word)))) = timeout(LONGEST_SILENCE, socket.recv()).await {
            beats.tick().await;
            let _ = socket.send(Message::text(hosted.list(word == "attended").await.to_string())).await;
        }
    })
}

/// `stops_at` is this server's own `--ceiling`.
pub fn accept(upgrade: WebSocketUpgrade, feed: Feed, parts: Parts, stops_at: Option<Level>) -> Response {
    let most = if parts == Parts::Pixels { CHUNK_BYTES } else { MAX_CLIPBOARD_BYTES };
    upgrade.protocols(["aquarium"]).max_message_size(most).max_frame_size(most).on_upgrade(async move |socket| {
        if parts == Parts::Pixels {
            screen(socket, feed).await
        } else {
            control(socket, feed, stops_at).await
        };
    })
}

async fn screen(socket: WebSocket, feed: Feed) -> Option<()> {
    let (mut ours, theirs) = tokio::io::duplex(CHUNK_BYTES);
    let ((mut to_browser, mut from_browser), (mut output, mut input)) = (socket.split(), tokio::io::split(theirs));
    let inward = async {
        loop {
            if let Message::Binary(bytes) = from_browser.next().await?.ok()? {
                input.write_all(&bytes).await.ok()?;
            }
        }
    };
    let outward = async {
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let count = output.read(&mut chunk).await.ok().filter(|count| *count > 0)?;
            to_browser.send(Message::Binary(chunk[..count].to_vec().into())).await.ok()?;
        }
    };
    let serving = async {
        // The key was checked before the upgrade.
        rfb::handshake::greet(&mut ours, None).await.ok()?;
        rfb::serve(ours, feed, rfb::Shortcuts::None).await.ok()
    };
    tokio::select! {
        ended = inward => ended,
        ended = outward => ended,
        ended = serving => ended,
    }
}

/// The page asks for each update, as the native viewer does.
async fn control(mut socket: WebSocket, mut feed: Feed, stops_at: Option<Level>) -> Option<()> {
    let (mut heard_at, mut pings) = (Instant::now(), interval(LONGEST_SILENCE / 4));
    pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        tokio::select! {
            _ = pings.tick() => {
                (heard_at.elapsed() < LONGEST_SILENCE).then_some(())?;
                socket.send(Message::Ping(Default::default())).await.ok()?;
            }
            update = feed.updates.recv() => {
                let (mut update, _) = update?;
                update.status.stops_at = update.status.stops_at.or(stops_at.filter(|level| *level < Level::L4));
                let choices = update.status.question.as_ref().map(|question| question.kind.choices()).unwrap_or_default();
                let choices: Vec<_> = choices.iter().map(|choice| json!({"choice": choice, "label": choice.label()})).collect();
                let message = json!({"status": update.status, "choices": choices, "clipboard": update.clipboard, "outcome": update.outcome});
                socket.send(Message::text(message.to_string())).await.ok()?;
            }
            message = socket.recv() => {
                if let Message::Text(text) = message?.ok()? {
                    feed.to_session.send(&serde_json::from_str::<FromViewer>(&text).ok()?).await.ok()?;
                }
                heard_at = Instant::now();
            }
        }
    }
}
