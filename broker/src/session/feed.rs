//! Viewers: what they are sent, and what the person does in them.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use aquarium_compositor::{Desktop, Selection};
use aquarium_protocols::{
    Error, Point, Rect, Result,
    answer::Answer,
    feed::{FromViewer, Highlight, Mode, Parts, Status, Update},
    limits::MAX_REQUEST_BYTES,
};
use tokio::{
    net::{
        UnixStream,
        unix::{ReadHalf, WriteHalf},
    },
    sync::Notify,
    time::{Instant, MissedTickBehavior, interval},
};

use super::{Session, person_input};
use crate::{
    link,
    picture::encode::{Wishes, encode},
    policy,
    tools::clipboard,
};

const FRAME: Duration = Duration::from_millis(16);
const CLIPBOARD_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Feed {
    viewers: Cell<usize>,
    /// Feeds of any kind through which the person has taken control or sent input.
    hands_on: Cell<usize>,
    /// The viewer that the daemon started, which is the person's though it runs inside.
    own_viewer: Cell<Option<u32>>,
    intent: RefCell<String>,
    highlight: Cell<Highlight>,
}

impl Feed {
    pub fn is_watched(&self) -> bool {
        self.viewers.get() > 0
    }

    pub(super) fn trust(&self, pid: u32) {
        self.own_viewer.set(Some(pid));
    }

    pub(super) fn trusts(&self, pid: u32) -> bool {
        self.own_viewer.get() == Some(pid)
    }

    pub fn show_intent(&self, session: &Session, intent: String) {
        self.intent.replace(intent);
        session.news.announce();
    }

    pub fn highlight(&self, click: Option<Point>, target: Option<Rect>) {
        self.highlight.set(Highlight { serial: self.highlight.get().serial + 1, click, target });
    }
}

struct Viewer<'a> {
    session: &'a Session,
    parts: Parts,
    wants_next: Notify,
    wants_refresh: Cell<bool>,
    copied: RefCell<Option<String>>,
    is_hands_on: Cell<bool>,
}

pub async fn serve(session: &Session, mut connection: UnixStream, parts: Parts) {
    let (from_viewer, to_viewer) = connection.split();
    let (wants_next, wants_refresh, copied, is_hands_on) = Default::default();
    let viewer = Viewer { session, parts, wants_next, wants_refresh, copied, is_hands_on };
    let counts = usize::from(parts != Parts::Pixels);
    session.feed.viewers.update(|count| count + counts);
    // What the person did last counts even if they are gone before the next frame can be sent.
    let showing = async {
        viewer.show(to_viewer).await;
        std::future::pending().await
    };
    tokio::select! {
        _ = viewer.listen(from_viewer) => {}
        () = showing => {}
    }
    session.feed.viewers.update(|count| count - counts);
    session.feed.hands_on.update(|count| count - usize::from(viewer.is_hands_on.get()));
    if session.policy.mode() == Mode::PersonInControl && (counts > 0 || viewer.is_hands_on.get()) {
        if !session.feed.is_watched() && session.feed.hands_on.get() == 0 {
            // They may have left something half done.
            policy::set_mode(session, Mode::Paused);
        } else if viewer.is_hands_on.get() {
            session.holds.release_all(session);
        }
    }
    session.news.announce();
}

