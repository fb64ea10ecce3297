//! Pauses and lowered ceilings. They are kept outside the session, by session name and by front,
//! so that neither restarting it nor starting another is a way round them.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    fs,
    path::PathBuf,
};

use aquarium_protocols::{Error, Level, Result};
use serde::{Deserialize, Serialize};

use crate::paths::{self, Runtime};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Restraint {
    pub paused: bool,
    pub ceiling: Option<Level>,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    subjects: BTreeMap<String, Restraint>,
}

pub struct Restraints {
    path: PathBuf,
    /// This session, and the fronts that have driven it.
    subjects: RefCell<BTreeSet<String>>,
    /// What could not be stored. It still binds this session.
    unsaved: Cell<Option<Restraint>>,
}

/// What binds a front, and the session that it names.
pub fn binding(runtime: &Runtime, front: &str, session: Option<&str>) -> Restraint {
    Restraints::new(runtime, front, session).in_force()
}

impl Restraints {
    pub fn new(runtime: &Runtime, front: &str, session: Option<&str>) -> Self {
        let subjects =
            session.map(|name| format!("session {name}")).into_iter().chain([format!("front {front}")]).collect();
        Self { path: runtime.0.join(".restraints"), subjects: RefCell::new(subjects), unsaved: Cell::new(None) }
    }

    /// Binds `front` by what binds this session, and the other way round.
    pub fn add_front(&self, front: &str) {
        if self.subjects.borrow_mut().insert(format!("front {front}")) && self.in_force() != Restraint::default() {
            self.change(|_| ());
        }
    }

    fn load(&self) -> Stored {
        fs::read(&self.path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn in_force(&self) -> Restraint {
        let stored = self.load();
        let subjects = self.subjects.borrow();
        let binding = subjects.iter().filter_map(|subject| stored.subjects.get(subject)).copied();
        self.unsaved.get().unwrap_or_else(|| {
            binding.fold(Restraint::default(), |a, b| Restraint {
                paused: a.paused || b.paused,
                ceiling: a.ceiling.into_iter().chain(b.ceiling).min(),
            })
        })
    }

    pub fn change(&self, change: impl FnOnce(&mut Restraint)) {
        let mut restraint = self.in_force();
        change(&mut restraint);
        let saved = self.save(restraint).inspect_err(|error| tracing::warn!("{error}"));
        self.unsaved.set(saved.is_err().then_some(restraint));
    }

    fn save(&self, restraint: Restraint) -> Result<()> {
        let turn = paths::open_lock(&self.path.with_extension("turn"))?;
        turn.lock().map_err(Error::internal)?;
        let mut subjects = self.load().subjects;
        subjects.extend(self.subjects.borrow().iter().map(|subject| (subject.clone(), restraint)));
        subjects.retain(|_, restraint| *restraint != Restraint::default());
        paths::write_whole(
            &self.path,
            &serde_json::to_vec(&Stored { version: VERSION, subjects }).map_err(Error::internal)?,
        )
    }
}
