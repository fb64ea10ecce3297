//! Cutting an app's output into lines, and telling which of them say that something has gone wrong.

use std::sync::LazyLock;

use aquarium_elements::toolkit::{self, Sign};
use aquarium_protocols::{
    limits::MAX_LOG_LINE_BYTES,
    tools::health::{LogLine, LogSource, Problem},
};
use regex::{Regex, RegexSet};

/// Those of languages and shells. Each toolkit's are in its profile.
const SIGNS: &[Sign] = &[
    Sign::of(Problem::Exception, r"^thread '.*'.* panicked at |^panic: |^Unhandled [Ee]xception[.:]"),
    Sign::of(Problem::Exception, r"^\(node:\d+\) UnhandledPromiseRejectionWarning: \w*Error"),
    Sign::of(Problem::Crash, r"(^|: line \d+: +\d+ )(Segmentation fault|Bus error|Illegal instruction)($| +\S)"),
];
/// Python names the exception on the first line after this that is not indented.
const TRACEBACK: &str = "Traceback (most recent call last):";
/// A console's message that seems to run on for longer has lost its end.
const MAX_MESSAGE_LINES: usize = 200;

struct Signs {
    any: RegexSet,
    each: Vec<(Regex, &'static Sign)>,
}

static ALL: LazyLock<Signs> = LazyLock::new(|| {
    let signs = || toolkit::launches().flat_map(|launch| launch.signs).chain(SIGNS);
    Signs {
        any: RegexSet::new(signs().map(|it| it.pattern)).expect("the patterns are fixed"),
        each: signs().map(|it| (Regex::new(it.pattern).expect("the patterns are fixed"), it)).collect(),
    }
});

pub struct LineReader {
    pid: u32,
    /// The start of a line whose end has not come.
    partial: Vec<u8>,
    is_in_traceback: bool,
    /// What the last line of a console's message will have in it, and how many more lines may come before that.
    in_message: Option<(&'static str, usize)>,
}

impl LineReader {
    pub fn new(pid: u32) -> Self {
        Self { pid, partial: Vec::new(), is_in_traceback: false, in_message: None }
    }

    pub fn read(&mut self, bytes: &[u8], mut add: impl FnMut(LogLine)) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.partial.extend(piece);
            if piece.ends_with(b"\n") {
                self.end_line().into_iter().for_each(&mut add);
            } else if let Some(end) =
                self.partial.len().checked_sub(MAX_LOG_LINE_BYTES).filter(|it| *it > 2 * MAX_LOG_LINE_BYTES)
            {
                // Its end may be that of a console's message.
                self.partial.drain(2 * MAX_LOG_LINE_BYTES..end);
            }
        }
    }

    /// The line so far, unless it is blank.
    pub fn end_line(&mut self) -> Option<LogLine> {
        let bytes = std::mem::take(&mut self.partial);
        let whole = String::from_utf8_lossy(bytes.trim_ascii_end());
        let (source, problem, text) = self.kind_of(Some(&*whole).filter(|it| !it.is_empty())?);
        let kept = &text[..text.floor_char_boundary(MAX_LOG_LINE_BYTES)];
        let text = if kept.len() < text.len() { format!("{kept}…") } else { kept.into() };
        Some(LogLine { pid: self.pid, source, text, problem })
    }

    fn kind_of<'a>(&mut self, line: &'a str) -> (LogSource, Option<Problem>, &'a str) {
        let first =
            ALL.any.is_match(line).then(|| ALL.each.iter().find_map(|(it, sign)| Some((it.captures(line)?, sign))));
        match (first.flatten(), self.in_message.take()) {
            (Some((parts, sign)), message) if sign.is_of_console || message.is_none() => {
                self.in_message = sign.end.filter(|end| !line.contains(end)).map(|end| (end, MAX_MESSAGE_LINES));
                let source = if sign.is_of_console { LogSource::Console } else { LogSource::Output };
                (source, sign.problem, parts.name("text").map_or(line, |it| it.as_str()))
            }
            (_, Some((end, left))) => {
                self.in_message = (!line.contains(end) && left > 0).then(|| (end, left - 1));
                (LogSource::Console, None, line)
            }
            _ => {
                // A group's traceback is drawn in a frame.
                let inner = line.strip_prefix("  | ").unwrap_or(line);
                let names_it = self.is_in_traceback && !inner.starts_with(' ');
                self.is_in_traceback = line.ends_with(TRACEBACK) || (self.is_in_traceback && !names_it);
                (LogSource::Output, names_it.then_some(Problem::Exception), line)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(output: &str, piece_bytes: usize) -> Vec<String> {
        let (mut reader, mut lines) = (LineReader::new(7), Vec::new());
        output.as_bytes().chunks(piece_bytes).for_each(|piece| reader.read(piece, |line| lines.push(line)));
        lines.into_iter().chain(reader.end_line()).map(|line| line.to_string()).collect()
    }

    #[test]
    fn lines_are_the_same_however_the_bytes_come() {
        let output = "Zoë\r\n\nTraceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'a'\n\
            [1:0101/10.1:INFO:CONSOLE(2)] \"one\npanic: two\", source: a.js (2)\n\
            [1:1:0101/10.1:INFO:CONSOLE:5] \"Uncaught Error: x\", source: a.js (5)\nno end";
        let expected = [
            "7 output: Zoë",
            "7 output: Traceback (most recent call last):",
            "7 output:   File \"a.py\", line 1",
            "7 output [exception]: KeyError: 'a'",
            "7 console: \"one",
            "7 console: panic: two\", source: a.js (2)",
            "7 console [exception]: \"Uncaught Error: x\", source: a.js (5)",
            "7 output: no end",
        ];
        for piece_bytes in [1, 3, 4096] {
            assert_eq!(lines_of(output, piece_bytes), expected);
        }
    }

    #[test]
    fn a_problem_is_told_from_a_line_that_only_speaks_of_one() {
        for (line, problem) in [
            ("thread 'main' (41) panicked at src/main.rs:2:5:", "[exception]"),
            ("(app:5): GLib-CRITICAL **: 10:00:00.000: g_free: assertion failed", "[warning]"),
            ("** (app:5): CRITICAL **: 10:00:00.000: no model", "[warning]"),
            ("file:///a/main.qml:12: ReferenceError: x is not defined", "[exception]"),
            ("./run: line 2:  4711 Segmentation fault      (core dumped) ./app", "[crash]"),
            ("Saving...Traceback (most recent call last):\n  File \"a.py\"\nOSError", "[exception]"),
            (
                "  + Exception Group Traceback (most recent call last):\n  |   File \"a.py\"\n  | ExceptionGroup: 2",
                "[exception]",
            ),
            ("Segmentation fault", "[crash]"),
            ("checking that no Segmentation fault occurs", "output:"),
            ("(app:5): GLib-WARNING **: 10:00:00.000: cannot load theme", "output:"),
            ("[5:0101/10.1:ERROR:bus.cc(399)] Failed to connect to the bus", "output:"),
            ("ValueError: with no traceback", "output:"),
        ] {
            assert!(lines_of(line, 9).last().unwrap().contains(problem), "{line}");
        }
    }

    #[test]
    fn an_endless_line_is_cut() {
        let output = format!("[1:INFO:CONSOLE(2)] \"{}\", source: a.js (2)\nnext", "é".repeat(100_000));
        let lines = lines_of(&output, 777);
        assert!(lines[0].len() < MAX_LOG_LINE_BYTES + 20 && lines[0].ends_with("é…"));
        assert_eq!(lines[1], "7 output: next");
    }
}
