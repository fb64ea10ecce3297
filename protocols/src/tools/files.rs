//! The agent's own folder. Paths are relative to it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Arguments;

/// Read a text file in your folder.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Read {
    pub path: String,
    /// Skip this many bytes
    pub offset: Option<u64>,
}

/// List a folder; by default, your own.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct List {
    pub path: Option<String>,
}

/// Find files by name, at any depth.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Find {
    /// Such as *.csv or reports/**/*.md; plain text matches part of a name
    pub pattern: String,
}

/// Write a file whole. What it replaces goes to .trash. A page at canvas/NAME/index.html is shown to the person.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Write {
    pub path: String,
    pub content: String,
}

/// Make a folder.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Mkdir {
    pub path: String,
}

/// Move or rename a file or a folder, also back out of .trash. A file that it replaces goes to .trash.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Move {
    pub source: String,
    pub dest: String,
}

/// Move a file or a folder to .trash.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Delete {
    pub path: String,
}

/// Download a file of 50 MB at most, by http or https.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Download {
    pub url: String,
    /// By default its own name, in downloads/
    pub path: Option<String>,
}

impl Arguments for Read {
    type Answer = Content;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Content {
    pub path: String,
    pub size: u64,
    pub binary: bool,
    pub content: Option<String>,
    pub complete: bool,
    pub next_offset: Option<u64>,
}

impl Arguments for List {
    type Answer = Listing;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Listing {
    pub entries: Vec<Entry>,
    pub complete: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Entry {
    pub path: String,
    /// `file`, `folder`, `link` or `other`.
    pub kind: &'static str,
    pub size: u64,
    pub modified: Option<String>,
}

impl Arguments for Find {
    type Answer = Listing;
}

impl Arguments for Write {
    type Answer = Written;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Written {
    #[serde(flatten)]
    pub file: Changed,
    pub size: u64,
}

impl Arguments for Mkdir {
    type Answer = Changed;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Changed {
    pub path: String,
    pub whole_path: String,
    pub trashed: Option<String>,
}

impl Arguments for Move {
    type Answer = Changed;
}

impl Arguments for Delete {
    type Answer = Changed;
}

impl Arguments for Download {
    type Answer = Written;
}
