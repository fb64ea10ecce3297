//! The profiles that are kept between runs: listing, copying and removing them.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
    process::Command,
};

use aquarium_protocols::{Error, Result, tools::session::check_name};
use serde::Serialize;

use super::{HOME, LOCK, check_version, copy::copy_home, in_use, write_version};
use crate::{
    base::{paths, random},
    session::trash,
};

/// Starts the name of a folder that is half copied or half removed. No profile's name starts with a dot.
const UNFINISHED: &str = ".unfinished-";

#[derive(Serialize)]
pub struct Listed {
    pub name: String,
    pub home: String,
    pub in_use: bool,
}

fn names_in(dir: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

fn names() -> Vec<String> {
    let all = paths::profiles_dir();
    let is_profile = |name: &String| check_name("profile", name).is_ok() && all.join(name).join(HOME).is_dir();
    let mut names: Vec<String> = names_in(&all).filter(is_profile).collect();
    names.sort();
    names
}

pub fn list() -> Vec<Listed> {
    let describe = |name: String| Listed {
        home: paths::profiles_dir().join(&name).join(HOME).display().to_string(),
        in_use: Saved::hold(&name, File::try_lock_shared).is_err_and(|error| error == in_use(&name)),
        name,
    };
    names().into_iter().map(describe).collect()
}

/// One that no session can take while this lives. Nothing is written in it, so it may be read-only.
pub struct Saved {
    dir: PathBuf,
    _lock: Option<File>,
}

impl Saved {
    fn hold(name: &str, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Self> {
        check_name("profile", name)?;
        let dir = paths::profiles_dir().join(name);
        let lock = File::open(dir.join(LOCK)).ok();
        if lock.as_ref().is_some_and(|lock| try_lock(lock).is_err()) {
            return Err(in_use(name));
        }
        if !dir.join(HOME).is_dir() {
            let names = names();
            let others =
                if names.is_empty() { String::new() } else { format!(", or give one of: {}", names.join(", ")) };
            let hint = format!("Make it with `aquarium start --profile {name}`{others}.");
            return Err(Error::invalid(format!("there is no profile {name}"), hint).with("profiles", names));
        }
        check_version(name, &dir)?;
        Ok(Self { dir, _lock: lock })
    }

    /// Any number may copy one at once.
    pub fn to_copy(name: &str) -> Result<Self> {
        Self::hold(name, File::try_lock_shared)
    }

    /// Into a folder that goes with its session.
    pub fn copy_into(&self, dir: &Path) -> Result<()> {
        copy_home(&self.dir.join(HOME), &dir.join(HOME), &dir.join(HOME))
    }

    /// The new profile appears whole or not at all. Returns its home.
    pub fn copy_as(&self, name: &str) -> Result<PathBuf> {
        check_name("profile", name)?;
        let dir = paths::profiles_dir().join(name);
        let is_taken = || dir.symlink_metadata().is_ok();
        let taken = || {
            let hint = format!("Give another name, or first run `aquarium profile remove {name}`.");
            Error::invalid(format!("the profile {name} exists, and a copy does not replace it"), hint)
        };
        if is_taken() {
            return Err(taken());
        }
        let draft = Unfinished::new()?;
        copy_home(&self.dir.join(HOME), &draft.dir.join(HOME), &dir.join(HOME))?;
        write_version(&draft.dir)?;
        paths::open_lock(&draft.dir.join(LOCK))?;
        // This fails over a folder that holds anything.
        match fs::rename(&draft.dir, &dir) {
            Ok(()) => Ok(dir.join(HOME)),
            Err(_) if is_taken() => Err(taken()),
            Err(cause) => Err(Error::io(format_args!("create {}", dir.display()), cause)),
        }
    }
}

/// Returns where the person's files from its trash are now.
pub fn remove(name: &str) -> Result<Vec<PathBuf>> {
    let profile = Saved::hold(name, File::try_lock)?;
    let rescued = trash::hand_over(&profile.dir, &[], None)?;
    let remains = Unfinished::new()?;
    let moved = fs::rename(&profile.dir, remains.dir.join(name));
    moved.map(|()| rescued).map_err(|cause| Error::io(format_args!("remove {}", profile.dir.display()), cause))
}

/// A hidden folder beside the profiles, which goes when this does. If its process is killed, the next one clears it away.
struct Unfinished {
    dir: PathBuf,
    /// On the folder of all profiles, and shared by all who have such a folder.
    _lock: File,
}

impl Unfinished {
    fn new() -> Result<Self> {
        let all = paths::profiles_dir();
        let failed = |cause| Error::io(format_args!("lock {}", all.display()), cause);
        let lock = File::open(&all).map_err(failed)?;
        if lock.try_lock().is_ok() {
            names_in(&all).filter(|name| name.starts_with(UNFINISHED)).for_each(|name| wipe(&all.join(name)));
        }
        lock.lock_shared().map_err(failed)?;
        let dir = all.join(format!("{UNFINISHED}{}", random::tag(10)));
        paths::make_private_dir(&dir).map(|()| Self { dir, _lock: lock })
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        wipe(&self.dir);
    }
}

fn wipe(dir: &Path) {
    // Some tools, such as Go, make their folders read-only.
    if fs::remove_dir_all(dir).is_err() && dir.exists() {
        let _ = Command::new("chmod").args(["-Rf", "u+rwX"]).arg(dir).status();
        let _ = fs::remove_dir_all(dir);
    }
}
