//! An element's own actions.

use aquarium_elements::{Found, effect, target::has_tick_box};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role, text::quote_short};
use tokio::time::Instant;

use super::{Delivered, Driver, Target, not_actionable};
use crate::{policy::Purpose, source::Request};

/// What toolkits call the action that a click would set off.
pub(super) const PRESSES: &[&str] = &["click", "press", "activate", "jump", "open"];
const EXPANDS: &[&str] = &["expand or contract", "expand", "collapse", "toggle"];
pub(super) const TOGGLES: &[&str] = &["toggle", "check", "uncheck"];

pub(super) fn has_pressing_action(node: &Found) -> bool {
    [TOGGLES, PRESSES].concat().iter().any(|name| node.has_action(name))
}

fn not_offered(node: &Found, action: &str) -> Error {
    let offered: Vec<&str> =
        ["focus", "scroll_to"].into_iter().chain(node.actions.iter().map(String::as_str)).collect();
    let message = format!("{} has no action {}", node.label(), quote_short(action, 40));
    Error::new(Code::ActionNotSupported, message, format!("It has: {}.", offered.join(", ")))
}

impl Driver<'_> {
    pub async fn perform(&self, target: &Target<'_>, action: &str) -> Result<(Found, Delivered)> {
        match action {
            "focus" => self.focus(target).await,
            "scroll_to" => self.scroll_to(target).await,
            "expand" | "collapse" => self.expand(self.unobstructed(target).await?, action == "expand").await,
            "toggle" => self.toggle(self.unobstructed(target).await?).await,
            _ => {
                let node = self.unobstructed(target).await?;
                let synonyms = if PRESSES.contains(&action) { PRESSES } else { &[] };
                let done = self.do_first_of(&node, &[&[action], synonyms].concat()).await?;
                let delivered = done.ok_or_else(|| not_offered(&node, action))?;
                Ok((self.reread(&node).await.ok().flatten().unwrap_or(node), delivered))
            }
        }
    }

    /// Does the first of `names` that the element declares. `None` if it declares none of them.
    pub(super) async fn do_first_of(&self, node: &Found, names: &[&str]) -> Result<Option<Delivered>> {
        let actions = self.ask(node, self.source().actions(node)).await?.unwrap_or_default();
        let Some(index) = names.iter().find_map(|name| actions.iter().position(|action| action == name)) else {
            return Ok(None);
        };
        let (name, window) = (&actions[index], node.window());
        self.check_takes_no_input(node, name)?;
        let effect_in = |tree: Option<&std::rc::Rc<_>>| {
            let node =
                tree.and_then(|tree| aquarium_elements::Tree::find(tree, &node.id)).unwrap_or_else(|| node.clone());
            effect::effect(tree, effect::Input::Action { node: &node, name })
        };
        let effect = self.effect(Some(&node.tree), effect_in).await?;
        self.engine.set_highlight(None, node.visible);
        let piece = self.piece(format!("{name} {}", node.label()), &effect, Purpose::Main, Some(window));
        if !self.request(node, &piece, Request::Action(index)).await? {
            return Err(Error::new(
                Code::ActionFailed,
                format!("the app refused {name} on {}", node.label()),
                "Click it instead.",
            ));
        }
        if node.role == Role::Button {
            self.sleep_until(Instant::now() + node.profile.acting.action_delay, "for the button to act").await;
        }
        self.finish(Some(window)).await.map(Some)
    }

    /// Stands in for a click on an element that the pointer is not known to reach.
    pub(super) async fn press_by_action(&self, node: &Found) -> Result<()> {
        let names = if node.is_in_page() { [TOGGLES, &["select"], PRESSES] } else { [PRESSES, TOGGLES, &[]] };
        if self.do_first_of(node, &names.concat()).await?.is_some() {
            // An app may put an action that does nothing in place of the toolkit's own.
            if node.role == Role::Checkbox && !node.is(State::Mixed) && !node.is_in_page() {
                self.read_back(node, async |now| Ok(now.is_on() != node.is_on() || now.is(State::Mixed))).await?;
            }
            return Ok(());
        }
        if node.is_in_page() {
            return Err(not_actionable(node, "is hidden from sight", "Click its label by x and y."));
        }
        Box::pin(self.give_focus(&Target::known(node))).await?;
        self.press_named("Space", format!("click {}", node.label()), Purpose::Main).await.map(drop)
    }

    async fn toggle(&self, node: Found) -> Result<(Found, Delivered)> {
        if node.is(State::Expanded) || node.is(State::Collapsed) {
            let open = node.is(State::Collapsed);
            return self.expand(node, open).await;
        }
        if !node.role.is_checkable() && !node.is_toggle() && !has_tick_box(&node) {
            return Err(not_offered(&node, "toggle"));
        }
        let on = !node.is_on();
        match self.do_first_of(&node, &[TOGGLES, PRESSES].concat()).await? {
            Some(_) => self.read_back(&node, async |now| Ok(now.is_on() == on)).await,
            None => self.set_checked(node, on).await,
        }
    }

    async fn expand(&self, node: Found, open: bool) -> Result<(Found, Delivered)> {
        let has_list = node.opens_menu || node.role == Role::Combobox;
        if !(has_list || node.is(State::Expanded) || node.is(State::Collapsed)) {
            return Err(not_offered(&node, if open { "expand" } else { "collapse" }));
        }
        if node.is_open() != open {
            if has_list && !open {
                self.press_named("Escape", format!("collapse {}", node.label()), Purpose::Main).await?;
            } else if has_list || self.do_first_of(&node, &[EXPANDS, PRESSES].concat()).await?.is_none() {
                self.click_on(&node, Purpose::Main).await?;
            }
            if node.is_row() && self.reread(&node).await?.is_some_and(|now| now.is_open() != open) {
                self.give_focus(&Target::known(&node)).await?;
                let (key, verb) = if open { ("Right", "expand") } else { ("Left", "collapse") };
                self.press_named(key, format!("{verb} {}", node.label()), Purpose::Main).await?;
            }
        }
        let shows_its_list = |now: &Found| has_list && now.popup.is_none() && !now.window().popups.is_empty();
        self.read_back(&node, async |now| Ok((now.is_open() || shows_its_list(now)) == open)).await
    }
}
