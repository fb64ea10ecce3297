//! A remote viewer's end of a session's feed.

use std::{io, path::Path};

use aquarium_protocols::{
    Code, Error, Result,
    feed::{FromViewer, Parts, Update},
    wire::{Opening, Reply, Request},
};
use tokio::{
    net::{UnixStream, unix::OwnedWriteHalf},
    sync::{Mutex, mpsc},
};

use crate::base::frames;

pub struct Feed {
    /// One for each [`FromViewer::Next`]. It closes when the session ends.
    pub updates: mpsc::Receiver<(Update, Vec<u8>)>,
    pub to_session: Sender,
}

pub struct Sender(Mutex<OwnedWriteHalf>);

pub fn not_running() -> Error {
    Error::new(Code::SessionNotFound, "that session is not running", "Choose another.")
}

pub async fn open(control_socket: &Path, parts: Parts) -> Result<Feed> {
    let ended = |_| not_running();
    let (mut from_session, mut to_session) = UnixStream::connect(control_socket).await.map_err(ended)?.into_split();
    frames::send(&mut to_session, &Opening::new(&Request::Watch(parts)), &[]).await.map_err(ended)?;
    if let (Reply::Done(Err(refusal)), _) = frames::receive(&mut from_session, usize::MAX).await.map_err(ended)? {
        return Err(refusal);
    }
    let (sender, updates) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Ok(update) = frames::receive(&mut from_session, usize::MAX).await
            && sender.send(update).await.is_ok()
        {}
    });
    Ok(Feed { updates, to_session: Sender(Mutex::new(to_session)) })
}

impl Sender {
    pub async fn send(&self, message: &FromViewer) -> io::Result<()> {
        frames::send(&mut *self.0.lock().await, message, &[]).await
    }
}
