//! Tells whether a press commits: deletes, sends, pays or overwrites. `words.txt` has the words, and says what each
//! list is for.

mod phrases;
mod sentences;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use aquarium_elements::effect::{Context, Evidence, Press, Question};
use aquarium_protocols::text::quote_short;

use self::{
    phrases::{Phrases, words_of},
    sentences::{asked_and_told, has_price, without_names},
};

const BUILT_IN: &str = include_str!("words.txt");
const MAX_SHOWN_QUESTION_CHARS: usize = 200;
/// A heading with more words than this is a sentence.
const MAX_WORDS_OF_A_HEADING: usize = 8;
const MAX_WORDS_OF_A_PAGE: usize = 3;

pub struct CommitWords {
    lists: HashMap<&'static str, Phrases>,
    /// The person's own, which count wherever they stand.
    own: Phrases,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Deed {
    Removes,
    Sends,
}

/// Which answers to a question commit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stake {
    None,
    /// "Delete it?"
    Agreeing,
    /// "Save it first?"
    Declining,
}

fn opens_a_dialog(label: &str) -> bool {
    label.contains('…') || label.contains("...")
}

impl CommitWords {
    pub fn new(own: &[String]) -> Self {
        let mut lists: HashMap<&str, Vec<&str>> = HashMap::new();
        for (name, phrases) in BUILT_IN.lines().filter(|it| !it.starts_with('#')).filter_map(|it| it.split_once(':')) {
            lists.entry(name).or_default().extend(phrases.split(','));
        }
        let lists = lists.into_iter().map(|(name, phrases)| (name, Phrases::new(phrases.into_iter()))).collect();
        Self { lists, own: Phrases::new(own.iter().map(String::as_str)) }
    }

    fn list(&self, name: &str) -> &Phrases {
        &self.lists[name]
    }

