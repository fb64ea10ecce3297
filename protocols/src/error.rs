//! The one error type. Each error names its cause, the next step, and whether the app got anything.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::VariantArray)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgs,
    SessionNotFound,
    AppNotFound,
    WindowNotFound,
    ElementNotFound,
    NotificationNotFound,
    StaleRef,
    AmbiguousTarget,
    NotActionable,
    ActionNotSupported,
    ActionFailed,
    AppUnresponsive,
    Timeout,
    PolicyDenied,
    MissingDependency,
    Internal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    NotDelivered,
    DeliveryUncertain,
    /// The app took the input.
    DeliveredUnverified,
    /// The effect was read back.
    DeliveredVerified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    Safe,
    Unsafe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Disposition {
    pub delivery: Delivery,
    pub retry: Retry,
}

/// Why the gate said no.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    AboveCeiling,
    Declined,
    NoAnswer,
    NobodyToAsk,
    Paused,
    UserInControl,
    Excluded,
    NoIntent,
}

/// The name that a unit variant has in JSON.
pub fn json_name(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(Value::String(name)) => name,
        _ => String::new(),
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub suggestion: String,
    pub details: Box<Map<String, Value>>,
    pub disposition: Disposition,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            suggestion: suggestion.into(),
            details: Box::default(),
            disposition: Disposition { delivery: Delivery::NotDelivered, retry: Retry::Safe },
        }
    }

    pub fn invalid(message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgs, message, suggestion)
    }

    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(Code::Internal, message.to_string(), "Try again; if it lasts, restart the session.")
    }

    /// A file or socket operation that failed. `doing` completes "could not …".
    pub fn io(doing: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(
            Code::ActionFailed,
            format!("could not {doing}: {cause}"),
            "Check that the path exists, is yours to use, and that its disk has room.",
        )
    }

    pub fn missing(program: &str, package: &str) -> Self {
        Self::new(
            Code::MissingDependency,
            format!("{program} is not installed"),
            format!("Install the package {package}."),
        )
        .with("package", package)
    }

    pub fn refused(reason: Refusal, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::new(Code::PolicyDenied, message, suggestion).with("reason", reason).never_retry()
    }

    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Records that input had already gone out when this error arose.
    pub fn after(mut self, delivery: Delivery) -> Self {
        self.disposition.delivery = delivery;
        if delivery == Delivery::NotDelivered { self } else { self.never_retry() }
    }

    pub fn never_retry(mut self) -> Self {
        self.disposition.retry = Retry::Unsafe;
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", json_name(self.code), self.message)?;
        if self.disposition.delivery != Delivery::NotDelivered {
            write!(f, "\n({}: look before you retry)", json_name(self.disposition.delivery))?;
        }
        write!(f, "\n{}", self.suggestion)
    }
}

impl std::error::Error for Error {}
