//! Qt Quick, with its Controls.

use std::time::Duration;

use super::{Acting, Launch, Placement, Profile, Reading, Witness, qt};
use crate::raw::RawRole;

/// A `Flickable` glides for 300 ms, and takes 400 ms more to spring back from beyond its end. A few frames are added.
const GLIDE: Duration = Duration::from_millis(750);

pub const PROFILE: Profile = Profile {
    name: "qt_quick",
    // One app may have windows of both kinds. An id ends in the name of the window's class.
    recognises: |app| app.toolkit == "qt" && ["QQuick", "QML"].iter().any(|class| app.window.contains(class)),
    launch: Launch::DEFAULT,
    placement: Placement {
        draws_popups_in_window: true,
        outside_looks_hidden: true,
        only_bars_tell_views: true,
        // The default `cacheBuffer`.
        row_cache: Some(320.0),
        ..Placement::DEFAULT
    },
    reading: Reading {
        true_role: |role, around| match (role, around.parent) {
            (RawRole::MenuBar, RawRole::MenuBar) => RawRole::MenuItem,
            _ => role,
        },
        access_key_mark: Some('&'),
        names_keep_markup: true,
        reuses_parts_of_rows: true,
        names_combo_after_choice: false,
        omits_labels: true,
        describes_fields: false,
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
