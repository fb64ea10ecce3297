//! The engine. It alone sends input to apps: it resolves a target, has the gate judge each piece of input, sends it,
//! waits for the app's receipt, and reads the result back.

mod aim;
mod apps;
mod cell;
mod changes;
mod choose;
mod clipboard;
mod closing;
mod date;
mod drag;
mod drawn;
mod drawn_field;
mod drawn_list;
mod file_dialog;
mod focus;
mod hit_test;
mod holds;
pub mod host;
mod input;
mod judging;
mod keyboard;
mod keypad;
mod look;
mod menu;
mod number;
mod obstacles;
mod pages;
mod perform;
mod person;
mod pointer;
mod read_back;
mod receipt;
mod resolve;
mod reveal;
mod rows;
mod screen;
mod scrollback;
mod search;
mod selection;
mod settle;
mod table;
mod text;
mod tidy;
mod value;
mod wait;
mod wheel;
mod window_actions;
pub mod windows;
mod witness;

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    rc::Rc,
    time::Duration,
};

pub use aim::{Aim, Spot};
use aquarium_compositor::Compositor;
use aquarium_elements::{Found, NodeId, Tree, effect::Press, outline::History, refs::Refs};
use aquarium_protocols::{
    Code, Delivery, Error, Point, Rect,
    feed::Highlight,
    limits::MAX_SCREEN,
    tools::ElementSource,
    window::{WindowId, WindowInfo},
};
use async_trait::async_trait;
pub use drag::Route;
pub use drawn::Untold;
pub use holds::{Held, Holds};
pub use resolve::Target;
pub use screen::Screen;
pub use search::{Extent, Search};
pub use wait::Attempt;

use crate::{
    base::{ChangeSignal, Deadline, random, settings::Settings},
    policy::{CommitWords, Gate},
    session::{Spec, apps::Apps},
    source::{Extras, Reader, Source, pixels::Sight},
};

/// What lasts from call to call in a session, or on the person's own desktop.
pub struct Engine {
    pub screen: Screen,
    pub refs: Refs,
    pub snapshots: RefCell<History>,
    pub holds: Holds,
    pub changes: ChangeSignal,
    pub apps: Apps,
    pub sight: Sight,
    /// Stands in for the compositor on the person's own desktop.
    host: Option<host::Host>,
    reader: Reader,
    commit_words: CommitWords,
    area: Rect,
    scale: f64,
    highlight: Cell<Highlight>,
    last_click: Cell<Option<pointer::LastClick>>,
    /// The plain button that the pointer was last sent to.
    last_button: Cell<Option<Rect>>,
    last_hit_test: Cell<Option<tokio::time::Instant>>,
    pages: RefCell<HashMap<WindowId, pages::Page>>,
    /// The committing commands in each window's menus, with their keys.
    shortcuts: RefCell<HashMap<WindowId, Vec<(String, Press)>>>,
}

impl Engine {
    pub fn new(spec: &Spec, compositor: Compositor, source: Box<dyn Source>, changes: ChangeSignal) -> Self {
        let engine = Self::showing(Screen::new(Some(compositor)), &spec.settings, spec.scale, source, changes);
        Self { area: spec.screen(), ..engine }
    }

    fn showing(
        screen: Screen,
        settings: &Settings,
        scale: f64,
        source: Box<dyn Source>,
        changes: ChangeSignal,
    ) -> Self {
        Self {
            holds: Holds::new(screen.clone()),
            screen,
            refs: Refs::new(random::tag(3)),
            snapshots: RefCell::default(),
            host: None,
            apps: Apps::new(changes.clone()),
            changes,
            sight: Sight::new(scale, &settings.ocr_languages),
            reader: Reader::new(source),
            commit_words: CommitWords::new(&settings.commit_words),
            area: Rect::new(0, 0, MAX_SCREEN.0 as i32, MAX_SCREEN.1 as i32),
            scale,
            highlight: Cell::default(),
            last_click: Cell::default(),
            last_button: Cell::default(),
            last_hit_test: Cell::default(),
            pages: RefCell::default(),
            shortcuts: RefCell::default(),
        }
    }

    /// What viewers outline: the agent's latest target.
    pub fn highlight(&self) -> Highlight {
        self.highlight.get()
    }

    fn set_highlight(&self, click: Option<Point>, target: Option<Rect>) {
        self.highlight.set(Highlight { serial: self.highlight.get().serial + 1, click, target });
    }

    /// Why no app has a tree, if that is so.
    pub fn tree_fault(&self) -> Option<Error> {
        self.reader.source.fault()
    }
}

