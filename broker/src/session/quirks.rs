//! Flags without which some well-known apps do not open, or open on a question.

use std::path::Path;

pub const CHROMIUMS: &[&str] =
    &["chromium", "chromium-browser", "chrome", "google-chrome", "google-chrome-stable", "brave-browser"];
const OFFICES: &[&str] = &["libreoffice", "soffice", "localc", "lowriter", "loimpress", "lodraw"];

/// They go before the caller's own, which therefore win.
pub fn flags_for(program: &Path) -> Vec<&'static str> {
    let name = program.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let mut flags = Vec::new();
    if CHROMIUMS.contains(&name) {
        flags.extend(["--ozone-platform=wayland", "--enable-wayland-ime", "--force-renderer-accessibility"]);
        flags.extend([
            "--no-first-run",
            "--no-default-browser-check",
            "--password-store=basic",
            "--disable-smooth-scrolling",
        ]);
        // Chromium refuses to start as root with its own sandbox on.
        flags.extend((crate::paths::uid() == 0).then_some("--no-sandbox"));
    }
    if OFFICES.contains(&name) {
        // The splash screen would start an X server.
        flags.push("--nologo");
    }
    flags
}
