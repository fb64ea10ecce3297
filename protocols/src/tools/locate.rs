//! What the Python and TypeScript clients ask of a locator or a window.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Arguments, check_target};
use crate::{
    Result,
    locator::{Link, methods::Kind},
};

/// Make one of the clients' reads or assertions, by Playwright's rules. The clients call this; agents are not offered it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Locate {
    /// The method, such as to_have_text
    pub call: String,
    /// Its arguments
    #[serde(default)]
    pub with: Map<String, Value>,
    pub target: Option<String>,
    pub window: Option<String>,
}

impl Locate {
    pub fn link(&self) -> Link {
        Link { call: self.call.clone(), args: self.with.clone() }
    }

    pub fn is_assertion(&self) -> bool {
        self.link().method().is_ok_and(|it| it.kind == Kind::Assertion)
    }
}

impl Arguments for Locate {
    type Answer = Located;

    fn check(&self) -> Result<()> {
        self.link().method()?;
        check_target(&self.target)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Located {
    /// What the method returns.
    pub value: Value,
}
