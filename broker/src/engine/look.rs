//! Reading the desktop and its apps within a call's time.

use std::{rc::Rc, time::Duration};

use aquarium_compositor::Desktop;
use aquarium_elements::{
    Found, Gap, NodeId, Reach, Tree,
    build::{Scene, content},
    raw::Flags,
    target::Identity,
    toolkit,
};
use aquarium_protocols::{
    Code, Error, Result,
    limits::MAX_X_SERVER_SILENCE_SECONDS,
    tools::ElementSource,
    window::{WindowId, WindowInfo},
};
use futures_util::FutureExt;
use tokio::time::Instant;

use super::Driver;
use crate::{
    base::{Deadline, activity, processes},
    source::{Fault, Reply, Source, View},
};

/// A walk that is not done this long before the cutoff stops, and answers with what it has.
pub(super) const WRAP_UP: Duration = Duration::from_millis(500);
/// An app that has kept silent for less than this at the cutoff has not shown that it is unresponsive.
const LEAST_SILENCE: Duration = Duration::from_millis(900);
/// The compositor can still be asked for this long after the cutoff, to say how things stand.
const LAST_LOOK: Duration = Duration::from_millis(200);
const WORK_CHECK: Duration = Duration::from_millis(100);

pub(super) fn unresponsive(window: &WindowInfo) -> Error {
    let state = if window.pid.is_some_and(processes::is_stopped) { "is stopped" } else { "does not answer" };
    let hint = "Give it time and look again, or end it with agent_close_app and force.";
    Error::new(Code::AppUnresponsive, format!("the app of {} {state}", window.label()), hint).with("window", window)
}

fn out_of_time(window: &WindowInfo) -> Error {
    let message = format!("the time ran out while {} was still answering", window.label());
    Error::new(Code::Timeout, message, "Look at the window, and call again with a longer timeout_ms.")
}

fn unreadable(what: &str, fault: &Fault) -> Error {
    Error::new(Code::ActionFailed, format!("{what} could not be read: {fault}"), "Look again, or take a screenshot.")
}

