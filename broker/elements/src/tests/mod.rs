//! Tests on raw trees that were recorded from real apps. docs/extending.md says how to record one.

mod digests;
mod effects;
mod placement;
mod selection;
mod signs;
mod texts;
mod verdicts;

use std::{fs, path::PathBuf, rc::Rc};

use aquarium_protocols::selector::Target;
use proptest::{prelude::*, sample::Index};
use serde::Deserialize;

use crate::{
    Found, Tree,
    build::{Scene, build},
    raw::RawTree,
    select::select,
};

#[derive(Clone, Deserialize)]
struct Recording {
    scene: Scene,
    raw: RawTree,
}

fn fixtures() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

fn fixture_names() -> Vec<String> {
    let stem = |entry: fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned());
    let mut names: Vec<String> = fs::read_dir(fixtures()).unwrap().flatten().filter_map(stem).collect();
    names.sort();
    assert!(!names.is_empty());
    names
}

impl Recording {
    fn load(name: &str) -> Self {
        serde_json::from_slice(&fs::read(fixtures().join(format!("{name}.json"))).unwrap()).unwrap()
    }

    fn tree(&self) -> Rc<Tree> {
        Rc::new(build(&self.raw, &self.scene, None).unwrap())
    }
}

fn tree(name: &str) -> Rc<Tree> {
    Recording::load(name).tree()
}

fn matches(tree: &Rc<Tree>, selector: &str) -> Vec<Found> {
    let Ok(Target::Selector(selector)) = Target::parse(selector) else { panic!("{selector} is no selector") };
    select(tree, &selector).found
}

#[track_caller]
fn only(tree: &Rc<Tree>, selector: &str) -> Found {
    let mut found = matches(tree, selector);
    assert_eq!(found.len(), 1, "matches of {selector}");
    found.remove(0)
}

/// The name of a fixture, and a way to pick one of its objects or elements.
fn any_fixture() -> impl Strategy<Value = (String, Index)> {
    (proptest::sample::select(fixture_names()), any::<Index>())
}
