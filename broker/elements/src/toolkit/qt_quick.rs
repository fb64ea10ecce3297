//! Qt Quick, with its Controls.

use super::{Acting, Launch, Placement, Profile, Reading, Witness, qt};
use crate::raw::RawRole;

pub const PROFILE: Profile = Profile {
    name: "qt_quick",
    // One app may have windows of both kinds. An id ends in the name of the window's class.
    recognises: |app| app.toolkit == "qt" && ["QQuick", "QML"].iter().any(|class| app.window.contains(class)),
    launch: Launch::DEFAULT,
    placement: Placement { draws_popups_in_window: true, outside_looks_hidden: true, ..Placement::DEFAULT },
    reading: Reading {
        true_role: |role, around| match (role, around.parent) {
            (RawRole::MenuBar, RawRole::MenuBar) => RawRole::MenuItem,
            _ => role,
        },
        access_key_mark: Some('&'),
        names_combo_after_choice: false,
        omits_labels: true,
        describes_fields: false,
        reports_default_button: false,
        reports_submenus: false,
        current_rows_look_focused: false,
        ..qt::PROFILE.reading
    },
    acting: Acting { witness: Witness::Pixels, slides_by_keys: true, wheel_changes_values: false, ..Acting::DEFAULT },
};
