//! The web viewer's pages, and the routes that they call with the person's key.

use std::{env, net::SocketAddr, path::PathBuf};

use aquarium_protocols::{Code, Error, Result, feed::Parts};
use axum::{
    Json, Router,
    extract::{Path, State, WebSocketUpgrade},
    http::{HeaderValue, StatusCode, header},
    middleware::{from_fn_with_state, map_response},
    response::{IntoResponse, Response},
    routing::get,
};

use super::{
    Hosted,
    access::{self, refusal},
    feed,
    keys::Key,
    websocket,
};

const THUMBNAIL_WIDTH: u32 = 480;
const NOVNC_DIRS: [&str; 3] = ["/usr/share/novnc", "/usr/share/webapps/novnc", "/usr/local/share/novnc"];
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
/// noVNC sets styles on its elements, and makes cursors of data URLs.
const POLICY: &str = "default-src 'self'; img-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

const ASSETS: [(&str, &str, &str); 12] = [
    ("/artifacts.js", JAVASCRIPT, include_str!("../../../assets/web/artifacts.js")),
    ("/", "text/html; charset=utf-8", include_str!("../../../assets/web/index.html")),
    ("/style.css", "text/css", include_str!("../../../assets/web/style.css")),
    ("/main.js", JAVASCRIPT, include_str!("../../../assets/web/main.js")),
    ("/common.js", JAVASCRIPT, include_str!("../../../assets/web/common.js")),
    ("/overview.js", JAVASCRIPT, include_str!("../../../assets/web/overview.js")),
    ("/dialogs.js", JAVASCRIPT, include_str!("../../../assets/web/dialogs.js")),
    ("/keyboard.js", JAVASCRIPT, include_str!("../../../assets/web/keyboard.js")),
    ("/link.js", JAVASCRIPT, include_str!("../../../assets/web/link.js")),
    ("/pointer.js", JAVASCRIPT, include_str!("../../../assets/web/pointer.js")),
    ("/prompts.js", JAVASCRIPT, include_str!("../../../assets/web/prompts.js")),
    ("/session.js", JAVASCRIPT, include_str!("../../../assets/web/session.js")),
];

/// The key is in the fragment, which a browser sends to nobody.
pub fn link(address: SocketAddr, key: &Key, session: Option<&str>) -> String {
    let mut fragment = form_urlencoded::Serializer::new(String::new());
    fragment.extend_pairs(key.reveal().map(|key| ("key", key))).extend_pairs(session.map(|name| ("session", name)));
    format!("http://{address}/#{}", fragment.finish())
}

pub fn find_novnc() -> Result<PathBuf> {
    let dirs =
        env::var_os("AQUARIUM_NOVNC").map_or_else(|| NOVNC_DIRS.map(PathBuf::from).into(), |dir| vec![dir.into()]);
    dirs.into_iter().find(|dir| dir.join("core/rfb.js").is_file()).ok_or_else(|| {
        let mut error = Error::missing("noVNC, which the web viewer draws with,", "novnc");
        error.suggestion.push_str(" Or set AQUARIUM_NOVNC to a copy of it.");
        error
    })
}

pub fn routes(hosted: Hosted, key: Key) -> Router {
    let api = Router::new()
        .route("/api/sessions", get(sessions))
        .route("/api/overview", get(overview))
        .route("/api/sessions/{name}/thumbnail", get(thumbnail))
        .route("/api/sessions/{name}/{channel}", get(channel))
        .merge(super::artifacts::api())
        .route_layer(from_fn_with_state(key, access::check_key))
        .merge(super::artifacts::canvases());
    let page = |routes: Router<Hosted>, (path, kind, text): (&str, &'static str, &'static str)| {
        routes.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
    };
    ASSETS
        .into_iter()
        .fold(api, page)
        .route("/novnc/{*path}", get(novnc))
        .layer(map_response(harden))
        .with_state(hosted)
}

async fn harden(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub(super) fn or_refusal(outcome: Result<impl IntoResponse>) -> Response {
    outcome.map(IntoResponse::into_response).unwrap_or_else(|error| match error.code {
        Code::Timeout => refusal(StatusCode::SERVICE_UNAVAILABLE, error),
        Code::PolicyDenied => refusal(StatusCode::FORBIDDEN, error),
        _ => refusal(StatusCode::NOT_FOUND, error),
    })
}

async fn novnc(Path(path): Path<String>) -> Response {
    let is_plain = |part: &str| !part.is_empty() && !part.starts_with('.');
    let absent = || Error::invalid("noVNC has no such script", "Install the package novnc again.");
    or_refusal(find_novnc().and_then(|dir| {
        if !path.ends_with(".js") || !path.split('/').all(is_plain) {
            return Err(absent());
        }
        Ok(([(header::CONTENT_TYPE, JAVASCRIPT)], std::fs::read(dir.join(&path)).map_err(|_| absent())?))
    }))
}

async fn sessions(State(hosted): State<Hosted>) -> impl IntoResponse {
    Json(hosted.list(false).await)
}

async fn overview(State(hosted): State<Hosted>, upgrade: WebSocketUpgrade) -> Response {
    websocket::accept_overview(upgrade, hosted)
}

fn known(hosted: &Hosted, name: String) -> Result<String> {
    hosted.names().into_iter().find(|known| *known == name).ok_or_else(super::feed::not_running)
}

async fn thumbnail(State(hosted): State<Hosted>, Path(name): Path<String>) -> Response {
    let glance = async { hosted.glance(&known(&hosted, name)?, Some(THUMBNAIL_WIDTH)).await };
    let picture = glance.await.and_then(|answer| answer.picture.ok_or_else(|| Error::internal("no picture came")));
    or_refusal(picture.map(|picture| ([(header::CONTENT_TYPE, picture.mime)], picture.bytes)))
}

async fn channel(
    State(hosted): State<Hosted>,
    Path((name, channel)): Path<(String, String)>,
    upgrade: WebSocketUpgrade,
) -> Response {
    let opened = async {
        let parts = match &*channel {
            "rfb" => Parts::Pixels,
            "control" => Parts::Status,
            _ => return Err(Error::invalid("there is no such channel", "Use rfb or control.")),
        };
        let feed = feed::open(&hosted.front.runtime.control_socket(&known(&hosted, name)?), parts).await?;
        Ok(websocket::accept(upgrade, feed, parts, hosted.front.settings.cap))
    };
    or_refusal(opened.await)
}
