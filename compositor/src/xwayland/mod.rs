//! X11 apps. Xwayland starts when the first one connects, and stops when the last one has gone.

mod companion;
mod flood;
mod process;
mod relay;
mod root;
mod shim;
mod socket;
mod wm;

use std::{os::fd::OwnedFd, path::PathBuf, process::Stdio, rc::Rc, sync::atomic::AtomicBool, time::Duration};

use aquarium_protocols::{seat::Selection, window::WindowId};
use companion::Companion;
use root::RootRelay;
pub use shim::exec_xwayland;
use smithay::{
    reexports::{
        calloop::{
            Interest, LoopHandle, Mode, PostAction, RegistrationToken,
            generic::Generic,
            timer::{TimeoutAction, Timer},
        },
        wayland_server::{Client, DisplayHandle, Resource, protocol::wl_surface::WlSurface},
    },
    wayland::shell::xdg::ShellClient,
    xwayland::{X11Surface, X11Wm, XWayland, XWaylandEvent, xwm::XwmId},
};
use socket::DisplaySocket;
pub use socket::clear_abandoned_x11_display;

use crate::{Desktop, Receipt, clients::Served};

const USE_CHECK_INTERVAL: Duration = Duration::from_secs(2);

pub struct X11Config {
    pub xwayland: PathBuf,
    /// Holds a link named `Xwayland` to a program that calls [`exec_xwayland`] when run by that name.
    pub shim_dir: PathBuf,
    /// What that program needs to start.
    pub shim_variables: Vec<(&'static str, std::ffi::OsString)>,
    /// Put on the root window, where Qt 5 looks for it.
    pub a11y_bus_address: String,
    /// Apps can take a picture of the root window. All that they send then takes a detour.
    pub has_readable_root: bool,
}

/// A menu or tooltip: a window that places itself.
pub(crate) struct Overlay {
    pub window: X11Surface,
    pub surface: Option<WlSurface>,
    pub owner: Option<WindowId>,
    pub excluded: bool,
}

pub(crate) struct X11 {
    display: Option<(X11Config, DisplaySocket)>,
    root_relay: Option<RootRelay>,
    server: Option<Server>,
    /// A manager outlives its server until smithay has delivered its last event.
    managers: Vec<X11Wm>,
    /// Those that were open when the last server ended.
    lost_windows: Vec<WindowId>,
    /// Bottom first.
    pub overlays: Vec<Overlay>,
}

struct Server {
    source: RegistrationToken,
    client: Client,
    shell_client: Option<Rc<ShellClient>>,
    /// Present, like the companion, once the server is ready.
    manager: Option<XwmId>,
    companion: Option<Companion>,
}

impl Server {
    fn has_died(&self, display: &DisplayHandle) -> bool {
        self.client.get_credentials(display).is_err()
    }
}

impl X11 {
    pub fn new(config: Option<X11Config>, event_loop: &LoopHandle<'static, Desktop>) -> Self {
        let display = config.and_then(|config| {
            let socket = DisplaySocket::claim().inspect_err(|error| tracing::warn!("no X11 display: {error}"));
            Some((config, socket.ok()?))
        });
        let root_relay = display.as_ref().filter(|(config, _)| config.has_readable_root).and_then(|(_, socket)| {
            RootRelay::start(socket.number, event_loop)
                .inspect_err(|error| tracing::warn!("no readable root: {error}"))
                .ok()
        });
        Self { display, root_relay, server: None, managers: Vec::new(), lost_windows: Vec::new(), overlays: Vec::new() }
    }

    fn companion(&self) -> Option<&Companion> {
        self.server.as_ref()?.companion.as_ref()
    }

    fn pid_of(&self, window: &X11Surface) -> Option<u32> {
        let relayed = self.root_relay.as_ref().and_then(|relay| relay.pid_of(window.window_id()));
        match window.get_client_pid().ok().filter(|pid| *pid != 0)? {
            own if own == std::process::id() => relayed,
            pid => Some(pid),
        }
    }

