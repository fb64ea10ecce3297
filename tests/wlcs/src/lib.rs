//! The library that wlcs loads to run its tests against the real compositor.

use std::{
    cell::RefCell,
    collections::HashMap,
    io,
    os::{
        fd::{AsRawFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::mpsc,
};

use aquarium_compositor::{Compositor, Config, Connected, Desktop, Touch};
use aquarium_protocols::{Point, tools::input::Button};
use wayland_sys::{
    client::{wayland_client_handle, wl_display, wl_proxy},
    common::wl_fixed_t,
    ffi_dispatch,
};
use wlcs::{
    Wlcs, extension_list,
    ffi_display_server_api::{WlcsExtensionDescriptor, WlcsIntegrationDescriptor, WlcsServerIntegration},
    ffi_wrappers::wlcs_server,
    wlcs_server_integration,
};

wlcs_server_integration!(Server);

const EXTENSIONS: &[WlcsExtensionDescriptor] = extension_list!(
    ("wl_compositor", 6),
    ("wl_subcompositor", 1),
    ("wl_shm", 1),
    ("wl_seat", 9),
    ("wl_output", 4),
    ("wl_data_device_manager", 3),
    ("xdg_wm_base", 6),
    ("zxdg_output_manager_v1", 3),
    ("zwp_primary_selection_device_manager_v1", 1),
    ("zwp_text_input_manager_v3", 1),
    ("wp_viewporter", 1),
);

static DESCRIPTOR: WlcsIntegrationDescriptor = WlcsIntegrationDescriptor {
    version: 1,
    num_extensions: EXTENSIONS.len(),
    supported_extensions: EXTENSIONS.as_ptr(),
};

#[derive(Default)]
struct Server {
    running: Option<(Handle, tempfile::TempDir)>,
    /// By the descriptor of wlcs's end.
    clients: RefCell<HashMap<i32, Connected>>,
    fingers: u32,
}

#[derive(Clone)]
struct Handle(Compositor);

impl Handle {
    fn run<R: Send + 'static>(&self, command: impl FnOnce(&mut Desktop) -> R + Send + 'static) -> Option<R> {
        let (reply, answer) = mpsc::channel();
        self.0.send(move |desktop| drop(reply.send(command(desktop))));
        answer.recv().ok()
    }
}

impl Server {
    fn handle(&self) -> Option<Handle> {
        self.running.as_ref().map(|(handle, _)| handle.clone())
    }
}

impl Wlcs for Server {
    type Pointer = Handle;
    type Touch = Finger;

    fn new() -> Self {
        Self::default()
    }

    fn start(&mut self) {
        let dir = tempfile::tempdir().expect("a temporary directory");
        let config = Config {
            width: 1920,
            height: 1200,
            scale: 1.0,
            socket: dir.path().join("wayland"),
            x11: None,
            admit: Box::new(|_| true),
        };
        let handle = Handle(Compositor::start(config, || ()).expect("the compositor starts"));
        handle.run(Desktop::plug_in_touchscreen);
        self.running = Some((handle, dir));
    }

    fn stop(&mut self) {
        self.running = None;
    }

    fn create_client_socket(&self) -> io::Result<OwnedFd> {
        let (ours, theirs) = UnixStream::pair()?;
        let client = self
            .handle()
            .and_then(|it| it.run(|desktop| desktop.connect(ours)))
            .ok_or(io::ErrorKind::NotConnected)??;
        self.clients.borrow_mut().insert(theirs.as_raw_fd(), client);
        Ok(theirs.into())
    }

    fn position_window_absolute(&self, display: *mut wl_display, surface: *mut wl_proxy, x: i32, y: i32) {
        // SAFETY: wlcs passes a live display of its own, and a live surface of that display.
        let (descriptor, surface) = unsafe {
            (
                ffi_dispatch!(wayland_client_handle(), wl_display_get_fd, display),
                ffi_dispatch!(wayland_client_handle(), wl_proxy_get_id, surface),
            )
        };
        if let (Some(handle), Some(client)) = (self.handle(), self.clients.borrow().get(&descriptor).cloned()) {
            handle.run(move |desktop| desktop.place_surface(&client, surface, Point::new(x, y)));
        }
    }

    fn create_pointer(&mut self) -> Option<Handle> {
        self.handle()
    }

    fn create_touch(&mut self) -> Option<Finger> {
        self.fingers += 1;
        Some(Finger(self.handle()?, self.fingers))
    }

    fn get_descriptor(&self) -> &WlcsIntegrationDescriptor {
        &DESCRIPTOR
    }
}

fn from_fixed(x: wl_fixed_t, y: wl_fixed_t) -> Point {
    Point::new(x >> 8, y >> 8)
}

fn button(code: i32) -> Button {
    if code == 0x111 { Button::Right } else { Button::Left }
}

impl wlcs::Pointer for Handle {
    fn move_absolute(&mut self, x: wl_fixed_t, y: wl_fixed_t) {
        self.run(move |desktop| desktop.move_pointer(from_fixed(x, y)));
    }

    fn move_relative(&mut self, x: wl_fixed_t, y: wl_fixed_t) {
        self.run(move |desktop| desktop.move_pointer(desktop.pointer_position().plus(from_fixed(x, y))));
    }

    fn button_up(&mut self, code: i32) {
        self.run(move |desktop| desktop.press_button(button(code), false));
    }

    fn button_down(&mut self, code: i32) {
        self.run(move |desktop| desktop.press_button(button(code), true));
    }
}

struct Finger(Handle, u32);

impl Finger {
    fn does(&self, touch: Touch) {
        let finger = self.1;
        self.0.run(move |desktop| desktop.touch(finger, touch));
    }
}

/// Despite their type, wlcs gives touches in whole pixels.
impl wlcs::Touch for Finger {
    fn touch_down(&mut self, x: wl_fixed_t, y: wl_fixed_t) {
        self.does(Touch::Down(Point::new(x, y)));
    }

    fn touch_move(&mut self, x: wl_fixed_t, y: wl_fixed_t) {
        self.does(Touch::Move(Point::new(x, y)));
    }

    fn touch_up(&mut self) {
        self.does(Touch::Up);
    }
}
