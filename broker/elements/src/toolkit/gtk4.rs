//! GTK 4 and libadwaita.

use std::time::Duration;

use super::{Acting, Focusing, Launch, Placement, PopupOrigin, Profile, Reading, gtk3};
use crate::raw::{Coordinates, Flags, RawRole};

pub const PROFILE: Profile = Profile {
    name: "gtk4",
    recognises: |app| app.toolkit == "gtk" && app.version.starts_with('4'),
    launch: Launch {
        // With no GPU, the default renderer takes seconds to start.
        variables: &[("GSK_RENDERER", "cairo")],
        variables_without_trees: &[("GTK_A11Y", "none")],
        home_files: &[(".config/gtk-4.0/settings.ini", gtk3::SETTINGS)],
        libraries: &["libgtk-4"],
        switch_on: Some(("libgtk-4", "Start it without GTK_A11Y.")),
        ..Launch::DEFAULT
    },
    placement: Placement {
        coordinates: Coordinates::Window,
        is_exact_on_x11: false,
        popup_origin: PopupOrigin::Container,
        // A popover reports the size of its surface, apart from a submenu's offset.
        popup_slack: 6,
        popup_roles: &[RawRole::Filler, RawRole::Panel],
        draws_popups_in_window: true,
        may_omit_padding: true,
        // Only the window has SHOWING.
        is_showing: |flags, _| flags.contains(Flags::VISIBLE),
        recycles_rows: true,
        ..Placement::DEFAULT
    },
    reading: Reading {
        // The title of a column, in 4.8.
        true_role: |node, around| match (node.role, around.parent) {
            (RawRole::Filler, RawRole::TableRow) => RawRole::ColumnHeader,
            (role, _) => role,
        },
        has_stable_roles: true,
        // The value of a scroll bar is in its child.
        is_leaf: |role| Reading::is_widget_leaf(role) && role != RawRole::ScrollBar,
        clean_name,
        file_dialog_names: &["create folder", "other locations"],
        stock_tab_name: Some("Tab"),
        lists_hidden_pages: true,
        // Seen in 4.8.
        disables_only_holders: true,
        omits_labels: true,
        leaks_passwords: true,
        password_action: Some("peek"),
        describes_fields: false,
        reports_default_button: false,
        reports_submenus: false,
        current_rows_look_focused: true,
        ..Reading::DEFAULT
    },
    acting: Acting {
        focusing: Focusing::Tab,
        forgets_paths_unfocused: true,
        action_delay: Duration::from_millis(270),
        ..Acting::DEFAULT
    },
};

/// A widget with no name is named after its class, and a button says its name twice: `_OK OK`.
fn clean_name(name: &str) -> &str {
    if is_class_name(name) {
        return "";
    }
    if name.len() >= 400 {
        return name;
    }
    let mut halves = name.match_indices(' ').map(|(at, _)| (&name[..at], &name[at + 1..]));
    halves.find(|(first, second)| first.replace('_', "") == *second).map_or(name, |(_, second)| second)
}

fn is_class_name(name: &str) -> bool {
    let rest = ["Gtk", "Adw"].into_iter().find_map(|prefix| name.strip_prefix(prefix));
    rest.is_some_and(|rest| rest.starts_with(char::is_uppercase) && rest.chars().all(char::is_alphanumeric))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_lose_their_class_and_their_double() {
        for (given, cleaned) in [("_OK OK", "OK"), ("Save _As Save As", "Save As"), ("GtkBox", ""), ("Gtk 4", "Gtk 4")]
        {
            assert_eq!(super::clean_name(given), cleaned);
        }
    }
}
