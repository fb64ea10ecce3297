//! A second connection to the X server, for what smithay's window manager does not do: pings, frame extents,
//! apps' requests for the focus, noticing drags, and ending apps that flood.

use std::{
    error::Error,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
        mpsc,
    },
    time::Duration,
};

use futures_channel::oneshot;
use smithay::reexports::calloop::{LoopHandle, channel};
use x11rb::{
    connection::Connection,
    protocol::{
        Event,
        xfixes::{ConnectionExt as _, SelectionEventMask},
        xproto::{AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask, PropMode},
    },
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use super::flood::FloodMeter;
use crate::{Desktop, Receipt};

const MAX_WAITING_ACTIVATIONS: usize = 64;
const CONNECT_PATIENCE: Duration = Duration::from_secs(10);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        WM_PROTOCOLS, _NET_WM_PING, _NET_ACTIVE_WINDOW, _NET_FRAME_EXTENTS, _AQUARIUM_WAKE, AT_SPI_BUS, XdndSelection,
    }
}

#[derive(Default)]
struct Waiters {
    last_number: u32,
    by_number: Vec<(u32, oneshot::Sender<()>)>,
}

#[derive(Clone)]
pub(super) struct Companion {
    pub connection: Arc<RustConnection>,
    atoms: Atoms,
    waiters: Arc<Mutex<Waiters>>,
    pub flood: Arc<FloodMeter>,
    /// An app has offered data for a drop since this was last cleared.
    pub has_drag: Arc<AtomicBool>,
}

/// The desktop holds the socket, so if the server has died, connecting waits rather than fails.
fn connect_in_time(display: u32) -> Result<(RustConnection, usize), Box<dyn Error>> {
    let (report, connected) = mpsc::channel();
    std::thread::Builder::new()
        .spawn(move || drop(report.send(RustConnection::connect(Some(&format!("unix/:{display}"))))))?;
    Ok(connected.recv_timeout(CONNECT_PATIENCE)??)
}

impl Companion {
    pub fn connect(
        display: u32,
        a11y_bus_address: &str,
        event_loop: &LoopHandle<'static, Desktop>,
    ) -> Result<Self, Box<dyn Error>> {
        let (connection, screen) = connect_in_time(display)?;
        let root = connection.setup().roots.get(screen).ok_or("the X server has no screen")?.root;
        // Toolkits differ in which of the two they answer a ping to.
        let listen =
            ChangeWindowAttributesAux::new().event_mask(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY);
        connection.change_window_attributes(root, &listen)?;
        let atoms = Atoms::new(&connection)?.reply()?;
        connection
            .change_property8(PropMode::REPLACE, root, atoms.AT_SPI_BUS, AtomEnum::STRING, a11y_bus_address.as_bytes())?
            .check()?;
        connection.xfixes_query_version(2, 0)?.reply()?;
        connection.xfixes_select_selection_input(root, atoms.XdndSelection, SelectionEventMask::SET_SELECTION_OWNER)?;
        let connection = Arc::new(connection);
        let flood = Arc::new(FloodMeter::new(connection.clone(), root)?);
        let companion = Self { connection, atoms, waiters: Arc::default(), flood, has_drag: Arc::default() };

        let (activations, requests) = channel::sync_channel(MAX_WAITING_ACTIVATIONS);
        event_loop.insert_source(requests, |event, (), desktop| {
            if let channel::Event::Msg(window) = event
                && let Some(id) = desktop.stack.id_of_x11_window(window)
            {
                desktop.focus(id);
            }
        })?;
        let listener = companion.clone();
        std::thread::Builder::new().name("x11".into()).spawn(move || listener.listen(&activations))?;
        Ok(companion)
    }

    fn listen(&self, activations: &channel::SyncSender<u32>) {
        while let Ok(event) = self.connection.wait_for_event() {
            match event {
                Event::ClientMessage(message) if message.type_ == self.atoms._NET_ACTIVE_WINDOW => {
                    let _ = activations.try_send(message.window);
                }
                Event::ClientMessage(message) => self.take_answer(&message),
                Event::XfixesSelectionNotify(offer) => self.has_drag.store(offer.owner != 0, Ordering::Relaxed),
                _ => {}
            }
        }
    }

    fn take_answer(&self, message: &ClientMessageEvent) {
        let [protocol, number, ..] = message.data.as_data32();
        if let (true, Ok(mut waiters)) = (protocol == self.atoms._NET_WM_PING, self.waiters.lock()) {
            for (_, waiter) in waiters.by_number.extract_if(.., |(sent, _)| *sent == number) {
                let _ = waiter.send(());
            }
        }
    }

    pub fn ping(&self, window: u32) -> Option<Receipt> {
        let Atoms { WM_PROTOCOLS: protocols, _NET_WM_PING: ping, .. } = self.atoms;
        let spoken =
            self.connection.get_property(false, window, protocols, AtomEnum::ATOM, 0, 64).ok()?.reply().ok()?;
        if !spoken.value32().is_some_and(|mut all| all.any(|protocol| protocol == ping)) {
            // If one of an app's threads has queued the input, the one that handles it sleeps until more comes.
            let wake = ClientMessageEvent::new(32, window, self.atoms._AQUARIUM_WAKE, [0; 5]);
            self.connection.send_event(false, window, EventMask::NO_EVENT, wake).ok()?.check().ok()?;
            return None;
        }
        let (waiter, receipt) = oneshot::channel();
        let mut waiters = self.waiters.lock().ok()?;
        let number = waiters.last_number.wrapping_add(1);
        waiters.last_number = number;
        waiters.by_number.retain(|(_, waiter)| !waiter.is_canceled());
        waiters.by_number.push((number, waiter));
        drop(waiters);
        let message = ClientMessageEvent::new(32, window, protocols, [ping, number, window, 0, 0]);
        self.connection.send_event(false, window, EventMask::NO_EVENT, message).ok()?;
        self.connection.flush().ok()?;
        Some(receipt)
    }

    /// Until it is told, Java lays a window out as if it had a title bar.
    pub fn declare_no_frame(&self, window: u32) {
        let extents = self.atoms._NET_FRAME_EXTENTS;
        let _ = self.connection.change_property32(PropMode::REPLACE, window, extents, AtomEnum::CARDINAL, &[0; 4]);
        let _ = self.connection.flush();
    }
}
