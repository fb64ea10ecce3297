//! Evidence that a plain click has reached the element that it was aimed at.

use std::rc::Rc;

use aquarium_elements::{Found, Reach, Tree, pressed, signs::Sign, target::Identity};
use aquarium_protocols::{Code, Error, Result};
use aquarium_sight::Picture;

use super::{Aim, Before, Look};
use crate::time::{Attempt, Limit, durations::READ_BACK_LAG};

/// Fails if the click has gone to another element, or if nothing shows that it has gone anywhere.
pub(crate) async fn check_press(look: &Look<'_>, aim: &Aim) -> Result<()> {
    let Some(named) = aim.named().filter(|it| !it.is_from_pixels()) else { return Ok(()) };
    let attempt = async || {
        // The click may have closed the window, or have kept its app from answering.
        let after = look.trees().read(named.window().id, Reach::InView).await.ok().flatten();
        let Some(after) = after else { return Ok(Attempt::Done(())) };
        check_others(look, aim, named, &after).await?;
        let has_a_sign = match Sign::of(named, aim.means) {
            Some(sign) => sign.is_in(named, &after) || (sign == Sign::Any && is_redrawn(look, aim, named).await?),
            None => true,
        };
        if !has_a_sign {
            look.pages().sync(named.window()).await;
        }
        Ok(Attempt::done_if(has_a_sign, ()))
    };
    if look.clock().retry(Limit::lag(READ_BACK_LAG, named.window()), attempt).await?.is_done() {
        return Ok(());
    }
    let message = format!("nothing shows that {} has got the click", named.label());
    let hint = "It may be disabled, or lie under something unseen. Look at the window before you click again.";
    Err(Error::new(Code::ActionFailed, message, hint))
}

async fn is_redrawn(look: &Look<'_>, aim: &Aim, named: &Found) -> Result<bool> {
    let Some(area) = named.visible else { return Ok(false) };
    Ok(match &aim.before {
        Before::Picture(before) => picture_of(look, named).await.is_none_or(|now| now.bytes != before.bytes),
        Before::Time(before) => look.desktop().last_redrawn(area).await?.is_some_and(|at| at > *before),
    })
}

pub(crate) async fn picture_of(look: &Look<'_>, node: &Found) -> Option<Picture> {
    look.desktop().picture(node.window().id).await?.part(node.visible?)
}

/// Fails if another element has got the click, or has kept the selection.
async fn check_others(look: &Look<'_>, aim: &Aim, named: &Found, after: &Rc<Tree>) -> Result<()> {
    let Some(other) = pressed::instead_of(named, aim.point, after) else {
        let Some(old) = pressed::still_selected(named, after) else { return Ok(()) };
        let message = format!("the click has not selected {}: {} is still selected", named.label(), old.label());
        return Err(Error::new(Code::ActionFailed, message, "Look at the window, and try again."));
    };
    // A click may well remove its row, and the app then selects the next one.
    if look.finder().refind(&Identity::of(named)).await.ok().flatten().is_none() {
        return Ok(());
    }
    let message = format!("the click went to {}, and not to {}", other.label(), named.label());
    Err(Error::new(Code::ActionFailed, message, "Undo that if need be. Then try again, or use agent_perform."))
}
