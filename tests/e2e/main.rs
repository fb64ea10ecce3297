//! End-to-end tests: the real program, on real apps. `./dev test` installs them.

mod apps;
mod cli;
mod control;
mod desktop;
mod elements;
mod faults;
mod forms;
mod mcp;
mod sessions;
mod support;
mod typing;
mod viewer;
