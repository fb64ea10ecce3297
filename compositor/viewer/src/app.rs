//! The viewer's event loop.

use std::{
    error::Error,
    time::{Duration, Instant},
};

use aquarium_protocols::{
    Level, Point, Rect,
    client::Connection,
    feed::{FromViewer, Outcome, PersonInput, Status, Update},
    limits::MAX_CLIPBOARD_BYTES,
    tools::input::Button,
};
use tiny_skia::Pixmap;
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalPosition,
    event::{Ime, KeyEvent, MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, ControlFlow},
    keyboard::{Key, NamedKey},
    window::WindowId,
};

use crate::{
    Delivery,
    canvas::{Canvas, Fonts},
    controls::{self, Command, Controls},
    host::Host,
    keys::Keys,
    paint::{self, HIGHLIGHT, Scene, Screen},
    panels::{Confirmation, Panels, Picker},
};

const ANIMATION_FRAME: Duration = Duration::from_millis(25);
/// How often the session is asked to show that it still answers.
const BEAT: Duration = Duration::from_secs(1);
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(400);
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
    panels: Panels,
    /// Where and when the last of the viewer's own buttons was pressed.
    last_press: Option<(Point, Instant)>,
    next_beat: Instant,
    /// When the picture is out of date, though nothing has happened.
    next_redraw: Option<Instant>,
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
            panels: Panels::default(),
            last_press: None,
            next_beat: Instant::now() + BEAT,
            next_redraw: None,
            owes_next: true,
        };
        app.take_in(first, &pixels);
        app
    }

    fn send(&mut self, message: FromViewer) {
        let _ = self.session.send(&message);
    }

    fn forward(&mut self, input: PersonInput) {
        if self.status.has_control() && self.panels.picker.is_none() && !self.panels.is_cut_off() {
            self.send(FromViewer::Input(input));
        }
    }

    fn redraw(&self) {
        if let Some(host) = &self.host {
            host.window.request_redraw();
        }
    }

    fn take_in(&mut self, update: Update, pixels: &[u8]) {
        let Update { status, patch, clipboard, outcome, .. } = update;
        let is_news = patch.is_some() || clipboard.is_some() || outcome.is_some() || status != self.status;
        let was_cut_off = self.panels.is_cut_off();
        self.panels.asked_at = None;
        if !is_news && !was_cut_off && self.host.is_some() {
            if !self.owes_next {
                self.send(FromViewer::Next);
            }
            return;
        }
        match outcome {
            Some(Outcome::Apps(apps)) => self.panels.picker = Some(Picker { apps, filter: String::new() }),
            Some(Outcome::Fault(fault)) => self.panels.say(fault),
            None => {}
        }
        if let Some(area) = patch {
            self.screen.patch(area, pixels);
        }
        if status.highlight != self.status.highlight {
            self.highlighted_at = Some(Instant::now());
        }
        if let Some(host) = &mut self.host {
            if status.has_control() != self.status.has_control() {
                self.keys.forget_held();
                host.window.set_ime_allowed(status.has_control());
            }
            match clipboard.map(|text| (text.is_empty(), text)) {
                Some((true, _)) => self.panels.say("The session's clipboard has no text"),
                Some((_, text)) => {
                    let is_copied = host.clipboard().is_some_and(|clipboard| clipboard.set_contents(text).is_ok());
                    self.panels.say(if is_copied {
                        "Copied to your clipboard"
                    } else {
                        "Your clipboard cannot be set"
                    });
                }
                None => {}
            }
        }
        (self.status, self.owes_next) = (status, true);
        self.panels.follow(&self.status);
        self.redraw();
    }

    /// The controls, and where the session's screen is in device pixels.
    fn layout(&self) -> Option<(Controls, Rect)> {
        let window = &self.host.as_ref()?.window;
        let (size, scale) = (window.inner_size(), window.scale_factor());
        let controls = Controls::lay_out(&self.status, &self.panels, size.to_logical::<i32>(scale).into());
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
        if self.panels.is_cut_off() || (command.is_an_answer() && !self.panels.is_armed()) {
            return;
        }
        // A shortcut's own modifiers have gone to the session.
        self.keys.forget_held();
        self.forward(PersonInput::ReleaseAll);
        match command {
            Command::SetMode(mode) => self.send(FromViewer::SetMode(mode)),
            Command::HandBack => self.send(FromViewer::HandBack),
            Command::FinishRecording => self.send(FromViewer::Stop),
            Command::ToggleAsserting => self.send(FromViewer::ToggleAsserting),
            Command::AskToStop => self.panels.confirming = Some(Confirmation::Stop),
            Command::AskForCeiling(level) if self.status.stops_at.is_some_and(|most| level > most) => {
                let most = self.status.stops_at.unwrap_or(level);
                self.panels.say(format!("The agent's server stops at {most}: it was started with --ceiling {most}"));
            }
            Command::AskForCeiling(Level::L4) => {
                self.panels.confirming = (self.status.ceiling < Level::L4).then_some(Confirmation::L4);
            }
            Command::AskForCeiling(level) => {
                self.panels.confirming = None;
                self.panels.say(format!("At {level} the agent may {}", level.meaning()));
                self.send(FromViewer::SetCeiling(level));
            }
            Command::Confirm(is_meant) => match self.panels.confirming.take().filter(|_| is_meant) {
                Some(Confirmation::L4) => self.send(FromViewer::SetCeiling(Level::L4)),
                Some(Confirmation::Stop) => self.send(FromViewer::Stop),
                None => {}
            },
            Command::ToggleApps | Command::PasteIn if !self.status.has_control() => self.panels.say("Take over first"),
            Command::ToggleApps if self.panels.picker.is_some() => self.panels.picker = None,
            Command::ToggleApps => self.send(FromViewer::ListApps),
            Command::OpenApp(place) => {
                if let Some((id, name)) = self.panels.picker.take().and_then(|it| it.apps.into_iter().nth(place)) {
                    self.panels.say(format!("Opening {name}"));
                    self.send(FromViewer::OpenApp(id));
                }
            }
            Command::Answer(question, choice) => self.send(FromViewer::Answer { question, choice }),
            Command::CopyOut => self.send(FromViewer::CopyOut),
            Command::PasteIn => {
                let text = self.host.as_mut().and_then(|host| host.clipboard()?.get_contents().ok());
                match text.filter(|text| !text.is_empty()) {
                    Some(text) if text.len() <= MAX_CLIPBOARD_BYTES => self.forward(PersonInput::Paste(text)),
                    Some(_) => self.panels.say("Your clipboard holds too much to paste"),
                    None => self.panels.say("Your clipboard has no text"),
                }
            }
        }
        self.panels.follow(&self.status);
        self.redraw();
    }

    fn on_key(&mut self, event: &KeyEvent) {
        match (self.keys.shortcut(event, &self.status), &mut self.panels.picker) {
            (Some(_), _) if event.repeat => {}
            (Some(command), _) => self.obey(command),
            (None, Some(_)) if !event.state.is_pressed() => {}
            (None, Some(picker)) => {
                let first = picker.matches().next().map(|(place, _)| place);
                match (&event.logical_key, first) {
                    (Key::Named(NamedKey::Escape), _) => return self.obey(Command::ToggleApps),
                    (Key::Named(NamedKey::Enter), Some(first)) => return self.obey(Command::OpenApp(first)),
                    (Key::Named(NamedKey::Backspace), _) => drop(picker.filter.pop()),
                    _ => picker.filter.extend(event.text.iter().flat_map(|it| it.chars()).filter(|c| !c.is_control())),
                }
                self.redraw();
            }
            (None, None) => {
                for input in self.keys.forward(event) {
                    self.forward(input);
                }
            }
        }
    }

    fn on_text(&mut self, text: String) {
        match &mut self.panels.picker {
            Some(picker) => picker.filter += &text,
            None => return self.forward(PersonInput::Text(text)),
        }
        self.redraw();
    }

    fn on_button(&mut self, button: MouseButton, down: bool) {
        if let Some(host) = self.host.as_mut().filter(|_| down) {
            let _ = host.accept_focus();
        }
        // The second click of a double one would undo the first, or hit what has taken the button's place.
        let is_near =
            |at: Point| self.logical_cursor().is_some_and(|now| Rect::new(at.x, at.y, 1, 1).grown_by(4).contains(now));
        if down && self.last_press.is_some_and(|(at, when)| is_near(at) && when.elapsed() < DOUBLE_CLICK_TIME) {
            return;
        }
        let command = if button == MouseButton::Left { self.command_under_cursor() } else { None };
        let armed = std::mem::replace(&mut self.armed, if down { command } else { None });
        if let Some(command) = command.filter(|command| !down && armed == Some(*command)) {
            self.last_press = self.logical_cursor().map(|at| (at, Instant::now()));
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
        self.next_redraw = self.highlighted_at.map(|_| Instant::now() + ANIMATION_FRAME).or(self.panels.next_change());
        let (layout, hovered) = (self.layout(), self.logical_cursor());
        let (Some((controls, picture)), Some(host)) = (layout, &mut self.host) else { return Ok(()) };
        let size = host.window.inner_size();
        if let Some(mut pixmap) = Pixmap::new(size.width, size.height) {
            let highlight_age = self.highlighted_at.map(|at| at.elapsed().div_duration_f32(HIGHLIGHT).min(1.0));
            let scene = Scene {
                status: &self.status,
                controls: &controls,
                panels: &self.panels,
                picture,
                highlight_age,
                hovered,
            };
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

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        if self.next_beat <= now {
            self.next_beat = now + BEAT;
            if self.panels.asked_at.is_none() {
                self.panels.asked_at = Some(now);
                self.send(FromViewer::Refresh);
            } else {
                self.redraw();
            }
        }
        if self.next_redraw.take_if(|at| *at <= now).is_some() {
            self.redraw();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(
            self.next_redraw.map_or(self.next_beat, |at| at.min(self.next_beat)),
        ));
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
            }
            WindowEvent::Resized(_) => self.redraw(),
            WindowEvent::Focused(false) => {
                self.keys.forget_held();
                self.forward(PersonInput::ReleaseAll);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.keys.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.on_key(&event),
            WindowEvent::Ime(Ime::Commit(text)) => self.on_text(text),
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
