//! Giving each kind of widget a value, and reading it back. Real input is preferred, since a toolkit may only pretend
//! to follow a request.

mod block;
mod cell;
mod choice;
mod colour;
mod date;
mod drawn_field;
mod drawn_list;
mod file_dialog;
mod number;
mod perform;
mod range;
mod selection;
mod sheet;
mod text;
mod value;

pub use block::Written;
pub use file_dialog::choose_files;
pub use perform::perform;
pub use range::{range_of, select_range};
pub use selection::select_text;
pub use sheet::with_formulas;
pub use text::{set_text, type_literally};
pub use value::set_value;
