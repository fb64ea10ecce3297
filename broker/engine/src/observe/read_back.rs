//! Reading an element back after an action.

use aquarium_elements::{Found, target::Identity, verify::Verdict};
use aquarium_protocols::{Code, Error, Result};

use super::Look;
use crate::{
    Delivered,
    time::{Attempt, Limit, durations::READ_BACK_LAG},
};

/// An element as it stands after an action, and how that compares with what was asked.
pub(crate) struct Outcome {
    pub node: Found,
    pub verdict: Verdict,
}

impl Outcome {
    pub fn is_as_asked(&self) -> bool {
        self.verdict != Verdict::Different
    }

    /// Fails if the element is not as asked.
    pub fn concluded(self, look: &Look<'_>) -> Result<(Found, Delivered)> {
        if self.is_as_asked() {
            return Ok((self.node, Delivered::of(self.verdict)));
        }
        let element = look.refs().show(&self.node);
        let message = format!("the app did not take that: it is now {element}");
        let hint = "The app may limit or reformat it; look at the window.";
        Err(Error::new(Code::ActionFailed, message, hint).with("element", element))
    }
}

/// Waits for an element to be as asked, for as long as its tree may lag. `judge` says yes or no of a state, and has
/// `verify` compare a value.
pub(crate) async fn outcome_of<V: Into<Verdict>>(
    look: &Look<'_>,
    node: &Found,
    judge: impl AsyncFn(&Found) -> Result<V>,
) -> Result<Outcome> {
    // A recycled row's object may belong to another row by now.
    let is_recycled = node.profile.placement.recycles_rows && node.self_and_ancestors().any(|it| it.is_row());
    let attempt = async || {
        let followed = if is_recycled { look.finder().refind(&Identity::of(node)).await? } else { None };
        let Some(now) = (if followed.is_some() { followed } else { look.finder().reread(node).await? }) else {
            // A page may drop out of its window's tree for a moment.
            return Ok(Attempt::done_if(!node.is_in_page(), None));
        };
        let outcome = Outcome { verdict: judge(&now).await?.into(), node: now };
        Ok(Attempt::done_if(outcome.is_as_asked(), Some(outcome)))
    };
    let outcome = look.clock().retry(Limit::lag(READ_BACK_LAG, node.window()), attempt).await?.latest();
    if outcome.as_ref().is_none_or(|it| !it.is_as_asked()) {
        check_for_a_question(look, node).await?;
    }
    outcome.ok_or_else(|| {
        let message = format!("{} went away before it could be read back", node.label());
        Error::new(Code::ActionFailed, message, "Take a snapshot to see what came of it.")
    })
}

/// Fails if the app has answered input to an element with a dialog.
pub(crate) async fn check_for_a_question(look: &Look<'_>, node: &Found) -> Result<()> {
    let Some(dialog) = look.reaction().new_dialog(node).await? else { return Ok(()) };
    let message = format!("{} is not set, because the app has opened {dialog}", node.label());
    Err(Error::new(Code::ActionFailed, message, "Answer that dialog."))
}

/// Like [`outcome_of`], and fails unless the element comes to be as asked.
pub(crate) async fn read_back<V: Into<Verdict>>(
    look: &Look<'_>,
    node: &Found,
    judge: impl AsyncFn(&Found) -> Result<V>,
) -> Result<(Found, Delivered)> {
    outcome_of(look, node, judge).await?.concluded(look)
}
