//! Taking a dialog's text apart.

use aquarium_elements::effect::is_file_name;

/// Each opening quotation mark, with those that may close it.
const QUOTES: [(&str, &str); 4] = [("\"“„", "\"”“"), ("«»", "»«"), ("「", "」"), ("‘", "’")];

fn without_quoted(line: &str) -> String {
    let opening = line.char_indices().find_map(|(at, c)| Some((at, c, QUOTES.iter().find(|it| it.0.contains(c))?.1)));
    let Some((at, mark, closing)) = opening else { return line.into() };
    match line[at + mark.len_utf8()..].split_once(|c| closing.contains(c)) {
        Some((_, rest)) => format!("{} {}", &line[..at], without_quoted(rest)),
        None => line.into(),
    }
}

/// A text without the names in it, which may hold any word. A text that is all one name stays.
pub fn without_names(text: &str) -> String {
    let unnamed = |word: &str| match word.trim_end_matches(|c: char| !c.is_alphanumeric()) {
        name if name.is_ascii() && is_file_name(name) => word[name.len()..].to_owned(),
        _ => word.into(),
    };
    let lines = text.lines().map(|line| without_quoted(line).split(' ').map(unnamed).collect::<Vec<_>>().join(" "));
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|left| left.contains(char::is_alphabetic)).unwrap_or(text.into())
}

/// The sentences that end in a question mark, and the others. A line may end anywhere in a sentence.
pub fn asked_and_told(text: &str) -> (String, String) {
    let marked = text.replace('\n', " ").replace(". ", "。").replace('?', "？").replace('!', "。");
    let (asked, told): (Vec<&str>, Vec<&str>) = marked.split_inclusive(['。', '？']).partition(|it| it.ends_with('？'));
    (asked.join(" "), told.join(" "))
}

pub fn has_price(text: &str) -> bool {
    text.contains(['$', '€', '£', '¥', '₽', '₹', '円', '元']) && text.contains(|c: char| c.is_ascii_digit())
}
