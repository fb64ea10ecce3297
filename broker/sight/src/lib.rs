//! Text that an app draws and does not describe. This crate does no I/O: it finds where the text is, cuts each piece out for
//! a recogniser, and puts together what that reads.

mod cutting;
pub mod fields;
pub mod layout;
mod marks;
mod picture;
pub mod secrets;
mod strips;
mod words;

pub use cutting::Cutting;
pub use picture::Picture;
pub use strips::{Strip, find_strips};
pub use words::{Phrase, Word, phrases};
