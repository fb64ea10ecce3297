//! The processes behind the X server and its clients, and ending a server that no app uses.

use std::{collections::HashSet, fs, path::PathBuf};

use rustix::{
    io::retry_on_intr,
    process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid},
};
use x11rb::{
    connection::Connection,
    protocol::res::{ClientIdMask, ClientIdSpec, ConnectionExt as _},
    rust_connection::RustConnection,
};

/// The server itself, the window manager, and the companion.
const OWN_CLIENTS: usize = 3;

/// The process whose client has made a resource.
pub(super) fn process_of(connection: &RustConnection, resource: u32) -> Option<Pid> {
    let wanted = [ClientIdSpec { client: resource, mask: ClientIdMask::LOCAL_CLIENT_PID }];
    let reply = connection.res_query_client_ids(&wanted).ok()?.reply().ok()?;
    Pid::from_raw(i32::try_from(*reply.ids.first()?.value.first()?).ok()?)
}

fn open_files(process: Pid) -> Option<HashSet<PathBuf>> {
    let entries = fs::read_dir(format!("/proc/{}/fd", process.as_raw_nonzero())).ok()?;
    Some(entries.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok()).collect())
}

/// The server may accept an app right after it has counted none. So it is paused, and ended only if it has opened
/// nothing since. An app that comes later waits in the socket for the next server.
pub(super) fn end_server_if_unused(connection: &RustConnection) -> Option<()> {
    let server = process_of(connection, connection.setup().roots.first()?.root)?;
    let before = open_files(server)?;
    (connection.res_query_clients().ok()?.reply().ok()?.clients.len() <= OWN_CLIENTS).then_some(())?;
    kill_process(server, Signal::STOP).ok()?;
    let until_paused = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    let is_unused = retry_on_intr(|| waitid(WaitId::Pid(server), until_paused)).is_ok()
        && open_files(server).is_some_and(|now| now.is_subset(&before));
    kill_process(server, if is_unused { Signal::KILL } else { Signal::CONT }).ok().filter(|()| is_unused)
}
