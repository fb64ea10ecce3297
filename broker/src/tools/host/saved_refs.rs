//! Each command of the CLI is a process of its own, so it leaves its refs in the runtime directory for the next.

use std::{collections::HashMap, fs, path::PathBuf};

use aquarium_elements::{refs::Refs, target::Identity};
use aquarium_protocols::element::Ref;

use crate::base::paths::{self, Runtime};

const KEPT_COMMANDS: usize = 100;

/// The version of the files is in its name.
fn folder() -> Option<PathBuf> {
    Some(Runtime::open().ok()?.side_file("host", "refs-1"))
}

/// A ref that is lost is only stale, so nothing here fails a call.
pub fn save(refs: &Refs) -> Option<()> {
    let (folder, (tag, given)) = (folder()?, Some(refs.given_out()).filter(|(_, given)| !given.is_empty())?);
    paths::make_private_dir(&folder).ok()?;
    let mut earlier: Vec<_> = fs::read_dir(&folder).ok()?.flatten().collect();
    earlier.sort_by_cached_key(|file| file.metadata().and_then(|facts| facts.modified()).ok());
    for old in earlier.iter().rev().skip(KEPT_COMMANDS - 1) {
        let _ = fs::remove_file(old.path());
    }
    paths::write_whole(&folder.join(tag), &serde_json::to_vec(&given).ok()?).ok()
}

pub fn recall(refs: &Refs, reference: &Ref) -> Option<()> {
    let tag = Some(&reference.tag).filter(|tag| tag.chars().all(char::is_alphanumeric))?;
    let mut given: HashMap<u32, Identity> = serde_json::from_slice(&fs::read(folder()?.join(tag)).ok()?).ok()?;
    refs.adopt(reference.clone(), given.remove(&reference.number)?);
    Some(())
}
