//! Choosing a menu command by going through its menus.

use std::{rc::Rc, time::Duration};

use aquarium_elements::{Found, Presence, Reach, Tree, select};
use aquarium_protocols::{
    Code, Error, Result, element::State, role::Role, selector::Step, text::quote_short, window::WindowInfo,
};
use tokio::time::Instant;

use super::{Attempt, Delivered, Driver, Spot, input::Stroke};
use crate::policy::Purpose;

const MAX_MENU_DEPTH: usize = 8;
const DIALOG_LAG: Duration = Duration::from_secs(2);
/// A page may wait this long, to be sure that the pointer has come to stay, before it opens a menu.
const HOVER_INTENT: Duration = Duration::from_millis(400);

/// Whether `node` is `opener`, or in the same menu or one further out.
fn is_beside(node: &Found, opener: &Found) -> bool {
    let opener = node.tree.find(&opener.id).filter(|opener| opener.role.is_menu_item());
    opener.is_some_and(|opener| opener.ancestors().any(|above| Some(above.index) == node.parent))
}

/// Whether `node` can be the next step of a path. A path's first step may be a button, unless it is also the last.
fn is_offered(node: &Found, opener: Option<&Found>, is_last: bool) -> bool {
    let is_offered = match opener {
        Some(opener) if node.is_from_pixels() => node.popup.is_some() && node.popup != opener.popup,
        // Nothing tells a menu bar's words from any others, so they are only pressed to open a menu.
        None if node.is_from_pixels() => node.parent.is_some() && (!is_last || node.popup.is_some()),
        Some(opener) => {
            (node.role.is_menu_item() || (node.popup.is_some() && node.role.is_control())) && !is_beside(node, opener)
        }
        None => node.role.is_menu_item() || (node.role == Role::Button && (!is_last || node.popup.is_some())),
    };
    is_offered && node.presence != Presence::InClosedMenu
}

