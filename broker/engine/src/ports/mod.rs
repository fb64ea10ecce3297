//! The traits through which the engine knows the world. They pass plain data.

mod processes;
mod seat;
mod source;

use std::rc::Rc;

pub use processes::*;
pub use seat::*;
pub use source::*;
use tokio::sync::watch;

/// The ports that last as long as the engine. Each call brings its own [`Seat`].
pub struct Ports {
    pub source: Rc<dyn Source>,
    pub ocr: Rc<dyn Ocr>,
    pub processes: Rc<dyn Processes>,
    pub changes: ChangeSignal,
}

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
