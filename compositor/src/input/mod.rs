//! Input, made inside the compositor.

mod keyboard;
mod keymap;
mod pointer;
mod text_input;
mod touch;
mod typing;

pub(crate) use keyboard::Keyboard;
pub(crate) use pointer::Pointer;
use smithay::utils::{Clock, Monotonic};
pub(crate) use text_input::TextInputs;
pub use touch::Touch;

use crate::Desktop;

fn timestamp() -> u32 {
    Clock::<Monotonic>::new().now().as_millis()
}

impl Desktop {
    /// Lets go of every key and button.
    pub fn release_all(&mut self) {
        self.release_keys();
        self.release_buttons();
    }
}
