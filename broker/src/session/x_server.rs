//! Freeing the compositor from an X server that does not answer.
//!
//! smithay's window manager waits for the server's replies on the compositor's thread. None come
//! while the server is stopped, or is itself waiting for the compositor.

use std::{pin::pin, time::Duration};

use aquarium_compositor::Compositor;
use aquarium_protocols::{Code, Error, Result, limits::MAX_X_SERVER_SILENCE_SECONDS};
use rustix::process::Signal;
use tokio::time::timeout;

use super::processes;

/// `answer` is the compositor's.
pub async fn end_if_it_blocks<R>(answer: impl Future<Output = Result<R>>) -> Result<R> {
    let mut answer = pin!(answer);
    // Second by second, so that a time when this process was itself stopped counts as one.
    let mut seconds_asleep = 0;
    while seconds_asleep < MAX_X_SERVER_SILENCE_SECONDS {
        if let Ok(answer) = timeout(Duration::from_secs(1), &mut answer).await {
            return answer;
        }
        // A compositor that is at work is not waiting for anyone.
        seconds_asleep = if processes::is_own_thread_busy(Compositor::THREAD_NAME) { 0 } else { seconds_asleep + 1 };
    }
    let is_ours = |pid: &u32| processes::stat(*pid).is_some_and(|stat| stat.parent == std::process::id());
    let servers: Vec<_> = processes::x_servers().into_iter().filter(is_ours).collect();
    if servers.is_empty() {
        return answer.await;
    }
    servers.into_iter().for_each(|pid| processes::signal(pid, Signal::KILL));
    let message = format!(
        "the X server held up the desktop for {MAX_X_SERVER_SILENCE_SECONDS} s, so it was ended, and the X11 apps with it"
    );
    tracing::warn!("{message}");
    answer.await?;
    Err(Error::new(Code::AppUnresponsive, message, "agent_list_windows shows what is left. Open the others again."))
}
