//! Giving the keyboard to a window or an element.

use std::time::Duration;

use aquarium_elements::{
    Found,
    effect::{self, Effect},
    raw::Flags,
    target::Identity,
    toolkit::Focusing,
};
use aquarium_protocols::{Code, Error, Result, keys::parse_keys, role::Role, window::WindowInfo};
use tokio::time::Instant;

use super::{Delivered, Driver, Target, input::Input, not_actionable};
use crate::{policy::Purpose, source::Request};

const MAX_TABS: usize = 100;
/// How long a browser may take to say where the focus is.
const FOCUS_LAG: Duration = Duration::from_millis(1200);
/// The focus may be on one of the first few controls inside an element, such as the entry of a combo box.
const MAX_INNER_CONTROLS: usize = 8;

impl Driver<'_> {
    pub async fn raise(&self, window: &WindowInfo) -> Result<()> {
        let piece = self.piece("raise the window", &Effect::Nothing, Purpose::Preparation, Some(window));
        self.deliver(&piece, Input::Raise(window.id), Some(window)).await.map(drop)
    }

    pub async fn focus_window(&self, window: &WindowInfo) -> Result<()> {
        if window.focused {
            return Ok(());
        }
        if let Some(dialog) = self.modal_window_over(window).await? {
            let message = format!("{} is blocked by the modal dialog {}", window.label(), dialog.label());
            return Err(Error::new(Code::NotActionable, message, "Answer or close that dialog first."));
        }
        self.raise(window).await
    }

    pub async fn focus(&self, target: &Target<'_>) -> Result<(Found, Delivered)> {
        self.check_has_input("to move the focus")?;
        let node = self.unobstructed(target).await?;
        self.foresee(&self.piece(
            format!("focus {}", node.label()),
            &Effect::Nothing,
            Purpose::Main,
            Some(node.window()),
        ))
        .await?;
        let (node, _) = self.give_focus(&Target::known(&node)).await?;
        let now = self.reread(&node).await?.unwrap_or(node);
        // A row or a document may take the keys without saying so.
        let is_read_back = now.window().focused && (now.parent.is_none() || self.has_focus(&now).await?);
        Ok((now, Delivered::read_back_if(is_read_back)))
    }

    async fn has_focus(&self, node: &Found) -> Result<bool> {
        let inner = node.descendants().filter(|it| it.role.is_control()).take(MAX_INNER_CONTROLS);
        for candidate in std::iter::once(node.clone()).chain(inner) {
            if self.is_focused(&candidate).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn gains_focus(&self, node: &Found) -> Result<bool> {
        let (mut watch, usually_by) = (self.watch(), Instant::now() + FOCUS_LAG);
        while !self.has_focus(node).await? {
            if !node.is_of_browser() || !watch.next_while_lagging(usually_by, node.window()).await {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Gives an element the keyboard, without pressing it. Says whether the focus had to be moved there.
    pub(super) async fn give_focus(&self, target: &Target<'_>) -> Result<(Found, bool)> {
        let node = self.unobstructed(target).await?;
        self.check_has_input(&node.label())?;
        self.focus_window(node.window()).await?;
        if node.is_from_pixels() && node.parent.is_some() {
            self.enter_drawn_field(&node).await?;
            return Ok((node, true));
        }
        let lost = || not_actionable(&node, "changed while it was brought into view", "Take a new snapshot.");
        let raised = self.refind(&Identity::of(&node)).await?.ok_or_else(lost)?;
        let node = self.reveal(&raised).await?.ok_or_else(lost)?;
        self.engine.set_highlight(None, node.visible);
        let only_looks_focused = node.is_row() && node.profile.reading.current_rows_look_focused;
        let is_elsewhere = only_looks_focused && node.tree.focused().is_some_and(|it| !it.is_row());
        if node.parent.is_none() || (!is_elsewhere && self.has_focus(&node).await?) {
            return Ok((node, false));
        }
        if self.move_focus_to(&node).await? {
            return Ok((node, true));
        }
        Err(not_actionable(&node, "does not take the focus", "Click it instead, or name the field inside it."))
    }

    async fn move_focus_to(&self, node: &Found) -> Result<bool> {
        let (description, focusing) = (format!("focus {}", node.label()), node.profile.acting.focusing);
        let takes_keys = node.is_editable()
            || matches!(node.role, Role::Cell | Role::Terminal | Role::Document | Role::Canvas | Role::SpinButton);
        // On request, a page believes that it has the focus while the keys still go to the address bar.
        let needs_a_click =
            node.is_spreadsheet_cell() || (takes_keys && node.is_of_browser() && node.role != Role::Cell);
        let is_refused = node.is_in_page() && !node.flags.contains(Flags::FOCUSABLE);
        if focusing == Focusing::Request && !needs_a_click && !is_refused {
            let piece = self.piece(&description, &Effect::Nothing, Purpose::Preparation, Some(node.window()));
            self.request(node, &piece, Request::Focus).await?;
            self.settle(Some(node.window())).await;
            if self.gains_focus(node).await? {
                return Ok(true);
            }
        }
        if takes_keys {
            // A click on a cell that the page listens to would press it.
            if node.role == Role::Cell && !node.is_editable() && effect::has_handler(node) {
                return Ok(false);
            }
            self.click_on(node, Purpose::Preparation).await?;
            // Cells and documents do not all report the focus that a click gives them.
            return Ok(!matches!(node.role, Role::Textbox | Role::SpinButton) || self.gains_focus(node).await?);
        }
        if focusing == Focusing::Tab {
            // With Ctrl, Tab leaves a text view instead of typing into it.
            let (mut typist, tab) = (self.typist(description, Purpose::Preparation), parse_keys("ctrl+Tab")?);
            for _ in 0..MAX_TABS {
                typist.press(&tab).await?;
                if self.has_focus(node).await? {
                    typist.finish().await;
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
