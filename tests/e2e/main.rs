//! End-to-end tests: the real program, on real apps. `./dev test` installs them.

mod apps;
mod cli;
mod control;
mod desktop;
mod elements;
mod faults;
mod forms;
mod mcp;
mod random;
mod sessions;
mod soak;
mod support;
mod typing;
mod viewer;
