//! Operating an element through its app's accessibility interface, with no pointer and no keyboard.
//!
//! On the person's own desktop this is the only way. Nothing there may take their focus, or open a menu that would
//! take their pointer and keyboard.

use aquarium_elements::{
    Found,
    target::{PRESSES, TOGGLES, has_tick_box},
};
use aquarium_protocols::{Code, Error, Result, element::State, role::Role};
use tokio::time::Instant;

use super::{Actor, act_on, focus, keyboard};
use crate::{
    Delivered,
    gate::Purpose,
    input::Act,
    not_actionable,
    observe::{Target, outcome_of, read_back},
    ports::Request,
    time,
};

pub const USE_THE_AQUARIUM: &str = "Open the app in the aquarium with agent_open_app, or ask the person to do it.";
/// Parts of the names of actions that move the focus, open a menu, or open an editor that takes the focus.
const TAKING_INPUT: &[&str] = &["focus", "menu", "popup", "edit"];

/// For a seat whose pointer and keyboard are the person's. `what` would need them.
pub fn needs_input(what: &str) -> Error {
    let message = format!("{what} takes the pointer or the keyboard, and those are the person's");
    Error::new(Code::ActionNotSupported, message, USE_THE_AQUARIUM)
}

pub(crate) fn not_offered(node: &Found, what: &str) -> Error {
    Error::new(Code::ActionNotSupported, format!("{} {what}", node.label()), USE_THE_AQUARIUM)
}

/// Whether a click by request only selects the element. Its app then learns of a new selection, and of no click.
pub fn is_only_selected(node: &Found) -> bool {
    (node.is_row() || matches!(node.role, Role::Tab | Role::Option)) && !node.is_in_page() && !has_tick_box(node)
}

/// Returns once the app has reacted, with whether it claims to have done it.
pub(crate) async fn send(
    actor: &Actor<'_>,
    node: &Found,
    request: Request,
    description: String,
    purpose: Purpose,
) -> Result<bool> {
    let is_claimed = Box::pin(actor.sender.request(node, request, description, purpose)).await?;
    actor.sender.settle(Some(node.window())).await;
    Ok(is_claimed)
}

/// Like [`send`], for a request that sets a value.
pub(crate) async fn set(actor: &Actor<'_>, node: &Found, request: Request) -> Result<bool> {
    actor.highlight(node.visible);
    send(actor, node, request, format!("set {}", node.label()), Purpose::Main).await
}

/// Has the gate judge what later input will do to an element, so that a refusal comes before any input.
pub(crate) async fn authorize(actor: &Actor<'_>, node: &Found, request: Request, description: String) -> Result<()> {
    actor.sender.authorize(&Act::Request(node, request).main(description)).await.map(drop)
}

/// Lets the answer that the person has just given cover a click on a button, which the question has named.
pub(crate) async fn cover_click(actor: &Actor<'_>, button: &Found) -> Result<()> {
    actor.sender.cover(&Act::Request(button, Request::Choose).main(format!("click {}", button.label()))).await
}

/// Does the first action of `names` that the element declares. `None` if it declares none of them.
pub(crate) async fn do_first_of(actor: &Actor<'_>, node: &Found, names: &[&str]) -> Result<Option<Delivered>> {
    let actions = actor.elements().actions(node).await?;
    let Some(index) = names.iter().find_map(|name| actions.iter().position(|action| action == name)) else {
        return Ok(None);
    };
    let (name, label) = (&actions[index], node.label());
    // A page draws its own menus, which take no input from other windows.
    if node.role == Role::Combobox || (node.opens_menu && !node.is_in_page()) {
        actor.desktop().check_input("").map_err(|refusal| Error {
            message: format!("{label} would open a popup, which takes the person's pointer and keyboard"),
            suggestion: "Use host_set_value on a combobox, and host_menu for a menu's command. They open nothing."
                .into(),
            ..refusal
        })?;
    }
    if TAKING_INPUT.iter().any(|part| name.contains(part)) {
        actor.desktop().check_input(&format!("the action {name}"))?;
    }
    actor.highlight(node.visible);
    let asking =
        actor.sender.request(node, Request::Action(index, name.clone()), format!("{name} {label}"), Purpose::Main);
    if !Box::pin(asking).await? {
        return Err(Error::new(Code::ActionFailed, format!("the app refused {name} on {label}"), "Click it instead."));
    }
    if node.role == Role::Button {
        time::sleep_until(Instant::now() + node.profile.acting.action_delay, Some("for the button to act")).await;
    }
    actor.sender.finish(Some(node.window())).await.map(Some)
}

