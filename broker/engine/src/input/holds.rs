//! Keys and buttons that the agent holds down between calls. Letting go of them passes no gate.

use std::{cell::RefCell, rc::Rc, time::Duration};

use aquarium_protocols::limits::MAX_HOLD_SECONDS;
use tokio::{sync::oneshot, task::spawn_local};

use crate::{
    ports::{Held, Input, Seat},
    time,
};

struct Hold {
    held: Held,
    front: String,
    /// Dropping it calls off the release that is due.
    _timer: oneshot::Sender<()>,
}

#[derive(Clone)]
pub struct Holds {
    seat: Rc<dyn Seat>,
    list: Rc<RefCell<Vec<Hold>>>,
}

impl Holds {
    pub fn new(seat: Rc<dyn Seat>) -> Self {
        Self { seat, list: Rc::default() }
    }

    pub(crate) fn note_down(&self, held: Held, front: &str) {
        self.note_up(held);
        let (timer, called_off) = oneshot::channel();
        self.list.borrow_mut().push(Hold { held, front: front.into(), _timer: timer });
        let holds = self.clone();
        spawn_local(async move {
            if time::within(Duration::from_secs(MAX_HOLD_SECONDS), called_off).await.is_none() {
                holds.release_one(held);
            }
        });
    }

    pub(crate) fn note_up(&self, held: Held) {
        self.list.borrow_mut().retain(|hold| hold.held != held);
    }

    pub fn release_one(&self, held: Held) {
        self.release(|hold| hold.held == held);
    }

    pub fn release_those_of(&self, front: &str) {
        self.release(|hold| hold.front == front);
    }

    /// Also lets go of what the person holds.
    pub fn release_all(&self) {
        self.list.borrow_mut().clear();
        self.seat.post(Input::ReleaseAll);
    }

    fn release(&self, is_due: impl Fn(&Hold) -> bool) {
        for Hold { held, .. } in self.list.borrow_mut().extract_if(.., |hold| is_due(hold)) {
            self.seat.post(match held {
                Held::Key(_) => Input::Release(held),
                Held::Button(button) => Input::Abandon(button, Vec::new()),
            });
        }
    }
}
