//! Toolkit profiles. All that is particular to one toolkit is in its file here, and no other code branches on one.

mod launch;
mod profile;

pub use launch::{Bridge, DevTools, Launch, Sign};
pub use profile::{
    Acting, AppIdentity, ChoiceLookup, Focusing, HitTest, Placement, PopupOrigin, Profile, Reading, Witness,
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
    gtk2,
    qt_quick,
    qt,
    chromium,
    firefox,
    webkit,
    flutter,
    java,
    unknown,
}

pub fn recognise(app: &AppIdentity) -> &'static Profile {
    PROFILES.iter().copied().find(|profile| (profile.recognises)(app)).unwrap_or(&unknown::PROFILE)
}

pub fn named(name: &str) -> &'static Profile {
    PROFILES.iter().copied().find(|profile| profile.name == name).unwrap_or(&unknown::PROFILE)
}

/// The profile of an object that another toolkit's window embeds.
pub fn embedding(id: &crate::NodeId) -> Option<&'static Profile> {
    PROFILES.iter().copied().find(|profile| profile.reading.embedded_as.is_some_and(|part| id.0.contains(part)))
}

/// What every profile asks of a session, since any app may be opened in it.
pub fn launches() -> impl Iterator<Item = &'static Launch> {
    PROFILES.iter().map(|profile| &profile.launch)
}

/// How to make an app that has loaded these files describe itself. Apps of other toolkits load GTK too, so the last
/// profile that fits has the say.
pub fn switch_on(loaded: &str) -> Option<&'static str> {
    let ways = PROFILES.iter().filter_map(|profile| profile.launch.switch_on);
    ways.rev().find(|(file, _)| loaded.contains(file)).map(|(_, how)| how)
}

/// The flags for a program with this file name. They go before the caller's own, which therefore win.
pub fn flags_for(program: &str, has_beside: impl Fn(&str) -> bool, is_root: bool) -> Vec<&'static str> {
    let by_name = launches().find(|launch| launch.programs.contains(&program)).map(|launch| (launch, launch.flags));
    let by_marker =
        || launches().find_map(|it| it.marker.filter(|(file, _)| has_beside(file)).map(|(_, flags)| (it, flags)));
    let Some((launch, flags)) = by_name.or_else(by_marker) else { return Vec::new() };
    [flags, if is_root { launch.flags_for_root } else { &[] }].concat()
}

/// The browser that the `browser` toolset drives, with the names of its programs.
pub fn scriptable_browser() -> Option<(&'static DevTools, &'static [&'static str])> {
    launches().find_map(|launch| Some((launch.devtools.as_ref()?, launch.programs)))
}
