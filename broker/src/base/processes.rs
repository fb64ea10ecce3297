//! What `/proc` says of the session's processes, and how they are ended.

use std::{fs, os::unix::process::ExitStatusExt, path::PathBuf, process::ExitStatus, time::Duration};

use aquarium_elements::toolkit;
use rustix::{
    ioctl::{Opcode, Updater, ioctl, opcode},
    process::{Pid, PidfdFlags, Signal, WaitOptions, kill_process, pidfd_open, wait},
};
use tokio::{
    net::unix::pipe,
    time::{Instant, MissedTickBehavior, interval, timeout},
};

pub struct Stat {
    pub state: char,
    pub parent: u32,
    pub session: u32,
    flags: u32,
    /// As `wait` would give it, once the process has ended.
    wait_status: Option<i32>,
}

fn stat_at(path: impl AsRef<std::path::Path>) -> Option<Stat> {
    let bytes = fs::read(path).ok()?;
    // The name in brackets may hold anything, brackets too.
    let after_name = bytes.iter().rposition(|byte| *byte == b')')? + 1;
    let mut fields = str::from_utf8(&bytes[after_name..]).ok()?.split_whitespace();
    Some(Stat {
        state: fields.next()?.chars().next()?,
        parent: fields.next()?.parse().ok()?,
        session: fields.nth(1)?.parse().ok()?,
        flags: fields.nth(2)?.parse().ok()?,
        wait_status: fields.nth(42).and_then(|status| status.parse().ok()),
    })
}

pub fn stat(pid: u32) -> Option<Stat> {
    stat_at(format!("/proc/{pid}/stat"))
}

pub fn program_of(pid: u32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/exe")).ok()
}

pub fn mappings(pid: u32) -> String {
    String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/maps")).unwrap_or_default()).into_owned()
}

pub fn variable_of(pid: u32, name: &str) -> Option<String> {
    let all = fs::read(format!("/proc/{pid}/environ")).ok()?;
    let value = all.split(|byte| *byte == 0).find_map(|pair| pair.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    String::from_utf8(value.into()).ok()
}

/// `pid`, its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| stat(*pid).map(|stat| stat.parent).filter(|parent| *parent != 0))
}

fn numbered_entries(dir: &str) -> impl Iterator<Item = u32> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn threads(pid: u32) -> impl Iterator<Item = PathBuf> {
    numbered_entries(&format!("/proc/{pid}/task")).map(move |thread| format!("/proc/{pid}/task/{thread}").into())
}

