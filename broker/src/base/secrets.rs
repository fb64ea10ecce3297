//! The secrets that this process has handled. Every answer, question, log line, audit line and trace is masked here.

use std::sync::{Mutex, MutexGuard, PoisonError};

use aquarium_protocols::{Result, answer::Answer};
use serde_json::Value;

use super::masks::Masks;

/// Anything shorter is part of too many harmless words to be searched for.
pub const MIN_SEARCHED_CHARS: usize = 4;

struct Known {
    texts: Vec<String>,
    masks: Masks,
}

static KNOWN: Mutex<Known> = Mutex::new(Known { texts: Vec::new(), masks: Masks::NONE });

fn known() -> MutexGuard<'static, Known> {
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What was typed may have gone to several fields.
pub fn parts_of(secret: &str) -> impl Iterator<Item = &str> {
    secret.split(['\n', '\r', '\t']).filter(|part| !part.trim().is_empty())
}

/// From now on it is masked, for as long as the process lives.
pub fn keep(secret: &str) {
    let mut known = known();
    if known.texts.iter().all(|text| text != secret) {
        known.texts.push(secret.into());
        for part in parts_of(secret).chain([secret]).filter(|it| it.trim().chars().count() >= MIN_SEARCHED_CHARS) {
            known.masks.add(part);
        }
    }
}

/// In the order in which they came.
pub fn all() -> Vec<String> {
    known().texts.clone()
}

pub fn masked(text: &str) -> String {
    let mut text = text.into();
    known().masks.text(&mut text);
    text
}

pub fn masked_output(mut text: String) -> String {
    known().masks.output(&mut text);
    text
}

pub fn mask_lines(lines: &mut [&mut String]) {
    known().masks.lines(lines);
}

pub fn mask_value(value: &mut Value) {
    known().masks.value(value);
}

pub fn mask_outcome(outcome: &mut Result<Answer>) {
    known().masks.outcome(outcome);
}
