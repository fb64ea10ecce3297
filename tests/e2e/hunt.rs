//! The windows in which the hunt has found faults, and one generated window for each toolkit.

use crate::support::{PROGRAM, World, form::sample_of, in_repo};

pub fn hunt(kits: &[&str]) {
    let world = World::new();
    let mut command = world.command("/usr/bin/python3");
    command.arg(in_repo("tests/hunt/run.py")).arg(PROGRAM).args(kits).args(["--calm", "--shrink", "none"]);
    let ended = command
        .args(["--seed", "7", "--calls", "15", "--cases"])
        .args(sample_of(["tests/hunt/cases.jsonl", "tests/hunt/large-cases.jsonl"]).map(in_repo))
        .output()
        .unwrap();
    assert!(
        ended.status.success(),
        "{}{}",
        String::from_utf8_lossy(&ended.stdout),
        String::from_utf8_lossy(&ended.stderr)
    );
}

#[test]
fn gtk_gives_no_false_answer() {
    hunt(&["gtk3", "gtk4"]);
}

#[test]
fn qt_and_tk_give_no_false_answer() {
    hunt(&["qt5", "newest-qt", "tk"]);
}

#[test]
#[ignore = "slow"]
fn qt_quick_gives_no_false_answer() {
    hunt(&["newest-quick"]);
}

#[test]
fn chromium_gives_no_false_answer() {
    hunt(&["chromium"]);
}

#[test]
fn firefox_gives_no_false_answer() {
    hunt(&["firefox"]);
}
