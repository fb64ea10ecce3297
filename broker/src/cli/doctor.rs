//! Checks each dependency by using it, in sessions that are thrown away afterwards.

use std::{
    io::{Read, Write},
    os::unix::net::UnixStream,
    time::Duration,
};

use aquarium_protocols::{Code, Error, Result, answer::Answer, tools::Toolset};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::{
    adapters::ocr::Sight,
    base::settings::{Flags, Settings},
    front::Throwaway,
    host,
    policy::audit,
    session::{keyring, portal},
    tools::host::survey,
};

#[derive(Serialize)]
struct Check {
    name: &'static str,
    /// What cannot be done without it. Absent for what no session can do without.
    needed_for: Option<&'static str>,
    ok: bool,
    fault: Option<String>,
    fix: Option<String>,
}

fn check<T>(name: &'static str, needed_for: Option<&'static str>, outcome: Result<T>) -> Check {
    let (fault, fix) = outcome.err().map(|error| (error.message, error.suggestion)).unzip();
    Check { name, needed_for, ok: fault.is_none(), fault, fix }
}

/// Connecting starts the X server, whose first byte back says whether it takes the connection.
fn greet_x11(status: &Value) -> Result<()> {
    let display = status["env"]["DISPLAY"].as_str().ok_or_else(|| Error::missing("Xwayland", "xwayland"))?;
    let greet = || {
        let mut server = UnixStream::connect(format!("/tmp/.X11-unix/X{}", display.trim_start_matches(':')))?;
        server.set_read_timeout(Some(Duration::from_secs(15)))?;
        server.write_all(b"l\0\x0b\0\0\0\0\0\0\0\0\0")?;
        let mut verdict = [0];
        server.read_exact(&mut verdict)?;
        if verdict == [1] { Ok(()) } else { Err(std::io::Error::other("it refused the connection")) }
    };
    greet().map_err(|cause| {
        Error::new(
            Code::MissingDependency,
            format!("Xwayland does not start: {cause}"),
            "Install xwayland and xkb-data again.",
        )
    })
}

async fn try_session(checks: &mut Vec<Check>) -> Result<()> {
    let trial = Throwaway::new("doctor", Settings::unrestricted())?;
    let started = trial.call("start", json!({})).await.map(|status| status.data);
    if let Ok(status) = &started {
        checks.push(check("screenshots", None, trial.call("screenshot", json!({})).await));
        checks.push(check("accessibility", Some("element trees"), trial.call("find", json!({"role": "button"})).await));
        checks.push(check("Xwayland", Some("X11 apps"), greet_x11(status)));
        let viewer = async { host::viewer::open(&trial.front.runtime.control_socket(&trial.name))?.shown().await };
        checks.push(check("viewer", Some("watching"), viewer.await));
    }
    trial.end().await;
    started.map(drop)
}

async fn try_sandbox() -> Result<()> {
    let mut settings = Settings::unrestricted();
    settings.guards.sandbox = true;
    let trial = Throwaway::new("doctor", settings)?;
    let started = trial.call("start", json!({})).await;
    trial.end().await;
    started.map(drop)
}

pub async fn run(flags: Flags) -> Result<Answer> {
    let settings = Settings::load(flags);
    let languages = settings.as_ref().map(|it| it.ocr_languages.clone()).unwrap_or_default();
    let host_apps = match &settings {
        Ok(settings) if Toolset::Host.is_on(&settings.toolsets) || host::display::find().is_some() => {
            let silent = |_| Error::new(Code::Timeout, "your accessibility bus does not answer", "Log in again.");
            Some(timeout(Duration::from_secs(10), survey::check(settings)).await.map_err(silent).flatten())
        }
        _ => None,
    };
    let mut checks = vec![check("config", None, settings), check("audit log", None, audit::open())];
    let session = try_session(&mut checks).await;
    let can_start = session.is_ok();
    checks.insert(2, check("compositor and D-Bus", None, session));
    if can_start {
        checks.push(check("bubblewrap", Some("--sandbox and --offline"), try_sandbox().await));
    }
    let portal = portal::backend().ok_or_else(|| Error::missing("a desktop portal", &portal::package()));
    checks.push(check("portal", Some("the file dialogs of Flatpaks"), portal));
    let keyring = keyring::command().ok_or_else(|| Error::missing("gnome-keyring-daemon", "gnome-keyring"));
    checks.push(check("keyring", Some("apps that store secrets"), keyring));
    checks.push(check("tesseract", Some("reading apps that have no tree"), Sight::check(&languages).await));
    checks.push(check("noVNC", Some("the web viewer"), crate::remote::find_novnc()));
    checks.extend(host_apps.map(|outcome| check("your own apps", Some("the host toolset"), outcome)));
    let line = |check: &Check| match (check.fault.as_ref().zip(check.fix.as_ref()), check.needed_for) {
        (None, _) => format!("ok    {}", check.name),
        (Some((fault, fix)), Some(purpose)) => format!("warn  {}, needed for {purpose}: {fault}. {fix}", check.name),
        (Some((fault, fix)), None) => format!("FAIL  {}: {fault}. {fix}", check.name),
    };
    let text = checks.iter().map(line).collect::<Vec<_>>().join("\n");
    if checks.iter().any(|check| !check.ok && check.needed_for.is_none()) {
        let hint = "Mend what is marked FAIL, and run this again.";
        return Err(Error::new(Code::MissingDependency, format!("sessions cannot run here\n{text}"), hint)
            .with("checks", checks));
    }
    Ok(Answer::new(json!({"checks": checks}), text))
}
