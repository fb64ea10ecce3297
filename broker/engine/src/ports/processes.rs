//! The processes of apps: whether they are at work, and how they ended.

use std::{path::Path, time::Duration};

use aquarium_protocols::window::WindowInfo;
use async_trait::async_trait;

/// How a wait for an app to rest has ended.
#[must_use]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rest {
    Idle,
    /// The wait gave up.
    StillBusy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The process runs on, or has exited of its own accord.
    Orderly,
    Signal(i32),
    Unknown,
}

/// A moment at which no process of the session had work to do.
pub struct IdleMoment {
    pub pids: Vec<u32>,
    pub processor_time: Duration,
    /// The app's next timer is due this long after the app last ran.
    pub next_timer: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    Other,
}

/// An app that was opened in the session.
pub struct OpenedApp {
    pub windows: Vec<WindowInfo>,
    /// How it ended, as in "exited with status 1".
    pub ending: Option<String>,
}

#[async_trait(?Send)]
pub trait Processes {
    /// Stopped by a signal, or by a debugger.
    fn is_stopped(&self, pid: u32) -> bool;
    /// True from before the process's windows close.
    fn is_ending(&self, pid: u32) -> bool;
    /// Whether this one process is at work.
    fn is_busy(&self, pid: u32) -> bool;
    /// Whether any process that works for a window is at work, such as a browser's renderer or the X server.
    fn is_app_busy(&self, window: &WindowInfo) -> bool;
    /// Waits for a process and its helpers to rest. It gives up on a busy process soon, and on a stopped one never.
    async fn until_idle(&self, pid: u32) -> Rest;
    /// `None` if anything is at work, or if the app's timers cannot be told.
    fn idle_moment(&self, window: &WindowInfo) -> Option<IdleMoment>;
    fn has_run_since(&self, moment: &IdleMoment) -> bool;

    /// Comes before input is sent to a process. Without it, [`Self::ending`] cannot tell how the process ended.
    fn hold(&self, pid: u32);
    /// For a process whose window has gone.
    async fn ending(&self, pid: u32) -> Ending;
    /// Returns once the process has ended.
    async fn ended(&self, pid: u32);

    /// The names of the files that a process has loaded.
    fn libraries(&self, pid: u32) -> String;
    /// What a window's process finds at a path. It may be in a sandbox.
    fn file(&self, window: &WindowInfo, path: &Path) -> Option<FileKind>;
    /// The app that was opened as `pid`. `all` are the open windows.
    fn app(&self, pid: u32, all: &[WindowInfo]) -> Option<OpenedApp>;
}
