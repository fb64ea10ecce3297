//! LibreOffice, which puts widgets of its own in a GTK 3 window.

use super::{Acting, Launch, Placement, PopupOrigin, Profile, Reading};
use crate::raw::{Flags, RawRole};

/// On a desktop that it does not know, it takes the first theme that is installed, which has white icons.
const SETTINGS: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="SymbolStyle"><value>colibre</value></prop></item>
</oor:items>
"#;

pub const PROFILE: Profile = Profile {
    name: "libreoffice",
    recognises: |app| app.program == "soffice.bin",
    launch: Launch {
        home_files: &[(".config/libreoffice/4/user/registrymodifications.xcu", SETTINGS)],
        system_dirs: &["/var/lib/libreoffice", "/var/spool/libreoffice"],
        programs: &["libreoffice", "soffice", "localc", "lowriter", "loimpress", "lodraw"],
        // The splash screen would start an X server. After a session that ended abruptly, it would offer a recovery.
        flags: &["--nologo", "--norestore"],
        ..Launch::DEFAULT
    },
    placement: Placement {
        popup_origin: PopupOrigin::Surface,
        // The frozen rows of a sheet say that they do not show.
        is_showing: |flags, parent| {
            let may_be_a_pane = matches!(parent, RawRole::Panel | RawRole::ScrollPane | RawRole::DocumentSpreadsheet);
            flags.contains(Flags::SHOWING)
                || (may_be_a_pane && flags.contains(Flags::VISIBLE | Flags::OPAQUE | Flags::ENABLED))
        },
        content_ignores_bars: true,
        has_undrawn_menu_bar: true,
        ..Placement::DEFAULT
    },
    reading: Reading {
        has_stable_roles: true,
        reverses_grids: true,
        has_spreadsheets: true,
        has_made_up_combos: true,
        boxes_hold_tooltips: true,
        counts_bullets: true,
        has_unlisted_fields: true,
        ..Reading::DEFAULT
    },
    acting: Acting { combos_need_enter: true, ..Acting::DEFAULT },
};
