//! Every toolkit that has no profile of its own.

use super::{Acting, Launch, Placement, Profile, Reading};

pub const PROFILE: Profile = Profile {
    name: "unknown",
    recognises: |_| true,
    launch: Launch { host_settings: &["CLUTTER_", "SDL_"], ..Launch::DEFAULT },
    placement: Placement::DEFAULT,
    reading: Reading { reports_default_button: false, ..Reading::DEFAULT },
    acting: Acting::DEFAULT,
};
