//! The target grammar: a ref, or a selector such as `dialog "Print" > button "OK"`.

mod filter;

use std::fmt;

pub use filter::{Field, Filter, Test};

use crate::{
    Error, Result,
    element::{Ref, State},
    limits::{MAX_SELECTOR_BYTES, MAX_SELECTOR_STEPS},
    locator::{self, By},
    role::Role,
    text::{did_you_mean, quote, quote_short},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    Ref(Ref),
    Selector(Selector),
}

/// Each step looks among the descendants of what the step before it matched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector(pub Vec<Step>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub role: Option<Role>,
    pub name: Option<String>,
    /// A locator's step. This then decides what matches, in place of the role and the name.
    pub by: Option<By>,
    pub filters: Vec<Filter>,
    /// Which of the matches, from 1.
    pub index: Option<usize>,
    /// The index counts from the last match.
    pub counts_back: bool,
    /// The filters that follow the index, and so apply to that one match.
    pub checks: Vec<Filter>,
}

impl Selector {
    pub(crate) fn parse(text: &str) -> Result<Self> {
        Parser { text, at: 0, depth: 0 }.selector()
    }

    /// Its steps, and those of every selector within it.
    pub fn all_steps(&self) -> Vec<&Step> {
        let mut all = Vec::new();
        for step in &self.0 {
            all.push(step);
            if let Some(By::Either(one, other) | By::Both(one, other)) = &step.by {
                all.extend(one.all_steps().into_iter().chain(other.all_steps()));
            }
            for filter in step.filters.iter().chain(&step.checks) {
                if let Filter::Has(inner) = filter.unnegated() {
                    all.extend(inner.all_steps());
                }
            }
        }
        all
    }

    /// Whether any of its filters passes `test`, those within `has` too.
    pub fn has_filter(&self, test: &impl Fn(&Filter) -> bool) -> bool {
        self.all_steps().iter().flat_map(|step| step.filters.iter().chain(&step.checks)).any(|it| test(it.unnegated()))
    }

    /// Whether it goes by Playwright's rules, under which no match is preferred to another in the same window.
    pub fn is_locator(&self) -> bool {
        self.all_steps().iter().any(|step| step.by.is_some()) || self.has_filter(&|it| matches!(it, Filter::HasText(_)))
    }

    /// Whether it asks about what an element's [`crate::element::Details`] hold.
    pub fn needs_details(&self) -> bool {
        self.has_filter(&|filter| matches!(filter, Filter::Field(Field::Id | Field::Description, _)))
    }

    /// Whether it takes whole texts, or can mean an object that only holds others.
    pub fn needs_texts(&self) -> bool {
        self.has_filter(&|filter| matches!(filter, Filter::Field(Field::Id | Field::Text | Field::Value, _)))
    }

    /// Whether words that are only drawn could match it. They have no role but `text`, and no id, value or state.
    pub fn fits_pixels(&self) -> bool {
        let is_beyond = |filter: &Filter| match filter {
            Filter::Field(field, _) => !matches!(field, Field::Name | Field::Text),
            Filter::State(state, _) => *state != State::FromPixels,
            Filter::Has(_) | Filter::Near(_) | Filter::HasText(_) | Filter::Not(_) => false,
        };
        let fits = |role: Role| matches!(role, Role::Label | Role::Text | Role::Window);
        let fits = |step: &Step| match &step.by {
            Some(By::Role { .. }) => step.role.is_some_and(fits),
            Some(By::Placeholder(_) | By::AltText(_) | By::TestId { .. }) => false,
            _ => step.role.is_none_or(fits),
        };
        self.0.iter().all(fits) && !self.has_filter(&is_beyond)
    }
}

const EXAMPLES: &str = r#"Selectors look like button "Save", textbox, listitem[2] or dialog "Print" > button "OK"."#;

