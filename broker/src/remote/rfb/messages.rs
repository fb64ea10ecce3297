//! What a client says after the handshake (RFC 6143, 7.5).

use std::io;

use aquarium_protocols::{Point, Rect, keys::Key, limits::MAX_CLIPBOARD_BYTES};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    time::timeout,
};

use super::{encoding::PixelFormat, malformed};
use crate::remote::connections::TIMEOUT;

/// What concerns the picture.
pub enum Wish {
    SetPixelFormat(PixelFormat),
    SetEncodings(Vec<i32>),
    Update { is_incremental: bool, area: Rect },
}

pub enum Message {
    Wish(Wish),
    Key {
        key: Key,
        down: bool,
    },
    Pointer {
        buttons: u8,
        at: Point,
    },
    /// Clients send their clipboard unasked, so it is dropped.
    Clipboard,
}

pub async fn read(client: &mut (impl AsyncRead + Unpin)) -> io::Result<Message> {
    let kind = client.read_u8().await?;
    timeout(TIMEOUT, read_body(client, kind)).await?
}

async fn read_body(client: &mut (impl AsyncRead + Unpin), kind: u8) -> io::Result<Message> {
    let length = match kind {
        0 => 19,
        2 => 3,
        3 => 9,
        4 | 6 => 7,
        5 => 5,
        _ => return Err(malformed()),
    };
    let mut body = [0; 19];
    client.read_exact(&mut body[..length]).await?;
    let short = |at: usize| i32::from(u16::from_be_bytes([body[at], body[at + 1]]));
    let long = u32::from_be_bytes([body[3], body[4], body[5], body[6]]);
    Ok(match kind {
        0 => Message::Wish(Wish::SetPixelFormat(body.last_chunk().and_then(PixelFormat::read).ok_or_else(malformed)?)),
        2 => {
            let mut list = vec![0; short(1) as usize * 4];
            client.read_exact(&mut list).await?;
            Message::Wish(Wish::SetEncodings(list.as_chunks().0.iter().copied().map(i32::from_be_bytes).collect()))
        }
        3 => Message::Wish(Wish::Update {
            is_incremental: body[0] != 0,
            area: Rect::new(short(1), short(3), short(5), short(7)),
        }),
        4 => Message::Key { key: Key(long), down: body[0] != 0 },
        5 => Message::Pointer { buttons: body[0], at: Point::new(short(1), short(3)) },
        _ if long as usize > MAX_CLIPBOARD_BYTES => return Err(malformed()),
        _ => {
            tokio::io::copy(&mut client.take(long.into()), &mut tokio::io::sink()).await.map(|_| Message::Clipboard)?
        }
    })
}
