//! Which key gives which symbol.
//!
//! The session's layout is always US. Symbols that it lacks are lent its printable keys for a
//! while: Chromium and X11 apps drop or misread the spare key codes that other tools use.

use std::{collections::HashMap, fmt::Write};

use aquarium_protocols::keys::Key;
use smithay::input::keyboard::{Keycode, xkb};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stroke {
    pub code: Keycode,
    pub shifted: bool,
    /// For a key of the keypad that has two symbols: the state of Num Lock that gives this one.
    pub num_lock: Option<bool>,
}

#[derive(Default)]
pub(super) struct Keymap {
    us: HashMap<Key, Stroke>,
    /// The printable keys, each with its name in XKB.
    lendable: Vec<(Keycode, String)>,
    /// What the first of those keys give for now. Empty while the layout is plain US.
    lent: Vec<Key>,
}

impl Keymap {
    pub fn learn(keymap: &xkb::Keymap) -> Self {
        let mut learnt = Self::default();
        // X11 has no key codes above 255.
        let codes = || (9..=255).map(Keycode::new).filter(|code| keymap.key_get_name(*code) != Some("LSGT"));
        for (level, code) in [0, 1].into_iter().flat_map(|level| codes().map(move |code| (level, code))) {
            if let [symbol] = keymap.key_get_syms_by_level(code, 0, level) {
                let has_two = keymap.key_get_syms_by_level(code, 0, 1 - level).iter().any(|other| other != symbol);
                let is_by_num_lock =
                    has_two && keymap.key_get_syms_by_level(code, 0, 1).iter().all(|it| it.is_keypad_key());
                let stroke = Stroke {
                    code,
                    shifted: level == 1 && !is_by_num_lock,
                    num_lock: is_by_num_lock.then_some(level == 1),
                };
                learnt.us.entry(Key(symbol.raw())).or_insert(stroke);
            }
        }
        // Toolkits treat the keys for currency signs and keypad brackets as commands.
        learnt.us.retain(|key, _| !(0x80..0xfe00).contains(&key.0));
        for c in '!'..='~' {
            let shifted_digit = "()".contains(c).then(|| Key::from_char(if c == '(' { '9' } else { '0' }));
            if let Some(digit) = shifted_digit.and_then(|digit| learnt.us.get(&digit).copied()) {
                learnt.us.insert(Key::from_char(c), Stroke { shifted: true, ..digit });
            }
            let plain = learnt.us.get(&Key::from_char(c)).filter(|stroke| !stroke.shifted);
            learnt.lendable.extend(plain.and_then(|it| Some((it.code, keymap.key_get_name(it.code)?.to_owned()))));
        }
        learnt
    }

    pub fn is_in_us(&self, key: Key) -> bool {
        self.us.contains_key(&key)
    }

    pub fn is_lent(&self) -> bool {
        !self.lent.is_empty()
    }

    /// How to produce `key` with the keymap that apps have now.
    pub fn stroke(&self, key: Key) -> Option<Stroke> {
        if let Some(index) = self.lent.iter().position(|lent| *lent == key) {
            return Some(Stroke { code: self.lendable[index].0, shifted: false, num_lock: None });
        }
        let is_taken = |stroke: &Stroke| self.lendable[..self.lent.len()].iter().any(|(code, _)| *code == stroke.code);
        self.us.get(&key).copied().filter(|stroke| !is_taken(stroke))
    }

    /// Lends keys to as many of `upcoming` as there is room for, and returns the keymap's source.
    pub fn lend(&mut self, upcoming: impl Iterator<Item = Key>) -> String {
        self.lent.clear();
        let keeps_its_key = |key: &Key| self.us.get(key).is_some_and(|it| self.lendable.iter().all(|l| l.0 != it.code));
        for key in upcoming.filter(|key| !keeps_its_key(key)) {
            if !self.lent.contains(&key) {
                if self.lent.len() == self.lendable.len() {
                    break;
                }
                self.lent.push(key);
            }
        }
        let mut keys = String::new();
        for (Key(symbol), (_, name)) in self.lent.iter().zip(&self.lendable) {
            let _ = write!(keys, r#"replace key <{name}> {{ type = "TWO_LEVEL", [ {symbol:#x}, {symbol:#x} ] }};"#);
        }
        format!(
            r#"xkb_keymap {{
                xkb_keycodes {{ include "evdev+aliases(qwerty)" }};
                xkb_types {{ include "complete" }};
                xkb_compat {{ include "complete" }};
                xkb_symbols {{ include "pc+us+inet(evdev)" {keys} }};
            }};"#
        )
    }
}
