//! Names in which a toolkit leaves the markup that styles them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

const BREAKS: &str = "br|p|div|h[1-6]|ul|ol|li|pre";
const STYLES: &str = "a|b|i|u|s|em|strong|del|font|span|big|small|sub|sup|code|tt|img|html|body|qt";

/// Only known tags count, so that `<unnamed>` and `Ada <ada@example.org>` stay as they are.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i)</?(?:({BREAKS})|{STYLES})(?:\s[^<>]*)?/?>")).expect("the pattern is fixed")
});

/// The words as they are drawn. Without a tag a name is plain text, and its `&amp;` is drawn as it stands.
pub(super) fn plain(name: String) -> String {
    if !TAG.is_match(&name) {
        return name;
    }
    let text = TAG.replace_all(&name, |tag: &Captures| if tag.get(1).is_some() { " " } else { "" });
    html_escape::decode_html_entities(&text).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_tags_are_dropped() {
        for (name, drawn) in [
            ("<b><u>Q</u>&amp;A:</b>", "Q&A:"),
            (r#"See<br/>the <A href="x">guide</A> &lt;b&gt;"#, "See the guide <b>"),
            ("Ada <a@example.org>", "Ada <a@example.org>"),
            ("<unnamed>  &amp;", "<unnamed>  &amp;"),
        ] {
            assert_eq!(plain(name.into()), drawn);
        }
    }
}
