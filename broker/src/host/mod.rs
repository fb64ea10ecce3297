//! The person's own desktop and machine. Nothing here knows of sessions.

mod bus;
pub mod cred;
pub mod desktop;
pub mod display;
pub mod keyring;
pub mod notify;
pub mod program;
pub mod system;
pub mod viewer;
pub mod wm;
