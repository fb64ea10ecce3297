//! End-to-end tests: the real program, on real apps. `./dev test` installs them.

mod apps;
mod browser;
mod cli;
mod computer;
mod control;
mod desktop;
mod elements;
mod embedding;
mod faults;
mod files;
mod forms;
mod host;
mod mcp;
mod random;
mod remote_viewers;
mod replay;
mod rogues;
mod run;
mod serve;
mod sessions;
mod soak;
mod support;
mod system;
mod traces;
mod typing;
mod viewer;
