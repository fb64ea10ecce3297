//! The processes of apps, as `/proc` and the session's list of apps tell of them.

use std::{
    cell::RefCell,
    collections::HashMap,
    os::unix::process::ExitStatusExt,
    path::{Path, PathBuf},
    rc::Rc,
    time::Duration,
};

use aquarium_compositor::Compositor;
use aquarium_engine::ports::{ChangeSignal, Ending, FileKind, IdleMoment, OpenedApp, Processes, Rest};
use aquarium_protocols::window::WindowInfo;
use async_trait::async_trait;
use tokio::time::timeout;

use crate::{
    base::{
        activity,
        processes::{self, Process},
    },
    session::apps::{App, Apps},
};

/// A process whose window has gone is given this long to show that it is ending too.
const DEATH_NOTICE: Duration = Duration::from_millis(100);
/// A shell reports a command that a signal has ended with this plus the signal's number.
const SIGNAL_STATUS: i32 = 128;
const LAST_SIGNAL: i32 = 64;
/// Beyond this many, the handles of processes that have ended are dropped.
const MOST_HELD: usize = 32;

/// A process that has been sent input. Once it has ended, neither its handle nor its app could be found.
struct Held {
    process: Process,
    app: Option<Rc<App>>,
}

pub struct Procfs {
    apps: Rc<Apps>,
    changes: ChangeSignal,
    held: RefCell<HashMap<u32, Rc<Held>>>,
}

impl Procfs {
    pub fn new(apps: Rc<Apps>, changes: ChangeSignal) -> Self {
        Self { apps, changes, held: RefCell::default() }
    }

    /// The program that was started, such as a shell or the sandbox, may pass on how the process `pid` ended.
    async fn ending_told_by(&self, app: &App, pid: u32) -> Ending {
        let mut changes = self.changes.subscribe();
        let reaped = async { while app.ending().is_none() && changes.changed().await.is_ok() {} };
        let _ = timeout(3 * DEATH_NOTICE, reaped).await;
        match (app.signal(), app.exit_status().map(|status| status - SIGNAL_STATUS)) {
            (Some(signal), _) => Ending::Signal(signal),
            (_, Some(signal @ 1..=LAST_SIGNAL)) if app.pid != pid => Ending::Signal(signal),
            (_, Some(_)) => Ending::Orderly,
            (None, None) => Ending::Unknown,
        }
    }
}

#[async_trait(?Send)]
impl Processes for Procfs {
    fn is_stopped(&self, pid: u32) -> bool {
        processes::is_stopped(pid)
    }

    fn is_ending(&self, pid: u32) -> bool {
        processes::is_ending(pid)
    }

    fn is_busy(&self, pid: u32) -> bool {
        activity::is_busy(pid)
    }

    fn is_app_busy(&self, window: &WindowInfo) -> bool {
        let x_servers = if window.x11 { activity::x_servers() } else { Vec::new() };
        activity::is_any_busy(&[window.pid.map(activity::with_helpers).unwrap_or_default(), x_servers].concat())
    }

    async fn until_idle(&self, pid: u32) -> Rest {
        activity::until_idle(pid, &[]).await
    }

    fn idle_moment(&self, window: &WindowInfo) -> Option<IdleMoment> {
        let moment = window.pid.filter(|_| !window.x11).and_then(activity::idle_moment);
        moment.filter(|_| !activity::is_own_thread_busy(Compositor::THREAD_NAME))
    }

    fn has_run_since(&self, moment: &IdleMoment) -> bool {
        activity::processor_time(&moment.pids) != moment.processor_time
    }

    fn hold(&self, pid: u32) {
        let mut held = self.held.borrow_mut();
        if held.get(&pid).is_some_and(|it| !it.process.has_ended()) {
            return;
        }
        if held.len() >= MOST_HELD {
            held.retain(|_, it| !it.process.has_ended());
        }
        held.extend(Process::open(pid).map(|process| (pid, Rc::new(Held { process, app: self.apps.owner_of(pid) }))));
    }

    async fn ending(&self, pid: u32) -> Ending {
        let Some(held) = self.held.borrow().get(&pid).cloned() else { return Ending::Unknown };
        // On a busy machine, a process takes longer than the notice to be cleared away.
        if timeout(DEATH_NOTICE, held.process.ended()).await.is_err() && !processes::is_ending(pid) {
            return Ending::Orderly;
        }
        held.process.ended().await;
        match (held.process.exit_status(), &held.app) {
            (Some(status), _) => status.signal().map_or(Ending::Orderly, Ending::Signal),
            (None, Some(app)) => self.ending_told_by(app, pid).await,
            (None, None) => Ending::Unknown,
        }
    }

    async fn ended(&self, pid: u32) {
        processes::ended(pid).await;
    }

    fn libraries(&self, pid: u32) -> String {
        processes::mappings(pid)
    }

    fn file(&self, window: &WindowInfo, path: &Path) -> Option<FileKind> {
        let root = window.pid.map(|pid| PathBuf::from(format!("/proc/{pid}/root"))).filter(|root| root.exists());
        let facts = root.unwrap_or_else(|| "/".into()).join(path.strip_prefix("/").unwrap_or(path)).metadata().ok()?;
        Some(match (facts.is_file(), facts.is_dir()) {
            (true, _) => FileKind::File,
            (_, true) => FileKind::Folder,
            _ => FileKind::Other,
        })
    }

    fn app(&self, pid: u32, all: &[WindowInfo]) -> Option<OpenedApp> {
        let app = self.apps.all().into_iter().rfind(|app| app.pid == pid)?;
        let is_its_own = |window: &&WindowInfo| {
            // A second start may only have shown a window that was open already.
            app.first_window.get().is_some_and(|(id, _)| id == window.id)
                || self.apps.owner_of_window(window, all).is_some_and(|owner| owner.pid == pid)
        };
        Some(OpenedApp { windows: all.iter().filter(is_its_own).cloned().collect(), ending: app.ending() })
    }
}
