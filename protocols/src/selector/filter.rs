//! What a selector's brackets can ask of an element, as in `[id="save"]` and `[!disabled]`.

use std::fmt;

use strum::VariantArray;

use super::{Parser, Selector};
use crate::{
    Result,
    element::State,
    error::json_name,
    locator::Words,
    pattern::Pattern,
    text::{did_you_mean, quote, quote_short},
};

const MAX_NESTING: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Id,
    Name,
    Value,
    /// Its own words, and those of all that is in it.
    Text,
    Description,
}

const FIELDS: [(&str, Field); 5] = [
    ("id", Field::Id),
    ("name", Field::Name),
    ("value", Field::Value),
    ("text", Field::Text),
    ("description", Field::Description),
];

/// The words that `agent_wait` has for the absence of a state.
const OPPOSITES: [(&str, State); 2] = [("enabled", State::Disabled), ("unchecked", State::Checked)];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Test {
    Equals(String),
    Contains(String),
    Matches(Pattern),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Filter {
    Field(Field, Test),
    /// With whether the element is to have it.
    State(State, bool),
    Has(Selector),
    Near(String),
    /// Only a locator can ask for this and the next.
    HasText(Words),
    Not(Box<Filter>),
}

impl Filter {
    pub fn unnegated(&self) -> &Self {
        if let Self::Not(inner) = self { inner } else { self }
    }
}

impl Parser<'_> {
    /// What is between the brackets.
    pub(super) fn filter(&mut self) -> Result<Filter> {
        let is_negated = self.eat('!');
        self.skip_spaces();
        let (start, rest) = (self.at, self.rest());
        let word = &rest[..rest.find(|c: char| !c.is_ascii_alphabetic() && c != '_').unwrap_or(rest.len())];
        self.at += word.len();
        if let Some(state) = State::VARIANTS.iter().find(|state| json_name(state) == word) {
            return Ok(Filter::State(*state, !is_negated));
        }
        if let Some((_, state)) = OPPOSITES.iter().find(|(name, _)| *name == word) {
            return Ok(Filter::State(*state, is_negated));
        }
        let field = FIELDS.iter().find(|(name, _)| *name == word).map(|(_, field)| *field);
        if is_negated || (field.is_none() && !["has", "near"].contains(&word)) {
            let kinds = if is_negated { "a state" } else { "a number from 1, a state or a filter" };
            let mut error = self.fault(start, &format!("{} is not {kinds}", quote_short(word, 40)));
            let states: Vec<String> = State::VARIANTS.iter().map(json_name).collect();
            let known = states.iter().map(String::as_str).chain(OPPOSITES.map(|(name, _)| name));
            let known = known.chain(FIELDS.map(|(name, _)| name)).chain(["has", "near"]);
            error.suggestion.insert_str(0, &did_you_mean(word, known));
            return Err(error);
        }
        let operator = ['*', '~'].into_iter().find(|operator| field.is_some() && self.eat(*operator));
        if !self.eat('=') {
            return Err(self.fault(self.at, if field.is_some() { "expected =, *= or ~=" } else { "expected =" }));
        }
        if word == "has" {
            return self.nested().map(Filter::Has);
        }
        if !self.eat('"') {
            return Err(self.fault(self.at, "expected a text in double quotes"));
        }
        let opening = self.at;
        let text = self.quoted(operator == Some('~'))?;
        Ok(match (field, operator) {
            (None, _) => Filter::Near(text),
            (Some(field), None) => Filter::Field(field, Test::Equals(text)),
            (Some(field), Some('*')) => Filter::Field(field, Test::Contains(text)),
            (Some(field), Some(_)) => {
                let pattern = Pattern::new(&text).map_err(|bad| {
                    let at = self.text.floor_char_boundary(opening + bad.offset);
                    self.fault(at, &format!("a bad pattern ({})", bad.what))
                })?;
                Filter::Field(field, Test::Matches(pattern))
            }
        })
    }

    fn nested(&mut self) -> Result<Selector> {
        if self.depth == MAX_NESTING {
            return Err(self.fault(self.at, &format!("has within has, more than {MAX_NESTING} times")));
        }
        self.depth += 1;
        let inner = self.steps();
        self.depth -= 1;
        inner
    }
}

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(field, test) => {
                let name = FIELDS.iter().find(|(_, known)| known == field).map_or("", |(name, _)| name);
                match test {
                    Test::Equals(whole) => write!(f, "[{name}={}]", quote(whole)),
                    Test::Contains(part) => write!(f, "[{name}*={}]", quote(part)),
                    Test::Matches(pattern) => write!(f, "[{name}~={}]", quote(pattern.as_str())),
                }
            }
            Self::State(state, is_wanted) => write!(f, "[{}{}]", if *is_wanted { "" } else { "!" }, json_name(state)),
            Self::Has(inner) => write!(f, "[has={inner}]"),
            Self::Near(words) => write!(f, "[near={}]", quote(words)),
            Self::HasText(words) => write!(f, "[has text({words})]"),
            Self::Not(inner) => write!(f, "[not {inner}]"),
        }
    }
}
