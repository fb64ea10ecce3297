//! LibreOffice, which puts widgets of its own in a GTK 3 window.

use super::{Acting, Launch, Placement, PopupOrigin, Profile, Reading};

pub const PROFILE: Profile = Profile {
    name: "libreoffice",
    recognises: |app| app.program == "soffice.bin",
    launch: Launch {
        system_dirs: &["/var/lib/libreoffice", "/var/spool/libreoffice"],
        programs: &["libreoffice", "soffice", "localc", "lowriter", "loimpress", "lodraw"],
        // The splash screen would start an X server. After a session that ended abruptly, it would offer a recovery.
        flags: &["--nologo", "--norestore"],
        ..Launch::DEFAULT
    },
    placement: Placement {
        popup_origin: PopupOrigin::Surface,
        content_ignores_bars: true,
        has_undrawn_menu_bar: true,
        ..Placement::DEFAULT
    },
    reading: Reading {
        has_stable_roles: true,
        reverses_grids: true,
        has_spreadsheets: true,
        has_made_up_combos: true,
        ..Reading::DEFAULT
    },
    acting: Acting { combos_need_enter: true, ..Acting::DEFAULT },
};
