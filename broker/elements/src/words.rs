//! Comparing words as a person reads them, to whom one space is like another.

use aquarium_protocols::{
    locator::Words,
    selector::{Test, loose_name},
};
use unicode_normalization::UnicodeNormalization;

/// A soft hyphen, a space with no width, or a mark of the writing direction.
fn is_undrawn(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

/// Each run of white space becomes one space, at the ends too.
fn with_single_spaces(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.nfc().filter(|c| !is_undrawn(*c)) {
        if !c.is_whitespace() {
            plain.push(c);
        } else if !plain.ends_with(' ') {
            plain.push(' ');
        }
    }
    plain
}

pub fn normalised(text: &str) -> String {
    with_single_spaces(text).trim().into()
}

/// A name as a caller may give it: loosely, and without the star of a required field, the arrow of a wizard's button
/// or the shortcut in a tooltip.
pub fn near_name(name: &str) -> String {
    let is_shortcut =
        |keys: &str| keys.ends_with(')') && ["ctrl+", "alt+", "shift+"].iter().any(|it| keys.starts_with(it));
    let loose = loose_name(&normalised(name));
    let word = loose.rsplit_once('(').filter(|(_, keys)| is_shortcut(keys)).map_or(&*loose, |(word, _)| word);
    Some(loose_name(word.trim_end_matches('*').trim_end_matches(" >").trim_start_matches("< ")))
        .filter(|it| !it.is_empty())
        .unwrap_or(loose)
}

/// A space at an end of `part` also matches the end of `text`.
pub fn contains(text: &str, part: &str) -> bool {
    !text.is_empty() && (text.contains(part) || format!(" {} ", normalised(text)).contains(&with_single_spaces(part)))
}

/// For a name or a text.
pub fn pass(test: &Test, words: &str) -> bool {
    pass_exactly(test, words)
        || match test {
            Test::Equals(whole) => normalised(words) == normalised(whole),
            Test::Contains(_) => false,
            Test::Matches(pattern) => pattern.is_match(&normalised(words)),
        }
}

/// For a locator, or for one of its assertions.
pub fn fit(words: &Words, text: &str) -> bool {
    let plain = |text: &str| if words.ignores_case { normalised(text).to_lowercase() } else { normalised(text) };
    match &words.test {
        Test::Equals(whole) => plain(text) == plain(whole),
        Test::Contains(part) => plain(text).contains(&plain(part)),
        pattern => pass(pattern, text),
    }
}

/// For an id, or a value that was typed. It is another value with another space in it.
pub fn pass_exactly(test: &Test, value: &str) -> bool {
    match test {
        Test::Equals(whole) => value == whole,
        Test::Contains(part) => part.is_empty() || contains(value, part),
        Test::Matches(pattern) => pattern.is_match(value),
    }
}

#[cfg(test)]
mod tests {
    use super::near_name;

    #[test]
    fn a_star_and_a_shortcut_are_no_part_of_a_name() {
        let names = ["Email: *", "Save (Ctrl+S)", "Save (3)", "*", "(Ctrl+S)"];
        assert_eq!(names.map(near_name), ["email", "save", "save (3)", "*", "(ctrl+s)"]);
    }
}
