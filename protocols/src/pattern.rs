//! A regular expression that a caller has given.

use regex::Regex;

use crate::{Error, Result, text::quote_short};

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

pub struct BadPattern {
    pub what: String,
    /// In bytes.
    pub offset: usize,
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, BadPattern> {
        Regex::new(source).map(Self).map_err(|_| {
            // Only the parser's own errors have a position.
            let (what, offset) = match regex_syntax::parse(source) {
                Err(regex_syntax::Error::Parse(fault)) => (fault.kind().to_string(), fault.span().start.offset),
                Err(regex_syntax::Error::Translate(fault)) => (fault.kind().to_string(), fault.span().start.offset),
                _ => ("it is too large".into(), 0),
            };
            BadPattern { what, offset }
        })
    }

    /// For an argument that is a pattern and nothing else.
    pub fn parse(source: &str) -> Result<Self> {
        Self::new(source).map_err(|BadPattern { what, offset }| {
            let position = source[..offset].chars().count() + 1;
            let message = format!("{what} at position {position} of the pattern {}", quote_short(source, 120));
            Error::invalid(message, r"Put \ before a character that stands for itself.").with("position", position)
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Pattern {}
