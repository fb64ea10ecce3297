//! The daemon: brings a session up, serves it, and takes it down.

use std::{fs, path::PathBuf, process::ExitCode, rc::Rc, time::Duration};

use aquarium_compositor::{Compositor, Config, X11Config};
use aquarium_protocols::{Error, Result, limits::MAX_LIBRARY_LOG_BYTES};
use futures_util::future::join_all;
use rustix::process::{
    Resource, Rlimit, Signal, WaitOptions, getpid, getrlimit, set_child_subreaper, set_parent_process_death_signal,
    setrlimit, wait,
};
use tokio::{
    signal::unix::{SignalKind, signal},
    task::spawn_local,
    time::{Instant, timeout, timeout_at},
};
use tracing_subscriber::fmt::writer::MakeWriterExt;

use super::{
    News, Session, Shared, Spec, buses, environment::Environment, notifications::Inbox, processes, profile::Profile,
    server,
};
use crate::{
    a11y::Accessibility,
    host, paths,
    policy::{Policy, allowed_apps::AllowedApps},
};

/// How long apps get to close their windows.
const GRACE: Duration = Duration::from_secs(2);

pub fn run(spec_json: &str) -> ExitCode {
    start_log();
    let _ = set_child_subreaper(Some(getpid()));
    let _ = set_parent_process_death_signal(Some(Signal::TERM));
    allow_more_open_files();
    let lived = serde_json::from_str(spec_json).map_err(Error::internal).and_then(|spec| crate::block_on(live(spec)));
    match lived.flatten() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report_start(Err(error));
            ExitCode::FAILURE
        }
    }
}

/// An app can make a library warn without end, and the log's directory is usually in memory.
fn start_log() {
    let has_room = || rustix::fs::fstat(std::io::stderr()).is_ok_and(|log| log.st_size < MAX_LIBRARY_LOG_BYTES);
    let writer = std::io::stderr.with_filter(move |line| line.target().starts_with("aquarium") || has_room());
    tracing_subscriber::fmt().with_writer(writer).with_max_level(tracing::Level::WARN).init();
}

/// Each app takes a few, and the usual limit is 1,024. Apps inherit this one, and some count up to it.
fn allow_more_open_files() {
    const WANTED: u64 = 16_384;
    let limit = getrlimit(Resource::Nofile);
    let current = limit.current.map(|current| current.max(WANTED).min(limit.maximum.unwrap_or(u64::MAX)));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
}

/// Tells the front that waits on standard output.
pub(super) fn report_start(outcome: Result<()>) {
    crate::cli::print_line(serde_json::json!(outcome));
    close_report();
}

pub(super) fn close_report() {
    if let Ok(nothing) = fs::OpenOptions::new().write(true).open("/dev/null") {
        let _ = rustix::stdio::dup2_stdout(nothing);
    }
}

async fn live(spec: Spec) -> Result<()> {
    let listen = |kind| signal(kind).map_err(|cause| Error::io("listen for signals", cause));
    let (mut terminated, mut child_ended) = (listen(SignalKind::terminate())?, listen(SignalKind::child())?);
    let profile = Profile::open(&spec)?;
    let session = bring_up(spec, profile.home()).await?;
    let reaping = session.clone();
    spawn_local(async move {
        while child_ended.recv().await.is_some() {
            while let Ok(Some((pid, status))) = wait(WaitOptions::NOHANG) {
                reaping.apps.note_exit(pid.as_raw_nonzero().get() as u32, status);
            }
            reaping.news.announce();
        }
    });
    let control_socket = session.spec.runtime.control_socket(&session.spec.name);
    spawn_local(server::serve(session.clone(), server::listen(&control_socket)?));
    if !session.spec.settings.headless {
        let opened =
            async { host::viewer::open(&control_socket).inspect(|it| session.feed.trust(it.pid))?.shown().await };
        session.viewer_fault.replace(opened.await.err().map(|error| error.message));
    }
    report_start(Ok(()));

    tokio::select! {
        () = session.stop_requested.notified() => {}
        _ = terminated.recv() => {}
    }
    let _ = fs::remove_file(&control_socket);
    crate::trace::finish(&session).await;
    take_down(&session).await;
    Ok(())
}

async fn bring_up(spec: Spec, home: PathBuf) -> Result<Shared> {
    let news = News::default();
    let allowed = AllowedApps::new(&spec.settings.guards.allow_app);
    let config = Config {
        width: spec.width,
        height: spec.height,
        scale: spec.scale,
        socket: spec.apps_dir().join(super::environment::WAYLAND_SOCKET),
        x11: x11_config(&spec),
        admit: Box::new(move |pid| allowed.admits_process(pid)),
    };
    let announcer = news.clone();
    let compositor = Compositor::start(config, move || announcer.announce())?;
    let environment = Environment::new(&spec, home, compositor.x11_display())?;
    let notifications = Inbox::new(news.clone());
    let (session_bus, a11y_bus) = tokio::join!(
        buses::start_session_bus(&spec, &environment, &notifications),
        buses::start_a11y_bus(&spec, &environment)
    );
    session_bus?;
    Ok(Rc::new(Session {
        a11y: Accessibility::connect(a11y_bus, news.clone()).await,
        policy: Policy::new(&spec, news.clone()),
        apps: Default::default(),
        feed: Default::default(),
        holds: Default::default(),
        album: Default::default(),
        browser: Default::default(),
        credentials: Default::default(),
        activity: Default::default(),
        trace: Default::default(),
        last_click: Default::default(),
        last_scroll: Default::default(),
        turn: Default::default(),
        viewer_fault: Default::default(),
        stop_requested: Default::default(),
        spec,
        compositor,
        news,
        environment,
        notifications,
    }))
}

fn x11_config(spec: &Spec) -> Option<X11Config> {
    let (xwayland, shim_dir) = (paths::find_installed("Xwayland")?, spec.dir().join("shim"));
    paths::make_private_dir(&shim_dir).ok()?;
    // Through /proc, which still leads to this very program after an upgrade has replaced its file.
    std::os::unix::fs::symlink(format!("/proc/{}/exe", std::process::id()), shim_dir.join("Xwayland")).ok()?;
    Some(X11Config { xwayland, shim_dir, a11y_bus_address: buses::address(spec, buses::A11Y) })
}

async fn take_down(session: &Session) {
    let mut news = session.news.subscribe();
    let asked = session.windows().await.unwrap_or_default();
    let ids: Vec<_> = asked.iter().map(|window| window.id).collect();
    session.compositor.send(move |desktop| ids.into_iter().for_each(|id| desktop.close_window(id)));
    let deadline = Instant::now() + GRACE;
    let closed = async {
        // A new window is a question, which nobody is going to answer.
        while let Ok(open) = session.windows().await
            && open.iter().all(|window| asked.iter().any(|known| known.id == window.id))
        {
            if open.is_empty() {
                // Apps save their state after their last window has gone.
                join_all(asked.iter().filter_map(|window| window.pid).map(processes::ended)).await;
                return;
            }
            let _ = news.changed().await;
        }
    };
    let _ = timeout_at(deadline, closed).await;

    let _ = timeout(GRACE, session.desktop(|desktop| desktop.shut_down())).await;
    processes::end_descendants().await;
    let _ = fs::remove_dir_all(session.spec.dir());
}
