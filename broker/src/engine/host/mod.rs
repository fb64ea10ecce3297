//! The engine on the person's own desktop. It has no compositor there: windows are known from their apps' own word,
//! and elements are operated by their own actions.

mod acting;
mod apps;

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
};

use aquarium_elements::{NodeId, refs::Refs};
use aquarium_protocols::{
    Code, Error, Result,
    window::{WindowId, WindowInfo},
};

use super::{Driver, Engine, Screen};
use crate::{
    base::{ChangeSignal, random, settings::Settings},
    host::{accessibility, bus},
    policy::hidden_apps::HiddenApps,
    source::atspi::{Atspi, Listening},
};

pub use acting::is_only_selected;
pub use apps::App;

pub const USE_THE_AQUARIUM: &str = "Open the app in the aquarium with agent_open_app, or ask the person to do it.";

pub struct Host {
    hidden: HiddenApps,
    /// The process that shows notifications.
    notifier: Cell<Option<u32>>,
    /// The desktop tells its apps not to describe themselves.
    is_switched_off: Cell<bool>,
    /// Each window, as its app last described it.
    frames: RefCell<HashMap<WindowId, Frame>>,
    /// The apps that did not answer when they were last asked.
    silent: RefCell<HashSet<u32>>,
    looks: Cell<u64>,
}

struct Frame {
    pid: u32,
    object: NodeId,
    is_modal: bool,
}

/// `what` would need the pointer or the keyboard.
pub fn needs_input(what: &str) -> Error {
    let message = format!("{what} takes the pointer or the keyboard, and those are the person's");
    Error::new(Code::ActionNotSupported, message, USE_THE_AQUARIUM)
}

impl Engine {
    /// Joins the person's accessibility bus.
    pub async fn on_host(settings: &Settings) -> Result<Self> {
        let changes = ChangeSignal::default();
        let source = Atspi::connect(Ok(accessibility::address().await?), changes.clone(), Listening::Never).await;
        let engine = Self::showing(Screen::new(None), settings, 1.0, Box::new(source), changes);
        if engine.tree_fault().is_some() {
            let hint = "Install at-spi2-core, and have the person log in again.";
            return Err(Error::new(Code::MissingDependency, "the person's accessibility bus cannot be joined", hint));
        }
        let (notifier, is_switched_off, frames, silent, looks) = Default::default();
        let hidden = HiddenApps::new(&settings.outside.host_exclude);
        // The CLI makes a tag for each command, and no two may be alike.
        let refs = Refs::new(random::tag(6));
        Ok(Self { host: Some(Host { hidden, notifier, is_switched_off, frames, silent, looks }), refs, ..engine })
    }

    pub async fn described_processes(&self) -> Vec<u32> {
        self.reader.source.processes().await
    }
}

impl Host {
    pub(super) fn frame_of(&self, id: WindowId) -> Option<NodeId> {
        self.frames.borrow().get(&id).map(|frame| frame.object.clone())
    }

    /// Nothing says whether an app has changed, so no tree is used twice.
    pub(super) fn next_look(&self) -> u64 {
        self.looks.replace(self.looks.get() + 1)
    }

    pub(super) fn is_modal(&self, window: &WindowInfo) -> bool {
        self.frames.borrow().get(&window.id).is_some_and(|frame| frame.is_modal)
    }

    /// `own` are its app's windows, the latest first. Of two modal dialogs, the later one has the input.
    pub(super) fn modal_over(&self, window: &WindowInfo, own: Vec<WindowInfo>) -> Option<WindowInfo> {
        own.into_iter().find(|it| self.is_modal(it)).filter(|modal| modal.id != window.id)
    }
}

impl Driver<'_> {
    pub fn is_on_host(&self) -> bool {
        self.engine.host.is_some()
    }

    fn host(&self) -> Result<&Host> {
        self.engine.host.as_ref().ok_or_else(|| Error::internal("a host tool was run in a session"))
    }

    /// Comes first in each call, since the person may have started another notifier or changed the setting.
    pub async fn ask_about_desktop(&self) -> Result<()> {
        let (notifier, is_switched_off) = tokio::join!(bus::notifier(), accessibility::is_switched_off());
        self.host()?.notifier.set(notifier);
        self.host()?.is_switched_off.set(is_switched_off);
        Ok(())
    }

    pub(super) fn check_has_input(&self, what: &str) -> Result<()> {
        if self.is_on_host() { Err(needs_input(what)) } else { Ok(()) }
    }
}
