//! What a browser tells of an object through its attributes.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

/// How a page lays an object out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Display {
    #[default]
    Unknown,
    Inline,
    Block,
    Cell,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attributes {
    pub display: Display,
    /// Its value in words, or with the digits that its number lacks.
    pub value_text: String,
    /// Which item of its set it is, from 1, and how many that set has.
    pub position: Option<usize>,
    pub set_size: Option<i64>,
    /// The same for a table's rows. They count the headers too.
    pub row_index: Option<usize>,
    pub row_count: Option<i64>,
    pub is_for_search: bool,
    /// Read only for a locator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<Tag>,
}

/// What is told of the markup behind an object. A run of text has no tag's name, and a widget only a placeholder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tag {
    pub name: String,
    pub role: String,
    pub level: Option<usize>,
    pub placeholder: String,
    /// Where its name comes from, in Chromium's words. Empty if that is not told.
    pub name_from: String,
    /// Its name is not made of its text.
    pub has_own_name: bool,
}

impl Tag {
    pub fn of(all: &HashMap<String, String>) -> Self {
        let text = |name: &str| all.get(name).cloned().unwrap_or_default();
        Self {
            name: text("tag"),
            role: text("xml-roles").split(' ').next().unwrap_or_default().into(),
            level: text("level").parse().ok(),
            placeholder: all.get("placeholder").cloned().unwrap_or_else(|| text("placeholder-text")),
            name_from: text("name-from"),
            has_own_name: text("explicit-name") == "true",
        }
    }
}

impl Attributes {
    pub fn of(all: &HashMap<String, String>) -> Self {
        let text = |name: &str| all.get(name).map_or("", String::as_str);
        let display = match text("display") {
            "" => Display::Unknown,
            "table-cell" => Display::Cell,
            // What is in an object with `contents` decides for itself.
            other if other.starts_with("inline") || other.starts_with("ruby") || other == "contents" => Display::Inline,
            _ => Display::Block,
        };
        Self {
            display,
            value_text: text("valuetext").into(),
            position: text("posinset").parse().ok(),
            set_size: text("setsize").parse().ok(),
            row_index: text("rowindex").parse().ok(),
            row_count: text("rowcount").parse().ok(),
            is_for_search: text("text-input-type") == "search" || text("xml-roles").contains("searchbox"),
            tag: None,
        }
    }
}
