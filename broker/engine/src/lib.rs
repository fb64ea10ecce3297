//! The engine finds an app's elements, acts on them, and reads the result back.
//!
//! It knows the desktop only through the traits in [`ports`], so all of it also runs on a simulated one. A [`Look`]
//! reads, and cannot send. An [`Actor`] also acts, through the functions of [`actions`] and [`widgets`].

pub mod actions;
pub mod gate;
mod input;
pub mod observe;
pub mod ports;
#[cfg(test)]
mod sim;
pub mod time;
pub mod widgets;

use std::{cell::RefCell, rc::Rc};

pub use actions::{Actor, Tracer};
use aquarium_elements::{Found, outline::History, refs::Refs};
use aquarium_protocols::{Code, Error, feed::Highlight};
use gate::CommitWords;
pub use input::{Delivered, Holds, Left, close_unopposed, close_windows};
pub use observe::Look;
use ports::{Ports, Seat};

/// What lasts from call to call, in a session or on the person's own desktop.
pub struct Engine {
    pub refs: Refs,
    pub snapshots: RefCell<History>,
    observed: observe::Memory,
    sent: input::Memory,
}

impl Engine {
    /// Every ref starts with `ref_tag`.
    pub fn new(ports: Ports, commit_words: Rc<CommitWords>, ref_tag: String) -> Self {
        let (observed, sent) = (observe::Memory::new(ports), input::Memory::new(commit_words));
        Self { refs: Refs::new(ref_tag), snapshots: RefCell::default(), observed, sent }
    }

    /// What viewers outline: the agent's latest target.
    pub fn highlight(&self) -> Highlight {
        self.sent.highlight()
    }

    /// Why no app has a tree, if that is so.
    pub fn tree_fault(&self) -> Option<Error> {
        self.observed.tree_fault()
    }

    /// Drops the refs and trees that earlier calls have left behind. Says whether that may have freed much memory.
    pub async fn tidy(&self, seat: &dyn Seat) -> bool {
        self.observed.tidy(&self.refs, seat).await
    }
}

pub fn not_actionable(node: &Found, why: &str, hint: &str) -> Error {
    Error::new(Code::NotActionable, format!("{} {why}", node.label()), hint).with("window", node.window())
}
