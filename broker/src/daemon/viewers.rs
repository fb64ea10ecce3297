//! Viewers: what they are sent, and what the person does in them.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    time::Duration,
};

use aquarium_compositor::Desktop;
use aquarium_engine::ports::Seat;
use aquarium_protocols::{
    Error, Point, Result,
    answer::Answer,
    feed::{FromViewer, Mode, Outcome, Parts, PersonInput, Status, Update},
    limits::MAX_REQUEST_BYTES,
    seat::Selection,
    text::prefix,
};
use tokio::{
    net::{
        UnixStream,
        unix::{ReadHalf, WriteHalf},
    },
    sync::Notify,
    time::{Instant, MissedTickBehavior, interval, sleep},
};

use super::{Daemon, person, recording::Recording};
use crate::{
    base::{
        frames,
        picture::encode::{EncodeOptions, encode},
    },
    session::apps::App,
    tools::{self, Session},
};

const FRAME: Duration = Duration::from_millis(16);
const CLIPBOARD_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a page that has gone may take to be reloaded.
const RELOAD: Duration = Duration::from_secs(10);
/// The list of sessions asks again well within this.
const LIST_INTERVAL: Duration = Duration::from_secs(5);
const MAX_NAME_BYTES: usize = 60;

#[derive(Default)]
pub struct Viewers {
    /// Feeds of any kind through which the person has taken control or sent input.
    hands_on: Cell<usize>,
    /// Pages that have gone, and may be back.
    reloading: Cell<usize>,
    last_number: Cell<u64>,
    /// The identities of the pages that are connected.
    pages: RefCell<Vec<u64>>,
    /// The viewer that the daemon started, which is the person's though it runs inside.
    own: Cell<Option<u32>>,
}

impl Viewers {
    pub fn trust(&self, pid: u32) {
        self.own.set(Some(pid));
    }

    pub fn trusts(&self, pid: u32) -> bool {
        self.own.get() == Some(pid)
    }
}

struct Viewer<'a> {
    session: &'a Session,
    all: &'a Viewers,
    recording: &'a Recording,
    parts: Parts,
    number: Cell<u64>,
    name: RefCell<String>,
    outcome: RefCell<Option<Outcome>>,
    wants_next: Notify,
    wants_refresh: Cell<bool>,
    copied: RefCell<Option<String>>,
    is_hands_on: Cell<bool>,
    /// The apps that were opened here, until they end.
    opened: RefCell<Vec<Rc<App>>>,
}

pub(super) async fn serve(daemon: &Daemon, mut connection: UnixStream, parts: Parts) {
    let Daemon { session, viewers: all, recording, .. } = daemon;
    let (from_viewer, to_viewer) = connection.split();
    let (outcome, wants_next, wants_refresh, copied, is_hands_on, opened) = Default::default();
    all.last_number.update(|number| number + 1);
    let name = match parts {
        Parts::Both => "a viewer's window",
        Parts::Status => "a browser",
        Parts::Pixels => "a VNC client",
    };
    let (number, name) = (all.last_number.clone(), RefCell::new(name.into()));
    let viewer = Viewer {
        session,
        all,
        recording,
        parts,
        number,
        name,
        outcome,
        wants_next,
        wants_refresh,
        copied,
        is_hands_on,
        opened,
    };
    let shows_questions = parts != Parts::Pixels;
    let counted = shows_questions.then(|| session.oversight.questions.add_viewer());
    // What the person did last counts even if they are gone before the next frame can be sent.
    let showing = async {
        viewer.show(to_viewer).await;
        std::future::pending().await
    };
    tokio::select! {
        _ = viewer.listen(from_viewer) => {}
        () = showing => {}
    }
    drop(counted);
    viewer.leave().await;
}