    /// What an ended app still asks for is not worth the time.
    fn admits_request(&self, window: &X11Surface) -> bool {
        self.companion().is_none_or(|companion| !companion.flood.has_ended_app_of(window.window_id()))
    }

    fn note_read(&self, window: &X11Surface) {
        if let Some(companion) = self.companion() {
            companion.flood.note_read(window.window_id());
        }
    }

    fn manager(&mut self) -> Option<&mut X11Wm> {
        let id = self.server.as_ref()?.manager?;
        self.managers.iter_mut().find(|manager| manager.id() == id)
    }

    pub fn raise(&mut self, window: &X11Surface) {
        if let Some(manager) = self.manager() {
            let _ = manager.raise_window(window);
        }
    }

    pub fn shell_client(&self) -> Option<Rc<ShellClient>> {
        self.server.as_ref()?.shell_client.clone()
    }

    pub fn has_drag(&self) -> Option<&AtomicBool> {
        Some(&self.companion()?.has_drag)
    }

    pub fn ping(&self, window: u32) -> Option<Receipt> {
        self.companion()?.ping(window)
    }
}

impl Desktop {
    pub(crate) fn x11_display(&self) -> Option<u32> {
        let relayed = self.x11.root_relay.as_ref().map(|relay| &relay.socket);
        relayed.or(self.x11.display.as_ref().map(|(_, socket)| socket)).map(|socket| socket.number)
    }

    pub(crate) fn await_x11_client(&mut self) {
        let Some(Ok(listener)) = self.x11.display.as_ref().map(|(_, socket)| socket.listener.try_clone()) else {
            return;
        };
        let _ = self.event_loop.insert_source(Generic::new(listener, Interest::READ, Mode::Level), |_, _, desktop| {
            let Err(error) = desktop.start_xwayland() else { return Ok(PostAction::Remove) };
            tracing::warn!("could not start Xwayland: {error}");
            desktop.turn_x11_client_away();
            Ok(PostAction::Continue)
        });
    }

    fn turn_x11_client_away(&self) {
        if let Some((_, socket)) = &self.x11.display {
            socket.turn_away();
        }
    }

    fn start_xwayland(&mut self) -> std::io::Result<()> {
        let Some((config, socket)) = &self.x11.display else { return Ok(()) };
        let listener = Stdio::from(OwnedFd::from(socket.listener.try_clone()?));
        let (environment, scratch) = (shim::environment(config, socket.number), socket.scratch_number());
        // One that a killed desktop has left may name a pid that runs in this container.
        socket::remove_files(scratch);
        let spawned = XWayland::spawn(&self.display, scratch, environment, false, listener, Stdio::null(), |_| ());
        socket::remove_files(scratch);
        let (xwayland, client) = spawned?;
        self.clients.push(Served::without_socket(client.id()));
        let source = self.event_loop.insert_source(xwayland, |event, (), desktop| {
            if let XWaylandEvent::Ready { x11_socket, .. } = event
                && let Err(error) = desktop.manage_x11(x11_socket)
            {
                tracing::warn!("could not manage X11 windows: {error}");
                desktop.event_loop.insert_idle(|desktop| {
                    desktop.turn_x11_client_away();
                    desktop.stop_xwayland();
                });
            }
        });
        let source = source.map_err(|failure| std::io::Error::other(failure.error))?;
        self.x11.server =
            Some(Server { source, client: client.clone(), shell_client: None, manager: None, companion: None });
        let _ = self.event_loop.insert_source(Timer::from_duration(USE_CHECK_INTERVAL), move |_, (), desktop| {
            desktop.check_x11_use(&client)
        });
        Ok(())
    }

    fn manage_x11(&mut self, connection: std::os::unix::net::UnixStream) -> Result<(), Box<dyn std::error::Error>> {
        let (Some(server), Some((config, socket))) = (&mut self.x11.server, &self.x11.display) else { return Ok(()) };
        let meter = relay::MeterSlot::default();
        let connection = relay::start(connection, meter.clone())?;
        let (manager, number) =
            (X11Wm::start_wm(self.event_loop.clone(), connection, server.client.clone())?, socket.number);
        let a11y_bus_address = config.a11y_bus_address.clone();
        server.manager = Some(manager.id());
        self.x11.managers.push(manager);
        self.offer_to_x11(Selection::Clipboard);
        self.offer_to_x11(Selection::Primary);
        let companion = Companion::connect(number, &a11y_bus_address, &self.event_loop)?;
        meter.get_or_init(|| companion.flood.clone());
        if let Some(server) = &mut self.x11.server {
            server.companion = Some(companion);
        }
        Ok(())
    }

