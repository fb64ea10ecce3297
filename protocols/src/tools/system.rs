//! The machine itself.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Arguments, check_range};
use crate::{Error, Result, text::quote_short};

/// It starts with a letter, a digit or a wildcard that `signs` allows, so no program takes it for an option.
fn check_word(what: &str, word: &str, signs: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || signs.contains(c);
    let starts_well = word.starts_with(|c: char| c.is_ascii_alphanumeric() || "*?".contains(c));
    if starts_well && word.len() <= 255 && word.chars().all(is_allowed) {
        return Ok(());
    }
    Err(Error::invalid(
        format!("{} cannot be {what}", quote_short(word, 60)),
        format!("Use letters and digits, and after the first any of {signs}"),
    ))
}

const UNIT_SIGNS: &str = "-_.:@\\";
const PACKAGE_SIGNS: &str = "-_.+";

/// The machine's system, uptime, load, memory and disk.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Status {}

/// List systemd's services.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Services {}

/// The machine's network interfaces, addresses and routes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Network {}

impl Arguments for Status {}
impl Arguments for Services {}
impl Arguments for Network {}

/// How one of systemd's services is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ServiceStatus {
    pub name: String,
}

impl Arguments for ServiceStatus {
    fn check(&self) -> Result<()> {
        check_word("a unit's name", &self.name, UNIT_SIGNS)
    }
}

/// The last lines of the journal.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Journal {
    /// Only this unit's
    pub unit: Option<String>,
    /// Default 50
    pub lines: Option<i64>,
}

impl Arguments for Journal {
    fn check(&self) -> Result<()> {
        check_range("lines", self.lines, 1, 1000)?;
        self.unit.as_deref().map_or(Ok(()), |unit| check_word("a unit's name", unit, UNIT_SIGNS))
    }
}

/// List the installed packages.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Packages {
    /// Part of a name, or a pattern with * and ?
    pub pattern: Option<String>,
}

impl Arguments for Packages {
    fn check(&self) -> Result<()> {
        self.pattern.as_deref().map_or(Ok(()), |pattern| check_word("a pattern", pattern, "-_.+*?"))
    }
}

/// Describe a package, installed or not.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct PackageInfo {
    pub name: String,
}

impl Arguments for PackageInfo {
    fn check(&self) -> Result<()> {
        check_word("a package's name", &self.name, PACKAGE_SIGNS)
    }
}

/// Install a package. The person always has to agree.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct PackageInstall {
    pub name: String,
}

impl Arguments for PackageInstall {
    fn check(&self) -> Result<()> {
        check_word("a package's name", &self.name, PACKAGE_SIGNS)
    }
}
