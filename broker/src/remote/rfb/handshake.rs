//! Agreeing on a version, and checking the password (RFC 6143, 7.1 and 7.2).

use std::{io, time::Duration};

use des::{
    Des,
    cipher::{BlockEncrypt, KeyInit},
};
use subtle::ConstantTimeEq;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt},
    sync::Mutex,
    time::{Interval, timeout},
};

use super::malformed;
use crate::remote::connections::TIMEOUT;

const NO_SECURITY: u8 = 1;
const VNC_SECURITY: u8 = 2;
/// Many clients ask the person for the password only once they have been challenged.
const TYPING_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Password {
    pub text: String,
    pub guesses: Mutex<Interval>,
}

async fn read<const N: usize>(from: &mut (impl AsyncRead + Unpin), longest: Duration) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    timeout(longest, from.read_exact(&mut bytes)).await??;
    Ok(bytes)
}

/// Every client reverses the bits of each byte of the key, though the RFC does not say so.
fn response_to(mut challenge: [u8; 16], password: &str) -> [u8; 16] {
    let key: [u8; 8] =
        std::array::from_fn(|index| password.as_bytes().get(index).map_or(0, |byte| byte.reverse_bits()));
    let cipher = Des::new(&key.into());
    for block in challenge.as_chunks_mut::<8>().0 {
        cipher.encrypt_block(block.into());
    }
    challenge
}

/// Ends after the client's `ClientInit`. Every viewer shares the screen, whatever that asks.
pub async fn greet(client: &mut (impl AsyncRead + AsyncWrite + Unpin), password: Option<&Password>) -> io::Result<()> {
    client.write_all(b"RFB 003.008\n").await?;
    let minor = match &read::<12>(client, TIMEOUT).await? {
        b"RFB 003.008\n" => 8,
        b"RFB 003.007\n" => 7,
        other if other.starts_with(b"RFB 003.") => 3,
        _ => return Err(malformed()),
    };
    let security = if password.is_some() { VNC_SECURITY } else { NO_SECURITY };
    if minor == 3 {
        client.write_u32(security.into()).await?;
    } else {
        client.write_all(&[1, security]).await?;
        if read(client, TYPING_TIMEOUT).await? != [security] {
            return Err(malformed());
        }
    }
    if let Some(password) = password {
        let challenge = crate::base::random::bytes().map_err(io::Error::other)?;
        client.write_all(&challenge).await?;
        let response = read::<16>(client, TYPING_TIMEOUT).await?;
        password.guesses.lock().await.tick().await;
        if !bool::from(response.ct_eq(&response_to(challenge, &password.text))) {
            client.write_all(if minor == 8 { b"\0\0\0\x01\0\0\0\x0ewrong password" } else { b"\0\0\0\x01" }).await?;
            return Err(io::ErrorKind::PermissionDenied.into());
        }
    }
    if password.is_some() || minor == 8 {
        client.write_u32(0).await?;
    }
    read::<1>(client, TIMEOUT).await.map(drop)
}
