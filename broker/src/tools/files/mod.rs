//! The `files` toolset: one folder, which neither `..` nor a link leads out of.

mod download;
mod read;
mod write;

use std::{
    fs, io,
    path::{Component, Path, PathBuf},
};

use aquarium_protocols::{
    Code, Error, Refusal, Result,
    text::quote_short,
    tools::files::{Changed, Content, Delete, Find, List, Listing, Mkdir, Move, Read, Write, Written},
};
use cap_std::fs::Dir;
pub use download::download;

use super::{Done, HostContext};
use crate::base::settings::Settings;

pub const TRASH: &str = ".trash";

pub struct Root {
    dir: Dir,
    pub path: PathBuf,
}

fn outside(path: &str) -> Error {
    Error::refused(
        Refusal::Excluded,
        format!("{} leads out of your folder", quote_short(path, 100)),
        "Give a path within it, such as notes/a.txt.",
    )
}

/// `doing` completes "could not …".
fn fault(doing: &str, path: &Path, cause: io::Error) -> Error {
    let name = path.to_string_lossy();
    let hint = match cause.kind() {
        // cap-std's own refusal, as against the kernel's.
        io::ErrorKind::PermissionDenied if cause.raw_os_error().is_none() => return outside(&name),
        io::ErrorKind::NotFound => "files_list and files_find show what is there.",
        _ => "Check what is at that path with files_list, and that the disk has room.",
    };
    Error::new(Code::ActionFailed, format!("could not {doing} {}: {cause}", quote_short(&name, 100)), hint)
}

impl Root {
    pub fn open(settings: &Settings) -> Result<Self> {
        let path = settings.outside.files_root.clone();
        let opened =
            fs::create_dir_all(&path).and_then(|()| Dir::open_ambient_dir(&path, cap_std::ambient_authority()));
        Ok(Self { dir: opened.map_err(|cause| Error::io(format_args!("use {}", path.display()), cause))?, path })
    }

    /// The path within the root, with no `.` or `..`. It may be given whole, or from `~`.
    pub fn within(&self, given: &str) -> Result<PathBuf> {
        let whole = given.strip_prefix("~/").map_or_else(|| given.into(), |rest| crate::base::paths::home().join(rest));
        let mut path = PathBuf::from(".");
        for part in whole.strip_prefix(&self.path).unwrap_or(&whole).components() {
            match part {
                Component::Normal(name) => path.push(name),
                Component::CurDir => {}
                Component::ParentDir if path != Path::new(".") => _ = path.pop(),
                _ => return Err(outside(given)),
            }
        }
        Ok(path.strip_prefix(".").ok().filter(|rest| *rest != Path::new("")).unwrap_or(&path).into())
    }

    /// One of its folders, as a root of its own.
    pub fn narrowed_to(&self, given: &str) -> Result<Self> {
        let path = self.within(given)?;
        Ok(Self {
            dir: self.dir.open_dir(&path).map_err(|cause| fault("open", &path, cause))?,
            path: self.path.join(path),
        })
    }

    /// The whole path of something that is there, with its links followed.
    pub fn locate(&self, given: &str) -> Result<PathBuf> {
        let path = self.within(given)?;
        Ok(self.path.join(self.dir.canonicalize(&path).map_err(|cause| fault("find", &path, cause))?))
    }
}

/// Runs `work` on a thread, since a disk may be slow.
async fn in_root<T: Send + 'static>(
    host: &HostContext<'_>,
    work: impl FnOnce(Root) -> Result<T> + Send + 'static,
) -> Result<T> {
    let root = Root::open(host.settings)?;
    tokio::task::spawn_blocking(move || work(root)).await.map_err(Error::internal)?
}

pub async fn read(host: &HostContext<'_>, args: &Read) -> Result<Done<Content>> {
    let Read { path, offset } = args.clone();
    in_root(host, move |root| root.read(&path, offset.unwrap_or(0))).await
}

pub async fn list(host: &HostContext<'_>, args: &List) -> Result<Done<Listing>> {
    let List { path } = args.clone();
    in_root(host, move |root| root.list(path.as_deref().unwrap_or("."))).await
}

pub async fn find(host: &HostContext<'_>, args: &Find) -> Result<Done<Listing>> {
    let Find { pattern } = args.clone();
    in_root(host, move |root| root.find(&pattern)).await
}

pub async fn write(host: &HostContext<'_>, args: &Write) -> Result<Done<Written>> {
    let Write { path, content } = args.clone();
    in_root(host, move |root| root.write(&path, content.as_bytes())).await
}

pub async fn make_folder(host: &HostContext<'_>, args: &Mkdir) -> Result<Done<Changed>> {
    let Mkdir { path } = args.clone();
    in_root(host, move |root| root.make_folder(&path)).await
}

pub async fn rename(host: &HostContext<'_>, args: &Move) -> Result<Done<Changed>> {
    let Move { source, dest } = args.clone();
    in_root(host, move |root| root.rename(&source, &dest)).await
}

pub async fn delete(host: &HostContext<'_>, args: &Delete) -> Result<Done<Changed>> {
    let Delete { path } = args.clone();
    in_root(host, move |root| root.delete(&path)).await
}
