//! Pixels as a second source of elements, and the choice between the two sources.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
};

use aquarium_elements::{Found, Gap, Reach, Tree, blank, drawn, toolkit};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    element::State,
    role::Role,
    tools::ElementSource,
    window::{WindowId, WindowInfo},
};
use aquarium_sight::{Phrase, Picture, layout};

use super::{Desktop, Trees, windows};
use crate::{
    ports::{Ocr, Words},
    time::{Stage, durations::TREE_LAG},
};

/// Grid lines and the ring of the focus lie within this many pixels of a row's edge.
const ROW_BORDER: i32 = 3;
/// In logical pixels.
const LARGEST_ICON: f64 = 64.0;

/// Where a window may draw words that are not in its tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untold {
    /// In its canvases, and in the panes that have no element.
    Blanks,
    /// Also on each element that tells only its name.
    All,
}

pub struct Pixels<'a> {
    desktop: Rc<Desktop<'a>>,
    trees: Rc<Trees<'a>>,
    ocr: &'a dyn Ocr,
    source: Cell<ElementSource>,
    /// Where a search looks for words that its trees lack.
    pub(super) untold: Cell<Untold>,
    /// Why no words could be read.
    fault: RefCell<Option<Error>>,
}

pub(crate) fn only_drawn(node: &Found, what: &str, hint: &str) -> Error {
    Error::new(Code::ActionNotSupported, format!("{} is only drawn, so {what}", node.label()), hint)
}

impl<'a> Pixels<'a> {
    pub(super) fn new(desktop: &Rc<Desktop<'a>>, trees: &Rc<Trees<'a>>, ocr: &'a dyn Ocr) -> Self {
        let (source, fault) = Default::default();
        Self { desktop: desktop.clone(), trees: trees.clone(), ocr, source, untold: Cell::new(Untold::Blanks), fault }
    }

    /// Where the call's targets come from. The gate goes by all that it can learn, whatever this is.
    pub fn use_source(&self, source: ElementSource) {
        self.source.set(source);
    }

    pub fn source(&self) -> ElementSource {
        self.source.get()
    }

    /// From now on, words count wherever they are drawn, even on an element that has another name.
    pub fn count_all_words(&self) {
        self.untold.set(Untold::All);
    }

    /// Fails if no app has a tree, unless the caller has asked for pixels.
    pub fn check_has_a_source(&self) -> Result<()> {
        self.trees.fault().filter(|_| self.source() != ElementSource::Pixels).map_or(Ok(()), Err)
    }

    /// Fails if `words` are in a script that no installed language has.
    pub async fn check_legible(&self, words: &str) -> Result<()> {
        self.ocr.check_can_read(words).await
    }

    /// The window's picture, with its password fields painted over. `None` if it has closed, or is excluded.
    pub(crate) async fn picture(&self, id: WindowId) -> Result<Option<(WindowInfo, Arc<Picture>)>> {
        let Some(window) = self.desktop.window(id).await?.filter(|window| !window.excluded) else { return Ok(None) };
        let tree = self.trees.ready(&window, Reach::InView).await?;
        let Some(mut picture) = self.desktop.picture(id).await else { return Ok(None) };
        let Some(now) = self.desktop.window(id).await? else { return Ok(None) };
        if let Some(tree) = tree {
            let shift = now.bounds.origin().minus(tree.window.bounds.origin());
            let passwords = tree.nodes.iter().filter(|node| node.is(State::Password));
            passwords.filter_map(|node| node.visible).for_each(|area| picture.blank(area.moved_by(shift)));
        }
        Ok(Some((now, Arc::new(picture))))
    }

    /// Reads the strips of text that `is_wanted` picks by their bounds.
    pub(crate) async fn read(
        &self,
        picture: &Arc<Picture>,
        is_wanted: impl Fn(&Picture, Rect) -> bool + Send + 'static,
    ) -> Result<Words> {
        let budget = self.desktop.clock.budget;
        let words = self.ocr.read(picture.clone(), Box::new(is_wanted), budget.at(Stage::WrapUp)).await;
        budget.progress_if_new();
        words
    }

    /// The words that a window draws in `regions`, or anywhere if there are none. `None` if it has closed.
    pub(crate) async fn tree(&self, id: WindowId, regions: Vec<Rect>) -> Result<Option<Rc<Tree>>> {
        self.tree_where(id, move |point| regions.is_empty() || regions.iter().any(|it| it.contains(point))).await
    }

    /// The words that a window draws where its tree tells none.
    pub async fn words_beside(&self, tree: &Rc<Tree>) -> Result<Option<Rc<Tree>>> {
        let told = blank::told_areas(tree);
        self.if_legible(self.tree_where(tree.window.id, move |point| !told.iter().any(|it| it.contains(point))).await)
    }

