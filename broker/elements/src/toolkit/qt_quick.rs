//! Qt Quick, with its Controls.

use std::{sync::LazyLock, time::Duration};

use aquarium_protocols::role::Role;
use regex::{Captures, Regex};

use super::{Acting, Launch, Placement, Profile, Reading, Sign, Witness, qt};
use crate::raw::RawRole;
use aquarium_protocols::tools::health::Problem;

/// A `Flickable` glides for 300 ms, and takes 400 ms more to spring back from beyond its end. A few frames are added.
const GLIDE: Duration = Duration::from_millis(750);
const BREAKS: &str = "br|p|div|h[1-6]|ul|ol|li|pre";
const STYLES: &str = "a|b|i|u|s|em|strong|del|font|span|big|small|sub|sup|code|tt|img|html|head|body|qt";

/// Only known tags count, so that `<unnamed>` and `Ada <ada@example.org>` stay as they are.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"(?i)</?(?:({BREAKS})|{STYLES})(?:\s[^<>]*)?/?>")).expect("the pattern is fixed")
});

pub const PROFILE: Profile = Profile {
    name: "qt_quick",
    // One app may have windows of both kinds. An id ends in the name of the window's class.
    recognises: |app| app.toolkit == "qt" && ["QQuick", "QML"].iter().any(|class| app.window.contains(class)),
    launch: Launch { signs: &[Sign::of(Problem::Exception, r"^(file|qrc):.*:\d+: \w*Error: ")], ..Launch::DEFAULT },
    placement: Placement {
        draws_popups_in_window: true,
        clips: |raw, role, in_page| role == Role::TabList || (Placement::DEFAULT.clips)(raw, role, in_page),
        outside_looks_hidden: true,
        only_bars_tell_views: true,
        // The default `cacheBuffer`.
        row_cache: Some(320.0),
        ..Placement::DEFAULT
    },
    reading: Reading {
        true_role: |node, around| match (node.role, around.parent) {
            (RawRole::MenuBar, RawRole::MenuBar) => RawRole::MenuItem,
            (role, _) => role,
        },
        access_key_mark: Some('&'),
        without_markup,
        reuses_parts_of_rows: true,
        names_combo_after_choice: false,
        omits_labels: true,
        describes_fields: false,
        hides_disabled: |_| false,
        reports_default_button: false,
        reports_submenus: false,
        current_rows_look_focused: false,
        ..qt::PROFILE.reading
    },
    acting: Acting {
        witness: Witness::Pixels,
        slides_by_keys: true,
        wheel_changes_values: false,
        wheel_glide: Some(GLIDE),
        ..Acting::DEFAULT
    },
};

/// The words as they are drawn. Without a tag a name is plain text, and its `&amp;` is drawn as it stands.
pub(super) fn without_markup(name: String) -> String {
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
            assert_eq!(without_markup(name.into()), drawn);
        }
    }
}
