//! A root window that can be read, as test suites expect of Xvfb.
//!
//! Xwayland keeps no pixels for its root, and refuses to give any. So apps connect to a second display, whose traffic
//! is passed on as it is, except that a request for the root's pixels is pointed at a fresh copy of the screen.

use std::{
    error::Error,
    io::{self, IoSlice, IoSliceMut, Read, Write},
    mem::MaybeUninit,
    net::Shutdown,
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::{Arc, Mutex, mpsc},
    thread,
    time::Duration,
};

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage, SendFlags,
    recvmsg, sendmsg, sockopt::socket_peercred,
};
use smithay::reexports::calloop::{Interest, LoopHandle, Mode, PostAction, channel, generic::Generic};
use x11rb::{
    connection::RequestConnection,
    protocol::{
        xproto::{
            COPY_AREA_REQUEST, ConnectionExt as _, CreateGCAux, GE_GENERIC_EVENT, GET_IMAGE_REQUEST, GcontextWrapper,
            ImageFormat, MapState, PixmapWrapper, Screen, Setup, SubwindowMode,
        },
        xtest::ConnectionExt as _,
    },
    rust_connection::RustConnection,
    x11_utils::TryParse,
};

use super::socket::{DisplaySocket, socket_path};
use crate::{Compositor, Desktop};

const REPLY: u8 = 1;
const PACKET_BYTES: usize = 32;
const SHM_GET_IMAGE: u8 = 4;
const MAX_DESCRIPTORS: usize = 64;
/// The compositor may itself be waiting for an app that has grabbed the server.
const CAPTURE_PATIENCE: Duration = Duration::from_secs(2);
const START_PATIENCE: Duration = Duration::from_secs(15);

type Command = Box<dyn FnOnce(&mut Desktop) + Send>;
type Fault = Box<dyn Error>;

/// The X server takes every app for this process.
#[derive(Clone, Copy)]
struct Client {
    base: u32,
    mask: u32,
    pid: u32,
}

pub(super) struct RootRelay {
    pub socket: DisplaySocket,
    clients: Arc<Mutex<Vec<Client>>>,
}

#[derive(Clone)]
struct Relay {
    server: u32,
    clients: Arc<Mutex<Vec<Client>>>,
    desktop: channel::Sender<Command>,
}

impl RootRelay {
    pub fn start(server: u32, event_loop: &LoopHandle<'static, Desktop>) -> Result<Self, Fault> {
        let (socket, (desktop, commands)) = (DisplaySocket::claim()?, channel::channel::<Command>());
        event_loop
            .insert_source(commands, |event, (), desktop| {
                if let channel::Event::Msg(command) = event {
                    desktop.refresh();
                    command(desktop);
                }
            })
            .map_err(|failure| failure.error)?;
        let relay = Relay { server, clients: Arc::default(), desktop };
        let clients = relay.clients.clone();
        event_loop.insert_source(
            Generic::new(socket.listener.try_clone()?, Interest::READ, Mode::Level),
            move |_, listener, _| {
                if let Ok((app, _)) = listener.accept() {
                    let relay = relay.clone();
                    let _ = named_thread().spawn(move || drop(relay.serve(&app)));
                }
                Ok(PostAction::Continue)
            },
        )?;
        Ok(Self { socket, clients })
    }

    pub fn pid_of(&self, window: u32) -> Option<u32> {
        self.clients.lock().ok()?.iter().find(|client| window & !client.mask == client.base).map(|client| client.pid)
    }
}

fn named_thread() -> thread::Builder {
    thread::Builder::new().name(Compositor::X11_RELAY_THREAD_NAME.into())
}

fn half_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_ne_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The length of the request that `bytes` start with. `None` until its first argument has come too.
fn request_length(bytes: &[u8]) -> Option<usize> {
    match half_at(bytes, 2)? {
        0 => Some(word_at(bytes, 4)?.max(2) as usize * 4),
        1 => Some(4),
        words => word_at(bytes, 4).map(|_| words * 4),
    }
}

/// Reads a head of `length` bytes, and as many more as that says.
fn read_greeting(mut from: &UnixStream, length: usize, rest: impl Fn(&[u8]) -> Option<usize>) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    from.read_exact(&mut bytes)?;
    bytes.resize(length + rest(&bytes).unwrap_or(0), 0);
    from.read_exact(&mut bytes[length..]).map(|()| bytes)
}

