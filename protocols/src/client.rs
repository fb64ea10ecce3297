//! A blocking connection to a session daemon, for programs with no async runtime.

use std::{
    io::{self, Read, Write},
    os::unix::net::UnixStream,
    path::Path,
};

use serde::{Serialize, de::DeserializeOwned};

use crate::wire::{self, Opening, Request};

pub struct Connection(UnixStream);

impl Connection {
    pub fn open(socket: &Path, request: &Request) -> io::Result<Self> {
        let mut connection = Self(UnixStream::connect(socket)?);
        connection.send(&Opening::new(request))?;
        Ok(connection)
    }

    /// A second handle, so that one thread can send while another receives.
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    pub fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.0.write_all(&wire::frame_head(message, 0)?)
    }

    pub fn receive<T: DeserializeOwned>(&mut self) -> io::Result<(T, Vec<u8>)> {
        let mut header = [0; wire::HEADER_BYTES];
        self.0.read_exact(&mut header)?;
        let (json_len, blob_len) = wire::frame_lengths(header);
        let (mut json, mut blob) = (vec![0; json_len], vec![0; blob_len]);
        self.0.read_exact(&mut json)?;
        self.0.read_exact(&mut blob)?;
        Ok((wire::decode(&json)?, blob))
    }
}
