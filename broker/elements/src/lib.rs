//! An app's elements as plain data.
//!
//! A source reads a [`raw::RawTree`] from an app. [`build`] places it on screen and names its elements, with the
//! help of a [`toolkit`] profile. The other modules answer questions about the resulting [`Tree`]. Nothing here does
//! I/O, so all of it is tested on trees that were recorded from real apps.

pub mod absence;
pub mod blank;
pub mod build;
pub mod cover;
pub mod dates;
pub mod diff;
pub mod digest;
pub mod drawn;
pub mod effect;
pub mod entry;
pub mod file_dialog;
mod filter;
pub mod formats;
mod grid;
pub mod lint;
pub mod locate;
pub mod number;
pub mod outline;
pub mod pressed;
pub mod raw;
pub mod refs;
pub mod rows;
pub mod search;
pub mod select;
pub mod sheet;
pub mod signs;
pub mod states;
pub mod table;
pub mod target;
#[cfg(test)]
mod tests;
pub mod text;
pub mod toolkit;
mod tree;
pub mod untold;
pub mod verify;
pub mod view;
pub mod words;

pub use raw::{Gap, NodeId};
pub use tree::{Found, Node, Presence, Reach, Scroller, Tree};