/// Passes bytes and descriptors on. `inspect` may change the start of each message, and gives its length once it can.
fn pump(from: &UnixStream, mut to: &UnixStream, mut inspect: impl FnMut(&mut [u8]) -> Option<usize>) -> io::Result<()> {
    let (mut bytes, mut held, mut unread) = (vec![0; 256 << 10], 0, 0);
    let mut descriptors: Vec<OwnedFd> = Vec::new();
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(MAX_DESCRIPTORS))];
    loop {
        let mut received = RecvAncillaryBuffer::new(&mut space);
        let count =
            match recvmsg(from, &mut [IoSliceMut::new(&mut bytes[held..])], &mut received, RecvFlags::CMSG_CLOEXEC) {
                Ok(message) if message.bytes == 0 => return Ok(()),
                Err(rustix::io::Errno::INTR) => continue,
                message => message?.bytes,
            };
        for message in received.drain() {
            if let RecvAncillaryMessage::ScmRights(rights) = message {
                descriptors.extend(rights);
            }
        }
        drop(received);
        let end = held + count;
        while let Some(length) = bytes[..end].get_mut(unread..).and_then(&mut inspect) {
            unread += length;
        }
        let ready = unread.min(end);
        if ready > 0 {
            let rights: Vec<_> = descriptors.iter().map(AsFd::as_fd).collect();
            let mut attached = SendAncillaryBuffer::new(&mut space);
            if !rights.is_empty() {
                attached.push(SendAncillaryMessage::ScmRights(&rights));
            }
            let sent = rustix::io::retry_on_intr(|| {
                sendmsg(to, &[IoSlice::new(&bytes[..ready])], &mut attached, SendFlags::NOSIGNAL)
            })?;
            to.write_all(&bytes[sent..ready])?;
            descriptors.clear();
        }
        bytes.copy_within(ready..end, 0);
        (held, unread) = (end - ready, unread - ready);
    }
}