impl Driver<'_> {
    pub(super) async fn drive<R: Send + 'static>(
        &self,
        command: impl FnOnce(&mut Desktop) -> R + Send + 'static,
    ) -> Result<R> {
        let answer = self.deadline.limit(|it| it.cutoff() + LAST_LOOK, self.engine.screen.drive(command)).await;
        answer.unwrap_or_else(|| {
            let hint = format!(
                "Try again. An X server that holds it up is ended after {MAX_X_SERVER_SILENCE_SECONDS} s, with the X11 apps."
            );
            Err(Error::new(Code::AppUnresponsive, "an app is holding up the desktop", hint))
        })
    }

    pub async fn look<R: Send + 'static>(&self, command: impl FnOnce(&Desktop) -> R + Send + 'static) -> Result<R> {
        self.drive(|desktop| command(desktop)).await
    }

    pub async fn windows(&self) -> Result<Vec<WindowInfo>> {
        match &self.engine.host {
            Some(host) => Box::pin(self.host_windows(host)).await,
            None => self.look(Desktop::windows).await,
        }
    }

    /// `None` if it has closed.
    pub async fn window(&self, id: WindowId) -> Result<Option<WindowInfo>> {
        match &self.engine.host {
            Some(host) => Ok(Box::pin(self.windows_beside(host, id)).await?.into_iter().find(|it| it.id == id)),
            None => self.look(move |desktop| desktop.window(id)).await,
        }
    }

    pub(super) fn source(&self) -> &dyn Source {
        &*self.engine.reader.source
    }

    /// Bounds a conversation with the app of `window`.
    pub(super) async fn within<T>(&self, window: &WindowInfo, talk: impl Future<Output = T>) -> Result<T> {
        let began = Instant::now();
        self.deadline.limit(Deadline::cutoff, talk).await.ok_or_else(|| {
            let silent_since = window.pid.and_then(|pid| self.source().last_answer(pid)).unwrap_or(began).max(began);
            if silent_since.elapsed() >= LEAST_SILENCE || window.pid.is_some_and(processes::is_stopped) {
                return unresponsive(window);
            }
            out_of_time(window)
        })
    }

    /// Like [`Self::within`], for what a browser does at once unless it is at other work, as it is while it starts.
    pub(super) async fn when_free<T>(&self, window: &WindowInfo, talk: impl Future<Output = T>) -> Result<T> {
        let began = Instant::now();
        self.within(window, talk).await.inspect(|_| self.deadline.allow_for_hold_up(began.elapsed()))
    }

    /// Like [`Self::within`], for going through a whole window. A long list takes seconds the first time, which is no
    /// reason to leave no time for acting on it.
    pub(super) async fn at_length<T>(
        &self,
        name: &str,
        window: &WindowInfo,
        talk: impl Future<Output = T>,
    ) -> Result<T> {
        let is_page = self.shows_a_page(window) || self.engine.reader.is_being_described(window);
        let Some(pid) = window.pid.filter(|_| is_page) else {
            return self.deadline.allowing_once(name, self.within(window, talk)).await;
        };
        // A browser may spend them all on one question, and is not unresponsive for that.
        let allowing = async {
            let mut worked = Duration::ZERO;
            loop {
                let began = Instant::now();
                tokio::time::sleep(WORK_CHECK).await;
                if self.source().last_answer(pid).is_some_and(|at| at > began) || activity::is_busy(pid) {
                    worked += began.elapsed();
                    self.deadline.allow_once(name, worked);
                }
            }
        };
        tokio::select! {
            biased;
            answer = self.within(window, talk) => {
                answer.map_err(|error| if activity::is_busy(pid) { out_of_time(window) } else { error })
            }
            never = allowing => never,
        }
    }

    /// Asks the app about one element. `None` if the element has gone, or has no such thing.
    pub(super) async fn ask<T>(&self, node: &Found, question: impl Future<Output = Reply<T>>) -> Result<Option<T>> {
        if node.is_from_pixels() {
            return Ok(None);
        }
        match self.within(node.window(), question).await? {
            Ok(answer) => Ok(Some(answer)),
            Err(Fault::Missing) => Ok(None),
            // Some toolkits answer for an object that has gone as they do for any other error.
            Err(fault) => match self.tree(node.window().id, Reach::InView).await?.and_then(|now| now.find(&node.id)) {
                Some(_) => Err(unreadable(&node.label(), &fault)),
                None => Ok(None),
            },
        }
    }

    /// The tree as it is now. `None` if the window has none, or has closed.
    pub async fn tree(&self, id: WindowId, reach: Reach) -> Result<Option<Rc<Tree>>> {
        self.read_tree(id, reach, &[]).await
    }

    /// What is in view, and some objects of a page besides.
    pub(super) async fn tree_with(&self, id: WindowId, sought: &[NodeId]) -> Result<Option<Rc<Tree>>> {
        self.read_tree(id, Reach::Sought, sought).await
    }

    async fn read_tree(&self, id: WindowId, reach: Reach, sought: &[NodeId]) -> Result<Option<Rc<Tree>>> {
        let engine = self.engine;
        let (windows, frames, redraws, is_typing_secret) = match &engine.host {
            Some(host) => (Box::pin(self.windows_beside(host, id)).await?, None, host.next_look(), false),
            None => self.look(move |it| (it.windows(), it.frames(id), it.frame_count(), it.is_typing_secret())).await?,
        };
        let frame = engine.host.as_ref().and_then(|host| host.frame_of(id));
        engine.pages.borrow_mut().retain(|id, _| windows.iter().any(|window| window.id == *id));
        engine.shortcuts.borrow_mut().retain(|id, _| windows.iter().any(|window| window.id == *id));
        let is_there = frames.is_some() || frame.is_some();
        let Some(window) = windows.iter().find(|window| window.id == id && !window.excluded && is_there) else {
            return Ok(None);
        };
        let is_companion =
            |pid: u32| window.pid.and_then(|own| engine.apps.owner_of(own)).is_some_and(|it| it.owns(pid));
        let view = View {
            scene: Scene { window: window.clone(), frames, screen: engine.area, scale: engine.scale, reach },
            frame,
            sought,
            extras: self.extras.get(),
            windows: &windows,
            has_secret_focus: window.focused && is_typing_secret,
            is_companion: &is_companion,
            capture: &|| self.picture_of(id).boxed_local(),
        };
        let reading = Box::pin(engine.reader.tree(&view, redraws, self.deadline.cutoff() - WRAP_UP));
        let read = match reach {
            Reach::Everything => self.at_length("read", window, reading).await,
            // A browser answers nothing while it takes a long page in.
            _ if engine.reader.is_being_described(window) => self.at_length("take in", window, reading).await,
            _ if self.shows_a_page(window) => self.when_free(window, reading).await,
            _ => self.within(window, reading).await,
        };
        let tree = match read? {
            Ok(tree) => tree,
            Err(_) if self.window(id).await?.is_none() => None,
            Err(fault) => return Err(unreadable(&window.label(), &fault)),
        };
        if let Some(tree) = &tree {
            self.check_is_no_viewer(tree)?;
            self.note_page(tree);
            if reach == Reach::InView {
                self.last_view.replace(Some(tree.clone()));
            }
        }
        Ok(tree)
    }

    /// Like [`Self::tree`], but waits for one that is still on its way.
    pub async fn ready_tree(&self, window: &WindowInfo, reach: Reach) -> Result<Option<Rc<Tree>>> {
        let (mut watch, mut window) = (self.watch(), window.clone());
        loop {
            let tree = self.tree(window.id, reach).await?;
            let now = tree.as_ref().map_or(&window, |tree| &tree.window);
            if self.engine.reader.is_being_described(now) {
                self.deadline.renew();
            }
            if !self.engine.reader.is_warming_up(now, tree.is_some()) || !watch.next().await {
                return Ok(tree);
            }
            tracing::debug!("waiting for {} to describe its content", window.id);
            match self.window(window.id).await? {
                Some(open) => window = open,
                None => return Ok(None),
            }
        }
    }

    /// Like [`Self::ready_tree`], for a caller that cannot do without one.
    pub async fn required_tree(&self, window: &WindowInfo, reach: Reach) -> Result<Rc<Tree>> {
        self.require(window, self.ready_tree(window, reach).await?).await
    }

    /// The same, for one to whom pixels will do.
    pub async fn required_elements(&self, window: &WindowInfo, reach: Reach) -> Result<Rc<Tree>> {
        self.require(window, self.elements(window, reach).await?).await
    }

    async fn require(&self, window: &WindowInfo, tree: Option<Rc<Tree>>) -> Result<Rc<Tree>> {
        match tree {
            Some(tree) => Ok(tree),
            None if self.window(window.id).await?.is_some() => Err(self.no_tree(window)),
            None => Err(super::windows::not_found(&format!("{} has closed", window.label()), &self.windows().await?)),
        }
    }

    pub fn treeless_hint(&self, window: &WindowInfo) -> String {
        let loaded = window.pid.map(processes::mappings).unwrap_or_default();
        let lacking = toolkit::launches().filter_map(|it| it.tree_needs).find(|(library, _)| loaded.contains(library));
        let for_a_tree =
            lacking.map(|(_, packages)| format!(" For a tree, it needs {packages}, as Debian names them."));
        let fault = self.sight_fault.borrow();
        let for_words =
            fault.as_ref().map(|it| format!(" Its words cannot be read: {}. {}", it.message, it.suggestion));
        let has_not_tried = self.element_source() == ElementSource::Tree;
        let for_words =
            for_words.or(has_not_tried.then(|| " To go by the words that it draws, give source pixels.".into()));
        let mends: String = for_a_tree.into_iter().chain(for_words).collect();
        format!("Look with agent_screenshot, and act by x and y or with the keyboard.{mends}")
    }

    pub fn no_tree(&self, window: &WindowInfo) -> Error {
        self.engine.tree_fault().unwrap_or_else(|| {
            let hint = self.treeless_hint(window);
            Error::new(Code::ActionNotSupported, format!("{} has no accessibility tree", window.label()), hint)
                .with("window", window)
        })
    }

    /// The first element that `pick` finds in a window: in view if it is there, and otherwise anywhere. It is likely
    /// to be the object `likely`.
    pub(super) async fn first_in(
        &self,
        id: WindowId,
        likely: &NodeId,
        pick: impl Fn(&Rc<Tree>) -> Option<Found>,
    ) -> Result<Option<Found>> {
        if likely.is_from_pixels() {
            let tree = self.drawn_tree(id, Vec::new()).await?;
            let is_cut_short = |tree: &Rc<Tree>| tree.has_gap(Gap::OutOfTime) && pick(tree).is_none();
            return tree
                .map_or(Ok(None), |it| if is_cut_short(&it) { Err(out_of_time(&it.window)) } else { Ok(pick(&it)) });
        }
        let mut can_seek = false;
        for reach in [Reach::InView, Reach::Sought, Reach::Everything] {
            let tree = match reach {
                Reach::Sought if can_seek => self.tree_with(id, std::slice::from_ref(likely)).await?,
                Reach::Sought => None,
                _ => self.tree(id, reach).await?,
            };
            let Some(tree) = tree else { continue };
            can_seek = tree.profile.reading.searches_pages;
            if let Some(found) = pick(&tree) {
                return Ok(Some(found));
            }
            // Callers take `None` to mean that the element has gone.
            if tree.has_gap(Gap::OutOfTime) {
                return Err(out_of_time(&tree.window));
            }
        }
        Ok(None)
    }

    /// The same object as it is now, whatever an action has made of its name.
    pub async fn reread(&self, node: &Found) -> Result<Option<Found>> {
        let identity = Identity::of(node);
        let remade = |tree: &Rc<Tree>| (tree.reach == Reach::Everything).then(|| identity.find_remade_in(tree))?;
        self.first_in(node.window().id, &node.id, |tree| tree.find(&node.id).or_else(|| remade(tree))).await
    }

    pub async fn has_tree(&self, pids: &[u32]) -> bool {
        self.deadline.limit(Deadline::cutoff, self.source().knows_any(pids)).await.unwrap_or(false)
    }

    pub(super) async fn is_focused(&self, node: &Found) -> Result<bool> {
        Ok(self.ask(node, self.source().probe(node)).await?.is_some_and(|now| now.flags.contains(Flags::FOCUSED)))
    }

    /// Whether the app itself shows dots. That a field was once sent a secret does not count.
    pub async fn hides_its_text(&self, field: &Found) -> Result<bool> {
        let now = self.ask(field, self.source().probe(field)).await?;
        Ok(now.is_some_and(|now| content::hides_its_text(now.role, &field.actions, field.profile)))
    }

    pub async fn text_length(&self, field: &Found) -> Result<Option<usize>> {
        self.ask(field, self.source().text_length(field)).await
    }

    pub async fn url_of(&self, document: &Found) -> Result<Option<String>> {
        self.ask(document, self.source().url(document)).await
    }

    /// From now on the field is read as a password is: not at all.
    pub fn keep_secret(&self, field: &Found) {
        self.source().keep_secret(field);
        self.engine.reader.forget_trees();
        if let Some(observer) = self.observer {
            observer.sent_secret(field.window());
        }
    }
}
