//! Pixels as a second source of elements.

use std::{rc::Rc, sync::Arc, time::Duration};

use aquarium_elements::{Found, Gap, Reach, Tree, blank, drawn};
use aquarium_protocols::{
    Code, Error, Point, Rect, Result,
    element::State,
    role::Role,
    tools::ElementSource,
    window::{WindowId, WindowInfo},
};
use aquarium_sight::Picture;

use super::{Driver, look::WRAP_UP};
use crate::source::pixels::{Reading, missing_language};

/// A tree may describe something this long after it was drawn.
const TREE_LAG: Duration = Duration::from_millis(300);
/// The first letters of each script that English's pack cannot read, and a language that is written in it.
const SCRIPTS: [(char, &str); 9] = [
    ('\u{370}', "ell"),
    ('\u{400}', "rus"),
    ('\u{590}', "heb"),
    ('\u{600}', "ara"),
    ('\u{900}', "hin"),
    ('\u{e00}', "tha"),
    ('\u{3040}', "jpn"),
    ('\u{3400}', "chi_sim"),
    ('\u{ac00}', "kor"),
];

/// Where a window may draw words that are not in its tree.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Untold {
    /// In its canvases, and in the panes that have no element.
    Blanks,
    /// Also on each element that tells only its name.
    All,
}

pub(super) fn only_drawn(node: &Found, what: &str, hint: &str) -> Error {
    Error::new(Code::ActionNotSupported, format!("{} is only drawn, so {what}", node.label()), hint)
}

impl Driver<'_> {
    /// The window's picture, with its password fields painted over. `None` if it has closed, or is excluded.
    pub(super) async fn readable_picture(&self, id: WindowId) -> Result<Option<(WindowInfo, Arc<Picture>)>> {
        let Some(window) = self.window(id).await?.filter(|window| !window.excluded) else { return Ok(None) };
        let tree = self.ready_tree(&window, Reach::InView).await?;
        let Some((mut picture, now)) = self.picture_of(id).await.zip(self.window(id).await?) else { return Ok(None) };
        if let Some(tree) = tree {
            let shift = now.bounds.origin().minus(tree.window.bounds.origin());
            let passwords = tree.nodes.iter().filter(|node| node.is(State::Password));
            passwords.filter_map(|node| node.visible).for_each(|area| picture.blank(area.moved_by(shift)));
        }
        Ok(Some((now, Arc::new(picture))))
    }

    pub(super) async fn read_pixels(
        &self,
        picture: &Arc<Picture>,
        is_wanted: impl Fn(&Picture, Rect) -> bool + Send + 'static,
    ) -> Result<Reading> {
        let reading = self.engine.sight.read(picture.clone(), is_wanted, self.deadline.cutoff() - WRAP_UP);
        self.deadline.allowing_once("read pixels", reading).await
    }

    /// The words that a window draws in `regions`, or anywhere if there are none. `None` if it has closed.
    pub(super) async fn drawn_tree(&self, id: WindowId, regions: Vec<Rect>) -> Result<Option<Rc<Tree>>> {
        self.engine.sight.languages().await?;
        let Some((window, picture)) = self.readable_picture(id).await? else { return Ok(None) };
        let is_wanted = move |_: &Picture, words: Rect| {
            regions.is_empty() || regions.iter().any(|region| region.contains(words.centre()))
        };
        let Reading { phrases, gap } = self.read_pixels(&picture, is_wanted).await?;
        let was_asked_for = self.element_source() == ElementSource::Pixels;
        Ok(Some(Rc::new(drawn::tree(&window, &phrases, gap.or((!was_asked_for).then_some(Gap::OnlyPixels))))))
    }

    /// All the words that a window draws, where the caller has left the source open. With no tesseract there are none.
    pub async fn stand_in(&self, id: WindowId) -> Result<Option<Rc<Tree>>> {
        if self.element_source() != ElementSource::Auto {
            return Ok(None);
        }
        self.drawn_tree_if_legible(id, Vec::new()).await
    }

    /// Like [`Self::drawn_tree`], and `None` with no tesseract.
    pub async fn drawn_tree_if_legible(&self, id: WindowId, regions: Vec<Rect>) -> Result<Option<Rc<Tree>>> {
        match self.drawn_tree(id, regions).await {
            Err(fault) if fault.code == Code::MissingDependency => {
                self.sight_fault.replace(Some(fault));
                Ok(None)
            }
            tree => tree,
        }
    }

    /// What a window shows where its tree is blank. `None` if it is blank nowhere, or may only be behind.
    pub async fn stand_in_for_blanks(&self, tree: &Rc<Tree>, untold: Untold) -> Result<Option<Rc<Tree>>> {
        if self.element_source() != ElementSource::Auto || tree.gap().is_some() {
            return Ok(None);
        }
        let waited_enough = self.deadline.at() - self.deadline.timeout + TREE_LAG.min(self.deadline.timeout);
        if tokio::time::Instant::now() >= waited_enough {
            return self.words_in_blanks(tree, untold).await;
        }
        let Some(all) = blank::regions_of(tree).into_iter().reduce(Rect::union) else { return Ok(None) };
        let is_fresh = self.look(move |it| it.last_redrawn(all).is_some_and(|at| at.elapsed() < TREE_LAG)).await?;
        if is_fresh { Ok(None) } else { self.words_in_blanks(tree, Untold::Blanks).await }
    }

    /// What a window draws now where its tree is blank, whatever the call's source. `None` if its canvases are empty,
    /// and its blank panes hold no words.
    pub async fn words_in_blanks(&self, tree: &Rc<Tree>, untold: Untold) -> Result<Option<Rc<Tree>>> {
        let mut regions = blank::regions_of(tree);
        let only_named = if untold == Untold::All { blank::only_named_in(tree) } else { Vec::new() };
        let is_worth_a_look = !regions.is_empty() || !only_named.is_empty();
        let picture = if is_worth_a_look { self.picture_of(tree.window.id).await } else { None };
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
        let words = self.drawn_tree_if_legible(tree.window.id, regions).await?;
        Ok(words.filter(|words| has_canvas || words.nodes.len() > 1 || !words.has_gap(Gap::OnlyPixels)))
    }

    /// A window's elements, from the source that the caller has chosen. It waits for a tree that is on its way.
    pub async fn elements(&self, window: &WindowInfo, reach: Reach) -> Result<Option<Rc<Tree>>> {
        if self.element_source() == ElementSource::Pixels {
            return self.drawn_tree(window.id, Vec::new()).await;
        }
        match self.ready_tree(window, reach).await? {
            None => self.stand_in(window.id).await,
            tree => Ok(tree),
        }
    }

    /// Fails if `words` are in a script that no installed language has.
    pub async fn check_legible(&self, words: &str) -> Result<()> {
        let language_of = |c: char| SCRIPTS.iter().rfind(|(first, _)| c >= *first).map(|(_, language)| *language);
        let is_foreign = |c: &char| c.is_alphabetic() && !('\u{1d00}'..'\u{3040}').contains(c);
        match words.chars().filter(is_foreign).find_map(language_of) {
            Some(language) if self.engine.sight.languages().await? == ["eng"] => Err(missing_language(language)),
            _ => Ok(()),
        }
    }

    /// The words at a point of a window that has no tree there, or else the window.
    pub async fn drawn_at(&self, window: &WindowInfo, point: Point) -> Result<Option<Found>> {
        let tree = self.elements(window, Reach::InView).await?.filter(|tree| tree.is_from_pixels());
        Ok(tree.and_then(|tree| tree.all().rfind(|it| it.bounds.is_some_and(|it| it.grown_by(3).contains(point)))))
    }
}
