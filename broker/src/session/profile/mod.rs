//! A profile: the `HOME` of a session's apps, which is kept between runs.

mod copy;
pub mod saved;

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use aquarium_elements::toolkit;
use aquarium_protocols::{Code, Error, Result};

use self::saved::Saved;
use crate::base::paths;

const VERSION: u64 = 1;
const HOME: &str = "home";
const LOCK: &str = "lock";
const FACTS: &str = "profile.json";

/// Locked for as long as this lives.
pub struct Profile {
    dir: PathBuf,
    _lock: File,
}

impl Profile {
    pub fn open(spec: &super::Spec) -> Result<Self> {
        let name = &spec.profile;
        let dir = if spec.keeps_profile { paths::profiles_dir().join(name) } else { spec.throwaway_profile() };
        match spec.from.as_deref().map(Saved::to_copy).transpose()? {
            Some(source) if spec.keeps_profile => source.copy_as(name).map(drop)?,
            Some(source) => source.copy_into(&dir)?,
            None => paths::make_private_dir(&dir.join(HOME))?,
        }
        let lock = paths::open_lock(&dir.join(LOCK))?;
        lock.try_lock().map_err(|_| in_use(name))?;
        if !check_version(name, &dir)? {
            write_version(&dir)?;
        }
        let profile = Self { dir, _lock: lock };
        // Written only where absent, so that the person's changes stay.
        for (path, text) in toolkit::launches().flat_map(|launch| launch.home_files) {
            let path = profile.home().join(path);
            if let (Some(parent), Err(_)) = (path.parent(), fs::symlink_metadata(&path)) {
                paths::make_private_dir(parent)?;
                paths::write_whole(&path, text.as_bytes())?;
            }
        }
        super::theme::set_in_profile(&profile.home(), spec.is_dark)?;
        super::keyring::make_if_absent(&profile.home())?;
        Ok(profile)
    }

    pub fn home(&self) -> PathBuf {
        self.dir.join(HOME)
    }
}

fn in_use(name: &str) -> Error {
    let hint = "Stop the session that uses it, or give another profile.";
    Error::new(Code::ActionFailed, format!("the profile {name} is in use"), hint)
}

/// Says whether it has one.
fn check_version(name: &str, dir: &Path) -> Result<bool> {
    let stored = fs::read(dir.join(FACTS)).ok().and_then(|it| serde_json::from_slice::<serde_json::Value>(&it).ok());
    match stored.and_then(|facts| facts["version"].as_u64()) {
        None => Ok(false),
        Some(VERSION) => Ok(true),
        Some(version) => Err(Error::new(
            Code::ActionNotSupported,
            format!("the profile {name} is version {version}, and this aquarium reads version {VERSION}"),
            "Upgrade aquarium, or give another profile.",
        )),
    }
}

fn write_version(dir: &Path) -> Result<()> {
    paths::write_whole(&dir.join(FACTS), format!("{{\"version\": {VERSION}}}\n").as_bytes())
}