    async fn tree_where(
        &self,
        id: WindowId,
        has_middle: impl Fn(Point) -> bool + Clone + Send + 'static,
    ) -> Result<Option<Rc<Tree>>> {
        let Some((window, picture)) = self.picture(id).await? else { return Ok(None) };
        self.check_legible("").await?;
        let is_wanted = move |_: &Picture, words: Rect| has_middle(words.centre());
        let Words { mut phrases, gap } = self.read(&picture, is_wanted.clone()).await?;
        // A popup's words may have run into what is drawn beside it. It is then read by itself.
        for popup in window.popups.iter().map(|popup| popup.bounds) {
            let runs_out = |it: &Phrase| popup.contains(it.bounds.centre()) && !popup.encloses(it.bounds);
            if let Some(part) = phrases.iter().any(runs_out).then(|| picture.part(popup)).flatten() {
                phrases.retain(|it| !popup.contains(it.bounds.centre()));
                phrases.extend(self.read(&part.into(), is_wanted.clone()).await?.phrases);
                phrases = layout::in_reading_order(&phrases);
            }
        }
        let was_asked_for = self.source() == ElementSource::Pixels;
        Ok(Some(Rc::new(drawn::tree(&window, &picture, &phrases, gap.or((!was_asked_for).then_some(Gap::OnlyPixels))))))
    }

    /// Like [`Self::tree`], and `None` if no recogniser is installed.
    pub async fn tree_if_legible(&self, id: WindowId, regions: Vec<Rect>) -> Result<Option<Rc<Tree>>> {
        self.if_legible(self.tree(id, regions).await)
    }

    fn if_legible(&self, words: Result<Option<Rc<Tree>>>) -> Result<Option<Rc<Tree>>> {
        match words {
            Err(fault) if fault.code == Code::MissingDependency => {
                self.fault.replace(Some(fault));
                Ok(None)
            }
            tree => tree,
        }
    }

    /// All the words of a window that has no tree, if the caller has left the source open.
    pub async fn fallback(&self, id: WindowId) -> Result<Option<Rc<Tree>>> {
        if self.source() == ElementSource::Auto { self.tree_if_legible(id, Vec::new()).await } else { Ok(None) }
    }

    /// The same for the blank parts of a tree. `None` if it is blank nowhere, or may only be behind its pixels.
    pub async fn fallback_for_blanks(&self, tree: &Rc<Tree>, untold: Untold) -> Result<Option<Rc<Tree>>> {
        if self.source() != ElementSource::Auto || tree.gap().is_some_and(|gap| !gap.is_about_rows()) {
            return Ok(None);
        }
        let budget = self.desktop.clock.budget;
        if budget.spent() >= TREE_LAG.min(budget.timeout()) {
            return self.words_in_blanks(tree, untold).await;
        }
        let Some(all) = blank::regions_of(tree).into_iter().reduce(Rect::union) else { return Ok(None) };
        let is_fresh = self.desktop.last_redrawn(all).await?.is_some_and(|at| at.elapsed() < TREE_LAG);
        if is_fresh { Ok(None) } else { self.words_in_blanks(tree, Untold::Blanks).await }
    }

    /// What a window draws now where its tree is blank, whatever the call's source. `None` if its canvases are empty,
    /// and its blank panes hold no words.
    pub async fn words_in_blanks(&self, tree: &Rc<Tree>, untold: Untold) -> Result<Option<Rc<Tree>>> {
        let mut regions = blank::regions_of(tree);
        let only_named = if untold == Untold::All { blank::only_named_in(tree) } else { Vec::new() };
        // Drawn words are told from their like by the first words of their line.
        let whole_line = |row: Rect| Rect { y: row.y, height: row.height, ..tree.window.bounds };
        let only_named: Vec<Rect> =
            self.drawn_parts(tree).await.into_iter().map(whole_line).chain(only_named).collect();
        let is_worth_a_look = !regions.is_empty() || !only_named.is_empty();
        let picture = if is_worth_a_look { self.desktop.picture(tree.window.id).await } else { None };
        let Some(picture) = picture else { return Ok(None) };
        let is_canvas = |area: &Rect| tree.nodes.iter().any(|it| it.role == Role::Canvas && it.visible == Some(*area));
        regions.retain(|region| {
            let drawn_in = if is_canvas(region) { Some(*region) } else { blank::inside_of(*region) };
            drawn_in.is_some_and(|area| picture.has_detail(area))
        });
        let has_canvas = regions.iter().any(is_canvas);
        regions.extend(only_named);
        if regions.is_empty() {
            return Ok(None);
        }
        let words = self.tree_if_legible(tree.window.id, regions).await?;
        Ok(words.filter(|words| has_canvas || words.nodes.len() > 1 || !words.has_gap(Gap::OnlyPixels)))
    }

