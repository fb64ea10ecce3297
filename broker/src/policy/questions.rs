//! Questions that wait for the person.

use std::{
    cell::{Cell, RefCell},
    future::pending,
};

use aquarium_protocols::{
    Refusal,
    feed::{Choice, Question, QuestionKind},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout_at},
};

use crate::{dispatch::Context, session::News};

/// Reaches the person through the front that made the call.
pub type Asker = mpsc::Sender<(Question, oneshot::Sender<Option<Choice>>)>;

pub struct Questions {
    open: RefCell<Vec<(Question, Option<Choice>)>>,
    last_id: Cell<u64>,
    news: News,
}

impl Questions {
    pub(super) fn new(news: News) -> Self {
        Self { open: RefCell::default(), last_id: Cell::new(0), news }
    }

    /// The one to show: consent first, since it lapses.
    pub fn current(&self) -> Option<Question> {
        let open = self.open.borrow();
        let unanswered = open.iter().filter(|(_, choice)| choice.is_none()).map(|(question, _)| question);
        unanswered.min_by_key(|question| question.kind != QuestionKind::Consent).cloned()
    }

    pub fn post(&self, kind: QuestionKind, text: String, intent: Option<String>) -> Question {
        self.last_id.update(|id| id + 1);
        let question = Question { id: self.last_id.get(), kind, text, intent };
        self.open.borrow_mut().push((question.clone(), None));
        self.news.announce();
        question
    }

    /// The agent's own question, if it is still open or its answer has not been fetched.
    pub fn earlier(&self) -> Option<Question> {
        self.open.borrow().iter().map(|(question, _)| question).find(|it| it.kind != QuestionKind::Consent).cloned()
    }

    pub fn withdraw(&self, id: u64) {
        self.open.borrow_mut().retain(|(question, _)| question.id != id);
        self.news.announce();
    }

    /// Returns the question's kind if the answer counted.
    pub(super) fn answer(&self, id: u64, choice: Choice) -> Option<QuestionKind> {
        let mut open = self.open.borrow_mut();
        let fits = |question: &Question| question.id == id && question.kind.choices().contains(&choice);
        let (question, answer) = open.iter_mut().find(|(question, answer)| answer.is_none() && fits(question))?;
        *answer = Some(choice);
        self.news.announce();
        Some(question.kind)
    }

    /// Handing control back says "done".
    pub(super) fn finish_handoffs(&self) {
        for (_, answer) in self.open.borrow_mut().iter_mut().filter(|(it, _)| it.kind == QuestionKind::Handoff) {
            answer.get_or_insert(Choice::Done);
        }
    }

    fn answer_to(&self, id: u64) -> Option<Choice> {
        self.open.borrow().iter().find(|(question, _)| question.id == id)?.1
    }
}

/// Waits for the answer in a viewer, or asks through the front if there is none.
pub async fn await_answer(context: &Context<'_>, question: &Question, deadline: Instant) -> Result<Choice, Refusal> {
    let session = context.session;
    let mut news = session.news.subscribe();
    let answered = async {
        loop {
            if let Some(choice) = session.policy.questions.answer_to(question.id) {
                return Ok(choice);
            }
            if !session.feed.is_watched() {
                return ask_front(context, question).await.ok_or(Refusal::NobodyToAsk);
            }
            if news.changed().await.is_err() {
                pending::<()>().await;
            }
        }
    };
    timeout_at(deadline, answered).await.unwrap_or(Err(Refusal::NoAnswer))
}

async fn ask_front(context: &Context<'_>, question: &Question) -> Option<Choice> {
    // Without a viewer the person has nowhere to do what a hand-off asks.
    if !context.caller.can_ask || question.kind == QuestionKind::Handoff {
        return None;
    }
    let (answer, answered) = oneshot::channel();
    context.asker.send((question.clone(), answer)).await.ok()?;
    answered.await.ok()?.filter(|choice| question.kind.choices().contains(choice))
}
