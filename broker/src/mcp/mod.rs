//! The MCP server.

mod elicit;
pub mod http;
mod input;

use std::{convert::Infallible, sync::Arc, time::Duration};

use aquarium_protocols::{
    Error, Result,
    answer::{Answer, compact_text, envelope},
    tools::{Effect, TOOLS, Tool, computer},
};
use base64::{Engine, engine::general_purpose::STANDARD};
use rmcp::{
    ErrorData, RoleServer, ServerHandler, ServiceExt,
    model::{
        self, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, ToolAnnotations,
    },
    service::RequestContext,
};
use serde_json::Value;

use crate::front::{Client, Format, Front, Order, Progress};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Clone)]
struct Server {
    front: Arc<Front>,
    format: Format,
    parked: Arc<elicit::Parked>,
    order: Arc<Order>,
}

pub async fn serve(front: Arc<Front>, format: Format) -> Result<()> {
    let (server, asked_to_end) = (Server::new(front.clone(), format), crate::base::runtime::asked_to_end()?);
    let (requests, reading) = input::bounded_stdin();
    let serving = async {
        let running = server.serve((requests, tokio::io::stdout())).await.map_err(|fault| {
            Error::invalid(format!("the MCP handshake failed: {fault}"), "Start `aquarium mcp` from an MCP client.")
        })?;
        running.waiting().await.map(drop).map_err(Error::internal)
    };
    tokio::task::spawn_local(reading);
    let outcome = tokio::select! {
        outcome = serving => outcome,
        () = asked_to_end => Ok(()),
    };
    front.finish().await;
    outcome
}

/// Defaults are left out to keep the list small. `destructiveHint` is not, since clients differ on its default.
fn declare(tool: &Tool) -> model::Tool {
    let mut hints = match tool.effect() {
        Effect::Looks => ToolAnnotations::new().read_only(true),
        effect => ToolAnnotations::new().destructive(effect == Effect::MayDestroy),
    };
    hints.idempotent_hint = tool.is_idempotent().then_some(true);
    hints.open_world_hint = (!tool.is_open_world()).then_some(false);
    model::Tool::new(tool.name, tool.description(), Arc::new(tool.schema().clone())).with_annotations(hints)
}

/// Tells a client that asked for it that a long call is still alive.
async fn report_progress(context: &RequestContext<RoleServer>) -> Infallible {
    let Some(token) = context.meta.get_progress_token() else { return std::future::pending().await };
    let began = tokio::time::Instant::now();
    let mut ticks = tokio::time::interval_at(began + PROGRESS_INTERVAL, PROGRESS_INTERVAL);
    loop {
        let seconds = (ticks.tick().await - began).as_secs_f64();
        let _ = context.peer.notify_progress(ProgressNotificationParam::new(token.clone(), seconds)).await;
    }
}

impl Server {
    fn new(front: Arc<Front>, format: Format) -> Self {
        Self { front, format, parked: Arc::default(), order: Arc::default() }
    }

    fn for_another_client(&self) -> Self {
        Self { order: Arc::default(), ..self.clone() }
    }

    fn present(&self, tool: &str, outcome: Result<Answer>) -> CallToolResult {
        let text = match self.format {
            Format::Text => compact_text(&outcome),
            Format::Json => envelope(Tool::named(tool).map_or(tool, |tool| tool.name), &outcome).to_string(),
        };
        let mut content = vec![ContentBlock::text(text)];
        let Ok(answer) = outcome else { return CallToolResult::error(content) };
        content.extend(answer.picture.map(|picture| ContentBlock::image(STANDARD.encode(picture.bytes), picture.mime)));
        CallToolResult::success(content)
    }

    async fn carry(&self, request: CallToolRequestParams, context: &RequestContext<RoleServer>) -> CallToolResponse {
        let mut progress = match self.parked.resume(&request) {
            Some(Ok((exchange, response))) => self.front.respond(exchange, response).await,
            Some(Err(error)) => Progress::Done(Err(error)),
            None if request.name == input::OVERLONG => Progress::Done(Err(Front::overlong())),
            None => {
                let args = request.arguments.map_or(Value::Null, Value::Object);
                let session = http::session_of(context);
                let client = Client {
                    session: session.as_deref(),
                    can_ask: elicit::is_offered(context),
                    order: Some(&self.order),
                };
                self.front.call(&request.name, args, client).await
            }
        };
        loop {
            progress = match progress {
                Progress::Done(outcome) => return CallToolResponse::Complete(self.present(&request.name, outcome)),
                Progress::Asking(question, exchange) if elicit::takes_a_round_trip(context) => {
                    return CallToolResponse::InputRequired(self.parked.park(context, question, exchange));
                }
                Progress::Asking(question, mut exchange) => {
                    let response = tokio::select! {
                        response = elicit::ask(context, &question) => response,
                        () = exchange.lapsed() => None,
                    };
                    self.front.respond(exchange, response.unwrap_or_default()).await
                }
            };
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("aquarium", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.txt"))
    }

    async fn list_tools(
        &self,
        _page: Option<PaginatedRequestParams>,
        _context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(
            TOOLS.iter().filter(|tool| tool.set.is_on(&self.front.settings.toolsets)).map(declare).collect(),
        ))
    }

    async fn call_tool(
        &self,
        mut request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let args = request.arguments.clone().map_or(Value::Null, Value::Object);
        if let Some((name, Value::Object(args))) =
            computer::by_action(&request.name, &args, &self.front.settings.toolsets)
        {
            (request.name, request.arguments) = (name.into(), Some(args));
        }
        if let Err(error) = Tool::named(&request.name)
            && request.name != input::OVERLONG
        {
            let message = format!("{}. {}", error.message, error.suggestion);
            return Err(ErrorData::invalid_params(message, Some(envelope(&request.name, &Err(error)))));
        }
        tokio::select! {
            response = self.carry(request, &context) => Ok(response),
            never = report_progress(&context) => match never {},
            () = context.ct.cancelled() => Err(ErrorData::internal_error("cancelled", None)),
        }
    }
}
