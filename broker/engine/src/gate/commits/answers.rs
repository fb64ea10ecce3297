//! What an answer means, by the question that it answers.

use aquarium_elements::effect::{Context, Press, Question};
use aquarium_protocols::text::quote_short;

use super::{
    CommitWords,
    commands::opens_a_dialog,
    phrases::words_of,
    sentences::{asked_and_told, has_price, without_names},
};

const MAX_SHOWN_QUESTION_CHARS: usize = 200;
/// A heading with more words than this is a sentence.
const MAX_WORDS_OF_A_HEADING: usize = 8;

/// Which answers to a question commit.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stake {
    None,
    /// "Delete it?"
    Agreeing,
    /// "Save it first?"
    Declining,
}

impl CommitWords {
    /// Whether an unread question could change the verdict.
    pub fn needs_question(&self, press: &Press) -> bool {
        let Question::Unread { is_in_dialog } = press.context.question else { return false };
        let words = words_of(&press.name);
        is_in_dialog || ["yes", "agrees", "no", "replaces"].iter().any(|name| self.list(name).start(&words))
    }

    /// The button that closing a dialog stands for, if that is not Cancel.
    pub fn dismissal_among(&self, buttons: Vec<Press>) -> Option<Press> {
        let is = |name: &str, button: &Press| self.list(name).start(&words_of(&button.name));
        let has_cancel = buttons.iter().any(|button| is("cancels", button));
        buttons.into_iter().find(|button| !has_cancel && is("no", button))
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

    pub(super) fn commits_as_answer(&self, press: &Press) -> bool {
        let words = words_of(&without_names(&press.name));
        let is = |name: &str| self.list(name).start(&words);
        let is_only = |name: &str| self.list(name).are_all(&words);
        let replaces = self.has("replaces", &words) && !self.has("searches", &words);
        let (text, is_of_dialog) = match &press.context.question {
            Question::None => return false,
            _ if opens_a_dialog(&press.name) => return false,
            Question::Unread { is_in_dialog } => return is("yes") || replaces || (*is_in_dialog && is("agrees")),
            Question::Before(text) if text.is_empty() => return is_only("yes") || is_only("replaces"),
            Question::OfDialog(text) => (text, true),
            Question::Before(text) => (text, false),
        };
        // "Close and lose your changes?", and Close.
        let repeats_question = || {
            let asked = words_of(&asked_and_told(text).0);
            let is_asked_for =
                words.split_first().is_some_and(|(verb, rest)| asked.contains(verb) && !self.has("declines", rest));
            is_asked_for && !is("no") && !is("cancels") && !self.has("or", &asked)
        };
        let keeps_the_work = || is("yes") || is("agrees") || self.has("saves", &words) || self.has("declines", &words);
        let tells = |name: &str| self.has(name, &words_of(text));
        // "Your changes will be lost.", and Save.
        let saves_the_work =
            || self.has("saves", &words) && (tells("unsaved") || tells("changes")) && !tells("overwrites");
        // "Closing will lose your changes.", and Close.
        let closes_over_work = || {
            let is_refusal = is("only-about") || self.has("undoes", &words);
            self.has("closes", &words) && !is_refusal && tells("closes") && tells("unsaved")
        };
        match self.stake(text, is_of_dialog && (is("yes") || is("no"))) {
            _ if is_of_dialog && is_only("yes-elsewhere") => true,
            Stake::None => is_of_dialog && is("leaves") && tells("unsaved"),
            Stake::Declining if is("no") || is("leaves") => true,
            Stake::Declining => is_of_dialog && !words.is_empty() && (is("ignores") || !keeps_the_work()),
            Stake::Agreeing if is("yes") || is("leaves") || repeats_question() || self.has("insists", &words) => true,
            Stake::Agreeing if self.has("declines", &words) || is("no") => closes_over_work(),
            Stake::Agreeing if saves_the_work() => false,
            // In a dialog, whatever does not decline is taken to agree.
            Stake::Agreeing => is("agrees") || replaces || (is_of_dialog && !words.is_empty()),
        }
    }

    /// A text that is answered by Yes or No is a question, however it is put.
    fn stake(&self, text: &str, is_a_question: bool) -> Stake {
        let text = without_names(text);
        let (asked, told) = asked_and_told(&text);
        let [asked, told] = [asked, told].map(|it| self.list("idioms").taken_from(&words_of(&it)));
        let all = [&asked[..], &told].concat();
        let asked = if asked.is_empty() && (is_a_question || self.has("asks", &told)) { told } else { asked };
        let (asks, tells) = (|name: &str| self.has(name, &asked), |name: &str| self.has(name, &all));
        // The words for "unsaved" and "without saving" may hold the one for "save".
        let asks_to_save = self.has("saves", &self.without(["discards", "unsaved"], &asked));
        let is_about_work = tells("changes") || !self.has("not-work", &self.list("unsaved").taken_from(&all));
        let offers_to_save = asks_to_save && is_about_work;
        let leaves_work = (asks("closes") && tells("changes"))
            || (["closes", "leaves", "insists", "goes-on"].into_iter().any(asks) && tells("unsaved"));
        let asks_to_commit = asks("removes")
            || asks("discards")
            || ((asks("sends") || asks("asks-to-send")) && !asks("permits"))
            || self.own.are_in(&asked)
            || self.trashes(&asked)
            || (asks("replaces") && !tells("searches"))
            || (asks("clears-if-first") && asks("stored"))
            || (has_price(&text) && !asked.is_empty() && !asks("benign") && !tells("reports"))
            || (leaves_work && !offers_to_save)
            || (asks_to_save && tells("overwrites"));
        let is_command = |line: &str| {
            line.split_whitespace().count() <= MAX_WORDS_OF_A_HEADING
                && !line.ends_with(['.', '。'])
                && self.deed(line, &Context::default()).is_some()
        };
        // "This will erase the disk.", and "You are about to publish it. Continue?"
        let tells_a_deed = match asked.is_empty() {
            true => tells("will") && tells("removes"),
            false => asks("goes-on") && (tells("removes") || tells("sends")),
        };
        let warns = tells("warns")
            || self.are_near("will", "fates", &all)
            || (!asked.is_empty() && !asks("benign") && tells("losses"))
            || (tells_a_deed && !asks("benign") && !tells("reports"))
            || (!tells("reports") && text.lines().take(2).any(is_command));
        match (asks_to_commit, offers_to_save) {
            // "Save or discard?", "Save before sending?"
            (true, true) if asks("or") || asks("before") => Stake::Declining,
            (true, _) => Stake::Agreeing,
            (false, true) => Stake::Declining,
            (false, false) if warns => Stake::Agreeing,
            (false, false) => Stake::None,
        }
    }
}
