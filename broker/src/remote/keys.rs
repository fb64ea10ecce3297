//! The server's credentials: the agent's token, and the person's key to the web viewer.

use std::{
    env, fs,
    io::{ErrorKind, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{Path, PathBuf},
};

use aquarium_protocols::{Error, Result};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use crate::base::paths;

/// Given as its digest, a key is in no file or environment that an app could read.
const DIGEST_PREFIX: &str = "sha256:";

/// It has no `Debug` or `Display`, so that it cannot be logged by mistake.
#[derive(Clone)]
pub struct Key(String);

impl Key {
    pub fn random() -> Result<Self> {
        Ok(Self(crate::base::random::bytes::<24>()?.map(|byte| format!("{byte:02x}")).concat()))
    }

    /// From the variable; or else from a file in the state directory, made if need be, whose path is returned too.
    pub fn load(variable: &str, file_name: &str) -> Result<(Self, Option<PathBuf>)> {
        if let Some(given) = env::var_os(variable).filter(|given| !given.is_empty()) {
            return Ok((Self::checked(&given.to_string_lossy(), variable)?, None));
        }
        let path = paths::state_dir().join(file_name);
        paths::make_private_dir(&paths::state_dir())?;
        let text = Self::random()?
            .keep_unless_there(&path)
            .map_err(|it| Error::io(format_args!("use {}", path.display()), it))?;
        Ok((Self::checked(&text, &path.display().to_string())?, Some(path)))
    }

    fn keep_unless_there(&self, path: &Path) -> std::io::Result<String> {
        if !path.exists() {
            // Linked into place whole, in case another server is starting too.
            let draft = path.with_extension(std::process::id().to_string());
            let mut file = fs::OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
            let linked = writeln!(file, "{}", self.0).and_then(|()| fs::hard_link(&draft, path));
            fs::remove_file(&draft)?;
            linked.or_else(|cause| if cause.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(cause) })?;
        }
        if fs::metadata(path)?.permissions().mode() & 0o077 != 0 {
            fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
        }
        fs::read_to_string(path)
    }

    fn checked(text: &str, source: &str) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let hint = "Give it a long random value, such as `openssl rand -hex 24` prints.";
            return Err(Error::invalid(
                format!("{source} is empty, or has a space or a character that is not ASCII"),
                hint,
            ));
        }
        if text
            .strip_prefix(DIGEST_PREFIX)
            .is_some_and(|hex| hex.len() != 64 || !hex.bytes().all(|it| it.is_ascii_hexdigit()))
        {
            return Err(Error::invalid(format!("{source} is not a whole digest"), "Give sha256: and 64 hex digits."));
        }
        Ok(Self(text.into()))
    }

    /// By digest, so that not even the length shows in the time taken.
    pub fn is(&self, offered: &[u8]) -> bool {
        let digest = |bytes: &[u8]| format!("{:x}", Sha256::digest(bytes));
        let own = self.0.strip_prefix(DIGEST_PREFIX).map_or_else(|| digest(self.0.as_bytes()), str::to_ascii_lowercase);
        own.as_bytes().ct_eq(digest(offered).as_bytes()).into()
    }

    /// `None` if only its digest was given.
    pub fn reveal(&self) -> Option<&str> {
        (!self.0.starts_with(DIGEST_PREFIX)).then_some(&self.0)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let opens = |key: &Self, lock: &Self| key.reveal().is_some_and(|key| lock.is(key.as_bytes()));
        self.0.eq_ignore_ascii_case(&other.0) || opens(self, other) || opens(other, self)
    }
}