    fn check_x11_use(&mut self, client: &Client) -> TimeoutAction {
        let Some(server) = self.x11.server.as_ref().filter(|server| server.client == *client) else {
            return TimeoutAction::Drop;
        };
        let has_windows = self.stack.windows.iter().any(|window| window.x11().is_some());
        let end_if_unused = || process::end_server_if_unused(&server.companion.as_ref()?.connection);
        if !server.has_died(&self.display) && (has_windows || end_if_unused().is_none()) {
            return TimeoutAction::ToDuration(USE_CHECK_INTERVAL);
        }
        if server.companion.is_none() {
            // It died while starting, and would again for the same waiting app.
            self.turn_x11_client_away();
        }
        self.stop_xwayland();
        TimeoutAction::Drop
    }

    fn stop_xwayland(&mut self) {
        let Some(server) = self.x11.server.take() else { return };
        self.event_loop.remove(server.source);
        self.x11.overlays.clear();
        let windows: Vec<_> = self.stack.windows.iter().filter(|it| it.x11().is_some()).map(|it| it.id).collect();
        for id in &windows {
            self.remove_window(*id);
        }
        self.x11.lost_windows = windows;
        self.drop_x11_selection(Selection::Clipboard);
        self.drop_x11_selection(Selection::Primary);
        self.await_x11_client();
    }

    pub(crate) fn went_with_x_server(&self, id: WindowId) -> bool {
        let is_about_to =
            || self.stack.get(id).is_some() && self.x11.server.as_ref().is_some_and(|it| it.has_died(&self.display));
        self.x11.lost_windows.contains(&id) || is_about_to()
    }

    pub(crate) fn close_x11(&mut self) {
        (self.x11.display, self.x11.root_relay) = (None, None);
        self.stop_xwayland();
    }

    /// smithay does not say whose a shell client is. Xwayland binds the shell while it starts, so
    /// any that arrives then is asked which objects it owns.
    pub(crate) fn note_shell_client(&mut self, shell_client: ShellClient) {
        let Some(server) = self.x11.server.as_mut().filter(|server| server.shell_client.is_none()) else { return };
        let mut has_bound = false;
        let _ = self.display.backend_handle().with_all_objects_for(server.client.id(), |object| {
            has_bound |= object.interface().name == "xdg_wm_base";
        });
        server.shell_client = has_bound.then(|| Rc::new(shell_client));
    }

    /// Finds the surface that shows each X11 window. Xwayland before 23.1 names it by its object id,
    /// which is reused, and smithay does not say when that message comes; so this runs on every turn.
    pub(crate) fn pair_x11_surfaces(&mut self) {
        let Some(server) = &self.x11.server else { return };
        #[expect(deprecated, reason = "the only pairing that old Xwayland offers")]
        let surface_of = |window: &X11Surface| {
            // A new server counts its serials from the start, and smithay may pair one with a surface of the last server.
            let by_serial = || self.globals.xwayland_shell.surface_for_serial(window.wl_surface_serial()?);
            window
                .wl_surface()
                .and_then(
                    |paired| if paired.is_alive() { Some(paired) } else { by_serial().filter(Resource::is_alive) },
                )
                .or_else(|| server.client.object_from_protocol_id(&self.display, window.wl_surface_id()?).ok())
        };
        let windows = self.stack.windows.iter_mut().filter_map(|it| Some((surface_of(it.x11()?), &mut it.surface)));
        let overlays = self.x11.overlays.iter_mut().map(|it| (surface_of(&it.window), &mut it.surface));
        for (now, known) in windows.chain(overlays) {
            self.stale |= std::mem::replace(known, now) != *known;
        }
    }
}
