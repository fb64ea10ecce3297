//! The engine's ports, as a real machine fills them.

pub mod atspi;
pub mod compositor;
pub mod host;
pub mod ocr;
pub mod procfs;
