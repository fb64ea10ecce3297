//! Questions that wait for the person.

use std::{
    cell::{Cell, RefCell},
    time::Duration,
};

use aquarium_engine::ports::ChangeSignal;
use aquarium_protocols::{
    Refusal,
    feed::{Choice, Question, QuestionKind},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout_at},
};

use super::CONSENT_TIMEOUT;

/// Reaches the person through the front that made the call.
pub type Asker = mpsc::Sender<Asked>;
/// A question, and where its answer goes.
pub type Asked = (Question, oneshot::Sender<Result<Choice, Refusal>>);

pub struct Questions {
    open: RefCell<Vec<(Question, Option<Choice>)>>,
    last_id: Cell<u64>,
    viewers: Cell<usize>,
    /// Until then someone may open a viewer: a page is being reloaded, or the list of sessions is open.
    expected_until: Cell<Instant>,
    changes: ChangeSignal,
}

impl Questions {
    pub(super) fn new(changes: ChangeSignal) -> Self {
        Self {
            open: RefCell::default(),
            last_id: Cell::new(0),
            viewers: Cell::new(0),
            expected_until: Cell::new(Instant::now()),
            changes,
        }
    }

    /// The one to show: consent first, since it lapses.
    pub fn current(&self) -> Option<Question> {
        let open = self.open.borrow();
        let unanswered = open.iter().filter(|(_, choice)| choice.is_none()).map(|(question, _)| question);
        unanswered.min_by_key(|question| question.kind != QuestionKind::Consent).cloned()
    }

    /// Gives it its id.
    pub fn post(&self, question: Question) -> Question {
        self.last_id.update(|id| id + 1);
        let question = Question { id: self.last_id.get(), ..question };
        self.open.borrow_mut().push((question.clone(), None));
        self.changes.announce();
        question
    }

    /// The agent's own question, if it is still open or its answer has not been fetched.
    pub fn earlier(&self) -> Option<Question> {
        self.open.borrow().iter().map(|(question, _)| question).find(|it| it.kind != QuestionKind::Consent).cloned()
    }

    pub fn withdraw(&self, id: u64) {
        self.open.borrow_mut().retain(|(question, _)| question.id != id);
        self.changes.announce();
    }

    /// Returns the question's kind if the answer counted.
    pub(super) fn answer(&self, id: u64, choice: Choice) -> Option<QuestionKind> {
        let mut open = self.open.borrow_mut();
        let fits = |question: &Question| question.id == id && question.kind.choices().contains(&choice);
        let (question, answer) = open.iter_mut().find(|(question, answer)| answer.is_none() && fits(question))?;
        *answer = Some(choice);
        self.changes.announce();
        Some(question.kind)
    }

    /// Handing control back says "done".
    pub(super) fn finish_handoffs(&self) {
        for (_, answer) in self.open.borrow_mut().iter_mut().filter(|(it, _)| it.kind == QuestionKind::Handoff) {
            answer.get_or_insert(Choice::Done);
        }
    }

    /// Whether a viewer is open to show questions in.
    pub fn is_watched(&self) -> bool {
        self.viewers.get() > 0
    }

    /// Keeps questions open for a viewer that may come within that time.
    pub fn expect_viewer(&self, within: Duration) {
        self.expected_until.update(|until| until.max(Instant::now() + within));
    }

    pub fn may_be_seen(&self) -> bool {
        self.is_watched() || Instant::now() < self.expected_until.get()
    }

    /// Counts a viewer until the result is dropped.
    pub fn add_viewer(&self) -> impl Sized {
        self.viewers.update(|count| count + 1);
        scopeguard::guard((), |()| self.viewers.update(|count| count - 1))
    }

    /// Asks for consent, and takes the question back however that ends.
    pub(super) async fn ask_consent(&self, question: Question, asker: Option<&Asker>) -> Result<Choice, Refusal> {
        let question = self.post(Question { kind: QuestionKind::Consent, ..question });
        scopeguard::defer! { self.withdraw(question.id) }
        self.await_answer(&question, asker, Instant::now() + CONSENT_TIMEOUT).await
    }

    /// Waits for the answer in a viewer, or asks through the front if there is none.
    pub async fn await_answer(
        &self,
        question: &Question,
        asker: Option<&Asker>,
        deadline: Instant,
    ) -> Result<Choice, Refusal> {
        let answered = async {
            if let Some(choice) = self.in_a_viewer(question, Self::is_watched).await {
                return Ok(choice);
            }
            let by_front =
                async { Some(ask_front(asker?, question).await).filter(|it| *it != Err(Refusal::NobodyToAsk)) };
            tokio::select! {
                Some(choice) = self.in_a_viewer(question, Self::may_be_seen) => Ok(choice),
                Some(answer) = by_front => answer,
                else => Err(Refusal::NobodyToAsk),
            }
        };
        timeout_at(deadline, answered).await.unwrap_or(Err(Refusal::NoAnswer))
    }

    /// `None` once it is no longer worth waiting.
    async fn in_a_viewer(&self, question: &Question, is_worth_waiting: fn(&Self) -> bool) -> Option<Choice> {
        let mut changes = self.changes.subscribe();
        loop {
            let answer =
                self.open.borrow().iter().find(|(open, _)| open.id == question.id).and_then(|(_, answer)| *answer);
            if answer.is_some() || !is_worth_waiting(self) {
                return answer;
            }
            match self.is_watched() {
                true => changes.changed().await.ok()?,
                false => drop(timeout_at(self.expected_until.get(), changes.changed()).await),
            }
        }
    }
}

pub async fn ask_front(asker: &Asker, question: &Question) -> Result<Choice, Refusal> {
    let (answer, answered) = oneshot::channel();
    // Without a viewer the person has nowhere to do what a hand-off asks.
    if question.kind == QuestionKind::Handoff || asker.send((question.clone(), answer)).await.is_err() {
        return Err(Refusal::NobodyToAsk);
    }
    let choice = answered.await.unwrap_or(Err(Refusal::NobodyToAsk))?;
    if question.kind.choices().contains(&choice) { Ok(choice) } else { Err(Refusal::NobodyToAsk) }
}