    /// The parts that tell nothing, and in which more than an icon is drawn.
    pub async fn drawn_parts(&self, tree: &Rc<Tree>) -> Vec<Rect> {
        let mut parts = blank::mute_parts(tree);
        let picture = if parts.is_empty() { None } else { self.desktop.picture(tree.window.id).await };
        let is_no_icon = |ink: Rect| {
            ink.width >= 2 * ink.height
                || f64::from(ink.width.max(ink.height)) > LARGEST_ICON * self.desktop.screen().scale
        };
        parts.retain(|part| {
            let inside = part.grown_by(-ROW_BORDER);
            picture.as_ref().is_some_and(|it| it.has_detail(inside) && it.ink(inside).is_some_and(is_no_icon))
        });
        parts
    }

    /// Like [`Self::undescribed`], for a caller that tells all of a window.
    pub async fn left_out(&self, tree: &Rc<Tree>) -> Option<String> {
        if self.drawn_parts(tree).await.is_empty() {
            return self.undescribed(tree).await;
        }
        Some(format!("{} draws things that it does not describe: read them with source pixels", tree.window.label()))
    }

    /// Says so if much of a window shows something that its tree does not describe, such as a canvas.
    pub async fn undescribed(&self, tree: &Tree) -> Option<String> {
        let area = blank::area_of(tree).filter(|_| tree.gap().is_none() && !tree.is_from_pixels())?;
        let is_drawn = self.desktop.picture(tree.window.id).await?.has_detail(area);
        let hint = "read it with source pixels, or look with agent_screenshot";
        let cure = tree.profile.launch.switch_on.filter(|_| tree.lacks_page()).map(|(_, how)| format!(". {how}"));
        let (window, cure) = (tree.window.label(), cure.unwrap_or_default());
        is_drawn.then(|| format!("{window} does not describe what it shows in {area}: {hint}{cure}"))
    }

    /// A window's elements, from the source that the caller has chosen. It waits for a tree that is on its way.
    pub async fn or_tree(&self, window: &WindowInfo, reach: Reach) -> Result<Option<Rc<Tree>>> {
        if self.source() == ElementSource::Pixels {
            return self.tree(window.id, Vec::new()).await;
        }
        match self.trees.ready(window, reach).await? {
            None => self.fallback(window.id).await,
            tree => Ok(tree),
        }
    }

    /// The words at a point of a window that has no tree there, or else the window.
    pub async fn drawn_at(&self, window: &WindowInfo, point: Point) -> Result<Option<Found>> {
        let tree = self.or_tree(window, Reach::InView).await?.filter(|tree| tree.is_from_pixels());
        Ok(tree.and_then(|tree| tree.all().rfind(|it| it.bounds.is_some_and(|it| it.grown_by(3).contains(point)))))
    }

    pub(super) fn treeless_hint(&self, window: &WindowInfo) -> String {
        let loaded = window.pid.map(|pid| self.desktop.processes.libraries(pid)).unwrap_or_default();
        let lacking = toolkit::launches().filter_map(|it| it.tree_needs).find(|(library, _)| loaded.contains(library));
        let for_a_tree =
            lacking.map(|(_, packages)| format!(" For a tree, it needs {packages}, as Debian names them."));
        let fault = self.fault.borrow();
        let for_words =
            fault.as_ref().map(|it| format!(" Its words cannot be read: {}. {}", it.message, it.suggestion));
        let has_not_tried = self.source() == ElementSource::Tree;
        let for_words =
            for_words.or(has_not_tried.then(|| " To go by the words that it draws, give source pixels.".into()));
        let mends: String = for_a_tree.into_iter().chain(for_words).collect();
        format!("Look with agent_screenshot, and act by x and y or with the keyboard.{mends}")
    }

    /// The error for a window that has no tree, and whose pixels were no help.
    pub fn no_tree(&self, window: &WindowInfo) -> Error {
        self.trees.fault().unwrap_or_else(|| {
            let message = format!("{} has no accessibility tree", window.label());
            Error::new(Code::ActionNotSupported, message, self.treeless_hint(window)).with("window", window)
        })
    }

    pub(super) async fn require(&self, window: &WindowInfo, tree: Option<Rc<Tree>>) -> Result<Rc<Tree>> {
        match tree {
            Some(tree) => Ok(tree),
            None if self.desktop.window(window.id).await?.is_some() => Err(self.no_tree(window)),
            None => Err(windows::not_found(&format!("{} has closed", window.label()), &self.desktop.windows().await?)),
        }
    }
}

impl super::Look<'_> {
    /// Like [`Trees::ready`], for a caller that cannot do without a tree.
    pub async fn required_tree(&self, window: &WindowInfo, reach: Reach) -> Result<Rc<Tree>> {
        self.pixels.require(window, self.trees.ready(window, reach).await?).await
    }

    /// The same, for a caller to whom words from pixels will do.
    pub async fn required_elements(&self, window: &WindowInfo, reach: Reach) -> Result<Rc<Tree>> {
        self.pixels.require(window, self.pixels.or_tree(window, reach).await?).await
    }
}
