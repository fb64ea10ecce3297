//! The shape of the source: layers import only downwards, and only a profile branches on a toolkit.

use std::{fs, path::PathBuf};

use crate::support::in_repo;

/// From the top down. Those on one line may not import one another.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["remote"],
    &["client", "mcp", "script"],
    &["front"],
    &["daemon"],
    &["call"],
    &["tools"],
    &["trace"],
    &["adapters"],
    &["policy"],
    &["session", "host"],
    &["base"],
];

const OTHER_TOOLKIT_NAMES: &[&str] = &["adw", "chrome", "electron", "gecko", "soffice", "swing", "webkit"];

fn sources(dir: &str) -> Vec<(PathBuf, String)> {
    let files = glob::glob(&format!("{}/**/*.rs", in_repo(dir).display())).unwrap().map(Result::unwrap);
    let sources: Vec<_> = files
        .map(|path| (path.strip_prefix(in_repo(dir)).unwrap().into(), fs::read_to_string(path).unwrap()))
        .collect();
    assert!(!sources.is_empty(), "{dir}");
    sources
}

/// The first name of a path, or of each path of a `{…}` group.
fn first_names(paths: &str) -> Vec<&str> {
    let name = |path| str::trim_start(path).split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    if !paths.starts_with('{') {
        return vec![name(paths)];
    }
    let (mut names, mut depth) = (Vec::new(), 0);
    for (at, c) in paths.char_indices() {
        depth += i32::from(c == '{') - i32::from(c == '}');
        match (c, depth) {
            (_, 0) => break,
            ('{' | ',', 1) => names.push(name(&paths[at + 1..])),
            _ => {}
        }
    }
    names
}

/// The layers that a file may not import, and does. `depth` is how many `super`s lead from it to the crate's root.
fn upward_imports<'a>(layer: &str, depth: usize, text: &'a str) -> Vec<&'a str> {
    let rank = |name: &str| LAYERS.iter().position(|line| line.contains(&name));
    let own = rank(layer).unwrap_or_else(|| panic!("{layer} is in no layer"));
    let roots = ["crate::".to_owned(), "super::".repeat(depth)];
    let paths = roots.iter().flat_map(|root| text.match_indices(root.as_str()).map(|(at, it)| &text[at + it.len()..]));
    paths.flat_map(first_names).filter(|name| *name != layer && rank(name).is_some_and(|rank| rank <= own)).collect()
}

#[test]
fn a_layer_imports_only_those_below_it() {
    let sample =
        "use crate::{base::{a, tools}, tools::b}; crate::call::c(); super::super::adapters::d; super::trace::e";
    assert_eq!(upward_imports("policy", 2, sample), ["tools", "call", "adapters"]);

    for (path, text) in sources("broker/src").iter().filter(|(path, _)| !path.ends_with("main.rs")) {
        let module = path.with_extension("");
        let names: Vec<&str> = module.iter().map(|name| name.to_str().unwrap()).filter(|name| *name != "mod").collect();
        let upward = upward_imports(names[0], names.len(), text);
        assert!(upward.is_empty(), "{} imports {upward:?}", path.display());
    }
}

/// In lower case, split also where an identifier has a capital or a digit.
fn words_of(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in text.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let both = format!("{text} {spaced}").to_lowercase();
    both.split(|c: char| !c.is_alphabetic()).map(Into::into).collect()
}

#[test]
fn only_a_profile_names_a_toolkit() {
    let profiles = aquarium_elements::toolkit::PROFILES.iter().filter(|profile| profile.name != "unknown");
    let names = profiles.map(|profile| profile.name.split(|c: char| !c.is_alphabetic()).next().unwrap());
    let names: Vec<&str> = names.chain(OTHER_TOOLKIT_NAMES.iter().copied()).collect();
    let named_in =
        |line: &str| words_of(&line.replace("JavaScript", "")).into_iter().find(|word| names.contains(&word.as_str()));
    assert_eq!(named_in("if isQt5 {").as_deref(), Some("qt"));

    // A comment on a workaround says whose fault it is for. The tests and the simulator choose a toolkit to stand for.
    let is_exempt = |path: &PathBuf| ["toolkit", "tests", "sim"].iter().any(|it| path.starts_with(it));
    for dir in ["broker/src", "broker/engine/src", "broker/elements/src", "protocols/src", "compositor/src"] {
        for (path, text) in sources(dir).iter().filter(|(path, _)| !is_exempt(path)) {
            for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
                assert_eq!(named_in(line), None, "{dir}/{}: {line}", path.display());
            }
        }
    }
}
