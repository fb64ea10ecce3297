//! What a hand does: pointing, typing, dragging, scrolling, going through menus. Only these functions use `input`.

mod aim;
pub mod clipboard;
pub mod drag;
pub mod focus;
pub mod keyboard;
mod keypad;
pub mod menu;
pub mod outside;
pub mod pointer;
pub mod request;
pub mod scroll;
pub(crate) mod sheet;
pub mod tab_order;
mod typist;
pub mod window;

use std::{ops::Deref, rc::Rc};

pub use aim::{Spot, unobstructed};
pub(crate) use aim::{act_on, control_of};
use aquarium_elements::Found;
use aquarium_protocols::{Delivery, Point, Rect, window::WindowInfo};
use async_trait::async_trait;
pub(crate) use typist::Typist;

use crate::{Look, gate::Gate, input::Sender};

/// Is told what a call is about to do, so that it can keep a trace of it.
#[async_trait(?Send)]
pub trait Tracer {
    async fn aimed(&self, look: &Look<'_>, point: Point, bounds: Option<Rect>);
    /// Text is about to go to whatever has the focus in a window.
    async fn before_text(&self, look: &Look<'_>, window: &WindowInfo);
    async fn after_text(&self, look: &Look<'_>, window: &WindowInfo);
    fn sent_secret(&self, window: &WindowInfo);
}

/// The engine as one call acts with it. It reads as a [`Look`] does.
pub struct Actor<'a> {
    look: Rc<Look<'a>>,
    sender: Sender<'a>,
    gate: &'a Gate<'a>,
    tracer: Option<&'a dyn Tracer>,
}

impl<'a> Deref for Actor<'a> {
    type Target = Look<'a>;

    fn deref(&self) -> &Look<'a> {
        &self.look
    }
}

impl<'a> Actor<'a> {
    /// `reports_changes` says that the answer will list what has changed.
    pub fn new(look: Look<'a>, gate: &'a Gate<'a>, tracer: Option<&'a dyn Tracer>, reports_changes: bool) -> Self {
        let look = Rc::new(look);
        Self { sender: Sender::new(&look, gate, reports_changes), look, gate, tracer }
    }

    /// How far the call's input has got.
    pub fn progress(&self) -> Delivery {
        self.sender.progress()
    }

    /// Runs a step on the side, such as closing a menu, and leaves the audit log naming what the call was about.
    pub async fn aside<T>(&self, step: impl Future<Output = T>) -> T {
        self.gate.keeping_target(step).await
    }

    /// From now on the field is read as a password is: not at all.
    pub fn keep_secret(&self, field: &Found) {
        self.elements().keep_secret(field);
        self.note_secret(field);
    }

    /// The call is about to send a secret to a field.
    pub(crate) fn note_secret(&self, field: &Found) {
        self.tracer.inspect(|tracer| tracer.sent_secret(field.window()));
    }

    /// Has viewers outline the call's target.
    pub(crate) fn highlight(&self, area: Option<Rect>) {
        self.engine().sent.set_highlight(None, area);
    }
}
