//! A running session: its compositor, buses, apps and viewers.

pub mod apps;
mod buses;
mod credentials;
pub mod daemon;
pub mod desktop_entries;
pub mod environment;
pub mod feed;
pub mod holds;
pub mod keeper;
pub mod notifications;
mod person_input;
pub mod processes;
mod profile;
pub mod quirks;
mod sandbox;
mod server;
mod x_server;

use std::{
    cell::{Cell, OnceCell, RefCell},
    path::PathBuf,
    rc::Rc,
    time::{Duration, Instant},
};

use aquarium_compositor::{Compositor, Desktop};
use aquarium_protocols::{Rect, Result, window::WindowInfo};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, Notify, watch};

use crate::{
    a11y::Accessibility, action::LastClick, paths::Runtime, picture::Album, policy::Policy, settings::Settings,
};

/// What a session is started with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub name: String,
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub profile: String,
    /// Its profile is kept in its own directory, and goes with it.
    pub is_throwaway: bool,
    /// Where it was started from.
    pub directory: Option<PathBuf>,
    /// The front that started it.
    pub starter: String,
    pub runtime: Runtime,
    pub settings: Settings,
}

impl Spec {
    pub fn dir(&self) -> PathBuf {
        self.runtime.session_dir(&self.name)
    }

    /// The apps' `XDG_RUNTIME_DIR`. The control socket is outside it.
    fn apps_dir(&self) -> PathBuf {
        self.dir().join("run")
    }

    pub fn screen(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height as i32)
    }
}

/// Wakes whoever waits for something to change: the screen, a tree, an app, or the person's mind.
#[derive(Clone, Default)]
pub struct News(watch::Sender<()>);

impl News {
    pub fn announce(&self) {
        self.0.send_replace(());
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}

/// Calls and viewers, which keep a session from being idle.
pub struct Activity {
    open: Cell<usize>,
    last_ended: Cell<Instant>,
}

impl Activity {
    /// It lasts until the result is dropped.
    fn begin(&self) -> impl Sized {
        self.open.update(|count| count + 1);
        crate::action::on_drop(|| {
            self.open.update(|count| count - 1);
            self.last_ended.set(Instant::now());
        })
    }

    fn idle_for(&self) -> Duration {
        if self.open.get() > 0 { Duration::ZERO } else { self.last_ended.get().elapsed() }
    }
}

impl Default for Activity {
    fn default() -> Self {
        Self { open: Cell::new(0), last_ended: Cell::new(Instant::now()) }
    }
}

pub struct Session {
    pub spec: Spec,
    pub compositor: Compositor,
    pub news: News,
    activity: Activity,
    pub environment: environment::Environment,
    pub apps: apps::Apps,
    pub a11y: Accessibility,
    pub notifications: notifications::Inbox,
    pub browser: crate::browser::Browser,
    pub credentials: credentials::Credentials,
    pub policy: Policy,
    pub feed: feed::Feed,
    pub holds: holds::Holds,
    pub album: RefCell<Album>,
    pub trace: OnceCell<crate::trace::Recorder>,
    pub last_click: Cell<Option<LastClick>>,
    /// When input last went out that may have scrolled a page.
    pub last_scroll: Cell<Option<tokio::time::Instant>>,
    /// Held while an action runs. Reads and waits go on beside it.
    pub turn: Mutex<()>,
    /// Why no viewer opened at the start, if one was wanted.
    pub viewer_fault: RefCell<Option<String>>,
    pub stop_requested: Notify,
}

pub type Shared = Rc<Session>;

impl Session {
    pub async fn desktop<R: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Desktop) -> R + Send + 'static,
    ) -> Result<R> {
        x_server::end_if_it_blocks(self.compositor.with(command)).await
    }

    /// From now on it is in no answer, log or trace.
    pub fn keep_secret(&self, secret: &str) {
        self.credentials.masks.borrow_mut().add(secret);
        self.trace.get().into_iter().for_each(|recorder| recorder.keep_out(secret));
    }

    pub async fn windows(&self) -> Result<Vec<WindowInfo>> {
        self.desktop(|desktop| desktop.windows()).await
    }
}
