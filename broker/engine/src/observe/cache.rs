//! Builds trees from what the source reads, reuses a tree while nothing changes, and knows which are still to come.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use aquarium_elements::{
    Gap, Reach, Tree,
    build::{build, needs_picture},
    toolkit,
};
use aquarium_protocols::window::{WindowId, WindowInfo};
use tokio::time::Instant;

use super::Desktop;
use crate::{
    ports::{Extras, Processes, Reply, Source, View},
    time::{
        Stage,
        durations::{LONGEST_WARM_UP, MAX_TREE_AGE, WARM_UP},
    },
};

/// How often a window is read again because it changed while it was being read.
const MAX_REREADS: usize = 2;

pub(super) struct TreeCache {
    source: Rc<dyn Source>,
    processes: Rc<dyn Processes>,
    recent: RefCell<Vec<Recent>>,
    has_read_much: Cell<bool>,
    /// The windows whose trees are absent or loading.
    unready: RefCell<HashMap<WindowId, Unready>>,
}

#[derive(Clone)]
struct Unready {
    /// In a window that has a tree, a new title is a new page to wait for.
    title: String,
    since: Instant,
    /// At the last reading there was no page, and the browser was at work.
    is_being_described: bool,
    /// The browser has been idle with no page, so its later work is for something else.
    is_blank: bool,
}

impl Unready {
    fn is_warming_up(&self) -> bool {
        self.is_being_described || self.since.elapsed() < WARM_UP
    }
}

struct Recent {
    tree: Rc<Tree>,
    extras: Extras,
    /// The counts of frames and of tree events when it was read.
    stamp: (u64, u64),
    at: Instant,
}

impl TreeCache {
    pub fn new(source: Rc<dyn Source>, processes: Rc<dyn Processes>) -> Self {
        let (recent, has_read_much, unready) = Default::default();
        Self { source, processes, recent, has_read_much, unready }
    }

    pub fn forget_all(&self) {
        self.recent.borrow_mut().clear();
    }

    pub fn forget_old(&self) {
        self.recent.borrow_mut().retain(|recent| recent.at.elapsed() < MAX_TREE_AGE);
    }

    /// Whether a reading may have taken much memory since this was last asked.
    pub fn take_has_read_much(&self) -> bool {
        self.has_read_much.take()
    }

    pub async fn tree(&self, view: &View<'_>, frame_count: u64, desktop: &Desktop<'_>) -> Reply<Option<Rc<Tree>>> {
        let (window, reach) = (&view.scene.window, view.scene.reach);
        let stamp = (frame_count, self.source.event_count());
        self.recent.borrow_mut().retain(|recent| recent.stamp == stamp && recent.at.elapsed() < MAX_TREE_AGE);
        let serves =
            |it: &&Recent| it.tree.window == *window && it.tree.reach == reach && it.extras.serves(view.extras);
        if let Some(recent) = self.recent.borrow().iter().find(serves) {
            return Ok(Some(recent.tree.clone()));
        }
        let (began, end) = (Instant::now(), desktop.clock.budget.at(Stage::WrapUp));
        let mut tree = self.read(view, end, desktop).await?;
        for _ in 0..MAX_REREADS {
            let has_time = Instant::now() + began.elapsed() < end;
            if has_time && tree.as_ref().is_some_and(|tree| tree.has_gap(Gap::Changed)) {
                tree = self.read(view, end, desktop).await?;
            }
        }
        // A reading that was cut short may not have got as far as the page.
        if reach != Reach::Frame && !tree.as_ref().is_some_and(|tree| tree.has_gap(Gap::OutOfTime)) {
            self.note_readiness(window, tree.as_mut());
        }
        let Some(tree) = tree.map(Rc::new) else {
            tracing::debug!("{} has no tree", window.id);
            return Ok(None);
        };
        let (toolkit, count, took) = (tree.profile.name, tree.nodes.len(), began.elapsed());
        let coverage = tree.gap().map_or("complete", Gap::reason);
        tracing::debug!("read {} ({toolkit}, {reach:?}) in {took:?}: {count} elements, {coverage}", window.id);
        // The next call has time of its own.
        if reach != Reach::Sought && !tree.has_gap(Gap::OutOfTime) {
            let recent = Recent { tree: tree.clone(), extras: view.extras, stamp, at: Instant::now() };
            self.recent.borrow_mut().push(recent);
        }
        Ok(Some(tree))
    }

    async fn read(&self, view: &View<'_>, end: Instant, desktop: &Desktop<'_>) -> Reply<Option<Tree>> {
        // A reading that is given up has taken its memory too.
        self.has_read_much.update(|has| has || view.scene.reach == Reach::Everything);
        let Some(raw) = self.source.read(view, end).await? else { return Ok(None) };
        let picture = if needs_picture(&raw, &view.scene) { desktop.picture(view.scene.window.id).await } else { None };
        Ok(build(&raw, &view.scene, picture.as_ref()))
    }

    fn note_readiness(&self, window: &WindowInfo, tree: Option<&mut Tree>) {
        let mut unready = self.unready.borrow_mut();
        if tree.as_ref().is_some_and(|tree| !tree.lacks_page() && !tree.has_gap(Gap::Loading)) {
            return drop(unready.remove(&window.id));
        }
        let first =
            Unready { title: window.title.clone(), since: Instant::now(), is_being_described: false, is_blank: false };
        let wait = unready.entry(window.id).or_insert_with(|| first.clone());
        if tree.is_some() && wait.title != first.title {
            *wait = first;
        }
        wait.is_being_described = tree.as_ref().is_some_and(|tree| tree.awaits_page())
            && !wait.is_blank
            && wait.since.elapsed() < LONGEST_WARM_UP
            && self.processes.is_app_busy(window);
        // Once the warm-up is over, a page with nothing in it is taken to be blank.
        match tree.filter(|tree| tree.lacks_page()) {
            Some(tree) if wait.is_warming_up() => tree.nodes[0].gap = Some(Gap::Loading),
            Some(tree) => wait.is_blank = !tree.has_gap(Gap::Loading),
            None => {}
        }
    }

    fn unready(&self, window: &WindowInfo) -> Option<Unready> {
        self.unready.borrow().get(&window.id).cloned()
    }

    /// Whether a window's last reading is worth repeating. Apps show a window before they describe it.
    pub fn is_warming_up(&self, window: &WindowInfo, has_tree: bool) -> bool {
        let can_offer_a_tree = |pid: u32| {
            let loaded = self.processes.libraries(pid);
            toolkit::launches().flat_map(|launch| launch.libraries).any(|library| loaded.contains(library))
        };
        let may_come = || has_tree || (self.source.fault().is_none() && window.pid.is_some_and(can_offer_a_tree));
        self.unready(window).is_some_and(|wait| wait.is_warming_up()) && may_come()
    }

    /// Whether a browser is at work on a page that it has not described yet. A longer page takes longer.
    pub fn is_being_described(&self, window: &WindowInfo) -> bool {
        self.unready(window).is_some_and(|wait| wait.is_being_described)
    }
}
