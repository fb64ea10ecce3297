//! The tests that are written for pytest: those of the Python package, and of the web pages.

use std::fs;

use crate::support::{
    PROGRAM, World,
    form::{npm_start, serve_page, with_a_page_to_compare},
    in_repo,
    x11::Desktop,
};

fn pytest(world: &World, arguments: &[&str], summary: &str) {
    let mut command = world.command(in_repo("target/venv/bin/pytest"));
    command.env("AQUARIUM_PROGRAM", PROGRAM).env("PYTHONPATH", in_repo("protocols/python"));
    let ended =
        command.args(["-p", "aquarium_desktop.plugin", "-p", "no:cacheprovider"]).args(arguments).output().unwrap();
    let printed = String::from_utf8_lossy(&ended.stdout);
    assert!(ended.status.success() && printed.contains(summary), "{printed}{}", String::from_utf8_lossy(&ended.stderr));
}

#[test]
fn the_example_suite_passes_in_two_workers() {
    pytest(&World::new(), &["-n", "2", in_repo("examples/suite").to_str().unwrap()], "10 passed");
}

#[test]
fn the_plugin_passes_its_own_tests() {
    let (url, _posts) = serve_page();
    let world = World::new().with("NPM_START", &serde_json::json!(npm_start(&url, "wayland")).to_string());
    pytest(&world, &[in_repo("tests/python/test_plugin.py").to_str().unwrap()], "14 passed");
}

#[test]
fn playwrights_names_have_their_meanings_outside_pages() {
    test_objects("not long_list or gtk3", "18 passed");
}

#[test]
#[ignore = "slow"]
fn an_index_in_a_long_list_is_right_or_refused_in_every_toolkit() {
    test_objects("long_list", "3 passed");
}

fn test_objects(chosen: &str, summary: &str) {
    pytest(&World::new(), &[in_repo("tests/python/test_objects.py").to_str().unwrap(), "-k", chosen], summary);
}

#[test]
#[ignore = "slow"]
fn locators_agree_with_playwrights_or_raise() {
    pytest(&with_a_page_to_compare(World::new()), &[in_repo("tests/parity").to_str().unwrap()], "1 passed");
}

#[test]
#[ignore = "slow"]
fn the_web_viewer_at_a_desk() {
    pytest(&Desktop::start().world, &[in_repo("tests/web/test_desk.py").to_str().unwrap()], "passed");
}

#[test]
#[ignore = "slow"]
fn the_web_viewer_on_a_phone_and_a_bad_connection() {
    let files = ["phone", "connection"].map(|name| in_repo(&format!("tests/web/test_{name}.py")));
    pytest(&Desktop::start().world, &files.each_ref().map(|file| file.to_str().unwrap()), "passed");
}

#[test]
fn the_generated_modules_are_up_to_date() {
    for (path, write) in aquarium_protocols::bindings::FILES {
        assert!(fs::read_to_string(in_repo("protocols").join(path)).unwrap() == write(), "run ./dev docs");
    }
}
