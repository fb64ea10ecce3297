//! Touch. The seat has it only on request: pages and toolkits lay themselves out differently for a touchscreen.

use aquarium_protocols::Point;
use smithay::{
    backend::input::TouchSlot,
    input::touch::{DownEvent, MotionEvent, UpEvent},
    reexports::wayland_server::protocol::wl_surface::WlSurface,
    utils::SERIAL_COUNTER,
};

use super::timestamp;
use crate::Desktop;

#[derive(Clone, Copy, Debug)]
pub enum Touch {
    Down(Point),
    Move(Point),
    Up,
}

impl Desktop {
    pub fn plug_in_touchscreen(&mut self) {
        self.seat.add_touch();
    }

    pub(crate) fn lift_fingers_from(&mut self, surface: &WlSurface) {
        while let Some((finger, _)) = self.touched.iter().find(|(_, touched)| touched == surface) {
            self.touch(*finger, Touch::Up);
        }
    }

    pub fn touch(&mut self, finger: u32, touch: Touch) {
        let Some(handle) = self.seat.get_touch() else { return };
        let (slot, serial, time) = (TouchSlot::from(Some(finger)), SERIAL_COUNTER.next_serial(), timestamp());
        match touch {
            Touch::Down(point) => {
                self.focus_what_is_at(point);
                let (focus, location) = (self.under(point).map(|it| (it.surface, it.origin)), self.to_logical(point));
                self.touched.extend(focus.iter().map(|(surface, _)| (finger, surface.clone())));
                handle.down(self, focus, &DownEvent { slot, location, serial, time });
            }
            Touch::Move(point) => {
                let (focus, location) = (self.under(point).map(|it| (it.surface, it.origin)), self.to_logical(point));
                handle.motion(self, focus, &MotionEvent { slot, location, time });
            }
            Touch::Up => {
                self.touched.retain(|(down, _)| *down != finger);
                handle.up(self, &UpEvent { slot, serial, time });
            }
        }
        handle.frame(self);
    }
}
