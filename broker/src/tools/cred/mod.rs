//! The `cred` toolset: credentials that an agent may use but not see.

pub mod host;
pub mod session;

use std::{
    cell::RefCell,
    path::Path,
    time::{Duration, Instant},
};

use aquarium_protocols::tools::cred::Credential;

use crate::policy::allowed_apps::AllowedApps;

/// The credentials that a session has been handed.
#[derive(Default)]
pub struct Credentials {
    lent: RefCell<Vec<(Credential, Instant)>>,
}

impl Credentials {
    pub fn lend(&self, credential: Credential, time: Duration) {
        let mut lent = self.lent.borrow_mut();
        lent.retain(|(earlier, _)| earlier.terms.name != credential.terms.name);
        lent.push((credential, Instant::now() + time));
    }

    /// The variables that a program is due just now.
    pub fn due_to(&self, program: &Path) -> Vec<(String, String)> {
        let mut lent = self.lent.borrow_mut();
        lent.retain(|(_, until)| Instant::now() < *until);
        let due = lent
            .iter()
            .map(|(credential, _)| credential)
            .filter(|it| AllowedApps::new(&it.terms.apps).admits_program(program));
        due.map(|credential| (credential.terms.variable.clone(), credential.secret.clone())).collect()
    }
}
