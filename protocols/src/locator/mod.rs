//! What the Python and TypeScript clients send: calls with Playwright's names, and chains of them that locate elements.

mod by;
mod compile;
pub mod methods;
mod refused;
mod written;

pub use by::{ARIA_ROLES, By, Words};
pub use compile::compile;
pub use refused::{REFUSED_CALLS, REFUSED_OPTIONS};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
pub use written::Language;

use self::methods::Method;
use crate::{
    Code, Error, Result,
    text::{did_you_mean, prefix, quote_short},
};

/// One call of a method, as in `{"call": "get_by_role", "role": "button"}`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Link {
    pub call: String,
    #[serde(flatten)]
    pub args: Map<String, Value>,
}

/// The links of a target that is a locator. No selector starts as their JSON does.
pub fn links_in(target: &str) -> Option<Result<Vec<Link>>> {
    let unreadable = |cause| Error::invalid(format!("the locator cannot be read: {cause}"), "Write a selector.");
    target.starts_with("[{").then(|| serde_json::from_str(target).map_err(unreadable))
}

pub(crate) fn refusal(table: &[(&[&str], &str)], name: &str) -> Option<Error> {
    let (_, reason) = table.iter().find(|(names, _)| names.contains(&name))?;
    let (why, instead) = reason.split_once(". ")?;
    Some(Error::new(Code::ActionNotSupported, format!("a desktop has no `{name}`: {why}"), instead))
}

impl Link {
    /// Refuses a call, or an option of one, that has no meaning here.
    pub fn method(&self) -> Result<&'static Method> {
        let Some(method) = Method::named(&self.call) else {
            let unknown = || {
                Error::invalid(
                    format!("there is no call {}", quote_short(&self.call, 40)),
                    "Use a client and a program of the same version.",
                )
            };
            return Err(refusal(REFUSED_CALLS, self.call.trim_start_matches("not_")).unwrap_or_else(unknown));
        };
        let names = || method.params.iter().map(|it| it.name);
        let Some(name) = self.args.keys().find(|name| names().all(|known| known != *name)) else { return Ok(method) };
        Err(refusal(REFUSED_OPTIONS, name).unwrap_or_else(|| {
            let all: Vec<String> = names().map(|it| format!("`{it}`")).collect();
            let hint = format!("{}It takes: {}.", did_you_mean(name, names()), all.join(", "));
            Error::invalid(format!("`{}` has no option `{}`", self.call, prefix(name, 40)), hint)
        }))
    }

    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let read = |value: &Value| {
            T::deserialize(value).map_err(|_| {
                let message = format!("`{name}` of `{}` cannot be {}", self.call, prefix(&value.to_string(), 60));
                Error::invalid(message, "The package's types say what it takes.")
            })
        };
        self.args.get(name).map(read).transpose()
    }

    pub fn required<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.get(name)?.ok_or_else(|| Error::invalid(format!("`{}` needs `{name}`", self.call), "Give it."))
    }

    pub fn is_on(&self, name: &str) -> Result<bool> {
        Ok(self.get(name)?.unwrap_or(false))
    }

    /// As a locator takes words: any part in any case, unless it is `exact`.
    pub fn words(&self, name: &str) -> Result<Option<Words>> {
        let is_exact = self.is_on("exact")?;
        self.args
            .get(name)
            .map(|text| Words::of(text, is_exact, (!is_exact && text.is_string()).then_some(true)))
            .transpose()
    }
}
