//! Accessibility trees, read from the session's bus and placed on screen with the compositor's help.

mod app;
mod content;
pub mod diff;
mod link;
mod object;
pub mod outline;
mod overlay;
mod place;
mod refs;
pub mod select;
mod sheet;
mod tree;
mod vocabulary;
mod walk;

use std::{cell::RefCell, collections::HashMap, rc::Rc, time::Duration};

pub use app::Toolkit;
use aquarium_protocols::{
    Code, Error, Result,
    window::{WindowId, WindowInfo},
};
pub use content::hides_its_text;
pub use object::{Edge, Object};
pub use overlay::{UNKNOWN_OVERLAY, overlay_at};
pub use refs::Refs;
use tokio::time::{Instant, timeout_at};
pub use tree::{Found, Node, Presence, Reach, Scroller, Tree};
pub use vocabulary::number_text;

use crate::{
    action,
    dispatch::Context,
    session::{News, processes},
};

/// An app gets at least this long to answer, however little of the call's time is left.
const LEAST_PATIENCE: Duration = Duration::from_millis(1500);
/// A walk that is not done this long before its deadline stops, and answers with what it has.
const WRAP_UP: Duration = Duration::from_millis(500);
/// Not every change comes with an event or a redraw, so no tree is reused for longer than this.
const MAX_TREE_AGE: Duration = Duration::from_millis(200);
/// How long after its window a tree may take to appear.
const WARM_UP: Duration = Duration::from_secs(4);

pub struct Accessibility {
    directory: Result<app::Directory>,
    pub refs: Refs,
    pub snapshots: RefCell<outline::History>,
    recent: RefCell<Vec<Recent>>,
    /// Since when each window's tree has been absent or loading. A new title is a new page to wait for.
    missed_since: RefCell<HashMap<(WindowId, String), Instant>>,
}

struct Recent {
    tree: Rc<Tree>,
    stamp: (u64, u64),
    at: Instant,
}

impl Accessibility {
    /// Never fails: without the bus, pixels and input still work.
    pub async fn connect(address: Result<String>, news: News) -> Self {
        let directory = match address {
            Ok(address) => app::Directory::connect(&address, news).await,
            Err(error) => Err(error),
        };
        let (snapshots, recent, missed_since) = Default::default();
        Self { directory, refs: Refs::new(), snapshots, recent, missed_since }
    }

    /// Why no app has a tree, if that is so.
    pub fn fault(&self) -> Option<Error> {
        let mut fault = match &self.directory {
            Ok(directory) if directory.is_connected() => return None,
            Ok(_) => Error::new(Code::ActionFailed, "the accessibility bus has died", "Restart the session."),
            Err(error) => error.clone(),
        };
        fault.message.insert_str(0, "there are no element trees, because ");
        fault.suggestion.push_str(" Screenshots, and input by x and y, still work.");
        Some(fault)
    }

    pub fn forget_trees(&self) {
        self.recent.borrow_mut().clear();
    }
}

fn hard_deadline(context: &Context<'_>) -> Instant {
    context.deadline().max(Instant::now() + LEAST_PATIENCE)
}

/// Bounds a conversation with the app of `window`.
pub async fn ask<T>(context: &Context<'_>, window: &WindowInfo, talk: impl Future<Output = T>) -> Result<T> {
    timeout_at(hard_deadline(context), talk).await.map_err(|_| action::unresponsive(window))
}

