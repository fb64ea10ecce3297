//! The pointer: motion, buttons and wheel, and windows dragged by their title bar or edge.

use std::sync::atomic::Ordering;

use aquarium_protocols::{
    Point, Rect,
    tools::input::Button,
    window::{WindowId, WindowState},
};
use smithay::{
    backend::input::{Axis, AxisSource, ButtonState},
    input::pointer::{AxisFrame, ButtonEvent, MotionEvent, PointerHandle},
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    utils::{Logical, Point as SmithayPoint, SERIAL_COUNTER},
};

use super::timestamp;
use crate::{
    Desktop,
    layout::{self, Edges},
};

/// What libinput reports for one notch of a wheel.
const DISTANCE_PER_NOTCH: f64 = 15.0;
const MAX_WHEEL_TURN: i32 = 120 * aquarium_protocols::limits::MAX_SCROLL_NOTCHES as i32;

type Focus = Option<(WlSurface, SmithayPoint<f64, Logical>)>;

pub(crate) struct Pointer {
    pub handle: PointerHandle<Desktop>,
    pub dragged_icon: Option<WlSurface>,
    pub is_dragging_data: bool,
    /// Absent until the first move, so that no app opens with something hovered.
    position: Option<Point>,
    /// What the last motion was reported against.
    over: Focus,
    pressed: Vec<Button>,
    /// Where the first of those went down.
    pressed_at: Point,
    last_button_time: u32,
    window_drag: Option<WindowDrag>,
}

#[derive(Clone, Copy)]
struct WindowDrag {
    window: WindowId,
    /// Absent for a move.
    edges: Option<Edges>,
    grabbed_at: SmithayPoint<f64, Logical>,
    bounds: Rect,
}

impl Pointer {
    pub fn new(handle: PointerHandle<Desktop>) -> Self {
        Self {
            handle,
            dragged_icon: None,
            is_dragging_data: false,
            position: None,
            over: None,
            pressed: Vec::new(),
            pressed_at: Point::default(),
            last_button_time: 0,
            window_drag: None,
        }
    }
}

fn evdev_code(button: Button) -> u32 {
    match button {
        Button::Left => 0x110,
        Button::Right => 0x111,
        Button::Middle => 0x112,
        Button::Back => 0x113,
        Button::Forward => 0x114,
    }
}

impl Desktop {
    pub fn pointer_position(&self) -> Point {
        self.pointer.position.unwrap_or_default()
    }

    /// Whether the button that is down has begun a drag and drop.
    pub fn is_dragging_data(&self) -> bool {
        let is_from_x11 = self.x11.has_drag().is_some_and(|it| it.load(Ordering::Relaxed));
        self.pointer.is_dragging_data || (is_from_x11 && !self.pointer.pressed.is_empty())
    }

    pub fn move_pointer(&mut self, point: Point) {
        let point = layout::kept_within(Rect::new(point.x, point.y, 1, 1), self.screen).origin();
        self.pointer.position = Some(point);
        self.has_news = true;
        self.stale |= self.pointer.dragged_icon.is_some();
        if let Some(drag) = self.pointer.window_drag {
            return self.follow_window_drag(drag);
        }
        let focus = self.focus_under_pointer();
        let enters = self.pointer.handle.current_focus().as_ref() != focus.as_ref().map(|(surface, _)| surface);
        if enters {
            // An enter alone does not select a menu item.
            self.send_motion(focus.clone());
        }
        self.send_motion(focus);
    }

    fn focus_under_pointer(&self) -> Focus {
        self.under(self.pointer.position?).map(|under| (under.surface, under.origin))
    }

    fn send_motion(&mut self, focus: Focus) {
        let location = self.to_logical(self.pointer_position());
        let handle = self.pointer.handle.clone();
        self.pointer.over = focus.clone();
        handle.motion(self, focus, &MotionEvent { location, serial: SERIAL_COUNTER.next_serial(), time: timestamp() });
        handle.frame(self);
    }

    /// Tells apps when something else has come to lie under a pointer that has not moved.
    pub(crate) fn update_pointer_focus(&mut self) {
        if !self.pointer.pressed.is_empty() {
            return;
        }
        let focus = self.focus_under_pointer();
        if focus != self.pointer.over {
            self.send_motion(focus);
        }
    }

