//! Taking connections, so that those which never show a credential cannot crowd out those that do.

use std::{
    collections::VecDeque,
    convert::Infallible,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use aquarium_protocols::{Code, Error, Result};
use axum::{Extension, Router};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use rustix::net::sockopt;
use tokio::{
    net::{TcpListener, TcpStream},
    task::AbortHandle,
};

/// How long a connection may take to say what it wants.
pub const TIMEOUT: Duration = Duration::from_secs(10);
const MAX_STRANGERS: usize = 128;
const MAX_HEAD_BYTES: usize = 64 << 10;
/// After this long without a sign of life, the kernel gives a connection up.
const DEAD_AFTER: Duration = Duration::from_secs(60);

/// Set once a connection has shown a credential.
#[derive(Clone, Default)]
pub struct Trust(Arc<AtomicBool>);

impl Trust {
    pub fn grant(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Takes `HOST:PORT`, `:PORT` for every address, or a port on loopback.
pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let whole = match text.split_once(':') {
        None => format!("127.0.0.1:{text}"),
        Some(("", port)) => format!("0.0.0.0:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        Some(_) => text.into(),
    };
    whole.parse().map_err(|_| "write it as in 127.0.0.1:8080")
}

pub async fn listen(address: SocketAddr) -> Result<(TcpListener, SocketAddr)> {
    let bound = TcpListener::bind(address).await.and_then(|listener| listener.local_addr().map(|it| (listener, it)));
    if bound.is_ok() && !address.ip().is_loopback() {
        eprintln!(
            "warning: {address} is open to the network, and nothing here is encrypted. Put a TLS proxy or an SSH tunnel in front."
        );
    }
    bound.map_err(|cause| {
        let cause = if cause.kind() == std::io::ErrorKind::AddrInUse {
            "that port is in use".into()
        } else {
            cause.to_string()
        };
        Error::new(
            Code::ActionFailed,
            format!("could not listen on {address}: {cause}"),
            "Give another port; 0 takes any that is free.",
        )
    })
}

fn tune(stream: &TcpStream) -> rustix::io::Result<()> {
    sockopt::set_tcp_nodelay(stream, true)?;
    sockopt::set_socket_keepalive(stream, true)?;
    sockopt::set_tcp_keepidle(stream, DEAD_AFTER / 3)?;
    sockopt::set_tcp_keepintvl(stream, DEAD_AFTER / 6)?;
    sockopt::set_tcp_user_timeout(stream, DEAD_AFTER.as_millis() as u32)
}

pub async fn accept<Work>(listener: TcpListener, serve: impl Fn(TcpStream, Trust) -> Work) -> Infallible
where
    Work: Future<Output: Send> + Send + 'static,
{
    let mut strangers: VecDeque<(Trust, AbortHandle)> = VecDeque::new();
    let mut retries = tokio::time::interval(Duration::from_millis(100));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely; nothing tells when one comes free.
            retries.tick().await;
            continue;
        };
        let _ = tune(&stream);
        let trust = Trust::default();
        strangers.retain(|(trust, task)| !trust.0.load(Ordering::Relaxed) && !task.is_finished());
        strangers.push_back((trust.clone(), tokio::spawn(serve(stream, trust)).abort_handle()));
        if strangers.len() > MAX_STRANGERS
            && let Some((_, oldest)) = strangers.pop_front()
        {
            oldest.abort();
        }
        // So that one which has already spoken is heard before it can be crowded out.
        tokio::task::yield_now().await;
    }
}

pub async fn serve_http(listener: TcpListener, routes: Router) -> Infallible {
    accept(listener, |stream, trust| {
        let service = TowerToHyperService::new(tower_layer::Layer::layer(&Extension(trust), routes.clone()));
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
        http.serve_connection(TokioIo::new(stream), service).with_upgrades()
    })
    .await
}
