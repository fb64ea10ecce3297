//! "Allow for this session" and "always refuse", by what was asked.

use std::{collections::HashMap, sync::Mutex};

use aquarium_protocols::feed::Choice;

#[derive(Default)]
pub struct StandingAnswers(Mutex<HashMap<String, Choice>>);

impl StandingAnswers {
    pub fn get(&self, subject: &str) -> Option<Choice> {
        self.0.lock().ok()?.get(subject).copied()
    }

    pub fn note(&self, subject: &str, choice: Choice) {
        if let (Choice::AllowForSession | Choice::AlwaysRefuse, Ok(mut answers)) = (choice, self.0.lock()) {
            answers.insert(subject.into(), choice);
        }
    }
}
