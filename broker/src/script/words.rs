//! A script's line as words: quoted much as in a shell, with escapes for what a line cannot hold.

use std::{iter::Peekable, str::Chars};

use aquarium_protocols::text;

fn is_name_part(c: &char) -> bool {
    c.is_ascii_alphanumeric() || *c == '_'
}

/// `variable` gives the value of a `$NAME`.
pub fn split(line: &str, variable: &mut impl FnMut(&str) -> Result<String, String>) -> Result<Vec<String>, String> {
    let (mut words, mut word, mut open) = (Vec::new(), None::<String>, None);
    let mut rest = line.chars().peekable();
    while let Some(c) = rest.next() {
        match (open, c) {
            (None, '#') if word.is_none() => break,
            (None, c) if c.is_whitespace() => words.extend(word.take()),
            (None, '\'' | '"') => (open, _) = (Some(c), word.get_or_insert_default()),
            (None, '‘' | '“') if word.is_none() => return Err(format!("{c} does not quote; write ' or \"")),
            (Some(quote), c) if c == quote => open = None,
            (None | Some('"'), '\\') => word.get_or_insert_default().push(escape(&mut rest)?),
            (None | Some('"'), '$') => match name(&mut rest)? {
                Some(name) => word.get_or_insert_default().push_str(&variable(&name)?),
                None => word.get_or_insert_default().push('$'),
            },
            (_, c) => word.get_or_insert_default().push(c),
        }
    }
    match open {
        Some(quote) => Err(format!("a {quote} is never closed")),
        None => Ok(words.into_iter().chain(word).collect()),
    }
}

fn in_braces(rest: &mut Peekable<Chars<'_>>) -> Option<String> {
    rest.next_if_eq(&'{')?;
    let inner: String = std::iter::from_fn(|| rest.next_if(is_name_part)).collect();
    rest.next_if_eq(&'}').map(|_| inner)
}

fn name(rest: &mut Peekable<Chars<'_>>) -> Result<Option<String>, String> {
    match rest.peek() {
        Some('{') => in_braces(rest).map(Some).ok_or_else(|| "${ needs a name and a }".into()),
        Some(c) if is_name_part(c) && !c.is_ascii_digit() => {
            Ok(Some(std::iter::from_fn(|| rest.next_if(is_name_part)).collect()))
        }
        _ => Ok(None),
    }
}

fn escape(rest: &mut Peekable<Chars<'_>>) -> Result<char, String> {
    match rest.next() {
        Some('n') => Ok('\n'),
        Some('t') => Ok('\t'),
        Some('u') => in_braces(rest)
            .and_then(|hex| char::from_u32(u32::from_str_radix(&hex, 16).ok()?))
            .ok_or_else(|| r"\u needs a character's number, as in \u{e9}".into()),
        Some(c) if !c.is_alphanumeric() => Ok(c),
        Some(c) => Err(format!(r"\{c} is no escape; write \\ for a backslash")),
        None => Err(r"a line cannot end in \; a step takes one line".into()),
    }
}

/// The plainest form that reads back as `word`.
pub fn quote(word: &str) -> String {
    let is_bare = |c: char| c.is_alphanumeric() || "-_./:=+,@%".contains(c);
    if !word.is_empty() && word.chars().all(is_bare) {
        word.into()
    } else if !word.contains(['\'', '\n', '\t']) && text::printable(word) == word {
        format!("'{word}'")
    } else {
        in_double_quotes(word)
    }
}

pub fn in_double_quotes(word: &str) -> String {
    text::quote(word).replace('$', "\\$")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn words(line: &str) -> Result<Vec<String>, String> {
        split(line, &mut |name| Ok(format!("<{name} >")))
    }

    #[test]
    fn quotes_variables_and_comments() {
        let line = r#"set 'textbox "$A"' "a\n$B ${C}d \$E $5" $F a#b '' # and so on"#;
        assert_eq!(words(line).unwrap(), ["set", "textbox \"$A\"", "a\n<B > <C >d $E $5", "<F >", "a#b", ""]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_word_reads_back_from_one_line(word in r#"(['"\\$#\s{}]|[a-u]|\p{Cc}|.){0,12}"#) {
            prop_assert!(!quote(&word).contains(['\n', '\r']));
            prop_assert_eq!(words(&quote(&word)), Ok(vec![word]));
        }
    }
}
