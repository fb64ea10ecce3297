//! The state of the whole desktop.

use std::path::PathBuf;

use aquarium_protocols::{Error, Rect, Result};
use smithay::{
    input::Seat,
    output::{Mode, Output, PhysicalProperties, Scale, Subpixel},
    reexports::{
        calloop::LoopHandle,
        wayland_server::{DisplayHandle, protocol::wl_surface::WlSurface},
    },
    utils::Transform,
};

use crate::{
    X11Config,
    clients::Served,
    clipboard::Clipboards,
    handlers::Globals,
    input::{Keyboard, Pointer, TextInputs},
    receipt::Pings,
    render::{DamageLog, FrameClock, Painter},
    window::{Popups, Stack},
    xwayland::X11,
};

/// Says, from its process id, whether the agent may see and drive a window.
pub type Admit = Box<dyn Fn(Option<u32>) -> bool + Send>;

pub struct Config {
    pub width: u32,
    pub height: u32,
    pub scale: f64,
    pub socket: PathBuf,
    pub x11: Option<X11Config>,
    pub admit: Admit,
}

pub struct Desktop {
    pub(crate) display: DisplayHandle,
    pub(crate) event_loop: LoopHandle<'static, Self>,
    pub(crate) globals: Globals,
    pub(crate) seat: Seat<Self>,
    pub(crate) output: Output,
    pub(crate) screen: Rect,
    pub(crate) scale: f64,
    pub(crate) admit: Admit,
    pub(crate) stack: Stack,
    pub(crate) popups: Popups,
    pub(crate) pointer: Pointer,
    /// The surface under each finger that is down.
    pub(crate) touched: Vec<(u32, WlSurface)>,
    pub(crate) keyboard: Keyboard,
    pub(crate) text_inputs: TextInputs,
    pub(crate) clipboards: Clipboards,
    pub(crate) pings: Pings,
    pub(crate) painter: Painter,
    pub(crate) damage: DamageLog,
    pub(crate) clock: FrameClock,
    pub(crate) x11: X11,
    pub(crate) clients: Vec<Served>,
    /// The processes that were last disconnected for a fault of theirs, each with the fault.
    pub(crate) cut_off: Vec<(u32, String)>,
    /// Something happened that [`Self::refresh`] has to follow up.
    pub(crate) stale: bool,
    pub(crate) has_news: bool,
    /// Someone still holds a handle to it.
    pub(crate) is_wanted: bool,
}

impl Desktop {
    pub(crate) fn new(config: Config, display: DisplayHandle, event_loop: LoopHandle<'static, Self>) -> Result<Self> {
        let screen = Rect::new(0, 0, config.width as i32, config.height as i32);
        let mut globals = Globals::new(&display);
        let mut seat = globals.seat.new_wl_seat(&display, "seat0");
        let mut desktop = Self {
            output: create_output(&display, screen, config.scale),
            pointer: Pointer::new(seat.add_pointer()),
            keyboard: Keyboard::new(&mut seat)?,
            painter: Painter::new(screen, config.scale).map_err(Error::internal)?,
            damage: DamageLog::new(screen, config.scale),
            x11: X11::new(config.x11, &event_loop),
            scale: config.scale,
            admit: config.admit,
            touched: Vec::new(),
            clients: Vec::new(),
            cut_off: Vec::new(),
            stack: Stack::default(),
            popups: Popups::default(),
            text_inputs: TextInputs::default(),
            clipboards: Clipboards::default(),
            pings: Pings::default(),
            clock: FrameClock::default(),
            stale: true,
            has_news: false,
            is_wanted: true,
            display,
            event_loop,
            globals,
            seat,
            screen,
        };
        desktop.learn_layout();
        desktop.await_x11_client();
        Ok(desktop)
    }

    pub(crate) fn logical_screen(&self) -> Rect {
        let side = |pixels: i32| (f64::from(pixels) / self.scale) as i32;
        Rect::new(0, 0, side(self.screen.width), side(self.screen.height))
    }

    /// Brings placement, focus and damage in line with what the apps have committed.
    pub(crate) fn refresh(&mut self) {
        self.pair_x11_surfaces();
        if !std::mem::take(&mut self.stale) {
            return;
        }
        self.output.cleanup();
        self.popups.forget_closed();
        self.follow_windows();
        self.update_keyboard_focus();
        self.update_pointer_focus();
        self.record_damage();
        self.has_news = true;
    }

    /// Lets go of what the desktop holds outside its runtime directory.
    pub fn shut_down(&mut self) {
        self.close_x11();
    }
}

fn create_output(display: &DisplayHandle, screen: Rect, scale: f64) -> Output {
    let millimetres = |pixels: i32| (f64::from(pixels) / scale / 96.0 * 25.4) as i32;
    let output = Output::new(
        "AQUARIUM-1".into(),
        PhysicalProperties {
            size: (millimetres(screen.width), millimetres(screen.height)).into(),
            subpixel: Subpixel::None,
            make: "Aquarium".into(),
            model: "Offscreen".into(),
        },
    );
    let mode = Mode { size: screen.size().into(), refresh: 60_000 };
    output.change_current_state(
        Some(mode),
        Some(Transform::Normal),
        Some(Scale::Fractional(scale)),
        Some((0, 0).into()),
    );
    output.set_preferred(mode);
    output.create_global::<Desktop>(display);
    output
}