    fn has(&self, name: &str, words: &[String]) -> bool {
        self.list(name).are_in(words)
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

    /// Whether an unread question could change the verdict.
    pub fn needs_question(&self, press: &Press) -> bool {
        let Question::Unread { is_in_dialog } = press.context.question else { return false };
        let words = words_of(&press.name);
        is_in_dialog || ["yes", "agrees", "no", "replaces"].iter().any(|name| self.list(name).start(&words))
    }

    /// For a press that commits only by what it answers, a clause that says so.
    pub fn question_answered_by(&self, press: &Press) -> Option<String> {
        match &press.context.question {
            _ if self.deed(&press.name, &press.context).is_some() || !self.commits_as_answer(press) => None,
            Question::OfDialog(text) | Question::Before(text) if !text.is_empty() => {
                Some(format!("which answers {}", quote_short(&text.replace('\n', " "), MAX_SHOWN_QUESTION_CHARS)))
            }
            _ => Some("whose question cannot be read".into()),
        }
    }

    /// What a label says that it does at once.
    fn deed(&self, label: &str, context: &Context) -> Option<Deed> {
        if opens_a_dialog(label) {
            return None;
        }
        let label = without_names(label);
        let words = self.list("idioms").taken_from(&words_of(&label));
        if self.has("discards", &words) {
            return Some(Deed::Removes);
        }
        if self.list("only-about").start(&words) || self.has("undoes", &words) {
            return None;
        }
        if self.trashes(&words_of(&label)) {
            return Some(Deed::Removes);
        }
        let clears = self.has("clears", &words)
            || (self.has("replaces", &words) && !self.has("searches", &words))
            || self.list("clears-if-first").start(&words);
        let is_stored = self.has("stored", &words);
        let is_in_document = self.has("formats", &words) || (!context.is_among_data && self.has("parts", &words));
        if context.is_among_data && self.list("to-the-cart").are_all(&words) {
            return None;
        }
        if (self.has("removes", &words) && (is_stored || !is_in_document)) || (clears && is_stored) {
            return Some(Deed::Removes);
        }
        let field = context.field.as_ref();
        let sends = self.has("sends", &words)
            || self.starts_a_clause("sends-if-first", &label)
            || self.list("sends-if-alone").are_all(&words)
            || (self.has("confirms", &words) && self.has("deals", &words))
            || (has_price(&label) && self.list("spends").start(&words))
            || (field.is_some_and(|it| it.is_multi_line) && self.starts_a_clause("sends-a-draft", &label));
        let searches = field.is_some_and(|it| it.is_for_search || self.has("searches", &words_of(&it.name)));
        let only_searches = if self.list("submits").are_all(&words) { searches } else { self.has("searches", &words) };
        let is_short = words.len() <= MAX_WORDS_OF_A_PAGE || !label.is_ascii();
        let names_a_page = is_short && self.list("pages").each_after(&words).any(<[String]>::is_empty);
        (sends && !only_searches && !names_a_page).then_some(Deed::Sends)
    }

    fn trashes(&self, words: &[String]) -> bool {
        let is_a_verb = matches!(words, [first, rest @ ..] if first == "trash" && !rest.is_empty() && !self.list("of-the-trash").start(rest));
        is_a_verb || (self.has("moves", words) && self.has("bins", words))
    }

    fn starts_a_clause(&self, list: &str, label: &str) -> bool {
        let label = label.to_lowercase().replace(" & ", ",").replace(" and ", ",");
        let without = |name: &str, words: Vec<String>| self.list(name).taken_from(&words);
        let mut clauses = label.split([',', ':', '+', '/', '–', '—']).map(words_of);
        clauses.any(|words| self.list(list).start(&without("fillers", without("idioms", words))))
    }

    fn commits_as_answer(&self, press: &Press) -> bool {
        let words = words_of(&press.name);
        let is = |name: &str| self.list(name).start(&words);
        let replaces = self.has("replaces", &words) && !self.has("searches", &words);
        let (text, is_of_dialog) = match &press.context.question {
            Question::None => return false,
            _ if opens_a_dialog(&press.name) => return false,
            Question::Unread { is_in_dialog } => return is("yes") || replaces || (*is_in_dialog && is("agrees")),
            Question::Before(text) if text.is_empty() => return is("yes") || self.list("replaces").are_all(&words),
            Question::OfDialog(text) => (text, true),
            Question::Before(text) => (text, false),
        };
        // "Close and lose your changes?", and Close.
        let repeats_question =
            || is("closes") && words.len() == 1 && words_of(&asked_and_told(text).0).contains(&words[0]);
        match self.stake(text) {
            _ if self.list("yes-elsewhere").are_all(&words) => true,
            Stake::None => false,
            Stake::Declining => is("no") || is("leaves"),
            Stake::Agreeing if is("yes") || is("leaves") || repeats_question() => true,
            Stake::Agreeing if self.has("declines", &words) || is("no") => false,
            // In a dialog, whatever does not decline is taken to agree.
            Stake::Agreeing => is("agrees") || replaces || (is_of_dialog && !words.is_empty()),
        }
    }

    fn stake(&self, text: &str) -> Stake {
        let text = without_names(text);
        let (asked, told) = asked_and_told(&text);
        let [asked, told] = [asked, told].map(|it| self.list("idioms").taken_from(&words_of(&it)));
        let all = [&asked[..], &told].concat();
        let asks = |name: &str| self.has(name, &asked);
        let offers_to_save = asks("saves") && self.has("changes", &all);
        let asks_to_commit = ["removes", "discards", "sends", "asks-to-send"].into_iter().any(asks)
            || self.own.are_in(&asked)
            || self.trashes(&asked)
            || (asks("replaces") && !self.has("searches", &all))
            || ((asks("clears") || asks("clears-if-first")) && asks("stored"))
            || (asks("confirms") && asks("deals"))
            || (has_price(&text) && !asked.is_empty() && !asks("benign") && !self.has("reports", &all))
            || ((asks("leaves") || asks("closes")) && !offers_to_save && self.has("unsaved", &all))
            || (offers_to_save && self.has("elsewhere", &all));
        let is_command = |line: &str| {
            line.split_whitespace().count() <= MAX_WORDS_OF_A_HEADING
                && !line.ends_with(['.', '。'])
                && self.deed(line, &Context::default()).is_some()
        };
        let warns = self.has("warns", &all)
            || (!asked.is_empty() && !asks("benign") && self.has("losses", &all))
            || (!self.has("reports", &all) && text.lines().take(2).any(is_command));
        match (asks_to_commit, offers_to_save) {
            // "Save or discard?"
            (true, true) if asks("or") => Stake::Declining,
            (true, _) => Stake::Agreeing,
            (false, true) => Stake::Declining,
            (false, false) if warns => Stake::Agreeing,
            (false, false) => Stake::None,
        }
    }
}
