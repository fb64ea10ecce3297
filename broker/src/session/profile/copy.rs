//! Copying a profile's `HOME`, so that nothing in the copy leads back into the original.

use std::{
    fs::{self, DirBuilder, File, Metadata},
    io::{self, Read},
    os::unix::{
        ffi::OsStrExt,
        fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt, symlink},
    },
    path::{Component, Path, PathBuf},
};

use aquarium_protocols::{Code, Error, Result};
use regex::bytes::{NoExpand, Regex};

use crate::session::trash;

/// No file of settings is larger.
const MAX_TEXT_BYTES: u64 = 4 << 20;
/// A file that is not text has nearly always shown that by here.
const HEAD_BYTES: u64 = 4096;

struct Copier<'a> {
    source: PathBuf,
    /// The source's path, as its apps were given it and as they may have resolved it.
    mentions: Regex,
    draft: &'a Path,
    home: &'a Path,
}

/// The copy is written in `draft`, and will be used at `home`.
pub fn copy_home(source: &Path, draft: &Path, home: &Path) -> Result<()> {
    let real = source.canonicalize().map_err(|cause| failed(source, &cause))?;
    let spellings = [source, &real].map(|path| regex::escape(&path.to_string_lossy()));
    let mentions = Regex::new(&spellings.join("|")).map_err(Error::internal)?;
    Copier { source: real, mentions, draft, home }.folder(Path::new(""))
}

fn failed(path: &Path, cause: &io::Error) -> Error {
    let message = format!("could not copy {}: {cause}", path.display());
    Error::new(Code::ActionFailed, message, "Check that it can be read, and that there is room for the copy.")
}

/// Whether a link's relative target stays within the home all the way.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let step = |depth: usize, part: Component| match part {
        Component::Normal(_) => Some(depth + 1),
        Component::CurDir => Some(depth),
        Component::ParentDir => depth.checked_sub(1),
        _ => None,
    };
    link.with_file_name("").components().chain(target.components()).try_fold(0, step).is_some()
}

/// All of it, if it is text.
fn text_of(path: &Path, facts: &Metadata) -> io::Result<Option<Vec<u8>>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if facts.len() > MAX_TEXT_BYTES || bytes.contains(&0) {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    Ok(Some(bytes).filter(|bytes| !bytes.contains(&0) && str::from_utf8(bytes).is_ok()))
}

impl Copier<'_> {
    /// Paths count from the home.
    fn folder(&self, path: &Path) -> Result<()> {
        let source = self.source.join(path);
        let entries = || {
            let mode = fs::metadata(&source)?.permissions().mode() | 0o700;
            DirBuilder::new().mode(mode).create(self.draft.join(path))?;
            fs::read_dir(&source)?.map(|it| it.and_then(|it| Ok((path.join(it.file_name()), it.metadata()?)))).collect()
        };
        let entries: io::Result<Vec<(PathBuf, Metadata)>> = entries();
        for (path, facts) in entries.map_err(|cause| failed(&source, &cause))? {
            let copied = match facts.file_type() {
                // Each copy would hand the same files over to the person's trash.
                _ if path == Path::new(trash::IN_HOME) => continue,
                kind if kind.is_dir() => Ok(self.folder(&path)?),
                kind if kind.is_symlink() => self.link(&path),
                kind if kind.is_file() => self.file(&path, &facts),
                // A socket or a pipe, which nobody serves in the copy.
                _ => continue,
            };
            copied.map_err(|cause| failed(&self.source.join(&path), &cause))?;
        }
        Ok(())
    }

    fn link(&self, path: &Path) -> io::Result<()> {
        // Browsers lock their folders with links that lead nowhere. Chromium will not start beside one from another machine.
        let Ok(real) = self.source.join(path).canonicalize() else { return Ok(()) };
        let target = fs::read_link(self.source.join(path))?;
        let target = match real.strip_prefix(&self.source) {
            _ if stays_inside(path, &target) => target,
            Ok(inside) => self.home.join(inside),
            Err(_) if target.is_relative() => real,
            Err(_) => target,
        };
        symlink(target, self.draft.join(path))
    }

    fn file(&self, path: &Path, facts: &Metadata) -> io::Result<()> {
        let source = self.source.join(path);
        let mut copy = File::options().write(true).create_new(true).mode(0o600).open(self.draft.join(path))?;
        match text_of(&source, facts)? {
            // Settings name folders to save in, and documents to open again.
            Some(text) => {
                let home = NoExpand(self.home.as_os_str().as_bytes());
                io::copy(&mut &*self.mentions.replace_all(&text, home), &mut copy)?
            }
            None => io::copy(&mut File::open(source)?, &mut copy)?,
        };
        copy.set_modified(facts.modified()?)?;
        copy.set_permissions(facts.permissions())
    }
}
