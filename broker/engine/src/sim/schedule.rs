//! What a seed decides. All times are in milliseconds.

use fastrand::Rng;

use super::ui::{BUTTONS, ROWS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It describes all of its rows, and moves things in its tree as it moves them on screen.
    Widgets,
    /// The same, but its list makes only the rows near the view, and reuses their objects.
    Recycling,
    /// All of its tree lags, until the source syncs it.
    Page,
}

/// What holds for all of a schedule's calls.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub kind: Kind,
    /// False on the person's own desktop.
    pub takes_input: bool,
    /// How far the tree lags behind the pixels.
    pub lag: u64,
    /// Widgets mostly say at once where the focus is.
    pub tells_focus_late: bool,
    /// How long the app takes over a question, over an input, and over a reading or a search of all of its tree.
    pub answer: u64,
    pub input: u64,
    pub whole_reading: u64,
    /// How long the page works before it opens a menu on hover.
    pub hover_work: u64,
    /// The field keeps no more characters than this.
    pub field_length: usize,
    /// How long the person takes to answer, and whether they agree.
    pub thinking: u64,
    pub allows: bool,
}

impl Traits {
    pub const fn quick(kind: Kind) -> Self {
        let (lag, answer, input, whole_reading, hover_work, thinking) = (0, 1, 1, 5, 0, 0);
        Self {
            kind,
            takes_input: true,
            lag,
            tells_focus_late: false,
            answer,
            input,
            whole_reading,
            hover_work,
            field_length: 99,
            thinking,
            allows: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// Every object is made anew, with another id.
    Remake,
    /// The buttons change places.
    Shuffle,
    /// The view scrolls by itself.
    Scroll(i32),
    /// The button "Next" appears.
    Appear,
    /// The app draws something over all of its page, and describes none of it.
    Overlay(u64),
    /// Another app's window lies over this one.
    Cover(u64),
    /// The app works on something else, and answers nothing.
    Stall(u64),
    /// Another thread of the app works, while the app answers as usual.
    Work(u64),
    Crash,
}

impl Event {
    pub fn length(self) -> u64 {
        if let Self::Overlay(time) | Self::Cover(time) | Self::Stall(time) | Self::Work(time) = self { time } else { 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Click(String),
    /// Finds an element, and then clicks it by its ref.
    ClickRef(String),
    Tick(bool),
    Fill(String),
    /// A page's menu that opens on hover. A click on its opener would go to another page.
    Menu,
    /// Along a path of this many points.
    Drag(i32),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub action: Action,
    pub timeout: Option<u64>,
    /// Each with its time after the call's start.
    pub events: Vec<(u64, Event)>,
}

#[derive(Clone, Debug)]
pub struct Schedule {
    pub traits: Traits,
    pub calls: Vec<Call>,
}

/// Mostly short, since most steps of a call take only milliseconds.
fn time_up_to(rng: &mut Rng, most: u64) -> u64 {
    (most as f64).powf(rng.f64()) as u64
}

impl Schedule {
    pub fn from_seed(seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let kind = [Kind::Widgets, Kind::Recycling, Kind::Page, Kind::Page][rng.usize(..4)];
        let is_slow = rng.u8(..4) == 0;
        let traits = Traits {
            kind,
            takes_input: kind != Kind::Widgets || rng.u8(..4) > 0,
            lag: rng.u64(..=500),
            tells_focus_late: false,
            answer: time_up_to(rng, if is_slow { 200 } else { 5 }),
            input: time_up_to(rng, if is_slow { 900 } else { 10 }),
            whole_reading: time_up_to(rng, if is_slow { 9000 } else { 200 }),
            hover_work: time_up_to(rng, 3000),
            field_length: if rng.u8(..4) == 0 { 8 } else { 99 },
            thinking: time_up_to(rng, 29_000),
            allows: rng.u8(..5) > 0,
        };
        let calls = (0..3).map(|_| Call::random(rng, &traits)).collect();
        Self { traits, calls }
    }
}

impl Call {
    pub fn of(action: Action) -> Self {
        Self { action, timeout: None, events: Vec::new() }
    }

    fn random(rng: &mut Rng, traits: &Traits) -> Self {
        let button = BUTTONS[rng.usize(..BUTTONS.len())].to_owned();
        let row = format!("Row {}", rng.usize(..ROWS));
        let action = match rng.u8(..12) {
            0 => Action::Tick(rng.bool()),
            1 | 2 => Action::Fill(["Ada", "Ada King of Ockham", "", "a b c d e f g h"][rng.usize(..4)].into()),
            3 => Action::Click("Next".into()),
            4 => Action::ClickRef(button),
            _ if !traits.takes_input => Action::Click(button),
            5 | 6 => Action::Click(row),
            7 if traits.kind != Kind::Recycling => Action::ClickRef(row),
            8 if traits.kind == Kind::Page => Action::Menu,
            9 if traits.kind != Kind::Page => Action::Drag(rng.i32(0..6)),
            _ => Action::Click(button),
        };
        let event = |rng: &mut Rng| {
            let length = if rng.u8(..5) == 0 { 60_000 } else { time_up_to(rng, 4000) };
            let event = match rng.u8(..16) {
                0..=2 => Event::Remake,
                3..=5 => Event::Shuffle,
                6 | 7 => Event::Scroll(rng.i32(-400..400)),
                8 | 9 if traits.kind == Kind::Page => Event::Overlay(length),
                8..=10 => Event::Cover(length),
                11 | 12 => Event::Stall(length),
                13 | 14 => Event::Work(length),
                _ => Event::Crash,
            };
            (time_up_to(rng, 300 * traits.answer.max(traits.input).min(10)) - 1, event)
        };
        let mut events: Vec<_> = (0..rng.usize(..3)).map(|_| event(rng)).collect();
        if action == Action::Click("Next".into()) && rng.bool() {
            events.push((time_up_to(rng, 4000), Event::Appear));
        }
        Self { action, timeout: (rng.u8(..4) == 0).then(|| time_up_to(rng, 10_000)), events }
    }
}
