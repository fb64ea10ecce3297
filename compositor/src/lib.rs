//! Aquarium's compositor: an offscreen Wayland desktop that runs on a thread of its own.
//!
//! [`Compositor`] is the handle to that thread, and [`Desktop`] is what a command sees there.
//! Positions in this API are screen pixels, unless a name or a comment says "logical".

mod clients;
mod clipboard;
mod desktop;
mod handlers;
mod input;
mod layout;
mod receipt;
mod render;
mod thread;
mod watchdog;
mod window;
mod xwayland;

pub use clients::Connected;
pub use clipboard::SelectionContent;
pub use desktop::{Admit, Config, Desktop};
pub use input::Touch;
pub use receipt::Receipt;
pub use render::{Activity, Pixels};
pub use thread::Compositor;
pub use xwayland::{X11Config, clear_abandoned_x11_display, exec_xwayland};
