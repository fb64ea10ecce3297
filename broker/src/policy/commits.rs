//! Tells from a control's name whether pressing it commits: deletes, sends, pays or overwrites.

use aquarium_protocols::selector::loose_name;

const BUILT_IN: &str = include_str!("commit_words.txt");

/// Each is a phrase of whole words. A word that ends in `*` is the start of one.
pub struct CommitWords(Vec<Vec<String>>);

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
    pub fn new(extra: &[String]) -> Self {
        let built_in = BUILT_IN.lines().filter(|line| !line.starts_with('#')).flat_map(|line| line.split(','));
        Self(
            built_in
                .chain(extra.iter().map(String::as_str))
                .map(words_of)
                .filter(|phrase| !phrase.is_empty())
                .collect(),
        )
    }

    pub fn are_in(&self, name: &str) -> bool {
        let words = words_of(name);
        let starts_here =
            |phrase: &[String], run: &[String]| phrase.iter().zip(run).all(|(it, word)| is_like(it, word));
        self.0.iter().any(|phrase| words.windows(phrase.len()).any(|run| starts_here(phrase, run)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
            assert!(words.are_in(name), "{name}");
        }
    }

    #[test]
    fn names_that_do_not() {
        let words = CommitWords::new(&[]);
        for name in
            ["OK", "Save", "Cancel", "Sender", "Payload", "Deleted Items", "Sent", "Sort order", "Display", "保存", ""]
        {
            assert!(!words.are_in(name), "{name}");
        }
    }
}
