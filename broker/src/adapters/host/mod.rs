//! The person's own desktop as a seat. Its windows are known from what their apps say, and it has no pixels. It takes
//! no input, so nothing can send a key or move the pointer there.

mod apps;

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    rc::Rc,
    time::Duration,
};

pub use apps::App;
use aquarium_elements::{Node, NodeId, Tree};
use aquarium_engine::{
    Engine, Look,
    actions::request::needs_input,
    gate::{CommitWords, refusals},
    ports::{ChangeSignal, Drawing, Input, Loss, Modality, Placed, Pong, Ports, Screen, Seat, SeatState, Sent, Source},
    time::Budget,
};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    limits::MAX_SCREEN,
    role::Role,
    seat::{DamageMark, Hit, Selection},
    tools::flow::ClipboardContent,
    window::{WindowId, WindowInfo},
};
use aquarium_sight::Picture;
use async_trait::async_trait;
use tokio::time::Instant;

use super::{
    atspi::{Atspi, Listening},
    ocr::Sight,
    procfs::Procfs,
};
use crate::{
    base::{random, settings::Settings},
    host::{accessibility, bus},
    policy::hidden_apps::{HiddenApps, is_viewer_title},
    session::apps::Apps,
};

/// The person's apps announce no change at all.
const POLL_GAP: Duration = Duration::from_millis(100);

/// What lasts from call to call.
pub struct Host {
    pub engine: Engine,
    pub source: Rc<Atspi>,
    hidden: HiddenApps,
    /// The process that shows notifications.
    notifier: Cell<Option<u32>>,
    /// The desktop tells its apps not to describe themselves.
    is_switched_off: Cell<bool>,
    /// Each window, as its app last described it.
    frames: RefCell<HashMap<WindowId, Frame>>,
    /// The apps that did not answer when they were last asked.
    silent: RefCell<HashSet<u32>>,
    readings: Cell<u64>,
}

struct Frame {
    pid: u32,
    object: NodeId,
    is_modal: bool,
}

/// The person's desktop, for one call.
pub struct HostSeat<'a> {
    host: &'a Host,
    budget: &'a Budget,
    /// The one app that the call is about.
    app: Cell<Option<u32>>,
}

impl Host {
    /// Joins the person's accessibility bus.
    pub async fn join(settings: &Settings) -> Result<Self> {
        let (address, changes) = (accessibility::address().await?, ChangeSignal::default());
        let no_apps = Rc::new(Apps::new(changes.clone()));
        let source =
            Rc::new(Atspi::connect(Ok(address), changes.clone(), Listening::Never, no_apps.clone(), None).await);
        if source.fault().is_some() {
            let hint = "Install at-spi2-core, and have the person log in again.";
            return Err(Error::new(Code::MissingDependency, "the person's accessibility bus cannot be joined", hint));
        }
        let (ocr, processes) = (Rc::new(Sight::new(1.0, &[])), Rc::new(Procfs::new(no_apps, changes.clone())));
        let ports = Ports { source: source.clone(), ocr, processes, changes };
        // The CLI makes a tag for each command, and no two may be alike.
        let engine = Engine::new(ports, CommitWords::new(&settings.commit_words).into(), random::tag(6));
        let (notifier, is_switched_off, frames, silent, readings) = Default::default();
        let hidden = HiddenApps::new(&settings.outside.host_exclude);
        Ok(Self { engine, source, hidden, notifier, is_switched_off, frames, silent, readings })
    }

    /// Comes first in each call, since the person may have started another notifier or changed the setting.
    pub async fn ask_about_desktop(&self) {
        let (notifier, is_switched_off) = tokio::join!(bus::notifier(), accessibility::is_switched_off());
        self.notifier.set(notifier);
        self.is_switched_off.set(is_switched_off);
    }

    pub fn seat<'a>(&'a self, budget: &'a Budget) -> HostSeat<'a> {
        HostSeat { host: self, budget, app: Cell::default() }
    }
}

impl HostSeat<'_> {
    pub fn look(&self) -> Look<'_> {
        Look::new(&self.host.engine, self, self.budget)
    }

    fn object_of(&self, id: WindowId) -> Option<NodeId> {
        self.host.frames.borrow().get(&id).map(|frame| frame.object.clone())
    }

    fn is_modal(&self, window: &WindowInfo) -> bool {
        self.host.frames.borrow().get(&window.id).is_some_and(|frame| frame.is_modal)
    }

    /// The windows of the app that a window belongs to, the latest first.
    async fn windows_beside(&self, id: WindowId) -> Result<Vec<WindowInfo>> {
        let pid = self.host.frames.borrow().get(&id).map(|frame| frame.pid);
        match pid {
            Some(pid) => self.windows_of(pid).await,
            None => self.windows().await,
        }
    }
}

