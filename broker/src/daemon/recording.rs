//! A session in which the person's work is recorded.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use aquarium_protocols::{
    Point,
    answer::Answer,
    feed::{self, Mode, PersonInput},
};
use tokio::{
    sync::{Mutex, Notify},
    time::sleep,
};

use super::{looking::looking, person};
use crate::{tools::Session, trace::Scribe};

/// A pointer that has not moved for this long is pointing at something.
const REST: Duration = Duration::from_millis(150);

#[derive(Default)]
pub struct Recording {
    /// Absent while nothing is being recorded.
    shown: RefCell<Option<feed::Recording>>,
    scribe: Mutex<Scribe>,
    pointer: Cell<Point>,
    has_moved: Notify,
    is_finished: Notify,
}

impl Recording {
    pub fn shown(&self) -> Option<feed::Recording> {
        self.shown.borrow().clone()
    }

    pub fn is_on(&self) -> bool {
        self.shown.borrow().is_some()
    }

    fn show(&self, session: &Session, change: impl FnOnce(&mut feed::Recording)) {
        self.shown.borrow_mut().as_mut().map(change);
        session.changes.announce();
    }

    pub fn toggle_asserting(&self, session: &Session) {
        self.show(session, |shown| shown.is_asserting ^= true);
    }

    pub fn finish(&self) {
        self.is_finished.notify_one();
    }

    /// Says whether the input is meant for the app.
    pub async fn take_in(&self, session: &Session, input: &PersonInput) -> bool {
        let Some(is_asserting) = self.shown().map(|shown| shown.is_asserting) else { return true };
        self.has_moved.notify_one();
        let mut scribe = self.scribe.lock().await;
        let is_assertion = is_asserting && matches!(input, PersonInput::Button { down: true, .. });
        let has_asserted = is_assertion && looking(session, async |look| scribe.assert_here(look).await).await;
        if !is_assertion {
            looking(session, async |look| scribe.note(look, input).await).await;
        }
        if let PersonInput::Move(point) = input {
            self.pointer.set(*point);
        }
        self.has_moved.notify_one();
        self.show(session, |shown| {
            (shown.steps, shown.is_asserting) = (scribe.count(), shown.is_asserting && !has_asserted);
            shown.pointed_at.take_if(|(_, area)| !area.contains(self.pointer.get()));
        });
        !is_assertion
    }

    pub async fn note_opened(&self, command: &[String]) {
        if self.is_on() {
            self.scribe.lock().await.note_opened(command);
        }
    }

    async fn name_what_is_pointed_at(&self, session: &Session) {
        let once_at_rest = async || {
            sleep(REST).await;
            if self.scribe.try_lock().is_ok() {
                let named = looking(session, async |look| Scribe::identify(look, self.pointer.get()).await).await;
                self.show(session, |shown| shown.pointed_at = named);
            }
            std::future::pending().await
        };
        // Any input ends the look, which would hold that input up.
        loop {
            tokio::select! {
                () = self.has_moved.notified() => {}
                () = once_at_rest() => {}
            }
        }
    }

    /// It ends when the person says so, closes the viewer or quits the apps.
    pub async fn run(&self, session: &Session) -> Answer {
        self.shown.replace(Some(feed::Recording::default()));
        for app in session.apps.all() {
            self.note_opened(&app.command).await;
        }
        person::set_mode(session, Mode::PersonInControl);
        let has_left = async {
            let (mut changes, mut was_watched) = (session.changes.subscribe(), false);
            loop {
                let (apps, is_watched) = (session.apps.all(), session.oversight.questions.is_watched());
                let has_quit = !apps.is_empty() && apps.iter().all(|app| !app.is_running());
                if has_quit || (was_watched && !is_watched) || changes.changed().await.is_err() {
                    return;
                }
                was_watched = is_watched;
            }
        };
        tokio::select! {
            () = self.is_finished.notified() => {}
            () = has_left => {}
            () = self.name_what_is_pointed_at(session) => {}
        }
        let mut scribe = self.scribe.lock().await;
        self.shown.take();
        person::hand_back(session);
        Answer::new(looking(session, async |look| scribe.finish(look).await).await, "")
    }
}
