//! A front's lease, and what becomes of the session when the front goes.

use aquarium_engine::close_unopposed;
use aquarium_protocols::Level;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::UnixStream,
};

use super::looking::looking;
use crate::tools::{Session, Windows};

pub(super) struct Lease {
    pub front: String,
    pub ceiling: Option<Level>,
    pub stop_after: bool,
    pub spares_unsaved_work: bool,
}

impl Lease {
    pub async fn serve(self, session: &Session, mut connection: UnixStream) {
        let counted = session.oversight.add_server(self.ceiling);
        session.kept.take();
        let _ = connection.read(&mut [0]).await;
        drop(counted);
        session.holds.release_those_of(&self.front);
        if !self.stop_after || session.stop_requested.initialized() {
            return;
        }
        if !self.spares_unsaved_work {
            return session.stop(Windows::AreToBeClosed);
        }
        let left = looking(session, async |look| close_unopposed(look, |_| true).await).await;
        let Some(objection) = left.objection() else {
            return session.stop(Windows::AreDealtWith);
        };
        let name = &session.spec.name;
        let why = format!(
            "its client has gone, but {objection} and may have unsaved work. Save it in \
             `aquarium view --session {name}`, then run `aquarium stop --session {name}`."
        );
        session.oversight.audit.note_kept(&self.front, objection);
        session.oversight.show("The agent has gone. This session stays, since an app may have unsaved work.");
        session.kept.replace(Some(why));
        // The front may be waiting for the session's end.
        let _ = connection.write_u8(1).await;
    }
}
