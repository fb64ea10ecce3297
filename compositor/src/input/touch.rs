//! Touch. The seat has it only on request: pages and toolkits lay themselves out differently for a touchscreen.

use aquarium_protocols::Point;
use smithay::{
    backend::input::TouchSlot,
    input::touch::{DownEvent, MotionEvent, UpEvent},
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

    pub fn touch(&mut self, finger: u32, touch: Touch) {
        let Some(handle) = self.seat.get_touch() else { return };
        let (slot, serial, time) = (TouchSlot::from(Some(finger)), SERIAL_COUNTER.next_serial(), timestamp());
        match touch {
            Touch::Down(point) => {
                self.focus_what_is_at(point);
                let (focus, location) = (self.under(point).map(|it| (it.surface, it.origin)), self.to_logical(point));
                handle.down(self, focus, &DownEvent { slot, location, serial, time });
            }
            Touch::Move(point) => {
                let (focus, location) = (self.under(point).map(|it| (it.surface, it.origin)), self.to_logical(point));
                handle.motion(self, focus, &MotionEvent { slot, location, time });
            }
            Touch::Up => handle.up(self, &UpEvent { slot, serial, time }),
        }
        handle.frame(self);
    }
}
