//! WebKitGTK, whose pages are embedded in a GTK window: GNOME Web, Tauri apps, and any `WebView`.

use super::{Acting, HitTest, Launch, Placement, Profile, Reading};
use crate::raw::{Coordinates, Flags, RawRole};

pub const PROFILE: Profile = Profile {
    name: "webkit",
    // The window is GTK's.
    recognises: |_| false,
    launch: Launch { host_settings: &["WEBKIT_"], helpers: &["WebKitWebProcess"], ..Launch::DEFAULT },
    placement: Placement { coordinates: Coordinates::Window, ..Placement::DEFAULT },
    reading: Reading { embedded_as: Some("/org/a11y/webkit/"), ..Reading::BROWSER },
    acting: Acting { wheel_changes_values: false, ..Acting::DEFAULT },
};
