//! Keeping a page's tree level with its pixels.
//!
//! A browser may hold back what has changed in a page for half a second, and sends no event when it lets it go. A hit
//! test makes it send all of that with its next frame.

use std::{rc::Rc, time::Duration};

use aquarium_compositor::DamageMark;
use aquarium_elements::{Found, Tree};
use aquarium_protocols::{
    Point, Rect, Result,
    window::{WindowId, WindowInfo},
};
use tokio::time::Instant;

use super::{Driver, hit_test::in_page_terms};
use crate::base::{activity, processes};

/// A page's frames come by a clock of its own, whether or not they draw anything.
pub(super) const PAGE_FRAME: Duration = Duration::from_micros(16_700);
/// Less than this, in logical pixels, is a caret or an icon, and no box that has scrolled.
const LEAST_SCROLLED_AREA: f64 = 1000.0;
const MAX_FRAMES: usize = 8;

/// What a browser's window showed when it was last read.
#[derive(Clone, Default)]
pub(super) struct Page {
    /// The page and its frames, each of which holds back its own changes.
    documents: Vec<Found>,
    /// The tree is known to show all that was drawn before this.
    described: DamageMark,
}

impl Driver<'_> {
    pub(super) fn note_page(&self, tree: &Rc<Tree>) {
        let is_document = |it: &Found| it.is_shown_document() && it.is_of_browser() && it.popup.is_none();
        let documents: Vec<Found> = tree.all().filter(is_document).take(MAX_FRAMES).collect();
        let mut pages = self.engine.pages.borrow_mut();
        // A whole page's tree is too large to be kept for this.
        if !documents.is_empty()
            && (tree.reach != aquarium_elements::Reach::Everything || !pages.contains_key(&tree.window.id))
        {
            pages.entry(tree.window.id).or_default().documents = documents;
        }
    }

    pub(super) fn shows_a_page(&self, window: &WindowInfo) -> bool {
        self.engine.pages.borrow().contains_key(&window.id)
    }

    /// Makes a browser describe what the last input did.
    pub async fn catch_up(&self, window: &WindowInfo) {
        if self.shows_a_page(window) {
            let mark = self.look(|desktop| desktop.damage_mark()).await;
            self.nudge(window).await;
            if let (Ok(mark), Ok(())) = (mark, self.await_frame_after(Instant::now(), window).await) {
                self.note_described(window.id, mark);
            }
            self.engine.reader.forget_trees();
        }
    }

    /// Returns once the page has run the frame that follows one at `last`.
    pub(super) async fn await_frame_after(&self, last: Instant, window: &WindowInfo) -> Result<()> {
        self.sleep_until(last + PAGE_FRAME, "for the page's next frame").await;
        match window.pid {
            Some(pid) => self.when_free(window, activity::until_asleep(pid, &[])).await,
            None => Ok(()),
        }
    }

    /// Has a browser describe all that it holds back, with the page's next frame.
    pub(super) async fn nudge(&self, window: &WindowInfo) {
        let Some(page) = self.engine.pages.borrow().get(&window.id).cloned() else { return };
        let began = Instant::now();
        let catching_up = async {
            for document in page.documents.iter().filter(|it| it.profile.acting.hit_test.guesses_first) {
                // Its scroll bar is its own, whatever frames it has.
                let edge = document.visible.map(|area| Point::new(area.right() - 3, area.centre().y));
                let point = edge.and_then(|edge| in_page_terms(document, edge)).unwrap_or_default();
                let _ = self.source().hit_test(document, point).await;
            }
            if let Some(pid) = window.pid {
                activity::until_asleep(pid, &[]).await;
            }
        };
        let _ = self.when_free(window, catching_up).await;
        self.engine.last_hit_test.set(Some(Instant::now()));
        self.engine.reader.forget_trees();
        tracing::debug!("waited {:?} for the page's tree to catch up", began.elapsed());
    }

    pub(super) fn note_described(&self, window: WindowId, mark: DamageMark) {
        self.engine.pages.borrow_mut().entry(window).and_modify(|page| page.described = mark);
    }

    /// Comes before a look, since a page may have changed by itself. Returns the window in front, if it shows one.
    pub async fn follow_front_page(&self) -> Result<Option<WindowInfo>> {
        if self.is_on_host() {
            return Ok(None);
        }
        let front = self.look(|desktop| desktop.focused_window()).await?;
        let front = front.filter(|window| self.shows_a_page(window) && !window.pid.is_some_and(processes::is_stopped));
        if let Some(front) = &front {
            self.await_page_positions(front).await?;
        }
        Ok(front)
    }

    /// Until a page's tree has followed a scroll, an element's bounds are those of another, and the browser's hit test
    /// bears them out. Returns whether the trees that were read before this call are out of date.
    pub(super) async fn await_page_positions(&self, window: &WindowInfo) -> Result<bool> {
        let Some(since) = self.engine.pages.borrow().get(&window.id).map(|page| page.described.clone()) else {
            return Ok(false);
        };
        let activity = self.look(move |desktop| desktop.activity_since(&since)).await?;
        let may_have_scrolled = |area: Rect| area.scaled(1.0 / self.engine.scale).area() as f64 >= LEAST_SCROLLED_AREA;
        if !activity.redrawn.and_then(|area| area.intersection(window.bounds)).is_some_and(may_have_scrolled) {
            return Ok(false);
        }
        self.catch_up(window).await;
        Ok(true)
    }
}
