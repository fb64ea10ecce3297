//! Flutter, whose view is embedded in a GTK 3 window.

use aquarium_protocols::role::Role;

use super::{Acting, Focusing, Launch, Placement, Profile, Reading, Sign, Witness};
use crate::{
    build::vocabulary::Ancestry,
    raw::{Coordinates, Flags, RawNode, RawRole},
};
use aquarium_protocols::tools::health::Problem;

pub const PROFILE: Profile = Profile {
    name: "flutter",
    // The window is GTK's.
    recognises: |_| false,
    launch: Launch {
        signs: &[Sign::of(
            Problem::Exception,
            r"^\[ERROR:flutter/.*\] Unhandled Exception: |╡ EXCEPTION CAUGHT BY |^(flutter: )?Another exception was thrown: ",
        )],
        ..Launch::DEFAULT
    },
    placement: Placement {
        coordinates: Coordinates::Window,
        draws_popups_in_window: true,
        // It cuts each element's bounds down by itself.
        clips: |_, role, _| role == Role::Window,
        only_scrolling_hides: true,
        // The default `cacheExtent`.
        row_cache: Some(250.0),
        ..Placement::DEFAULT
    },
    reading: Reading {
        embedded_as: Some(crate::raw::OWN_PLUG),
        true_role,
        true_flags,
        may_omit_fields: true,
        has_few_roles: true,
        describes_fields: false,
        reports_default_button: false,
        reports_submenus: false,
        ..Reading::DEFAULT
    },
    acting: Acting {
        witness: Witness::Pixels,
        focusing: Focusing::Tab,
        never_types_tab: true,
        handles_keys_late: true,
        slides_by_keys: true,
        wheel_changes_values: false,
        ..Acting::DEFAULT
    },
};

/// Whatever has no role of its own is a panel: words, a menu's item, a row that can be tapped.
fn true_role(node: &RawNode, around: Ancestry) -> RawRole {
    match node.role {
        RawRole::Button if node.flags.intersects(Flags::EDITABLE | Flags::READ_ONLY) => RawRole::ComboBox,
        RawRole::Panel if node.name.is_empty() => RawRole::Panel,
        RawRole::Panel | RawRole::Button if around.in_combo => RawRole::ListItem,
        RawRole::Panel if node.flags.contains(Flags::FOCUSABLE) => RawRole::Button,
        RawRole::Panel if node.children.is_empty() => RawRole::Label,
        role => role,
    }
}

/// SENSITIVE says only that an element can be enabled and disabled. SHOWING says only that it is no password.
fn true_flags(mut flags: Flags) -> Flags {
    let is_enabled = flags.contains(Flags::ENABLED) || !flags.contains(Flags::SENSITIVE);
    flags.set(Flags::ENABLED | Flags::SENSITIVE, is_enabled);
    flags.set(Flags::SHOWING, flags.contains(Flags::VISIBLE));
    flags.set(Flags::EDITABLE, flags.contains(Flags::EDITABLE) && !flags.contains(Flags::READ_ONLY));
    flags
}
