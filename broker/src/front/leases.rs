//! Leases: the connections by which a session knows that a front still lives.

use aquarium_protocols::wire::Request;
use futures_util::future::join_all;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
    time::timeout,
};

use super::{Front, Role, launch};

pub(super) struct Lease {
    pub session: String,
    stops_it: bool,
    connection: UnixStream,
}

impl Lease {
    /// While it is held the session writes nothing on it, so a read can only tell of its end.
    fn is_live(&self) -> bool {
        self.connection.try_read(&mut [0]).is_err()
    }
}

impl Front {
    pub(super) async fn hold_lease(&self, session: &str, started_it: bool) {
        let keep = match self.role {
            Role::Cli => return,
            Role::Server { keep } | Role::Library { keep } => keep,
            Role::Throwaway | Role::Http { .. } => false,
        };
        let mut leases = self.leases.lock().await;
        leases.retain(Lease::is_live);
        if !started_it && leases.iter().any(|lease| lease.session == session) {
            return;
        }
        let stops_it = started_it && !keep;
        // An MCP client may go at any moment, and with no word. A program ends its session when it means to.
        let spares_unsaved_work = matches!(self.role, Role::Server { .. } | Role::Http { .. });
        let (front, ceiling) = (self.id.clone(), self.settings.cap);
        let lease = Request::Lease { front, ceiling, stop_after: stops_it, spares_unsaved_work };
        if let Ok(Some(connection)) = self.connect(session, &lease).await {
            leases.push(Lease { session: session.into(), stops_it, connection });
        }
    }

    /// Those that it started, and that end with it.
    pub async fn own_sessions(&self) -> Vec<String> {
        self.leases.lock().await.iter().filter(|it| it.stops_it && it.is_live()).map(|it| it.session.clone()).collect()
    }

    /// All runs of the CLI count as one front, which may have driven any.
    pub(super) async fn driven_sessions(&self) -> Vec<String> {
        match self.role {
            Role::Cli => self.runtime.running_sessions(),
            _ => self.leases.lock().await.iter().filter(|it| it.is_live()).map(|it| it.session.clone()).collect(),
        }
    }

    /// Stops one of its own sessions, whatever the ceiling, unless an app objects.
    pub async fn let_go_of(&self, session: &str) {
        self.leases.lock().await.retain(|lease| lease.session != session);
    }

    /// Returns once each session that ends with this front has ended, or has said that it stays.
    pub async fn finish(&self) {
        let end = async |Lease { session, stops_it, mut connection }| {
            let _ = connection.shutdown().await;
            if !stops_it {
                return;
            }
            match timeout(launch::TIMEOUT, connection.read_u8()).await {
                Ok(Ok(_)) => eprintln!("aquarium: the session {session} stays, since an app may have unsaved work"),
                _ => launch::wait_until_gone(&self.runtime, &session).await,
            }
        };
        let leases = std::mem::take(&mut *self.leases.lock().await);
        join_all(leases.into_iter().filter(Lease::is_live).map(end)).await;
    }
}
