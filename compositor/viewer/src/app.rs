//! The viewer's event loop.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use aquarium_protocols::{
    Level, Point, Rect,
    client::Connection,
    feed::{FromViewer, Mode, PersonInput, Status, Update},
    limits::MAX_CLIPBOARD_BYTES,
    tools::input::Button,
};
use tiny_skia::Pixmap;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalPosition,
    event::{Ime, MouseButton, MouseScrollDelta, StartCause, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    window::WindowId,
};

use crate::{
    Delivery,
    canvas::{Canvas, Fonts},
    controls::{self, Command, Controls},
    host::Host,
    keys::Keys,
    paint::{self, HIGHLIGHT, Scene, Screen},
};

const ANIMATION_FRAME: Duration = Duration::from_millis(25);
/// A touchpad's pixels, in 120ths of a notch.
const WHEEL_PER_PIXEL: f64 = 8.0;

pub struct App {
    pub fault: Option<Box<dyn Error>>,
    session: Connection,
    status: Status,
    screen: Screen,
    host: Option<Host>,
    fonts: Option<Fonts>,
    on_shown: Option<Box<dyn FnOnce()>>,
    keys: Keys,
    cursor: Option<PhysicalPosition<f64>>,
    /// What the left button went down on. It acts only if it comes up there too.
    armed: Option<Command>,
    highlighted_at: Option<Instant>,
    is_confirming_l4: bool,
    /// The next update is asked for only once this one has been drawn.
    owes_next: bool,
}

impl App {
    pub fn new(session: Connection, (first, pixels): (Update, Vec<u8>), on_shown: Box<dyn FnOnce()>) -> Self {
        let mut app = Self {
            fault: None,
            session,
            screen: Screen::new(first.status.width, first.status.height),
            status: first.status.clone(),
            host: None,
            fonts: None,
            on_shown: Some(on_shown),
            keys: Keys::default(),
            cursor: None,
            armed: None,
            highlighted_at: None,
            is_confirming_l4: false,
            owes_next: true,
        };
        app.take_in(first, &pixels);
        app
    }

    fn send(&mut self, message: FromViewer) {
        let _ = self.session.send(&message);
    }

    fn forward(&mut self, input: PersonInput) {
        if self.status.mode == Mode::PersonInControl {
            self.send(FromViewer::Input(input));
        }
    }

    fn redraw(&self) {
        if let Some(host) = &self.host {
            host.window.request_redraw();
        }
    }

    fn take_in(&mut self, update: Update, pixels: &[u8]) {
        let Update { status, patch, clipboard, .. } = update;
        if let Some(area) = patch {
            self.screen.patch(area, pixels);
        }
        if status.highlight != self.status.highlight {
            self.highlighted_at = Some(Instant::now());
        }
        if let Some(host) = &mut self.host {
            if status.mode != self.status.mode {
                self.keys.forget_held();
                host.window.set_ime_allowed(status.mode == Mode::PersonInControl);
            }
            if let Some(text) = clipboard.filter(|text| !text.is_empty()) {
                let _ = host.clipboard().map(|clipboard| clipboard.set_contents(text));
            }
        }
        (self.status, self.owes_next) = (status, true);
        self.redraw();
    }

    /// The controls, and where the session's screen is in device pixels.
    fn layout(&self) -> Option<(Controls, Rect)> {
        let window = &self.host.as_ref()?.window;
        let (size, scale) = (window.inner_size(), window.scale_factor());
        let controls = Controls::lay_out(&self.status, self.is_confirming_l4, size.to_logical::<i32>(scale).into());
        let top = controls.stage.scaled(scale).y;
        let stage = Rect::new(0, top, size.width as i32, size.height as i32 - top);
        Some((controls, controls::fit((self.status.width, self.status.height), stage)))
    }

    fn logical_cursor(&self) -> Option<Point> {
        let cursor = self.cursor?.to_logical::<i32>(self.host.as_ref()?.window.scale_factor());
        Some(Point::new(cursor.x, cursor.y))
    }

    fn command_under_cursor(&self) -> Option<Command> {
        self.layout()?.0.command_at(self.logical_cursor()?)
    }

