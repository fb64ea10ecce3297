//! Builds the module that GTK 3 apps load. Cargo has no stable way to depend on a shared library's bytes.

use std::{env, path::Path, process::Command};

const SOURCE: &str = "src/toolkit/webkit/console.rs";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args([SOURCE, "--edition=2024", "--crate-type=cdylib", "--target", &env::var("TARGET")?]);
    rustc.args(["-Copt-level=s", "-Clto", "-Cpanic=abort", "-Cstrip=symbols"]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let status = rustc.arg("-o").arg(Path::new(&env::var("OUT_DIR")?).join("console.so")).status()?;
    if status.success() { Ok(()) } else { Err(format!("rustc could not build {SOURCE}").into()) }
}
