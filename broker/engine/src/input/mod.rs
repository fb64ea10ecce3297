//! The only code that sends input. It works out what an input would do, asks the gate, sends the input, takes the
//! app's receipt, and keeps track of how far the call has got.

mod act;
mod clicks;
mod closing;
mod holds;
mod judge;
mod receipt;
mod sender;

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

pub(crate) use act::{Act, Step};
use aquarium_elements::{effect::Press, verify::Verdict};
use aquarium_protocols::{Delivery, Point, Rect, feed::Highlight, window::WindowId};
pub use closing::{Left, close_unopposed, close_windows};
pub use holds::Holds;
pub(crate) use receipt::Receipt;
pub(crate) use sender::Sender;
use tokio::time::Instant;

use crate::gate::CommitWords;

/// What the input of earlier calls has left behind.
pub(crate) struct Memory {
    commit_words: Rc<CommitWords>,
    /// The committing commands in each window's menus, with their keys.
    shortcuts: RefCell<HashMap<WindowId, Vec<(String, Press)>>>,
    pub clicks: clicks::Clicks,
    /// When an app last gave the receipt for an input.
    pub last_receipt: Cell<Option<Instant>>,
    highlight: Cell<Highlight>,
}

impl Memory {
    pub fn new(commit_words: Rc<CommitWords>) -> Self {
        let (shortcuts, clicks, last_receipt, highlight) = Default::default();
        Self { commit_words, shortcuts, clicks, last_receipt, highlight }
    }

    pub fn highlight(&self) -> Highlight {
        self.highlight.get()
    }

    pub fn set_highlight(&self, click: Option<Point>, target: Option<Rect>) {
        self.highlight.update(|last| Highlight { serial: last.serial + 1, click, target });
    }
}

/// How an action ended. It starts as a receipt from the [`Sender`], and only a comparison makes it verified.
#[derive(Clone, Copy, Debug)]
pub struct Delivered(Delivery);

impl Delivered {
    const RECEIVED: Self = Self(Delivery::DeliveredUnverified);

    /// For an action whose result has been read back from the app.
    pub(crate) fn of(verdict: impl Into<Verdict>) -> Self {
        if verdict.into() == Verdict::Equal { Self(Delivery::DeliveredVerified) } else { Self::RECEIVED }
    }

    /// Verified if what was found after the action is what was asked for.
    pub fn compared<T: PartialEq>(self, asked: T, found: T) -> Self {
        Self::of(asked == found)
    }

    pub fn is_verified(self) -> bool {
        self.0 == Delivery::DeliveredVerified
    }

    pub fn delivery(self) -> Delivery {
        self.0
    }
}
