//! The daemon: brings a session up, serves it, and takes it down.

pub mod keeper;
mod lease;
mod looking;
mod person;
mod recording;
mod server;
mod viewers;

use std::{
    fs,
    io::Write,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{ExitCode, ExitStatus},
    rc::Rc,
    time::Duration,
};

use aquarium_compositor::{Compositor, Config, X11Config};
use aquarium_engine::{
    Engine, Holds, close_windows,
    gate::CommitWords,
    ports::{ChangeSignal, Ports},
};
use aquarium_protocols::{Error, Result};
use rustix::process::{
    Resource, Rlimit, Signal, WaitOptions, getpid, getrlimit, set_child_subreaper, set_parent_process_death_signal,
    setrlimit, wait,
};
use tokio::{
    signal::unix::{SignalKind, signal},
    task::spawn_local,
    time::timeout,
};

use self::viewers::Viewers;
use crate::{
    adapters::{
        atspi::{Atspi, Listening},
        compositor::Screen,
        ocr::Sight,
        procfs::Procfs,
    },
    base::{logging, own_program, paths, processes, random, runtime},
    host,
    policy::{Oversight, allowed_apps::AllowedApps},
    session::{
        Spec,
        apps::Apps,
        buses,
        environment::{Environment, WAYLAND_SOCKET},
        notifications::Inbox,
        profile::Profile,
        tray::Tray,
    },
    tools::{Session, Windows},
};

const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

struct Daemon {
    session: Session,
    viewers: Viewers,
    recording: recording::Recording,
    activity: server::Activity,
}

pub fn run(spec_json: &str) -> ExitCode {
    logging::start();
    let _ = set_child_subreaper(Some(getpid()));
    let _ = set_parent_process_death_signal(Some(Signal::TERM));
    allow_more_open_files();
    let lived = serde_json::from_str(spec_json).map_err(Error::internal).and_then(|spec| runtime::block_on(live(spec)));
    match lived.flatten() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report_start(Err(error));
            ExitCode::FAILURE
        }
    }
}

/// Each app takes a few, and the usual limit is 1,024. Apps inherit this one, and some count up to it.
fn allow_more_open_files() {
    const WANTED: u64 = 16_384;
    let limit = getrlimit(Resource::Nofile);
    let current = limit.current.map(|current| current.max(WANTED).min(limit.maximum.unwrap_or(u64::MAX)));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

/// Tells the front that waits on standard output, and says whether it was still there.
fn report_start(outcome: Result<()>) -> bool {
    let was_heard = writeln!(std::io::stdout(), "{}", serde_json::json!(outcome)).is_ok();
    close_report();
    was_heard
}

fn close_report() {
    if let Ok(nothing) = fs::OpenOptions::new().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(nothing);
    }
}

async fn live(spec: Spec) -> Result<()> {
    let listen = |kind| signal(kind).map_err(|cause| Error::io("listen for signals", cause));
    let (mut terminated, mut child_ended) = (listen(SignalKind::terminate())?, listen(SignalKind::child())?);
    let profile = Profile::open(&spec)?;
    let daemon = Rc::new(Daemon {
        session: bring_up(spec, profile.home()).await?,
        viewers: Viewers::default(),
        recording: Default::default(),
        activity: server::Activity::default(),
    });
    let session = &daemon.session;
    let (apps, changes) = (session.apps.clone(), session.changes.clone());
    spawn_local(async move {
        while child_ended.recv().await.is_some() {
            while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
                apps.note_exit(pid.as_raw_nonzero().get() as u32, ExitStatus::from_raw(status.as_raw()));
            }
            changes.announce();
        }
    });
    spawn_local(session.apps.clone().keep_scanning());
    let control_socket = session.spec.runtime.control_socket(&session.spec.name);
    spawn_local(server::serve(daemon.clone(), server::listen(&control_socket)?));
    if !session.spec.settings.headless {
        let opened =
            async { host::viewer::open(&control_socket).inspect(|it| daemon.viewers.trust(it.pid))?.shown().await };
        session.viewer_fault.replace(opened.await.err().map(|error| error.message));
    }
    // A front that has gone meanwhile, as during a long copy, takes no lease, and nothing would end the session.
    if !report_start(Ok(())) {
        session.stop(Windows::AreDealtWith);
    }

    let windows = tokio::select! {
        windows = session.stop_requested.wait() => *windows,
        _ = terminated.recv() => Windows::AreToBeClosed,
    };
    let _ = fs::remove_file(&control_socket);
    if let Some(recorder) = session.trace.get() {
        recorder.finish().await;
    }
    if windows == Windows::AreToBeClosed {
        looking::looking(session, async |look| close_windows(look, |_| true, &[]).await).await;
    }
    let _ = timeout(SHUTDOWN_TIMEOUT, session.screen.shut_down()).await;
    processes::end_descendants().await;
    session.spec.remove_dir();
    Ok(())
}

