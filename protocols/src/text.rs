//! Making text from apps safe to print, and finding what a misspelling meant.

use std::fmt::Write;

/// Whether a character could end a line, move a terminal's cursor or reorder what is shown.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn push_escaped(out: &mut String, c: char) {
    match c {
        '\n' => out.push_str("\\n"),
        '\t' => out.push_str("\\t"),
        c if is_unsafe(c) => {
            let _ = write!(out, "\\u{{{:x}}}", u32::from(c));
        }
        c => out.push(c),
    }
}

/// One quoted line, in the form that a selector reads back.
pub fn quote(text: &str) -> String {
    let mut out = String::from('"');
    for c in text.chars() {
        if matches!(c, '"' | '\\') {
            out.push('\\');
        }
        push_escaped(&mut out, c);
    }
    out.push('"');
    out
}

/// Like [`quote`], cut to `max_chars` with the full length stated.
pub fn quote_short(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        None => quote(text),
        Some((end, _)) => format!("{}…({} chars)", quote(&text[..end]), text.chars().count()),
    }
}

/// Keeps lines and tabs, and escapes everything else that a terminal would act on.
pub fn printable(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => out.push(c),
            c => push_escaped(&mut out, c),
        }
    }
    out
}

/// The longest start of `text` that fits in `max_bytes`.
pub fn prefix(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// From 0 (nothing alike) to 1 (the same, ignoring case).
pub fn similarity(a: &str, b: &str) -> f64 {
    let (a, b) = (prefix(a, 200).to_lowercase(), prefix(b, 200).to_lowercase());
    let edits = strsim::normalized_damerau_levenshtein(&a, &b);
    let nested = a.len().min(b.len()) > 1 && (a.contains(&b) || b.contains(&a));
    if nested { 0.6 + 0.4 * edits } else { edits }
}

/// The known word that `word` was most likely meant to be.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known
        .into_iter()
        .map(|candidate| (similarity(word, candidate), candidate))
        .filter(|(score, _)| *score >= 0.55)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// `Did you mean "x"? `, or nothing.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, known).map(|meant| format!("Did you mean {}? ", quote(meant))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_cannot_forge_a_line_or_an_escape_code() {
        assert_eq!(quote("a\"\n\x1b[2J\u{202e}"), r#""a\"\n\u{1b}[2J\u{202e}""#);
        assert_eq!(printable("a\nb\r\x07"), "a\nb\\u{d}\\u{7}");
    }
}
