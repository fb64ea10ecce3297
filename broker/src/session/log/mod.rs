//! What the session's apps have printed, and how their processes have ended.

pub mod endings;
mod lines;

use std::collections::{HashMap, VecDeque};

use aquarium_protocols::{
    limits::{MAX_LOG_LINES, MAX_LOG_PROBLEMS},
    tools::health::{LogLine, Problem},
};
pub use lines::LineReader;

use crate::base::secrets;

/// A line, after the cursor that leads to it.
type Numbered = (u64, LogLine);

/// A secret that starts this far before a cursor is still masked after it.
const MAX_WRAPPED_LINES: u64 = 100;

fn masked(mut lines: Vec<Numbered>) -> Vec<Numbered> {
    let mut by_app = HashMap::<u32, Vec<&mut String>>::new();
    lines.iter_mut().for_each(|(_, line)| by_app.entry(line.pid).or_default().push(&mut line.text));
    by_app.values_mut().for_each(|texts| secrets::mask_lines(texts));
    lines
}

/// Lines are masked as they are read, since a secret may become known only after it was printed.
#[derive(Default)]
pub struct Log {
    lines: VecDeque<Numbered>,
    /// They are kept apart, so that no flood pushes them out: neither of plain lines, nor of warnings.
    faults: Problems,
    warnings: Problems,
    end: u64,
    /// An action's answer has told of the problems before this.
    told: u64,
}

#[derive(Default)]
struct Problems {
    kept: VecDeque<Numbered>,
    dropped: u64,
    /// The cursor after the last that was dropped.
    start: u64,
}

impl Problems {
    fn add(&mut self, line: Numbered) {
        self.kept.push_back(line);
        if self.kept.len() > MAX_LOG_PROBLEMS
            && let Some((number, _)) = self.kept.pop_front()
        {
            (self.dropped, self.start) = (self.dropped + 1, number + 1);
        }
    }
}

impl Log {
    pub fn add(&mut self, line: LogLine) {
        match line.problem {
            Some(Problem::Warning) => self.warnings.add((self.end, line.clone())),
            Some(_) => self.faults.add((self.end, line.clone())),
            None => {}
        }
        if self.lines.len() == MAX_LOG_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back((self.end, line));
        self.end += 1;
    }

    /// The cursor after the last line.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// With how many lines since the cursor have been dropped.
    pub fn lines_from(&self, cursor: u64) -> (Vec<Numbered>, u64) {
        let start = self.end - self.lines.len() as u64;
        let is_near = |(number, _): &&Numbered| number + MAX_WRAPPED_LINES >= cursor;
        let mut lines = masked(self.lines.iter().filter(is_near).cloned().collect());
        lines.retain(|(number, _)| *number >= cursor);
        (lines, start.saturating_sub(cursor))
    }

    /// With how many may have been dropped since the cursor.
    pub fn problems_from(&self, cursor: u64) -> (Vec<Numbered>, u64) {
        let both = [&self.faults, &self.warnings];
        let mut kept: Vec<_> =
            both.iter().flat_map(|it| &it.kept).filter(|(number, _)| *number >= cursor).cloned().collect();
        kept.sort_by_key(|(number, _)| *number);
        (masked(kept), both.iter().map(|it| it.dropped.min(it.start.saturating_sub(cursor))).sum())
    }

    /// The problems that this has not returned before.
    pub fn take_untold(&mut self) -> Vec<LogLine> {
        let cursor = std::mem::replace(&mut self.told, self.end);
        if cursor == self.end { Vec::new() } else { self.problems_from(cursor).0.into_iter().map(|it| it.1).collect() }
    }
}

#[cfg(test)]
mod tests {
    use aquarium_protocols::tools::health::LogSource;

    use super::*;

    #[test]
    fn a_flood_is_counted_and_pushes_no_crash_out() {
        let line = |problem| LogLine { pid: 1, source: LogSource::Output, text: String::new(), problem };
        let mut log = Log::default();
        log.add(line(Some(Problem::Crash)));
        (0..MAX_LOG_LINES + 9).for_each(|_| log.add(line(Some(Problem::Warning))));
        assert_eq!([0, 4, 10, u64::MAX].map(|cursor| log.lines_from(cursor).1), [10, 6, 0, 0]);
        assert_eq!(log.problems_from(0).1 as usize, MAX_LOG_LINES + 9 - MAX_LOG_PROBLEMS);
        assert_eq!(log.problems_from(log.end() - 5).1, 0);
        assert_eq!(log.take_untold()[0], line(Some(Problem::Crash)));
        assert_eq!(log.take_untold(), []);
    }
}
