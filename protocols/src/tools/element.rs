//! Reading and acting by element.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Arguments, check_range, check_target,
    input::{Place, check_typeable},
};
use crate::{
    Error, Level, Result,
    answer::Coverage,
    cells::CellRange,
    element::{Element, ElementChanges, Format},
    role::Role,
    selector::Target,
    text::{did_you_mean, quote_short},
    window::WindowInfo,
};

/// Read the focused window as a tree of elements with refs. Cheaper and more exact than a screenshot.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Snapshot {
    pub window: Option<String>,
    /// All windows of this app
    pub app: Option<String>,
    /// Only this ref or selector and what is in it
    pub root: Option<String>,
    /// Only controls
    pub interactive: bool,
    /// Only the outline, with counts
    pub skeleton: bool,
    /// Only what changed since the last snapshot
    pub diff: bool,
    pub max_nodes: Option<i64>,
    pub max_depth: Option<i64>,
    /// Continue a cut snapshot
    pub cursor: Option<String>,
}

impl Arguments for Snapshot {
    type Answer = Outline;

    fn check(&self) -> Result<()> {
        check_range("max_nodes", self.max_nodes, 1, 100_000)?;
        check_range("max_depth", self.max_depth, 0, 1000)?;
        check_target(&self.root)
    }
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Outline {
    pub tree: Option<Element>,
    pub has_tree: bool,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub cursor: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of_view: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<ElementChanges>,
    /// The window, if it has no tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<WindowInfo>,
}

/// Search for elements, including those scrolled out of view.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Find {
    pub role: Option<String>,
    /// Part of the name
    pub name: Option<String>,
    /// Part of the name or value
    pub text: Option<String>,
    pub window: Option<String>,
}

impl Find {
    pub fn role(&self) -> Result<Option<Role>> {
        let Some(name) = &self.role else { return Ok(None) };
        Role::parse(&name.to_lowercase()).map(Some).ok_or_else(|| {
            let names: Vec<&str> = Role::ALL.iter().map(|role| role.name()).collect();
            let hint = did_you_mean(name, names.iter().copied());
            Error::invalid(
                format!("{} is not a role", quote_short(name, 40)),
                format!("{hint}Roles: {}.", names.join(", ")),
            )
        })
    }
}

impl Arguments for Find {
    type Answer = Matches;

    fn check(&self) -> Result<()> {
        if self.role()?.is_none() && self.name.is_none() && self.text.is_none() {
            return Err(Error::invalid("nothing to find", "Give role, name or text; agent_snapshot shows everything."));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Matches {
    pub elements: Vec<Element>,
    #[serde(flatten)]
    pub coverage: Coverage,
}

/// Read the whole text of an element, or of a window if no place is given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Read {
    #[serde(flatten)]
    pub place: Place,
    /// Skip this many characters
    pub offset: Option<usize>,
    /// Of a table, in view or not: A1:D500, or rows 100-200
    pub range: Option<String>,
    /// Only the selected text
    #[serde(default)]
    pub selection: bool,
    /// A range's formulas, not their results
    #[serde(default)]
    pub formulas: bool,
    /// Runs of text with font, size, colour and the like
    #[serde(default)]
    pub formats: bool,
}

impl Arguments for Read {
    type Answer = ElementText;

    fn check(&self) -> Result<()> {
        if self.range.as_deref().map(CellRange::parse).transpose()?.is_some() && self.selection {
            return Err(Error::invalid("range and selection do not go together", "Give one of them."));
        }
        if self.formulas && self.formats {
            return Err(Error::invalid("formulas and formats do not go together", "Read one after the other."));
        }
        self.place.check_optional()
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ElementText {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formats: Option<Vec<Format>>,
    pub element: Element,
    #[serde(flatten)]
    pub coverage: Coverage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueKind {
    Field,
    Checkbox,
    Choice,
}

/// Set a text field, number, date, cell, range, colour, checkbox or choice, and read it back.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct SetValue {
    pub target: String,
    /// Text (empty clears), a number, an ISO date or time, true or false, an option's name, #rrggbb, or lines of tab-separated cells
    pub value: String,
    pub window: Option<String>,
    /// Keep the value out of answers and traces
    #[serde(default)]
    pub secret: bool,
    /// Refuse any other kind of element
    pub kind: Option<ValueKind>,
}

impl Arguments for SetValue {
    type Answer = ValueSet;

    fn check(&self) -> Result<()> {
        Target::parse(&self.target)?;
        check_typeable("value", &self.value)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ValueSet {
    /// For a block of cells, its first.
    pub element: Element,
    /// What the next key goes to.
    pub focus: Option<Element>,
    /// The cells of a spreadsheet that were set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<String>,
    /// How many of those are formulas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub formulas: Option<usize>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OneElement {
    pub element: Element,
}

/// Do an accessibility action on an element.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Perform {
    pub target: String,
    /// focus, scroll_to, expand, collapse, toggle, or one that the element declares
    pub action: String,
    pub window: Option<String>,
}

impl Perform {
    pub fn action(&self) -> String {
        self.action.trim().to_lowercase()
    }
}

impl Arguments for Perform {
    type Answer = OneElement;

    fn check(&self) -> Result<()> {
        Target::parse(&self.target).map(drop)
    }

    fn level(&self) -> Option<Level> {
        let easily_undone = ["focus", "scroll_to", "expand", "collapse"].contains(&self.action().as_str());
        Some(if easily_undone { Level::L1 } else { Level::L2 })
    }
}

/// Choose a menu command, or list the commands if no path is given.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Menu {
    /// Such as "File > Export > As PDF"
    pub path: Option<String>,
    pub window: Option<String>,
}

impl Menu {
    pub fn steps(&self) -> Vec<&str> {
        self.path.iter().flat_map(|path| path.split('>')).map(str::trim).collect()
    }
}

impl Arguments for Menu {
    type Answer = MenuAnswer;

    fn level(&self) -> Option<Level> {
        self.path.is_some().then_some(Level::L2)
    }

    fn check(&self) -> Result<()> {
        check_range("the number of steps in path", Some(self.steps().len()), 0, crate::limits::MAX_SELECTOR_STEPS)?;
        if self.steps().contains(&"") {
            return Err(Error::invalid(
                "path has an empty step",
                "Write it as in \"File > Save As\", or leave it out to list the commands.",
            ));
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum MenuAnswer {
    Chosen {
        element: Box<Element>,
    },
    Listed {
        commands: Vec<String>,
        #[serde(flatten)]
        coverage: Coverage,
    },
}