    /// The session's pixel under the cursor, and whether the cursor is on the picture at all.
    fn pixel_under_cursor(&self) -> Option<(Point, bool)> {
        let (cursor, (_, picture)) = (self.cursor?, self.layout()?);
        let zoom = f64::from(self.status.width) / f64::from(picture.width);
        let point = Point::new(
            ((cursor.x - f64::from(picture.x)) * zoom) as i32,
            ((cursor.y - f64::from(picture.y)) * zoom) as i32,
        );
        Some((point, picture.contains(Point::new(cursor.x as i32, cursor.y as i32))))
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::SetMode(mode) => self.send(FromViewer::SetMode(mode)),
            Command::Stop => self.send(FromViewer::Stop),
            Command::AskForCeiling(Level::L4) => self.is_confirming_l4 = self.status.ceiling < Level::L4,
            Command::AskForCeiling(level) => {
                self.is_confirming_l4 = false;
                self.send(FromViewer::SetCeiling(level));
            }
            Command::GrantL4(is_granted) => {
                self.is_confirming_l4 = false;
                if is_granted {
                    self.send(FromViewer::SetCeiling(Level::L4));
                }
            }
            Command::Answer(question, choice) => self.send(FromViewer::Answer { question, choice }),
            Command::CopyOut => self.send(FromViewer::CopyOut),
            Command::PasteIn => {
                let text = self.host.as_mut().and_then(|host| host.clipboard()?.get_contents().ok());
                if let Some(text) = text.filter(|text| text.len() <= MAX_CLIPBOARD_BYTES) {
                    self.send(FromViewer::PasteIn(text));
                }
            }
        }
        self.redraw();
    }

    fn on_button(&mut self, button: MouseButton, down: bool) {
        let command = if button == MouseButton::Left { self.command_under_cursor() } else { None };
        let armed = std::mem::replace(&mut self.armed, if down { command } else { None });
        if let Some(command) = command.filter(|command| !down && armed == Some(*command)) {
            return self.obey(command);
        }
        let button = match button {
            MouseButton::Left => Button::Left,
            MouseButton::Right => Button::Right,
            MouseButton::Middle => Button::Middle,
            MouseButton::Back => Button::Back,
            MouseButton::Forward => Button::Forward,
            MouseButton::Other(_) => return,
        };
        let on_picture = self.pixel_under_cursor().filter(|(_, is_on_picture)| *is_on_picture);
        if let Some((point, _)) = on_picture {
            self.forward(PersonInput::Move(point));
        }
        if on_picture.is_some() || !down {
            self.forward(PersonInput::Button { button, down });
        }
    }

    fn on_cursor(&mut self, cursor: Option<PhysicalPosition<f64>>) {
        let before = self.command_under_cursor();
        self.cursor = cursor;
        if self.command_under_cursor() != before {
            self.redraw();
        }
        if let Some((point, _)) = self.pixel_under_cursor() {
            self.forward(PersonInput::Move(point));
        }
    }

    fn draw(&mut self) -> Result<(), Box<dyn Error>> {
        self.highlighted_at = self.highlighted_at.filter(|at| at.elapsed() < HIGHLIGHT);
        let (layout, hovered) = (self.layout(), self.logical_cursor());
        let (Some((controls, picture)), Some(host)) = (layout, &mut self.host) else { return Ok(()) };
        let size = host.window.inner_size();
        if let Some(mut pixmap) = Pixmap::new(size.width, size.height) {
            let highlight_age = self.highlighted_at.map(|at| at.elapsed().div_duration_f32(HIGHLIGHT).min(1.0));
            let scene = Scene { status: &self.status, controls: &controls, picture, highlight_age, hovered };
            let (fonts, scale) = (self.fonts.get_or_insert_with(Fonts::load), host.window.scale_factor() as f32);
            paint::paint(&mut Canvas { pixmap: &mut pixmap, fonts, scale }, &mut self.screen, &scene);
            host.present(size.width, size.height, pixmap.data())?;
        }
        if std::mem::take(&mut self.owes_next) {
            self.send(FromViewer::Next);
        }
        Ok(())
    }

    fn fail_on(&mut self, outcome: Result<(), Box<dyn Error>>, event_loop: &ActiveEventLoop) {
        if let Err(fault) = outcome {
            self.fault = Some(fault);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler<Delivery> for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = Host::open(event_loop, &self.status).map(|host| {
            self.host = Some(host);
            if let Some(report) = self.on_shown.take() {
                report();
            }
        });
        self.fail_on(opened, event_loop);
        self.redraw();
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if let StartCause::ResumeTimeReached { .. } = cause {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.redraw();
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, delivery: Delivery) {
        match delivery {
            Some((update, pixels)) => self.take_in(update, &pixels),
            None => event_loop.exit(),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                let drawn = self.draw();
                self.fail_on(drawn, event_loop);
                if self.highlighted_at.is_some() {
                    event_loop.set_control_flow(ControlFlow::wait_duration(ANIMATION_FRAME));
                }
            }
            WindowEvent::Resized(_) => self.redraw(),
            WindowEvent::Focused(false) => {
                self.keys.forget_held();
                self.forward(PersonInput::ReleaseAll);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.keys.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                match self.layout().and_then(|(controls, _)| self.keys.shortcut(&event, &self.status, &controls)) {
                    Some(command) if !event.repeat => self.obey(command),
                    Some(_) => {}
                    None => {
                        for input in self.keys.forward(&event) {
                            self.forward(input);
                        }
                    }
                }
            }
            WindowEvent::Ime(Ime::Commit(text)) => self.forward(PersonInput::Text(text)),
            WindowEvent::CursorMoved { position, .. } => self.on_cursor(Some(position)),
            WindowEvent::CursorLeft { .. } => self.on_cursor(None),
            WindowEvent::MouseInput { state, button, .. } => self.on_button(button, state.is_pressed()),
            WindowEvent::MouseWheel { delta, .. } => {
                let (x, y) = match delta {
                    MouseScrollDelta::LineDelta(x, y) => (f64::from(x) * 120.0, f64::from(y) * 120.0),
                    MouseScrollDelta::PixelDelta(pixels) => (pixels.x * WHEEL_PER_PIXEL, pixels.y * WHEEL_PER_PIXEL),
                };
                self.forward(PersonInput::Wheel { x: -x as i32, y: -y as i32 });
            }
            _ => {}
        }
    }

    fn exiting(&mut self, _event_loop: &ActiveEventLoop) {
        // While the display is still open.
        self.host = None;
    }
}