impl Relay {
    fn ask<R: Send + 'static>(
        &self,
        patience: Duration,
        work: impl FnOnce(&mut Desktop) -> Option<R> + Send + 'static,
    ) -> Option<R> {
        let (reply, answer) = mpsc::channel();
        self.desktop.send(Box::new(move |desktop| drop(reply.send(work(desktop))))).ok()?;
        answer.recv_timeout(patience).ok()?
    }

    fn serve(&self, mut app: &UnixStream) -> Result<(), Fault> {
        let mut server = &UnixStream::connect(socket_path(self.server))?;
        let padded = |bytes: &[u8], at| Some(half_at(bytes, at)?.next_multiple_of(4));
        server.write_all(&read_greeting(app, 12, |head| Some(padded(head, 6)? + padded(head, 8)?))?)?;
        let greeting = read_greeting(server, 8, |head| Some(half_at(head, 6)? * 4))?;
        let Ok((setup, _)) = Setup::try_parse(&greeting) else { return Ok(app.write_all(&greeting)?) };
        let screen = setup.roots.first().ok_or("the X server has no screen")?;
        let pid = socket_peercred(app)?.pid.as_raw_nonzero().get() as u32;
        if let Ok(mut clients) = self.clients.lock() {
            clients.retain(|client| client.base != setup.resource_id_base);
            clients.push(Client { base: setup.resource_id_base, mask: setup.resource_id_mask, pid });
        }
        let own = self
            .ask(START_PATIENCE, |desktop| Some(desktop.x11.companion()?.connection.clone()))
            .ok_or("no X server")?;
        // Apps grab the server while they take a picture.
        own.xtest_grab_control(true)?.check()?;
        let shm = own.extension_information("MIT-SHM")?.map(|extension| extension.major_opcode);
        app.write_all(&greeting)?;

        let (mut copy, mut sequence, redirected) = (None, 0_u16, Mutex::new(Vec::new()));
        let inspect_request = |request: &mut [u8]| {
            let length = request_length(request)?;
            sequence = sequence.wrapping_add(1);
            let gets_image = request[0] == GET_IMAGE_REQUEST || (Some(request[0]), request[1]) == (shm, SHM_GET_IMAGE);
            if (gets_image || request[0] == COPY_AREA_REQUEST)
                && word_at(&request[..length.min(8)], 4) == Some(screen.root)
                && let Ok(pixmap) = self.copy_screen(&own, screen, &mut copy)
            {
                request[4..8].copy_from_slice(&pixmap.to_ne_bytes());
                redirected.lock().ok()?.extend(gets_image.then_some(usize::from(sequence)));
            }
            Some(length)
        };
        let inspect_answer = |packet: &mut [u8]| {
            let (kind, sequence) = (*packet.get(..PACKET_BYTES)?.first()?, half_at(packet, 2)?);
            // A pixmap has no visual to report, and a window has.
            if kind <= REPLY
                && redirected.lock().ok()?.extract_if(.., |it| *it == sequence).count() > 0
                && kind == REPLY
            {
                packet[8..12].copy_from_slice(&screen.root_visual.to_ne_bytes());
            }
            let is_long = kind == REPLY || kind & 0x7f == GE_GENERIC_EVENT;
            Some(PACKET_BYTES + if is_long { word_at(packet, 4)? as usize * 4 } else { 0 })
        };
        thread::scope(|scope| {
            named_thread().spawn_scoped(scope, || {
                let _ = pump(server, app, inspect_answer);
                app.shutdown(Shutdown::Write)
            })?;
            let _ = pump(app, server, inspect_request);
            Ok(server.shutdown(Shutdown::Both)?)
        })
    }

    /// X11 windows are copied from the server, which has what they drew before the compositor has.
    fn copy_screen<'c>(
        &self,
        own: &'c RustConnection,
        screen: &Screen,
        copy: &mut Option<PixmapWrapper<&'c RustConnection>>,
    ) -> Result<u32, Fault> {
        let (width, height, depth) = (screen.width_in_pixels, screen.height_in_pixels, screen.root_depth);
        let pixmap = match copy {
            Some(pixmap) => pixmap.pixmap(),
            None => copy.insert(PixmapWrapper::create_pixmap(own, depth, screen.root, width, height)?).pixmap(),
        };
        let options = CreateGCAux::new().subwindow_mode(SubwindowMode::INCLUDE_INFERIORS).graphics_exposures(0);
        let context = GcontextWrapper::create_gc(own, pixmap, &options)?;
        let pixels = self.ask(CAPTURE_PATIENCE, |desktop| desktop.capture(desktop.screen).ok());
        let rows = pixels.iter().filter(|it| it.area.size() == (width.into(), height.into()));
        for (y, row) in (0..).zip(rows.flat_map(|it| it.bytes.chunks(usize::from(width) * 4))) {
            own.put_image(ImageFormat::Z_PIXMAP, pixmap, context.gcontext(), width, 1, 0, y, 0, depth, row)?
                .ignore_error();
        }
        for window in own.query_tree(screen.root)?.reply()?.children {
            if let (Ok(attributes), Ok(at)) =
                (own.get_window_attributes(window)?.reply(), own.get_geometry(window)?.reply())
                && attributes.map_state == MapState::VIEWABLE
            {
                own.copy_area(window, pixmap, context.gcontext(), 0, 0, at.x, at.y, at.width, at.height)?
                    .ignore_error();
            }
        }
        own.get_input_focus()?.reply()?;
        Ok(pixmap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_are_told_apart_however_they_are_cut() {
        let request = |code: u8, words: u16, rest: &[u8]| [&[code, 0][..], &words.to_ne_bytes(), rest].concat();
        let big = request(3, 0, &[&3_u32.to_ne_bytes()[..], &[9; 4]].concat());
        let stream = [request(1, 1, &[]), request(2, 3, &[9; 8]), big, request(4, 1, &[])].concat();
        let ((mut sender, from), (to, mut receiver)) = (UnixStream::pair().unwrap(), UnixStream::pair().unwrap());
        let (mut codes, mut passed) = (Vec::new(), Vec::new());
        thread::scope(|scope| {
            scope.spawn(|| {
                stream.chunks(3).for_each(|part| sender.write_all(part).unwrap());
                sender.shutdown(Shutdown::Write)
            });
            pump(&from, &to, |bytes| request_length(bytes).inspect(|_| codes.push(bytes[0]))).unwrap();
        });
        drop(to);
        receiver.read_to_end(&mut passed).unwrap();
        assert_eq!((codes, passed), (vec![1, 2, 3, 4], stream));
    }
}
