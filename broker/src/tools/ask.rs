//! The agent's questions to the person.

use aquarium_engine::time::Stage;
use aquarium_protocols::{
    Code, Error, Refusal, Result,
    error::json_name,
    feed::{Choice, Question, QuestionKind},
    tools::flow::{AskKind, AskUser, PersonsAnswer},
};

use super::{Context, Done};

pub async fn ask(context: &Context<'_>, args: &AskUser) -> Result<Done<PersonsAnswer>> {
    let session = context.session;
    let questions = &session.oversight.questions;
    let kind = if args.kind == Some(AskKind::Handoff) { QuestionKind::Handoff } else { QuestionKind::Confirm };
    let text = args.message.trim();
    context.gate.note_target(&format!("ask the person ({})", json_name(kind)));
    let question = match questions.earlier() {
        Some(earlier) if (earlier.kind, earlier.text.as_str()) == (kind, text) => earlier,
        earlier => {
            if let Some(earlier) = earlier {
                questions.withdraw(earlier.id);
            }
            if kind == QuestionKind::Handoff && questions.may_be_seen() {
                session.oversight.hand_off();
                session.holds.release_all();
            }
            questions.post(Question {
                id: 0,
                kind,
                text: text.into(),
                intent: context.common.intent.clone(),
                area: None,
            })
        }
    };
    let outcome = questions.await_answer(&question, context.asker, context.actor.budget().at(Stage::Deadline)).await;
    if outcome != Err(Refusal::NoAnswer) {
        questions.withdraw(question.id);
    }
    match outcome {
        Ok(choice) => {
            let answer = if choice == Choice::Refuse { "refused".into() } else { json_name(choice) };
            let text = format!("the person answered: {answer}");
            Ok(Done::new(PersonsAnswer { answer }, text))
        }
        Err(Refusal::NoAnswer) => Err(Error::new(
            Code::Timeout,
            "the person has not answered yet",
            "Call again with the same message to go on waiting.",
        )),
        Err(reason) => Err(Error::refused(
            reason,
            "there is no viewer to ask the person in",
            "Ask them in your own conversation, or have them run `aquarium view`.",
        )),
    }
}
