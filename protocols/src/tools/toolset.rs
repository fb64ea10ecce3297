//! The families of tools that the person can switch on.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{error::json_name, text::quote_short};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "String")]
pub enum Toolset {
    /// Always on.
    Default,
    /// Always answers, and is in no list of tools.
    Clients,
    Computer,
    Browser,
    Cred,
    Files,
    Desktop,
    Wm,
    Host,
    System,
}

impl Toolset {
    pub const OPT_IN: [Self; 8] =
        [Self::Computer, Self::Browser, Self::Cred, Self::Files, Self::Desktop, Self::Wm, Self::Host, Self::System];

    /// Such tools answer to the host ceiling.
    pub fn acts_on_the_host(self) -> bool {
        matches!(self, Self::Cred | Self::Desktop | Self::Wm | Self::Host | Self::System)
    }

    /// The front gates and runs such tools itself.
    pub fn needs_no_session(self) -> bool {
        self == Self::Files || self.acts_on_the_host()
    }

    pub fn is_on(self, chosen: &[Self]) -> bool {
        self == Self::Default || chosen.contains(&self)
    }
}

impl fmt::Display for Toolset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&json_name(self))
    }
}

impl FromStr for Toolset {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = Self::OPT_IN
            .into_iter()
            .chain([Self::Default])
            .find(|set| json_name(set).eq_ignore_ascii_case(text.trim()));
        found.ok_or_else(|| {
            format!("{} is not a toolset; use {}", quote_short(text, 40), Self::OPT_IN.map(json_name).join(", "))
        })
    }
}

impl TryFrom<String> for Toolset {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
