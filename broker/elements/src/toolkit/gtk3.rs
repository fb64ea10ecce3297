//! GTK 3.

use super::{Acting, Launch, Placement, PopupOrigin, Profile, Reading, Sign};
use crate::raw::{Flags, Interfaces, RawRole};
use aquarium_protocols::tools::health::Problem;

pub(super) const SETTINGS: &str = "[Settings]\ngtk-enable-animations=false\ngtk-cursor-blink=false\n";
const DARK_SETTINGS: &str = "[Settings]\ngtk-application-prefer-dark-theme=true\n";
const GNOME_SETTINGS: &str =
    "[org/gnome/desktop/interface]\nenable-animations=false\ncursor-blink=false\ntoolkit-accessibility=true\n";

pub const PROFILE: Profile = Profile {
    name: "gtk3",
    recognises: |app| app.toolkit == "gtk",
    launch: Launch {
        variables: &[("GSETTINGS_BACKEND", "keyfile"), ("GIO_USE_VFS", "local")],
        variables_without_trees: &[("NO_AT_BRIDGE", "1")],
        connections_to_host: &["GTK_IM_MODULE", "NO_AT_BRIDGE"],
        host_settings: &["GDK_", "GIO_LAUNCHED", "GSETTINGS_BACKEND", "GTK"],
        home_files: &[
            (".config/gtk-3.0/settings.ini", SETTINGS),
            (".config/glib-2.0/settings/keyfile", GNOME_SETTINGS),
        ],
        masked_services: &["org.gtk.vfs.Daemon"],
        libraries: &["libatk-bridge"],
        portal_backend: Some("org.freedesktop.impl.portal.desktop.gtk"),
        switch_on: Some(("libgtk-3", "Start it without NO_AT_BRIDGE.")),
        signs: &[
            Sign::of(Problem::Exception, r"-(CRITICAL|WARNING) \*\*: .*JS ERROR: "),
            Sign::of(Problem::Warning, r"[- ]CRITICAL \*\*: "),
        ],
        dark_files: &[("gtk-3.0/settings.ini", DARK_SETTINGS), ("gtk-4.0/settings.ini", DARK_SETTINGS)],
        // libadwaita otherwise asks only the portal, which a session may not have.
        dark_variables: &[("ADW_DEBUG_COLOR_SCHEME", "prefer-dark")],
        ..Launch::DEFAULT
    },
    placement: Placement {
        popup_origin: PopupOrigin::Surface,
        // A viewport loses SHOWING once it has scrolled.
        is_showing: |flags, parent| {
            flags.contains(if parent == RawRole::ScrollPane { Flags::VISIBLE } else { Flags::SHOWING })
        },
        // A popover is a subsurface, which may hang over the window's edge.
        window_clips: false,
        ..Placement::DEFAULT
    },
    reading: Reading {
        // An icon view.
        true_role: |node, around| match (node.role, around.parent) {
            (RawRole::LayeredPane, _) if node.interfaces.contains(Interfaces::SELECTION) => RawRole::ListBox,
            (RawRole::Icon, RawRole::LayeredPane) => RawRole::ListItem,
            (role, _) => role,
        },
        has_stable_roles: true,
        is_leaf: |role| {
            Reading::is_widget_leaf(role) || matches!(role, RawRole::Button | RawRole::Text | RawRole::MenuItem)
        },
        names_combo_after_choice: true,
        reverses_grids: true,
        splits_cells: true,
        boxes_hold_tooltips: true,
        ..Reading::DEFAULT
    },
    acting: Acting::DEFAULT,
};