/// Parents come before their children.
pub fn descendants(root: u32) -> Vec<u32> {
    // Not every kernel lists children.
    let everyone: Option<Vec<(u32, u32)>> = (!fs::exists("/proc/thread-self/children").unwrap_or(false))
        .then(|| numbered_entries("/proc").filter_map(|pid| Some((pid, stat(pid)?.parent))).collect());
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&pid) = found.get(next) {
        match &everyone {
            Some(everyone) => {
                found.extend(everyone.iter().filter(|(_, parent)| *parent == pid).map(|(child, _)| child))
            }
            None => {
                for listed in threads(pid).filter_map(|thread| fs::read_to_string(thread.join("children")).ok()) {
                    found.extend(listed.split_whitespace().filter_map(|child| child.parse::<u32>().ok()));
                }
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// A process and its helpers, such as a browser's renderers; not the commands that a terminal runs.
pub fn with_helpers(pid: u32) -> Vec<u32> {
    let program = program_of(pid);
    let is_known = |path: &PathBuf| toolkit::launches().flat_map(|it| it.helpers).any(|name| path.ends_with(name));
    let is_helper = |other: &u32| program_of(*other).is_some_and(|it| Some(&it) == program.as_ref() || is_known(&it));
    std::iter::once(pid).chain(descendants(pid).into_iter().filter(is_helper)).collect()
}

/// The session's X server, if one runs. An X11 app sleeps while that does its drawing.
pub fn x_servers() -> Vec<u32> {
    let is_one = |pid: &u32| fs::read(format!("/proc/{pid}/comm")).is_ok_and(|name| name == b"Xwayland\n");
    descendants(std::process::id()).into_iter().filter(is_one).collect()
}

/// Whether any of its threads is running or waiting for the disk.
pub fn is_busy(pid: u32) -> bool {
    threads(pid).any(is_busy_thread)
}

pub fn is_own_thread_busy(name: &str) -> bool {
    let has_the_name = |thread: &PathBuf| fs::read_to_string(thread.join("comm")).is_ok_and(|it| it.trim_end() == name);
    threads(std::process::id()).filter(has_the_name).any(is_busy_thread)
}

fn is_busy_thread(thread: PathBuf) -> bool {
    stat_at(thread.join("stat")).is_some_and(|stat| matches!(stat.state, 'R' | 'D'))
}

/// Returns once a process, its helpers and the `others` that it may wait for have been seen asleep a few times running, or have been
/// busy for long. The kernel sends no event for that.
pub async fn until_asleep(pid: u32, others: &[u32]) {
    const LONGEST: Duration = Duration::from_millis(500);
    let (began, pids, mut checks, mut asleep) =
        (Instant::now(), with_helpers(pid), interval(Duration::from_millis(1)), 0);
    checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    while is_stopped(pid) || (asleep < 3 && began.elapsed() < LONGEST) {
        checks.tick().await;
        asleep = if pids.iter().chain(others).copied().any(is_busy) { 0 } else { asleep + 1 };
    }
}

pub fn is_stopped(pid: u32) -> bool {
    stat(pid).is_some_and(|stat| matches!(stat.state, 'T' | 't'))
}

pub fn is_alive(pid: u32) -> bool {
    stat(pid).is_some_and(|stat| !matches!(stat.state, 'Z' | 'X'))
}

/// True from before the kernel closes its sockets.
pub fn is_ending(pid: u32) -> bool {
    const PF_EXITING: u32 = 0x4;
    stat(pid).is_none_or(|stat| stat.flags & PF_EXITING != 0)
}

pub fn signal(pid: u32, signal: Signal) {
    if let Some(pid) = Pid::from_raw(pid as i32) {
        let _ = kill_process(pid, signal);
    }
}

pub async fn ended(pid: u32) {
    if let Some(process) = Process::open(pid) {
        process.ended().await;
    }
}

/// A handle on a process, which outlasts it.
pub struct Process {
    pid: u32,
    /// Like a pipe, it becomes readable; it does so when the process ends.
    handle: pipe::Receiver,
}

/// The first version of the kernel's `struct pidfd_info`.
#[repr(C)]
#[derive(Default)]
struct PidfdInfo {
    mask: u64,
    cgroup: u64,
    ids: [u32; 11],
    wait_status: i32,
}

impl Process {
    pub fn open(pid: u32) -> Option<Self> {
        let handle = pidfd_open(Pid::from_raw(pid as i32)?, PidfdFlags::empty()).ok()?;
        Some(Self { pid, handle: pipe::Receiver::from_owned_fd_unchecked(handle).ok()? })
    }

    pub async fn ended(&self) {
        let _ = self.handle.readable().await;
    }

    /// How it ended, though it is not our child. Once its parent has reaped it, only Linux 6.15 and later tell.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        const GET_INFO: Opcode = opcode::read_write::<PidfdInfo>(0xFF, 11);
        const INFO_EXIT: u64 = 1 << 3;
        if let Some(zombie) = stat(self.pid).filter(|stat| stat.state == 'Z') {
            return zombie.wait_status.map(ExitStatus::from_raw);
        }
        let mut info = PidfdInfo { mask: INFO_EXIT, ..PidfdInfo::default() };
        // SAFETY: `PidfdInfo` has the layout that this request reads and writes, and the request encodes its size.
        unsafe { ioctl(&self.handle, Updater::<GET_INFO, PidfdInfo>::new(&mut info)) }.ok()?;
        (info.mask & INFO_EXIT != 0).then(|| ExitStatus::from_raw(info.wait_status))
    }
}

/// Asks every descendant to end, and kills those that have not after a second.
pub async fn end_descendants() {
    let remaining = descendants(std::process::id());
    for pid in &remaining {
        // An interactive shell ignores SIGTERM, and a stopped process handles nothing.
        for it in [Signal::TERM, Signal::HUP, Signal::CONT] {
            signal(*pid, it);
        }
    }
    let _ = timeout(Duration::from_secs(1), futures_util::future::join_all(remaining.into_iter().map(ended))).await;
    kill_descendants();
}

/// Kills every descendant. The caller is a subreaper, so those that fork meanwhile come back to it.
pub fn kill_descendants() {
    loop {
        for pid in descendants(std::process::id()) {
            signal(pid, Signal::KILL);
        }
        if matches!(wait(WaitOptions::empty()), Err(rustix::io::Errno::CHILD)) {
            return;
        }
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    }
}

#[cfg(test)]
mod tests {
    use rustix::process::{WaitId, WaitIdOptions, waitid};

    use super::*;

    #[test]
    fn a_process_is_ending_before_it_is_reaped() {
        let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        assert!(!is_ending(child.id()));
        child.kill().unwrap();
        waitid(WaitId::Pid(Pid::from_child(&child)), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
        assert!(stat(child.id()).is_some() && is_ending(child.id()));
        child.wait().unwrap();
    }

    #[tokio::test]
    async fn a_handle_tells_which_signal_ended_a_process() {
        let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        let process = Process::open(child.id()).unwrap();
        child.kill().unwrap();
        process.ended().await;
        assert_eq!(process.exit_status().and_then(|status| status.signal()), Some(9));
        child.wait().unwrap();
    }
}
