//! Ways to the person's own desktop and machine. Nothing here knows of sessions.

pub mod accessibility;
pub mod bus;
pub mod display;
pub mod keyring;
pub mod program;
pub mod screenshot;
pub mod viewer;
pub mod x11;
