//! Starting a session's processes, and seeing them gone.

use std::{
    fs::{self, File},
    path::PathBuf,
    process::Stdio,
    time::Duration,
};

use aquarium_protocols::{
    Code, Error, Result,
    limits::MAX_SESSIONS,
    tools::session::{Start, locale_name},
};
use tokio::{task::spawn_blocking, time::timeout};

use super::Front;
use crate::{
    base::{
        frames::first_line,
        own_program,
        paths::{self, Runtime},
    },
    session::Spec,
};

pub const TIMEOUT: Duration = Duration::from_secs(30);
/// A profile may hold gigabytes.
const TIMEOUT_WITH_COPY: Duration = Duration::from_secs(600);

async fn locked(file: File) -> Option<File> {
    if file.try_lock().is_ok() {
        return Some(file);
    }
    timeout(TIMEOUT, spawn_blocking(move || file.lock().ok().map(|()| file))).await.ok()?.ok()?
}

/// Says whether this call started it.
pub async fn start_unless_running(front: &Front, name: &str, start: &Start) -> Result<bool> {
    let runtime = &front.runtime;
    let stuck = || Error::new(Code::Timeout, format!("the session {name} did not start in time"), "Try again.");
    // Of two starts that race, the second finds the session running.
    let _turn = locked(paths::open_lock(&runtime.side_file(name, "start"))?).await.ok_or_else(stuck)?;
    if runtime.is_running(name) {
        return Ok(false);
    }
    if runtime.running_sessions().len() >= MAX_SESSIONS {
        return Err(Error::new(Code::ActionFailed, format!("{MAX_SESSIONS} sessions are running"), "Stop one first."));
    }
    let spec = serde_json::to_string(&describe(front, name, start)?).map_err(Error::internal)?;
    let log_path = runtime.side_file(name, "log");
    let log =
        File::create(&log_path).map_err(|cause| Error::io(format_args!("write {}", log_path.display()), cause))?;
    let mut command = own_program::command(crate::base::runtime::KEEPER);
    command.arg(&spec).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log);
    // Apps can read the environment of these processes.
    for name in crate::base::runtime::TOKEN_VARIABLES {
        command.env_remove(name);
    }
    let mut keeper = command.spawn().map_err(|cause| Error::io("start the session", cause))?;
    let report = keeper.stdout.take();
    std::thread::spawn(move || keeper.wait());
    let longest = if start.from.is_some() { TIMEOUT_WITH_COPY } else { TIMEOUT };
    let outcome = match first_line(report, longest).await.and_then(|line| serde_json::from_str(&line).ok()) {
        Some(outcome) => outcome,
        None => Err(Error::internal(format_args!("the session did not start; see {}", log_path.display()))),
    };
    if outcome.is_err() {
        wait_until_gone(runtime, name).await;
    }
    outcome.map(|()| true)
}

fn describe(front: &Front, name: &str, start: &Start) -> Result<Spec> {
    let mut settings = front.settings.clone();
    let resolve = |path: &PathBuf| {
        fs::canonicalize(path).map_err(|cause| {
            Error::invalid(format!("{} cannot be shared: {cause}", path.display()), "Give a path that exists.")
        })
    };
    settings.share = settings.share.iter().map(resolve).collect::<Result<_>>()?;
    settings.headless |= start.headless == Some(true);
    let is_throwaway = front.role == super::Role::Throwaway;
    Ok(Spec {
        name: name.into(),
        width: start.width.unwrap_or(1280) as u32,
        height: start.height.unwrap_or(800) as u32,
        scale: start.scale.unwrap_or(1.0),
        profile: start.profile.clone().unwrap_or_else(|| name.into()),
        from: start.from.clone(),
        keeps_profile: start.profile.is_some() || (!is_throwaway && start.from.is_none()),
        locale: start.locale.as_deref().map(locale_name).transpose()?,
        is_dark: start.dark == Some(true),
        is_throwaway,
        directory: paths::working_dir(),
        starter: front.id.clone(),
        runtime: front.runtime.clone(),
        settings,
    })
}

/// The keeper holds this lock until the session's last process has ended.
pub async fn wait_until_gone(runtime: &Runtime, name: &str) {
    if let Ok(file) = paths::open_lock(&runtime.side_file(name, "lock")) {
        locked(file).await;
    }
}
