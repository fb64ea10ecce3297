//! Reading, listing and finding, each with a bound on its answer.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use aquarium_protocols::{
    Error, Result,
    limits::MAX_ANSWER_TEXT_BYTES,
    text::{prefix, quote},
    tools::files::{Content, Entry, Listing},
};
use cap_std::fs::{OpenOptions, OpenOptionsExt};
use glob::{MatchOptions, Pattern};

use super::{Root, TRASH, fault};
use crate::tools::Done;

const MAX_CONTENT_BYTES: u64 = 256 << 10;
const MAX_LISTED: usize = 1000;
const MAX_VISITED: usize = 100_000;

fn listing(mut entries: Vec<Entry>, is_all: bool) -> Done<Listing> {
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    let is_complete = is_all && entries.len() <= MAX_LISTED;
    entries.truncate(MAX_LISTED);
    let line = |entry: &Entry| {
        format!(
            "{} {}",
            quote(&entry.path),
            if entry.kind == "file" { format!("{} bytes", entry.size) } else { entry.kind.into() }
        )
    };
    let mut lines: Vec<String> = entries.iter().map(line).collect();
    lines.extend(entries.is_empty().then(|| "nothing".into()));
    lines.extend((!is_complete).then(|| "(there is more: narrow it)".into()));
    Done::new(Listing { entries, complete: is_complete }, lines.join("\n"))
}

impl Root {
    /// Without blocking, since it might be a named pipe.
    pub fn open_file(&self, given: &str) -> Result<(File, u64)> {
        let path = self.within(given)?;
        let open = || {
            let how = OpenOptions::new().read(true).custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32).clone();
            let file = self.dir.open_with(&path, &how)?.into_std();
            let facts = file.metadata()?;
            if facts.is_file() { Ok((file, facts.len())) } else { Err(io::Error::other("it is not a plain file")) }
        };
        open().map_err(|cause| fault("read", &path, cause))
    }

    pub(super) fn read(&self, given: &str, offset: u64) -> Result<Done<Content>> {
        let ((mut file, size), path, mut bytes) = (self.open_file(given)?, self.within(given)?, Vec::new());
        let offset = offset.min(size);
        let read =
            file.seek(SeekFrom::Start(offset)).and_then(|_| file.take(MAX_CONTENT_BYTES).read_to_end(&mut bytes));
        read.map_err(|cause| fault("read", &path, cause))?;
        let data = Content {
            path: path.to_string_lossy().into(),
            size,
            binary: true,
            content: None,
            complete: false,
            next_offset: None,
        };
        if bytes.contains(&0) {
            return Ok(Done::new(data, format!("a binary file of {size} bytes")));
        }
        // A character that the bound has cut in two goes with the next part.
        let is_cut = offset + (bytes.len() as u64) < size;
        if is_cut {
            bytes.truncate(bytes.len() - bytes.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len()));
        }
        let content = String::from_utf8_lossy(&bytes);
        let shown = match str::from_utf8(&bytes) {
            Ok(text) => prefix(text, MAX_ANSWER_TEXT_BYTES - 500).len(),
            Err(_) => bytes.len().min(MAX_ANSWER_TEXT_BYTES / 4),
        };
        let mut text = String::from_utf8_lossy(&bytes[..shown]).into_owned();
        if offset + (shown as u64) < size {
            text += &format!("\n(cut here, of {size} bytes: go on with offset {})", offset + shown as u64);
        }
        let next_offset = is_cut.then_some(offset + bytes.len() as u64);
        let data = Content { binary: false, content: Some(content.into()), complete: !is_cut, next_offset, ..data };
        Ok(Done::new(data, if size == 0 { "(empty)".into() } else { text }))
    }

    fn entries(&self, folder: &Path) -> io::Result<impl Iterator<Item = (PathBuf, Entry)>> {
        Ok(self.dir.read_dir(folder)?.flatten().filter_map(move |entry| {
            let (facts, path) =
                (entry.metadata().ok()?, folder.strip_prefix(".").unwrap_or(folder).join(entry.file_name()));
            let kinds = [(facts.is_symlink(), "link"), (facts.is_dir(), "folder"), (facts.is_file(), "file")];
            // humantime cannot write times outside these.
            let time = facts.modified().ok().map(|time| time.into_std());
            let time = time
                .filter(|time| time.duration_since(std::time::UNIX_EPOCH).is_ok_and(|since| since.as_secs() < 1 << 37));
            let described = Entry {
                path: path.to_string_lossy().into(),
                kind: kinds.into_iter().find(|(holds, _)| *holds).map_or("other", |(_, kind)| kind),
                size: facts.len(),
                modified: time.map(|time| humantime::format_rfc3339_seconds(time).to_string()),
            };
            Some((path, described))
        }))
    }

    pub(super) fn list(&self, given: &str) -> Result<Done<Listing>> {
        let folder = self.within(given)?;
        let entries = self.entries(&folder).map_err(|cause| fault("list", &folder, cause))?;
        Ok(listing(entries.take(MAX_VISITED).map(|(_, entry)| entry).collect(), true))
    }

    /// All that is wanted, outside the trash unless `with_trash`; and whether it looked everywhere. No link is followed.
    pub fn walk(&self, with_trash: bool, is_wanted: impl Fn(&Path) -> bool) -> (Vec<Entry>, bool) {
        let (mut folders, mut found, mut visited) = (VecDeque::from([PathBuf::from(".")]), Vec::new(), 0);
        while let Some(folder) = folders.pop_front() {
            for (path, entry) in
                self.entries(&folder).into_iter().flatten().filter(|(path, _)| with_trash || !path.starts_with(TRASH))
            {
                visited += 1;
                if visited > MAX_VISITED {
                    return (found, false);
                }
                folders.extend((entry.kind == "folder").then(|| path.clone()));
                found.extend(is_wanted(&path).then_some(entry));
            }
        }
        (found, true)
    }

    pub(super) fn find(&self, given: &str) -> Result<Done<Listing>> {
        let given = given.trim_start_matches("./");
        let glob = if given.contains(['*', '?', '[']) { given.into() } else { format!("*{given}*") };
        let pattern = if glob.len() <= 255 && glob.matches('*').count() <= 8 { Pattern::new(&glob).ok() } else { None };
        let pattern = pattern
            .ok_or_else(|| Error::invalid("the pattern is malformed or too long", "Write it as in reports/**/*.md."))?;
        let how =
            MatchOptions { case_sensitive: false, require_literal_separator: true, require_literal_leading_dot: false };
        let (found, is_all) = self.walk(given.starts_with(TRASH), |path| {
            let subject = if glob.contains('/') { path.as_os_str() } else { path.file_name().unwrap_or_default() };
            pattern.matches_with(&subject.to_string_lossy(), how)
        });
        Ok(listing(found, is_all))
    }
}
