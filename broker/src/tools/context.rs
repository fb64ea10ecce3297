//! What handlers work with, and what they give back.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use aquarium_engine::{
    Actor, Delivered, Engine, Holds,
    gate::{Gate, StandingAnswers},
    ports::ChangeSignal,
    time::Budget,
};
use aquarium_protocols::{
    Delivery, Error, Result,
    answer::{Answer, Picture},
    tools::{Common, Invocation, cred::Credential},
    wire::Caller,
};
use futures_util::future::LocalBoxFuture;
use serde::Serialize;
use tokio::sync::SetOnce;

use super::{browser::Browser, cred::Credentials};
use crate::{
    adapters::compositor::Screen,
    base::{picture::Screenshots, secrets, settings::Settings, stamps::Moment},
    policy::{Oversight, questions::Asker},
    session::{Spec, apps::Apps, environment::Environment, notifications::Inbox, tray::Tray},
    trace::Recorder,
};

/// A running session.
pub struct Session {
    pub spec: Spec,
    pub engine: Engine,
    pub screen: Rc<Screen>,
    pub apps: Rc<Apps>,
    pub holds: Holds,
    pub changes: ChangeSignal,
    pub oversight: Oversight,
    pub environment: Environment,
    pub notifications: Inbox,
    pub tray: Tray,
    pub browser: Browser,
    pub credentials: Credentials,
    pub screenshots: RefCell<Screenshots>,
    pub trace: OnceCell<Rc<Recorder>>,
    /// Held while an action runs. Reads and waits go on beside it.
    pub turn: tokio::sync::Mutex<()>,
    /// When the last action began.
    pub last_action: Moment,
    /// Why no viewer opened at the start, if one was wanted.
    pub viewer_fault: RefCell<Option<String>>,
    /// Why it has outlived the client that started it.
    pub kept: RefCell<Option<String>>,
    pub stop_requested: SetOnce<Windows>,
}

/// What a session that stops has still to do about its windows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Windows {
    AreToBeClosed,
    AreDealtWith,
}

impl Session {
    pub fn stop(&self, windows: Windows) {
        let _ = self.stop_requested.set(windows);
    }

    /// For one that is known before it is typed, so that a trace can number it wherever it stands.
    pub fn keep_secret(&self, secret: &str) {
        secrets::keep(secret);
        if let Some(recorder) = self.trace.get() {
            recorder.keep_out(secret);
        }
    }
}

/// One call in a session.
pub struct Context<'a> {
    pub session: &'a Session,
    pub actor: &'a Actor<'a>,
    pub gate: &'a Gate<'a>,
    pub caller: &'a Caller,
    pub common: &'a Common,
    /// Absent if the front cannot put a question to the person.
    pub asker: Option<&'a Asker>,
    /// Runs another tool as a call of its own, which is gated, traced and audited like any.
    pub run_step: &'a dyn Fn(Invocation) -> LocalBoxFuture<'a, Result<Answer>>,
}

/// One call that a front runs itself, on the person's machine.
pub struct HostContext<'a> {
    pub settings: &'a Settings,
    pub budget: &'a Budget,
    pub gate: &'a Gate<'a>,
    pub common: &'a Common,
    pub caller: &'a Caller,
    /// How far the call's input has got, where it goes through the engine.
    pub progress: &'a Cell<Delivery>,
    /// The process ends with the call.
    pub is_one_command: bool,
    pub standing_answers: &'a StandingAnswers,
    /// Passes this call on to its session, with a credential.
    pub relay: &'a dyn Fn(Credential) -> LocalBoxFuture<'a, Result<Answer>>,
}

/// A handler's result. `T` is the answer that its tool declares.
pub struct Done<T> {
    pub data: T,
    pub text: String,
    pub picture: Option<Picture>,
    delivery: Option<Delivery>,
}

impl<T: Serialize> Done<T> {
    pub fn new(data: T, text: impl Into<String>) -> Self {
        Self { data, text: text.into(), picture: None, delivery: None }
    }

    /// For an action of the engine's.
    pub fn delivered(self, delivered: Delivered) -> Self {
        Self { delivery: Some(delivered.delivery()), ..self }
    }

    /// For an action on the host whose result has been read back. Any other counts as unverified.
    pub fn read_back_on_host(self) -> Self {
        Self { delivery: Some(Delivery::DeliveredVerified), ..self }
    }

    pub fn with_picture(self, picture: Option<Picture>) -> Self {
        Self { picture, ..self }
    }

    pub fn with_lines(mut self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for line in lines {
            self.text.push_str(if self.text.is_empty() { "" } else { "\n" });
            self.text.push_str(line.as_ref());
        }
        self
    }

    pub fn into_answer(self) -> Result<Answer> {
        let data = serde_json::to_value(self.data).map_err(Error::internal)?;
        let mut answer = Answer { data, text: self.text, picture: self.picture };
        if let Some(delivery) = self.delivery {
            answer.set("delivery", delivery);
        }
        Ok(answer)
    }
}

/// One line for each item, or `if_none`.
pub fn lines_or<T>(items: &[T], line: impl Fn(&T) -> String, if_none: &str) -> String {
    if items.is_empty() { if_none.into() } else { items.iter().map(line).collect::<Vec<_>>().join("\n") }
}
