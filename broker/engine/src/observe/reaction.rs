//! What an action has changed.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use aquarium_elements::{Found, Gap, Reach, Tree, diff::Diff, refs::Refs};
use aquarium_protocols::{
    Rect, Result,
    answer::{Changes, Coverage},
    element::State,
    role::Role,
    seat::DamageMark,
    window::WindowInfo,
};

use super::{Desktop, Pages, Trees};
use crate::ports::Rest;

const MAX_LISTED_ELEMENTS: usize = 40;
/// Of the windows that an action opens, only the topmost are read.
const MAX_READ_WINDOWS: usize = 5;

/// How things stood before a call's first input.
struct Baseline {
    mark: DamageMark,
    windows: Vec<WindowInfo>,
    tree: Option<Rc<Tree>>,
    /// The window of the first input.
    window: Option<WindowInfo>,
}

pub struct Reaction<'a> {
    pub(super) desktop: Rc<Desktop<'a>>,
    pub(super) trees: Rc<Trees<'a>>,
    pub(super) pages: Rc<Pages<'a>>,
    refs: &'a Refs,
    baseline: RefCell<Option<Baseline>>,
    /// How the latest wait for the app to settle has ended.
    pub(super) rest: Cell<Rest>,
}

/// The windows of `all` that are not among `others`.
fn missing_from(all: &[WindowInfo], others: &[WindowInfo]) -> Vec<WindowInfo> {
    all.iter().filter(|window| others.iter().all(|other| other.id != window.id)).cloned().collect()
}

impl<'a> Reaction<'a> {
    pub(super) fn new(desktop: &Rc<Desktop<'a>>, trees: &Rc<Trees<'a>>, pages: &Rc<Pages<'a>>, refs: &'a Refs) -> Self {
        let (desktop, trees, pages) = (desktop.clone(), trees.clone(), pages.clone());
        Self { desktop, trees, pages, refs, baseline: RefCell::default(), rest: Cell::new(Rest::Idle) }
    }

    /// Only the first baseline of a call counts. `with_tree` says that the answer will list the elements that change.
    pub(crate) async fn take_baseline(&self, window: Option<&WindowInfo>, with_tree: bool) -> Result<()> {
        if self.baseline.borrow().is_some() {
            return Ok(());
        }
        let seen = self.trees.take_last_view().filter(|tree| Some(&tree.window) == window);
        let tree = match window.filter(|_| with_tree) {
            Some(_) if seen.is_some() => seen,
            Some(window) => self.trees.read(window.id, Reach::InView).await?,
            None => None,
        };
        let (mark, windows) = tokio::try_join!(self.desktop.mark(), self.desktop.windows())?;
        self.baseline.replace(Some(Baseline { mark, windows, tree, window: window.cloned() }));
        Ok(())
    }

    /// Whether the app was still at work on the call's last input, when the wait for that gave up.
    pub(crate) fn is_unsettled(&self) -> bool {
        self.rest.get() == Rest::StillBusy
    }

    pub(super) fn mark(&self) -> Option<DamageMark> {
        self.baseline.borrow().as_ref().map(|baseline| baseline.mark.clone())
    }

    /// Drawing within `area` will not be waited for.
    pub(crate) fn ignore(&self, area: Rect) {
        self.baseline.borrow_mut().iter_mut().for_each(|baseline| baseline.mark.ignore(area));
    }

    /// Whether a window, or a dialog within one, has opened since the call's first input.
    pub(crate) async fn has_opened_anything(&self) -> Result<bool> {
        let known = |it: &Baseline| (it.windows.clone(), it.window.as_ref().map(|window| window.id));
        let Some((before, own)) = self.baseline.borrow().as_ref().map(known) else { return Ok(false) };
        let now = self.desktop.windows().await?;
        if now.iter().map(|it| it.id).ne(before.iter().map(|it| it.id)) {
            return Ok(true);
        }
        let Some(own) = own else { return Ok(false) };
        // A find bar, or a field for a new name, counts as a dialog.
        let is_prompt = |it: &Found| it.role == Role::Textbox && it.is(State::Focused) && !it.is_multi_line();
        let is_dialog =
            |it: Found| matches!(it.role, Role::Dialog | Role::Alert) || it.popup.is_some() || is_prompt(&it);
        Ok(self.trees.read(own, Reach::InView).await?.is_some_and(|tree| tree.all().skip(1).any(is_dialog)))
    }

    /// The action is done by now, so what cannot be read is reported as such, and is no failure.
    pub async fn changes(&self) -> Changes {
        let only = |doubt: Option<String>| Changes { coverage: Coverage::unless(doubt), ..Changes::default() };
        match self.baseline.take() {
            Some(before) => self.compare_with(before).await.unwrap_or_else(|error| only(Some(error.message))),
            None => only(None),
        }
    }

    async fn compare_with(&self, before: Baseline) -> Result<Changes> {
        let (windows, drawing) = tokio::try_join!(self.desktop.windows(), self.desktop.drawing_since(&before.mark))?;
        let opened = missing_from(&windows, &before.windows);
        let focused = |all: &[WindowInfo]| all.iter().find(|window| window.focused).cloned();
        let had_focus = focused(&before.windows).map(|window| window.id);

        let mut diff = Diff::default();
        let mut doubt =
            (opened.len() > MAX_READ_WINDOWS).then(|| "too many windows opened to read them all".to_owned());
        let new = opened.iter().take(MAX_READ_WINDOWS).map(|window| (window.id, None));
        for (id, earlier) in new.chain(before.tree.as_ref().map(|tree| (tree.window.id, Some(tree)))) {
            match self.trees.read(id, Reach::InView).await {
                Ok(Some(after)) => {
                    doubt = doubt.or(after.gap().map(Gap::reason).map(Into::into));
                    diff.add(earlier, &after);
                }
                Ok(None) => {}
                Err(error) => doubt = Some(error.message),
            }
        }
        let unsettled = self.is_unsettled().then(|| "the app was still at work".into());
        Ok(Changes {
            other_window: before.window.filter(|window| had_focus.is_some_and(|front| front != window.id)),
            closed: missing_from(&before.windows, &windows),
            focus: focused(&windows).filter(|window| Some(window.id) != had_focus),
            opened,
            redrawn: drawing.area,
            elements: diff.list(self.refs, MAX_LISTED_ELEMENTS),
            coverage: Coverage::unless(doubt.or(unsettled)),
        })
    }
}
