//! What the person can press, and where it is. Sizes are in logical pixels.

use aquarium_protocols::{
    Level, Point, Rect,
    feed::{Choice, Mode, Question, QuestionKind, Status},
    text::quote_short,
};

use crate::panels::{Confirmation, Panels, Picker};

pub const BAR_HEIGHT: i32 = 40;
const PROMPT_HEIGHT: i32 = 104;
const BUTTON_HEIGHT: i32 = 28;
const WIDEST_BUTTON: i32 = 190;
const GAP: i32 = 6;
pub const MARGIN: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    SetMode(Mode),
    HandBack,
    /// Stopping and L4 are only asked for; [`Self::Confirm`] answers that.
    AskToStop,
    AskForCeiling(Level),
    Confirm(bool),
    Answer(u64, Choice),
    PasteIn,
    CopyOut,
    ToggleApps,
    /// By its place in the picker.
    OpenApp(usize),
    ToggleAsserting,
    FinishRecording,
}

impl Command {
    /// Whether its button may have appeared under the pointer.
    pub fn is_an_answer(self) -> bool {
        matches!(self, Self::Confirm(_) | Self::Answer(..))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    Chosen,
    Danger,
    Disabled,
}

pub struct Button {
    pub area: Rect,
    pub label: String,
    pub look: Look,
    pub command: Command,
}

pub struct Prompt {
    pub area: Rect,
    pub text: String,
    pub aside: Option<String>,
}

pub struct Controls {
    pub buttons: Vec<Button>,
    pub prompts: Vec<Prompt>,
    /// What the picker says above its buttons. It covers the stage.
    pub picker_heading: Option<String>,
    /// The part of the bar that the buttons leave for text.
    pub caption: Rect,
    /// Where the session's screen may go.
    pub stage: Rect,
}

pub fn pause_toggle(status: &Status) -> Command {
    Command::SetMode(if status.mode == Mode::Paused { Mode::Working } else { Mode::Paused })
}

pub fn control_toggle(status: &Status) -> Command {
    if status.has_control() { Command::HandBack } else { Command::SetMode(Mode::PersonInControl) }
}

/// Each button's label, width, look and command, from the right. Those that come and go are last, so that none moves.
fn bar_buttons(status: &Status, width: i32) -> Vec<(String, i32, Look, Command)> {
    let look = |is_chosen: bool| if is_chosen { Look::Chosen } else { Look::Plain };
    let (in_control, is_paused) = (status.has_control(), status.mode == Mode::Paused);
    let mut buttons = match &status.recording {
        Some(recording) => vec![
            ("Finish".into(), 60, Look::Danger, Command::FinishRecording),
            ("Assert".into(), 96, look(recording.is_asserting), Command::ToggleAsserting),
        ],
        None => vec![
            ("Stop".into(), 60, Look::Danger, Command::AskToStop),
            (if in_control { "Hand back" } else { "Take over" }.into(), 96, look(in_control), control_toggle(status)),
            (if is_paused { "Resume" } else { "Pause" }.into(), 76, look(is_paused), pause_toggle(status)),
        ],
    };
    let levels = Level::ALL.into_iter().rev().filter(|_| status.recording.is_none());
    buttons.extend(levels.map(|it| (it.to_string(), 30, look(it == status.ceiling), Command::AskForCeiling(it))));
    if in_control && width >= 860 {
        let tools = [("Copy out", Command::CopyOut), ("Paste in", Command::PasteIn), ("Open app", Command::ToggleApps)];
        buttons.extend(tools.map(|(label, command)| (label.into(), 84, Look::Plain, command)));
    }
    buttons
}

impl Controls {
    pub fn lay_out(status: &Status, panels: &Panels, (width, height): (i32, i32)) -> Self {
        let (mut buttons, mut right) = (Vec::new(), width - GAP);
        for (label, width, look, command) in bar_buttons(status, width) {
            buttons.push(Button { area: Rect::new(right - width, GAP, width, BUTTON_HEIGHT), label, look, command });
            right -=
                width + if matches!(command, Command::AskForCeiling(level) if level > Level::L0) { 1 } else { GAP };
        }
        let mut controls = Self {
            buttons,
            prompts: Vec::new(),
            picker_heading: None,
            caption: Rect::new(MARGIN, 0, right - MARGIN, BAR_HEIGHT),
            stage: Rect::new(0, BAR_HEIGHT, width, height - BAR_HEIGHT),
        };
        if let Some(confirmation) = panels.confirming {
            controls.add_confirmation(confirmation);
        }
        if let Some(question) = &status.question {
            controls.add_question(question);
        }
        if let Some(picker) = &panels.picker {
            controls.add_picker(picker);
        }
        for button in &mut controls.buttons {
            if panels.is_cut_off() || (button.command.is_an_answer() && !panels.is_armed()) {
                button.look = Look::Disabled;
            }
        }
        controls
    }

