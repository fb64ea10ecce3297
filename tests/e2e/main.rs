//! End-to-end tests: the real program, on real apps. `./dev test` installs them.

mod apps;
mod cli;
mod control;
mod desktop;
mod elements;
mod embedding;
mod faults;
mod forms;
mod mcp;
mod random;
mod replay;
mod run;
mod sessions;
mod soak;
mod support;
mod traces;
mod typing;
mod viewer;
