//! The keeper: the daemon's parent, which clears up after it however it ends.
//!
//! It holds the lock on the session's name, so the name is free exactly when nothing is left.

use std::{
    fs,
    os::fd::BorrowedFd,
    process::{ExitCode, Stdio},
};

use aquarium_protocols::{Error, Result};
use rustix::{
    io::{FdFlags, fcntl_getfd},
    process::{Pid, WaitOptions, getpid, set_child_subreaper, setsid, wait},
};

use super::{close_report, report_start};
use crate::{
    base::{own_program, paths, processes, runtime::DAEMON},
    session::Spec,
};

pub fn run(spec_json: &str) -> ExitCode {
    match keep(spec_json) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report_start(Err(error));
            ExitCode::FAILURE
        }
    }
}

/// Whoever started the session may be waiting for a pipe of theirs to close.
fn close_inherited_files() {
    let open: Vec<_> =
        fs::read_dir("/proc/self/fd").into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    // The listing's own descriptor is gone again by now.
    for path in open.iter().filter(|path| path.is_symlink()) {
        if let Some(descriptor @ 3..) = path.file_name().and_then(|name| name.to_str()?.parse().ok()) {
            // SAFETY: it is open. What this process has opened itself closes on `exec`, so nothing here owns the others.
            unsafe {
                if fcntl_getfd(BorrowedFd::borrow_raw(descriptor)).is_ok_and(|it| !it.contains(FdFlags::CLOEXEC)) {
                    rustix::io::close(descriptor);
                }
            }
        }
    }
}

fn keep(spec_json: &str) -> Result<()> {
    let spec: Spec = serde_json::from_str(spec_json).map_err(Error::internal)?;
    close_inherited_files();
    let _ = setsid();
    let _ = std::env::set_current_dir("/");
    set_child_subreaper(Some(getpid())).map_err(Error::internal)?;
    let lock = paths::open_lock(&spec.runtime.side_file(&spec.name, "lock"))?;
    lock.lock().map_err(Error::internal)?;
    spec.remove_dir();
    spec.make_dir()?;

    // The daemon shares the lock, in case it is the keeper that is killed.
    let shared_lock = Stdio::from(lock.try_clone().map_err(Error::internal)?);
    let daemon = own_program::command(DAEMON).arg(spec_json).stdin(shared_lock).spawn();
    let daemon = Pid::from_child(&daemon.map_err(|cause| Error::io("start the session's daemon", cause))?);
    close_report();
    while wait(WaitOptions::empty()).is_ok_and(|ended| ended.is_none_or(|(pid, _)| pid != daemon)) {}

    processes::kill_descendants();
    aquarium_compositor::clear_abandoned_x11_display(daemon.as_raw_nonzero().get() as u32);
    spec.remove_dir();
    if spec.is_throwaway {
        spec.runtime.remove_side_files(&spec.name);
    }
    Ok(())
}