/// Does what a click would, for an element that the pointer is not known to reach.
pub(super) async fn press_unseen(actor: &Actor<'_>, node: &Found) -> Result<()> {
    if node.is_text_field() {
        return match Box::pin(focus::move_without_pointer(actor, node)).await? {
            true => Ok(()),
            false => Err(not_actionable(node, "cannot be seen to be where its app says", "Act by x and y.")),
        };
    }
    let names = if node.is_in_page() { [TOGGLES, &["select"], PRESSES] } else { [PRESSES, TOGGLES, &[]] };
    // An action may do nothing, and a second press does a radio button no harm.
    if do_first_of(actor, node, &names.concat()).await?.is_some()
        && (node.role != Role::Radio
            || node.is_in_page()
            || outcome_of(actor, node, async |now| Ok(now.is_on())).await?.is_as_asked())
    {
        return Ok(());
    }
    if node.role == Role::Tab
        && send(actor, node, Request::Choose, format!("click {}", node.label()), Purpose::Main).await?
    {
        return read_back(actor, node, async |now| Ok(now.is(State::Selected))).await.map(drop);
    }
    if node.is_in_page() {
        return Err(not_actionable(node, "is hidden from sight", "Click its label by x and y."));
    }
    Box::pin(focus::give(actor, node)).await?;
    keyboard::press_named(actor, "Space", &format!("click {}", node.label()), Purpose::Main).await.map(drop)
}

/// A click for a seat that takes no input.
pub async fn press(actor: &Actor<'_>, target: &Target<'_>) -> Result<(Found, Delivered)> {
    act_on(actor, target, async |node| click(actor, &node).await.map(|delivered| (node, delivered))).await
}

pub(super) async fn click(actor: &Actor<'_>, node: &Found) -> Result<Delivered> {
    if let Some(obstacle) = actor.obstacles().of(node, true).await? {
        return Err(obstacle);
    }
    // A field's own action is Enter, and a row's is a double click.
    if node.is_editable() && node.role != Role::Combobox {
        let refusal = needs_input(&format!("a click on {}", node.label()));
        return Err(Error { suggestion: "Use host_set_value.".into(), ..refusal });
    }
    if is_only_selected(node) {
        return select(actor, node).await;
    }
    let names = match node.is_in_page() {
        true => [TOGGLES, &["select", "switch"], PRESSES, &["click ancestor", "clickancestor"]].concat(),
        false if node.is_row() => TOGGLES.into(),
        false => [PRESSES, TOGGLES].concat(),
    };
    do_first_of(actor, node, &names).await?.ok_or_else(|| not_offered(node, "has no action that presses it"))
}

/// As a click would, this leaves nothing else selected, since the next command acts on all that is.
async fn select(actor: &Actor<'_>, node: &Found) -> Result<Delivered> {
    // The app's commands would still go to the cell that has the cursor.
    if node.is_spreadsheet_cell() {
        return Err(needs_input(&format!("a click on {}", node.label())));
    }
    if node.role == Role::Tab
        && let Some(delivered) = do_first_of(actor, node, &["press", "click", "switch"]).await?
    {
        return Ok(delivered);
    }
    if !send(actor, node, Request::Choose, format!("select {}", node.label()), Purpose::Main).await? {
        return Err(not_offered(node, "cannot be selected by itself through accessibility"));
    }
    Ok(read_back(actor, node, async |now| Ok(now.is(State::Selected))).await?.1)
}
