//! Java's AWT and Swing. Their windows open, and have no tree.

use super::{Launch, Profile, unknown};

pub const PROFILE: Profile = Profile {
    name: "java",
    recognises: |app| app.toolkit.starts_with("j2se"),
    launch: Launch {
        // Without this, AWT waits for a frame that the window manager never adds, and draws nothing.
        variables: &[("_JAVA_AWT_WM_NONREPARENTING", "1")],
        interpreters: &["java"],
        ..Launch::DEFAULT
    },
    ..unknown::PROFILE
};