impl Viewer<'_> {
    async fn leave(&self) {
        let (session, all, was_hands_on) = (self.session, self.all, self.is_hands_on.get());
        let questions = &session.oversight.questions;
        all.hands_on.update(|count| count - usize::from(was_hands_on));
        if was_hands_on && self.has_control() {
            session.holds.release_all();
        }
        let number = self.number.get();
        all.pages.borrow_mut().extract_if(.., |page| *page == number).next();
        session.changes.announce();
        if self.parts == Parts::Status && (person::has_control(session) || questions.current().is_some()) {
            questions.expect_viewer(RELOAD);
            all.reloading.update(|count| count + 1);
            sleep(RELOAD).await;
            all.reloading.update(|count| count - 1);
        }
        if !all.pages.borrow().contains(&number) {
            session.oversight.controller.borrow_mut().take_if(|(controller, _)| *controller == number);
            session.changes.announce();
        }
        let is_deserted = !questions.is_watched() && all.hands_on.get() + all.reloading.get() == 0;
        if person::has_control(session)
            && is_deserted
            && !self.recording.is_on()
            && (self.parts != Parts::Pixels || was_hands_on)
        {
            // They may have left something half done.
            person::set_mode(session, Mode::Paused);
        }
    }

    /// A page's pixels come by a feed of their own, which may carry its input too.
    fn other_controller(&self) -> Option<String> {
        let other =
            self.session.oversight.controller.borrow().clone().filter(|(number, _)| *number != self.number.get());
        other.filter(|_| self.parts != Parts::Pixels).map(|(_, name)| name)
    }

    fn has_control(&self) -> bool {
        person::has_control(self.session) && self.other_controller().is_none()
    }

    fn take_over(&self) {
        person::set_mode(self.session, Mode::PersonInControl);
        self.note_hands_on();
        self.claim_control();
    }

    /// After a hand-off, the first viewer that is used has control.
    fn claim_control(&self) {
        self.session
            .oversight
            .controller
            .borrow_mut()
            .get_or_insert_with(|| (self.number.get(), self.name.borrow().clone()));
    }

    fn tell(&self, outcome: Outcome) {
        self.outcome.replace(Some(outcome));
        self.session.changes.announce();
    }

    async fn open_app(&self, id: String) {
        match tools::open_for_the_person(self.session, &id) {
            Ok(app) => {
                self.opened.borrow_mut().push(app);
                self.recording.note_opened(&[id]).await;
            }
            Err(error) => self.tell(Outcome::Fault(error.message)),
        }
    }

    fn failure_of_an_app(&self) -> Option<Outcome> {
        let has_failed = |app: &mut Rc<App>| app.ending().is_some() && app.exit_status() != Some(0);
        let app = self.opened.borrow_mut().extract_if(.., has_failed).next()?;
        let output = app.output();
        let last_line = output.lines().rfind(|it| !it.trim().is_empty()).map(|it| format!(": {}", prefix(it, 200)));
        Some(Outcome::Fault(format!("{} {}{}", app.name(), app.ending()?, last_line.unwrap_or_default())))
    }

    async fn show(&self, mut to_viewer: WriteHalf<'_>) -> Option<()> {
        let session = self.session;
        let mut changes = session.changes.subscribe();
        let mut frames = interval(FRAME);
        frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut shown_status, mut shown_frame) = (None, None);
        loop {
            self.wants_next.notified().await;
            let (update, pixels) = loop {
                frames.tick().await;
                changes.mark_unchanged();
                let (screen, whole, is_refresh) = (&session.screen, session.spec.screen(), self.wants_refresh.take());
                let look = move |desktop: &Desktop| {
                    let area = shown_frame.map_or(Some(whole), |frame| desktop.redrawn_since(frame));
                    (area, desktop.frame_count(), desktop.pointer_position())
                };
                let (redrawn, frame, pointer) = screen.look(look).await.ok()?;
                let pixels = match redrawn {
                    Some(area) if self.parts != Parts::Status => screen.capture_for_person(area).await.ok(),
                    _ => None,
                };
                let status = Status { controller: self.other_controller(), ..status(session, self.recording, pointer) };
                let (clipboard, outcome) =
                    (self.copied.take(), self.outcome.take().or_else(|| self.failure_of_an_app()));
                shown_frame = Some(frame);
                if is_refresh
                    || pixels.is_some()
                    || clipboard.is_some()
                    || outcome.is_some()
                    || shown_status.as_ref() != Some(&status)
                {
                    shown_status = Some(status.clone());
                    break (
                        Update {
                            status,
                            patch: pixels.as_ref().map(|pixels| pixels.area),
                            clipboard,
                            outcome,
                            is_refresh,
                        },
                        pixels,
                    );
                }
                changes.changed().await.ok()?;
            };
            frames::send(&mut to_viewer, &update, &pixels.map(|pixels| pixels.bytes).unwrap_or_default()).await.ok()?;
        }
    }

    fn note_hands_on(&self) {
        if !self.is_hands_on.replace(true) {
            self.all.hands_on.update(|count| count + 1);
        }
    }

    async fn listen(&self, mut from_viewer: ReadHalf<'_>) -> Option<()> {
        let session = self.session;
        loop {
            match frames::receive(&mut from_viewer, MAX_REQUEST_BYTES).await.ok()?.0 {
                FromViewer::Next => self.wants_next.notify_one(),
                FromViewer::Refresh => {
                    self.wants_refresh.set(true);
                    self.wants_next.notify_one();
                    session.changes.announce();
                }
                FromViewer::ToggleAsserting => self.recording.toggle_asserting(session),
                FromViewer::Stop if self.recording.is_on() => self.recording.finish(),
                FromViewer::SetMode(_) | FromViewer::ToggleControl | FromViewer::HandBack if self.recording.is_on() => {
                }
                FromViewer::SetMode(Mode::PersonInControl) => self.take_over(),
                FromViewer::SetMode(mode) => person::set_mode(session, mode),
                FromViewer::ToggleControl if person::has_control(session) => person::hand_back(session),
                FromViewer::ToggleControl => self.take_over(),
                FromViewer::HandBack => person::hand_back(session),
                FromViewer::Name(name) => drop(self.name.replace(prefix(&name, MAX_NAME_BYTES).into())),
                FromViewer::Identity(number) => {
                    self.number.set(number);
                    self.all.pages.borrow_mut().push(number);
                }
                FromViewer::ListApps => {
                    self.tell(Outcome::Apps(
                        tools::installed_apps(session).into_iter().map(|it| (it.id, it.name)).collect(),
                    ));
                }
                FromViewer::OpenApp(id) if self.has_control() => self.open_app(id).await,
                FromViewer::OpenApp(_) => self.tell(Outcome::Fault("take over first".into())),
                FromViewer::SetCeiling(level) => person::set_ceiling(session, level),
                FromViewer::Stop => person::stop(session),
                FromViewer::Answer { question, choice } => person::answer(session, question, choice),
                FromViewer::Input(input) if self.has_control() => {
                    self.note_hands_on();
                    if !matches!(input, PersonInput::Move(_) | PersonInput::ReleaseAll) && self.parts != Parts::Pixels {
                        self.claim_control();
                    }
                    if self.recording.take_in(session, &input).await {
                        session.screen.relay(input, || self.has_control()).await;
                    }
                }
                FromViewer::Input(_) => {}
                FromViewer::PasteIn(text) => session.screen.paste_in(text),
                FromViewer::CopyOut => {
                    let read =
                        session.screen.clipboard(Selection::Clipboard, None, Instant::now() + CLIPBOARD_TIMEOUT).await;
                    self.copied.replace(Some(read.ok().and_then(|content| content.text).unwrap_or_default()));
                    session.changes.announce();
                }
            }
        }
    }
}

