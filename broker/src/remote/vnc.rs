//! Serving ordinary VNC clients.

use std::{convert::Infallible, env, io, path::PathBuf, sync::Arc, time::Duration};

use aquarium_protocols::{Error, Result, feed::Parts};
use tokio::{
    net::TcpListener,
    sync::Mutex,
    time::{MissedTickBehavior, interval},
};

use super::{
    connections, feed,
    rfb::{self, handshake::Password},
};

/// VNC's passwords are short, so guesses are rationed.
const BETWEEN_GUESSES: Duration = Duration::from_millis(250);

pub fn password() -> Result<String> {
    const ALPHABET: &[u8; 32] = b"abcdefghijkmnpqrstuvwxyz23456789";
    match env::var("AQUARIUM_VNC_PASSWORD") {
        Ok(given) if (1..=8).contains(&given.len()) => Ok(given),
        Ok(_) => Err(Error::invalid("AQUARIUM_VNC_PASSWORD is not 1 to 8 bytes long", "VNC reads no more than 8.")),
        Err(_) => Ok(crate::base::random::bytes::<8>()?
            .iter()
            .map(|byte| char::from(ALPHABET[usize::from(byte % 32)]))
            .collect()),
    }
}

pub async fn serve(listener: TcpListener, control_socket: PathBuf, password: String) -> Infallible {
    let mut guesses = interval(BETWEEN_GUESSES);
    guesses.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let password = Arc::new(Password { text: password, guesses: Mutex::new(guesses) });
    connections::accept(listener, |mut stream, trust| {
        let (password, control_socket) = (password.clone(), control_socket.clone());
        async move {
            rfb::handshake::greet(&mut stream, Some(&password)).await?;
            trust.grant();
            let feed = feed::open(&control_socket, Parts::Pixels).await.map_err(io::Error::other)?;
            rfb::serve(stream, feed, rfb::Shortcuts::TakeOver).await
        }
    })
    .await
}
