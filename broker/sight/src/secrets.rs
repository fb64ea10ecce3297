//! Keeping a secret out of what is read. A misread letter or two must not let the rest through.

use crate::Phrase;

const STAND_IN: &str = "‹secret›";
const LEAST_LIKENESS: f64 = 0.65;
/// A shorter one is like too many harmless words.
const LEAST_SEARCHED_CHARS: usize = 4;
const LEAST_WRAPPED_CHARS: usize = 6;

/// Replaces what reads like `secret` in phrases that are in reading order. It may be wrapped from one to the next.
pub fn hide_in(phrases: &mut [Phrase], secret: &str) {
    let length = secret.chars().count();
    for first in (0..phrases.len()).filter(|_| length >= LEAST_WRAPPED_CHARS) {
        // Its own letters, then enough of those that follow, each with the index of its phrase.
        let own = phrases[first].text.chars().count();
        let letters = phrases.iter().enumerate().skip(first).flat_map(|(at, it)| it.text.chars().map(move |c| (at, c)));
        let (places, letters): (Vec<usize>, Vec<char>) =
            letters.skip(own.saturating_sub(2 * length)).take(own.min(2 * length) + length).unzip();
        let is_wrapped = |start: &usize| places[*start] == first && places[start + length - 1] != first;
        let Some(start) = likest(&letters, secret).filter(is_wrapped) else { continue };
        for run in places[start..start + length].chunk_by(PartialEq::eq) {
            let text: Vec<char> = phrases[run[0]].text.chars().collect();
            phrases[run[0]].text = match run[0] == places[start] {
                true => String::from_iter(&text[..text.len() - run.len()]) + STAND_IN,
                false => STAND_IN.to_owned() + &String::from_iter(&text[run.len()..]),
            };
        }
    }
    for phrase in phrases {
        phrase.text = hide(&phrase.text, secret);
    }
}

/// `text`, with whatever in it reads like `secret` replaced.
fn hide(text: &str, secret: &str) -> String {
    let (letters, length): (Vec<char>, _) = (text.chars().collect(), secret.chars().count());
    if length < LEAST_SEARCHED_CHARS {
        return if text == secret { STAND_IN } else { text }.into();
    }
    // A long one may be cut off by the edge of its field.
    if letters.len() < length {
        let parts: Vec<char> = secret.chars().collect();
        let is_part = letters.len() >= 2 * LEAST_SEARCHED_CHARS || letters.len() * 2 > length;
        return if is_part && likest(&parts, text).is_some() { STAND_IN } else { text }.into();
    }
    let Some(start) = likest(&letters, secret) else { return text.into() };
    let (before, after) = (String::from_iter(&letters[..start]), String::from_iter(&letters[start + length..]));
    let rest = |part: &str| if part.chars().count() < length { part.into() } else { hide(part, secret) };
    format!("{}{STAND_IN}{}", rest(&before), rest(&after))
}

/// Where `whole` is most like `part`, if it is like it anywhere.
fn likest(whole: &[char], part: &str) -> Option<usize> {
    let likeness = |run: &[char]| strsim::normalized_levenshtein(&String::from_iter(run), part);
    let scored = whole.windows(part.chars().count().max(1)).map(likeness).enumerate();
    scored.filter(|(_, score)| *score >= LEAST_LIKENESS).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(start, _)| start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_though_it_is_wrapped() {
        for (lines, shown) in [
            (["$ echo TOKEN=sk-9fK", "2mQ7xL0p ok", "$"], ["$ echo TOKEN=‹secret›", "‹secret› ok", "$"]),
            (["a sk-", "9fK2mQ7", "xLOp"], ["a ‹secret›", "‹secret›", "‹secret›"]),
            (["key sk-9fK2mQ7xL0p", "next line", "sk"], ["key ‹secret›", "next line", "sk"]),
        ] {
            let mut phrases = lines.map(|it| Phrase { text: it.into(), bounds: Default::default(), confidence: 1.0 });
            hide_in(&mut phrases, "sk-9fK2mQ7xL0p");
            assert_eq!(phrases.map(|it| it.text), shown);
        }
    }

    #[test]
    fn a_secret_is_hidden_though_it_is_misread_or_cut_off() {
        for (read, secret, shown) in [
            ("TOKEN=hunter2O26 ok", "hunter2026", "TOKEN=‹secret› ok"),
            ("hunter2026 hunter2026", "hunter2026", "‹secret› ‹secret›"),
            ("correct-horse-batt", "correct-horse-battery-staple", "‹secret›"),
            ("Delete all", "hunter2026", "Delete all"),
            ("123", "123", "‹secret›"),
            ("Row 123", "123", "Row 123"),
        ] {
            assert_eq!(hide(read, secret), shown);
        }
    }
}
