//! The machine itself.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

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

impl Arguments for Status {
    type Answer = Machine;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Machine {
    pub hostname: String,
    pub system: String,
    pub kernel: String,
    pub uptime_seconds: Option<u64>,
    pub cores: usize,
    pub load: Vec<f64>,
    pub memory_bytes: u64,
    pub memory_available_bytes: u64,
    pub home_disk_bytes: u64,
    pub home_disk_available_bytes: u64,
}

impl Arguments for Services {
    type Answer = ServiceList;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ServiceList {
    pub services: Vec<Service>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Service {
    pub name: Option<String>,
    pub load: Option<String>,
    pub active: Option<String>,
    pub sub: Option<String>,
    pub description: Option<String>,
}

impl Arguments for Network {
    type Answer = NetworkState;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NetworkState {
    pub interfaces: Vec<Interface>,
    pub routes: Vec<Route>,
    pub name_servers: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Interface {
    pub name: Option<String>,
    pub state: Option<String>,
    pub addresses: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Route {
    pub to: Option<String>,
    pub via: Option<String>,
    pub interface: Option<String>,
}

/// How one of systemd's services is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ServiceStatus {
    pub name: String,
}

impl Arguments for ServiceStatus {
    type Answer = ServiceState;

    fn check(&self) -> Result<()> {
        check_word("a unit's name", &self.name, UNIT_SIGNS)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ServiceState {
    #[serde(flatten)]
    pub service: Service,
    pub enabled: Option<String>,
    pub result: Option<String>,
    pub pid: Option<u32>,
    pub since: Option<String>,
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
    type Answer = JournalEntries;

    fn check(&self) -> Result<()> {
        check_range("lines", self.lines, 1, 1000)?;
        self.unit.as_deref().map_or(Ok(()), |unit| check_word("a unit's name", unit, UNIT_SIGNS))
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JournalEntries {
    pub entries: Vec<JournalEntry>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct JournalEntry {
    pub time: Option<String>,
    pub unit: Option<String>,
    pub priority: Option<u64>,
    pub message: String,
}

/// List the installed packages.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Packages {
    /// Part of a name, or a pattern with * and ?
    pub pattern: Option<String>,
}

impl Arguments for Packages {
    type Answer = PackageList;

    fn check(&self) -> Result<()> {
        self.pattern.as_deref().map_or(Ok(()), |pattern| check_word("a pattern", pattern, "-_.+*?"))
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PackageList {
    pub packages: Vec<Package>,
    pub complete: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Package {
    pub name: String,
    pub version: String,
}

/// Describe a package, installed or not.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct PackageInfo {
    pub name: String,
}

impl Arguments for PackageInfo {
    type Answer = PackageFacts;

    fn check(&self) -> Result<()> {
        check_word("a package's name", &self.name, PACKAGE_SIGNS)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PackageFacts {
    pub name: String,
    pub version: Option<String>,
    pub summary: Option<String>,
    pub homepage: Option<String>,
    pub installed: bool,
    pub installed_version: Option<String>,
}

/// Install a package. The person always has to agree.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct PackageInstall {
    pub name: String,
}

impl Arguments for PackageInstall {
    type Answer = Package;

    fn check(&self) -> Result<()> {
        check_word("a package's name", &self.name, PACKAGE_SIGNS)
    }
}
