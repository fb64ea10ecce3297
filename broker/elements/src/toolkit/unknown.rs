//! Every toolkit that has no profile of its own.

use aquarium_protocols::role::Role;

use super::{Acting, Launch, Placement, Profile, Reading, Witness};

pub const PROFILE: Profile = Profile {
    name: "unknown",
    recognises: |_| true,
    launch: Launch { host_settings: &["CLUTTER_", "SDL_"], ..Launch::DEFAULT },
    placement: Placement { draws_popups_in_window: true, ..Placement::DEFAULT },
    reading: Reading {
        // As Slint does.
        hides_disabled: |role| role == Role::Button || role.is_checkable(),
        reports_default_button: false,
        ..Reading::DEFAULT
    },
    acting: Acting { witness: Witness::Action, ..Acting::DEFAULT },
};
