//! Changing files, so that nothing is ever half written or lost.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use aquarium_protocols::{
    Error, Result,
    text::quote,
    tools::files::{Changed, Written},
};
use cap_std::fs::{File, OpenOptions};

use super::{Root, TRASH, fault};
use crate::{base::random, tools::Done};

fn names_a_folder(path: &str) -> bool {
    path.ends_with('/') || path.ends_with("/.")
}

/// A file that is being written under a name of its own. Unless it is finished, it goes.
pub(super) struct Draft<'a> {
    root: &'a Root,
    pub file: File,
    name: PathBuf,
    destination: PathBuf,
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        let _ = self.root.dir.remove_file(&self.name);
    }
}

impl Draft<'_> {
    pub fn finish(self, verb: &str) -> Result<Done<Written>> {
        let (root, destination) = (self.root, &self.destination);
        let put = || {
            self.file.sync_all()?;
            root.make_parents(destination)?;
            let earlier = root.dir.symlink_metadata(destination).ok();
            if let Some(earlier) = earlier.as_ref().filter(|it| it.is_file()) {
                self.file.set_permissions(earlier.permissions())?;
            }
            // By a second link, so that the path is never without a file.
            let keep = |place: PathBuf| {
                root.dir
                    .hard_link(destination, &root.dir, &place)
                    .or_else(|_| root.dir.rename(destination, &root.dir, &place))
                    .map(|()| place)
            };
            let trashed = earlier.map(|_| root.place_in_trash(destination).and_then(keep)).transpose()?;
            root.dir.rename(&self.name, &root.dir, destination)?;
            Ok((trashed, self.file.metadata()?.len()))
        };
        let (trashed, size) = put().map_err(|cause| fault("write", destination, cause))?;
        let Done { data: file, text, .. } = root.answer(&format!("{verb} {size} bytes to"), destination, trashed);
        Ok(Done::new(Written { file, size }, text).read_back_on_host())
    }
}

impl Root {
    /// The kernel has confirmed the change by now.
    fn answer(&self, done: &str, path: &Path, trashed: Option<PathBuf>) -> Done<Changed> {
        let (name, trashed) = (path.to_string_lossy(), trashed.as_ref().map(|it| it.to_string_lossy()));
        let kept = trashed.as_ref().map(|it| format!("; what was there is now {}", quote(it))).unwrap_or_default();
        let text = format!("{done} {}{kept}", quote(&name));
        let whole_path = self.path.join(path).to_string_lossy().into();
        Done::new(Changed { path: name.into(), whole_path, trashed: trashed.map(Into::into) }, text).read_back_on_host()
    }

    /// A path that may be changed: neither the root nor anything in the trash, however it is reached.
    fn changeable(&self, given: &str) -> Result<PathBuf> {
        let path = self.within(given)?;
        let real_folder = path.ancestors().skip(1).find_map(|folder| self.dir.canonicalize(folder).ok());
        if path == Path::new(".")
            || path.starts_with(TRASH)
            || real_folder.is_some_and(|folder| folder.starts_with(TRASH))
        {
            let hint = "Name something within your folder. Only the person empties .trash.";
            return Err(Error::invalid(format!("{} cannot be changed", quote(given)), hint));
        }
        Ok(path)
    }

    fn make_parents(&self, path: &Path) -> io::Result<()> {
        let missing: Vec<&Path> = path.ancestors().skip(1).take_while(|it| *it != Path::new("")).collect();
        for folder in missing.into_iter().rev() {
            match self.dir.metadata(folder) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => self.dir.create_dir_all(folder)?,
                other => _ = other?,
            }
        }
        Ok(())
    }

    fn place_in_trash(&self, path: &Path) -> io::Result<PathBuf> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
        let place = Path::new(TRASH).join(format!("{time}-{}", random::tag(6))).join(path);
        self.make_parents(&place).map(|()| place)
    }

    fn throw_away(&self, path: &Path) -> io::Result<PathBuf> {
        self.dir.symlink_metadata(path)?;
        let place = self.place_in_trash(path)?;
        self.dir.rename(path, &self.dir, &place).map(|()| place)
    }

    pub(super) fn draft(&self, given: &str) -> Result<Draft<'_>> {
        let destination = self.changeable(given)?;
        let begin = || {
            match self.dir.metadata(&destination) {
                Ok(facts) if facts.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ if names_a_folder(given) => return Err(io::Error::other("it needs a file's name")),
                _ => {}
            }
            // In the nearest folder that there is, which is on the same disk.
            let folder =
                destination.ancestors().skip(1).find(|folder| self.dir.is_dir(folder)).unwrap_or(Path::new("."));
            let name = folder.join(format!(".{}.part", random::tag(10)));
            Ok((self.dir.open_with(&name, OpenOptions::new().write(true).create_new(true))?, name))
        };
        let (file, name) = begin().map_err(|cause| fault("write", &destination, cause))?;
        Ok(Draft { root: self, file, name, destination })
    }

    pub(super) fn write(&self, given: &str, content: &[u8]) -> Result<Done<Written>> {
        let mut draft = self.draft(given)?;
        draft.file.write_all(content).map_err(|cause| fault("write", &draft.destination, cause))?;
        draft.finish("wrote")
    }

    pub(super) fn make_folder(&self, given: &str) -> Result<Done<Changed>> {
        let path = self.changeable(given)?;
        self.make_parents(&path)
            .and_then(|()| self.dir.create_dir_all(&path))
            .map_err(|cause| fault("make", &path, cause))?;
        Ok(self.answer("made", &path, None))
    }

    pub(super) fn delete(&self, given: &str) -> Result<Done<Changed>> {
        let path = self.changeable(given)?;
        let trashed = self.throw_away(&path).map_err(|cause| fault("delete", &path, cause))?;
        Ok(self.answer("deleted", &path, Some(trashed)))
    }

    /// As with `mv`, a folder that is there takes the source in.
    pub(super) fn rename(&self, source: &str, destination: &str) -> Result<Done<Changed>> {
        let from = self.within(source)?;
        let name = if from == Path::new(TRASH) { None } else { from.file_name() };
        let name = name
            .ok_or_else(|| Error::invalid(format!("{} cannot be moved", quote(source)), "Name something within it."))?;
        self.dir.symlink_metadata(&from).map_err(|cause| fault("move", &from, cause))?;
        let named = self.within(destination)?;
        let to = if names_a_folder(destination) || self.dir.is_dir(&named) { named.join(name) } else { named };
        let to = self.changeable(&to.to_string_lossy())?;
        if to.starts_with(&from) || from.starts_with(&to) {
            return Err(Error::invalid(
                "the source and the destination are the same, or one is within the other",
                "Give another.",
            ));
        }
        let is_folder = |path: &Path| self.dir.symlink_metadata(path).ok().map(|facts| facts.is_dir());
        if is_folder(&to).is_some_and(|is_one| is_one || is_folder(&from) == Some(true)) {
            let message = format!("{} is there already, and only a file replaces a file", quote(&to.to_string_lossy()));
            return Err(Error::invalid(message, "Delete it first, or give another name."));
        }
        let moved = || {
            self.make_parents(&to)?;
            let trashed = self.dir.symlink_metadata(&to).ok().map(|_| self.throw_away(&to)).transpose()?;
            let renamed = self.dir.rename(&from, &self.dir, &to);
            if let (Err(_), Some(trashed)) = (&renamed, &trashed) {
                let _ = self.dir.rename(trashed, &self.dir, &to);
            }
            renamed.map(|()| trashed)
        };
        Ok(self.answer("moved it to", &to, moved().map_err(|cause| fault("move to", &to, cause))?))
    }
}
