//! Finds the person's display, even when an MCP client has passed on nothing but `HOME` and `PATH`.

use std::{
    env,
    ffi::OsString,
    fs,
    os::unix::{fs::MetadataExt, net::UnixStream},
    path::{Path, PathBuf},
};

use aquarium_protocols::{Code, Error, Result};

use crate::base::paths;

/// Higher numbers belong to Xvfb, SSH and sessions like ours.
const DESKTOP_X11_NUMBERS: std::ops::Range<u32> = 0..10;

pub type Variables = Vec<(&'static str, OsString)>;

/// The variables that lead a program to the display.
pub fn find() -> Option<Variables> {
    let runtime = paths::host_runtime_dir();
    let given = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
    let wayland = |socket: PathBuf| {
        UnixStream::connect(&socket).ok()?;
        Some(vec![("WAYLAND_DISPLAY", socket.into()), ("XDG_RUNTIME_DIR", runtime.clone().into())])
    };
    let x11 = |display: OsString| {
        let authority = given("XAUTHORITY").or_else(|| find_authority(&runtime).map(Into::into));
        [("DISPLAY", display)].into_iter().chain(authority.map(|file| ("XAUTHORITY", file))).collect()
    };
    given("WAYLAND_DISPLAY")
        .and_then(|name| wayland(runtime.join(name)))
        .or_else(|| given("DISPLAY").map(x11))
        .or_else(|| files_starting_with(&runtime, &["wayland-"]).into_iter().find_map(wayland))
        .or_else(|| DESKTOP_X11_NUMBERS.into_iter().find(|it| is_own_x11(*it)).map(|it| x11(format!(":{it}").into())))
}

pub fn required() -> Result<Variables> {
    find().ok_or_else(|| {
        Error::new(Code::MissingDependency, "no display of the person's was found", "Run Aquarium on their desktop.")
    })
}

fn is_own_x11(number: u32) -> bool {
    fs::metadata(format!("/tmp/.X11-unix/X{number}")).is_ok_and(|socket| [0, paths::uid()].contains(&socket.uid()))
}

fn find_authority(runtime: &Path) -> Option<PathBuf> {
    let usual = [runtime.join("gdm/Xauthority"), paths::home().join(".Xauthority")];
    files_starting_with(runtime, &["xauth_", ".mutter-Xwaylandauth"])
        .into_iter()
        .chain(usual)
        .find(|file| file.exists())
}

pub fn files_starting_with(dir: &Path, prefixes: &[&str]) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| prefixes.iter().any(|it| entry.file_name().to_string_lossy().starts_with(it)));
    let mut files: Vec<PathBuf> = wanted.map(|entry| entry.path()).collect();
    files.sort();
    files
}
