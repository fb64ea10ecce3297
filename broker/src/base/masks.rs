//! Taking secrets out of answers and traces.

use aquarium_protocols::{Result, answer::Answer, text::quote};
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use serde_json::Value;

pub const STAND_IN: &str = "‹secret›";

/// Less of a secret than this, before a cut, is left.
const LEAST_TELLING_BYTES: usize = 4;
/// This much of its start is masked wherever it stands. Less may be an ordinary word.
const LEAST_UNCOMMON_BYTES: usize = 12;
/// Their values are Aquarium's own words, which a secret such as "pass" must not spoil.
const FIXED_WORDS: [&str; 6] = ["delivery", "mode", "ref", "role", "state", "states"];

#[derive(Default)]
pub struct Masks(Vec<String>);

/// How many bytes at the start of `text` spell `byte`: as it is, as in a URL, or quoted for a shell.
fn spelling(text: &[u8], byte: u8) -> Option<usize> {
    let in_url =
        text.get(..3).is_some_and(|it| it[0] == b'%' && it.eq_ignore_ascii_case(format!("%{byte:02x}").as_bytes()));
    match (text, byte) {
        _ if in_url => Some(3),
        ([b'\'', b'\\', b'\'', b'\'', ..], b'\'') => Some(4),
        ([b'\\', next, ..], _) if *next == byte && byte.is_ascii_punctuation() => Some(2),
        ([b'+', ..], b' ') => Some(1),
        _ => (text.first() == Some(&byte)).then_some(1),
    }
}

/// The length of the line break at the start of `text`, as it is or quoted, with the margins around it.
fn break_at(text: &[u8]) -> usize {
    let (mut length, mut has_break) = (0, false);
    loop {
        match text[length..] {
            [b'\r' | b'\n', ..] => (length, has_break) = (length + 1, true),
            [b'\\', b'r' | b'n', ..] => (length, has_break) = (length + 2, true),
            [b' ' | b'|', ..] => length += 1,
            _ => return if has_break { length } else { 0 },
        }
    }
}

/// The length of `form` at the start of `text`, where it may be wrapped over lines, or cut short.
fn length_at(text: &[u8], form: &[u8], least_start: usize) -> Option<usize> {
    if text.starts_with(form) {
        return Some(form.len());
    }
    let mut length = 0;
    for (done, byte) in form.iter().enumerate() {
        let before_break = length;
        if done > 0 && spelling(&text[length..], *byte).is_none() {
            length += break_at(&text[length..]);
        }
        let rest = &text[length..];
        let is_cut = || ["\"…", "…", "..."].iter().any(|mark| rest.starts_with(mark.as_bytes()));
        match spelling(rest, *byte) {
            Some(more) => length += more,
            None => {
                let is_whole_letter = text.get(before_break).is_none_or(|next| next & 0xc0 != 0x80);
                let is_telling = done >= least_start || (done >= LEAST_TELLING_BYTES && is_cut());
                return (is_telling && is_whole_letter).then_some(before_break);
            }
        }
    }
    Some(length)
}

impl Masks {
    pub const NONE: Self = Self(Vec::new());

    /// Also the forms that programs commonly print it in: quoted, and in base64.
    pub fn add(&mut self, secret: &str) {
        let unquoted = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
        self.0.extend([secret.into(), unquoted(quote(secret)), unquoted(Value::from(secret).to_string())]);
        // Within a longer text, as in `user:secret`, it may start at any of three places in a group.
        for skipped in 0..3 {
            let rest = secret.as_bytes().get(skipped..).unwrap_or_default();
            self.0.extend(Some(STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3])).filter(|it| it.len() >= 8));
        }
        self.0.retain(|form| !form.is_empty());
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
    }

    pub fn longest(&self) -> usize {
        self.0.first().map_or(0, String::len)
    }

    pub fn text(&self, text: &mut String) {
        self.with_starts(text, LEAST_UNCOMMON_BYTES, false);
    }

    /// An app may print a field's text after every key.
    pub fn output(&self, text: &mut String) {
        self.with_starts(text, LEAST_TELLING_BYTES, false);
    }

    /// The same for lines of output, over which a secret may be wrapped. Each stays a line of its own.
    pub fn lines(&self, lines: &mut [&mut String]) {
        let mut text = lines.iter().map(|it| it.as_str()).collect::<Vec<_>>().join("\n");
        self.with_starts(&mut text, LEAST_TELLING_BYTES, true);
        lines.iter_mut().zip(text.split('\n')).for_each(|(line, masked)| masked.clone_into(line));
    }

    fn with_starts(&self, text: &mut String, least_start: usize, keeps_lines: bool) {
        if self.0.is_empty() {
            return;
        }
        let (mut masked, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
        while let Some(first) = rest.first() {
            let found = match rest.starts_with(STAND_IN.as_bytes()) {
                true => Some(STAND_IN.len()),
                false => self.0.iter().filter_map(|form| length_at(rest, form.as_bytes(), least_start)).max(),
            };
            masked.extend(if found.is_some() { STAND_IN.as_bytes() } else { std::slice::from_ref(first) });
            masked.extend(rest[..found.unwrap_or(0)].iter().filter(|it| keeps_lines && **it == b'\n'));
            rest = &rest[found.unwrap_or(1)..];
        }
        *text = String::from_utf8_lossy(&masked).into();
    }

    pub fn value(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => {
                for item in items {
                    self.value(item);
                }
            }
            Value::Object(fields) => {
                for (_, field) in fields.iter_mut().filter(|(name, _)| !FIXED_WORDS.contains(&name.as_str())) {
                    self.value(field);
                }
            }
            _ => {}
        }
    }

    pub fn outcome(&self, outcome: &mut Result<Answer>) {
        match outcome {
            _ if self.0.is_empty() => {}
            Ok(answer) => {
                self.text(&mut answer.text);
                self.value(&mut answer.data);
            }
            Err(error) => {
                self.text(&mut error.message);
                self.text(&mut error.suggestion);
                for detail in error.details.values_mut() {
                    self.value(detail);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_in_the_forms_that_programs_print() {
        let mut masks = Masks::default();
        masks.add("Tr0b!x~ é'z%");
        for (printed, masked) in [
            ("p=Tr0b%21x~+%C3%a9%27z%25&q", "p=‹secret›&q"),
            (r"'Tr0b!x~ é'\''z%'", "'‹secret›'"),
            ("VHIwYiF4\nfiDDqSd6JQ==", "‹secret›JQ=="),
            (r#""xTr0b!x"…(94 chars)"#, r#""x‹secret›"…(94 chars)"#),
            (r#""$ Tr0b!\nx~ é'z% ok""#, r#""$ ‹secret› ok""#),
            ("  | Tr0  \n  | b!x~ é'z%", "  | ‹secret›"),
            ("assert 'Tr0b!...' == ''", "assert '‹secret›...' == ''"),
            ("Tr0b, and Tr0", "Tr0b, and Tr0"),
        ] {
            let mut text = printed.to_owned();
            masks.text(&mut text);
            assert_eq!(text, masked);
        }
        let mut keystrokes = "Tr0\nTr0b\nTr0b!x\n".to_owned();
        masks.output(&mut keystrokes);
        assert_eq!(keystrokes, "Tr0\n‹secret›\n‹secret›\n");
    }
}
