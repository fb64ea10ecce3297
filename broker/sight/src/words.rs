//! What a recogniser has read in each strip, as phrases on the screen.

use aquarium_protocols::Rect;

use crate::{Piece, glyphs::Votes, layout};

/// Of 100. An icon reads as something, but seldom with more confidence than this.
const LEAST_CONFIDENCE: f64 = 30.0;
const DOUBTFUL: f64 = 60.0;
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

fn least_confidence(words: &[Word]) -> f64 {
    words.iter().map(|word| word.confidence).reduce(f64::min).unwrap_or(0.0)
}

/// Chinese and Japanese have no spaces between words.
fn is_unspaced(c: char) -> bool {
    ('\u{2e80}'..'\u{ac00}').contains(&c)
}

impl Phrase {
    fn of(mut words: &[Word], bounds: Rect) -> Option<Self> {
        // An icon that is too near its label to have been set apart.
        if let [first, rest @ ..] = words
            && first.confidence < DOUBTFUL
            && first.text.chars().count() <= 2
            && !first.text.contains(|c: char| c.is_numeric() || is_unspaced(c))
            && least_confidence(rest) >= SURE
        {
            words = rest;
        }
        let add = |text: String, word: &Word| {
            let runs_on = text.is_empty() || (text.ends_with(is_unspaced) && word.text.starts_with(is_unspaced));
            text + if runs_on { "" } else { " " } + &word.text
        };
        let mut text = words.iter().fold(String::new(), add);
        // A letter that stands alone may be read in both cases at once.
        if let [a, b] = text.as_bytes()
            && a != b
            && a.eq_ignore_ascii_case(b)
            && bounds.width < 2 * bounds.height
        {
            text.truncate(1);
        }
        let is_text = |word: &Word| word.confidence >= [SURE, DOUBTFUL, LEAST_CONFIDENCE][word.letters().min(2)];
        let confidence = least_confidence(words).round() / 100.0;
        (words.iter().any(is_text) || words.iter().map(Word::letters).sum::<usize>() > 3).then_some(Self {
            text,
            bounds,
            confidence,
        })
    }

    fn joined(&self, next: &Self) -> Self {
        let (text, confidence) = (format!("{} {}", self.text, next.text), self.confidence.min(next.confidence));
        Self { text, bounds: self.bounds.union(next.bounds), confidence }
    }
}

/// In reading order. `read` is in the order in which the pieces were cut.
pub fn phrases(read: &[(&Piece, &[Word])]) -> Vec<Phrase> {
    let in_cells = read.iter().filter(|(piece, _)| !piece.glyphs.is_empty());
    let votes = Votes::of(in_cells.map(|(piece, words)| (&piece.glyphs[..], *words)));
    let (mut phrases, mut first_word) = (Vec::new(), None::<Phrase>);
    for (piece, words) in read {
        if !piece.glyphs.is_empty() {
            let text = votes.spell(&piece.glyphs);
            let is_read = text.chars().any(|c| !matches!(c, ' ' | '_' | char::REPLACEMENT_CHARACTER));
            phrases.extend(is_read.then(|| Phrase {
                text,
                bounds: piece.bounds,
                confidence: (100.0 * votes.confidence(&piece.glyphs)).round() / 100.0,
            }));
            continue;
        }
        let phrase = Phrase::of(words, piece.bounds);
        if piece.may_be_icon {
            first_word =
                phrase.filter(|it| it.confidence * 100.0 >= SURE && words.iter().map(Word::letters).sum::<usize>() > 1);
            continue;
        }
        phrases.extend(match (first_word.take(), phrase) {
            (Some(first), Some(rest)) => Some(first.joined(&rest)),
            (first, rest) => first.or(rest),
        });
    }
    layout::in_reading_order(&phrases)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_icon_is_dropped_and_a_square_word_is_kept() {
        let word = |text: &str, confidence| {
            Word::parse(&format!("5\t1\t1\t1\t1\t1\t0\t0\t9\t9\t{confidence}\t{text}")).unwrap()
        };
        let cutting = crate::Cutting { width: 1, ink: Vec::new() };
        let strip = |x, y, may_be_icon| Piece { may_be_icon, ..Piece::new(Rect::new(x, y, 16, 14), cutting.clone()) };
        let read = [
            (strip(0, 0, true), [word("@", 91)]),
            (strip(20, 0, false), [word("Don’t", 95)]),
            (strip(0, 30, true), [word("by", 93)]),
            (strip(20, 30, false), [word("name", 96)]),
            (strip(0, 60, false), [word("x", 12)]),
        ];
        let found = phrases(&read.iter().map(|(piece, words)| (piece, &words[..])).collect::<Vec<_>>());
        assert_eq!(
            found.iter().map(|it| (&*it.text, it.confidence)).collect::<Vec<_>>(),
            [("Don't", 0.95), ("by name", 0.93)]
        );
    }
}
