//! Firefox, and other apps that are built on Gecko.

use super::{Acting, ChoiceLookup, HitTest, Launch, Placement, Profile, Reading};

pub const PROFILE: Profile = Profile {
    name: "firefox",
    recognises: |app| app.toolkit == "gecko",
    launch: Launch {
        // Its Wayland proxy calls `setenv` while a thread of GLib's calls `getenv`, which can crash it as it starts. The
        // proxy only queues events for a busy browser, and so does our compositor.
        variables: &[("GNOME_ACCESSIBILITY", "1"), ("MOZ_ENABLE_WAYLAND", "1"), ("MOZ_DISABLE_WAYLAND_PROXY", "1")],
        host_settings: &["MOZ_"],
        switch_on: Some(("libxul", "Start it with GNOME_ACCESSIBILITY=1.")),
        ..Launch::DEFAULT
    },
    placement: Placement { holders_look_hidden: true, ..Placement::DEFAULT },
    reading: Reading {
        // It crashes when it is asked for the selected child of a list that the page has just dropped.
        choice_lookup: ChoiceLookup::Search,
        labels_repeat_values: true,
        describes_actions_late: true,
        stop_button: Some(("Stop", "")),
        searches_pages: true,
        ..Reading::BROWSER
    },
    acting: Acting {
        hit_test: HitTest { guesses_first: false, wants_device_pixels: true, is_coarse: true },
        slides_by_keys: true,
        wheel_changes_values: false,
        ..Acting::DEFAULT
    },
};
