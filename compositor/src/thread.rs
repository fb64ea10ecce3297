//! The compositor's thread, and the handle that sends it commands.

use std::{
    os::fd::AsFd,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc,
    time::Duration,
};

use aquarium_protocols::{Error, Result};
use futures_channel::oneshot;
use smithay::reexports::{
    calloop::{EventLoop, Interest, Mode, PostAction, channel, generic::Generic},
    wayland_server::{Display, ListeningSocket},
};

use crate::{Config, Desktop, watchdog::Watchdog};

/// Room for the events of an app that is busy for a while. The default, 4 KiB, disconnects it.
const CLIENT_BACKLOG_BYTES: usize = 4 << 20;
/// Nothing wakes the loop when a full socket has room again. A timer also covers Xwayland's, which smithay keeps.
const BACKLOG_RETRY: Duration = Duration::from_millis(20);
const MAX_PANICS_IN_A_ROW: u32 = 20;

type Command = Box<dyn FnOnce(&mut Desktop) + Send>;

#[derive(Clone)]
pub struct Compositor {
    commands: channel::Sender<Command>,
    x11_display: Option<u32>,
}

impl Compositor {
    pub const THREAD_NAME: &str = "compositor";
    /// Of those through which X11 apps are connected, where the root window is readable.
    pub const X11_RELAY_THREAD_NAME: &str = "x11-root";

    /// Returns once apps can connect. `on_change` is called, on the compositor's thread, whenever
    /// the screen, the windows or the pointer have changed.
    pub fn start(config: Config, on_change: impl Fn() + Send + 'static) -> Result<Self> {
        let (commands, inbox) = channel::channel();
        let (report, started) = mpsc::channel();
        std::thread::Builder::new()
            .name(Self::THREAD_NAME.into())
            .spawn(move || match set_up(config, inbox) {
                Ok(parts) => {
                    let _ = report.send(Ok(parts.desktop.x11_display()));
                    run(parts, on_change);
                }
                Err(error) => drop(report.send(Err(error))),
            })
            .map_err(|cause| Error::io("start the compositor's thread", cause))?;
        let x11_display = started.recv().map_err(|_| Error::internal("the compositor failed to start"))??;
        Ok(Self { commands, x11_display })
    }

    /// The number for `DISPLAY`, if X11 apps can run.
    pub fn x11_display(&self) -> Option<u32> {
        self.x11_display
    }

    /// Runs `command` on the compositor's thread. No app's request comes between its steps.
    pub async fn with<R: Send + 'static>(&self, command: impl FnOnce(&mut Desktop) -> R + Send + 'static) -> Result<R> {
        let (reply, answer) = oneshot::channel();
        self.send(move |desktop| drop(reply.send(command(desktop))));
        answer.await.map_err(|_| Error::internal("the compositor did not answer"))
    }

    /// Like [`Self::with`], for callers that cannot wait.
    pub fn send(&self, command: impl FnOnce(&mut Desktop) + Send + 'static) {
        let _ = self.commands.send(Box::new(command));
    }
}

struct Parts {
    desktop: Desktop,
    display: Display<Desktop>,
    event_loop: EventLoop<'static, Desktop>,
    watchdog: Watchdog,
}

fn set_up(config: Config, inbox: channel::Channel<Command>) -> Result<Parts> {
    let watchdog = Watchdog::start().map_err(|cause| Error::io("start the compositor's watchdog", cause))?;
    let event_loop = EventLoop::<Desktop>::try_new().map_err(Error::internal)?;
    let display = Display::<Desktop>::new().map_err(Error::internal)?;
    display.handle().backend_handle().set_default_max_buffer_size(CLIENT_BACKLOG_BYTES);
    let socket = ListeningSocket::bind_absolute(config.socket.clone())
        .map_err(|cause| Error::io(format_args!("listen on {}", config.socket.display()), cause))?;
    let handle = event_loop.handle();
    let desktop = Desktop::new(config, display.handle(), handle.clone())?;

    handle
        .insert_source(Generic::new(socket, Interest::READ, Mode::Level), |_, socket, desktop| {
            // One in a turn, since an app may connect without end. For the same reason a refusal is not logged.
            if let Ok(Some(stream)) = socket.accept() {
                let _ = desktop.connect(stream);
            }
            Ok(PostAction::Continue)
        })
        .map_err(Error::internal)?;
    // It only wakes the loop, which serves the apps on every turn.
    let requests = display.as_fd().try_clone_to_owned().map_err(Error::internal)?;
    handle
        .insert_source(Generic::new(requests, Interest::READ, Mode::Level), |_, _, _| Ok(PostAction::Continue))
        .map_err(Error::internal)?;
    handle
        .insert_source(inbox, |event, (), desktop| match event {
            channel::Event::Msg(command) => {
                desktop.refresh();
                command(desktop);
            }
            channel::Event::Closed => desktop.is_wanted = false,
        })
        .map_err(Error::internal)?;
    Ok(Parts { desktop, display, event_loop, watchdog })
}

fn run(parts: Parts, on_change: impl Fn()) {
    let Parts { mut event_loop, mut display, mut desktop, mut watchdog } = parts;
    let (mut panics, mut has_backlog) = (0, false);
    while desktop.is_wanted && panics < MAX_PANICS_IN_A_ROW {
        // A library's panic on one app's request must not take the other apps' desktop away.
        let turn = catch_unwind(AssertUnwindSafe(|| {
            if let Err(error) = event_loop.dispatch(has_backlog.then_some(BACKLOG_RETRY), &mut desktop) {
                tracing::warn!("event loop: {error}");
            }
            desktop.serve_clients(&mut display, &mut watchdog);
            desktop.refresh();
            has_backlog = !desktop.flush_clients();
            if std::mem::take(&mut desktop.has_news) {
                on_change();
            }
        }));
        panics = if turn.is_ok() { 0 } else { panics + 1 };
    }
}
