//! End-to-end tests: the real program, on real apps. `./dev test` installs them.

mod apps;
mod cli;
mod computer;
mod control;
mod desktop;
mod elements;
mod embedding;
mod faults;
mod forms;
mod mcp;
mod random;
mod remote_viewers;
mod replay;
mod run;
mod serve;
mod sessions;
mod soak;
mod support;
mod traces;
mod typing;
mod viewer;
