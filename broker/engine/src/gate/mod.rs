//! The gate, for one call. Only it makes a [`Permit`], and no input is sent without one.

mod commits;
mod decision;
pub mod refusals;
mod standing_answers;

use std::cell::{Cell, RefCell};

use aquarium_protocols::{
    Level, Rect, Refusal, Result,
    feed::{Choice, Mode, Question, QuestionKind},
    text::quote_short,
    window::WindowInfo,
};
use async_trait::async_trait;
pub use commits::CommitWords;
pub use decision::{Decision, Limits, Need, decide};
pub use standing_answers::StandingAnswers;

use crate::time::Budget;

/// The gate's way to the person. A session has one, and so has a front that runs a tool on the host.
#[async_trait(?Send)]
pub trait Overseer {
    async fn limits(&self) -> Result<Limits>;
    async fn ask(&self, question: Question) -> Result<Choice, Refusal>;
    fn standing_answers(&self) -> &StandingAnswers;
    /// Shows the person what the agent is doing.
    fn announce(&self, text: &str);
    /// A text without the secrets in it.
    fn masked(&self, text: &str) -> String;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// What the caller asked for.
    Main,
    /// A step on the way, such as raising a window, scrolling or opening a menu.
    Preparation,
}

/// One piece of input, as the gate sees it.
pub struct Piece<'a> {
    /// Completes "The agent wants to …". It goes into the audit log, so it holds no typed text.
    pub description: String,
    /// What the person is asked instead, if they have to see more than the log may hold.
    pub in_full: Option<String>,
    pub need: Need,
    pub purpose: Purpose,
    pub window: Option<&'a WindowInfo>,
    /// What viewers outline while they ask. Without one, that is the window.
    pub area: Option<Rect>,
}

impl Piece<'_> {
    /// What an answer holds for. It goes by app, since a title changes as the app is used.
    fn subject(&self) -> String {
        format!("{} {}", self.in_full.as_ref().unwrap_or(&self.description), self.window.map_or("", |it| &it.app_id))
    }

    fn placed(&self, text: &str) -> String {
        self.window.map_or_else(|| text.into(), |window| format!("{text} in {}", quote_short(&window.title, 60)))
    }
}

/// Permission to send one piece of input, and no other.
pub struct Permit<T> {
    input: T,
    pub purpose: Purpose,
    need: Need,
    subject: String,
}

/// What the audit log says of a call.
#[derive(Clone, Default)]
pub struct Notes {
    pub target: Option<String>,
    pub consent: Option<Choice>,
}

pub struct Gate<'a> {
    overseer: &'a dyn Overseer,
    budget: &'a Budget,
    /// What the caller says that the call is for.
    intent: Option<&'a str>,
    /// The caller has said that the call cannot be undone, and the person has not agreed to it yet.
    is_declared_irreversible: Cell<bool>,
    /// What the person has allowed once, and has not been sent yet.
    allowed_once: RefCell<Vec<String>>,
    pub notes: RefCell<Notes>,
}

impl<'a> Gate<'a> {
    pub fn new(
        overseer: &'a dyn Overseer,
        budget: &'a Budget,
        intent: Option<&'a str>,
        reversible: Option<bool>,
    ) -> Self {
        let (is_declared_irreversible, (allowed_once, notes)) =
            (Cell::new(reversible == Some(false)), Default::default());
        Self { overseer, budget, intent, is_declared_irreversible, allowed_once, notes }
    }

    pub fn is_declared_irreversible(&self) -> bool {
        self.is_declared_irreversible.get()
    }

    pub fn note_target(&self, description: &str) {
        self.overseer.announce(self.intent.unwrap_or(description));
        self.notes.borrow_mut().target = Some(description.into());
    }

    /// Runs a step on the side, such as closing a menu, and leaves the audit log naming what the call was about.
    pub async fn keeping_target<T>(&self, step: impl Future<Output = T>) -> T {
        let Notes { target, consent } = self.notes.borrow().clone();
        let outcome = step.await;
        if consent.is_some() {
            self.notes.borrow_mut().consent = consent;
        }
        if let Some(target) = target {
            self.note_target(&target);
        }
        outcome
    }

    /// Refuses what no answer of the person's could allow. Says whether they would have to be asked.
    pub async fn check(&self, need: Need, what: &str) -> Result<bool> {
        if need.level == Level::L0 {
            return Ok(false);
        }
        let limits = self.overseer.limits().await?;
        match decide(need, limits) {
            Decision::Allow => Ok(false),
            Decision::Ask => Ok(true),
            Decision::Refuse(reason) => Err(refusals::by_limits(reason, what, need, limits)),
        }
    }

    /// `None` if the person had to be asked, and has agreed. That took time, so the caller looks again and then
    /// brings the piece back, which asks no second time.
    pub async fn judge<T>(&self, piece: &Piece<'_>, input: T) -> Result<Option<Permit<T>>> {
        let description = piece.placed(&piece.description);
        self.note_target(&description);
        piece.window.map_or(Ok(()), refusals::check_window)?;
        let is_declared = piece.purpose == Purpose::Main && self.is_declared_irreversible();
        let need = Need { commits: piece.need.commits || is_declared, ..piece.need };
        let subject = piece.subject();
        let in_full = piece.in_full.as_ref().map_or_else(|| description.clone(), |in_full| piece.placed(in_full));
        let must_ask = self.check(need, &format!("to {in_full}")).await?;
        tracing::debug!("gate: {description} needs {}", need.least_ceiling());
        if must_ask && !self.has_consent(&subject, &in_full)? {
            let question = format!("The agent wants to {in_full}. This may not be undoable.");
            self.ask(&subject, question, &in_full, piece.area.or(piece.window.map(|it| it.bounds))).await?;
            if is_declared {
                self.is_declared_irreversible.set(false);
            }
            return Ok(None);
        }
        if is_declared && must_ask {
            self.is_declared_irreversible.set(false);
        }
        Ok(Some(Permit { input, purpose: piece.purpose, need, subject }))
    }

