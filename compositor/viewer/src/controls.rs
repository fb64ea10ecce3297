//! What the person can press, and where it is. Sizes are in logical pixels.

use aquarium_protocols::{
    Level, Point, Rect,
    feed::{Choice, Mode, QuestionKind, Status},
    text::quote_short,
};

pub const BAR_HEIGHT: i32 = 40;
const PROMPT_HEIGHT: i32 = 104;
const BUTTON_HEIGHT: i32 = 28;
const GAP: i32 = 6;
pub const MARGIN: i32 = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    SetMode(Mode),
    Stop,
    /// L4 is only asked for; [`Self::GrantL4`] answers that.
    AskForCeiling(Level),
    GrantL4(bool),
    Answer(u64, Choice),
    PasteIn,
    CopyOut,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    Plain,
    Chosen,
    Danger,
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
    /// In the order of their number keys.
    pub answers: Vec<Command>,
}

pub struct Controls {
    pub buttons: Vec<Button>,
    pub prompt: Option<Prompt>,
    /// The part of the bar that the buttons leave for text.
    pub caption: Rect,
    /// Where the session's screen may go.
    pub stage: Rect,
}

pub fn pause_toggle(mode: Mode) -> Command {
    Command::SetMode(if mode == Mode::Paused { Mode::Working } else { Mode::Paused })
}

pub fn control_toggle(mode: Mode) -> Command {
    Command::SetMode(if mode == Mode::PersonInControl { Mode::Working } else { Mode::PersonInControl })
}

impl Controls {
    pub fn lay_out(status: &Status, is_confirming_l4: bool, (width, height): (i32, i32)) -> Self {
        let in_control = status.mode == Mode::PersonInControl;
        let look = |is_chosen: bool| if is_chosen { Look::Chosen } else { Look::Plain };
        let mut from_the_right = vec![
            ("Stop".to_owned(), 60, Look::Danger, Command::Stop),
            (
                if in_control { "Hand back" } else { "Take over" }.into(),
                96,
                look(in_control),
                control_toggle(status.mode),
            ),
            (
                if status.mode == Mode::Paused { "Resume" } else { "Pause" }.into(),
                76,
                look(status.mode == Mode::Paused),
                pause_toggle(status.mode),
            ),
        ];
        let levels = Level::ALL.into_iter().rev();
        from_the_right
            .extend(levels.map(|it| (it.to_string(), 30, look(it == status.ceiling), Command::AskForCeiling(it))));
        if in_control && width >= 860 {
            from_the_right.push(("Copy out".into(), 80, Look::Plain, Command::CopyOut));
            from_the_right.push(("Paste in".into(), 80, Look::Plain, Command::PasteIn));
        }
        let (mut buttons, mut right) = (Vec::new(), width - GAP);
        for (label, width, look, command) in from_the_right {
            buttons.push(Button { area: Rect::new(right - width, GAP, width, BUTTON_HEIGHT), label, look, command });
            right -=
                width + if matches!(command, Command::AskForCeiling(level) if level > Level::L0) { 1 } else { GAP };
        }
        let prompt =
            Self::prompt(status, is_confirming_l4, Rect::new(0, BAR_HEIGHT, width, PROMPT_HEIGHT), &mut buttons);
        let top = prompt.as_ref().map_or(BAR_HEIGHT, |prompt| prompt.area.bottom());
        Self {
            buttons,
            prompt,
            caption: Rect::new(MARGIN, 0, right - MARGIN, BAR_HEIGHT),
            stage: Rect::new(0, top, width, height - top),
        }
    }

    fn prompt(status: &Status, is_confirming_l4: bool, area: Rect, buttons: &mut Vec<Button>) -> Option<Prompt> {
        let (text, aside, answers): (String, _, Vec<(&str, Command)>) = if is_confirming_l4 {
            let text = "At L4 the agent may delete, send and pay without asking you. Raise the ceiling?";
            (text.into(), None, vec![("Raise to L4", Command::GrantL4(true)), ("Cancel", Command::GrantL4(false))])
        } else {
            let question = status.question.as_ref()?;
            let text = match question.kind {
                QuestionKind::Consent => question.text.clone(),
                QuestionKind::Confirm => format!("The agent asks: {}", question.text),
                QuestionKind::Handoff => format!("The agent hands over to you: {}", question.text),
            };
            let aside = question.intent.as_ref().map(|intent| format!("It says: {}", quote_short(intent, 200)));
            (
                text,
                aside,
                question.kind.choices().iter().map(|it| (it.label(), Command::Answer(question.id, *it))).collect(),
            )
        };
        let width = ((area.width - 2 * MARGIN) / 4 - GAP).min(190);
        for (place, (label, command)) in (0..).zip(&answers) {
            let area =
                Rect::new(MARGIN + place * (width + GAP), area.bottom() - BUTTON_HEIGHT - 8, width, BUTTON_HEIGHT);
            buttons.push(Button { area, label: (*label).into(), look: Look::Plain, command: *command });
        }
        Some(Prompt { area, text, aside, answers: answers.into_iter().map(|(_, command)| command).collect() })
    }

    pub fn command_at(&self, point: Point) -> Option<Command> {
        self.buttons.iter().find(|button| button.area.contains(point)).map(|button| button.command)
    }
}

/// Where a screen of `size` shows within `stage`: as large as fits, and centred.
pub fn fit((width, height): (u32, u32), stage: Rect) -> Rect {
    let zoom = (f64::from(stage.width) / f64::from(width)).min(f64::from(stage.height) / f64::from(height));
    let side = |length: u32| (f64::from(length) * zoom).round().max(1.0) as i32;
    let (width, height) = (side(width), side(height));
    Rect::new(stage.x + (stage.width - width) / 2, stage.y + (stage.height - height) / 2, width, height)
}
