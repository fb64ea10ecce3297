//! Reading the audit log.

use std::{
    collections::VecDeque,
    fs::File,
    io::{self, BufRead, BufReader},
    os::fd::OwnedFd,
    path::Path,
};

use aquarium_protocols::{Error, Result, answer::Answer, text::printable};
use rustix::fs::inotify;
use serde_json::json;

use crate::{
    base::runtime::print_line,
    front::Format,
    policy::audit::{self, Entry},
};

/// Show what agents have done
#[derive(clap::Args)]
pub struct Audit {
    /// Keep printing entries as they are written
    #[arg(long, short)]
    follow: bool,
    /// How many of the latest entries
    #[arg(long, short = 'n', default_value_t = 50)]
    lines: usize,
}

struct Reader<'a> {
    file: BufReader<File>,
    /// The start of a line that is still being written.
    partial: Vec<u8>,
    session: Option<&'a str>,
}

impl Reader<'_> {
    fn latest(&mut self, count: usize) -> io::Result<VecDeque<Entry>> {
        let mut entries = VecDeque::new();
        while self.file.read_until(b'\n', &mut self.partial)? > 0 && self.partial.ends_with(b"\n") {
            match serde_json::from_slice::<Entry>(&std::mem::take(&mut self.partial)) {
                Ok(entry) if self.session.is_none_or(|session| entry.session == session) => entries.push_back(entry),
                Ok(_) => {}
                Err(fault) => eprintln!("skipped a damaged line: {fault}"),
            }
            if entries.len() > count {
                entries.pop_front();
            }
        }
        Ok(entries)
    }
}

fn watch(path: &Path) -> io::Result<OwnedFd> {
    let changes = inotify::init(inotify::CreateFlags::CLOEXEC)?;
    inotify::add_watch(&changes, path, inotify::WatchFlags::MODIFY)?;
    Ok(changes)
}

fn print_all(entries: VecDeque<Entry>, format: Format) {
    for entry in entries {
        print_line(if format == Format::Json { json!(entry).to_string() } else { printable(&entry.to_string()) });
    }
}

impl Audit {
    pub fn run(self, session: Option<&str>, format: Format) -> Result<Answer> {
        let path = audit::path();
        let unreadable = |cause| Error::io(format_args!("read {}", path.display()), cause);
        if self.follow {
            audit::open()?;
        }
        let mut reader = match File::open(&path) {
            Ok(file) => Reader { file: BufReader::new(file), partial: Vec::new(), session },
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Ok(Answer::new(json!({"entries": [], "path": path}), "nothing has been logged yet"));
            }
            Err(cause) => return Err(unreadable(cause)),
        };
        let changes = self.follow.then(|| watch(&path)).transpose().map_err(unreadable)?;
        let entries = reader.latest(self.lines).map_err(unreadable)?;
        if format == Format::Json && !self.follow {
            return Ok(Answer::new(json!({"entries": entries, "path": path}), ""));
        }
        print_all(entries, format);
        while changes.as_ref().is_some_and(|changes| rustix::io::read(changes, &mut [0; 4096]).is_ok()) {
            print_all(reader.latest(usize::MAX).map_err(unreadable)?, format);
        }
        Ok(Answer::new((), ""))
    }
}
