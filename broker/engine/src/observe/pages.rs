//! Keeping a page's tree level with its pixels, and asking a page what is at a point.
//!
//! A browser may hold back what has changed in a page for half a second, and sends no event when it lets it go. So the
//! source is asked to sync before the tree of a page that has been redrawn is trusted.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use aquarium_elements::{Found, Reach, Tree};
use aquarium_protocols::{
    Point, Rect, Result,
    seat::DamageMark,
    window::{WindowId, WindowInfo},
};
use tokio::time::Instant;

use super::{Desktop, Elements, Link, Trees};
use crate::{
    ports::{Landing, Reaches},
    time,
};

/// A smaller redrawn area, in logical pixels, is a caret or an icon, and no box that has scrolled.
const LEAST_SCROLLED_AREA: f64 = 1000.0;
const MAX_DOCUMENTS: usize = 8;

/// The windows that showed a page when they were last read.
#[derive(Default)]
pub(super) struct PageMemory(RefCell<HashMap<WindowId, Page>>);

#[derive(Clone, Default)]
struct Page {
    /// The page and its frames, each of which holds back its own changes.
    documents: Vec<Found>,
    /// The tree is known to show all that was drawn before this.
    synced: DamageMark,
}

impl PageMemory {
    pub fn has(&self, id: WindowId) -> bool {
        self.0.borrow().contains_key(&id)
    }

    pub fn keep_only(&self, open: &[WindowInfo]) {
        self.0.borrow_mut().retain(|id, _| open.iter().any(|window| window.id == *id));
    }

    pub fn note(&self, tree: &Rc<Tree>) {
        let is_document = |it: &Found| it.is_shown_document() && it.is_of_browser() && it.popup.is_none();
        let documents: Vec<Found> = tree.all().filter(is_document).take(MAX_DOCUMENTS).collect();
        // The tree of a whole page is too large to be kept for this.
        if !documents.is_empty() && (tree.reach != Reach::Everything || !self.has(tree.window.id)) {
            self.0.borrow_mut().entry(tree.window.id).or_default().documents = documents;
        }
    }
}

pub struct Pages<'a> {
    desktop: Rc<Desktop<'a>>,
    link: Rc<Link<'a>>,
    trees: Rc<Trees<'a>>,
    elements: Rc<Elements<'a>>,
    known: &'a PageMemory,
}

impl<'a> Pages<'a> {
    pub(super) fn new(
        desktop: &Rc<Desktop<'a>>,
        link: &Rc<Link<'a>>,
        trees: &Rc<Trees<'a>>,
        elements: &Rc<Elements<'a>>,
        known: &'a PageMemory,
    ) -> Self {
        Self { desktop: desktop.clone(), link: link.clone(), trees: trees.clone(), elements: elements.clone(), known }
    }

    pub(super) fn is_shown_in(&self, window: &WindowInfo) -> bool {
        self.known.has(window.id)
    }

    /// Has the browser describe what it holds back. Returns when its tree will show that.
    pub(super) async fn begin_sync(&self, window: &WindowInfo) -> Result<Instant> {
        let documents = self.known.0.borrow().get(&window.id).map(|page| page.documents.clone()).unwrap_or_default();
        let (began, ready_at) =
            (Instant::now(), self.link.ask(window, self.link.source.sync(window, &documents)).await);
        self.trees.forget();
        tracing::debug!("waited {:?} for the page's tree to catch up", began.elapsed());
        ready_at
    }

    pub(super) fn note_synced(&self, window: WindowId, mark: DamageMark) {
        self.known.0.borrow_mut().entry(window).and_modify(|page| page.synced = mark);
    }

    /// Has the tree of a window's page show all that has been drawn. If the browser does not answer, the page is left
    /// marked as behind, and the next reading says so.
    pub async fn sync(&self, window: &WindowInfo) {
        if !self.is_shown_in(window) {
            return;
        }
        let syncing = async {
            let mark = self.desktop.mark().await?;
            time::sleep_until(self.begin_sync(window).await?, Some("for the page's next frame")).await;
            self.link.until_idle(window).await.map(|_| mark)
        };
        if let Ok(mark) = syncing.await {
            self.note_synced(window.id, mark);
        }
        self.trees.forget();
    }

    /// Until a page's tree has followed a scroll, an element's bounds are those of another, and the browser's hit test
    /// agrees with them. Returns whether the trees that were read before this call are out of date.
    pub(crate) async fn sync_if_redrawn(&self, window: &WindowInfo) -> Result<bool> {
        let Some(since) = self.known.0.borrow().get(&window.id).map(|page| page.synced.clone()) else {
            return Ok(false);
        };
        let redrawn = self.desktop.drawing_since(&since).await?.area.and_then(|area| area.intersection(window.bounds));
        let logical = |area: Rect| area.scaled(1.0 / self.desktop.screen().scale);
        let may_have_scrolled = redrawn.is_some_and(|area| logical(area).area() as f64 >= LEAST_SCROLLED_AREA);
        if may_have_scrolled {
            self.sync(window).await;
        }
        Ok(may_have_scrolled)
    }

    /// Comes before a reading, since a page may have changed by itself. Returns the window in front, if it shows one.
    pub async fn sync_front(&self) -> Result<Option<WindowInfo>> {
        let front = self.desktop.state().await?.focused;
        let front = front.filter(|window| self.is_shown_in(window) && !self.desktop.is_stopped(window));
        if let Some(front) = &front {
            self.sync_if_redrawn(front).await?;
        }
        Ok(front)
    }

    /// The page's own hit test. It sees what covers an element within the page, which the seat cannot.
    pub(crate) async fn landing(&self, node: &Found, point: Point) -> Result<Landing> {
        self.test(node, point, false).await
    }

    /// The same, asked again if it misses.
    pub(super) async fn sure_landing(&self, node: &Found, point: Point) -> Result<Landing> {
        self.test(node, point, true).await
    }

    /// Whether an element shows at a point. A page's tree may not know what a box that scrolls cuts off.
    pub(crate) async fn shows_at(&self, node: &Found, point: Point) -> Result<bool> {
        Ok(!matches!(self.test(node, point, true).await?.reaches, Reaches::OnlyAround | Reaches::CoveredBy(_)))
    }

    async fn test(&self, node: &Found, point: Point, doubts_a_miss: bool) -> Result<Landing> {
        let page = node.page().unwrap_or_else(|| node.clone());
        let landing = self.elements.ask(&page, self.link.source.reaches(node, point, doubts_a_miss)).await?;
        Ok(landing.unwrap_or(Landing { reaches: Reaches::CoveredBy(None), top: None }))
    }
}
