//! Putting a question to the person through their MCP client.
//!
//! Up to revision 2025-11-25 the server sends a request of its own. Later ones end the call with
//! the question, and the client calls again with the answer.

use std::{collections::HashMap, sync::Mutex};

use aquarium_protocols::{
    Error, Result,
    error::json_name,
    feed::{Choice, Question, QuestionKind},
    text::quote_short,
    wire::Response,
};
use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest,
        InputRequiredResult,
    },
    service::RequestContext,
};
use serde_json::json;

use crate::front::Exchange;

const FIELD: &str = "answer";
/// Earlier revisions know only `enumNames`.
const FIRST_WITH_TITLED_CHOICES: &str = "2025-11-25";
const MAX_PARKED: usize = 64;

/// Calls that wait for the client to come back with an answer.
#[derive(Default)]
pub struct Parked(Mutex<HashMap<String, (Question, Exchange)>>);

pub fn is_offered(context: &RequestContext<RoleServer>) -> bool {
    let offer = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    offer.is_some_and(|offer| offer.form.is_some() || offer.url.is_none())
}

pub fn takes_a_round_trip(context: &RequestContext<RoleServer>) -> bool {
    context.protocol_version().is_some_and(|version| !version.has_initialize())
}

fn form(context: &RequestContext<RoleServer>, question: &Question) -> Option<ElicitRequestParams> {
    let choices = question.kind.choices().iter();
    let mut field = json!({"type": "string", "title": "Your answer"});
    if context.protocol_version().is_some_and(|version| version.as_str() >= FIRST_WITH_TITLED_CHOICES) {
        field["oneOf"] = choices.map(|choice| json!({"const": json_name(choice), "title": choice.label()})).collect();
    } else {
        field["enum"] = choices.clone().map(json_name).collect();
        field["enumNames"] = choices.map(|choice| choice.label()).collect();
    }
    let schema = json!({"type": "object", "properties": {FIELD: field}, "required": [FIELD]});
    let intent = question.intent.as_ref().map(|intent| format!("\nThe agent says: {}", quote_short(intent, 200)));
    let message = format!("{}{}", question.text, intent.unwrap_or_default());
    Some(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: serde_json::from_value(schema).ok()?,
    })
}

/// Only a form that was accepted with an offered choice says yes.
fn response_in(result: &ElicitResult, question: &Question) -> Response {
    if result.action == ElicitationAction::Cancel {
        return Response { choice: None, is_dismissed: true };
    }
    let content = if result.action == ElicitationAction::Accept { result.content.as_ref() } else { None };
    let chosen = content.and_then(|content| serde_json::from_value(content.get(FIELD)?.clone()).ok());
    let no = if question.kind == QuestionKind::Confirm { Choice::No } else { Choice::Refuse };
    let choice = chosen.filter(|choice| question.kind.choices().contains(choice)).unwrap_or(no);
    Response { choice: Some(choice), is_dismissed: false }
}

pub async fn ask(context: &RequestContext<RoleServer>, question: &Question) -> Option<Response> {
    Some(response_in(&context.peer.create_elicitation(form(context, question)?).await.ok()?, question))
}

impl Parked {
    pub fn park(
        &self,
        context: &RequestContext<RoleServer>,
        question: Question,
        exchange: Exchange,
    ) -> InputRequiredResult {
        let key = crate::base::random::tag(16);
        let request = form(context, &question)
            .map(|form| (FIELD.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form))));
        if let Ok(mut parked) = self.0.lock() {
            if parked.len() >= MAX_PARKED {
                parked.clear();
            }
            parked.insert(key.clone(), (question, exchange));
        }
        InputRequiredResult::new(Some(request.into_iter().collect()), Some(key))
    }

    /// `None` if this is a first call.
    pub fn resume(&self, request: &CallToolRequestParams) -> Option<Result<(Exchange, Response)>> {
        let key = request.request_state.as_ref()?;
        let Some((question, exchange)) = self.0.lock().ok()?.remove(key) else {
            return Some(Err(Error::invalid("that question is no longer open", "Make the call afresh.")));
        };
        let response = request.input_responses.as_ref().and_then(|responses| responses.get(FIELD));
        let result = response.and_then(|response| serde_json::from_value(response.clone()).ok());
        Some(Ok((exchange, result.map(|result| response_in(&result, &question)).unwrap_or_default())))
    }
}
