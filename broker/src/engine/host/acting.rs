//! Operating the person's apps by their elements' own actions. Nothing here takes their focus, or opens a menu that
//! would take their pointer and keyboard.

use aquarium_elements::{Found, Presence, Reach, effect, select, target::has_tick_box, verify::Asked};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short, window::WindowInfo};
use tokio::time::Instant;

use super::{USE_THE_AQUARIUM, needs_input};
use crate::{
    base::activity,
    engine::{
        Delivered, Driver, Target, not_actionable,
        perform::{PRESSES, TOGGLES},
    },
    policy::Purpose,
    source::Request,
};

/// Parts of the names of actions that move the focus, open a menu, or open an editor that takes the focus.
const TAKING_INPUT: &[&str] = &["focus", "menu", "popup", "edit"];

fn not_offered(node: &Found, what: &str) -> Error {
    Error::new(Code::ActionNotSupported, format!("{} {what}", node.label()), USE_THE_AQUARIUM)
}

/// A page draws its own menus, and they take no input from other windows.
fn opens_a_popup(node: &Found) -> bool {
    node.role == Role::Combobox || (node.opens_menu && !node.is_in_page())
}

/// Its app learns of a new selection, and of no click.
pub fn is_only_selected(node: &Found) -> bool {
    (node.is_row() || matches!(node.role, Role::Tab | Role::Option)) && !node.is_in_page() && !has_tick_box(node)
}

/// The items of the menu that `opener` opens, or those of the menu bar.
fn items_under(window: &Found, opener: Option<&Found>) -> Vec<Found> {
    let is_next = |item: &Found| {
        item.ancestors().find(|it| it.role.is_menu_item()).map(|it| it.index) == opener.map(|it| it.index)
    };
    window.descendants().filter(|it| it.role.is_menu_item() && !it.is_in_page() && is_next(it)).collect()
}

