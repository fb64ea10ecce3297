//! Reading the desktop and its apps. Nothing here sends input.

mod aim;
mod cache;
mod desktop;
mod elements;
mod finder;
mod link;
pub mod lint;
mod misses;
mod obstacles;
mod pages;
mod pixels;
mod press;
mod range;
mod reaction;
mod read_back;
mod search;
mod selection;
mod settle;
mod sheet;
mod tables;
mod trees;
mod waits;
pub mod windows;
mod witness;

use std::rc::Rc;

pub use aim::Aim;
pub(crate) use aim::Before;
use aquarium_elements::refs::Refs;
use aquarium_protocols::Error;
pub use desktop::Desktop;
pub use elements::Elements;
pub(crate) use elements::UNTOLD_RESULT;
pub use finder::{Finder, Target};
use futures_util::{StreamExt, stream};
pub(crate) use link::Link;
pub(crate) use obstacles::Obstacles;
pub use pages::Pages;
pub(crate) use pixels::only_drawn;
pub use pixels::{Pixels, Untold};
pub(crate) use press::{check_press, picture_of};
pub use range::Rows;
pub(crate) use range::table_of;
pub use reaction::Reaction;
pub(crate) use read_back::{Outcome, check_for_a_question, outcome_of, read_back};
pub use search::{Extent, Search};
pub use sheet::Selected;
pub use tables::Tables;
use tokio::time::Instant;
pub use trees::Trees;
pub use waits::Waits;
pub(crate) use witness::Proof;
pub use witness::Witness;

use crate::{
    Engine,
    ports::{Ports, Seat},
    time::{
        self, Budget, Clock,
        durations::{LONGEST_SWEEP, TIDY_PAUSE},
    },
};

const SWEPT_AT_ONCE: usize = 16;

/// What is known of the apps from earlier calls, and the ports that it came through.
pub(crate) struct Memory {
    ports: Ports,
    trees: cache::TreeCache,
    pages: pages::PageMemory,
    behind_dialogs: reaction::BehindDialogs,
}

impl Memory {
    pub fn new(ports: Ports) -> Self {
        let trees = cache::TreeCache::new(ports.source.clone(), ports.processes.clone());
        Self { ports, trees, pages: Default::default(), behind_dialogs: Default::default() }
    }

    pub fn tree_fault(&self) -> Option<Error> {
        self.ports.source.fault()
    }

    pub async fn tidy(&self, refs: &Refs, seat: &dyn Seat) -> bool {
        let (old_refs, has_read_much) = (refs.due_for_sweep(), self.trees.take_has_read_much());
        if old_refs.is_empty() && !has_read_much {
            return false;
        }
        let Ok(windows) = seat.windows().await else { return false };
        let sweep = stream::iter(old_refs).for_each_concurrent(SWEPT_AT_ONCE, async |(number, window, id)| {
            let has_closed = windows.iter().all(|open| open.id != window);
            if has_closed || id.is_from_pixels() || self.ports.source.is_gone(&id).await {
                refs.forget(number, &id);
            }
        });
        time::within(LONGEST_SWEEP, sweep).await;
        refs.end_sweep();
        time::sleep_until(Instant::now() + TIDY_PAUSE, None).await;
        self.trees.forget_old();
        true
    }
}

/// The engine as one call reads with it. Each part owns the state of its job, and uses only the parts before it.
pub struct Look<'a> {
    engine: &'a Engine,
    desktop: Rc<Desktop<'a>>,
    link: Rc<Link<'a>>,
    trees: Rc<Trees<'a>>,
    elements: Rc<Elements<'a>>,
    pages: Rc<Pages<'a>>,
    pixels: Rc<Pixels<'a>>,
    waits: Rc<Waits<'a>>,
    tables: Rc<Tables<'a>>,
    finder: Rc<Finder<'a>>,
    obstacles: Obstacles<'a>,
    witness: Witness<'a>,
    reaction: Reaction<'a>,
}

impl<'a> Look<'a> {
    pub fn new(engine: &'a Engine, seat: &'a dyn Seat, budget: &'a Budget) -> Self {
        let (Memory { ports, trees: cache, pages: known_pages, behind_dialogs }, refs) =
            (&engine.observed, &engine.refs);
        let clock = Clock::new(budget, &ports.changes, &*ports.processes, seat.screen().poll_gap);
        let desktop = Rc::new(Desktop::new(seat, &*ports.processes, clock));
        let link = Rc::new(Link::new(&desktop, &*ports.source));
        let trees = Rc::new(Trees::new(&desktop, &link, cache, known_pages));
        let elements = Rc::new(Elements::new(&link, &trees));
        let pages = Rc::new(Pages::new(&desktop, &link, &trees, &elements, known_pages));
        let pixels = Rc::new(Pixels::new(&desktop, &trees, &*ports.ocr));
        let waits = Rc::new(Waits::new(&desktop, &trees));
        let tables = Rc::new(Tables::new(&trees, &elements, budget));
        let searcher = search::Searcher::new(&desktop, &link, &trees, &pixels, &waits, &tables);
        let finder = Rc::new(Finder::new(searcher, refs));
        let obstacles = Obstacles::new(&desktop, &trees);
        let witness = Witness::new(&desktop, &trees, &elements, &pages, &pixels, &finder);
        let reaction = Reaction::new(&desktop, &trees, &pages, &elements, refs, behind_dialogs);
        Self {
            engine,
            desktop,
            link,
            trees,
            elements,
            pages,
            pixels,
            waits,
            tables,
            finder,
            obstacles,
            witness,
            reaction,
        }
    }

    /// A fresh look with the same source of elements, on a budget of its own.
    pub fn with_budget<'b>(&'b self, budget: &'b Budget) -> Look<'b> {
        let look = Look::new(self.engine, self.desktop.seat, budget);
        look.pixels.use_source(self.pixels.source());
        look
    }

    pub fn engine(&self) -> &'a Engine {
        self.engine
    }

    pub fn refs(&self) -> &'a Refs {
        &self.engine.refs
    }

    pub fn clock(&self) -> Clock<'a> {
        self.desktop.clock
    }

    pub fn budget(&self) -> &'a Budget {
        self.desktop.clock.budget
    }

    pub fn desktop(&self) -> &Desktop<'a> {
        &self.desktop
    }

    pub fn trees(&self) -> &Trees<'a> {
        &self.trees
    }

    pub fn elements(&self) -> &Elements<'a> {
        &self.elements
    }

    pub fn pages(&self) -> &Pages<'a> {
        &self.pages
    }

    pub fn pixels(&self) -> &Pixels<'a> {
        &self.pixels
    }

    pub fn waits(&self) -> &Waits<'a> {
        &self.waits
    }

    pub fn tables(&self) -> &Tables<'a> {
        &self.tables
    }

    pub fn finder(&self) -> &Finder<'a> {
        &self.finder
    }

    pub fn witness(&self) -> &Witness<'a> {
        &self.witness
    }

    pub fn reaction(&self) -> &Reaction<'a> {
        &self.reaction
    }

    pub(crate) fn link(&self) -> &Link<'a> {
        &self.link
    }

    pub(crate) fn obstacles(&self) -> &Obstacles<'a> {
        &self.obstacles
    }
}
