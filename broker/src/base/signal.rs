//! The signal that every wait in a session listens to.

use tokio::sync::watch;

/// Wakes whoever waits for something to change: the screen, a tree, an app, or the person's choices.
#[derive(Clone, Default)]
pub struct ChangeSignal(watch::Sender<()>);

impl ChangeSignal {
    pub fn announce(&self) {
        self.0.send_replace(());
    }

    pub fn subscribe(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}
