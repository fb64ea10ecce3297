//! A session's seat: its compositor. The rest of the broker may look through it, and only the engine and the person's
//! viewers send input.

mod clipboard;
mod input;
mod person;
mod seat;

use std::{pin::pin, time::Duration};

use aquarium_compositor::{Compositor, Desktop, Pixels};
use aquarium_engine::ports::ChangeSignal;
use aquarium_protocols::{Rect, Result, limits::MAX_X_SERVER_SILENCE_SECONDS, window::WindowId};
use rustix::process::Signal;
use tokio::time::timeout;

use crate::base::{activity, processes};

const SECOND: Duration = Duration::from_secs(1);

pub struct Screen {
    compositor: Compositor,
    changes: ChangeSignal,
    area: Rect,
    scale: f64,
}

impl Screen {
    pub fn new(compositor: Compositor, changes: ChangeSignal, area: Rect, scale: f64) -> Self {
        Self { compositor, changes, area, scale }
    }

    async fn drive<R: Send + 'static>(&self, command: impl FnOnce(&mut Desktop) -> R + Send + 'static) -> Result<R> {
        let mut answer = pin!(self.compositor.with(command));
        if let Ok(answer) = timeout(SECOND, &mut answer).await {
            return answer;
        }
        // A task of its own, because the call may end before the X server's time is up.
        tokio::task::spawn_local(end_x_server_if_it_blocks(self.compositor.clone()));
        answer.await
    }

    pub async fn look<R: Send + 'static>(&self, command: impl FnOnce(&Desktop) -> R + Send + 'static) -> Result<R> {
        self.drive(|desktop| command(desktop)).await
    }

    pub fn x11_display(&self) -> Option<u32> {
        self.compositor.x11_display()
    }

    pub async fn capture_area(&self, area: Rect) -> Result<Pixels> {
        self.drive(move |desktop| desktop.capture(area)).await?
    }

    /// `None` if the window has closed.
    pub async fn capture_window(&self, id: WindowId) -> Result<Option<Pixels>> {
        self.drive(move |desktop| desktop.capture_window(id)).await?.transpose()
    }

    /// With the windows of excluded apps, which the agent's pictures blank.
    pub async fn capture_for_person(&self, area: Rect) -> Result<Pixels> {
        self.drive(move |desktop| desktop.capture_for_person(area)).await?
    }

    pub async fn shut_down(&self) {
        let _ = self.drive(|desktop| desktop.shut_down()).await;
    }
}

/// smithay's window manager waits for the X server's replies on the compositor's thread. None come while the server is
/// stopped, or is itself waiting for the compositor.
async fn end_x_server_if_it_blocks(compositor: Compositor) {
    let mut answer = pin!(compositor.with(|_| ()));
    // Second by second, so that a time when this process was itself stopped counts as one.
    let mut seconds_asleep = 1;
    while seconds_asleep < MAX_X_SERVER_SILENCE_SECONDS {
        if timeout(SECOND, &mut answer).await.is_ok() {
            return;
        }
        // A compositor that is at work is not waiting for anyone.
        seconds_asleep = if activity::is_own_thread_busy(Compositor::THREAD_NAME) { 0 } else { seconds_asleep + 1 };
    }
    let is_ours = |pid: &u32| processes::stat(*pid).is_some_and(|stat| stat.parent == std::process::id());
    for server in activity::x_servers().into_iter().filter(is_ours) {
        tracing::warn!("the X server held up the desktop for {MAX_X_SERVER_SILENCE_SECONDS} s, so it was ended");
        processes::signal(server, Signal::KILL);
    }
}
