//! The agent's questions to the person.

use std::time::Duration;

use aquarium_protocols::{
    Code, Error, Refusal, Result,
    answer::Answer,
    error::json_name,
    feed::{Choice, QuestionKind},
    limits::MAX_TIMEOUT_MS,
    tools::flow::{AskKind, AskUser},
};
use serde_json::json;
use tokio::time::Instant;

use crate::{
    dispatch::Context,
    policy::{self, questions::await_answer},
};

pub async fn ask(context: &Context<'_>, args: &AskUser) -> Result<Answer> {
    let session = context.session;
    let questions = &session.policy.questions;
    let kind = if args.kind == Some(AskKind::Handoff) { QuestionKind::Handoff } else { QuestionKind::Confirm };
    let text = args.message.trim();
    context.note_target(&format!("ask the person ({})", json_name(kind)));
    let question = match questions.earlier() {
        Some(earlier) if (earlier.kind, earlier.text.as_str()) == (kind, text) => earlier,
        earlier => {
            earlier.iter().for_each(|earlier| questions.withdraw(earlier.id));
            if kind == QuestionKind::Handoff && session.feed.is_watched() {
                policy::hand_off(session);
            }
            questions.post(kind, text.into(), None)
        }
    };
    let patience = Duration::from_millis(context.shared.timeout_ms.unwrap_or(MAX_TIMEOUT_MS));
    let outcome = await_answer(context, &question, Instant::now() + patience).await;
    if outcome != Err(Refusal::NoAnswer) {
        questions.withdraw(question.id);
    }
    match outcome {
        Ok(choice) => {
            let answer = if choice == Choice::Refuse { "refused".into() } else { json_name(choice) };
            Ok(Answer::new(json!({"answer": answer}), format!("the person answered: {answer}")))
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
