//! The person's say over the agent: ceiling, pause, take-over, questions and the audit log. The gate, which applies
//! them to each piece of input, is in the engine.

pub mod allowed_apps;
pub mod audit;
pub mod hidden_apps;
mod oversight;
pub mod questions;
pub mod restraints;

use std::time::Duration;

pub use oversight::Oversight;

pub const CONSENT_TIMEOUT: Duration = Duration::from_secs(30);
