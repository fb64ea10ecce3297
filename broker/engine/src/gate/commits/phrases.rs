//! Finding phrases among words, in languages that put spaces between them and in those that do not.

use aquarium_protocols::selector::loose_name;
use unicode_normalization::UnicodeNormalization;

/// Chinese and Japanese have no spaces, so each of their characters counts as a word.
fn stands_alone(c: char) -> bool {
    c >= '\u{2e80}' && !('\u{ac00}'..='\u{d7af}').contains(&c)
}

/// In lower case, and with no mnemonic's mark.
pub fn words_of(text: &str) -> Vec<String> {
    // Invisible characters can sit inside a word.
    let visible = loose_name(text).replace(['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'], "");
    let spaced: String =
        visible.nfkc().flat_map(|c| if stands_alone(c) { vec![' ', c, ' '] } else { vec![c] }).collect();
    spaced.split(|c: char| !c.is_alphanumeric() && c != '*').filter(|word| !word.is_empty()).map(Into::into).collect()
}

/// Each is whole words. One that ends in `*` is the start of a word, and `*` alone is any word.
pub struct Phrases(Vec<Vec<String>>);

fn is_like(pattern: &str, word: &str) -> bool {
    let word = word.trim_matches('*');
    pattern.strip_suffix('*').map_or(word == pattern, |start| word.starts_with(start))
}

impl Phrases {
    pub fn new<'a>(phrases: impl Iterator<Item = &'a str>) -> Self {
        Self(phrases.map(words_of).filter(|phrase| !phrase.is_empty()).collect())
    }

    /// The words after the longest phrase that `words` start with.
    fn after<'w>(&self, words: &'w [String]) -> Option<&'w [String]> {
        let fits = |it: &&Vec<String>| words.len() >= it.len() && it.iter().zip(words).all(|(a, b)| is_like(a, b));
        Some(&words[self.0.iter().filter(fits).map(Vec::len).max()?..])
    }

    pub fn start(&self, words: &[String]) -> bool {
        self.after(words).is_some()
    }

    pub fn are_all(&self, words: &[String]) -> bool {
        self.after(words).is_some_and(<[String]>::is_empty)
    }

    /// The words after each place where one of these stands.
    pub fn each_after<'w>(&self, words: &'w [String]) -> impl Iterator<Item = &'w [String]> {
        (0..words.len()).filter_map(|start| self.after(&words[start..]))
    }

    pub fn are_in(&self, words: &[String]) -> bool {
        self.each_after(words).next().is_some()
    }

    /// `words` without these phrases.
    pub fn taken_from(&self, mut words: &[String]) -> Vec<String> {
        let mut left = Vec::new();
        while let Some((first, rest)) = words.split_first() {
            let after = self.after(words);
            left.extend(after.is_none().then(|| first.clone()));
            words = after.unwrap_or(rest);
        }
        left
    }
}
