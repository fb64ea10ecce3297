//! The compositor, as the rest of the broker gets it: anyone may look, and only the engine may send input.

use std::{pin::pin, time::Duration};

use aquarium_compositor::{Compositor, Desktop, Pixels};
use aquarium_protocols::{
    Rect, Result,
    limits::MAX_X_SERVER_SILENCE_SECONDS,
    window::{WindowId, WindowInfo},
};
use rustix::process::Signal;
use tokio::time::timeout;

use super::host::needs_input;
use crate::base::{activity, processes};

const SECOND: Duration = Duration::from_secs(1);

/// The person's own desktop has none, so nothing can send a key or move the pointer there.
#[derive(Clone)]
pub struct Screen(Option<Compositor>);

impl Screen {
    pub(super) fn new(compositor: Option<Compositor>) -> Self {
        Self(compositor)
    }

    pub(super) async fn drive<R: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Desktop) -> R + Send + 'static,
    ) -> Result<R> {
        let compositor = self.0.as_ref().ok_or_else(|| needs_input("that"))?;
        let mut answer = pin!(compositor.with(command));
        if let Ok(answer) = timeout(SECOND, &mut answer).await {
            return answer;
        }
        // A task of its own, because the call may end before the X server's time is up.
        tokio::task::spawn_local(end_x_server_if_it_blocks(compositor.clone()));
        answer.await
    }

    /// For a caller that cannot wait.
    pub(super) fn post(&self, command: impl FnOnce(&mut Desktop) + Send + 'static) {
        if let Some(compositor) = &self.0 {
            compositor.send(command);
        }
    }

    pub async fn look<R: Send + 'static>(&self, command: impl FnOnce(&Desktop) -> R + Send + 'static) -> Result<R> {
        self.drive(|desktop| command(desktop)).await
    }

    pub async fn windows(&self) -> Result<Vec<WindowInfo>> {
        self.look(Desktop::windows).await
    }

    pub fn x11_display(&self) -> Option<u32> {
        self.0.as_ref()?.x11_display()
    }

    pub async fn capture(&self, area: Rect) -> Result<Pixels> {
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
    for server in processes::x_servers().into_iter().filter(is_ours) {
        tracing::warn!("the X server held up the desktop for {MAX_X_SERVER_SILENCE_SECONDS} s, so it was ended");
        processes::signal(server, Signal::KILL);
    }
}