impl Viewer<'_> {
    async fn show(&self, mut to_viewer: WriteHalf<'_>) -> Option<()> {
        let session = self.session;
        let mut news = session.news.subscribe();
        let mut frames = interval(FRAME);
        frames.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let (mut shown_status, mut shown_frame) = (None, None);
        loop {
            self.wants_next.notified().await;
            let (update, pixels) = loop {
                frames.tick().await;
                news.mark_unchanged();
                let (screen, parts, is_refresh) = (session.spec.screen(), self.parts, self.wants_refresh.take());
                let look = move |desktop: &mut Desktop| {
                    let area = shown_frame.map_or(Some(screen), |frame| desktop.redrawn_since(frame));
                    (
                        area.filter(|_| parts != Parts::Status).and_then(|area| desktop.capture_for_person(area).ok()),
                        desktop.frame_count(),
                        desktop.pointer_position(),
                    )
                };
                let (pixels, frame, pointer) = session.desktop(look).await.ok()?;
                let (status, clipboard) = (status(session, pointer), self.copied.take());
                shown_frame = Some(frame);
                if is_refresh || pixels.is_some() || clipboard.is_some() || shown_status.as_ref() != Some(&status) {
                    shown_status = Some(status.clone());
                    break (
                        Update { status, patch: pixels.as_ref().map(|pixels| pixels.area), clipboard, is_refresh },
                        pixels,
                    );
                }
                news.changed().await.ok()?;
            };
            link::send(&mut to_viewer, &update, &pixels.map(|pixels| pixels.bytes).unwrap_or_default()).await.ok()?;
        }
    }

    fn note_hands_on(&self) {
        if !self.is_hands_on.replace(true) {
            self.session.feed.hands_on.update(|count| count + 1);
        }
    }

    async fn listen(&self, mut from_viewer: ReadHalf<'_>) -> Option<()> {
        let session = self.session;
        loop {
            match link::receive(&mut from_viewer, MAX_REQUEST_BYTES).await.ok()?.0 {
                FromViewer::Next => self.wants_next.notify_one(),
                FromViewer::Refresh => {
                    self.wants_refresh.set(true);
                    self.wants_next.notify_one();
                    session.news.announce();
                }
                FromViewer::SetMode(mode) => policy::set_mode(session, mode),
                FromViewer::ToggleControl if person_input::is_wanted(session) => {
                    policy::set_mode(session, Mode::Working)
                }
                FromViewer::ToggleControl => {
                    self.note_hands_on();
                    policy::set_mode(session, Mode::PersonInControl);
                }
                FromViewer::SetCeiling(level) => policy::set_ceiling(session, level),
                FromViewer::Stop => policy::stop(session),
                FromViewer::Answer { question, choice } => policy::answer(session, question, choice),
                FromViewer::Input(input) if person_input::is_wanted(session) => {
                    self.note_hands_on();
                    person_input::deliver(session, input).await;
                }
                FromViewer::Input(_) => {}
                FromViewer::PasteIn(text) => {
                    session.compositor.send(move |desktop| clipboard::offer(desktop, Selection::Clipboard, None, text));
                }
                FromViewer::CopyOut => {
                    let read =
                        clipboard::read(session, Selection::Clipboard, None, Instant::now() + CLIPBOARD_PATIENCE).await;
                    self.copied.replace(Some(read.ok().and_then(|content| content.text).unwrap_or_default()));
                    session.news.announce();
                }
            }
        }
    }
}

fn status(session: &Session, pointer: Point) -> Status {
    let Session { spec, policy, feed, .. } = session;
    Status {
        session: spec.name.clone(),
        width: spec.width,
        height: spec.height,
        mode: policy.mode(),
        ceiling: policy.shown_ceiling(),
        intent: feed.intent.borrow().clone(),
        pointer,
        highlight: feed.highlight.get(),
        question: policy.questions.current(),
    }
}

pub async fn glance(session: &Session, thumbnail_width: Option<u32>) -> Result<Answer> {
    let screen = session.spec.screen();
    let look = session.desktop(move |it| {
        (it.pointer_position(), it.frame_count(), thumbnail_width.map(|_| it.capture_for_person(screen)))
    });
    let (pointer, frame, pixels) = look.await?;
    let mut answer = Answer::new(status(session, pointer), "");
    answer.set("frame", frame);
    answer.set("watched", session.feed.is_watched());
    answer.set("idle_ms", session.activity.idle_for().as_millis() as u64);
    if let Some(pixels) = pixels.transpose()? {
        let wishes = Wishes { format: None, max_width: thumbnail_width, must_fit_client: false };
        let encoded = tokio::task::spawn_blocking(move || encode(&pixels, wishes)).await.map_err(Error::internal)??;
        answer.picture = Some(encoded.picture);
    }
    Ok(answer)
}