/// Is told what a call is about to do. A trace is one.
#[async_trait(?Send)]
pub trait Observer {
    async fn aimed(&self, driver: &Driver<'_>, point: Point, bounds: Option<Rect>);
    /// Text is about to go to whatever has the focus in a window.
    async fn before_text(&self, driver: &Driver<'_>, window: &WindowInfo);
    async fn after_text(&self, driver: &Driver<'_>, window: &WindowInfo);
    fn sent_secret(&self, window: &WindowInfo);
}

/// The engine, as one call uses it.
pub struct Driver<'a> {
    pub engine: &'a Engine,
    pub deadline: &'a Deadline,
    gate: &'a Gate<'a>,
    observer: Option<&'a dyn Observer>,
    /// The answer will list what has changed.
    reports_changes: bool,
    /// How far the call's input has got. An error reports this.
    progress: Cell<Delivery>,
    extras: Cell<Extras>,
    /// The call is a check, to which any words that are drawn count.
    is_checking: Cell<bool>,
    element_source: Cell<ElementSource>,
    /// On the person's desktop, the one app that the call is about.
    host_app: Cell<Option<u32>>,
    /// Why pixels could not stand in for a tree.
    sight_fault: RefCell<Option<Error>>,
    /// How long the app took over its last search, if that found nothing.
    search_time: Cell<Option<Duration>>,
    /// The long lists that have been searched, each with the number of rows that it then had.
    searched_lists: RefCell<HashSet<(NodeId, i32)>>,
    /// How far the last such search got, if it found nothing.
    far_search: RefCell<Option<String>>,
    /// The call's latest look at what is in view.
    last_view: RefCell<Option<Rc<Tree>>>,
    /// How things stood before the first input.
    baseline: RefCell<Option<changes::Baseline>>,
    /// The processes that have been sent input, by pid.
    processes: RefCell<HashMap<u32, receipt::Receiver>>,
}

impl<'a> Driver<'a> {
    pub fn new(
        engine: &'a Engine,
        gate: &'a Gate<'a>,
        deadline: &'a Deadline,
        observer: Option<&'a dyn Observer>,
        reports_changes: bool,
    ) -> Self {
        let progress = Cell::new(Delivery::NotDelivered);
        Self {
            engine,
            deadline,
            gate,
            observer,
            reports_changes,
            progress,
            extras: Cell::default(),
            is_checking: Cell::default(),
            element_source: Cell::default(),
            host_app: Cell::default(),
            sight_fault: RefCell::default(),
            search_time: Cell::default(),
            searched_lists: RefCell::default(),
            far_search: RefCell::default(),
            last_view: RefCell::default(),
            baseline: RefCell::default(),
            processes: RefCell::default(),
        }
    }

    /// For looking, on a clock of its own.
    pub fn with_deadline<'b>(&'b self, deadline: &'b Deadline) -> Driver<'b> {
        let driver = Driver::new(self.engine, self.gate, deadline, None, false);
        driver.use_source(self.element_source());
        driver
    }

    /// Where the call's targets come from. The gate goes by all that it can learn, whatever this is.
    pub fn use_source(&self, source: ElementSource) {
        self.element_source.set(source);
    }

    pub fn element_source(&self) -> ElementSource {
        self.element_source.get()
    }

    /// From now on, the call reads each element's id, description and range too.
    pub fn read_details(&self) {
        self.extras.update(|extras| Extras { details: true, ..extras });
    }

    /// From now on, the call reads every text, and reads it whole.
    pub fn read_texts(&self) {
        self.extras.update(|extras| Extras { texts: true, ..extras });
    }

    /// From now on, words count wherever they are drawn, even on an element that has another name.
    pub fn begin_check(&self) {
        self.read_texts();
        self.is_checking.set(true);
    }

    pub fn progress(&self) -> Delivery {
        self.progress.get()
    }
}

/// How an action ended. Only the engine can make one.
#[derive(Clone, Copy, Debug)]
pub struct Delivered(Delivery);

impl Delivered {
    /// The app has handled the input.
    const RECEIVED: Self = Self(Delivery::DeliveredUnverified);
    /// The app's own state has been read, and is as asked.
    const READ_BACK: Self = Self(Delivery::DeliveredVerified);

    fn read_back_if(is_as_asked: bool) -> Self {
        if is_as_asked { Self::READ_BACK } else { Self::RECEIVED }
    }

    pub fn delivery(self) -> Delivery {
        self.0
    }
}

pub fn not_actionable(node: &Found, why: &str, hint: &str) -> Error {
    Error::new(Code::NotActionable, format!("{} {why}", node.label()), hint).with("window", node.window())
}
