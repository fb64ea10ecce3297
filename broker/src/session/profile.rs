//! A profile: the `HOME` of a session's apps, which is kept between runs.

use std::{
    fs::{self, File},
    path::PathBuf,
};

use aquarium_elements::toolkit;
use aquarium_protocols::{Code, Error, Result};

use crate::base::paths;

const VERSION: u64 = 1;

/// Locked for as long as this lives.
pub struct Profile {
    dir: PathBuf,
    _lock: File,
}

impl Profile {
    pub fn open(spec: &super::Spec) -> Result<Self> {
        let name = &spec.profile;
        let dir = if spec.is_throwaway { spec.throwaway_profile() } else { paths::profiles_dir().join(name) };
        paths::make_private_dir(&dir.join("home"))?;
        let lock = paths::open_lock(&dir.join("lock"))?;
        if lock.try_lock().is_err() {
            let hint = "Stop the session that uses it, or give another profile.";
            return Err(Error::new(Code::ActionFailed, format!("the profile {name} is in use"), hint));
        }
        let profile = Self { dir, _lock: lock };
        profile.check_version()?;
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

    fn check_version(&self) -> Result<()> {
        let path = self.dir.join("profile.json");
        let stored = fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
        match stored.and_then(|facts| facts["version"].as_u64()) {
            None => paths::write_whole(&path, format!("{{\"version\": {VERSION}}}\n").as_bytes()),
            Some(VERSION) => Ok(()),
            Some(version) => Err(Error::new(
                Code::ActionNotSupported,
                format!("{} is version {version}, and this aquarium reads version {VERSION}", path.display()),
                "Upgrade aquarium, or give another profile.",
            )),
        }
    }

    pub fn home(&self) -> PathBuf {
        self.dir.join("home")
    }
}
