//! Using the person's credentials without seeing them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arguments, check_command, check_range, check_target};
use crate::Result;

/// Where a credential may be used. It is kept with the secret, in the keyring.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terms {
    pub name: String,
    pub username: Option<String>,
    /// The variable that commands and apps get it in.
    pub variable: String,
    pub origins: Vec<String>,
    /// Programs, by their whole path.
    pub apps: Vec<String>,
    /// Each is a program's whole path, and the arguments that must come first.
    pub commands: Vec<Vec<String>>,
}

/// It goes from a front to a session, and never into an answer.
#[derive(Clone, Serialize, Deserialize)]
pub struct Credential {
    pub terms: Terms,
    pub secret: String,
}

impl std::fmt::Debug for Credential {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.terms.fmt(f)
    }
}

/// List the credentials that the person has stored, and where each may be used. Secrets are never shown.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct List {}

impl Arguments for List {
    type Answer = Creds;
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Creds {
    pub creds: Vec<Terms>,
}

/// Fill a password field with a credential, in a page or an app that it is for.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Autofill {
    /// Its name
    pub cred: String,
    /// The field; by default the only password field in view
    pub target: Option<String>,
    pub window: Option<String>,
}

impl Arguments for Autofill {
    type Answer = super::element::OneElement;

    fn check(&self) -> Result<()> {
        check_target(&self.target)
    }
}

/// Run an allowed command on the host with a credential in its environment. The secret is masked in the output.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Exec {
    pub cred: String,
    /// Program and arguments (no shell)
    pub command: Vec<String>,
}

impl Arguments for Exec {
    type Answer = Exited;

    fn check(&self) -> Result<()> {
        check_command(&self.command)
    }
}

/// If the status is not 0, these are the `details` of `ACTION_FAILED`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Exited {
    pub exit_status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub complete: bool,
}

/// Give a credential to the allowed apps that are opened in the session during the next seconds.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Inject {
    pub cred: String,
    /// Default 60; 300 at most
    pub seconds: Option<i64>,
}

impl Arguments for Inject {
    type Answer = Lent;

    fn check(&self) -> Result<()> {
        check_range("seconds", self.seconds, 1, 300)
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Lent {
    pub variable: String,
    pub apps: Vec<String>,
    pub seconds: u64,
}
