//! What crosses a process boundary: the tools, their answers, the grammars and the wire.

pub mod answer;
pub mod bindings;
pub mod cells;
pub mod client;
pub mod element;
pub mod error;
pub mod feed;
pub mod geometry;
pub mod keys;
pub mod level;
pub mod limits;
pub mod locator;
pub mod pattern;
pub mod role;
pub mod seat;
pub mod selector;
pub mod text;
pub mod tools;
pub mod window;
pub mod wire;

pub use error::{Code, Delivery, Error, Refusal, Result};
pub use geometry::{Point, Rect};
pub use level::Level;
