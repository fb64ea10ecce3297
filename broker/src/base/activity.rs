//! Whether an app's processes still have work to do. The kernel sends no event for that.

use std::{cell::RefCell, fs, path::PathBuf, time::Duration};

use aquarium_elements::toolkit;
use nix::{time::ClockId, unistd::Pid};
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::processes::{descendants, is_stopped, program_of, stat_at, threads};

/// A process and its helpers, such as a browser's renderers; not the commands that a terminal runs.
pub fn with_helpers(pid: u32) -> Vec<u32> {
    thread_local! {
        static LAST: RefCell<(String, Vec<u32>)> = RefCell::default();
    }
    // The search takes milliseconds, and comes out the same until the machine starts another process.
    let newest =
        fs::read_to_string("/proc/loadavg").unwrap_or_default().rsplit(' ').next().unwrap_or_default().to_owned();
    LAST.with_borrow_mut(|last| {
        if last.0 != newest || last.1.first() != Some(&pid) || newest.trim().parse().unwrap_or(0) == 0 {
            *last = (newest, std::iter::once(pid).chain(helpers_of(pid)).collect());
        }
        last.1.clone()
    })
}

fn helpers_of(pid: u32) -> impl Iterator<Item = u32> {
    let program = program_of(pid);
    let is_known = |path: &PathBuf| toolkit::launches().flat_map(|it| it.helpers).any(|name| path.ends_with(name));
    let is_helper =
        move |other: &u32| program_of(*other).is_some_and(|it| Some(&it) == program.as_ref() || is_known(&it));
    descendants(pid).into_iter().filter(is_helper)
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

fn processor_time(pids: &[u32]) -> Duration {
    let of = |pid: &u32| ClockId::pid_cpu_clock_id(Pid::from_raw(*pid as i32)).and_then(ClockId::now).ok();
    pids.iter().filter_map(of).map(Duration::from).sum()
}

/// Returns once a process, its helpers and the `others` that it may wait for have all slept for a moment, or have been
/// busy for long.
pub async fn until_asleep(pid: u32, others: &[u32]) {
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
            && !pids.iter().copied().any(is_busy);
        match processor_time(&pids) {
            used if used != last_ran.0 => last_ran = (used, Instant::now()),
            _ if seems_asleep => return,
            _ => {}
        }
    }
}
