//! Which element a caller means, and where an element has got to.

use std::rc::Rc;

use aquarium_elements::{Found, Gap, NodeId, Reach, Tree, absence, refs::Refs, select, target::Identity};
use aquarium_protocols::{
    Code, Error, Result,
    element::Ref,
    selector::{self, Selector},
    window::WindowId,
};

use super::{Extent, Search, link::out_of_time, search::Searcher};
use crate::time::Attempt;

#[derive(Clone)]
pub enum Target<'a> {
    Ref(Ref),
    Selector(Selector, Option<&'a str>),
    /// An element that has been found already, wherever it has got to.
    Known(Identity),
}

impl<'a> Target<'a> {
    pub fn parse(target: &str, window: Option<&'a str>) -> Result<Self> {
        Ok(match selector::Target::parse(target)? {
            selector::Target::Ref(reference) => Self::Ref(reference),
            selector::Target::Selector(selector) => Self::Selector(selector, window),
        })
    }

    pub fn known(node: &Found) -> Self {
        Self::Known(Identity::of(node))
    }
}

pub struct Finder<'a> {
    pub(super) searcher: Searcher<'a>,
    pub(super) refs: &'a Refs,
}

impl<'a> Finder<'a> {
    pub(super) fn new(searcher: Searcher<'a>, refs: &'a Refs) -> Self {
        Self { searcher, refs }
    }

    /// One pass over the windows.
    pub async fn search(&self, selector: &Selector, window: Option<&str>, extent: Extent) -> Result<Search> {
        Box::pin(self.searcher.search(selector, window, extent)).await
    }

    /// Waits until exactly one element matches.
    pub async fn find(&self, target: &Target<'_>) -> Result<Found> {
        self.searcher.waits.until(async || self.resolve(target).await).await
    }

    pub(crate) async fn resolve(&self, target: &Target<'_>) -> Result<Attempt<Found>> {
        match target {
            Target::Ref(reference) => self.by_ref(reference).await.map(Attempt::Done),
            Target::Selector(selector, window) => {
                self.one_of(&self.search(selector, *window, Extent::Nearest).await?, selector)
            }
            Target::Known(identity) => self.refind(identity).await?.map(Attempt::Done).ok_or_else(|| {
                let message = format!("{} has gone, or has become another element", identity.label());
                Error::new(Code::ElementNotFound, message, "Take a new snapshot.")
            }),
        }
    }

    /// The first element that `pick` finds in a window: in view if it is there, and otherwise anywhere. It is likely
    /// to be the object `likely`. `None` means that there is no such element, so a reading that was cut is an error.
    pub(crate) async fn first_in(
        &self,
        id: WindowId,
        likely: &NodeId,
        pick: impl Fn(&Rc<Tree>) -> Option<Found>,
    ) -> Result<Option<Found>> {
        let (trees, mut can_seek) = (&self.searcher.trees, false);
        for reach in [Reach::InView, Reach::Sought, Reach::Everything] {
            let tree = match reach {
                Reach::InView if likely.is_from_pixels() => self.searcher.pixels.tree(id, Vec::new()).await?,
                _ if likely.is_from_pixels() => None,
                Reach::Sought if can_seek => trees.read_with(id, std::slice::from_ref(likely)).await?,
                Reach::Sought => None,
                _ => trees.read(id, reach).await?,
            };
            let Some(tree) = tree else { continue };
            can_seek = tree.profile.reading.searches_pages;
            if let Some(found) = pick(&tree) {
                return Ok(Some(found));
            }
            if tree.has_gap(Gap::OutOfTime) {
                return Err(out_of_time(&tree.window));
            }
        }
        Ok(None)
    }

    /// The one control, in view or not, that has the same name as some words.
    pub async fn control_named_by(&self, words: &Found) -> Result<Option<Found>> {
        let tree = self.searcher.trees.read(words.window().id, Reach::Everything).await?;
        let controls = tree.iter().flat_map(Tree::all).filter(|it| it.role.is_control() && !it.role.is_menu_item());
        Ok(<[Found; 1]>::try_from(select::named(controls, &words.name)).ok().map(|[only]| only))
    }

