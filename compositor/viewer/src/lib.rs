//! The window in which a person watches a session, and takes charge of it.
//!
//! It knows the session only through the feed on its control socket.

mod app;
mod canvas;
mod controls;
pub mod film;
mod host;
mod keys;
mod paint;
mod panels;

use std::{error::Error, path::Path};

use aquarium_protocols::{
    client::Connection,
    feed::{FromViewer, Parts, Update},
    wire::{Reply, Request},
};
use winit::event_loop::EventLoop;

/// `None` once the session has ended.
type Delivery = Option<(Update, Vec<u8>)>;

/// Runs until the window is closed or the session ends. `on_shown` is called once the window is up.
pub fn run(control_socket: &Path, on_shown: impl FnOnce() + 'static) -> Result<(), Box<dyn Error>> {
    let event_loop = EventLoop::<Delivery>::with_user_event().build()?;
    let mut session = Connection::open(control_socket, &Request::Watch(Parts::Both))?;
    if let (Reply::Done(Err(refusal)), _) = session.receive()? {
        return Err(refusal.message.into());
    }
    session.send(&FromViewer::Next)?;
    let first = session.receive()?;
    let (mut updates, proxy) = (session.try_clone()?, event_loop.create_proxy());
    std::thread::spawn(move || {
        while let Ok(update) = updates.receive() {
            let _ = proxy.send_event(Some(update));
        }
        let _ = proxy.send_event(None);
    });
    let mut app = app::App::new(session, first, Box::new(on_shown));
    event_loop.run_app(&mut app)?;
    app.fault.map_or(Ok(()), Err)
}
