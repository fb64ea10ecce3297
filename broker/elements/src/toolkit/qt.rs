//! Qt's widgets.

use std::time::Duration;

use aquarium_protocols::role::Role;

use super::{Acting, ChoiceLookup, Launch, Placement, Profile, Reading, Sign, qt_quick};
use crate::raw::RawRole;
use aquarium_protocols::tools::health::Problem;

/// A little more than the 100 ms of `QAbstractButton::animateClick`.
const ANIMATED_CLICK: Duration = Duration::from_millis(120);
const DARK_COLOURS: &str = "[KDE]\nSingleClick=false\n[General]\nColorScheme=Dark\nwidgetStyle=Fusion\n\
    [Colors:Window]\nBackgroundNormal=42,46,50\nForegroundNormal=252,252,252\n\
    [Colors:Button]\nBackgroundNormal=49,54,59\nForegroundNormal=252,252,252\n\
    [Colors:View]\nBackgroundNormal=27,30,32\nBackgroundAlternate=35,38,41\nForegroundNormal=252,252,252\n\
    ForegroundLink=110,180,245\nForegroundVisited=190,150,220\n\
    [Colors:Selection]\nBackgroundNormal=30,100,170\nForegroundNormal=252,252,252\n\
    [Colors:Tooltip]\nBackgroundNormal=49,54,59\nForegroundNormal=252,252,252\n";

pub const PROFILE: Profile = Profile {
    name: "qt",
    recognises: |app| app.toolkit == "qt",
    launch: Launch {
        // Qt 6 does not keep an input method's text in order with the keys around it. With `compose`, all text is keys.
        // On a desktop that it does not know, it takes no theme of icons.
        variables: &[
            ("QT_QPA_PLATFORM", "wayland;xcb"),
            ("QT_IM_MODULE", "compose"),
            ("QT_QPA_SYSTEM_ICON_THEME", "Adwaita"),
            ("QT_FORCE_STDERR_LOGGING", "1"),
            // Its own pattern, which does not tell a critical message from any other.
            ("QT_MESSAGE_PATTERN", "%{if-critical}Qt critical: %{endif}%{if-category}%{category}: %{endif}%{message}"),
        ],
        connections_to_host: &["QT_IM_MODULE"],
        host_settings: &["QT_"],
        home_files: &[(".config/kdeglobals", "[KDE]\nAnimationDurationFactor=0\nCursorBlinkRate=0\n")],
        libraries: &["libQt5Gui", "libQt6Gui"],
        // Debian's Qt 5.15.15 would register before it has the bus's address. So `QT_LINUX_ACCESSIBILITY_ALWAYS_ON` stays unset.
        enabled_late: &["libQt5Gui"],
        switch_on: Some(("libQt", "Start it with QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1.")),
        signs: &[Sign::of(Problem::Warning, "^Qt critical: ")],
        // Its theme for KDE is built in, and takes its colours from a file.
        dark_variables: &[("QT_QPA_PLATFORMTHEME", "kde"), ("KDE_SESSION_VERSION", "5")],
        dark_files: &[("kdeglobals", DARK_COLOURS)],
        ..Launch::DEFAULT
    },
    placement: Placement {
        clips: |_, role, _| {
            matches!(
                role,
                Role::Generic | Role::Group | Role::Table | Role::Tree | Role::List | Role::Listbox | Role::TabList
            )
        },
        closed_menus_show: true,
        scrolled_rows_look_hidden: true,
        rows_include_headings: true,
        ..Placement::DEFAULT
    },
    reading: Reading {
        // A group box that can be ticked is a tick box with the group in it.
        is_leaf: |role| Reading::is_widget_leaf(role) && role != RawRole::CheckBox,
        choice_lookup: ChoiceLookup::Name,
        clean_id: object_name,
        // A label that was styled in Qt Designer passes its source on to its field.
        without_markup: |name| if name.starts_with("<html><head/>") { qt_quick::without_markup(name) } else { name },
        disables_only_holders: true,
        hides_disabled: |role| {
            matches!(
                role,
                Role::Cell
                    | Role::List
                    | Role::Listbox
                    | Role::ListItem
                    | Role::Tab
                    | Role::Table
                    | Role::Tree
                    | Role::TreeItem
            )
        },
        names_combo_after_choice: true,
        counts_utf16: true,
        file_dialog_names: &["look in", "files of type"],
        has_kinds_of_window: true,
        has_unlisted_popups: true,
        lists_newest_window_first: true,
        reports_modality: false,
        current_rows_look_focused: true,
        ..Reading::DEFAULT
    },
    acting: Acting {
        toggle_selects: true,
        // Seen in 6.12.
        merges_notches: true,
        location_keys: None,
        action_delay: ANIMATED_CLICK,
        delays_shortcuts: true,
        ..Acting::DEFAULT
    },
};

/// `save`, from `QApplication.QWidget.save`. An object with no name has its class in that place.
fn object_name(path: &str) -> &str {
    let last = path.rsplit('.').next().unwrap_or_default();
    let is_class = last.strip_prefix('Q').is_some_and(|rest| rest.starts_with(char::is_uppercase));
    if is_class { "" } else { last }
}
