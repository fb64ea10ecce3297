//! Saving the person's files from the trash of a profile that is about to be wiped.
//!
//! The layout is that of the FreeDesktop.org trash specification: `files/NAME`, described by `info/NAME.trashinfo`.

use std::{
    ffi::OsStr,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    process::Command,
};

use aquarium_protocols::{Code, Error, Result};

use crate::base::{paths, random};

pub const IN_HOME: &str = ".local/share/Trash";

/// Moves what came from outside the profile and its session's `own_dirs` to the person's own trash, from where they can
/// restore it. Returns where each is now, or fails, once it has tried all, if one had to stay.
pub(super) fn hand_over(profile: &Path, own_dirs: &[PathBuf], last_trash: Option<PathBuf>) -> Result<Vec<PathBuf>> {
    let trash = profile.join("home").join(IN_HOME);
    // An app could have made a link of it, to files that it may not touch.
    let is_inside =
        |path: &Path| path.canonicalize().is_ok_and(|it| profile.canonicalize().is_ok_and(|own| it.starts_with(own)));
    if !is_inside(&trash.join("files")) {
        return Ok(Vec::new());
    }
    let own_dirs = own_dirs.iter().map(PathBuf::as_path).chain([profile]);
    let own_places: Vec<String> = own_dirs.map(|dir| format!("\nPath={}/", dir.display())).collect();
    let trashes: Vec<PathBuf> =
        [paths::trash_dir(), paths::state_dir().join("Trash")].into_iter().chain(last_trash).collect();
    let rescue = |entry: fs::DirEntry| {
        let info = Some(trash.join("info").join(info_name(&entry.file_name()))).filter(|it| is_inside(it));
        let info = info.and_then(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        let is_the_persons = !own_places.iter().any(|place| info.contains(place));
        is_the_persons.then(|| {
            trashes.iter().find_map(|trash| move_to(trash, &entry.path(), &info).ok()).ok_or_else(|| {
                let message = format!("{} could not be moved to your own trash", entry.path().display());
                Error::new(Code::ActionFailed, message, "Move or delete it yourself, and try again.")
            })
        })
    };
    let entries = fs::read_dir(trash.join("files"))
        .map_err(|cause| Error::io(format_args!("read {}", trash.display()), cause))?;
    let outcomes: Vec<Result<PathBuf>> = entries.flatten().filter_map(rescue).collect();
    outcomes.into_iter().collect()
}

fn info_name(name: &OsStr) -> std::ffi::OsString {
    [name, ".trashinfo".as_ref()].join(OsStr::new(""))
}

fn move_to(trash: &Path, file: &Path, info: &str) -> io::Result<PathBuf> {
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
    if is_moved { Ok(place) } else { fs::remove_file(info_place).and(Err(io::ErrorKind::Other.into())) }
}
