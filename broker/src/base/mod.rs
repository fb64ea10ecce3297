//! Plumbing that every other layer may use.

pub mod activity;
pub mod address;
pub mod bus;
pub mod frames;
pub mod logging;
pub mod masks;
pub mod memory;
pub mod own_program;
pub mod paths;
pub mod picture;
pub mod processes;
pub mod random;
pub mod runtime;
pub mod secrets;
pub mod settings;
pub mod stamps;
