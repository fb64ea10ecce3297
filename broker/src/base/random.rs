//! Random names and bytes.

use aquarium_protocols::{Error, Result};

pub fn bytes<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)
        .map_err(|cause| Error::internal(format!("the kernel gave no random bytes: {cause}")))?;
    Ok(bytes)
}

/// Lower-case letters and digits, starting with a letter.
pub fn tag(length: usize) -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    const LETTERS: usize = 23;
    let pick =
        |(index, byte): (usize, u8)| ALPHABET[usize::from(byte) % if index == 0 { LETTERS } else { ALPHABET.len() }];
    bytes::<32>().unwrap_or_default().into_iter().take(length).enumerate().map(pick).map(char::from).collect()
}
