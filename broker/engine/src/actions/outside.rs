//! Input that goes by neither the seat nor a tree: a signal, a bus, a browser's own protocol. The caller's `work`
//! sends it, once the gate has allowed it. Each `description` completes "The agent wants to …".

use aquarium_protocols::{Result, window::WindowInfo};

use super::{Actor, window};
use crate::{Delivered, input::Act};

/// A command that is in no tree, such as a tray menu's.
pub struct Command<'a> {
    pub name: &'a str,
    /// What it is an answer to.
    pub question: Option<String>,
}

/// `window` is that of the app which gets the input. This returns with that app's receipt.
pub async fn deliver<T>(
    actor: &Actor<'_>,
    description: String,
    command: Option<Command<'_>>,
    window: Option<&WindowInfo>,
    work: impl Future<Output = Result<T>>,
) -> Result<(T, Delivered)> {
    let act =
        command.map_or(Act::Outside(window), |Command { name, question }| Act::Command { name, question, window });
    actor.sender.deliver_by(&act.main(description), work).await
}

/// For work that starts a process, and has done nothing if it fails.
pub async fn start<T>(
    actor: &Actor<'_>,
    description: String,
    work: impl FnOnce() -> Result<T>,
) -> Result<(T, Delivered)> {
    actor.sender.deliver_at_once(&Act::Outside(None).main(description), work).await
}

/// For work that ends the app of `windows`. Unless nothing needs consent, the app is first asked to close.
pub async fn end(
    actor: &Actor<'_>,
    description: &str,
    windows: &[WindowInfo],
    is_its_own: impl Fn(&WindowInfo) -> bool,
    work: impl FnOnce(),
) -> Result<Delivered> {
    let step = Act::Outside(windows.first()).main(description);
    if !windows.is_empty() && actor.sender.judge().minds_commits().await {
        actor.sender.authorize(&step).await?;
        window::close_before(actor, description, is_its_own).await?;
    }
    let ending = || {
        work();
        Ok(())
    };
    Ok(actor.sender.deliver_at_once(&step, ending).await?.1)
}

/// Has the gate judge a command that later input will run, so that a refusal comes before any input.
pub(crate) async fn authorize(actor: &Actor<'_>, description: String, name: &str, window: &WindowInfo) -> Result<()> {
    let act = Act::Command { name, question: None, window: Some(window) };
    actor.sender.authorize(&act.main(description)).await.map(drop)
}
