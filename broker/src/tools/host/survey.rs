//! For `doctor`: which of the person's apps have no tree, and what would give them one.

use std::collections::BTreeMap;

use aquarium_elements::toolkit;
use aquarium_protocols::{Code, Error, Result};

use super::screenshot;
use crate::{
    adapters::host::Host,
    base::{paths, processes, settings::Settings},
    host::accessibility,
    policy::hidden_apps::{HiddenApps, names_of},
    session::packaged,
};

const NO_TREE: &str = "Its toolkit describes nothing; in a session, it is read from its pixels.";

pub async fn check(settings: &Settings) -> Result<()> {
    let described = Host::join(settings).await?.source.processes().await;
    // Where the desktop lists no windows, any process that has loaded a toolkit may have one.
    let with_windows: Vec<u32> = match screenshot::screen().await {
        Ok((_, Some(shown))) => shown.iter().filter_map(|window| window.pid).collect(),
        _ => processes::of_user(paths::uid()).filter(|pid| is_on_a_desktop(*pid)).collect(),
    };
    let flatpaks: Vec<String> = described.iter().filter_map(|pid| packaged::flatpak_of(*pid)).collect();
    let has_tree = |pid: u32| {
        processes::lineage(pid)
            .any(|it| described.contains(&it) && processes::program_of(it) == processes::program_of(pid))
            || packaged::flatpak_of(pid).is_some_and(|id| flatpaks.contains(&id))
    };
    let hidden = HiddenApps::new(&settings.outside.host_exclude);
    let mends: BTreeMap<String, &str> = with_windows
        .into_iter()
        .filter(|pid| !has_tree(*pid) && !hidden.hides_process(*pid))
        .filter_map(|pid| {
            Some((names_of(pid).into_iter().next()?, toolkit::switch_on(&processes::mappings(pid)).unwrap_or(NO_TREE)))
        })
        .collect();
    let is_off = accessibility::is_switched_off().await;
    let faults = [
        is_off.then(|| "accessibility is switched off".to_owned()),
        (!mends.is_empty())
            .then(|| format!("these have no tree: {}", mends.keys().cloned().collect::<Vec<_>>().join(", "))),
    ];
    let message = faults.into_iter().flatten().collect::<Vec<_>>().join(", and ");
    let for_each: String = mends.iter().map(|(name, how)| format!("\n      {name}: {how}")).collect();
    let hint = format!("{}{for_each}", if is_off { accessibility::SWITCH_ON } else { "To give them one:" });
    if message.is_empty() { Ok(()) } else { Err(Error::new(Code::MissingDependency, message, hint)) }
}

fn is_on_a_desktop(pid: u32) -> bool {
    processes::variable_of(pid, paths::SESSION_VARIABLE).is_none()
        && toolkit::switch_on(&processes::mappings(pid)).is_some()
}
