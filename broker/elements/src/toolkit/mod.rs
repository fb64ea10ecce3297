//! Toolkit profiles. All that is particular to one toolkit is in its file here, and nothing else names a toolkit.

mod profile;

pub use profile::{
    Acting, AppIdentity, ChoiceLookup, DevTools, Focusing, HitTest, Launch, Placement, PopupOrigin, Profile, Reading,
};

macro_rules! profiles {
    ($($name:ident,)*) => {
        $(mod $name;)*

        /// An app gets the first profile that recognises it.
        pub static PROFILES: &[&Profile] = &[$(&$name::PROFILE,)*];
    };
}

profiles! {
    libreoffice,
    gtk4,
    gtk3,
    qt,
    chromium,
    firefox,
    java,
    unknown,
}

pub fn recognise(app: &AppIdentity) -> &'static Profile {
    PROFILES.iter().copied().find(|profile| (profile.recognises)(app)).unwrap_or(&unknown::PROFILE)
}

pub fn named(name: &str) -> &'static Profile {
    PROFILES.iter().copied().find(|profile| profile.name == name).unwrap_or(&unknown::PROFILE)
}

/// What every profile asks of a session, since any app may be opened in it.
pub fn launches() -> impl Iterator<Item = &'static Launch> {
    PROFILES.iter().map(|profile| &profile.launch)
}

/// The flags for a program with this file name. They go before the caller's own, which therefore win.
pub fn flags_for(program: &str, is_root: bool) -> Vec<&'static str> {
    let mut flags = Vec::new();
    for launch in launches().filter(|launch| launch.programs.contains(&program)) {
        flags.extend(launch.flags);
        if is_root {
            flags.extend(launch.flags_for_root);
        }
    }
    flags
}

/// The browser that the `browser` toolset drives, with the names of its programs.
pub fn scriptable_browser() -> Option<(&'static DevTools, &'static [&'static str])> {
    launches().find_map(|launch| Some((launch.devtools.as_ref()?, launch.programs)))
}
