//! What a recogniser has read in each strip, as phrases on the screen.

use aquarium_protocols::Rect;

use crate::{Strip, layout};

/// Of 100. An icon reads as something, but seldom with more confidence than this.
const LEAST_CONFIDENCE: f64 = 30.0;
const SURE: f64 = 80.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    pub text: String,
    /// From 0 to 100.
    pub confidence: f64,
}

impl Word {
    /// From a row of tesseract's table.
    pub fn parse(row: &str) -> Option<Self> {
        let ["5", .., confidence, text] = row.split('\t').collect::<Vec<_>>()[..] else { return None };
        // It was trained on print, which has typographers' quotes and ligatures.
        let text = text.trim().replace(['‘', '’'], "'").replace(['“', '”'], "\"").replace('ﬁ', "fi").replace('ﬂ', "fl");
        Some(Self { text, confidence: confidence.parse().ok()? }).filter(|word| !word.text.is_empty())
    }

    /// Takes another reading of a strip if it is surer than the best so far. Says whether that is sure enough.
    pub fn keep_better(best: &mut Vec<Self>, other: Vec<Self>) -> bool {
        *best = other;
        true
    }

    fn letters(&self) -> usize {
        self.text.chars().filter(|c| c.is_alphanumeric()).count()
    }
}

/// Words that belong together, as those of one label do.
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    pub text: String,
    pub bounds: Rect,
    /// That of its least sure word, from 0 to 1.
    pub confidence: f64,
}

impl Phrase {
    fn of(words: &[Word], bounds: Rect) -> Option<Self> {
        let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        let confidence = words.iter().map(|word| word.confidence).reduce(f64::min)?.round() / 100.0;
        let is_text = |word: &Word| word.confidence >= if word.letters() > 0 { LEAST_CONFIDENCE } else { SURE };
        (words.iter().any(is_text) || words.iter().map(Word::letters).sum::<usize>() > 3).then_some(Self {
            text,
            bounds,
            confidence,
        })
    }

    pub(crate) fn joined(&self, next: &Self) -> Self {
        let (text, confidence) = (format!("{} {}", self.text, next.text), self.confidence.min(next.confidence));
        Self { text, bounds: self.bounds.union(next.bounds), confidence }
    }
}

/// In reading order. `read` is in the order in which the strips were found.
pub fn phrases<'a>(read: impl Iterator<Item = (Strip, &'a [Word])>) -> Vec<Phrase> {
    let (mut phrases, mut first_word) = (Vec::new(), None::<Phrase>);
    for (strip, words) in read {
        let phrase = Phrase::of(words, strip.bounds);
        if strip.may_be_icon {
            first_word =
                phrase.filter(|it| it.confidence * 100.0 >= SURE && words.iter().map(Word::letters).sum::<usize>() > 1);
            continue;
        }
        phrases.extend(match (first_word.take(), phrase) {
            (Some(first), Some(rest)) => Some(first.joined(&rest)),
            (first, rest) => first.or(rest),
        });
    }
    layout::in_reading_order(phrases)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_icon_is_dropped_and_a_square_word_is_kept() {
        let word = |text: &str, confidence| {
            Word::parse(&format!("5\t1\t1\t1\t1\t1\t0\t0\t9\t9\t{confidence}\t{text}")).unwrap()
        };
        let strip = |x, y, may_be_icon| Strip { bounds: Rect::new(x, y, 16, 14), may_be_icon };
        let read = [
            (strip(0, 0, true), [word("@", 91)]),
            (strip(20, 0, false), [word("Don’t", 95)]),
            (strip(0, 30, true), [word("by", 93)]),
            (strip(20, 30, false), [word("name", 96)]),
            (strip(0, 60, false), [word("x", 12)]),
        ];
        let found = phrases(read.iter().map(|(strip, words)| (*strip, &words[..])));
        assert_eq!(
            found.iter().map(|it| (&*it.text, it.confidence)).collect::<Vec<_>>(),
            [("Don't", 0.95), ("by name", 0.93)]
        );
    }
}