impl Driver<'_> {
    pub(in crate::engine) fn check_takes_no_input(&self, node: &Found, action: &str) -> Result<()> {
        if opens_a_popup(node) && self.is_on_host() {
            let hint = "Use host_set_value on a combobox, and host_menu for a menu's command. They open nothing.";
            let message = format!("{} would open a popup, which takes the person's pointer and keyboard", node.label());
            return Err(Error::new(Code::ActionNotSupported, message, hint));
        }
        match TAKING_INPUT.iter().any(|part| action.contains(part)) {
            true => self.check_has_input(&format!("the action {action}")),
            false => Ok(()),
        }
    }

    pub async fn press(&self, target: &Target<'_>) -> Result<(Found, Delivered)> {
        let node = self.unobstructed(target).await?;
        let delivered = self.click_by_action(&node).await?;
        Ok((node, delivered))
    }

    pub(in crate::engine) async fn click_by_action(&self, node: &Found) -> Result<Delivered> {
        if let Some(obstacle) = self.obstacle(node, true).await? {
            return Err(obstacle);
        }
        // A field's own action is Enter, and a row's is a double click.
        if node.is_editable() && node.role != Role::Combobox {
            return Err(Error {
                suggestion: "Use host_set_value.".into(),
                ..needs_input(&format!("a click on {}", node.label()))
            });
        }
        if is_only_selected(node) {
            return self.select(node).await;
        }
        let names = match node.is_in_page() {
            true => [TOGGLES, &["select", "switch"], PRESSES, &["click ancestor", "clickancestor"]].concat(),
            false => [PRESSES, TOGGLES].concat(),
        };
        let names = if node.is_row() && !node.is_in_page() { TOGGLES } else { &names };
        let done = self.do_first_of(node, names).await?;
        done.ok_or_else(|| not_offered(node, "has no action that presses it"))
    }

    /// As a click would, this leaves nothing else selected: the next command acts on all that is.
    async fn select(&self, node: &Found) -> Result<Delivered> {
        // The app's commands would still go to the cell that has the cursor.
        if node.is_spreadsheet_cell() {
            return Err(needs_input(&format!("a click on {}", node.label())));
        }
        if node.role == Role::Tab
            && let Some(delivered) = self.do_first_of(node, &["press", "click", "switch"]).await?
        {
            return Ok(delivered);
        }
        let piece = self.piece(
            format!("select {}", node.label()),
            &effect::activated(node),
            Purpose::Main,
            Some(node.window()),
        );
        if !self.request(node, &piece, Request::Choose).await? {
            return Err(not_offered(node, "cannot be selected by itself through accessibility"));
        }
        self.settle(Some(node.window())).await;
        Ok(self.read_back(node, async |now| Ok(now.is(State::Selected))).await?.1)
    }

    pub(in crate::engine) async fn set_text_by_request(
        &self,
        field: Found,
        text: String,
    ) -> Result<(Found, Delivered)> {
        if !field.has_editable_text {
            return Err(not_offered(&field, "takes no text through accessibility"));
        }
        let is_claimed = self.set_by_request(&field, Request::SetText(text.clone())).await?;
        let reading = self.await_reading(&field, async |now| self.holds_text(now, Asked::Text(&text)).await).await?;
        if reading.is_as_asked() && is_claimed {
            return self.concluded(reading);
        }
        let element = self.engine.refs.show(&reading.node);
        let how = if is_claimed { "only claimed to take the text, or has changed it" } else { "refused the text" };
        let message = format!("the app {how}: it is now {element}");
        Err(Error::new(Code::ActionFailed, message, USE_THE_AQUARIUM).with("element", element))
    }

    /// `option` is absent if the combo box does not describe its closed list.
    pub(in crate::engine) async fn choose_by_action(&self, combo: &Found, option: Option<&Found>) -> Result<()> {
        // Where an option's action only selects it in the list, the combo box does not follow.
        if let Some(option) = option.filter(|it| !it.profile.acting.toggle_selects) {
            if option.is(State::Disabled) {
                return Err(not_actionable(option, "is disabled", "Choose another."));
            }
            if self.do_first_of(option, &["select", "click"]).await?.is_some() {
                return Ok(());
            }
        }
        Err(not_offered(combo, "can be set only in its open list, which would take the person's pointer and keyboard"))
    }

    /// `None` if the path does not start in the window's own menus.
    pub(in crate::engine) async fn command_in_closed_menus(
        &self,
        window: &WindowInfo,
        path: &[&str],
    ) -> Result<Option<Found>> {
        let (root, mut opener) = (self.required_tree(window, Reach::Everything).await?.root(), None::<Found>);
        let starts_in_page = |name: &&str| {
            let offered = root.descendants().filter(|it| it.is_in_page() && it.presence != Presence::InClosedMenu);
            !select::named(offered.filter(|it| it.role.is_menu_item()), name).is_empty()
        };
        if path.first().is_some_and(starts_in_page) {
            return Ok(None);
        }
        for name in path {
            let items = items_under(&root, opener.as_ref());
            opener = match (select::named(items.iter().cloned(), name).into_iter().next(), opener) {
                (Some(item), _) => Some(item),
                (None, None) => return Ok(None),
                (None, Some(opener)) if items.is_empty() => {
                    return Err(not_offered(&opener, "describes no items while it is closed"));
                }
                (None, Some(opener)) => {
                    let (candidates, listing) = self.list(&items);
                    let message = format!("{} has no item {}{listing}", opener.label(), quote_short(name, 60));
                    let error =
                        Error::new(Code::ElementNotFound, message, "host_menu with no path lists the commands.");
                    return Err(error.with("candidates", candidates));
                }
            };
        }
        Ok(opener)
    }

    pub(in crate::engine) async fn run_command(&self, item: Found) -> Result<(Found, Delivered)> {
        if let Some(dialog) = self.modal_window_over(item.window()).await? {
            let why = format!("is blocked by the modal dialog {}", dialog.label());
            return Err(not_actionable(&item, &why, "Answer or close that dialog first."));
        }
        if item.self_and_ancestors().any(|it| it.role.is_menu_item() && it.is(State::Disabled)) {
            return Err(not_actionable(&item, "is disabled", "Do what enables it first."));
        }
        if item.descendants().any(|it| it.role.is_menu_item()) {
            return Err(Error::invalid(
                format!("{} is a menu", item.label()),
                "End the path with one of its commands.",
            ));
        }
        let done = self.do_first_of(&item, &[PRESSES, TOGGLES].concat()).await?;
        let delivered = done.ok_or_else(|| not_offered(&item, "has no action that presses it"))?;
        if item.name.ends_with('…') || item.name.ends_with("...") {
            // The command has been given, whatever comes of waiting.
            let _ = self.await_dialog(item.window()).await;
        }
        Ok((item, delivered))
    }

    /// No drawing can be seen, so the app counts as done once it sleeps.
    pub(in crate::engine) async fn settle_on_host(&self, window: Option<&WindowInfo>) {
        let Some((window, pid)) = window.and_then(|window| Some((window, window.pid?))) else { return };
        let _ = self.within(window, activity::until_asleep(pid, &[])).await;
        if self.shows_a_page(window) {
            self.nudge(window).await;
            let _ = self.await_frame_after(Instant::now(), window).await;
        }
    }
}