    fn add_confirmation(&mut self, confirmation: Confirmation) {
        let (text, yes) = match confirmation {
            Confirmation::L4 => {
                ("At L4 the agent may delete, send and pay without asking you. Raise the ceiling?", "Raise to L4")
            }
            Confirmation::Stop => {
                ("Its apps will close, and what they have not saved is lost. Stop?", "End the session")
            }
        };
        self.add_prompt(text.into(), None, vec![(yes, Command::Confirm(true)), ("Cancel", Command::Confirm(false))]);
    }

    fn add_question(&mut self, question: &Question) {
        let text = match question.kind {
            QuestionKind::Consent => question.text.clone(),
            QuestionKind::Confirm => format!("The agent asks: {}", question.text),
            QuestionKind::Handoff => format!("The agent hands over to you: {}", question.text),
        };
        let aside = question.intent.as_ref().map(|intent| format!("It says: {}", quote_short(intent, 200)));
        let answers = question.kind.choices().iter().map(|it| (it.label(), Command::Answer(question.id, *it)));
        self.add_prompt(text, aside, answers.collect());
    }

    fn add_prompt(&mut self, text: String, aside: Option<String>, answers: Vec<(&str, Command)>) {
        let area = Rect { height: PROMPT_HEIGHT, ..self.stage };
        self.stage = Rect { y: area.bottom(), height: self.stage.height - area.height, ..area };
        let width = ((area.width - 2 * MARGIN) / 4 - GAP).min(WIDEST_BUTTON);
        for (place, (label, command)) in (0..).zip(answers) {
            let area =
                Rect::new(MARGIN + place * (width + GAP), area.bottom() - BUTTON_HEIGHT - 8, width, BUTTON_HEIGHT);
            self.buttons.push(Button { area, label: label.into(), look: Look::Plain, command });
        }
        self.prompts.push(Prompt { area, text, aside });
    }

    fn add_picker(&mut self, picker: &Picker) {
        let (stage, (across, down)) = (self.stage, (WIDEST_BUTTON + GAP, BUTTON_HEIGHT + GAP));
        let (columns, rows) = (((stage.width - MARGIN) / across).max(1), (stage.height - BAR_HEIGHT) / down);
        for (slot, (place, name)) in (0..columns * rows).zip(picker.matches()) {
            let (x, y) = (MARGIN + slot % columns * across, stage.y + BAR_HEIGHT + slot / columns * down);
            let (area, look) =
                (Rect::new(x, y, WIDEST_BUTTON, BUTTON_HEIGHT), if slot == 0 { Look::Chosen } else { Look::Plain });
            self.buttons.push(Button { area, label: name.into(), look, command: Command::OpenApp(place) });
        }
        self.picker_heading = Some(match picker.matches().count() {
            _ if picker.apps.is_empty() => "No app may be opened here. Escape closes this.".into(),
            _ if picker.filter.is_empty() => "Choose an app, or type a part of its name. Escape closes this.".into(),
            count => format!("Apps with {}: {count}", quote_short(&picker.filter, 60)),
        });
    }

    pub fn command_at(&self, point: Point) -> Option<Command> {
        let mut enabled = self.buttons.iter().filter(|button| button.look != Look::Disabled);
        enabled.find(|button| button.area.contains(point)).map(|button| button.command)
    }
}

/// Where a screen of `size` shows within `stage`: as large as fits, and centred.
pub fn fit((width, height): (u32, u32), stage: Rect) -> Rect {
    let zoom = (f64::from(stage.width) / f64::from(width)).min(f64::from(stage.height) / f64::from(height));
    let side = |length: u32| (f64::from(length) * zoom).round().max(1.0) as i32;
    let (width, height) = (side(width), side(height));
    Rect::new(stage.x + (stage.width - width) / 2, stage.y + (stage.height - height) / 2, width, height)
}
