//! The Python package, under pytest.

use std::fs;

use crate::support::{PROGRAM, World, in_repo};

fn pytest(arguments: &[&str], summary: &str) {
    let package = in_repo("protocols/python");
    let world = World::new().with("AQUARIUM_PROGRAM", PROGRAM).with("PYTHONPATH", package.to_str().unwrap());
    let mut command = world.command(in_repo("target/venv/bin/pytest"));
    let ended = command.args(["-p", "aquarium_desktop.plugin", "-p", "no:cacheprovider"]).args(arguments).output().unwrap();
    let printed = String::from_utf8_lossy(&ended.stdout);
    assert!(ended.status.success() && printed.contains(summary), "{printed}{}", String::from_utf8_lossy(&ended.stderr));
}

#[test]
fn the_example_suite_passes_in_two_workers() {
    pytest(&["-n", "2", in_repo("examples/suite").to_str().unwrap()], "10 passed");
}

#[test]
fn the_plugin_passes_its_own_tests() {
    pytest(&[in_repo("tests/python").to_str().unwrap()], "6 passed");
}

#[test]
fn the_generated_modules_are_up_to_date() {
    for module in ["_generated", "errors"] {
        let printed = World::new().command(PROGRAM).args(["reference", module]).output().unwrap().stdout;
        let kept = fs::read(in_repo(&format!("protocols/python/aquarium_desktop/{module}.py"))).unwrap();
        assert!(printed == kept, "run ./dev docs");
    }
}
