//! Keys and buttons that the agent holds down between calls.

use std::{cell::RefCell, time::Duration};

use aquarium_compositor::Desktop;
use aquarium_protocols::{keys::Key, limits::MAX_HOLD_SECONDS, tools::input::Button};
use tokio::{sync::oneshot, task::spawn_local, time::timeout};

use super::{Session, Shared};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Held {
    Key(Key),
    Button(Button),
}

impl Held {
    pub fn press(self, desktop: &mut Desktop, down: bool) {
        match self {
            Self::Key(key) => _ = desktop.press_key(key, down),
            Self::Button(button) => desktop.press_button(button, down),
        }
    }
}

struct Hold {
    held: Held,
    front: String,
    /// Dropping it calls off the release that is due.
    _timer: oneshot::Sender<()>,
}

#[derive(Default)]
pub struct Holds(RefCell<Vec<Hold>>);

impl Holds {
    pub fn note_down(&self, session: &Shared, held: Held, front: &str) {
        self.note_up(held);
        let (timer, called_off) = oneshot::channel();
        self.0.borrow_mut().push(Hold { held, front: front.into(), _timer: timer });
        let session = session.clone();
        spawn_local(async move {
            if timeout(Duration::from_secs(MAX_HOLD_SECONDS), called_off).await.is_err() {
                session.holds.release_one(&session, held);
            }
        });
    }

    pub fn note_up(&self, held: Held) {
        self.0.borrow_mut().retain(|hold| hold.held != held);
    }

    pub fn release_one(&self, session: &Session, held: Held) {
        self.release(session, |hold| hold.held == held);
    }

    pub fn release_those_of(&self, session: &Session, front: &str) {
        self.release(session, |hold| hold.front == front);
    }

    /// Also lets go of what the person holds.
    pub fn release_all(&self, session: &Session) {
        self.0.borrow_mut().clear();
        session.compositor.send(Desktop::release_all);
    }

    fn release(&self, session: &Session, is_due: impl Fn(&Hold) -> bool) {
        for Hold { held, .. } in self.0.borrow_mut().extract_if(.., |hold| is_due(hold)) {
            session.compositor.send(move |desktop| held.press(desktop, false));
        }
    }
}
