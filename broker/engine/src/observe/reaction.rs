//! What an action has changed.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use aquarium_elements::{
    Found, Gap, Reach, Tree,
    diff::{Diff, Scrolled},
    digest::Room,
    refs::Refs,
};
use aquarium_protocols::{
    Rect, Result,
    answer::{Changes, Coverage},
    element::State,
    role::Role,
    seat::DamageMark,
    window::WindowInfo,
};

use super::{Desktop, Elements, Pages, Trees};
use crate::ports::Rest;

const ROOM: Room = Room { elements: 50, bytes: 2000 };
/// An app's own window is only outlined.
const ROOM_FOR_A_WINDOW: Room = Room { elements: 50, bytes: 780 };
/// Of the windows that an action opens, only the topmost are read.
const MAX_READ_WINDOWS: usize = 5;
/// No window's shadow is wider, in pixels.
const SHADOW: i32 = 64;
const MAX_TOLD_OF_A_DIALOG: usize = 8;

/// How things stood before a call's first input.
struct Baseline {
    mark: DamageMark,
    windows: Vec<WindowInfo>,
    tree: Option<Rc<Tree>>,
    /// The window of the first input.
    window: Option<WindowInfo>,
}

/// Each window that has a dialog, as an answer last told it. What the dialog does to it is told from there.
pub(super) type BehindDialogs = RefCell<Vec<Rc<Tree>>>;

pub struct Reaction<'a> {
    pub(super) desktop: Rc<Desktop<'a>>,
    pub(super) trees: Rc<Trees<'a>>,
    pub(super) pages: Rc<Pages<'a>>,
    elements: Rc<Elements<'a>>,
    refs: &'a Refs,
    behind_dialogs: &'a BehindDialogs,
    baseline: RefCell<Option<Baseline>>,
    scrolled: RefCell<Scrolled>,
    /// How the latest wait for the app to settle has ended.
    pub(super) rest: Cell<Rest>,
}

/// The windows of `all` that are not among `others`.
fn missing_from(all: &[WindowInfo], others: &[WindowInfo]) -> Vec<WindowInfo> {
    all.iter().filter(|window| others.iter().all(|other| other.id != window.id)).cloned().collect()
}

impl<'a> Reaction<'a> {
    pub(super) fn new(
        desktop: &Rc<Desktop<'a>>,
        trees: &Rc<Trees<'a>>,
        pages: &Rc<Pages<'a>>,
        elements: &Rc<Elements<'a>>,
        refs: &'a Refs,
        behind_dialogs: &'a BehindDialogs,
    ) -> Self {
        let (desktop, trees, pages, elements) = (desktop.clone(), trees.clone(), pages.clone(), elements.clone());
        let (baseline, scrolled) = Default::default();
        Self { desktop, trees, pages, elements, refs, behind_dialogs, baseline, scrolled, rest: Cell::new(Rest::Idle) }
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

    /// The call has done nothing but scroll so far, so what has come and gone in its window is only counted.
    /// `revealed` is from a reading since then.
    pub(crate) async fn note_scrolling(&self, revealed: Option<&Found>) -> Result<()> {
        let Some(before) = self.baseline.borrow().as_ref().and_then(|it| it.tree.clone()) else { return Ok(()) };
        let after = match revealed.filter(|it| it.tree.reach == Reach::InView && it.window().id == before.window.id) {
            Some(revealed) => Some(revealed.tree.clone()),
            None => self.trees.read(before.window.id, Reach::InView).await?,
        };
        if let Some(after) = after {
            self.scrolled.borrow_mut().add(&before, &after);
        }
        Ok(())
    }

    /// A dialog that has opened since the call's first input, with its question and its buttons. `near` is from an
    /// earlier reading of the window that got the input.
    pub(crate) async fn new_dialog(&self, near: &Found) -> Result<Option<String>> {
        let before = self.baseline.borrow().as_ref().map(|it| it.windows.clone());
        let opened = missing_from(&self.desktop.windows().await?, &before.unwrap_or(vec![near.window().clone()]));
        let window = opened.iter().find(|it| it.focused && !it.excluded).unwrap_or(near.window());
        let Some(tree) = self.trees.read(window.id, Reach::InView).await? else { return Ok(None) };
        let is_new = |it: &Found| matches!(it.role, Role::Dialog | Role::Alert) && near.tree.find(&it.id).is_none();
        let is_told = |it: &Found| it.role == Role::Button || it.role.is_static_text();
        Ok(tree.all().find(is_new).map(|dialog| {
            let inside =
                dialog.descendants().filter(|it| is_told(it) && it.name != dialog.name).take(MAX_TOLD_OF_A_DIALOG);
            inside.fold(dialog.label(), |lines, it| format!("{lines}\n  {}", self.refs.show(&it)))
        }))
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
        let own = before.tree.iter().cloned().chain(self.behind(&before, &windows, drawing.area));
        let (mut read, scrolled) = (Vec::new(), self.scrolled.take());
        for (id, earlier) in new.chain(own.map(|tree| (tree.window.id, Some(tree)))) {
            match self.trees.read(id, Reach::InView).await {
                Ok(Some(after)) => {
                    doubt = doubt.or(after.gap().map(Gap::reason).map(Into::into));
                    diff.add(earlier.as_ref(), &after, &scrolled);
                    read.push(after);
                }
                Ok(None) => {}
                Err(error) => doubt = Some(error.message),
            }
        }
        self.keep_behind_dialogs(&read, &windows);
        let mut selection = None;
        // A document's selection matters more than that of a dialog's field.
        for tree in read.iter().rev() {
            selection =
                if selection.is_some() { selection } else { self.elements.selection_line(tree).await.ok().flatten() };
        }
        let is_an_app =
            |tree: &Rc<Tree>| tree.root().role == Role::Window && opened.iter().any(|it| it.id == tree.window.id);
        let room = if before.window.is_none() && read.iter().any(is_an_app) { ROOM_FOR_A_WINDOW } else { ROOM };
        let unsettled = self.is_unsettled().then(|| "the app was still at work".into());
        Ok(Changes {
            problems: Vec::new(),
            other_window: before.window.filter(|window| had_focus.is_some_and(|front| front != window.id)),
            closed: missing_from(&before.windows, &windows),
            focus: focused(&windows).filter(|window| Some(window.id) != had_focus),
            opened,
            redrawn: drawing.area,
            elements: diff.list(self.refs, room, selection.as_deref()),
            selection,
            coverage: Coverage::unless(doubt.or(unsettled)),
        })
    }

    /// The window behind the dialog that got the input, if anything was drawn beyond that dialog.
    fn behind(&self, before: &Baseline, windows: &[WindowInfo], drawn: Option<Rect>) -> Option<Rc<Tree>> {
        let dialog = before.window.as_ref()?;
        let is_open = windows.iter().any(|it| it.id == dialog.id);
        if is_open && drawn.is_none_or(|area| dialog.bounds.grown_by(SHADOW).encloses(area)) {
            return None;
        }
        self.behind_dialogs.borrow().iter().find(|tree| Some(tree.window.id) == dialog.parent).cloned()
    }

    fn keep_behind_dialogs(&self, read: &[Rc<Tree>], windows: &[WindowInfo]) {
        let mut kept = self.behind_dialogs.borrow_mut();
        kept.retain(|old| read.iter().all(|new| new.window.id != old.window.id));
        kept.extend(read.iter().cloned());
        kept.retain(|tree| windows.iter().any(|it| it.parent == Some(tree.window.id)));
    }
}
