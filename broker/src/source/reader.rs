//! Reads windows from a source, builds their trees, and reuses a tree while nothing changes.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
    time::Duration,
};

use aquarium_elements::{
    Gap, Reach, Tree,
    build::{build, needs_picture},
    raw::RawTree,
    toolkit,
};
use aquarium_protocols::window::{WindowId, WindowInfo};
use tokio::time::Instant;

use super::{Extras, Reply, Source, View};
use crate::base::{activity, paths, processes};

/// Not every change comes with an event or a redraw, so no tree is reused for longer than this.
const MAX_TREE_AGE: Duration = Duration::from_millis(200);
/// How long after its window a tree may take to appear.
const WARM_UP: Duration = Duration::from_secs(4);
/// The same for a page, while its browser stays at work. One of 30,000 rows takes over 20 s on a slow machine.
const LONGEST_WARM_UP: Duration = Duration::from_secs(40);
/// How often a window is read again because it changed while it was being read.
const MAX_REREADS: usize = 2;
/// Names a folder in which the latest raw tree of each reach is kept, to be made a fixture.
const RECORD_VARIABLE: &str = "AQUARIUM_RECORD_TREES";

pub struct Reader {
    pub source: Box<dyn Source>,
    recent: RefCell<Vec<Recent>>,
    has_read_much: Cell<bool>,
    /// The windows whose trees are absent or loading. A new title is a new page to wait for.
    unready: RefCell<HashMap<(WindowId, String), Unready>>,
}

#[derive(Clone, Copy)]
struct Unready {
    since: Instant,
    /// At the last reading there was no page, and the browser was at work.
    is_being_described: bool,
    /// Once the browser has rested with no page, later work is for something else.
    is_blank: bool,
}

impl Unready {
    fn is_warming_up(self) -> bool {
        self.is_being_described || self.since.elapsed() < WARM_UP
    }
}

struct Recent {
    tree: Rc<Tree>,
    extras: Extras,
    stamp: (u64, u64),
    at: Instant,
}

impl Reader {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self { source, recent: RefCell::default(), has_read_much: Cell::default(), unready: RefCell::default() }
    }

    pub fn forget_trees(&self) {
        self.recent.borrow_mut().clear();
    }

    pub fn forget_old_trees(&self) {
        self.recent.borrow_mut().retain(|recent| recent.at.elapsed() < MAX_TREE_AGE);
    }

    /// Whether a reading may have taken much memory since this was last asked.
    pub fn take_has_read_much(&self) -> bool {
        self.has_read_much.take()
    }

    /// `redraws` is any number that changes whenever the window's pixels do.
    pub async fn tree(&self, view: &View<'_>, redraws: u64, deadline: Instant) -> Reply<Option<Rc<Tree>>> {
        let (window, reach) = (&view.scene.window, view.scene.reach);
        let stamp = (redraws, self.source.event_count());
        self.recent.borrow_mut().retain(|recent| recent.stamp == stamp && recent.at.elapsed() < MAX_TREE_AGE);
        if let Some(recent) = self
            .recent
            .borrow()
            .iter()
            .find(|it| it.tree.window == *window && it.tree.reach == reach && it.extras.serves(view.extras))
        {
            return Ok(Some(recent.tree.clone()));
        }
        let began = Instant::now();
        let mut tree = self.read(view, deadline).await?;
        for _ in 0..MAX_REREADS {
            let has_time = Instant::now() + began.elapsed() < deadline;
            if has_time && tree.as_ref().is_some_and(|tree| tree.has_gap(Gap::Changed)) {
                tree = self.read(view, deadline).await?;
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
        let coverage = tree.gap().map_or("complete", Gap::reason);
        let (toolkit, count) = (tree.profile.name, tree.nodes.len());
        tracing::debug!(
            "read {} ({toolkit}, {reach:?}) in {:?}: {count} elements, {coverage}",
            window.id,
            began.elapsed()
        );
        if reach != Reach::Sought {
            self.recent.borrow_mut().push(Recent {
                tree: tree.clone(),
                extras: view.extras,
                stamp,
                at: Instant::now(),
            });
        }
        Ok(Some(tree))
    }

    async fn read(&self, view: &View<'_>, deadline: Instant) -> Reply<Option<Tree>> {
        // A reading that is given up has taken its memory too.
        self.has_read_much.update(|has| has || view.scene.reach == Reach::Everything);
        let Some(raw) = self.source.read(view, deadline).await? else { return Ok(None) };
        record(view, &raw);
        let picture = if needs_picture(&raw, &view.scene) { (view.capture)().await } else { None };
        Ok(build(&raw, &view.scene, picture.as_ref()))
    }

    fn note_readiness(&self, window: &WindowInfo, tree: Option<&mut Tree>) {
        let mut unready = self.unready.borrow_mut();
        if tree.as_ref().is_some_and(|tree| !tree.lacks_page() && !tree.has_gap(Gap::Loading)) {
            return unready.retain(|(id, _), _| *id != window.id);
        }
        let first = Unready { since: Instant::now(), is_being_described: false, is_blank: false };
        let wait = unready.entry((window.id, window.title.clone())).or_insert(first);
        wait.is_being_described = tree.as_ref().is_some_and(|tree| tree.awaits_page())
            && !wait.is_blank
            && wait.since.elapsed() < LONGEST_WARM_UP
            && window.pid.is_some_and(|pid| activity::is_any_busy(&activity::with_helpers(pid)));
        // Once the warm-up is over, a page with nothing in it is taken to be blank.
        match tree.filter(|tree| tree.lacks_page()) {
            Some(tree) if wait.is_warming_up() => tree.nodes[0].gap = Some(Gap::Loading),
            Some(tree) => wait.is_blank = !tree.has_gap(Gap::Loading),
            None => {}
        }
    }

    fn wait_for(&self, window: &WindowInfo) -> Option<Unready> {
        self.unready.borrow().get(&(window.id, window.title.clone())).copied()
    }

    /// Whether a window's last reading is worth waiting to repeat. Apps show a window before they describe it.
    pub fn is_warming_up(&self, window: &WindowInfo, has_tree: bool) -> bool {
        let may_come = || has_tree || (self.source.fault().is_none() && window.pid.is_some_and(can_offer_a_tree));
        self.wait_for(window).is_some_and(Unready::is_warming_up) && may_come()
    }

    /// Whether a browser is at work on a page that it has not described yet. That takes longer the longer the page is.
    pub fn is_being_described(&self, window: &WindowInfo) -> bool {
        self.wait_for(window).is_some_and(|wait| wait.is_being_described)
    }
}

fn can_offer_a_tree(pid: u32) -> bool {
    let loaded = processes::mappings(pid);
    toolkit::launches().flat_map(|launch| launch.libraries).any(|library| loaded.contains(library))
}

fn record(view: &View<'_>, raw: &RawTree) {
    let Some(dir) = std::env::var_os(RECORD_VARIABLE) else { return };
    let path = std::path::Path::new(&dir).join(format!("{:?}.json", view.scene.reach));
    if let Err(error) =
        paths::write_whole(&path, serde_json::json!({"scene": view.scene, "raw": raw}).to_string().as_bytes())
    {
        tracing::warn!("{error}");
    }
}
