//! Giving the keyboard to a window or an element.

use std::time::Duration;

use aquarium_protocols::{Code, Error, Result, role::Role, window::WindowInfo};

use super::{
    Input, Watch,
    aim::{self, Spot, not_actionable},
    keyboard::Typist,
    pointer::{self, Gesture},
    reveal,
    target::{Wanted, again},
    windows,
};
use crate::{
    a11y::{self, Found, Reach, Toolkit},
    dispatch::Context,
    policy::gate::{self, Deed},
};

const MAX_TABS: usize = 100;
const FOCUS_PATIENCE: Duration = Duration::from_millis(1200);

/// Gives a window the keyboard.
pub async fn focus_window(context: &Context<'_>, window: &WindowInfo) -> Result<()> {
    let blocker = aim::modal_window_over(context, window).await?;
    // A dialog that has let the focus go elsewhere since it opened may only be assumed to be modal.
    if let Some(dialog) = blocker.filter(|_| !window.focused) {
        let message = format!("{} is blocked by the modal dialog {}", window.label(), dialog.label());
        return Err(Error::new(Code::NotActionable, message, "Answer or close that dialog first."));
    }
    if window.focused { Ok(()) } else { aim::raise(context, window).await }
}

/// From now on the field, or else the focused one, is read as a password is: not at all.
pub async fn keep_secret(context: &Context<'_>, field: Option<&Found>) -> Result<()> {
    let focused = async {
        let window = windows::named_or_focused(context, None).await?;
        Ok::<_, Error>(a11y::ready_tree(context, &window, Reach::InView).await?.and_then(|tree| tree.focused()))
    };
    if let Some(field) = if field.is_some() { field.cloned() } else { focused.await? } {
        field.object.keep_secret();
        context.traced.keep_secret(context, field.window());
        context.session.a11y.forget_trees();
    }
    Ok(())
}

async fn has_focus(context: &Context<'_>, node: &Found) -> Result<bool> {
    let inner: Vec<Found> = node.descendants().filter(|it| it.role.is_control()).take(8).collect();
    let asking = std::iter::once(node).chain(&inner).map(|it| it.object.is_focused());
    Ok(a11y::ask(context, node.window(), futures_util::future::join_all(asking)).await?.contains(&true))
}

async fn gains_focus(context: &Context<'_>, node: &Found) -> Result<bool> {
    let (mut watch, patience) = (Watch::new(context), tokio::time::Instant::now() + FOCUS_PATIENCE);
    while !has_focus(context, node).await? {
        if !node.tree.toolkit().is_browser() || !watch.next_while_lagging(patience, node.window()).await {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Gives an element the keyboard, without pressing it. Says whether it had to be moved there.
pub async fn focus(context: &Context<'_>, wanted: &Wanted<'_>) -> Result<(Found, bool)> {
    let node = aim::unobstructed(context, wanted).await?;
    let window = node.window().clone();
    focus_window(context, &window).await?;
    let node = reveal(context, again(context, &node).await?.unwrap_or(node)).await?;
    context.session.feed.highlight(None, node.visible);
    if node.parent.is_none() || has_focus(context, &node).await? {
        return Ok((node, false));
    }
    let deed = Deed { description: format!("focus {}", node.label()), presses: Vec::new(), window: Some(&window) };
    let input = Input::begin(context, gate::permit(context, deed).await?, Some(&window)).await?;
    let takes_text = node.is_editable()
        || matches!(node.role, Role::Cell | Role::Terminal | Role::Document | Role::Canvas | Role::SpinButton);
    let toolkit = node.tree.toolkit();
    // A browser's page believes that it has the focus while the keys still go to the address bar.
    let by_request = toolkit != Toolkit::Gtk4 && !(takes_text && (toolkit.is_browser() || node.role == Role::Cell));
    if by_request {
        input.prepare(async || input.request(node.object.grab_focus()).await.map(drop)).await?;
        if gains_focus(context, &node).await? {
            return Ok((node, true));
        }
    }
    if takes_text {
        let spot = Spot::Element(Wanted::Again(node.clone()));
        input.prepare(async || pointer::click(context, &spot, &Gesture::click(), 1).await.map(drop)).await?;
        // Cells and documents do not all report the focus that a click gives them.
        if !matches!(node.role, Role::Textbox | Role::SpinButton) || gains_focus(context, &node).await? {
            return Ok((node, true));
        }
    } else if toolkit == Toolkit::Gtk4 {
        let mut typist = Typist::new(context, format!("focus {}", node.label()));
        for _ in 0..MAX_TABS {
            // With Ctrl, Tab leaves a text view instead of typing into it.
            input.prepare(async || typist.press_named("ctrl+Tab").await).await?;
            if has_focus(context, &node).await? {
                return Ok((node, true));
            }
        }
    }
    Err(not_actionable(&node, "does not take the focus", "Click it instead, or name the field inside it."))
}
