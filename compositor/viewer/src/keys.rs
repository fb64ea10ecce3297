//! The person's keys: the viewer's own shortcuts, and what goes to the session.

use std::collections::HashMap;

use aquarium_protocols::{
    Level,
    feed::{PersonInput, Status},
    keys::{Key, parse_key},
};
use winit::{
    event::KeyEvent,
    keyboard::{self, ModifiersState, PhysicalKey},
    platform::modifier_supplement::KeyEventExtModifierSupplement,
};

use crate::controls::{Command, control_toggle, pause_toggle};

#[derive(Default)]
pub struct Keys {
    pub modifiers: ModifiersState,
    /// What each host key that is down was sent as.
    down: HashMap<PhysicalKey, Key>,
}

/// The key's Latin letter or sign. On a layout without them, shortcuts go by the key's place.
fn latin(event: &KeyEvent) -> Option<char> {
    let own = event.key_without_modifiers().to_text().and_then(|text| text.chars().next());
    let place = if let PhysicalKey::Code(code) = event.physical_key { format!("{code:?}") } else { String::new() };
    let by_place = |prefix: &str| place.strip_prefix(prefix)?.chars().next().map(|c| c.to_ascii_lowercase());
    by_place("Digit").or(own.filter(char::is_ascii_graphic)).or_else(|| by_place("Key"))
}

impl Keys {
    pub fn shortcut(&self, event: &KeyEvent, status: &Status) -> Option<Command> {
        if !(self.modifiers.control_key() && self.modifiers.alt_key() && event.state.is_pressed()) {
            return None;
        }
        let level = |step: isize| Level::ALL.get((status.ceiling as usize).checked_add_signed(step)?).copied();
        match latin(event)? {
            'p' => Some(pause_toggle(status)),
            'o' => Some(control_toggle(status)),
            'q' if status.recording.is_some() => Some(Command::FinishRecording),
            'a' if status.recording.is_some() => Some(Command::ToggleAsserting),
            'q' => Some(Command::AskToStop),
            'y' => Some(Command::Confirm(true)),
            'n' => Some(Command::Confirm(false)),
            'r' => Some(Command::ToggleApps),
            'v' => Some(Command::PasteIn),
            'c' => Some(Command::CopyOut),
            '-' => level(-1).map(Command::AskForCeiling),
            '=' | '+' => level(1).map(Command::AskForCeiling),
            digit => {
                let (question, place) = (status.question.as_ref()?, (digit.to_digit(10)? as usize).checked_sub(1)?);
                Some(Command::Answer(question.id, *question.kind.choices().get(place)?))
            }
        }
    }

    /// Text goes as text, so that the person's own layout and dead keys hold.
    pub fn forward(&mut self, event: &KeyEvent) -> Vec<PersonInput> {
        // The session does not repeat keys, so the host's repeats are pressed afresh.
        let released = self.down.remove(&event.physical_key).map(|key| PersonInput::Key { key, down: false });
        if !event.state.is_pressed() {
            return released.into_iter().collect();
        }
        let is_chord = self.modifiers.intersects(ModifiersState::CONTROL | ModifiersState::ALT | ModifiersState::SUPER);
        if let Some(text) = event.text.as_ref().filter(|text| !is_chord && !text.contains(char::is_control)) {
            return released.into_iter().chain([PersonInput::Text(text.to_string())]).collect();
        }
        let key = match &event.logical_key {
            keyboard::Key::Named(
                keyboard::NamedKey::AltGraph | keyboard::NamedKey::CapsLock | keyboard::NamedKey::NumLock,
            ) => None,
            keyboard::Key::Named(named) => parse_key(&format!("{named:?}")).ok(),
            keyboard::Key::Character(_) if is_chord => latin(event).map(Key::from_char),
            _ => None,
        };
        self.down.extend(key.map(|key| (event.physical_key, key)));
        released.into_iter().chain(key.map(|key| PersonInput::Key { key, down: true })).collect()
    }

    pub fn forget_held(&mut self) {
        self.down.clear();
    }
}
