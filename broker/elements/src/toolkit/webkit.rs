//! WebKitGTK, whose pages are embedded in a GTK window: GNOME Web, Tauri apps, and any `WebView`.

use super::{Acting, Launch, Placement, Profile, Reading, Sign};
use crate::raw::Coordinates;
use aquarium_protocols::tools::health::Problem;

// build.rs builds it. It is named here for the linters.
#[cfg(test)]
mod console;

pub const PROFILE: Profile = Profile {
    name: "webkit",
    // The window is GTK's.
    recognises: |_| false,
    launch: Launch {
        host_settings: &["WEBKIT_"],
        helpers: &["WebKitWebProcess"],
        module: Some(("GTK3_MODULES", include_bytes!(concat!(env!("OUT_DIR"), "/console.so")))),
        signs: &[
            Sign::console(Some(Problem::Exception), r"^(\S*: )?CONSOLE JS ERROR ", None),
            Sign::console(None, r"^(\S*: )?CONSOLE [A-Z]+ ", None),
        ],
        ..Launch::DEFAULT
    },
    placement: Placement { coordinates: Coordinates::Window, ..Placement::DEFAULT },
    reading: Reading { embedded_as: Some("/org/a11y/webkit/"), names_include_values: true, ..Reading::BROWSER },
    acting: Acting { picks_by_keys: true, wheel_changes_values: false, ..Acting::DEFAULT },
};