impl Target {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > MAX_SELECTOR_BYTES {
            return Err(Error::invalid(format!("a target may be {MAX_SELECTOR_BYTES} bytes at most"), "Use a ref."));
        }
        if text.trim_start().starts_with('@') {
            return parse_ref(text.trim()).map(Self::Ref);
        }
        locator::links_in(text)
            .map_or_else(|| Selector::parse(text), |links| locator::compile(&links?))
            .map(Self::Selector)
    }
}

fn parse_ref(text: &str) -> Result<Ref> {
    text[1..]
        .split_once(":e")
        .filter(|(tag, _)| !tag.is_empty() && tag.bytes().all(|byte| byte.is_ascii_alphanumeric()))
        .and_then(|(tag, number)| Some(Ref { tag: tag.into(), number: number.parse().ok()? }))
        .ok_or_else(|| {
            Error::invalid(
                format!("{} is not a whole ref", quote_short(text, 60)),
                "Copy the ref with its tag, as in @k3f:e8. Quote a name that starts with @.",
            )
        })
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    /// How many `has` filters it is within.
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_spaces(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    fn eat(&mut self, c: char) -> bool {
        self.skip_spaces();
        let found = self.rest().starts_with(c);
        self.at += if found { c.len_utf8() } else { 0 };
        found
    }

    fn fault(&self, at: usize, what: &str) -> Error {
        let position = self.text[..at].chars().count() + 1;
        let message = format!("{what} at position {position} of the selector {}", quote_short(self.text, 120));
        Error::invalid(message, EXAMPLES).with("position", position)
    }

    fn selector(mut self) -> Result<Selector> {
        let selector = self.steps()?;
        if self.rest().is_empty() { Ok(selector) } else { Err(self.fault(self.at, "expected > or the end")) }
    }

    fn steps(&mut self) -> Result<Selector> {
        let mut steps = vec![self.step()?];
        while self.eat('>') {
            if steps.len() == MAX_SELECTOR_STEPS {
                return Err(self.fault(self.at, &format!("more than {MAX_SELECTOR_STEPS} steps")));
            }
            steps.push(self.step()?);
        }
        Ok(Selector(steps))
    }

    fn step(&mut self) -> Result<Step> {
        self.skip_spaces();
        let start = self.at;
        self.at += self
            .rest()
            .find(|c| matches!(c, '"' | '[' | '>') || (c == ']' && self.depth > 0))
            .unwrap_or(self.rest().len());
        let bare = self.text[start..self.at].trim_end();
        let mut step = Step { role: Role::parse(bare), ..Step::default() };
        if self.eat('"') {
            if step.role.is_none() && !bare.is_empty() {
                let mut error = self.fault(start, &format!("{} is not a role", quote_short(bare, 40)));
                error.suggestion.insert_str(0, &did_you_mean(bare, Role::ALL.iter().map(|role| role.name())));
                return Err(error);
            }
            step.name = Some(self.quoted(false)?);
        } else if bare.is_empty() {
            // A filter says enough by itself, and an index does not.
            let filter = self.rest().strip_prefix('[').map(str::trim_start);
            if filter.is_none_or(|filter| filter.starts_with(|c: char| c.is_ascii_digit())) {
                return Err(self.fault(start, "expected a role or a name"));
            }
        } else if step.role.is_none_or(Role::yields_to_names) {
            step = Step { name: Some(bare.into()), ..Step::default() };
        }
        while self.eat('[') {
            self.bracket(&mut step)?;
        }
        Ok(step)
    }

    fn bracket(&mut self, step: &mut Step) -> Result<()> {
        let opening = self.at - 1;
        if !self.rest().contains(']') {
            return Err(self.fault(opening, "a [ that is never closed"));
        }
        if self.rest().trim_start().starts_with(|c: char| c.is_ascii_alphabetic() || c == '!') {
            let filter = self.filter()?;
            if step.index.is_some() { &mut step.checks } else { &mut step.filters }.push(filter);
        } else if step.index.is_some() || *step == Step::default() {
            return Err(self.fault(self.at, "expected a filter"));
        } else {
            step.index = Some(self.index()?);
        }
        if self.eat(']') { Ok(()) } else { Err(self.fault(self.at, "expected ]")) }
    }

    /// A pattern has escapes of its own, which are left as they are.
    fn quoted(&mut self, is_pattern: bool) -> Result<String> {
        let opening = self.at - 1;
        let mut name = String::new();
        loop {
            let c = self.next().ok_or_else(|| self.fault(opening, "a quote that is never closed"))?;
            match c {
                '"' => return Ok(name),
                '\\' if is_pattern && !self.rest().starts_with(['"', '\\', 'n', 't', 'u']) => name.push(c),
                '\\' => name.push(self.escape()?),
                c => name.push(c),
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn escape(&mut self) -> Result<char> {
        let backslash = self.at - 1;
        let escaped = match self.next() {
            Some(c @ ('"' | '\\')) => Some(c),
            Some('n') => Some('\n'),
            Some('t') => Some('\t'),
            Some('u') => self.rest().strip_prefix('{').and_then(|rest| rest.split_once('}')).and_then(|(hex, _)| {
                self.at += hex.len() + 2;
                char::from_u32(u32::from_str_radix(hex, 16).ok()?)
            }),
            _ => None,
        };
        escaped.ok_or_else(|| self.fault(backslash, r#"an unknown escape (write \" or \\)"#))
    }

    fn index(&mut self) -> Result<usize> {
        let digits = self.rest().split(']').next().unwrap_or_default();
        let index = digits.trim().parse().ok().filter(|index| *index > 0);
        let index = index.ok_or_else(|| self.fault(self.at, "expected a number from 1"))?;
        self.at += digits.len();
        Ok(index)
    }
}

/// A list's bullet, or a character for which an icon font draws a picture.
fn is_icon(c: char) -> bool {
    matches!(c, '•' | '◦' | '▪' | '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
}

/// A name with case, mnemonics, icons, extra spaces and a trailing `…` or `:` taken out.
pub fn loose_name(name: &str) -> String {
    let without_icons = name.replace(is_icon, " ");
    let mut name = if without_icons.trim().is_empty() { name.trim() } else { without_icons.trim() };
    loop {
        let shorter = name.trim_end_matches(['…', ':', '：']).trim_end_matches("...").trim_end();
        // Chinese and Japanese put the mnemonic after the word: 保存(S).
        let shorter = shorter
            .strip_suffix(')')
            .and_then(|open| open.rsplit_once('('))
            .filter(|(word, key)| !word.is_ascii() && key.trim_start_matches(['_', '&']).len() == 1)
            .map_or(shorter, |(word, _)| word);
        if shorter == name || shorter.is_empty() {
            break;
        }
        name = shorter;
    }
    let unmarked = name.replace(['_', '&'], "");
    let name = if unmarked.trim().is_empty() { name } else { &unmarked };
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words: Vec<String> =
            self.role.map(|role| role.to_string()).into_iter().chain(self.name.as_deref().map(quote)).collect();
        f.write_str(&self.by.as_ref().map_or_else(|| words.join(" "), By::to_string))?;
        self.filters.iter().try_for_each(|filter| filter.fmt(f))?;
        self.index.map_or(Ok(()), |index| write!(f, "[{}{index}]", if self.counts_back { "-" } else { "" }))?;
        self.checks.iter().try_for_each(|filter| filter.fmt(f))
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(Step::to_string).collect::<Vec<_>>().join(" > "))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(reference) => reference.fmt(f),
            Self::Selector(selector) => selector.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn canonical(text: &str) -> String {
        Target::parse(text).unwrap().to_string()
    }

    #[test]
    fn a_lower_case_role_is_a_role_and_any_other_word_is_a_name() {
        assert_eq!(canonical("textbox"), "textbox");
        assert_eq!(canonical("Button"), r#""Button""#);
        assert_eq!(canonical(" Save As… "), r#""Save As…""#);
        assert_eq!(canonical(r#"dialog"Print">button "O\"K" [2]"#), r#"dialog "Print" > button "O\"K"[2]"#);
    }

    #[test]
    fn a_fault_gives_its_position() {
        for (text, position) in
            [(r#"button "Save"#, 8), ("listitem[0]", 10), ("a > ", 5), (r#"buton "é""#, 1), (r#""é" x"#, 5), ("", 1)]
        {
            let error = Target::parse(text).unwrap_err();
            assert_eq!(error.details["position"], position, "{text}");
            assert!(error.suggestion.contains(r#"button "Save""#));
        }
        assert!(Target::parse("@e8").unwrap_err().suggestion.contains("tag"));
    }

    #[test]
    fn filters_read_back_as_they_were_written() {
        for text in [
            r#"button[id="save"]"#,
            r#"[name*="ave"][!disabled][2][checked]"#,
            r#"row[has=cell "Ada" > [value="a]b"]] > button "Edit""#,
            r#"row[has=checkbox][has=row[has="x"]]"#,
            r#"textbox[near="Find"]"#,
        ] {
            assert_eq!(canonical(text), text);
        }
        assert_eq!(canonical(r#"[ name ~= "^Row \d+$" ]"#), r#"[name~="^Row \\d+$"]"#);
        assert_eq!(canonical("radio[enabled][unchecked][!enabled]"), "radio[!disabled][!checked][disabled]");
        assert_eq!(canonical("a]b"), r#""a]b""#);
        for (text, position) in [
            ("button[checkd]", 8),
            ("button[!name]", 9),
            ("[id=save]", 5),
            (r#"[name~="é(b"]"#, 10),
            (r#"[near*="x"]"#, 6),
            ("button[1][2]", 11),
            ("[2]", 1),
            ("row[has=cell", 4),
        ] {
            assert_eq!(Target::parse(text).unwrap_err().details["position"], position, "{text}");
        }
    }

    #[test]
    fn loose_names_ignore_decoration() {
        for name in ["Save _As…", "save as...", "Save &As:", " SAVE  AS "] {
            assert_eq!(loose_name(name), "save as");
        }
        assert_eq!(loose_name("保存(_S)…"), "保存");
        assert_eq!((loose_name("…"), loose_name("&"), loose_name("f(x)")), ("…".into(), "&".into(), "f(x)".into()));
    }

    fn any_step() -> impl Strategy<Value = Step> {
        (
            prop::option::of(prop::sample::select(Role::ALL)),
            prop::option::of("(?s).{0,10}"),
            prop::option::of(1..99usize),
        )
            .prop_filter("a step names something", |(role, name, _)| role.is_some() || name.is_some())
            // Alone, such a role's word is read as a name, and stands for the role if nothing has that name.
            .prop_filter("it parses", |(role, name, _)| name.is_some() || !role.is_some_and(Role::yields_to_names))
            .prop_map(|(role, name, index)| Step { role, name, index, ..Step::default() })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), cases: 2000, ..Default::default() })]

        #[test]
        fn a_printed_selector_reads_back(steps in prop::collection::vec(any_step(), 1..5)) {
            let selector = Selector(steps);
            prop_assert_eq!(Target::parse(&selector.to_string()), Ok(Target::Selector(selector)));
        }

        #[test]
        fn any_text_reads_stably_or_is_refused(text in r#"(button|has=|name~=|!checked|[ "\\\[\]>@:e1u{}é(])*"#) {
            match Target::parse(&text) {
                Ok(target) => prop_assert_eq!(Target::parse(&target.to_string()), Ok(target)),
                Err(error) => prop_assert_eq!(error.code, crate::Code::InvalidArgs),
            }
        }
    }
}
