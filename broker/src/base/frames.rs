//! Hearing from our other processes: frames over a session's control socket, and a child's first line.

use std::{io, os::fd::OwnedFd, process::ChildStdout, time::Duration};

use aquarium_protocols::wire;
use serde::{Serialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::unix::pipe,
    time::timeout,
};

pub async fn send(to: &mut (impl AsyncWrite + Unpin), message: &impl Serialize, blob: &[u8]) -> io::Result<()> {
    to.write_all(&wire::frame_head(message, blob.len())?).await?;
    to.write_all(blob).await
}

pub async fn receive<T: DeserializeOwned>(
    from: &mut (impl AsyncRead + Unpin),
    limit: usize,
) -> io::Result<(T, Vec<u8>)> {
    let mut header = [0; wire::HEADER_BYTES];
    from.read_exact(&mut header).await?;
    let (json_len, blob_len) = wire::frame_lengths(header);
    if json_len + blob_len > limit {
        return Err(io::Error::other(format!("a message may be {limit} bytes at most")));
    }
    let (mut json, mut blob) = (vec![0; json_len], vec![0; blob_len]);
    from.read_exact(&mut json).await?;
    from.read_exact(&mut blob).await?;
    Ok((wire::decode(&json)?, blob))
}

/// The first line that a child prints. `None` if it ends or stays silent instead.
pub async fn first_line(output: Option<ChildStdout>, longest: Duration) -> Option<String> {
    let mut lines = BufReader::new(pipe::Receiver::from_owned_fd(OwnedFd::from(output?)).ok()?).lines();
    timeout(longest, lines.next_line()).await.ok()?.ok()?
}
