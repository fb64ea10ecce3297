//! What one `get_by_…` call asks of an element.

use std::fmt;

use serde_json::Value;

use crate::{
    Error, Result,
    pattern::Pattern,
    selector::{Selector, Test},
    text::{prefix, quote},
};

/// Those that only a page has, or that a desktop's toolkits fold into a broader role.
pub const ARIA_ROLES: &[&str] = &[
    "alertdialog",
    "application",
    "blockquote",
    "caption",
    "code",
    "definition",
    "deletion",
    "directory",
    "emphasis",
    "feed",
    "figure",
    "grid",
    "gridcell",
    "insertion",
    "log",
    "marquee",
    "math",
    "meter",
    "note",
    "searchbox",
    "strong",
    "subscript",
    "superscript",
    "term",
    "time",
    "timer",
    "treegrid",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum By {
    Role {
        role: String,
        name: Option<Words>,
        level: Option<usize>,
    },
    Text(Words),
    Label(Words),
    Placeholder(Words),
    AltText(Words),
    /// `in_pages` if the caller has said that a page's test ids are its `id` attributes.
    TestId {
        id: Words,
        in_pages: bool,
    },
    Either(Selector, Selector),
    Both(Selector, Selector),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words {
    pub test: Test,
    pub ignores_case: bool,
}

impl Words {
    /// From a string, or from a `pattern` with its `flags`. Unless `ignore_case` is given, only a flag ignores case.
    pub fn of(text: &Value, is_whole: bool, ignore_case: Option<bool>) -> Result<Self> {
        let flags = text["flags"].as_str().unwrap_or_default();
        let ignores_case = ignore_case.unwrap_or(flags.contains('i'));
        let test = match (text.as_str(), text["pattern"].as_str()) {
            (Some(whole), _) if is_whole => Test::Equals(whole.into()),
            (Some(part), _) => Test::Contains(part.into()),
            (_, Some(source)) => {
                let flags: String = flags.matches(['m', 's', 'x']).chain(ignores_case.then_some("i")).collect();
                Test::Matches(Pattern::parse(&if flags.is_empty() {
                    source.into()
                } else {
                    format!("(?{flags}){source}")
                })?)
            }
            _ => {
                let message = format!("{} is no text", prefix(&text.to_string(), 60));
                return Err(Error::invalid(message, "Give a string or a regular expression."));
            }
        };
        Ok(Self { test, ignores_case })
    }

    /// `None` for a pattern.
    pub fn plain(&self) -> Option<&str> {
        match &self.test {
            Test::Equals(text) | Test::Contains(text) => Some(text),
            Test::Matches(_) => None,
        }
    }
}

impl By {
    pub fn words(&self) -> Option<&Words> {
        match self {
            Self::Role { name, .. } => name.as_ref(),
            Self::Text(words) | Self::Label(words) | Self::Placeholder(words) | Self::AltText(words) => Some(words),
            Self::TestId { .. } | Self::Either(..) | Self::Both(..) => None,
        }
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.test {
            Test::Equals(text) | Test::Contains(text) => f.write_str(&quote(text)),
            Test::Matches(pattern) => write!(f, "/{}/", pattern.as_str()),
        }
    }
}

impl fmt::Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Role { role, name: Some(name), .. } => write!(f, "role({role}, {name})"),
            Self::Role { role, .. } => write!(f, "role({role})"),
            Self::Text(words) => write!(f, "text({words})"),
            Self::Label(words) => write!(f, "label({words})"),
            Self::Placeholder(words) => write!(f, "placeholder({words})"),
            Self::AltText(words) => write!(f, "alt({words})"),
            Self::TestId { id, .. } => write!(f, "id({id})"),
            Self::Either(one, other) => write!(f, "({one} or {other})"),
            Self::Both(one, other) => write!(f, "({one} and {other})"),
        }
    }
}
