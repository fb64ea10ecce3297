//! Reading a window's tree.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use aquarium_elements::{NodeId, Reach, Tree, build::Scene};
use aquarium_protocols::{
    Code, Error, Result,
    window::{WindowId, WindowInfo},
};
use tokio::time::Instant;

use super::{Desktop, Link, cache::TreeCache, pages::PageMemory};
use crate::{
    ports::{Extras, Fault, Placed, Pong, Screen, View},
    time::{Attempt, Limit, Stage},
};

pub struct Trees<'a> {
    desktop: Rc<Desktop<'a>>,
    link: Rc<Link<'a>>,
    cache: &'a TreeCache,
    pages: &'a PageMemory,
    extras: Cell<Extras>,
    /// The call's latest reading of what is in view.
    last_view: RefCell<Option<Rc<Tree>>>,
}

pub(super) fn unreadable(what: &str, fault: &Fault) -> Error {
    Error::new(Code::ActionFailed, format!("{what} could not be read: {fault}"), "Look again, or take a screenshot.")
}

impl<'a> Trees<'a> {
    pub(super) fn new(
        desktop: &Rc<Desktop<'a>>,
        link: &Rc<Link<'a>>,
        cache: &'a TreeCache,
        pages: &'a PageMemory,
    ) -> Self {
        let (extras, last_view) = Default::default();
        Self { desktop: desktop.clone(), link: link.clone(), cache, pages, extras, last_view }
    }

    /// From now on, the call reads each element's id, description and range too.
    pub fn read_details(&self) {
        self.extras.update(|extras| Extras { details: true, ..extras });
    }

    /// From now on, the call reads every text, and reads it whole.
    pub fn read_texts(&self) {
        self.extras.update(|extras| Extras { texts: true, ..extras });
    }

    /// From now on, the call reads all that a locator goes by.
    pub fn read_markup(&self) {
        self.extras.set(Extras { details: true, texts: true, markup: true });
    }

    /// The next reading asks the app, however recent the last one is.
    pub fn forget(&self) {
        self.cache.forget_all();
    }

    pub(super) fn take_last_view(&self) -> Option<Rc<Tree>> {
        self.last_view.take()
    }

    /// Why no app has a tree, if that is so.
    pub(super) fn fault(&self) -> Option<Error> {
        self.link.source.fault()
    }

    /// The tree as it is now. `None` if the window has none, or has closed.
    pub async fn read(&self, id: WindowId, reach: Reach) -> Result<Option<Rc<Tree>>> {
        Box::pin(self.read_seeking(id, reach, &[])).await
    }

    /// What is in view, and these objects besides.
    pub(crate) async fn read_with(&self, id: WindowId, sought: &[NodeId]) -> Result<Option<Rc<Tree>>> {
        Box::pin(self.read_seeking(id, Reach::Sought, sought)).await
    }

    async fn read_seeking(&self, id: WindowId, reach: Reach, sought: &[NodeId]) -> Result<Option<Rc<Tree>>> {
        let (desktop, Screen { area, scale, .. }) = (&self.desktop, self.desktop.screen());
        let Placed { windows, frames, object, frame_count, is_typing_secret } =
            desktop.ask(desktop.seat.place(id)).await?;
        self.pages.keep_only(&windows);
        let is_there = frames.is_some() || object.is_some();
        let Some(window) = windows.iter().find(|window| window.id == id && !window.excluded && is_there) else {
            return Ok(None);
        };
        let view = View {
            scene: Scene { window: window.clone(), frames, screen: area, scale, reach },
            frame: object,
            sought,
            extras: self.extras.get(),
            windows: &windows,
            has_secret_focus: window.focused && is_typing_secret,
        };
        let reading = self.cache.tree(&view, frame_count, desktop);
        // A browser answers nothing while it takes a long page in.
        let read = match self.cache.is_being_described(window) || (reach == Reach::Everything && self.pages.has(id)) {
            true => self.link.ask_of_whole_page(window, reading).await?,
            false => self.link.ask(window, reading).await?,
        };
        let tree = match read {
            Ok(tree) => tree,
            Err(_) if desktop.window(id).await?.is_none() => None,
            Err(fault) => return Err(unreadable(&window.label(), &fault)),
        };
        if let Some(tree) = &tree {
            desktop.seat.check_readable(tree)?;
            self.pages.note(tree);
            if reach == Reach::InView {
                self.last_view.replace(Some(tree.clone()));
            }
        }
        Ok(tree)
    }

    /// Like [`Self::read`], but waits for a tree that is on its way. If the wait gives up, the tree has a gap that
    /// says so, or there is none.
    pub async fn ready(&self, window: &WindowInfo, reach: Reach) -> Result<Option<Rc<Tree>>> {
        let (clock, mut latest) = (self.desktop.clock, Some(window.clone()));
        let attempt = async || {
            let now = if latest.is_some() { latest.take() } else { self.desktop.window(window.id).await? };
            let Some(now) = now else { return Ok(Attempt::Done(None)) };
            let tree = self.read(window.id, reach).await?;
            let now = tree.as_ref().map_or(&now, |tree| &tree.window);
            if self.cache.is_being_described(now) {
                clock.budget.progress();
            }
            Ok(Attempt::done_if(!self.cache.is_warming_up(now, tree.is_some()), tree))
        };
        Ok(clock.retry(Limit::Deadline, attempt).await?.latest())
    }

    /// Whether a window that has no tree may still get one.
    pub(crate) fn is_awaited(&self, window: &WindowInfo) -> bool {
        self.cache.is_warming_up(window, false)
    }

    /// Like [`Desktop::allowed_window`], for a caller that needs its tree. A dialog that is closing keeps the focus for
    /// a moment after its tree has gone, and is passed over.
    pub async fn window_to_read(&self, wanted: Option<&str>) -> Result<WindowInfo> {
        loop {
            let window = self.desktop.allowed_window(wanted).await?;
            let is_meant = wanted.is_some() || self.ready(&window, Reach::InView).await?.is_some();
            if is_meant || self.desktop.window(window.id).await?.is_some() {
                return Ok(window);
            }
        }
    }

    pub async fn any_has_one(&self, pids: &[u32]) -> bool {
        self.desktop.clock.budget.limit(Stage::Cutoff, self.link.source.knows_any(pids)).await.unwrap_or(false)
    }

    /// One question about all the windows of a window's app, which is quicker than reading each.
    pub(super) async fn may_have_modal_window(&self, window: &WindowInfo) -> Result<bool> {
        let Some(pid) = window.pid else { return Ok(true) };
        self.link.ask(window, self.link.source.may_have_modal_window(pid)).await
    }

    /// Returns once a window's app has read all the input so far. False if the app or the window has gone.
    pub(crate) async fn round_trip(&self, window: &WindowInfo) -> Result<bool> {
        // A desktop that is held up must not be taken for an app that is.
        let (began, ping) = (Instant::now(), self.link.ask(window, self.desktop.seat.ping(window)).await);
        let pong = match ping {
            Ok(pong) => pong?,
            Err(silent) => return self.desktop.state().await.and(Err(silent)),
        };
        // A Java app compiles as it runs, and is seldom idle. It answers about its window after the earlier events.
        if pong == Pong::Assumed && self.any_has_one(window.pid.as_slice()).await {
            self.forget();
            let _ = self.read(window.id, Reach::Frame).await;
        }
        tracing::debug!("waited {:?} for {} to answer a ping", began.elapsed(), window.id);
        Ok(pong != Pong::Gone)
    }
}
