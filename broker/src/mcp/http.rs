//! MCP's streamable HTTP. Whoever mounts it checks the token, the `Host` and the `Origin`.

use std::{sync::Arc, time::Duration};

use aquarium_protocols::limits::MAX_REQUEST_BYTES;
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::{StatusCode, header, request::Parts},
    middleware::{Next, from_fn},
    response::{IntoResponse, Response},
};
use rmcp::{
    RoleServer,
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};

use super::Server;
use crate::front::{Format, Front};

const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub fn routes(front: Arc<Front>, format: Format) -> Router {
    let server = Server::new(front, format);
    let config =
        StreamableHttpServerConfig::default().disable_allowed_hosts().with_max_request_body_bytes(MAX_REQUEST_BYTES);
    let service = StreamableHttpService::new(
        move || Ok(server.for_another_client()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    Router::new().route_service("/mcp", service).layer(from_fn(take_whole_body))
}

/// rmcp would wait for ever for a body that never comes.
async fn take_whole_body(request: Request, next: Next) -> Response {
    let too_large = || (StatusCode::PAYLOAD_TOO_LARGE, Front::overlong().to_string()).into_response();
    let (head, body) = request.into_parts();
    let declared =
        head.headers.get(header::CONTENT_LENGTH).and_then(|length| length.to_str().ok()?.parse::<u64>().ok());
    if declared.is_some_and(|length| length > MAX_REQUEST_BYTES as u64) {
        return too_large();
    }
    match tokio::time::timeout(BODY_TIMEOUT, to_bytes(body, MAX_REQUEST_BYTES)).await {
        Ok(Ok(bytes)) => next.run(Request::from_parts(head, Body::from(bytes))).await,
        Ok(Err(_)) => too_large(),
        Err(_) => StatusCode::REQUEST_TIMEOUT.into_response(),
    }
}

/// `/mcp?session=NAME` gives a client a default session of its own.
pub(super) fn session_of(context: &RequestContext<RoleServer>) -> Option<String> {
    let query = context.extensions.get::<Parts>()?.uri.query()?;
    form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == "session").map(|(_, value)| value.into())
}
