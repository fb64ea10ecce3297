//! Who may make a request: by its `Host`, its `Origin` and its credential.

use std::{net::IpAddr, sync::Arc};

use aquarium_protocols::{Code, Error, answer::envelope};
use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use super::{connections::Trust, keys::Key};

/// A browser's WebSocket can send no header of its own, so the key goes as a subprotocol.
const KEY_PROTOCOL: &str = "aquarium-key.";

pub struct Names {
    pub listening_on: IpAddr,
    /// From `--allow-host`.
    pub allowed: Vec<String>,
}

pub fn refusal(status: StatusCode, error: Error) -> Response {
    (status, axum::Json(envelope("serve", &Err(error)))).into_response()
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

impl Names {
    fn is_allowed(&self, authority: &Authority) -> bool {
        self.allowed
            .iter()
            .any(|name| [authority.host(), authority.as_str()].iter().any(|it| it.eq_ignore_ascii_case(name)))
    }

    /// Only a name can be made to lead here by someone else's DNS, so a server on every address takes any address.
    fn is_own(&self, host: &Authority) -> bool {
        let is_own_address =
            |ip: IpAddr| ip.is_loopback() || ip == self.listening_on || self.listening_on.is_unspecified();
        host.host().eq_ignore_ascii_case("localhost")
            || host.host().trim_matches(['[', ']']).parse().is_ok_and(is_own_address)
            || self.is_allowed(host)
    }

    /// The header that is foreign, if one is.
    fn foreign(&self, host: Option<&str>, origin: Option<&str>) -> Option<&'static str> {
        let host = host.filter(|host| !host.contains('@')).and_then(|host| host.parse::<Authority>().ok());
        let Some(host) = host.filter(|host| self.is_own(host)) else { return Some("Host") };
        let origin = origin?.parse::<Uri>().ok().filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let is_own =
            origin.as_ref().and_then(Uri::authority).is_some_and(|origin| *origin == host || self.is_allowed(origin));
        (!is_own).then_some("Origin")
    }
}

pub async fn check_names(State(names): State<Arc<Names>>, request: Request, next: Next) -> Response {
    let headers = request.headers();
    // A canvas has no origin, and its address is what lets it read its own files.
    let origin = text(headers, header::ORIGIN)
        .filter(|origin| *origin != "null" || !request.uri().path().starts_with("/canvas/"));
    match names.foreign(text(headers, header::HOST), origin) {
        None => next.run(request).await,
        Some(which) => {
            let hint = "To reach the server by another name, start it with --allow-host NAME.";
            refusal(
                StatusCode::FORBIDDEN,
                Error::new(Code::PolicyDenied, format!("the {which} is not this server's"), hint),
            )
        }
    }
}

fn offered_key(headers: &HeaderMap) -> Option<Vec<u8>> {
    let bearer = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    if let Some((_, key)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        return Some(key.trim().into());
    }
    let mut protocols = text(headers, header::SEC_WEBSOCKET_PROTOCOL)?.split(',');
    URL_SAFE_NO_PAD.decode(protocols.find_map(|protocol| protocol.trim().strip_prefix(KEY_PROTOCOL))?).ok()
}

pub async fn check_key(State(key): State<Key>, request: Request, next: Next) -> Response {
    if offered_key(request.headers()).is_some_and(|offered| key.is(&offered)) {
        if let Some(trust) = request.extensions().get::<Trust>() {
            trust.grant();
        }
        return next.run(request).await;
    }
    let error =
        Error::new(Code::PolicyDenied, "the token is missing or wrong", "Send it as `Authorization: Bearer TOKEN`.");
    let mut response = refusal(StatusCode::UNAUTHORIZED, error);
    response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_names_pass() {
        let names = |ip: &str| Names { listening_on: ip.parse().unwrap(), allowed: vec!["desk.example".into()] };
        for (listening_on, host, origin, foreign) in [
            ("127.0.0.1", "LocalHost:80", Some("http://localhost:80"), None),
            ("127.0.0.1", "[::1]:9", None, None),
            ("127.0.0.1", "127.0.0.1:80", Some("https://desk.example"), None),
            ("0.0.0.0", "192.0.2.7:80", Some("http://192.0.2.7:80"), None),
            ("127.0.0.1", "192.0.2.7:80", None, Some("Host")),
            ("0.0.0.0", "localhost.evil.example", None, Some("Host")),
            ("0.0.0.0", "evil.example@localhost", None, Some("Host")),
            ("0.0.0.0", "192.0.2.7:80", Some("http://192.0.2.8:80"), Some("Origin")),
            ("127.0.0.1", "localhost:80", Some("http://localhost:81"), Some("Origin")),
            ("127.0.0.1", "localhost:80", Some("null"), Some("Origin")),
        ] {
            assert_eq!(names(listening_on).foreign(Some(host), origin), foreign, "{host} {origin:?}");
        }
    }
}
