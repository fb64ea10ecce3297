//! Carries the window manager's connection to the X server, so that its events pass the flood meter.
//!
//! smithay tells of only some of them, and late; and requests to a manager go to no other connection.

use std::{
    io::{self, BufReader, Read, Write},
    mem,
    net::Shutdown,
    os::unix::net::UnixStream,
    sync::{Arc, OnceLock, mpsc},
    thread,
};

use x11rb::protocol::xproto::GE_GENERIC_EVENT;

use super::flood::FloodMeter;

const ERROR: u8 = 0;
const REPLY: u8 = 1;
const PACKET_BYTES: usize = 32;
/// Lengths are given in these.
const WORD_BYTES: usize = 4;

/// The meter has a connection of its own, which the server accepts only once there is a manager.
pub(super) type MeterSlot = Arc<OnceLock<Arc<FloodMeter>>>;

/// Gives the end that the manager is to use.
pub(super) fn start(server: UnixStream, meter: MeterSlot) -> io::Result<UnixStream> {
    let (managers_end, manager) = UnixStream::pair()?;
    server.set_nonblocking(false)?;
    // Unbounded, so that a flood is seen as it comes and not at the manager's pace.
    let (for_manager, heard) = mpsc::channel();
    let sockets = Arc::new([server, manager]);
    spawn("x11-meter", &sockets, move |[server, _]| meter_events(server, &for_manager, &meter))?;
    spawn("x11-events", &sockets, move |[_, manager]| {
        heard.iter().try_for_each(|bytes| (&*manager).write_all(&bytes))
    })?;
    spawn("x11-requests", &sockets, |[server, manager]| io::copy(&mut &*manager, &mut &*server).map(drop))?;
    Ok(managers_end)
}

/// When one of the threads ends, it hangs up on both sides, which ends the others.
fn spawn(
    name: &str,
    sockets: &Arc<[UnixStream; 2]>,
    work: impl FnOnce(&[UnixStream; 2]) -> io::Result<()> + Send + 'static,
) -> io::Result<()> {
    let sockets = sockets.clone();
    let run = move || {
        let _ = work(&sockets);
        for socket in sockets.iter() {
            drop(socket.shutdown(Shutdown::Both));
        }
    };
    thread::Builder::new().name(name.into()).spawn(run).map(drop)
}

/// x11rb asks the server for the machine's own byte order.
fn meter_events(server: &UnixStream, for_manager: &mpsc::Sender<Vec<u8>>, meter: &MeterSlot) -> io::Result<()> {
    let (mut server, mut batch) = (BufReader::new(server), Vec::new());
    let mut greeting = [0; 8];
    server.read_exact(&mut greeting)?;
    batch.extend(greeting);
    read_words(&mut server, u16::from_ne_bytes([greeting[6], greeting[7]]).into(), &mut batch)?;
    let mut packet = [0; PACKET_BYTES];
    while !meter.get().is_some_and(|meter| meter.is_overrun()) {
        if server.buffer().len() < PACKET_BYTES {
            for_manager.send(mem::take(&mut batch)).map_err(io::Error::other)?;
        }
        server.read_exact(&mut packet)?;
        if matches!(packet[0], REPLY | GE_GENERIC_EVENT) {
            batch.extend(packet);
            read_words(&mut server, u32::from_ne_bytes([packet[4], packet[5], packet[6], packet[7]]), &mut batch)?;
        } else if packet[0] == ERROR || meter.get().is_none_or(|meter| meter.admits(&packet)) {
            batch.extend(packet);
        }
    }
    tracing::warn!("the window manager was flooded, and the X server was ended");
    Ok(())
}

fn read_words(server: &mut impl Read, words: u32, batch: &mut Vec<u8>) -> io::Result<()> {
    let start = batch.len();
    batch.resize(start + words as usize * WORD_BYTES, 0);
    server.read_exact(&mut batch[start..])
}
