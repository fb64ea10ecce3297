//! The person's own desktop.

pub mod display;
pub mod viewer;
