//! Keeps a handle on each process of each app, and logs how it ends.
//!
//! Only its parent is told of a process's end. A handle tells us too, if we have taken it in time.

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    process::ExitStatus,
    rc::Rc,
};

use aquarium_protocols::{
    tools::health::{LogLine, LogSource},
    window::WindowId,
};

use super::{
    apps::App,
    log::{Log, endings},
};
use crate::base::processes::{self, Process};

/// Each takes a file descriptor.
const MAX_WATCHED: usize = 4000;

struct Watched {
    process: Process,
    app: Rc<App>,
    name: String,
}

#[derive(Default)]
pub struct Health {
    pub log: RefCell<Log>,
    /// The windows that have been looked at.
    pub known_windows: RefCell<HashSet<WindowId>>,
    watched: RefCell<HashMap<u32, Rc<Watched>>>,
}

impl Health {
    pub fn is_watching(&self, pid: u32) -> bool {
        self.watched.borrow().contains_key(&pid)
    }

    pub fn watch(self: &Rc<Self>, pid: u32, app: Rc<App>) {
        let has_room = self.watched.borrow().len() < MAX_WATCHED || pid == app.pid;
        let Some(process) = Process::open(pid).filter(|_| has_room) else { return };
        let watched = Rc::new(Watched { process, app, name: processes::name_of(pid) });
        self.watched.borrow_mut().insert(pid, watched.clone());
        let health = self.clone();
        tokio::task::spawn_local(async move {
            watched.process.ended().await;
            health.note_end(pid, watched.process.exit_status());
        });
    }

    /// Logs the ends that have come and have not been handled yet.
    pub fn catch_up(&self) {
        let all: Vec<_> = self.watched.borrow().iter().map(|(pid, it)| (*pid, it.clone())).collect();
        for (pid, watched) in all.into_iter().filter(|(_, it)| it.process.has_ended()) {
            self.note_end(pid, watched.process.exit_status());
        }
    }

    pub fn note_end(&self, pid: u32, status: Option<ExitStatus>) {
        let (Some(watched), Some(status)) = (self.watched.borrow_mut().remove(&pid), status) else { return };
        let (app, is_first) = (&watched.app, pid == watched.app.pid);
        let has_window = app.shown_by.get() == Some(pid);
        let problem = endings::problem_of(status, app.is_dealt_with.get() || !(is_first || has_window));
        if is_first || problem.is_some() {
            app.take_in_all();
            let name = if is_first { app.name().into() } else { format!("{} (pid {pid})", watched.name) };
            let text = format!("{name} {}", endings::describe(status));
            self.log.borrow_mut().add(LogLine { pid: app.pid, source: LogSource::Exit, text, problem });
        }
    }
}
