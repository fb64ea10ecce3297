//! What an action changed.

use std::rc::Rc;

use aquarium_compositor::DamageMark;
use aquarium_elements::{Found, Gap, Reach, Tree, diff::Diff};
use aquarium_protocols::{
    Result,
    answer::{Changes, Coverage},
    element::State,
    role::Role,
    window::WindowInfo,
};

use super::Driver;

const MAX_LISTED_ELEMENTS: usize = 40;
/// Of the windows that an action opens, only the topmost are read.
const MAX_READ_WINDOWS: usize = 5;

pub(super) struct Baseline {
    pub mark: DamageMark,
    pub windows_made: u32,
    windows: Vec<WindowInfo>,
    tree: Option<Rc<Tree>>,
    /// The window of the first input.
    window: Option<WindowInfo>,
}

/// The windows of `all` that are not among `others`.
fn missing_from(all: &[WindowInfo], others: &[WindowInfo]) -> Vec<WindowInfo> {
    all.iter().filter(|window| others.iter().all(|other| other.id != window.id)).cloned().collect()
}

impl Driver<'_> {
    /// Only the first of a call counts.
    pub(super) async fn take_baseline(&self, window: Option<&WindowInfo>) -> Result<()> {
        if self.baseline.borrow().is_some() {
            return Ok(());
        }
        let seen = self.last_view.take().filter(|tree| Some(&tree.window) == window);
        let tree = match window {
            Some(_) if self.reports_changes && seen.is_some() => seen,
            Some(window) if self.reports_changes => self.tree(window.id, Reach::InView).await?,
            _ => None,
        };
        let (mark, windows_made, windows) = match self.is_on_host() {
            true => (DamageMark::default(), 0, self.windows().await?),
            false => self.look(|it| (it.damage_mark(), it.windows_made(), it.windows())).await?,
        };
        self.baseline.replace(Some(Baseline { mark, windows_made, windows, tree, window: window.cloned() }));
        Ok(())
    }

    /// Whether a window, or a dialog within one, has opened since the call's first input.
    pub(super) async fn has_opened_anything(&self) -> Result<bool> {
        let known = |it: &Baseline| (it.windows.clone(), it.window.as_ref().map(|window| window.id));
        let Some((before, own)) = self.baseline.borrow().as_ref().map(known) else { return Ok(false) };
        let now = self.windows().await?;
        if now.iter().map(|it| it.id).ne(before.iter().map(|it| it.id)) {
            return Ok(true);
        }
        let Some(own) = own else { return Ok(false) };
        // A find bar, or a field for a new name, stands in for a dialog.
        let is_prompt = |it: &Found| it.role == Role::Textbox && it.is(State::Focused) && !it.is_multi_line();
        let is_dialog =
            |it: Found| matches!(it.role, Role::Dialog | Role::Alert) || it.popup.is_some() || is_prompt(&it);
        Ok(self.tree(own, Reach::InView).await?.is_some_and(|tree| tree.all().skip(1).any(is_dialog)))
    }

    /// The action is done by now, so what cannot be read is reported as such, and is no failure.
    pub async fn changes(&self) -> Changes {
        let Some(before) = self.baseline.take() else {
            return Changes { coverage: Coverage::unless(None::<&str>), ..Changes::default() };
        };
        let compared = self.compare_with(before).await;
        compared
            .unwrap_or_else(|error| Changes { coverage: Coverage::unless(Some(error.message)), ..Changes::default() })
    }

    async fn compare_with(&self, before: Baseline) -> Result<Changes> {
        let mark = before.mark;
        let (windows, redrawn) = match self.is_on_host() {
            true => (self.windows().await?, None),
            false => self.look(move |desktop| (desktop.windows(), desktop.activity_since(&mark).redrawn)).await?,
        };
        let opened = missing_from(&windows, &before.windows);
        let focused = |all: &[WindowInfo]| all.iter().find(|window| window.focused).cloned();
        let had_focus = focused(&before.windows).map(|window| window.id);

        let mut diff = Diff::default();
        let mut doubt =
            (opened.len() > MAX_READ_WINDOWS).then(|| "too many windows opened to read them all".to_owned());
        let new = opened.iter().take(MAX_READ_WINDOWS).map(|window| (window.id, None));
        for (id, earlier) in new.chain(before.tree.as_ref().map(|tree| (tree.window.id, Some(tree)))) {
            match self.tree(id, Reach::InView).await {
                Ok(Some(after)) => {
                    doubt = doubt.or(after.gap().map(Gap::reason).map(Into::into));
                    diff.add(earlier, &after);
                }
                Ok(None) => {}
                Err(error) => doubt = Some(error.message),
            }
        }
        Ok(Changes {
            other_window: before.window.filter(|window| had_focus.is_some_and(|front| front != window.id)),
            closed: missing_from(&before.windows, &windows),
            focus: focused(&windows).filter(|window| Some(window.id) != had_focus),
            opened,
            redrawn,
            elements: diff.list(&self.engine.refs, MAX_LISTED_ELEMENTS),
            coverage: Coverage::unless(doubt),
        })
    }
}
