//! `aquarium serve`.

use std::{io::IsTerminal, net::SocketAddr, sync::Arc, time::Duration};

use aquarium_protocols::{Error, Result, limits::MAX_SESSIONS};
use axum::{Json, Router, extract::State, http::StatusCode, middleware::from_fn_with_state, routing::get};
use serde_json::{Value, json};

use super::{
    AGENT_TOKEN, Hosted, VIEWER_TOKEN,
    access::{self, Names},
    connections,
    keys::Key,
    web,
};
use crate::{
    base::settings::Settings,
    front::{Format, Front, Throwaway},
};

#[derive(clap::Args)]
pub struct Options {
    /// The address to listen on; port 0 takes any that is free
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = connections::address)]
    listen: SocketAddr,
    /// Also answer to this name, as behind a proxy; repeat for more
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The most sessions that it runs at once
    #[arg(long, default_value_t = 20, value_name = "COUNT", value_parser = clap::value_parser!(u16).range(1..=MAX_SESSIONS as i64))]
    pub max_sessions: u16,
    /// Stop a session that has had no call and no viewer for this long, as in 30m
    #[arg(long, value_name = "TIME", value_parser = duration)]
    idle_timeout: Option<Duration>,
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().map(Duration::from_secs).or_else(|_| humantime::parse_duration(text)).ok();
    time.filter(|time| (1..=366 * 86_400).contains(&time.as_secs()))
        .ok_or("give a second to a year, as in 90s, 30m or 2h")
}

async fn health(State(hosted): State<Hosted>) -> (StatusCode, Json<Value>) {
    let (sessions, silent) = hosted.health().await;
    let status = if silent == 0 { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (status, Json(json!({"ok": silent == 0, "sessions": sessions, "not_answering": silent})))
}

/// A server that cannot start sessions must not look healthy for having none.
async fn try_a_session(settings: &Settings) -> Result<()> {
    let trial = Throwaway::new("check", Settings { headless: true, trace: None, ..settings.clone() })?;
    let started = trial.call("start", json!({})).await.map(drop);
    trial.end().await;
    started
}

pub async fn run(options: Options, front: Arc<Front>, format: Format) -> Result<()> {
    // Its environment and memory hold the credentials, and apps run as the same user.
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    let (token, token_file) = Key::load(AGENT_TOKEN, "token")?;
    let (viewer_key, viewer_file) = Key::load(VIEWER_TOKEN, "viewer-token")?;
    if token.is_same_as(&viewer_key) {
        let message = "the viewer's token is the same as the agent's, which could then answer its own questions";
        return Err(Error::invalid(message, "Give AQUARIUM_VIEWER_TOKEN a value of its own."));
    }
    let asked_to_end = crate::base::runtime::asked_to_end()?;
    let (listener, address) = connections::listen(options.listen).await?;
    try_a_session(&front.settings).await?;

    let source = |file: &Option<std::path::PathBuf>, variable: &str| {
        file.as_ref().map_or(variable.into(), |it| it.display().to_string())
    };
    eprintln!("MCP:    http://{address}/mcp, with the token in {}", source(&token_file, "$AQUARIUM_TOKEN"));
    match std::io::stderr().is_terminal() {
        true => eprintln!("Viewer: {}", web::link(address, &viewer_key, None)),
        false => {
            eprintln!("Viewer: http://{address}/, with the token in {}", source(&viewer_file, "$AQUARIUM_VIEWER_TOKEN"))
        }
    }
    if let Some(error) = web::find_novnc().err() {
        eprintln!("warning: {}. {}", error.message, error.suggestion);
    }

    let hosted = Hosted::new(front, None)?;
    let names = Arc::new(Names { listening_on: address.ip(), allowed: options.allow_host });
    let routes = crate::mcp::http::routes(hosted.front.clone(), format)
        .route_layer(from_fn_with_state(token, access::check_key))
        .merge(web::routes(hosted.clone(), viewer_key))
        .layer(from_fn_with_state(names, access::check_names))
        // A probe comes by whatever name its cluster uses.
        .merge(Router::new().route("/healthz", get(health)).with_state(hosted.clone()));
    tokio::select! {
        never = connections::serve_http(listener, routes) => match never {},
        never = hosted.end_idle_ones(options.idle_timeout) => match never {},
        () = asked_to_end => {}
    }
    hosted.front.finish().await;
    Ok(())
}