impl Driver<'_> {
    pub async fn choose_from_menu(&self, window: &WindowInfo, path: &[&str]) -> Result<(Found, Delivered)> {
        if self.is_on_host() {
            return match self.command_in_closed_menus(window, path).await? {
                Some(item) => self.run_command(item).await,
                None => self.follow_path(window, path).await,
            };
        }
        self.focus_window(window).await?;
        let chosen = self.follow_path(window, path).await;
        if chosen.is_err() {
            let _ = self.keeping_target(self.close_menus(window)).await;
        }
        chosen
    }

    async fn follow_path(&self, window: &WindowInfo, path: &[&str]) -> Result<(Found, Delivered)> {
        let mut opener: Option<Found> = None;
        for (index, name) in path.iter().enumerate() {
            let next = path.get(index + 1);
            let item = self.until(async || self.find_item(window, opener.as_ref(), name, next.is_none()).await).await?;
            match next {
                Some(next) => self.open_menu(&item, next).await?,
                None => {
                    let delivered = self.click_on(&item, Purpose::Main).await?;
                    if item.name.ends_with('…') || item.name.ends_with("...") {
                        // The command has been given, whatever comes of waiting.
                        let _ = self.await_dialog(window).await;
                    }
                    return Ok((item, delivered));
                }
            }
            opener = Some(item);
        }
        Err(Error::invalid("path is empty", "Leave it out to list the commands."))
    }

    /// A name that ends in an ellipsis promises a dialog, which an app may take a while to make.
    pub(super) async fn await_dialog(&self, window: &WindowInfo) -> Result<()> {
        let (mut watch, usually_by, mut has_waited) = (self.watch(), Instant::now() + DIALOG_LAG, false);
        while !self.has_opened_anything().await? && watch.next_while_lagging(usually_by, window).await {
            has_waited = true;
        }
        if has_waited {
            let focused = self.named_or_focused(None).await?;
            self.ready_tree(&focused, Reach::InView).await?;
            self.settle(Some(&focused)).await;
        }
        Ok(())
    }

    /// The item called `name` in the menu that `opener` has opened; or, with no opener, where a path can start.
    async fn find_item(
        &self,
        window: &WindowInfo,
        opener: Option<&Found>,
        name: &str,
        is_last: bool,
    ) -> Result<Attempt<Found>> {
        let mut offered = Vec::new();
        for reach in [Reach::InView, Reach::Everything] {
            let tree = self.required_elements(window, reach).await?;
            offered = tree.all().filter(|node| is_offered(node, opener, is_last)).collect();
            let found = select::named(offered.iter().cloned(), name).into_iter();
            // The innermost menu has the say, once one has been opened.
            let depth = |node: &Found| tree.window.popups.iter().position(|popup| Some(popup.bounds) == node.popup);
            let best = match opener {
                Some(_) => found.rev().max_by_key(depth),
                None => found.min_by_key(|node| (node.role == Role::Button, depth(node))),
            };
            if let Some(best) = best {
                return Ok(Attempt::Done(best));
            }
        }
        if opener.is_some() {
            let innermost = offered.last().and_then(|node| node.popup);
            offered.retain(|node| node.popup == innermost);
        }
        let near = select::nearest(offered.iter().cloned(), &Step { name: Some(name.into()), ..Step::default() });
        let (candidates, listing) = self.list(if near.is_empty() { &offered } else { &near });
        let place =
            opener.map_or_else(|| window.label(), |opener| format!("the menu {}", quote_short(&opener.name, 60)));
        let message = format!("{place} has no item {}{listing}", quote_short(name, 60));
        let error = Error::new(Code::ElementNotFound, message, "agent_menu with no path lists the commands.");
        Ok(Attempt::NotYet(error.with("candidates", candidates)))
    }

    async fn open_menu(&self, item: &Found, next: &str) -> Result<()> {
        let shows = |inner: Found| {
            inner.presence == Presence::InView && (inner.popup != item.popup || inner.is_in_drawn_list())
        };
        if item.descendants().any(shows) || (item.opens_menu && item.is(State::Checked)) {
            return Ok(());
        }
        if !item.is_in_page() {
            self.check_has_input(&format!("to open {}", item.label()))?;
        }
        // In a page, an item that opens on hover may do something else when it is clicked.
        if item.is_in_page() && !self.is_on_host() && self.opens_on_hover(item, next).await? {
            return Ok(());
        }
        let seems_a_command = item.role.is_menu_item()
            && !item.opens_menu
            && item.profile.reading.reports_submenus
            && item.ancestors().next().is_some_and(|parent| parent.role != Role::MenuBar);
        if seems_a_command {
            let whole = self.tree(item.window().id, Reach::Everything).await?.and_then(|tree| tree.find(&item.id));
            if !whole.is_some_and(|item| item.opens_menu || item.descendants().next().is_some()) {
                return Err(Error::new(
                    Code::ElementNotFound,
                    format!("{} has no submenu", item.label()),
                    "End the path there.",
                ));
            }
        }
        self.click_on(item, Purpose::Preparation).await.map(drop)
    }

    async fn opens_on_hover(&self, item: &Found, next: &str) -> Result<bool> {
        let mut watch = self.watch();
        self.stroke_and_finish(&Spot::on(item), "hover over", Stroke::Hover, Purpose::Preparation).await?;
        let usually_by = Instant::now() + HOVER_INTENT;
        loop {
            let tree = self.required_tree(item.window(), Reach::InView).await?;
            let offered = tree.all().filter(|node| node.visible.is_some() && is_offered(node, Some(item), false));
            if !select::named(offered, next).is_empty() {
                return Ok(true);
            }
            if !watch.next_while_lagging(usually_by, item.window()).await {
                return Ok(false);
            }
            self.catch_up(item.window()).await;
        }
    }

    async fn close_menus(&self, window: &WindowInfo) -> Result<()> {
        for _ in 0..MAX_MENU_DEPTH {
            let is_drawn = |tree: Rc<Tree>| tree.all().any(|it| it.role.is_menu_item() && it.is_in_drawn_list());
            let has_new_popup = self.window(window.id).await?.is_some_and(|now| now.popups.len() > window.popups.len());
            if !has_new_popup && !self.tree(window.id, Reach::InView).await?.is_some_and(is_drawn) {
                break;
            }
            self.press_named("Escape", "close the menu".into(), Purpose::Preparation).await?;
        }
        Ok(())
    }
}