fn status(session: &Session, recording: &Recording, pointer: Point) -> Status {
    let Session { spec, oversight, engine, .. } = session;
    let is_paused = oversight.restraints.in_force().paused;
    Status {
        session: spec.name.clone(),
        width: spec.width,
        height: spec.height,
        mode: oversight.mode(),
        ceiling: oversight.ceiling(),
        stops_at: oversight.servers_stop_at(),
        intent: oversight.intent.borrow().clone(),
        pointer,
        highlight: engine.highlight(),
        question: oversight.questions.current(),
        recording: recording.shown(),
        controller: oversight.controller.borrow().clone().map(|(_, name)| name),
        is_paused,
        paused_in: is_paused.then(|| oversight.restraints.paused_elsewhere()).flatten(),
    }
}

pub(super) async fn glance(daemon: &Daemon, thumbnail_width: Option<u32>, is_attended: bool) -> Result<Answer> {
    let (session, screen) = (&daemon.session, &daemon.session.screen);
    if is_attended {
        session.oversight.questions.expect_viewer(LIST_INTERVAL);
    }
    let (pointer, frame) = screen.look(|desktop| (desktop.pointer_position(), desktop.frame_count())).await?;
    let mut answer = Answer::new(status(session, &daemon.recording, pointer), "");
    answer.set("frame", frame);
    answer.set("watched", session.oversight.questions.is_watched());
    answer.set("idle_ms", daemon.activity.idle_for().as_millis() as u64);
    if thumbnail_width.is_some() {
        let pixels = screen.capture_for_person(session.spec.screen()).await?;
        let options = EncodeOptions { format: None, max_width: thumbnail_width, must_fit_client: false };
        let encoded =
            tokio::task::spawn_blocking(move || encode(&pixels, options)).await.map_err(Error::internal)??;
        answer.picture = Some(encoded.picture);
    }
    Ok(answer)
}
