//! Leases: the connections by which a session knows that a front still lives.

use aquarium_protocols::wire::Request;
use tokio::net::UnixStream;

use super::{Front, Role, launch};

pub(super) struct Lease {
    pub session: String,
    stops_it: bool,
    connection: UnixStream,
}

impl Lease {
    /// The session never writes on it, so a read can only tell of its end.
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
        if let Ok(Some(connection)) =
            self.connect(session, &Request::Lease { front: self.id.clone(), stop_after: stops_it }).await
        {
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

    /// Stops one of its own sessions, whatever the ceiling.
    pub async fn let_go_of(&self, session: &str) {
        self.leases.lock().await.retain(|lease| lease.session != session);
    }

    /// Returns once the sessions that end with this front have ended.
    pub async fn finish(&self) {
        let ending = self.own_sessions().await;
        self.leases.lock().await.clear();
        for session in ending {
            launch::wait_until_gone(&self.runtime, &session).await;
        }
    }
}
