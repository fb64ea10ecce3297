//! The window on the host's desktop, and the host's clipboard.

use std::{error::Error, num::NonZeroU32, rc::Rc};

use aquarium_protocols::feed::Status;
use copypasta::{ClipboardContext, ClipboardProvider, wayland_clipboard};
use softbuffer::{Context, Surface};
use winit::{
    dpi::{LogicalSize, PhysicalSize},
    event_loop::ActiveEventLoop,
    platform::wayland::WindowAttributesExtWayland,
    raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle},
    window::Window,
};
use x11rb::{
    properties::WmHints,
    protocol::xproto::{AtomEnum, ConnectionExt, InputFocus, PropMode},
    rust_connection::RustConnection,
    wrapper::ConnectionExt as _,
};

use crate::controls::BAR_HEIGHT;

/// What window rules match on.
const APP_ID: &str = "aquarium";
const MOST_OF_A_MONITOR: f64 = 0.85;

pub struct Host {
    /// First, so that it is dropped before the window, whose display it borrows.
    clipboard: Option<Box<dyn ClipboardProvider>>,
    /// On X11, until the window is first clicked.
    declined_focus: Option<(RustConnection, u32)>,
    surface: Surface<Rc<Window>, Rc<Window>>,
    pub window: Rc<Window>,
}

impl Host {
    pub fn open(event_loop: &ActiveEventLoop, status: &Status) -> Result<Self, Box<dyn Error>> {
        let monitor = event_loop.available_monitors().next();
        let (width, height) = (f64::from(status.width), f64::from(status.height));
        let scale = monitor.as_ref().map_or(1.0, |monitor| monitor.scale_factor());
        let room = monitor.map(|monitor| monitor.size().cast::<f64>()).filter(|size| size.width > 0.0);
        let zoom =
            room.map_or(1.0, |room| (MOST_OF_A_MONITOR * (room.width / width).min(room.height / height)).min(scale));
        let size = PhysicalSize::new(width * zoom, height * zoom + f64::from(BAR_HEIGHT) * scale);
        let attributes = Window::default_attributes()
            .with_title(format!("Aquarium: {}", status.session))
            .with_name(APP_ID, APP_ID)
            .with_inner_size(size.to_logical::<f64>(scale))
            .with_min_inner_size(LogicalSize::new(640, 240))
            .with_active(false)
            .with_visible(false);
        let window = Rc::new(event_loop.create_window(attributes)?);
        let mut declined_focus = None;
        let clipboard = match (window.display_handle()?.as_raw(), window.window_handle()?.as_raw()) {
            (RawDisplayHandle::Wayland(handle), _) => {
                // SAFETY: the display is the window's, and `Host` drops the clipboard before the window.
                let (_, clipboard) =
                    unsafe { wayland_clipboard::create_clipboards_from_external(handle.display.as_ptr()) };
                Some(Box::new(clipboard) as Box<dyn ClipboardProvider>)
            }
            (_, RawWindowHandle::Xlib(handle)) => {
                declined_focus = Some((decline_focus(handle.window as u32)?, handle.window as u32));
                None
            }
            _ => None,
        };
        window.set_visible(true);
        Ok(Self {
            clipboard,
            declined_focus,
            surface: Surface::new(&Context::new(window.clone())?, window.clone())?,
            window,
        })
    }

    /// The window manager has passed over the click that calls for this.
    pub fn accept_focus(&mut self) -> Result<(), Box<dyn Error>> {
        let Some((connection, window)) = self.declined_focus.take() else { return Ok(()) };
        WmHints { input: Some(true), ..WmHints::new() }.set(&connection, window)?.check()?;
        connection.set_input_focus(InputFocus::PARENT, window, x11rb::CURRENT_TIME)?.check()?;
        self.window.focus_window();
        Ok(())
    }

    /// `pixels` are B, G, R, unused.
    pub fn present(&mut self, width: u32, height: u32, pixels: &[u8]) -> Result<(), Box<dyn Error>> {
        let (Some(width), Some(height)) = (NonZeroU32::new(width), NonZeroU32::new(height)) else { return Ok(()) };
        self.surface.resize(width, height)?;
        let mut buffer = self.surface.buffer_mut()?;
        for (to, from) in buffer.iter_mut().zip(pixels.as_chunks::<4>().0) {
            *to = u32::from_le_bytes(*from) & 0x00ff_ffff;
        }
        self.window.pre_present_notify();
        Ok(buffer.present()?)
    }

    pub fn clipboard(&mut self) -> Option<&mut Box<dyn ClipboardProvider>> {
        if self.clipboard.is_none() {
            self.clipboard = ClipboardContext::new().ok().map(|clipboard| Box::new(clipboard) as _);
        }
        self.clipboard.as_mut()
    }
}

/// EWMH: a user time of zero asks the window manager not to focus a window when it is mapped. Not all heed that, so
/// the window also says, as the ICCCM has it, that it takes no input.
fn decline_focus(window: u32) -> Result<RustConnection, Box<dyn Error>> {
    let (connection, _) = x11rb::connect(None)?;
    WmHints { input: Some(false), ..WmHints::new() }.set(&connection, window)?.check()?;
    let user_time = connection.intern_atom(false, b"_NET_WM_USER_TIME")?.reply()?.atom;
    connection.change_property32(PropMode::REPLACE, window, user_time, AtomEnum::CARDINAL, &[0])?.check()?;
    Ok(connection)
}
