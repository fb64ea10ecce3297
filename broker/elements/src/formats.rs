//! How a run of text is formatted, from the attributes that its app gives it.

use std::collections::HashMap;

use aquarium_protocols::element::Format;

const LEAST_BOLD: f64 = 600.0;
const POINTS_IN_A_PIXEL: f64 = 0.75;

/// `255,0,0` or `rgb(255, 0, 0)`. GTK gives each part in 16 bits.
fn colour(text: &str) -> Option<String> {
    let numbers = text.trim_start_matches(|c: char| !c.is_ascii_digit()).trim_end_matches(')').split(',');
    let parts: Vec<u16> = numbers.map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
    let shift = if parts.iter().any(|part| *part > 255) { 8 } else { 0 };
    let [red, green, blue] = <[u16; 3]>::try_from(parts).ok()?.map(|part| part >> shift);
    Some(format!("#{red:02x}{green:02x}{blue:02x}"))
}

fn points(text: &str) -> Option<f64> {
    let size: f64 = text.trim_end_matches(char::is_alphabetic).trim().parse().ok()?;
    Some(if text.ends_with("px") { size * POINTS_IN_A_PIXEL } else { size }).filter(|it| it.is_finite() && *it > 0.0)
}

/// ATK has one name for each attribute, and browsers may use that of CSS.
pub fn of(text: String, attributes: &HashMap<String, String>) -> Format {
    let get = |names: &[&str]| names.iter().find_map(|name| attributes.get(*name)).map(|it| it.trim());
    let is_on = |names: &[&str]| get(names).is_some_and(|it| !["", "none", "false", "0"].contains(&it));
    let script = |place: &str| match place {
        "super" | "sub" => Some(place.into()),
        _ => place
            .strip_suffix('%')?
            .parse::<f64>()
            .ok()
            .filter(|it| *it != 0.0)
            .map(|it| if it > 0.0 { "super" } else { "sub" }.into()),
    };
    Format {
        text,
        cell: None,
        font: get(&["family-name", "font-family"]).map(|it| it.trim_matches('"').into()),
        size: get(&["size", "font-size"]).and_then(points),
        bold: get(&["weight", "font-weight"])
            .is_some_and(|it| it == "bold" || it.parse().is_ok_and(|it: f64| it >= LEAST_BOLD)),
        italic: get(&["style", "font-style"]).is_some_and(|it| it == "italic" || it == "oblique"),
        underline: is_on(&["underline", "text-underline-style"]),
        strikethrough: is_on(&["strikethrough", "text-line-through-style"]),
        script: get(&["text-position", "vertical-align"]).and_then(script),
        color: get(&["fg-color", "color"]).and_then(colour),
        background: get(&["bg-color", "background-color"]).and_then(colour),
        align: get(&["justification", "text-align"]).map(|it| if it == "fill" { "justify" } else { it }.into()),
    }
}

/// An app splits a text for reasons that are no format, such as a word that it finds misspelled.
pub fn joined(runs: impl IntoIterator<Item = Format>) -> Vec<Format> {
    let mut joined: Vec<Format> = Vec::new();
    for run in runs {
        match joined.last_mut() {
            Some(last) if *last == (Format { text: last.text.clone(), ..run.clone() }) => last.text += &run.text,
            _ => joined.push(run),
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(text: &str, attributes: &str) -> Format {
        let pairs = attributes.split(';').filter_map(|pair| pair.split_once(':'));
        of(text.into(), &pairs.map(|(name, value)| (name.into(), value.into())).collect())
    }

    #[test]
    fn each_toolkits_words_mean_the_same() {
        let of_atk = run(
            "a",
            "family-name:Sans;size:12;weight:600;style:italic;underline:single;fg-color:65535,0,32896;strikethrough:none",
        );
        let of_css = run(
            "a",
            "font-family:Sans;font-size:16px;font-weight:bold;font-style:oblique;text-underline-style:solid;color:rgb(255, 0, 128)",
        );
        assert_eq!(of_atk, of_css);
        assert_eq!(of_atk.to_string(), r#""a": Sans, 12 pt, bold, italic, underline, #ff0080"#);
        assert_eq!(run("2", "vertical-align:-33%;size:x;fg-color:1,2").to_string(), r#""2": subscript"#);
    }

    #[test]
    fn runs_that_look_alike_are_one() {
        let runs = joined([run("a", "size:9"), run("b", "size:9;language:de"), run("c", "size:10")]);
        assert_eq!(runs.iter().map(|it| &*it.text).collect::<Vec<_>>(), ["ab", "c"]);
    }
}
