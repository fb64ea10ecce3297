//! The audit log: a line of JSON for each call, and for each thing that the person changes.
//!
//! It holds no typed text, no value and no clipboard.

use std::{
    cell::RefCell,
    fmt,
    fs::{File, OpenOptions},
    io::{self, Write},
    os::unix::fs::{FileExt, OpenOptionsExt},
    path::PathBuf,
    time::SystemTime,
};

use aquarium_protocols::{
    Code, Delivery, Error, Result,
    error::json_name,
    feed::Choice,
    text::{prefix, quote_short},
    tools::Tool,
};
use rustix::{
    fs::{FallocateFlags, fallocate},
    io::Errno,
};
use serde::{Deserialize, Serialize};

use crate::base::{paths, secrets};

/// What the log has as the session of an entry that has none.
pub const NO_SESSION: &str = "-";
const VERSION: u32 = 1;
const MAX_NOTE_BYTES: usize = 500;
const RESERVED_BYTES: u64 = 8192;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    pub version: u32,
    pub time: String,
    pub session: String,
    /// The front that called, or `person`.
    pub by: String,
    pub tool: String,
    pub target: Option<String>,
    pub intent: Option<String>,
    /// `ok`, `cancelled`, or an error code.
    pub outcome: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consent: Option<Choice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
}

impl Entry {
    /// A call that ends with no outcome was cancelled.
    pub fn begun(front: &str, tool: &Tool, intent: Option<&str>) -> Self {
        let intent = intent.map(Into::into);
        Self { by: front.into(), tool: tool.name.into(), intent, outcome: "cancelled".into(), ..Self::default() }
    }

    pub fn note_outcome<T>(&mut self, outcome: &Result<T>) {
        self.outcome = outcome.as_ref().map_or_else(|error| json_name(error.code), |_| "ok".into());
        self.reason = outcome.as_ref().err().and_then(|error| error.details.get("reason")?.as_str().map(Into::into));
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {} {} {}", self.time, self.session, self.by, self.tool, self.outcome)?;
        if let Some(reason) = &self.reason {
            write!(f, " ({reason})")?;
        }
        if let Some(target) = &self.target {
            write!(f, ": {}", target.replace('\n', " "))?;
        }
        if let Some(choice) = self.consent {
            write!(f, " [{}]", choice.label())?;
        }
        match &self.intent {
            Some(intent) => write!(f, " because {}", quote_short(intent, 200)),
            None => Ok(()),
        }
    }
}

/// It is masked before it is cut, or the start of a secret could be left.
fn note_of(text: &str) -> String {
    prefix(&secrets::masked(text), MAX_NOTE_BYTES).into()
}

pub fn path() -> PathBuf {
    paths::state_dir().join("audit.jsonl")
}

fn unwritable(cause: impl fmt::Display) -> Error {
    let message = format!("nothing was done, because the audit log {} cannot be written: {cause}", path().display());
    Error::new(Code::ActionFailed, message, "Make it writable, or free some room on its disk.")
}

/// Opened for each entry, so that it can be moved away or deleted at any time.
pub fn open() -> Result<File> {
    paths::make_private_dir(&paths::state_dir()).map_err(|error| unwritable(error.message))?;
    OpenOptions::new().create(true).read(true).append(true).mode(0o600).open(path()).map_err(unwritable)
}

pub struct Log {
    session: String,
    /// Lines that could not be written yet.
    backlog: RefCell<Vec<u8>>,
}

impl Log {
    pub fn new(session: &str) -> Self {
        Self { session: session.into(), backlog: RefCell::default() }
    }

    /// Makes sure, before an action, that its entry will fit.
    pub fn reserve(&self) -> Result<()> {
        let file = open()?;
        self.flush(&file).map_err(unwritable)?;
        match fallocate(&file, FallocateFlags::KEEP_SIZE, file.metadata().map_err(unwritable)?.len(), RESERVED_BYTES) {
            Ok(()) | Err(Errno::OPNOTSUPP | Errno::NOSYS) => Ok(()),
            Err(cause) => Err(unwritable(cause)),
        }
    }

    pub fn write(&self, entry: Entry) {
        let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let [target, intent] = [&entry.target, &entry.intent].map(|text| text.as_deref().map(note_of));
        let line =
            serde_json::json!(Entry { version: VERSION, time, session: self.session.clone(), target, intent, ..entry });
        self.backlog.borrow_mut().extend(format!("{line}\n").bytes());
        if let Err(error) = open().and_then(|file| self.flush(&file).map_err(unwritable)) {
            tracing::warn!("{error}");
        }
    }

    pub fn note_person(&self, what: &str, value: String) {
        self.write(Entry {
            by: "person".into(),
            tool: what.into(),
            target: Some(value),
            outcome: "ok".into(),
            ..Entry::default()
        });
    }

    /// The session has outlived its front.
    pub fn note_kept(&self, front: &str, why: String) {
        let (by, tool, outcome) = (front.into(), "keep".into(), "ok".into());
        self.write(Entry { by, tool, target: Some(why), outcome, ..Entry::default() });
    }

    fn flush(&self, mut file: &File) -> io::Result<()> {
        let mut backlog = self.backlog.borrow_mut();
        if backlog.is_empty() {
            return Ok(());
        }
        // A line that a crash cut short must not swallow the next.
        let mut last = [b'\n'];
        file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
        if last != *b"\n" && !backlog.starts_with(b"\n") {
            backlog.insert(0, b'\n');
        }
        file.write_all(&backlog)?;
        backlog.clear();
        Ok(())
    }
}
