//! Whether an app's processes still have work to do. The kernel sends no event for that.

use std::{
    cell::RefCell,
    fs,
    os::unix::fs::{FileExt, FileTypeExt},
    path::PathBuf,
    time::Duration,
};

use aquarium_compositor::Compositor;
use aquarium_elements::toolkit;
use aquarium_engine::ports::{IdleMoment, Rest};
use nix::{libc, time::ClockId, unistd::Pid};
use rustix::{
    io::ioctl_fionread,
    net::{SocketAddrUnix, getpeername},
    process::{PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open},
};
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::processes::{descendants, is_stopped, program_of, stat_at, threads};

/// A list of processes that takes milliseconds to make, and comes out the same until the machine starts another.
#[derive(Default)]
struct Family {
    newest_on_machine: u32,
    pids: Vec<u32>,
}

impl Family {
    fn of<I: Iterator<Item = u32>>(&mut self, head: u32, others: impl FnOnce() -> I) -> Vec<u32> {
        let load = fs::read_to_string("/proc/loadavg").unwrap_or_default();
        let newest = load.split_whitespace().next_back().and_then(|pid| pid.parse().ok()).unwrap_or(0);
        if newest == 0 || newest != self.newest_on_machine || self.pids.first() != Some(&head) {
            *self = Self { newest_on_machine: newest, pids: std::iter::once(head).chain(others()).collect() };
        }
        self.pids.clone()
    }
}

thread_local! {
    static APP: RefCell<Family> = RefCell::default();
    static SESSION: RefCell<Family> = RefCell::default();
}

/// A process and its helpers, such as a browser's renderers; not the commands that a terminal runs.
pub fn with_helpers(pid: u32) -> Vec<u32> {
    APP.with_borrow_mut(|app| app.of(pid, || helpers_of(pid)))
}

/// All that this process has started.
pub fn session() -> Vec<u32> {
    let own = std::process::id();
    SESSION.with_borrow_mut(|all| all.of(own, || descendants(own).into_iter())).split_off(1)
}

fn helpers_of(pid: u32) -> impl Iterator<Item = u32> {
    let program = program_of(pid);
    let is_known = |path: &PathBuf| toolkit::launches().flat_map(|it| it.helpers).any(|name| path.ends_with(name));
    let is_helper =
        move |other: &u32| program_of(*other).is_some_and(|it| Some(&it) == program.as_ref() || is_known(&it));
    descendants(pid).into_iter().filter(is_helper)
}

/// The session's X server, if one runs. An X11 app sleeps while the server does its drawing.
pub fn x_servers() -> Vec<u32> {
    let is_one = |pid: &u32| fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"Xwayland\n");
    session().into_iter().filter(is_one).collect()
}

/// Whether any of its threads is running or waiting for the disk.
pub fn is_busy(pid: u32) -> bool {
    threads(pid).any(is_busy_thread)
}

/// A browser has hundreds of threads. They need no look if the one that is looking is all that the machine runs.
pub fn is_any_busy(pids: &[u32]) -> bool {
    let machine = fs::read_to_string("/proc/stat").unwrap_or_default();
    !machine.contains("\nprocs_running 1\nprocs_blocked 0\n") && pids.iter().copied().any(is_busy)
}

pub fn is_own_thread_busy(name: &str) -> bool {
    let has_the_name = |thread: &PathBuf| fs::read_to_string(thread.join("comm")).is_ok_and(|it| it.trim_end() == name);
    threads(std::process::id()).filter(has_the_name).any(is_busy_thread)
}

fn is_busy_thread(thread: PathBuf) -> bool {
    stat_at(thread.join("stat")).is_some_and(|stat| matches!(stat.state, 'R' | 'D'))
}

pub fn processor_time(pids: &[u32]) -> Duration {
    let of = |pid: &u32| ClockId::pid_cpu_clock_id(Pid::from_raw(*pid as i32)).and_then(ClockId::now).ok();
    pids.iter().filter_map(of).map(Duration::from).sum()
}

