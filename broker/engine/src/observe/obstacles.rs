//! What keeps input from an element, wherever on screen it is.

use std::rc::Rc;

use aquarium_elements::{Found, Presence, Reach, target};
use aquarium_protocols::{
    Error, Result,
    element::State,
    role::Role,
    window::{Popup, WindowInfo},
};

use super::{Desktop, Trees};
use crate::{not_actionable, ports::Modality};

/// Up to this many, to read each window is as quick as to ask about all of them first.
const FEW_WINDOWS: usize = 2;

pub(crate) struct Obstacles<'a> {
    desktop: Rc<Desktop<'a>>,
    trees: Rc<Trees<'a>>,
}

impl<'a> Obstacles<'a> {
    pub(super) fn new(desktop: &Rc<Desktop<'a>>, trees: &Rc<Trees<'a>>) -> Self {
        Self { desktop: desktop.clone(), trees: trees.clone() }
    }

    /// `will_operate` is false for hovering and scrolling, which a disabled element takes too.
    pub async fn of(&self, node: &Found, will_operate: bool) -> Result<Option<Error>> {
        let described = if node.is_from_pixels() { self.described_under(node).await? } else { None };
        let (drawn, node) = (node, described.as_ref().unwrap_or(node));
        let blocker = match target::modal_over(node) {
            None if drawn.is_from_pixels() && described.is_none() => self.dialog_over(node.window()).await?,
            Some(dialog) => Some(format!("the modal {}", dialog.label())),
            None => self.modal_window_over(node.window()).await?.map(|it| format!("the modal dialog {}", it.label())),
        };
        let is_disabled = |it: Found| it.is(State::Disabled) && (it.index == node.index || it.role == Role::Button);
        let (why, hint) = if let Some(blocker) = blocker {
            let hint = "Answer or close that dialog first. If it is not modal after all, act by x and y.";
            (format!("is blocked by {blocker}"), hint)
        } else if node.presence == Presence::InClosedMenu && node.role == Role::Option {
            ("is in a menu that is closed".into(), "Use agent_set_value on its combobox.")
        } else if node.presence == Presence::InClosedMenu {
            ("is in a menu that is closed".into(), "Use agent_menu, or open the menu first.")
        } else if will_operate && self.is_behind_a_menu(node).await? {
            ("is blocked by an open menu or popup".into(), "Choose from it, or close it with Escape.")
        } else if will_operate && node.self_and_ancestors().any(is_disabled) {
            ("is disabled".into(), "Do what enables it first.")
        } else {
            return Ok(None);
        };
        Ok(Some(not_actionable(node, &why, hint)))
    }

    /// The element of the app's own tree that drawn words are in.
    async fn described_under(&self, words: &Found) -> Result<Option<Found>> {
        let tree = self.trees.read(words.window().id, Reach::InView).await?;
        Ok(tree.zip(words.visible).and_then(|(tree, area)| tree.element_at(area.centre(), words.popup)))
    }

    /// A window with no tree does not say whether its dialog is modal.
    async fn dialog_over(&self, window: &WindowInfo) -> Result<Option<String>> {
        let child = self.desktop.windows().await?.into_iter().find(|other| other.parent == Some(window.id));
        Ok(self.modal_window_over(window).await?.or(child).map(|it| format!("the modal dialog {}", it.label())))
    }

    /// A click beside an open menu only closes it, and keys go to the menu. A request gets past it.
    async fn is_behind_a_menu(&self, node: &Found) -> Result<bool> {
        let is_in_menus =
            node.popup.is_some() || node.role.is_menu_item() || node.role == Role::Option || node.is_in_drawn_list();
        let has_completions = node.is(State::Focused) && node.is_editable() && !node.tree.has_open_menu();
        let is_open_combo = node.role == Role::Combobox && node.is_open();
        if is_in_menus || has_completions || is_open_combo || !self.desktop.takes_input() {
            return Ok(false);
        }
        let grabbing = self.desktop.state().await?.grabbing;
        // The seat does not know of an X11 menu's grab. A popup with several lines is a menu, and no tooltip.
        let is_a_drawn_menu = |popup: &Popup| {
            let mut tops =
                node.tree.nodes.iter().filter(|it| it.popup == Some(popup.bounds)).filter_map(|it| it.bounds);
            tops.next().is_some_and(|first| tops.any(|it| it.y > first.bottom()))
        };
        let has_drawn_menu =
            node.is_from_pixels() && node.window().x11 && node.window().popups.iter().any(is_a_drawn_menu);
        Ok(grabbing.is_some_and(|window| window.pid == node.window().pid)
            || node.tree.has_open_menu()
            || has_drawn_menu)
    }

    pub async fn modal_window_over(&self, window: &WindowInfo) -> Result<Option<WindowInfo>> {
        match self.desktop.ask(self.desktop.seat.modality(window)).await? {
            Modality::BlockedBy(dialog) => return Ok(Some(dialog)),
            Modality::Free => return Ok(None),
            Modality::Unknown => {}
        }
        let (id, all) = (window.id, self.desktop.windows().await?);
        let parent_of = |child: &&WindowInfo| all.iter().find(|other| Some(other.id) == child.parent);
        let lineage: Vec<_> = std::iter::successors(Some(window), parent_of).take(all.len()).map(|it| it.id).collect();
        // A portal's dialog belongs to another process.
        let is_related = |other: &WindowInfo| other.pid == window.pid || other.parent == Some(id);
        let mut others: Vec<_> = all.iter().filter(|other| is_related(other) && !lineage.contains(&other.id)).collect();
        if others.len() > FEW_WINDOWS
            && !self.trees.may_have_modal_window(window).await?
            && !self.has_treeless_dialogs(window).await?
        {
            others.retain(|other| other.parent.is_some());
        }
        // Of two modal dialogs, the upper one has the input.
        let is_itself_modal = !others.is_empty() && self.is_modal(window).await? == Some(true);
        for other in others.into_iter().filter(|other| !is_itself_modal || other.id > id) {
            let is_modal = match self.is_modal(other).await? {
                Some(is_modal) => is_modal,
                None => other.id > id && self.has_treeless_dialogs(window).await?,
            };
            if is_modal {
                return Ok(Some(other.clone()));
            }
        }
        Ok(None)
    }

    /// Where a toolkit does not say, a dialog is taken to be modal: a click that a blocked window drops would look
    /// like a success. `None` if the window has no tree.
    async fn is_modal(&self, window: &WindowInfo) -> Result<Option<bool>> {
        let Some(tree) = self.trees.read(window.id, Reach::Frame).await? else { return Ok(None) };
        Ok(Some(tree.root().is(State::Modal) || (!tree.profile.reading.reports_modality && window.parent.is_some())))
    }

    async fn has_treeless_dialogs(&self, window: &WindowInfo) -> Result<bool> {
        Ok(self.trees.read(window.id, Reach::Frame).await?.is_some_and(|it| it.profile.reading.has_treeless_dialogs))
    }
}
