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

const AGENT_TOKEN: &str = "AQUARIUM_TOKEN";
const VIEWER_TOKEN: &str = "AQUARIUM_VIEWER_TOKEN";
/// No program that Aquarium starts may inherit these.
pub const TOKEN_VARIABLES: [&str; 2] = [AGENT_TOKEN, VIEWER_TOKEN];
