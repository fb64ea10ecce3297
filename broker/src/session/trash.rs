//! Saving the person's files from the trash of a profile that is about to be wiped.
//!
//! The layout is that of the FreeDesktop.org trash specification: `files/NAME`, described by `info/NAME.trashinfo`.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Write},
    path::Path,
    process::Command,
};

use super::Spec;
use crate::base::{paths, random};

/// Moves what came from outside the session to the person's own trash, from where they can restore it.
pub(super) fn hand_over(spec: &Spec) {
    let trash = spec.throwaway_profile().join("home/.local/share/Trash");
    // An app could have made a link of it, to files that it may not touch.
    let is_inside =
        |dir: &Path| dir.canonicalize().is_ok_and(|it| spec.dir().canonicalize().is_ok_and(|own| it.starts_with(own)));
    if !is_inside(&trash.join("files")) || !is_inside(&trash.join("info")) {
        return;
    }
    let own_places = [spec.dir(), spec.temp_dir()].map(|dir| format!("\nPath={}/", dir.display()));
    for entry in fs::read_dir(trash.join("files")).into_iter().flatten().flatten() {
        let info = fs::read_to_string(trash.join("info").join(info_name(&entry.file_name()))).unwrap_or_default();
        if !own_places.iter().any(|place| info.contains(place)) {
            // The last is on the same file system, so nothing has to be copied there.
            let trashes = [paths::trash_dir(), paths::state_dir().join("Trash"), spec.runtime.0.join(".Trash")];
            trashes.iter().any(|trash| move_to(trash, &entry.path(), &info).is_ok());
        }
    }
}

fn info_name(name: &OsStr) -> std::ffi::OsString {
    [name, ".trashinfo".as_ref()].join(OsStr::new(""))
}

fn move_to(trash: &Path, file: &Path, info: &str) -> io::Result<()> {
    for dir in ["files", "info"] {
        paths::make_private_dir(&trash.join(dir)).map_err(|error| io::Error::other(error.message))?;
    }
    let mut name = file.file_name().unwrap_or_default().to_owned();
    let places = |name: &OsStr| (trash.join("files").join(name), trash.join("info").join(info_name(name)));
    if <[_; 2]>::from(places(&name)).iter().any(|place| place.symlink_metadata().is_ok()) {
        name.push(format!(".{}", random::tag(6)));
    }
    let (place, info_place) = places(&name);
    File::create_new(&info_place)?.write_all(info.as_bytes())?;
    // The two may be on different file systems.
    let is_moved =
        fs::rename(file, &place).is_ok() || Command::new("mv").arg("-T").args([file, &place]).status()?.success();
    if is_moved { Ok(()) } else { fs::remove_file(info_place).and(Err(io::ErrorKind::Other.into())) }
}
