//! What `/proc` says of the session's processes, and how they are ended.

use std::{
    fs,
    os::unix::{fs::MetadataExt, process::ExitStatusExt},
    path::PathBuf,
    process::ExitStatus,
    time::Duration,
};

use rustix::{
    event::{PollFd, PollFlags, Timespec, poll},
    ioctl::{Opcode, Updater, ioctl, opcode},
    process::{Pid, PidfdFlags, Signal, WaitOptions, kill_process, pidfd_open, wait},
};
use tokio::{net::unix::pipe, time::timeout};

pub struct Stat {
    pub state: char,
    pub parent: u32,
    pub session: u32,
    flags: u32,
    /// As `wait` would give it, once the process has ended.
    wait_status: Option<i32>,
}

pub(super) fn stat_at(path: impl AsRef<std::path::Path>) -> Option<Stat> {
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

/// Unlike its program, this can be read of a process that guards its memory.
pub fn command_of(pid: u32) -> Vec<String> {
    let bytes = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).split_terminator('\0').map(Into::into).collect()
}

/// The start of its program's file name.
pub fn name_of(pid: u32) -> String {
    String::from_utf8_lossy(fs::read(format!("/proc/{pid}/comm")).unwrap_or_default().trim_ascii()).into_owned()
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

pub fn of_user(uid: u32) -> impl Iterator<Item = u32> {
    numbered_entries("/proc").filter(move |pid| fs::metadata(format!("/proc/{pid}")).is_ok_and(|it| it.uid() == uid))
}

pub(super) fn threads(pid: u32) -> impl Iterator<Item = PathBuf> {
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

/// Whether a process is in the middle of writing a file. An app may keep its document open just to lock it, and then
/// has it open for reading too, and is at its start.
pub fn is_writing(pid: u32, file: &fs::Metadata) -> bool {
    fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten().any(|link| {
        // The link's own mode says how the file was opened.
        let mode = link.metadata().map_or(0, |it| it.mode());
        let is_it = || fs::metadata(link.path()).is_ok_and(|it| (it.dev(), it.ino()) == (file.dev(), file.ino()));
        let about = || fs::read_to_string(format!("/proc/{pid}/fdinfo/{}", link.file_name().display()));
        mode & 0o200 != 0 && is_it() && (mode & 0o400 == 0 || about().is_ok_and(|it| !it.starts_with("pos:\t0\n")))
    })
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

    pub fn has_ended(&self) -> bool {
        poll(&mut [PollFd::new(&self.handle, PollFlags::IN)], Some(&Timespec::default())) != Ok(0)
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

/// Asks processes to end, and kills those that have not after a second.
pub async fn end(pids: Vec<u32>) {
    let all: Vec<Process> = pids.into_iter().filter_map(Process::open).collect();
    for process in &all {
        // An interactive shell ignores SIGTERM, and a stopped process handles nothing.
        for it in [Signal::TERM, Signal::HUP, Signal::CONT] {
            signal(process.pid, it);
        }
    }
    let _ = timeout(Duration::from_secs(1), futures_util::future::join_all(all.iter().map(Process::ended))).await;
    all.iter().filter(|it| !it.has_ended()).for_each(|it| signal(it.pid, Signal::KILL));
}

pub async fn end_descendants() {
    end(descendants(std::process::id())).await;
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
