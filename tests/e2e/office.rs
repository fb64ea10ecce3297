//! Whole tasks in office and data apps, by names alone. The saved file is the judge.

use std::{fs, process::Output};

use serde_json::json;

use crate::support::{Agent, World};

fn stdout(ended: std::io::Result<Output>) -> String {
    let ended = ended.unwrap();
    assert!(ended.status.success(), "{ended:?}");
    String::from_utf8(ended.stdout).unwrap()
}

fn python(world: &World, code: &str) -> String {
    stdout(world.command("/usr/bin/python3").args(["-c", code]).output())
}
