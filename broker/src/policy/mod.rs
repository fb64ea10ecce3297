//! The person's say over the agent: ceiling, pause, take-over, consent and the audit log.

pub mod allowed_apps;
pub mod audit;
mod commits;
pub mod gate;
pub mod host_gate;
pub mod questions;
pub mod restraints;
mod standing_answers;

use std::cell::Cell;

use aquarium_protocols::{
    Error, Level, Refusal, Result,
    answer::Answer,
    error::json_name,
    feed::{Choice, Mode, QuestionKind},
    wire::Caller,
};
use serde_json::json;
pub use standing_answers::StandingAnswers;

use crate::session::{News, Session, Spec};

pub struct Policy {
    pub questions: questions::Questions,
    pub audit: audit::Log,
    pub allowed_apps: allowed_apps::AllowedApps,
    commit_words: commits::CommitWords,
    restraints: restraints::Restraints,
    starting_ceiling: Level,
    ceiling: Cell<Level>,
    person_in_control: Cell<bool>,
    standing_answers: StandingAnswers,
}

impl Policy {
    pub fn new(spec: &Spec, news: News) -> Self {
        Self {
            questions: questions::Questions::new(news),
            audit: audit::Log::new(&spec.name),
            allowed_apps: allowed_apps::AllowedApps::new(&spec.settings.guards.allow_app),
            commit_words: commits::CommitWords::new(&spec.settings.commit_words),
            restraints: restraints::Restraints::new(&spec.runtime, &spec.starter, Some(&spec.name)),
            starting_ceiling: spec.settings.ceiling,
            ceiling: Cell::new(spec.settings.ceiling),
            person_in_control: Cell::new(false),
            standing_answers: StandingAnswers::default(),
        }
    }

    pub fn mode(&self) -> Mode {
        match (self.person_in_control.get(), self.restraints.in_force().paused) {
            (true, _) => Mode::PersonInControl,
            (false, true) => Mode::Paused,
            (false, false) => Mode::Working,
        }
    }

    pub fn shown_ceiling(&self) -> Level {
        self.restraints.in_force().ceiling.map_or(self.ceiling.get(), |lowered| lowered.min(self.ceiling.get()))
    }

    pub fn ceiling_for(&self, caller: &Caller) -> Level {
        caller.ceiling.map_or(self.shown_ceiling(), |cap| cap.min(self.shown_ceiling()))
    }
}

pub fn set_mode(session: &Session, mode: Mode) {
    let policy = &session.policy;
    policy.person_in_control.set(mode == Mode::PersonInControl);
    if mode != Mode::PersonInControl {
        policy.restraints.change(|restraint| restraint.paused = mode == Mode::Paused);
    }
    if mode == Mode::Working {
        policy.questions.finish_handoffs();
    }
    session.holds.release_all(session);
    policy.audit.note_person("mode", json_name(mode));
    session.news.announce();
}

/// The agent has asked the person to take over. Unlike the person's own choice, this lifts no pause.
pub fn hand_off(session: &Session) {
    session.policy.person_in_control.set(true);
    session.holds.release_all(session);
    session.news.announce();
}

pub fn answer(session: &Session, question: u64, choice: Choice) {
    if session.policy.questions.answer(question, choice) == Some(QuestionKind::Handoff) {
        session.policy.person_in_control.set(false);
        session.holds.release_all(session);
    }
}

pub fn set_ceiling(session: &Session, level: Level) {
    let policy = &session.policy;
    let is_lowered = level < policy.starting_ceiling.max(policy.shown_ceiling());
    policy.ceiling.set(level);
    policy.restraints.change(|restraint| restraint.ceiling = is_lowered.then_some(level));
    if level < Level::L4 {
        session.holds.release_all(session);
    }
    policy.audit.note_person("ceiling", level.to_string());
    session.news.announce();
}

pub fn stop(session: &Session) {
    session.policy.audit.note_person("stop", session.spec.name.clone());
    session.stop_requested.notify_one();
}

/// `aquarium ceiling`. Anyone may tighten; an agent's shell has no terminal, so it cannot loosen.
pub fn restrain(session: &Session, ceiling: Option<Level>, paused: Option<bool>, at_terminal: bool) -> Result<Answer> {
    let policy = &session.policy;
    if !at_terminal && (paused == Some(false) || ceiling.is_some_and(|level| level > policy.shown_ceiling())) {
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
    let (name, ceiling, mode) = (&session.spec.name, policy.shown_ceiling(), policy.mode());
    let text =
        format!("{name}: {ceiling} (the agent may {}), {}", ceiling.meaning(), json_name(mode).replace('_', " "));
    Ok(Answer::new(json!({"session": name, "ceiling": ceiling, "mode": mode}), text))
}
