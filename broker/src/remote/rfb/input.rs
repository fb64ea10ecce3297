//! A client's keys and pointer, as the person's input.

use aquarium_protocols::{Point, feed::PersonInput, keys::Key, tools::input::Button};

use super::Shortcuts;

const CONTROL: [u32; 2] = [0xffe3, 0xffe4];
/// Meta and Alt.
const ALT: std::ops::RangeInclusive<u32> = 0xffe7..=0xffea;
const SUPER: [u32; 2] = [0xffeb, 0xffec];
/// AltGr, Mode_switch, Num Lock and Caps Lock. The client has already applied them to the keys that it sends.
const LAYOUT_KEYS: [u32; 4] = [0xfe03, 0xff7e, 0xff7f, 0xffe5];
const MAX_HELD_KEYS: usize = 32;
const NOTCH: i32 = 120;

pub struct Hands {
    shortcuts: Shortcuts,
    buttons: u8,
    held: Vec<Key>,
    holds_shortcut: bool,
}

/// Of the shortcut's own key.
pub enum Stroke {
    First,
    /// A repeat, or the release.
    Further,
}

impl Hands {
    pub fn new(shortcuts: Shortcuts) -> Self {
        Self { shortcuts, buttons: 0, held: Vec::new(), holds_shortcut: false }
    }

    fn holds(&self, is_it: impl Fn(&u32) -> bool) -> bool {
        self.held.iter().any(|key| is_it(&key.0))
    }

    pub fn shortcut(&mut self, key: Key, down: bool) -> Option<Stroke> {
        if self.shortcuts != Shortcuts::TakeOver || !matches!(key.to_char(), Some('o' | 'O')) {
            return None;
        }
        let is_chord = self.holds(|key| CONTROL.contains(key)) && self.holds(|key| ALT.contains(key));
        let stroke =
            if self.holds_shortcut { Some(Stroke::Further) } else { (down && is_chord).then_some(Stroke::First) };
        self.holds_shortcut = down && stroke.is_some();
        stroke
    }

    /// Text goes as text, so that the person's own layout holds.
    pub fn key(&mut self, key: Key, down: bool) -> Vec<PersonInput> {
        let character = key.to_char();
        // Shift may be let go of before the letter, which then comes up in the other case.
        let key = character.filter(char::is_ascii).map_or(key, |c| Key::from_char(c.to_ascii_lowercase()));
        // The session does not repeat keys, so the client's repeats are pressed afresh.
        let mut inputs: Vec<_> =
            self.held.extract_if(.., |held| *held == key).map(|key| PersonInput::Key { key, down: false }).collect();
        if !down || LAYOUT_KEYS.contains(&key.0) || self.held.len() == MAX_HELD_KEYS {
            return inputs;
        }
        let is_chord = self.holds(|key| CONTROL.contains(key) || ALT.contains(key) || SUPER.contains(key));
        match character {
            Some(character) if !is_chord => inputs.push(PersonInput::Text(character.into())),
            _ => {
                self.held.push(key);
                inputs.push(PersonInput::Key { key, down: true });
            }
        }
        inputs
    }

    pub fn pointer(&mut self, buttons: u8, at: Point) -> Vec<PersonInput> {
        let changed = buttons ^ std::mem::replace(&mut self.buttons, buttons);
        let presses = (0..7).filter(|bit| changed >> bit & 1 == 1).filter_map(|bit| {
            let down = buttons >> bit & 1 == 1;
            match [Button::Left, Button::Middle, Button::Right].get(bit) {
                Some(button) => Some(PersonInput::Button { button: *button, down }),
                None => {
                    let (x, y) = [(0, -NOTCH), (0, NOTCH), (-NOTCH, 0), (NOTCH, 0)][bit - 3];
                    down.then_some(PersonInput::Wheel { x, y })
                }
            }
        });
        [PersonInput::Move(at)].into_iter().chain(presses).collect()
    }
}
