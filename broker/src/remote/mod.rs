//! Sessions from afar: MCP over HTTP, the web viewer, and VNC.

mod access;
mod artifacts;
mod connections;
mod feed;
mod hosted;
mod keys;
mod rfb;
pub mod serve;
pub mod view;
mod vnc;
mod web;
mod websocket;

use hosted::Hosted;
pub use web::find_novnc;

use crate::base::runtime::{AGENT_TOKEN, VIEWER_TOKEN};
