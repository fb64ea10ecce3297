//! Tells whether a press commits: deletes, sends, pays or overwrites. `words.txt` has the words, and says what each
//! list is for.

mod answers;
mod commands;
mod phrases;
mod sentences;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use aquarium_elements::effect::{Effect, Evidence, Press};

use self::{
    commands::Deed,
    phrases::{Phrases, words_of},
};

const BUILT_IN: &str = include_str!("words.txt");
/// As in "werden von der Festplatte dauerhaft gelöscht".
const MAX_WORDS_BETWEEN: usize = 6;

pub struct CommitWords {
    lists: HashMap<&'static str, Phrases>,
    /// A list's name, and the one or two lists whose phrases count for it too.
    rules: Vec<(&'static str, &'static str)>,
    /// The person's own, which count wherever they stand.
    own: Phrases,
}

impl CommitWords {
    pub fn new(own: &[String]) -> Self {
        let mut lists: HashMap<&str, Vec<&str>> = HashMap::new();
        let lines = || BUILT_IN.lines().filter(|it| !it.starts_with('#'));
        for (name, phrases) in lines().filter_map(|it| it.split_once(':')) {
            lists.entry(name).or_default().extend(phrases.split(','));
        }
        let lists = lists.into_iter().map(|(name, phrases)| (name, Phrases::new(phrases.into_iter()))).collect();
        let rules = lines().filter_map(|it| it.split_once(" = ")).collect();
        Self { lists, rules, own: Phrases::new(own.iter().map(String::as_str)) }
    }

    fn list(&self, name: &str) -> &Phrases {
        &self.lists[name]
    }

    fn has(&self, name: &str, words: &[String]) -> bool {
        let mut rules = self.rules.iter().filter(|(list, _)| *list == name);
        self.list(name).are_in(words) || rules.any(|(_, rule)| rule.split(" + ").all(|part| self.has(part, words)))
    }

    fn without(&self, names: [&str; 2], words: &[String]) -> Vec<String> {
        self.list(names[1]).taken_from(&self.list(names[0]).taken_from(words))
    }

    /// Whether a phrase of the second list closely follows one of the first.
    fn are_near(&self, first: &str, second: &str, words: &[String]) -> bool {
        let starts_soon = |rest: &[String]| {
            (0..rest.len().min(MAX_WORDS_BETWEEN + 1)).any(|gap| self.list(second).start(&rest[gap..]))
        };
        self.list(first).each_after(words).any(starts_soon)
    }

    /// The first of an input's presses that commits.
    pub fn committing<'e>(&self, effect: &'e Effect) -> Option<&'e Press> {
        effect.presses().iter().find(|press| self.commit(press))
    }

    /// The less sure it is that a name is a command, the more it has to read like one.
    pub fn commit(&self, press: &Press) -> bool {
        let (words, deed) = (words_of(&press.name), self.deed(&press.name, &press.context));
        let is_own = self.own.are_in(&words);
        let sending = ["sends", "sends-if-first"].map(|name| self.list(name));
        match (press.evidence, deed) {
            (Evidence::Control, _) => is_own || deed.is_some() || self.commits_as_answer(press),
            (Evidence::Choice, Some(Deed::Sends)) => is_own || sending.iter().any(|it| it.start(&words)),
            (Evidence::Choice, _) => is_own || deed.is_some(),
            (Evidence::Row, Some(Deed::Sends)) => sending.iter().any(|it| it.are_all(&words)),
            (Evidence::Row, Some(Deed::Removes)) => {
                ["removes", "clears", "clears-if-first"].iter().any(|it| self.list(it).start(&words))
            }
            (Evidence::Row, None) => self.own.start(&words),
            (Evidence::Neighbour, _) => is_own || deed == Some(Deed::Sends),
            (Evidence::Draft, _) => self.has("drafts", &words),
        }
    }
}