    /// For a piece that means the same however long the person takes to answer.
    pub async fn permit<T: Clone>(&self, piece: &Piece<'_>, input: T) -> Result<Permit<T>> {
        loop {
            if let Some(permit) = self.judge(piece, input.clone()).await? {
                return Ok(permit);
            }
        }
    }

    /// For a look that a pause stops too.
    pub async fn check_is_not_paused(&self) -> Result<()> {
        let limits = self.overseer.limits().await?;
        match limits.mode {
            Mode::Paused => Err(refusals::by_limits(Refusal::Paused, "", Need::level(Level::L0), limits)),
            _ => Ok(()),
        }
    }

    /// For a look that only the person can allow, whatever the ceiling.
    pub async fn ask_to_look(&self, description: &str) -> Result<()> {
        self.note_target(description);
        if !self.has_consent(description, description)? {
            self.ask(description, format!("The agent wants to {description}."), description, None).await?;
        }
        Ok(())
    }

    /// Lets the answer that the person has just given cover a later piece, which the question has named.
    pub fn cover(&self, piece: &Piece<'_>) {
        self.allowed_once.borrow_mut().push(piece.subject());
    }

    /// Gives up a permit for its input, unless the person has paused the agent or lowered the ceiling meanwhile.
    pub async fn redeem<T>(&self, permit: Permit<T>) -> Result<T> {
        self.check(permit.need, "that").await?;
        self.allowed_once.borrow_mut().retain(|subject| *subject != permit.subject);
        Ok(permit.input)
    }

    fn has_consent(&self, subject: &str, description: &str) -> Result<bool> {
        match self.overseer.standing_answers().get(subject) {
            Some(choice) if choice.allows() => Ok(true),
            Some(_) => Err(refusals::no_consent(Refusal::Declined, description)),
            None => Ok(self.allowed_once.borrow().iter().any(|allowed| allowed == subject)),
        }
    }

    async fn ask(&self, subject: &str, text: String, description: &str, area: Option<Rect>) -> Result<()> {
        let (text, intent) = (self.overseer.masked(&text), self.intent.map(|it| self.overseer.masked(it)));
        let asking = self.overseer.ask(Question { id: 0, kind: QuestionKind::Consent, text, intent, area });
        let choice = self.budget.excluding(asking).await.map_err(|reason| refusals::no_consent(reason, description))?;
        self.notes.borrow_mut().consent = Some(choice);
        self.overseer.standing_answers().note(subject, choice);
        if !choice.allows() {
            return Err(refusals::no_consent(Refusal::Declined, description));
        }
        self.allowed_once.borrow_mut().push(subject.into());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[derive(Default)]
    struct Person {
        questions: RefCell<Vec<String>>,
        has_paused: Cell<bool>,
        standing_answers: StandingAnswers,
    }

    #[async_trait(?Send)]
    impl Overseer for Person {
        async fn limits(&self) -> Result<Limits> {
            let mode = if self.has_paused.get() { Mode::Paused } else { Mode::Working };
            Ok(Limits { ceiling: Level::L3, is_host_ceiling: false, mode, is_unwatched: false })
        }

        async fn ask(&self, question: Question) -> Result<Choice, Refusal> {
            self.questions.borrow_mut().push(question.text);
            Ok(Choice::AllowOnce)
        }

        fn standing_answers(&self) -> &StandingAnswers {
            &self.standing_answers
        }

        fn announce(&self, _: &str) {}

        fn masked(&self, text: &str) -> String {
            text.into()
        }
    }

    fn piece(description: &str, purpose: Purpose, commits: bool) -> Piece<'static> {
        let need = Need { commits, ..Need::level(Level::L2) };
        Piece { description: description.into(), in_full: None, need, purpose, window: None, area: None }
    }

    #[tokio::test]
    async fn one_consent_covers_one_piece_and_preparation_spends_none() {
        let (person, budget) = (Person::default(), Budget::by_default(Duration::from_secs(5)));
        let gate = Gate::new(&person, &budget, None, Some(false));
        for piece in [
            piece("scroll", Purpose::Preparation, false),
            piece("type", Purpose::Main, false),
            piece("type", Purpose::Main, false),
            piece("press Delete", Purpose::Main, true),
            piece("press Delete", Purpose::Main, true),
        ] {
            gate.redeem(gate.permit(&piece, ()).await.unwrap()).await.unwrap();
        }
        let asked = |what: &str| format!("The agent wants to {what}. This may not be undoable.");
        assert_eq!(*person.questions.borrow(), ["type", "press Delete", "press Delete"].map(asked));
    }

    #[tokio::test]
    async fn a_pause_voids_a_permit() {
        let (person, budget) = (Person::default(), Budget::by_default(Duration::from_secs(5)));
        let gate = Gate::new(&person, &budget, None, None);
        let permit = gate.permit(&piece("click", Purpose::Main, false), ()).await.unwrap();
        person.has_paused.set(true);
        assert_eq!(gate.redeem(permit).await.unwrap_err().details["reason"], "paused");
    }
}
