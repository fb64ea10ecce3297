//! The tests that are written for Playwright Test: those of the npm package, and its example.

use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

use serde_json::Value;

use crate::support::{
    PROGRAM, World,
    form::{electron, with_a_page_to_compare},
    has_ended, in_repo, node,
};

/// Runs a folder's tests as a project that has installed the package, and gives their report.
fn playwright(world: &World, folder: &str, filter: &str) -> Value {
    let project = PathBuf::from(world.path("project"));
    assert!(world.command("cp").arg("-r").arg(in_repo(folder)).arg(&project).status().unwrap().success());
    symlink(in_repo("target/node/node_modules"), project.join("node_modules")).unwrap();
    let mut command = world.command(node());
    command.arg("node_modules/.bin/playwright");
    command.env("AQUARIUM_PROGRAM", PROGRAM).env("APPS", in_repo("tests/apps"));
    let ended =
        command.current_dir(project).args(["test", "--reporter=json", "--timeout=90000", filter]).output().unwrap();
    serde_json::from_slice(&ended.stdout).unwrap_or_else(|_| panic!("{ended:?}"))
}

fn all_pass(report: &Value, count: usize) {
    assert!(report["stats"]["expected"] == count && report["stats"]["unexpected"] == 0, "{report:#}");
}

#[test]
fn the_package_passes_its_own_tests() {
    all_pass(&playwright(&World::new(), "tests/typescript", "passing"), 9);
}

#[test]
#[ignore = "slow"]
fn locators_agree_with_playwrights_or_raise() {
    all_pass(&playwright(&with_a_page_to_compare(World::new()), "tests/parity", "parity"), 1);
}

#[test]
fn playwright_drives_an_electron_page_and_we_its_menu_and_its_file_dialog() {
    let world = World::new().with("ELECTRON", electron().to_str().unwrap());
    all_pass(&playwright(&world, "examples/electron", "notes"), 1);
}

#[test]
fn a_failure_is_reported_at_its_line_with_a_trace_and_a_killed_run_leaves_nothing() {
    let world = World::new();
    let report = playwright(&world, "tests/typescript", "failing");
    let [unmet, crashed, killed] =
        [0, 1, 2].map(|index| &report["suites"][0]["specs"][index]["tests"][0]["results"][0]);
    let says = |result: &Value, words: &str| {
        assert!(result["error"]["message"].as_str().unwrap().contains(words), "{result:#}")
    };
    says(unmet, r#"expect(getByLabel("Name")).toHaveValue("x", { timeout: 9 }) failed"#);
    says(crashed, "signal 11");
    says(killed, "SIGKILL");
    assert_eq!(unmet["error"]["location"]["line"], 10);
    assert_eq!(unmet["steps"][0]["title"], "open");
    let trace = unmet["attachments"].as_array().unwrap().iter().find(|it| it["name"] == "Desktop trace").unwrap();
    assert!(fs::read_to_string(trace["path"].as_str().unwrap()).unwrap().contains("failing.spec.ts:10"));

    let (pids, home): (Vec<u64>, String) = serde_json::from_str(&world.read("project/left.json")).unwrap();
    assert!(pids.len() == 2 && pids.into_iter().all(has_ended) && !Path::new(&home).exists());
}