    /// The same object as it is now, whatever an action has made of its name.
    pub async fn reread(&self, node: &Found) -> Result<Option<Found>> {
        let identity = Identity::of(node);
        self.first_in(node.window().id, &node.id, |tree| tree.find(&node.id).or_else(|| remade(&identity, tree))).await
    }

    /// A fresh reading of an element, or of the one that the app has made in its place. `None` if it is no longer there.
    pub(crate) async fn refind(&self, identity: &Identity) -> Result<Option<Found>> {
        self.prepare_for(identity);
        self.first_in(identity.window, &identity.id, |tree| identity.find_in(tree).or_else(|| remade(identity, tree)))
            .await
    }

    /// An element that no snapshot lists is only in a tree that is read with ids and texts.
    fn prepare_for(&self, identity: &Identity) {
        if identity.is_unlisted {
            self.searcher.trees.read_details();
            self.searcher.trees.read_texts();
        }
    }

    /// A ref's element, even if its name has changed. If it is not found, why it may be there all the same.
    pub async fn find_under_any_name(&self, target: &Target<'_>) -> Result<(Option<Found>, Option<String>)> {
        let Target::Ref(reference) = target else { return Ok((Some(self.find(target).await?), None)) };
        if self.refs.is_forgotten(reference) {
            return Ok((None, None));
        }
        let shown = self.refs.look_up(reference)?;
        self.prepare_for(&shown);
        let found = self
            .first_in(shown.window, &shown.id, |tree| shown.find_in(tree).or_else(|| shown.find_renamed_in(tree)))
            .await?;
        if found.as_ref().is_some_and(|it| shown.has_other_data_in(it)) {
            return Ok((None, Some("its row now starts with other words, and may be another".into())));
        } else if found.is_some() {
            return Ok((found, None));
        }
        if shown.id.is_from_pixels() {
            let tree = self.searcher.pixels.tree(shown.window, Vec::new()).await?;
            return Ok((None, tree.and_then(|tree| tree.gap()).map(|gap| gap.reason().into())));
        }
        let selector = Selector(vec![select::step_for(shown.role, &shown.name)]);
        let doubt = match (
            self.searcher.trees.read(shown.window, Reach::Everything).await?,
            self.searcher.desktop.window(shown.window).await?,
        ) {
            (Some(tree), _) => absence::doubt(&tree, &selector).map(String::from),
            (None, open) => open.map(|window| self.searcher.pixels.no_tree(&window).message),
        };
        Ok((None, doubt))
    }

    /// One try at the one element that a target means, for a caller to whom a ref's name may change.
    pub async fn resolve_under_any_name(&self, target: &Target<'_>) -> Result<Attempt<Found>> {
        if matches!(target, Target::Ref(_))
            && let (Some(found), _) = self.find_under_any_name(target).await?
        {
            return Ok(Attempt::Done(found));
        }
        self.resolve(target).await
    }

    async fn by_ref(&self, reference: &Ref) -> Result<Found> {
        let shown = self.refs.look_up(reference)?;
        self.prepare_for(&shown);
        let pick = |tree: &Rc<Tree>| {
            shown.find_in(tree).or_else(|| remade(&shown, tree)).filter(|it| !shown.has_other_data_in(it))
        };
        if let Some(found) = self.first_in(shown.window, &shown.id, pick).await? {
            self.refs.pass_on(reference, &found);
            return Ok(found);
        }
        let whole = self.searcher.trees.read(shown.window, Reach::Everything).await?;
        let why = match (whole.as_ref().and_then(|tree| tree.find(&shown.id)), whole.and_then(|tree| tree.gap())) {
            (Some(now), _) if now.label() == shown.label() => "and is now in another row".into(),
            (Some(now), _) => format!("and is now {}", now.label()),
            (None, Some(gap)) => format!("which is not in the part that could be read ({})", gap.reason()),
            (None, None) => "which has gone".into(),
        };
        Err(Refs::stale(reference, &format!("was {}, {why}", shown.label())))
    }
}

/// Only a tree of everything can show that an element has one successor and no twin.
fn remade(identity: &Identity, tree: &Rc<Tree>) -> Option<Found> {
    (tree.reach == Reach::Everything).then(|| identity.find_remade_in(tree))?
}
