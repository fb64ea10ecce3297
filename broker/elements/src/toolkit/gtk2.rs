//! GTK 2, which is on X11 alone.

use super::{Launch, Placement, PopupOrigin, Profile, gtk3};
use crate::raw::{Flags, RawRole};

pub const PROFILE: Profile = Profile {
    name: "gtk2",
    recognises: |app| app.toolkit == "gail",
    launch: Launch {
        variables: &[("GTK2_MODULES", "gail:atk-bridge")],
        tree_needs: Some(("libgtk-x11-2.0", "libgail-common and libatk-adaptor")),
        switch_on: Some(("libgtk-x11", "Install libatk-adaptor, and start it with GTK_MODULES=gail:atk-bridge.")),
        ..Launch::DEFAULT
    },
    placement: Placement {
        popup_origin: PopupOrigin::SurfaceOfItems,
        // The items of an open menu lack SHOWING, as does a viewport that has scrolled.
        is_showing: |flags, parent| {
            flags.contains(if matches!(parent, RawRole::Menu | RawRole::ScrollPane) {
                Flags::VISIBLE
            } else {
                Flags::SHOWING
            })
        },
        closed_menus_show: true,
        ..Placement::DEFAULT
    },
    ..gtk3::PROFILE
};
