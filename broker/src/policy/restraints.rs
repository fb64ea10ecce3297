//! Pauses and lowered ceilings. They are kept outside the session, by session name and by front,
//! so that neither restarting it nor starting another is a way round them.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::PathBuf,
};

use aquarium_protocols::{Error, Level, Refusal, Result};
use serde::{Deserialize, Serialize};

use crate::base::paths::{self, Runtime};

const VERSION: u32 = 1;
/// The subject that stands for the person's own apps.
const HOST: &str = "host";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Restraint {
    pub paused: bool,
    pub ceiling: Option<Level>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    subjects: BTreeMap<String, Restraint>,
    /// For each subject that is paused, the session in which the person did that.
    #[serde(default)]
    paused_in: BTreeMap<String, String>,
}

pub struct Restraints {
    runtime: Runtime,
    path: PathBuf,
    session: Option<String>,
    /// This session, and the fronts that have driven it.
    subjects: RefCell<BTreeSet<String>>,
    /// What could not be stored. It still binds this session.
    unsaved: Cell<Option<Restraint>>,
    last_read: Cell<Restraint>,
}

impl Restraints {
    pub fn new(runtime: &Runtime, front: &str, session: Option<&str>) -> Self {
        let subjects =
            session.map(|name| format!("session {name}")).into_iter().chain([format!("front {front}")]).collect();
        Self {
            runtime: runtime.clone(),
            path: runtime.0.join(".restraints"),
            session: session.map(Into::into),
            subjects: RefCell::new(subjects),
            unsaved: Cell::default(),
            last_read: Cell::default(),
        }
    }

    /// What binds the `host` toolset alone. It needs no session, so there may be none to pause.
    pub fn of_host(runtime: &Runtime) -> Self {
        Self { subjects: RefCell::new([HOST.into()].into()), ..Self::new(runtime, "", None) }
    }

    /// Whoever has paused any agent does not expect one to go on in their own apps.
    pub fn is_any_session_paused(&self) -> bool {
        let paused = self.load().into_iter().flat_map(|it| it.subjects).filter(|(_, restraint)| restraint.paused);
        paused.into_iter().any(|(it, _)| it.strip_prefix("session ").is_some_and(|name| self.runtime.is_running(name)))
    }

    /// Binds `front` by what binds this session, and the other way round.
    pub fn add_front(&self, front: &str) {
        let is_new = self.subjects.borrow_mut().insert(format!("front {front}"));
        if is_new && self.load().is_ok() && self.in_force() != Restraint::default() {
            self.change(|_| ());
        }
    }

    fn load(&self) -> io::Result<Stored> {
        let bytes = match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Stored::default()),
            read => read?,
        };
        let stored: Stored = serde_json::from_slice(&bytes)?;
        if stored.version == VERSION { Ok(stored) } else { Err(io::Error::other("it is of another version")) }
    }

    /// Why the stored restraints cannot be read, if that is what holds the agent.
    pub fn fault(&self) -> Option<Error> {
        if self.unsaved.get().is_some() {
            return None;
        }
        let cause = self.load().err()?;
        let message = format!("you count as paused, because {} cannot be read: {cause}", self.path.display());
        Some(Error::refused(Refusal::Paused, message, "Ask the person to resume, which writes it anew."))
    }

    pub fn in_force(&self) -> Restraint {
        if let Some(unsaved) = self.unsaved.get() {
            return unsaved;
        }
        // A file that cannot be read may hold a pause.
        let Ok(stored) = self.load() else { return Restraint { paused: true, ..self.last_read.get() } };
        let subjects = self.subjects.borrow();
        let binding = subjects.iter().filter_map(|subject| stored.subjects.get(subject));
        self.last_read.set(binding.fold(Restraint::default(), |a, b| Restraint {
            paused: a.paused || b.paused,
            ceiling: a.ceiling.into_iter().chain(b.ceiling).min(),
        }));
        self.last_read.get()
    }

    /// The other session that the pause comes from, if it does.
    pub fn paused_elsewhere(&self) -> Option<String> {
        let mut origins = self.load().ok()?.paused_in;
        let origin = self.subjects.borrow().iter().find_map(|subject| origins.remove(subject));
        origin.filter(|origin| Some(origin) != self.session.as_ref())
    }

    pub fn change(&self, change: impl FnOnce(&mut Restraint)) {
        let mut restraint = self.in_force();
        change(&mut restraint);
        let saved = self.save(restraint).inspect_err(|error| tracing::warn!("{error}"));
        self.unsaved.set(saved.is_err().then_some(restraint));
    }

    pub fn save(&self, restraint: Restraint) -> Result<()> {
        let turn = paths::open_lock(&self.path.with_extension("turn"))?;
        turn.lock().map_err(Error::internal)?;
        let (mut subjects, mut paused_in) = self
            .load()
            .map_or_else(|_| (self.every_session_paused(), BTreeMap::new()), |it| (it.subjects, it.paused_in));
        let origin = self.paused_elsewhere().or(self.session.clone());
        for subject in self.subjects.borrow().iter() {
            subjects.insert(subject.clone(), restraint);
            paused_in.extend(origin.clone().map(|origin| (subject.clone(), origin)));
        }
        paused_in.retain(|subject, _| subjects.get(subject).is_some_and(|restraint| restraint.paused));
        subjects.retain(|_, restraint| *restraint != Restraint::default());
        paths::write_whole(
            &self.path,
            &serde_json::to_vec(&Stored { version: VERSION, subjects, paused_in }).map_err(Error::internal)?,
        )
    }

    /// What takes the place of a file that cannot be read. Resuming one session must not resume the others.
    fn every_session_paused(&self) -> BTreeMap<String, Restraint> {
        let paused = Restraint { paused: true, ceiling: None };
        self.runtime.running_sessions().into_iter().map(|name| (format!("session {name}"), paused)).collect()
    }
}
