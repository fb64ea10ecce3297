//! Questions that wait for the person.

use std::cell::{Cell, RefCell};

use aquarium_protocols::{
    Refusal,
    feed::{Choice, Question, QuestionKind},
};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, timeout_at},
};

use crate::{
    dispatch::Context,
    session::{News, Session},
};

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
    let answered = async {
        match in_a_viewer(context.session, question).await {
            Some(choice) => Some(choice),
            None => ask_front(context, question).await,
        }
    };
    timeout_at(deadline, answered).await.map_err(|_| Refusal::NoAnswer)?.ok_or(Refusal::NobodyToAsk)
}

/// For a tool that a front runs itself.
pub async fn ask_for_front(session: &Session, Question { text, intent, .. }: Question) -> Result<Choice, Refusal> {
    let question = session.policy.questions.post(QuestionKind::Consent, text, intent);
    let _withdrawal = crate::action::on_drop(|| session.policy.questions.withdraw(question.id));
    let answered = timeout_at(Instant::now() + super::gate::CONSENT_PATIENCE, in_a_viewer(session, &question)).await;
    answered.map_err(|_| Refusal::NoAnswer)?.ok_or(Refusal::NobodyToAsk)
}

/// `None` once there is no viewer.
async fn in_a_viewer(session: &Session, question: &Question) -> Option<Choice> {
    let mut news = session.news.subscribe();
    loop {
        let answer = session.policy.questions.answer_to(question.id);
        if answer.is_some() || !session.feed.is_watched() {
            return answer;
        }
        news.changed().await.ok()?;
    }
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
