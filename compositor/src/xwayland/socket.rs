//! The X11 display's socket, which the desktop holds whether or not a server runs.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io::{self, Write},
    os::unix::{
        fs::{DirBuilderExt, PermissionsExt},
        net::{UnixListener, UnixStream},
    },
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    net::{self, AddressFamily, SocketAddrUnix, SocketFlags, SocketType},
};

const SOCKET_DIR: &str = "/tmp/.X11-unix";
/// Clear of the numbers that desktops and `xvfb-run` take.
const NUMBERS: std::ops::Range<u32> = 200..1000;
const SCRATCH_OFFSET: u32 = 30_000;

pub(super) struct DisplaySocket {
    pub number: u32,
    pub listener: UnixListener,
    /// Held for as long as the display is ours. The pid in it proves nothing to another container that shares `/tmp`.
    _lock: File,
}

pub(super) fn socket_path(number: u32) -> String {
    format!("{SOCKET_DIR}/X{number}")
}

fn lock_path(number: u32) -> String {
    format!("/tmp/.X{number}-lock")
}

pub(super) fn remove_files(number: u32) {
    let _ = fs::remove_file(socket_path(number));
    let _ = fs::remove_file(lock_path(number));
}

fn owner_of(number: u32) -> Option<u32> {
    fs::read_to_string(lock_path(number)).ok()?.trim().parse().ok()
}

/// Other X servers hold no lock, so their sockets are tried too.
fn is_abandoned(number: u32) -> bool {
    let is_dead = |cause: io::Error| matches!(cause.kind(), io::ErrorKind::ConnectionRefused | io::ErrorKind::NotFound);
    File::open(lock_path(number)).is_ok_and(|lock| lock.try_lock().is_ok())
        && UnixStream::connect(socket_path(number)).is_err_and(is_dead)
}

/// Removes the display of a desktop whose process was killed.
pub fn clear_abandoned_x11_display(pid: u32) {
    let Ok(_turn) = take_turn() else { return };
    for number in NUMBERS.filter(|number| owner_of(*number) == Some(pid) && is_abandoned(*number)) {
        remove_files(number);
    }
}

/// Keeps two sessions from both clearing one abandoned lock, the second after the first has taken it.
fn take_turn() -> io::Result<File> {
    let turn = File::open(SOCKET_DIR)?;
    turn.lock().map(|()| turn)
}

/// Apps try the abstract name first. It is never served, as anyone could connect to it, but it must not lead to another
/// server either. To listen on it even for a moment would catch an app of the session that has this display.
fn check_abstract_name_is_free(number: u32) -> io::Result<()> {
    let probe = net::socket_with(AddressFamily::UNIX, SocketType::STREAM, SocketFlags::CLOEXEC, None)?;
    Ok(net::bind(probe, &SocketAddrUnix::new_abstract_name(socket_path(number).as_bytes())?)?)
}

impl DisplaySocket {
    pub fn claim() -> io::Result<Self> {
        if DirBuilder::new().mode(0o1777).create(SOCKET_DIR).is_ok() {
            fs::set_permissions(SOCKET_DIR, Permissions::from_mode(0o1777))?;
        }
        let _turn = take_turn()?;
        NUMBERS.into_iter().find_map(|number| Self::bind(number).ok()).ok_or(io::ErrorKind::AddrInUse.into())
    }

    fn bind(number: u32) -> io::Result<Self> {
        check_abstract_name_is_free(number)?;
        if is_abandoned(number) {
            remove_files(number);
        }
        let mut lock = File::create_new(lock_path(number))?;
        let bound = lock.lock().and_then(|()| writeln!(lock, "{:>10}", std::process::id()));
        let bound = bound.and_then(|()| UnixListener::bind(socket_path(number)));
        let listener = bound.inspect_err(|_| drop(fs::remove_file(lock_path(number))))?;
        let socket = Self { number, listener, _lock: lock };
        fs::set_permissions(socket_path(number), Permissions::from_mode(0o700))?;
        Ok(socket)
    }

    /// A number for the socket that smithay insists on making.
    pub fn scratch_number(&self) -> u32 {
        self.number + SCRATCH_OFFSET
    }

    /// Hangs up on a waiting app, which would otherwise wait for ever.
    pub fn turn_away(&self) {
        if poll(&mut [PollFd::new(&self.listener, PollFlags::IN)], Some(&Timespec::default())) == Ok(1) {
            let _ = self.listener.accept();
        }
    }
}

impl Drop for DisplaySocket {
    fn drop(&mut self) {
        remove_files(self.number);
    }
}

#[cfg(test)]
mod tests {
    use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};

    use super::*;

    #[test]
    fn a_session_that_starts_catches_no_app_of_another() {
        let taken = DisplaySocket::claim().unwrap();
        let name = SocketAddr::from_abstract_name(socket_path(taken.number)).unwrap();
        let starting = std::thread::spawn(|| (0..2000).for_each(|_| drop(DisplaySocket::claim().unwrap())));
        while !starting.is_finished() {
            assert!(UnixStream::connect_addr(&name).is_err());
        }
        starting.join().unwrap();
        let _foreign = UnixListener::bind_addr(&name).unwrap();
        assert!(check_abstract_name_is_free(taken.number).is_err());
    }
}
