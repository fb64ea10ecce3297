//! What the viewer shows of its own accord, and which of it can be acted on yet.

use std::time::{Duration, Instant};

use aquarium_protocols::feed::Status;

/// Longer than any double click, so that the second one never answers what has just appeared under it.
const ARMING: Duration = Duration::from_millis(600);
const NOTICE: Duration = Duration::from_secs(4);
const LONGEST_SILENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Confirmation {
    L4,
    Stop,
}

/// The installed apps, to choose from.
#[derive(Default)]
pub struct Picker {
    /// The id and the name of each.
    pub apps: Vec<(String, String)>,
    pub filter: String,
}

impl Picker {
    /// Each with its place among all.
    pub fn matches(&self) -> impl Iterator<Item = (usize, &str)> {
        let has = |text: &str| text.to_lowercase().contains(&self.filter.to_lowercase());
        let apps = self.apps.iter().enumerate();
        apps.filter(move |(_, (id, name))| has(id) || has(name)).map(|(place, (_, name))| (place, name.as_str()))
    }
}

#[derive(Default)]
pub struct Panels {
    pub confirming: Option<Confirmation>,
    pub picker: Option<Picker>,
    /// When the session was sent a question that it has not answered.
    pub asked_at: Option<Instant>,
    notice: Option<(String, Instant)>,
    /// The prompts that show, and since when.
    prompts: (Option<u64>, Option<Confirmation>, bool),
    changed_at: Option<Instant>,
}

impl Panels {
    /// To be called after anything that may have changed the prompts.
    pub fn follow(&mut self, status: &Status) {
        self.picker.take_if(|_| !status.has_control());
        let prompts = (status.question.as_ref().map(|it| it.id), self.confirming, self.picker.is_some());
        if std::mem::replace(&mut self.prompts, prompts) != prompts {
            self.changed_at = Some(Instant::now());
        }
    }

    pub fn is_armed(&self) -> bool {
        self.changed_at.is_none_or(|at| at.elapsed() >= ARMING)
    }

    pub fn is_cut_off(&self) -> bool {
        self.asked_at.is_some_and(|at| at.elapsed() >= LONGEST_SILENCE)
    }

    pub fn say(&mut self, notice: impl Into<String>) {
        self.notice = Some((notice.into(), Instant::now()));
    }

    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().filter(|(_, at)| at.elapsed() < NOTICE).map(|(text, _)| text.as_str())
    }

    /// When something will next look different, if nothing else happens.
    pub fn next_change(&self) -> Option<Instant> {
        let ends = [
            (self.changed_at, ARMING),
            (self.notice.as_ref().map(|it| it.1), NOTICE),
            (self.asked_at, LONGEST_SILENCE),
        ];
        ends.into_iter().filter_map(|(from, length)| Some(from? + length)).filter(|end| *end > Instant::now()).min()
    }
}
