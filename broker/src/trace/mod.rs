//! Recording a session's steps. `script` makes reports, animations and scripts of the record.

pub mod format;
mod portable;
mod recorder;
mod scribe;
mod secrets;
mod step;
mod transcript;

pub use recorder::Recorder;
pub use scribe::Scribe;
pub use secrets::NUMBERED_START;
pub use step::Recording;