#[async_trait(?Send)]
impl Seat for HostSeat<'_> {
    fn screen(&self) -> Screen {
        Screen { area: Rect::new(0, 0, MAX_SCREEN.0 as i32, MAX_SCREEN.1 as i32), scale: 1.0, poll_gap: POLL_GAP }
    }

    async fn state(&self) -> Result<SeatState> {
        Ok(SeatState::default())
    }

    /// Those of the call's app, or else of every app that answers.
    async fn windows(&self) -> Result<Vec<WindowInfo>> {
        match self.app.get() {
            Some(pid) => self.windows_of(pid).await,
            None => Ok(self.apps().await?.into_iter().flat_map(|app| app.listed.windows).collect()),
        }
    }

    async fn window(&self, id: WindowId) -> Result<Option<WindowInfo>> {
        Ok(self.windows_beside(id).await?.into_iter().find(|it| it.id == id))
    }

    async fn place(&self, id: WindowId) -> Result<Placed> {
        let windows = self.windows_beside(id).await?;
        // Nothing says whether an app has changed, so no tree is used twice.
        let frame_count = self.host.readings.replace(self.host.readings.get() + 1);
        Ok(Placed { windows, frames: None, object: self.object_of(id), frame_count, is_typing_secret: false })
    }

    async fn count_opened(&self) -> Result<(u32, usize)> {
        Ok((0, self.windows().await?.len()))
    }

    /// Of two modal dialogs, the later one has the input.
    async fn modality(&self, window: &WindowInfo) -> Result<Modality> {
        let modal = self.windows_beside(window.id).await?.into_iter().find(|it| self.is_modal(it));
        Ok(modal.filter(|modal| modal.id != window.id).map_or(Modality::Free, Modality::BlockedBy))
    }

    async fn loss(&self, _: &WindowInfo) -> Result<Loss> {
        Ok(Loss::Unknown)
    }

    /// The person may move the focus at any moment, so it decides nothing.
    fn is_in_front(&self, window: &WindowInfo) -> bool {
        self.is_modal(window)
    }

    /// The person's focus is seldom in the app that the agent has named.
    fn default_window<'w>(&self, all: &'w [WindowInfo]) -> Option<&'w WindowInfo> {
        all.iter().find(|window| window.focused).or(all.first().filter(|_| self.app.get().is_some()))
    }

    fn doubt(&self) -> Option<String> {
        self.app.get().is_none().then(|| self.host.doubt_about_apps())?
    }

    /// A window's title follows its page only a moment later, so the title alone does not keep the viewer out.
    fn check_readable(&self, tree: &Tree) -> Result<()> {
        let is_viewer = |it: &Node| it.role == Role::Document && it.is_of_browser() && is_viewer_title(&it.name);
        if tree.nodes.iter().any(is_viewer) { Err(refusals::hidden("Aquarium's viewer")) } else { Ok(()) }
    }

    async fn hit_test(&self, _: Vec<Point>) -> Result<Vec<Option<Hit>>> {
        Err(needs_input("a place by x and y"))
    }

    async fn is_on_overlay(&self, _: Point) -> Result<bool> {
        Ok(false)
    }

    async fn mark(&self) -> Result<DamageMark> {
        Ok(DamageMark::default())
    }

    async fn drawing_since(&self, _: &DamageMark) -> Result<Drawing> {
        Ok(Drawing::default())
    }

    async fn last_redrawn(&self, _: Rect) -> Result<Option<Instant>> {
        Ok(None)
    }

    async fn capture(&self, _: WindowId) -> Result<Option<Picture>> {
        Ok(None)
    }

    fn hurry(&self) {}

    fn check_input(&self, what: &str) -> Result<()> {
        Err(needs_input(what))
    }

    async fn send(&self, _: Input) -> Result<Sent> {
        Err(needs_input("that"))
    }

    fn post(&self, _: Input) {}

    fn note_input(&self) {}

    async fn ping(&self, window: &WindowInfo) -> Result<Pong> {
        let Some(object) = self.object_of(window.id) else { return Ok(Pong::Gone) };
        Ok(if self.host.source.is_gone(&object).await { Pong::Gone } else { Pong::Answered })
    }

    async fn clipboard_types(&self, _: Selection) -> Result<Vec<String>> {
        Err(needs_input("the clipboard"))
    }

    async fn clipboard(&self, _: Selection, _: Option<String>, _: Instant) -> Result<ClipboardContent> {
        Err(needs_input("the clipboard"))
    }
}