async fn bring_up(spec: Spec, home: PathBuf) -> Result<Session> {
    let changes = ChangeSignal::default();
    let allowed = AllowedApps::new(&spec.settings.guards.allow_app);
    let config = Config {
        width: spec.width,
        height: spec.height,
        scale: spec.scale,
        socket: spec.apps_dir().join(WAYLAND_SOCKET),
        x11: x11_config(&spec),
        admit: Box::new(move |pid| allowed.admits_process(pid)),
    };
    let announcer = changes.clone();
    let compositor = Compositor::start(config, move || announcer.announce())?;
    let environment = Environment::new(&spec, home, compositor.x11_display())?;
    let (notifications, tray) = (Inbox::new(changes.clone()), Tray::new(changes.clone()));
    let (session_bus, a11y_bus) = tokio::join!(
        buses::start_session_bus(&spec, &environment, &notifications, &tray),
        buses::start_a11y_bus(&spec, &environment)
    );
    session_bus?;
    let listening = if spec.settings.is_for_a_suite { Listening::OnFirstUse } else { Listening::AtOnce };
    let screen = Rc::new(Screen::new(compositor, changes.clone(), spec.screen(), spec.scale));
    let apps = Rc::new(Apps::new(changes.clone()));
    let ports = Ports {
        source: Rc::new(Atspi::connect(a11y_bus, changes.clone(), listening, apps.clone(), Some(screen.clone())).await),
        ocr: Rc::new(Sight::new(spec.scale, &spec.settings.ocr_languages)),
        processes: Rc::new(Procfs::new(apps.clone(), changes.clone())),
        changes: changes.clone(),
    };
    Ok(Session {
        engine: Engine::new(ports, CommitWords::new(&spec.settings.commit_words).into(), random::tag(3)),
        holds: Holds::new(screen.clone()),
        oversight: Oversight::new(&spec, changes.clone()),
        browser: Default::default(),
        credentials: Default::default(),
        screenshots: Default::default(),
        trace: Default::default(),
        turn: Default::default(),
        last_action: Default::default(),
        viewer_fault: Default::default(),
        kept: Default::default(),
        stop_requested: Default::default(),
        spec,
        screen,
        apps,
        changes,
        environment,
        notifications,
        tray,
    })
}

fn x11_config(spec: &Spec) -> Option<X11Config> {
    let (xwayland, shim_dir) = (paths::find_installed("Xwayland")?, spec.dir().join("shim"));
    paths::make_private_dir(&shim_dir).ok()?;
    // Through /proc, which still leads to this very program after an upgrade has replaced its file.
    std::os::unix::fs::symlink(format!("/proc/{}/exe", std::process::id()), shim_dir.join("Xwayland")).ok()?;
    let a11y_bus_address =
        if spec.settings.has_no_accessibility { String::new() } else { buses::address(spec, buses::A11Y) };
    Some(X11Config {
        xwayland,
        shim_dir,
        shim_variables: own_program::variables(),
        a11y_bus_address,
        has_readable_root: spec.settings.is_for_a_suite,
    })
}
