//! Traces: recording a session's steps, and making a report, an animation or a script of them.

pub mod animation;
pub mod export;
pub mod format;
mod lasting;
mod recorder;
pub mod report;
mod secrets;
mod step;

pub use recorder::{Recorder, begin_for, finish};
pub use secrets::MIN_SEARCHED_CHARS;
pub use step::{Notes, note_aim, note_keys, record};
