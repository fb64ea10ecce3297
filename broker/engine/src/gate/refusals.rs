//! What the agent is told when it is refused.

use aquarium_protocols::{Error, Refusal, Result, text::quote_short, window::WindowInfo, wire::Guards};

use super::{Limits, Need};

const WAIT: &str = "Wait until they let you go on; agent_session_status shows the mode.";

/// `what` is a tool's name, or "to" and a description.
pub(super) fn by_limits(reason: Refusal, what: &str, need: Need, limits: Limits) -> Error {
    match reason {
        Refusal::Paused => Error::refused(reason, "the person has paused you", WAIT),
        Refusal::UserInControl => Error::refused(reason, "the person has control", WAIT),
        Refusal::AboveCeiling => above_ceiling(what, need, limits),
        _ => Error::refused(
            reason,
            "no action may run unwatched, and no viewer is open",
            "Ask the person to run `aquarium view`.",
        ),
    }
}

fn above_ceiling(what: &str, need: Need, Limits { ceiling, is_host_ceiling, .. }: Limits) -> Error {
    let (which, how) = match is_host_ceiling {
        true => ("host ceiling", "with --host-ceiling"),
        false => ("ceiling", "in the viewer, with `aquarium ceiling`, or with --ceiling"),
    };
    let (level, why) = (need.least_ceiling(), if need.commits { " commits, which" } else { "" });
    let message = format!("{what}{why} needs {level}, and the {which} is {ceiling}");
    Error::refused(Refusal::AboveCeiling, message, format!("Only the person can raise it: {how}."))
        .with("level", level)
        .with("ceiling", ceiling)
}

pub fn no_consent(reason: Refusal, description: &str) -> Error {
    let (message, hint) = match reason {
        Refusal::Declined => {
            (format!("the person refused to let you {description}"), "Do not try another way; ask them what they want.")
        }
        Refusal::NobodyToAsk => (
            format!("to {description} needs the person's consent, and there is no viewer to ask them in"),
            "Ask them to run `aquarium view`, and call again. They can also run `aquarium ceiling L4`. Neither needs a \
             restart, so the session's work is kept.",
        ),
        _ => (format!("the person did not answer whether you may {description}"), "Ask again when they are back."),
    };
    Error::refused(reason, message, hint)
}

/// A front that was confined must not get out by joining a session that is not.
pub fn check_guards(wanted: &Guards, actual: &Guards) -> Result<()> {
    let allows_more = actual.allow_app.is_empty() || actual.allow_app.iter().any(|app| !wanted.allow_app.contains(app));
    let lacking = [
        (wanted.sandbox && !actual.sandbox, "--sandbox"),
        (wanted.offline && !actual.offline, "--offline"),
        (!wanted.allow_app.is_empty() && allows_more, "the same --allow-app"),
    ];
    match lacking.iter().find(|(lacks, _)| *lacks) {
        Some((_, flag)) => Err(Error::refused(
            Refusal::Excluded,
            format!("this session was started without {flag}"),
            "Start a session of your own.",
        )),
        None => Ok(()),
    }
}

pub fn check_window(window: &WindowInfo) -> Result<()> {
    if !window.excluded {
        return Ok(());
    }
    Err(excluded(&format!("the app of {} ({})", window.id, quote_short(&window.app_id, 60))))
}

pub fn excluded(what: &str) -> Error {
    Error::refused(
        Refusal::Excluded,
        format!("{what} is not among the allowed apps"),
        "Only the person can allow it, with --allow-app.",
    )
}

pub fn hidden(what: &str) -> Error {
    let hint = "Password managers, prompts, notifications, your own client and the apps of --host-exclude are hidden. \
        Ask the person to do it.";
    Error::refused(Refusal::Excluded, format!("{what} is hidden from you"), hint)
}

pub fn no_intent() -> Error {
    let message = "the person wants each action to say what it is for, and this one does not";
    Error::refused(Refusal::NoIntent, message, "Call again with a few words as intent (--intent).")
}
