//! Java's AWT and Swing, through java-atk-wrapper.

use super::{Acting, Bridge, Launch, Placement, PopupOrigin, Profile, Reading, Sign};
use crate::raw::{Coordinates, RawRole};
use aquarium_protocols::tools::health::Problem;

pub const PROFILE: Profile = Profile {
    name: "java",
    recognises: |app| app.toolkit.starts_with("j2se"),
    launch: Launch {
        // Without this, AWT waits for a frame that the window manager never adds, and draws nothing.
        variables: &[("_JAVA_AWT_WM_NONREPARENTING", "1")],
        interpreters: &["java"],
        libraries: &["libatk-wrapper"],
        tree_needs: Some(("libawt_xawt", "libatk-wrapper-java-jni")),
        bridge: Some(Bridge {
            files: &[
                "/usr/lib/x86_64-linux-gnu/jni/libatk-wrapper.so",
                "/usr/lib/aarch64-linux-gnu/jni/libatk-wrapper.so",
            ],
            variable: "JAVA_TOOL_OPTIONS",
            value: "-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar \
                    -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper",
        }),
        folder_options: Some(("JAVA_TOOL_OPTIONS", |home, temp_dir| {
            format!(r#"-Duser.home="{home}" -Djava.io.tmpdir="{temp_dir}""#)
        })),
        switch_on: Some(("libawt_xawt", "Install libatk-wrapper-java-jni, and name it in accessibility.properties.")),
        signs: &[Sign::of(Problem::Exception, "^Exception in thread \"")],
        ..Launch::DEFAULT
    },
    placement: Placement {
        // It guesses at a frame around the window, and its idea of the screen is off by that.
        coordinates: Coordinates::Window,
        is_exact_on_x11: false,
        popup_origin: PopupOrigin::Container,
        misplaces_menu_items: true,
        content_ignores_bars: true,
        draws_popups_in_window: true,
        ..Placement::DEFAULT
    },
    reading: Reading {
        true_role: |node, around| match (node.role, around.parent) {
            (RawRole::Label, RawRole::List) => RawRole::ListItem,
            (role, _) => role,
        },
        names_combo_after_choice: true,
        remakes_rows: true,
        counts_utf16: true,
        omits_labels: true,
        reports_default_button: false,
        ..Reading::DEFAULT
    },
    acting: Acting {
        cuts_characters: true,
        location_keys: None,
        slides_by_keys: true,
        wheel_changes_values: false,
        ..Acting::DEFAULT
    },
};