/// The tree as it is now. `None` if the window has none, or has closed.
pub async fn tree(context: &Context<'_>, id: WindowId, reach: Reach) -> Result<Option<Rc<Tree>>> {
    let session = context.session;
    let a11y = &session.a11y;
    let Ok(directory) = &a11y.directory else { return Ok(None) };
    let (windows, frames, frame_count) =
        session.desktop(move |it| (it.windows(), it.frames(id), it.frame_count())).await?;
    let window = windows.iter().find(|window| window.id == id && !window.excluded);
    let (Some(window), Some(frames)) = (window, frames) else { return Ok(None) };

    let stamp = (frame_count, directory.event_count());
    a11y.recent.borrow_mut().retain(|recent| recent.stamp == stamp && recent.at.elapsed() < MAX_TREE_AGE);
    if let Some(recent) = a11y.recent.borrow().iter().find(|it| it.tree.window == *window && it.tree.reach == reach) {
        return Ok(Some(recent.tree.clone()));
    }
    let stop_at = hard_deadline(context) - WRAP_UP;
    let reading = async {
        let tops = directory.tops_of(session, window, &frames, &windows).await?;
        let stage = place::Stage::new(window, frames, session.spec.scale, session.spec.screen(), &tops);
        Some(Rc::new(walk::read(window, tops, stage, reach, stop_at).await))
    };
    let tree = ask(context, window, reading).await?;
    a11y.recent.borrow_mut().extend(tree.clone().map(|tree| Recent { tree, stamp, at: Instant::now() }));
    Ok(tree)
}

/// Like [`tree`], but waits for one that is still on its way: apps show a window before they describe it.
pub async fn ready_tree(context: &Context<'_>, window: &WindowInfo, reach: Reach) -> Result<Option<Rc<Tree>>> {
    let a11y = &context.session.a11y;
    let mut watch = action::Watch::new(context);
    loop {
        let tree = tree(context, window.id, reach).await?;
        let is_ready = tree.as_ref().is_some_and(|tree| !tree.is_loading());
        let missed_since = {
            let mut all = a11y.missed_since.borrow_mut();
            let title = tree.as_ref().map_or(&window.title, |tree| &tree.window.title).clone();
            all.retain(|(id, _), _| *id != window.id || !is_ready);
            (!is_ready).then(|| *all.entry((window.id, title)).or_insert_with(Instant::now))
        };
        let may_come =
            || tree.is_some() || (a11y.fault().is_none() && !window.excluded && window.pid.is_some_and(has_a_bridge));
        match missed_since {
            Some(since) if since.elapsed() < WARM_UP && may_come() && watch.next().await => {}
            _ => return Ok(tree),
        }
        if context.session.windows().await?.iter().all(|open| open.id != window.id) {
            return Ok(None);
        }
    }
}

/// Whether the process has loaded a library that can offer a tree.
fn has_a_bridge(pid: u32) -> bool {
    let libraries = processes::mappings(pid);
    ["libatk-bridge", "libgtk-4", "libQt5Gui", "libQt6Gui"].iter().any(|name| libraries.contains(name))
}

/// Whether this window blocks the app's others. Qt 5 does not say, so its dialogs are
/// taken to: a click that a blocked window drops would look like a success.
pub async fn is_modal(context: &Context<'_>, window: &WindowInfo) -> Result<bool> {
    let tree = tree(context, window.id, Reach::Frame).await?;
    let is_unknowable = |frame: &Node| frame.object.toolkit() == Toolkit::Qt && window.parent.is_some();
    Ok(tree.is_some_and(|tree| tree.nodes.first().is_some_and(|frame| frame.is_modal() || is_unknowable(frame))))
}

pub async fn has_tree(context: &Context<'_>, pids: &[u32]) -> bool {
    let Ok(directory) = &context.session.a11y.directory else { return false };
    let registered = timeout_at(hard_deadline(context), directory.registered()).await.unwrap_or_default();
    registered.iter().any(|app| pids.contains(&app.pid))
}

pub fn no_tree(context: &Context<'_>, window: &WindowInfo) -> Error {
    context.session.a11y.fault().unwrap_or_else(|| {
        Error::new(
            Code::ActionNotSupported,
            format!("{} has no accessibility tree", window.label()),
            "Look with agent_screenshot, and act by x and y or with the keyboard.",
        )
        .with("window", window)
    })
}
