//! Tells from a control's name whether pressing it commits: deletes, sends, pays or overwrites.

use aquarium_elements::effect::{Evidence, Press};
use aquarium_protocols::selector::loose_name;

const BUILT_IN: &str = include_str!("commit_words.txt");

/// Whole words. One that ends in `*` is the start of a word.
type Phrase = Vec<String>;

pub struct CommitWords {
    removing: Vec<Phrase>,
    sending: Vec<Phrase>,
}

fn words_of(text: &str) -> Vec<String> {
    // Invisible characters can sit inside a word.
    let visible = loose_name(text).replace(['\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{2060}', '\u{feff}'], "");
    visible.split(|c: char| !c.is_alphanumeric() && c != '*').filter(|word| !word.is_empty()).map(Into::into).collect()
}

fn is_like(pattern: &str, word: &str) -> bool {
    // Chinese and Japanese have no spaces between words.
    if pattern.starts_with(|c| c >= '\u{2e80}') {
        return word.contains(pattern);
    }
    let word = word.trim_matches('*');
    pattern.strip_suffix('*').map_or(word == pattern, |start| word.starts_with(start))
}

impl CommitWords {
    /// The person's own words count as both kinds.
    pub fn new(extra: &[String]) -> Self {
        let of_kind = |kind: &str| {
            let built_in = BUILT_IN.lines().filter_map(|line| line.strip_prefix(kind)).flat_map(|line| line.split(','));
            built_in.chain(extra.iter().map(String::as_str)).map(words_of).filter(|phrase| !phrase.is_empty()).collect()
        };
        Self { removing: of_kind("removes:"), sending: of_kind("sends:") }
    }

    /// The less sure it is that a name is a command, the more it has to read like one.
    pub fn commit(&self, press: &Press) -> bool {
        let words = words_of(&press.name);
        let is_anywhere = |phrase: &Phrase| (0..words.len()).any(|start| starts_with(&words[start..], phrase));
        let is_first = |phrase: &Phrase| starts_with(&words, phrase);
        let is_all = |phrase: &Phrase| is_first(phrase) && phrase.len() == words.len();
        let (mut removing, mut sending) = (self.removing.iter(), self.sending.iter());
        match press.evidence {
            Evidence::Control => removing.chain(sending).any(is_anywhere),
            Evidence::Choice => removing.any(is_anywhere) || sending.any(is_first),
            Evidence::Row => removing.any(is_first) || sending.any(is_all),
            Evidence::Neighbour => sending.any(is_anywhere),
        }
    }
}

fn starts_with(words: &[String], phrase: &Phrase) -> bool {
    words.len() >= phrase.len() && phrase.iter().zip(words).all(|(pattern, word)| is_like(pattern, word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(name: &str, evidence: Evidence) -> Press {
        Press { name: name.into(), label: String::new(), evidence, area: None }
    }

    #[test]
    fn what_may_be_data_has_to_read_like_a_command() {
        let words = CommitWords::new(&[]);
        for (name, as_choice, as_row, as_neighbour) in [
            ("Erase account", true, true, false),
            ("Konto löschen", true, false, false),
            ("Send", true, true, true),
            ("Buy milk", true, false, true),
            ("Bank transfer", false, false, true),
        ] {
            let commits =
                [Evidence::Choice, Evidence::Row, Evidence::Neighbour].map(|it| words.commit(&press(name, it)));
            assert_eq!(commits, [as_choice, as_row, as_neighbour], "{name}");
        }
    }

    #[test]
    fn names_that_commit() {
        let words = CommitWords::new(&["launch missile*".into()]);
        for name in [
            "Delete",
            "_Delete…",
            "De&lete all",
            "Send now",
            "Pay $20",
            "Move to Trash",
            "Replace",
            "Don't Save",
            "Don’t save",
            "Supprimer",
            "Envoyer",
            "Löschen",
            "Jetzt kaufen",
            "Eliminar",
            "Pagar",
            "Удалить",
            "ОТПРАВИТЬ",
            "删除(D)",
            "立即支付",
            "刪除",
            "Del\u{200b}ete",
            "Launch missiles",
        ] {
            assert!(words.commit(&press(name, Evidence::Control)), "{name}");
        }
    }

    #[test]
    fn names_that_do_not() {
        let words = CommitWords::new(&[]);
        for name in
            ["OK", "Save", "Cancel", "Sender", "Payload", "Deleted Items", "Sent", "Sort order", "Display", "保存", ""]
        {
            assert!(!words.commit(&press(name, Evidence::Control)), "{name}");
        }
    }
}
