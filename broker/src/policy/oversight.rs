//! What the person has set for one session.

use std::cell::{Cell, RefCell};

use aquarium_engine::{gate::StandingAnswers, ports::ChangeSignal};
use aquarium_protocols::{
    Level, Refusal,
    error::json_name,
    feed::{Choice, Mode, Question, QuestionKind},
    wire::Caller,
};

use super::{
    allowed_apps::AllowedApps,
    audit,
    questions::{Asker, Questions},
    restraints::Restraints,
};
use crate::{base::secrets, session::Spec};

pub struct Oversight {
    pub questions: Questions,
    pub audit: audit::Log,
    pub allowed_apps: AllowedApps,
    pub restraints: Restraints,
    pub standing_answers: StandingAnswers,
    /// What viewers show that the agent is doing.
    pub intent: RefCell<String>,
    /// The number and the name of the viewer that has control. Without one, any viewer has.
    pub controller: RefCell<Option<(u64, String)>>,
    /// The `--ceiling` of each server that is connected.
    servers: RefCell<Vec<Level>>,
    starting_ceiling: Level,
    ceiling: Cell<Level>,
    person_in_control: Cell<bool>,
    changes: ChangeSignal,
}

impl Oversight {
    pub fn new(spec: &Spec, changes: ChangeSignal) -> Self {
        Self {
            questions: Questions::new(changes.clone()),
            audit: audit::Log::new(&spec.name),
            allowed_apps: AllowedApps::new(&spec.settings.guards.allow_app),
            restraints: Restraints::new(&spec.runtime, &spec.starter, Some(&spec.name)),
            standing_answers: StandingAnswers::default(),
            intent: RefCell::default(),
            controller: RefCell::default(),
            servers: RefCell::default(),
            starting_ceiling: spec.settings.ceiling,
            ceiling: Cell::new(spec.settings.ceiling),
            person_in_control: Cell::new(false),
            changes,
        }
    }

    pub fn mode(&self) -> Mode {
        match (self.person_in_control.get(), self.restraints.in_force().paused) {
            (true, _) => Mode::PersonInControl,
            (false, true) => Mode::Paused,
            (false, false) => Mode::Working,
        }
    }

    pub fn ceiling(&self) -> Level {
        self.restraints.in_force().ceiling.map_or(self.ceiling.get(), |lowered| lowered.min(self.ceiling.get()))
    }

    pub fn ceiling_for(&self, caller: &Caller) -> Level {
        self.ceiling().min(caller.ceiling.unwrap_or(Level::L4))
    }

    /// Counts a server until the result is dropped.
    pub fn add_server(&self, ceiling: Option<Level>) -> impl Sized {
        let level = ceiling.unwrap_or(Level::L4);
        self.servers.borrow_mut().push(level);
        self.changes.announce();
        scopeguard::guard((), move |()| {
            self.servers.borrow_mut().extract_if(.., |it| *it == level).next();
            self.changes.announce();
        })
    }

    /// The most that any of them lets its agent do, whatever the session's ceiling.
    pub fn servers_stop_at(&self) -> Option<Level> {
        self.servers.borrow().iter().copied().max().filter(|level| *level < Level::L4)
    }

    /// Has the viewers say what is going on.
    pub fn show(&self, text: &str) {
        let text = secrets::masked(text);
        if self.intent.replace(text.clone()) != text {
            self.changes.announce();
        }
    }

    pub async fn ask_consent(&self, question: Question, asker: Option<&Asker>) -> Result<Choice, Refusal> {
        let lapsed = format!("Nobody answered, so this was refused: {}", question.text);
        let answer = self.questions.ask_consent(question, asker).await;
        if answer == Err(Refusal::NoAnswer) {
            self.show(&lapsed);
        }
        answer
    }

    pub fn set_mode(&self, mode: Mode) {
        self.set_in_control(mode == Mode::PersonInControl);
        if mode != Mode::PersonInControl {
            self.restraints.change(|restraint| restraint.paused = mode == Mode::Paused);
        }
        if mode == Mode::Working {
            self.questions.finish_handoffs();
        }
        self.audit.note_person("mode", json_name(mode));
        self.changes.announce();
    }

    fn set_in_control(&self, is_in_control: bool) {
        self.person_in_control.set(is_in_control);
        self.controller.take();
    }

    /// A pause from before the person took over still holds.
    pub fn hand_back(&self) {
        self.set_in_control(false);
        self.questions.finish_handoffs();
        self.audit.note_person("mode", json_name(self.mode()));
        self.changes.announce();
    }

    /// The agent has asked the person to take over. Unlike the person's own choice, this lifts no pause.
    pub fn hand_off(&self) {
        self.person_in_control.set(true);
        self.changes.announce();
    }

    /// Says whether the answer has ended a hand-off.
    pub fn answer(&self, question: u64, choice: Choice) -> bool {
        let ends_hand_off = self.questions.answer(question, choice) == Some(QuestionKind::Handoff);
        if ends_hand_off {
            self.set_in_control(false);
        }
        ends_hand_off
    }

    pub fn set_ceiling(&self, level: Level) {
        let is_lowered = level < self.starting_ceiling.max(self.ceiling());
        self.ceiling.set(level);
        self.restraints.change(|restraint| restraint.ceiling = is_lowered.then_some(level));
        self.audit.note_person("ceiling", level.to_string());
        self.changes.announce();
    }
}
