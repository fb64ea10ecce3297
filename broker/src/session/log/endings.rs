//! Which endings of an app's processes are problems.

use std::{os::unix::process::ExitStatusExt, process::ExitStatus};

use aquarium_protocols::tools::health::Problem;
use rustix::process::Signal;

/// A process gets these for a fault of its own.
const FAULTS: [Signal; 7] =
    [Signal::ABORT, Signal::BUS, Signal::FPE, Signal::ILL, Signal::SEGV, Signal::SYS, Signal::TRAP];

/// `exited with status 1`, or `was ended by signal 11`.
pub fn describe(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => format!("was ended by signal {signal}"),
        None => format!("exited with status {}", status.code().unwrap_or_default()),
    }
}

/// `is_expected` is true of a helper, which its app ends as it likes, and of an app that was asked to end.
pub fn problem_of(status: ExitStatus, is_expected: bool) -> Option<Problem> {
    match status.signal() {
        Some(signal) if !is_expected || FAULTS.iter().any(|it| it.as_raw() == signal) => Some(Problem::Crash),
        None if !is_expected && !status.success() => Some(Problem::Failure),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_helper_may_be_killed_or_fail_but_not_crash() {
        let problems = |is_expected| [0, 1 << 8, 9, 11].map(|it| problem_of(ExitStatus::from_raw(it), is_expected));
        assert_eq!(problems(true), [None, None, None, Some(Problem::Crash)]);
        assert_eq!(problems(false), [None, Some(Problem::Failure), Some(Problem::Crash), Some(Problem::Crash)]);
    }
}
