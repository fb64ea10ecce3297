//! Receipts. An app reads its events in order, so its answer to a ping shows that it has read all
//! the input that was sent before.

use std::rc::Rc;

use aquarium_protocols::window::WindowId;
use futures_channel::oneshot;
use smithay::{utils::SERIAL_COUNTER, wayland::shell::xdg::ShellClient};

use crate::{Desktop, window::Shell};

/// Resolves when the app has answered. It is cancelled if the app goes away first.
pub type Receipt = oneshot::Receiver<()>;

#[derive(Default)]
pub(crate) struct Pings(Vec<Pinged>);

/// smithay allows one ping at a time for each client.
struct Pinged {
    client: Rc<ShellClient>,
    in_flight: Vec<oneshot::Sender<()>>,
    /// Asked for after the ping in flight went out, so its answer says nothing to them.
    queued: Vec<oneshot::Sender<()>>,
}

impl Pings {
    pub fn send(&mut self, client: Rc<ShellClient>) -> Receipt {
        let (waiter, receipt) = oneshot::channel();
        match self.0.iter_mut().find(|pinged| pinged.client == client) {
            Some(pinged) => {
                pinged.queued.retain(|waiter| !waiter.is_canceled());
                pinged.queued.push(waiter);
            }
            None => self.start(client, vec![waiter]),
        }
        receipt
    }

    fn start(&mut self, client: Rc<ShellClient>, in_flight: Vec<oneshot::Sender<()>>) {
        if client.send_ping(SERIAL_COUNTER.next_serial()).is_ok() {
            self.0.push(Pinged { client, in_flight, queued: Vec::new() });
        }
    }

    pub fn answered(&mut self, client: &ShellClient) {
        let Some(index) = self.0.iter().position(|pinged| *pinged.client == *client) else { return };
        let Pinged { client, in_flight, queued } = self.0.swap_remove(index);
        for waiter in in_flight {
            let _ = waiter.send(());
        }
        if !queued.is_empty() {
            self.start(client, queued);
        }
    }

    pub fn forget(&mut self, client: &ShellClient) {
        self.0.retain(|pinged| *pinged.client != *client);
    }
}

impl Desktop {
    /// Pings the Wayland client that shows a window. For an X11 window that is Xwayland, and
    /// [`Self::ping_x11`] goes the rest of the way.
    pub fn ping(&mut self, id: WindowId) -> Option<Receipt> {
        let client = match &self.stack.get(id)?.shell {
            Shell::Xdg(toplevel) => toplevel.alive().then(|| Rc::new(toplevel.client()))?,
            Shell::X11(_) => self.x11.shell_client()?,
        };
        Some(self.pings.send(client))
    }

    /// `None` if the app, like xterm, does not speak `_NET_WM_PING`.
    pub fn ping_x11(&mut self, id: WindowId) -> Option<Receipt> {
        self.x11.ping(self.stack.get(id)?.x11()?.window_id())
    }
}
