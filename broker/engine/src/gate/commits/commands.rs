//! What a label says that its control does.

use aquarium_elements::effect::Context;

use super::{
    CommitWords,
    phrases::words_of,
    sentences::{has_price, without_names},
};

/// As in "Upload speed limit". A longer label that ends in such a noun is a command.
const MAX_WORDS_OF_A_PAGE: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deed {
    Removes,
    Sends,
}

pub(super) fn opens_a_dialog(label: &str) -> bool {
    label.contains('…') || label.contains("...")
}

impl CommitWords {
    /// What a label says that it does at once.
    pub(super) fn deed(&self, label: &str, context: &Context) -> Option<Deed> {
        if opens_a_dialog(label) {
            return None;
        }
        let label = without_names(label);
        // "No, send it", and "No code? Send it again".
        let last_clause = label.rsplit_once([',', '?', '，', '？', '、']).map(|it| it.1);
        [Some(&*label), last_clause].into_iter().flatten().find_map(|clause| self.deed_of_clause(clause, context))
    }

    fn deed_of_clause(&self, label: &str, context: &Context) -> Option<Deed> {
        let words = self.without(["idioms", "unmarks"], &words_of(label));
        let is_only_about_one = self.list("only-about").start(&words) || self.has("undoes", &words);
        let discards = self.has("discards", &words) || self.list("reverts").are_all(&words);
        let removes = self.trashes(&words_of(label)) || self.removes(&words, context);
        if discards || (!is_only_about_one && removes) {
            return Some(Deed::Removes);
        }
        (!is_only_about_one && self.sends(label, &words, context)).then_some(Deed::Sends)
    }

    fn removes(&self, words: &[String], context: &Context) -> bool {
        let has = |name: &str| self.has(name, words);
        let clears = self.list("clears-if-first").start(words) || (has("replaces") && !has("searches"));
        let is_in_document = has("formats") || (!context.is_among_data && has("parts"));
        let fills_a_cart = context.is_among_data && self.list("to-the-cart").are_all(words);
        (has("removes") && !fills_a_cart && (has("stored") || !is_in_document)) || (clears && has("stored"))
    }

    fn sends(&self, label: &str, words: &[String], context: &Context) -> bool {
        let (has, field) = (|name: &str| self.has(name, words), context.field.as_ref());
        let has_the_verb = has("sends")
            || self.starts_a_clause("sends-if-first", label)
            || (context.is_among_data && self.list("sends-if-alone").are_all(words))
            || (context.is_among_data && self.list("sends-in-a-page").start(words))
            || (has_price(label) && self.list("spends").start(words))
            || (field.is_some_and(|it| it.is_multi_line) && self.starts_a_clause("sends-a-draft", label));
        let follows_a_search = field.is_some_and(|it| it.is_for_search || self.has("searches", &words_of(&it.name)));
        let only_searches = if self.list("submits").are_all(words) { follows_a_search } else { has("searches") };
        let is_short = words.len() <= MAX_WORDS_OF_A_PAGE || !label.is_ascii();
        let names_a_page = is_short && self.list("pages").each_after(words).any(<[String]>::is_empty);
        let is_a_noun = self
            .list("verbs-if-last")
            .each_after(words)
            .last()
            .is_some_and(|rest| rest.iter().any(|word| !word.is_ascii()) && !self.list("endings").start(rest));
        let stays_here = has("carries") && has("nearby");
        has_the_verb && !only_searches && !names_a_page && !is_a_noun && !stays_here
    }

    pub(super) fn trashes(&self, words: &[String]) -> bool {
        let is_a_verb = words.len() > 1 && words[0] == "trash" && !self.list("of-the-trash").start(&words[1..]);
        is_a_verb || (self.has("moves", words) && self.has("bins", words))
    }

    fn starts_a_clause(&self, list: &str, label: &str) -> bool {
        let label = label.to_lowercase().replace(" & ", ",").replace(" and ", ",");
        let mut clauses = label.split([',', ':', '+', '/', '–', '—']).map(words_of);
        clauses.any(|words| self.list(list).start(&self.without(["idioms", "fillers"], &words)))
    }
}