    pub fn press_button(&mut self, button: Button, down: bool) {
        self.press_button_at(button, down, timestamp());
    }

    /// Clicks as if no time had passed since the last button event, so that apps count a double click.
    pub fn click_again(&mut self, button: Button) {
        for down in [true, false] {
            self.press_button_at(button, down, self.pointer.last_button_time.wrapping_add(1));
        }
    }

    fn press_button_at(&mut self, button: Button, down: bool, time: u32) {
        if self.pointer.pressed.contains(&button) == down {
            return;
        }
        if down {
            if self.pointer.pressed.is_empty() {
                self.pointer.pressed_at = self.pointer_position();
                self.x11.has_drag().inspect(|it| it.store(false, Ordering::Relaxed));
                self.focus_what_is_at(self.pointer_position());
            }
            self.pointer.pressed.push(button);
        } else {
            self.pointer.pressed.retain(|pressed| *pressed != button);
            self.pointer.window_drag = None;
            self.stale = true;
        }
        let state = if down { ButtonState::Pressed } else { ButtonState::Released };
        let serial = SERIAL_COUNTER.next_serial();
        let handle = self.pointer.handle.clone();
        handle.button(self, &ButtonEvent { button: evdev_code(button), state, serial, time });
        self.pointer.last_button_time = time;
        handle.frame(self);
    }

    pub(super) fn focus_what_is_at(&mut self, point: Point) {
        let under = self.under(point);
        self.dismiss_popups_unless_over(under.as_ref().map(|under| &under.surface));
        if let Some(id) = under.filter(|under| under.hit.popup.is_none()).and_then(|under| under.hit.window) {
            self.focus(id);
        }
    }

    pub(super) fn release_buttons(&mut self) {
        for button in self.pointer.pressed.clone() {
            self.abandon_button(button);
        }
    }

    /// Lets go of a button where it went down, so that a drag which was cut short drops nothing.
    pub fn abandon_button(&mut self, button: Button) {
        if self.pointer.pressed.contains(&button) && self.pointer_position() != self.pointer.pressed_at {
            self.move_pointer(self.pointer.pressed_at);
            if self.pointer.is_dragging_data {
                self.send_motion(None);
            }
        }
        self.press_button(button, false);
    }

    /// In 120ths of a notch; positive is right and down.
    pub fn turn_wheel(&mut self, x: i32, y: i32) {
        let mut frame = AxisFrame::new(timestamp()).source(AxisSource::Wheel);
        for (axis, amount) in [(Axis::Horizontal, x), (Axis::Vertical, y)] {
            let amount = amount.clamp(-MAX_WHEEL_TURN, MAX_WHEEL_TURN);
            if amount != 0 {
                frame = frame.v120(axis, amount).value(axis, f64::from(amount) / 120.0 * DISTANCE_PER_NOTCH);
            }
        }
        let handle = self.pointer.handle.clone();
        handle.axis(self, frame);
        handle.frame(self);
    }

    pub(crate) fn begin_window_drag(&mut self, id: WindowId, edges: Option<Edges>) {
        let window = self.stack.get(id).filter(|window| window.state == WindowState::Normal);
        let (Some(window), Some(press)) = (window, self.pointer.handle.grab_start_data()) else { return };
        let drag = WindowDrag { window: id, edges, grabbed_at: press.location, bounds: window.bounds };
        self.pointer.window_drag = Some(drag);
        self.pointer.handle.clone().unset_grab(self, SERIAL_COUNTER.next_serial(), timestamp());
        self.send_motion(None);
        self.follow_window_drag(drag);
    }

    fn follow_window_drag(&mut self, drag: WindowDrag) {
        let travel = (self.to_logical(self.pointer_position()) - drag.grabbed_at).to_i32_round();
        let travel = Point::new(travel.x, travel.y);
        match drag.edges {
            None => self.move_logical(drag.window, drag.bounds.origin().plus(travel)),
            Some(edges) => self.resize_logical(drag.window, layout::dragged_size(drag.bounds, edges, travel), edges),
        }
    }
}
