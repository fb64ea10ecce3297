//! The person's say over the agent: ceiling, pause, take-over, consent and the audit log.

pub mod allowed_apps;
pub mod audit;
mod commits;
mod decision;
mod gate;
pub mod hidden_apps;
mod oversight;
pub mod questions;
pub mod refusals;
pub mod restraints;
mod standing_answers;

pub use commits::CommitWords;
pub use decision::{Decision, Limits, Need, decide};
pub use gate::{CONSENT_TIMEOUT, Gate, Overseer, Permit, Piece, Purpose};
pub use oversight::Oversight;
pub use standing_answers::StandingAnswers;
