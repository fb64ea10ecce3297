//! What a person does in one gesture, and that takes an app several kinds of input.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_range, check_target, input::Side};
use crate::{Error, Result, element::Element, limits::MAX_CHOSEN_FILES, window::WindowInfo};

/// Select some text, or put the caret beside it, and read that back.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SelectText {
    pub text: String,
    /// The field or document that holds it
    pub target: Option<String>,
    pub window: Option<String>,
    /// Which one, from 1
    pub occurrence: Option<usize>,
    pub caret: Option<Side>,
}

impl Arguments for SelectText {
    type Answer = SelectedText;

    fn check(&self) -> Result<()> {
        if self.text.is_empty() {
            return Err(Error::invalid("text is empty", "Give the words to select. For all of them, press ctrl+a."));
        }
        check_range("occurrence", self.occurrence, 1, 100_000)?;
        check_target(&self.target)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct SelectedText {
    pub element: Element,
    /// How often the text occurs.
    pub occurrences: usize,
}

/// Wait for an Open, Save or folder dialog, fill it in and accept it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ChooseFile {
    /// Several must be in one folder
    pub paths: Vec<String>,
}

impl Arguments for ChooseFile {
    type Answer = ChosenFiles;

    fn check(&self) -> Result<()> {
        check_range("the number of paths", Some(self.paths.len()), 1, MAX_CHOSEN_FILES)?;
        if self.paths.iter().any(|path| path.is_empty() || path.contains(char::is_control)) {
            return Err(Error::invalid("a path is empty, or has a control character", "Give one such as /tmp/a.txt."));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ChosenFiles {
    pub paths: Vec<String>,
    /// The dialog.
    pub window: WindowInfo,
}
