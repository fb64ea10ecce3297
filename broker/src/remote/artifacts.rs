//! The agent's files in the web viewer: a list, downloads, and pages that cannot reach the viewer's key.

use aquarium_protocols::{Error, Result, tools::Toolset};
use axum::{
    Json, Router,
    body::Body,
    extract::{Path, State},
    http::header,
    response::{IntoResponse, Response},
    routing::get,
};
use serde_json::json;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tokio::io::AsyncReadExt;

use super::{Hosted, web::or_refusal};
use crate::tools::files::Root;

const MAX_LISTED: usize = 200;
const CANVAS: &str = "canvas";
/// With no origin of its own a page cannot read the viewer's storage, and it may load nothing from elsewhere.
const CANVAS_POLICY: &str = "sandbox allow-scripts; default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; \
    form-action 'none'; frame-ancestors 'none'";

/// Those that need the viewer's key.
pub fn api() -> Router<Hosted> {
    Router::new().route("/api/artifacts", get(list)).route("/api/artifacts/{*path}", get(download))
}

pub fn canvases() -> Router<Hosted> {
    Router::new().route("/canvas/{name}/{*rest}", get(canvas))
}

fn root(hosted: &Hosted) -> Result<Root> {
    let settings = &hosted.front.settings;
    if !Toolset::Files.is_on(&settings.toolsets) {
        return Err(Error::invalid("the toolset files is off", "Start the server with --tools files."));
    }
    Root::open(settings)
}

/// A page can read its own address, so what is in that opens that one canvas and nothing else.
fn ticket(hosted: &Hosted, name: &str) -> String {
    format!("{:.32x}", Sha256::new().chain_update(name).chain_update(hosted.salt).finalize())
}

async fn list(State(hosted): State<Hosted>) -> Response {
    let listing = tokio::task::spawn_blocking(move || {
        let (mut files, _) = root(&hosted)?.walk(false, |_| true);
        files.retain(|entry| entry.kind == "file");
        files.sort_by(|a, b| (&b.modified, &a.path).cmp(&(&a.modified, &b.path)));
        let pages =
            files.iter().filter_map(|it| it.path.strip_prefix(CANVAS)?.strip_prefix('/')?.strip_suffix("/index.html"));
        let canvases: Vec<_> = pages
            .filter(|name| !name.contains('/'))
            .map(|name| json!({"name": name, "ticket": ticket(&hosted, name)}))
            .collect();
        Ok(Json(json!({"canvases": canvases, "files": files[..files.len().min(MAX_LISTED)], "count": files.len()})))
    });
    or_refusal(listing.await.map_err(Error::internal).flatten())
}

fn stream(file: std::fs::File) -> Body {
    Body::from_stream(futures_util::stream::try_unfold(tokio::fs::File::from_std(file), async |mut file| {
        let mut chunk = Vec::with_capacity(64 << 10);
        file.read_buf(&mut chunk).await.map(|count| (count > 0).then_some((chunk, file)))
    }))
}

async fn download(State(hosted): State<Hosted>, Path(path): Path<String>) -> Response {
    let opened = root(&hosted).and_then(|root| root.open_file(&path));
    or_refusal(opened.map(|(file, _)| ([(header::CONTENT_TYPE, "application/octet-stream")], stream(file))))
}

async fn canvas(State(hosted): State<Hosted>, Path((name, rest)): Path<(String, String)>) -> Response {
    let serve = || {
        let (offered, path) = rest.split_once('/').unwrap_or((&rest, ""));
        if !bool::from(ticket(&hosted, &name).as_bytes().ct_eq(offered.as_bytes())) {
            return Err(Error::invalid(
                "that link is not, or no longer, valid",
                "Open the page from the viewer's list.",
            ));
        }
        let path = if path.is_empty() || path.ends_with('/') { format!("{path}index.html") } else { path.into() };
        let (file, _) = root(&hosted)?.narrowed_to(&format!("{CANVAS}/{name}"))?.open_file(&path)?;
        let kind = mime_guess::from_path(&path).first_or_octet_stream();
        let kind = if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() };
        // Its own modules and data count as another origin's.
        let headers = [(header::CONTENT_SECURITY_POLICY, CANVAS_POLICY), (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")];
        Ok((headers, [(header::CONTENT_TYPE, kind)], stream(file)).into_response())
    };
    or_refusal(serve())
}
