//! The gate. Only it makes a [`Permit`], and nothing reaches an app without one.

use std::time::Duration;

use aquarium_protocols::{
    Error, Level, Refusal, Result,
    feed::{Mode, QuestionKind},
    text::quote_short,
    window::WindowInfo,
};
use tokio::time::Instant;

use super::questions::await_answer;
use crate::dispatch::Context;

pub const CONSENT_PATIENCE: Duration = Duration::from_secs(30);

pub struct Permit {
    /// The person was asked just now, so the screen may have changed meanwhile.
    pub took_asking: bool,
    _from_the_gate: (),
}

/// An action, once its target is known.
pub struct Deed<'a> {
    /// Completes "The agent wants to …".
    pub description: String,
    /// The names of the controls that it would set off.
    pub presses: Vec<&'a str>,
    pub window: Option<&'a WindowInfo>,
}

/// What can be judged before the target is known. It runs again before every piece of input.
pub fn admit(context: &Context<'_>) -> Result<()> {
    let (session, caller) = (context.session, context.caller);
    let policy = &session.policy;
    policy.restraints.add_front(&caller.front);
    if context.is_about_the_session() && context.level == Level::L0 {
        return Ok(());
    }
    check_guards(context)?;
    if context.level == Level::L0 {
        return Ok(());
    }
    match policy.mode() {
        Mode::Paused => return Err(paused()),
        Mode::PersonInControl => return Err(in_control()),
        Mode::Working => {}
    }
    check_ceiling(context, context.level, context.tool.name)?;
    let must_be_watched = caller.guards.require_viewer || session.spec.settings.guards.require_viewer;
    if must_be_watched && !session.feed.is_watched() && !context.is_about_the_session() {
        return Err(unwatched());
    }
    Ok(())
}

const WAIT: &str = "Wait until they let you go on; agent_session_status shows the mode.";

pub fn paused() -> Error {
    Error::refused(Refusal::Paused, "the person has paused you", WAIT)
}

pub fn in_control() -> Error {
    Error::refused(Refusal::UserInControl, "the person has control", WAIT)
}

pub fn unwatched() -> Error {
    let hint = "Ask the person to run `aquarium view`.";
    Error::refused(Refusal::NobodyToAsk, "no action may run unwatched, and no viewer is open", hint)
}

pub fn consent_question(description: &str) -> String {
    format!("The agent wants to {description}. This may not be undoable.")
}

pub fn no_consent(reason: Refusal, description: &str) -> Error {
    let (message, hint) = match reason {
        Refusal::Declined => {
            (format!("the person refused to let you {description}"), "Do not try another way; ask them what they want.")
        }
        Refusal::NobodyToAsk => (
            format!("to {description} needs the person's consent, and there is no viewer to ask them in"),
            "Ask them to run `aquarium view`, or to raise the ceiling to L4.",
        ),
        _ => (format!("the person did not answer whether you may {description}"), "Ask again when they are back."),
    };
    Error::refused(reason, message, hint)
}

fn check_ceiling(context: &Context<'_>, level: Level, what: &str) -> Result<Level> {
    let ceiling = context.session.policy.ceiling_for(context.caller);
    if level <= ceiling {
        return Ok(ceiling);
    }
    let hint = "Only the person can raise it: in the viewer, or with `aquarium ceiling`.";
    let refusal =
        Error::refused(Refusal::AboveCeiling, format!("{what} needs {level}, and the ceiling is {ceiling}"), hint);
    Err(refusal.with("level", level).with("ceiling", ceiling))
}

/// A front that was confined must not get out by joining a session that is not.
fn check_guards(context: &Context<'_>) -> Result<()> {
    let (wanted, actual) = (&context.caller.guards, &context.session.spec.settings.guards);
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

pub async fn permit(context: &Context<'_>, deed: Deed<'_>) -> Result<Permit> {
    let policy = &context.session.policy;
    let place = deed.window.map(|window| format!(" in {}", quote_short(&window.title, 60))).unwrap_or_default();
    let description = format!("{}{place}", deed.description);
    context.note_target(&description);
    deed.window.map_or(Ok(()), check_window)?;
    admit(context)?;
    let commits =
        context.is_declared_irreversible() || deed.presses.iter().any(|name| policy.commit_words.are_in(name));
    let mut took_asking = false;
    if commits && check_ceiling(context, Level::L3, &format!("to {description} commits, which"))? == Level::L3 {
        // By app rather than by title, which changes as the app is used.
        let subject = format!("{} {}", deed.description, deed.window.map_or("", |window| &window.app_id));
        took_asking = obtain_consent(context, subject, &description).await?;
        admit(context)?;
        check_ceiling(context, Level::L3, &description)?;
    }
    Ok(Permit { took_asking, _from_the_gate: () })
}

/// Says whether the person had to be asked.
async fn obtain_consent(context: &Context<'_>, subject: String, description: &str) -> Result<bool> {
    let policy = &context.session.policy;
    let declined = || no_consent(Refusal::Declined, description);
    match policy.standing_answers.get(&subject) {
        Some(choice) if choice.allows() => return Ok(false),
        Some(_) => return Err(declined()),
        None if context.has_consent_for(&subject) => return Ok(false),
        None => {}
    }
    let question =
        policy.questions.post(QuestionKind::Consent, consent_question(description), context.shared.intent.clone());
    let _withdrawal = crate::action::on_drop(|| policy.questions.withdraw(question.id));
    let asked_at = Instant::now();
    let answer = await_answer(context, &question, asked_at + CONSENT_PATIENCE).await;
    context.extend_deadline(asked_at.elapsed());
    let choice = answer.map_err(|reason| no_consent(reason, description))?;
    context.note_consent(choice, &subject);
    policy.standing_answers.note(&subject, choice);
    if choice.allows() { Ok(true) } else { Err(declined()) }
}
