//! What the person can do to a session: pause it, take it over, set its ceiling, answer and stop it.

use aquarium_protocols::{
    Error, Level, Refusal, Result,
    answer::Answer,
    error::json_name,
    feed::{Choice, Mode},
};
use serde_json::json;

use crate::tools::{Session, Windows};

pub fn has_control(session: &Session) -> bool {
    session.oversight.mode() == Mode::PersonInControl
}

pub fn set_mode(session: &Session, mode: Mode) {
    session.oversight.set_mode(mode);
    session.holds.release_all();
}

pub fn hand_back(session: &Session) {
    if has_control(session) {
        session.oversight.hand_back();
        session.holds.release_all();
    }
}

pub fn set_ceiling(session: &Session, level: Level) {
    session.oversight.set_ceiling(level);
    if level < Level::L4 {
        session.holds.release_all();
    }
}

pub fn answer(session: &Session, question: u64, choice: Choice) {
    if session.oversight.answer(question, choice) {
        session.holds.release_all();
    }
}

pub fn stop(session: &Session) {
    session.oversight.audit.note_person("stop", session.spec.name.clone());
    session.stop(Windows::AreToBeClosed);
}

/// `aquarium ceiling`. Anyone may tighten; an agent's shell has no terminal, so it cannot loosen.
pub fn restrain(session: &Session, ceiling: Option<Level>, paused: Option<bool>, at_terminal: bool) -> Result<Answer> {
    let oversight = &session.oversight;
    if !at_terminal && (paused == Some(false) || ceiling.is_some_and(|level| level > oversight.ceiling())) {
        return Err(Error::refused(
            Refusal::AboveCeiling,
            "only the person may raise the ceiling or end a pause, and this was not typed at a terminal",
            "Run it at a terminal, or use the viewer.",
        ));
    }
    if let Some(level) = ceiling {
        set_ceiling(session, level);
    }
    if let Some(paused) = paused {
        set_mode(session, if paused { Mode::Paused } else { Mode::Working });
    }
    let (name, ceiling, mode) = (&session.spec.name, oversight.ceiling(), oversight.mode());
    let text =
        format!("{name}: {ceiling} (the agent may {}), {}", ceiling.meaning(), json_name(mode).replace('_', " "));
    Ok(Answer::new(json!({"session": name, "ceiling": ceiling, "mode": mode}), text))
}