/// Waits until a process, its helpers and the `others` that it may wait for have all slept for a moment.
pub async fn until_idle(pid: u32, others: &[u32]) -> Rest {
    const LONGEST: Duration = Duration::from_millis(500);
    const MOMENT: Duration = Duration::from_millis(2);
    let (began, mut checks) = (Instant::now(), interval(Duration::from_millis(1)));
    checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let pids = [&with_helpers(pid), others].concat();
    let mut last_ran = (processor_time(&pids), began);
    while is_stopped(pid) || began.elapsed() < LONGEST {
        checks.tick().await;
        // Threads hand work to one another, so finding each asleep in its turn is not enough.
        let seems_asleep = processor_time(&pids) == last_ran.0
            && last_ran.1.elapsed() >= MOMENT
            && !is_stopped(pid)
            && (others.is_empty() || !is_own_thread_busy(Compositor::X11_RELAY_THREAD_NAME))
            && !is_any_busy(&pids);
        match processor_time(&pids) {
            used if used != last_ran.0 => last_ran = (used, Instant::now()),
            _ if seems_asleep => return Rest::Idle,
            _ => {}
        }
    }
    Rest::StillBusy
}

/// Whether each of a process's connections to the X server holds something that it has not read. False if the kernel
/// does not let us look.
fn has_unread_x11(pid: u32) -> bool {
    let process = rustix::process::Pid::from_raw(pid as i32).and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok());
    let unread = |entry: fs::DirEntry| {
        let socket =
            pidfd_getfd(process.as_ref()?, entry.file_name().to_str()?.parse().ok()?, PidfdGetfdFlags::empty()).ok()?;
        let peer = SocketAddrUnix::try_from(getpeername(&socket).ok()??).ok()?;
        let name = peer.path_bytes().or(peer.abstract_name())?;
        String::from_utf8_lossy(name).contains(".X11-unix/").then(|| ioctl_fionread(&socket).unwrap_or(0))
    };
    // To close a copy of a file would flush it, so only sockets are copied.
    let is_socket = |entry: &fs::DirEntry| fs::metadata(entry.path()).is_ok_and(|it| it.file_type().is_socket());
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    entries.filter(is_socket).filter_map(unread).min().is_some_and(|bytes| bytes > 0)
}

/// Waits until an X11 app has taken all that the server has sent it.
pub async fn until_x11_is_read(pid: u32) {
    let mut checks = interval(Duration::from_millis(1));
    checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while has_unread_x11(pid) {
        checks.tick().await;
    }
}

/// For how long a process has asked to sleep, if its main thread is waiting for events. The kernel shows the call.
fn sleep_asked_by(pid: u32) -> Option<Duration> {
    let call = fs::read_to_string(format!("/proc/{pid}/syscall")).ok()?;
    let mut words = call.split(' ');
    let number: libc::c_long = words.next()?.parse().ok()?;
    let timeout = u64::from_str_radix(words.nth(2)?.strip_prefix("0x")?, 16).ok()?;
    match number {
        #[cfg(target_arch = "x86_64")]
        libc::SYS_poll => Some(u64::try_from(timeout as i32).map_or(Duration::MAX, Duration::from_millis)),
        libc::SYS_ppoll if timeout == 0 => Some(Duration::MAX),
        libc::SYS_ppoll => {
            let mut timespec = [[0; 8]; 2];
            fs::File::open(format!("/proc/{pid}/mem"))
                .ok()?
                .read_exact_at(timespec.as_flattened_mut(), timeout)
                .ok()?;
            let [seconds, nanoseconds] = timespec.map(u64::from_ne_bytes);
            Duration::from_secs(seconds).checked_add(Duration::from_nanos(nanoseconds))
        }
        _ => None,
    }
}

/// `None` if anything in the session is at work, or if the timers of `app` cannot be told.
pub fn idle_moment(app: u32) -> Option<IdleMoment> {
    let pids = Some(session()).filter(|pids| pids.contains(&app))?;
    let (processor_time, next_timer) = (processor_time(&pids), sleep_asked_by(app)?);
    (!is_any_busy(&pids)).then_some(IdleMoment { pids, processor_time, next_timer })
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};

    use super::*;

    #[tokio::test]
    async fn a_sleeping_event_loop_tells_when_its_next_timer_is() {
        for (timeout, asked) in [("30000", Duration::from_secs(30)), ("None", Duration::MAX)] {
            let script = format!("import select; print(flush=True); select.poll().poll({timeout})");
            let mut app =
                Command::new("/usr/bin/python3").args(["-c", &script]).stdout(Stdio::piped()).spawn().unwrap();
            std::io::Read::read_exact(app.stdout.as_mut().unwrap(), &mut [0]).unwrap();
            while is_busy(app.id()) {
                _ = until_idle(app.id(), &[]).await;
            }
            let told = sleep_asked_by(app.id());
            app.kill().and_then(|()| app.wait()).unwrap();
            assert_eq!(told, Some(asked));
        }
    }
}
