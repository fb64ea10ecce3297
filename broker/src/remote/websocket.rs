//! A web viewer's two WebSockets: RFB for the screen and the person's input, and JSON for the rest.

use aquarium_protocols::{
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
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::{feed::Feed, rfb};

const CHUNK_BYTES: usize = 64 << 10;

pub fn accept(upgrade: WebSocketUpgrade, feed: Feed, parts: Parts) -> Response {
    let most = if parts == Parts::Pixels { CHUNK_BYTES } else { MAX_CLIPBOARD_BYTES };
    upgrade.protocols(["aquarium"]).max_message_size(most).max_frame_size(most).on_upgrade(async move |socket| {
        if parts == Parts::Pixels {
            screen(socket, feed).await
        } else {
            control(socket, feed).await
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
async fn control(mut socket: WebSocket, mut feed: Feed) -> Option<()> {
    loop {
        tokio::select! {
            update = feed.updates.recv() => {
                let (update, _) = update?;
                let choices = update.status.question.as_ref().map(|question| question.kind.choices()).unwrap_or_default();
                let choices: Vec<_> = choices.iter().map(|choice| json!({"choice": choice, "label": choice.label()})).collect();
                let message = json!({"status": update.status, "choices": choices, "clipboard": update.clipboard});
                socket.send(Message::text(message.to_string())).await.ok()?;
            }
            message = socket.recv() => {
                if let Message::Text(text) = message?.ok()? {
                    feed.to_session.send(&serde_json::from_str::<FromViewer>(&text).ok()?).await.ok()?;
                }
            }
        }
    }
}
