//! The key grammar: `ctrl+s`, `Tab Tab Enter`, in the xdotool, browser and everyday spellings.

use xkeysym::Keysym;

use crate::{
    Error, Result,
    text::{did_you_mean, quote_short},
};

/// An X keysym.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Key(pub u32);

impl Key {
    pub const ENTER: Self = Self::of(Keysym::Return);
    pub const KEYPAD_ENTER: Self = Self::of(Keysym::KP_Enter);
    pub const SPACE: Self = Self::of(Keysym::space);
    pub const TAB: Self = Self::of(Keysym::Tab);
    pub const ESCAPE: Self = Self::of(Keysym::Escape);
    pub const UP: Self = Self::of(Keysym::Up);
    pub const DOWN: Self = Self::of(Keysym::Down);
    pub const LEFT: Self = Self::of(Keysym::Left);
    pub const RIGHT: Self = Self::of(Keysym::Right);
    pub const HOME: Self = Self::of(Keysym::Home);
    pub const END: Self = Self::of(Keysym::End);
    pub const BACKSPACE: Self = Self::of(Keysym::BackSpace);
    pub const DELETE: Self = Self::of(Keysym::Delete);
    pub const INSERT: Self = Self::of(Keysym::Insert);
    pub const SHIFT: Self = Self::of(Keysym::Shift_L);
    pub const CTRL: Self = Self::of(Keysym::Control_L);
    pub const ALT: Self = Self::of(Keysym::Alt_L);
    pub const SUPER: Self = Self::of(Keysym::Super_L);

    const fn of(keysym: Keysym) -> Self {
        Self(keysym.raw())
    }

    pub fn from_char(c: char) -> Self {
        match c {
            '\n' | '\r' => Self::ENTER,
            '\t' => Self::TAB,
            '\u{20}'..='\u{7e}' | '\u{a0}'..='\u{ff}' => Self(c.into()),
            // The legacy keysyms of other scripts do not all map back to the same character.
            c => Self(0x0100_0000 | u32::from(c)),
        }
    }

    pub fn is_modifier(self) -> bool {
        Keysym::new(self.0).is_modifier_key()
    }

    /// Whether it presses the focused button.
    pub fn activates(self) -> bool {
        self.is_enter() || [Self::SPACE, Self::of(Keysym::KP_Space)].contains(&self)
    }

    /// Whether it may move a list up or down.
    pub fn scrolls(self) -> bool {
        [Self::UP, Self::DOWN, Self::HOME, Self::END, Self::of(Keysym::Page_Up), Self::of(Keysym::Page_Down)]
            .contains(&self)
    }

    pub fn is_enter(self) -> bool {
        [Self::ENTER, Self::KEYPAD_ENTER, Self::of(Keysym::ISO_Enter)].contains(&self)
    }

    pub fn is_delete(self) -> bool {
        [Self::DELETE, Self::of(Keysym::KP_Delete)].contains(&self)
    }

    /// An arrow, Home, End, Page Up or Page Down, on the keypad or not.
    pub fn moves_selection(self) -> bool {
        let keypad = Keysym::KP_Home.raw()..=Keysym::KP_End.raw();
        (Self::HOME.0..=Self::END.0).contains(&self.0) || keypad.contains(&self.0)
    }

    /// A name that [`parse_key`] reads back.
    pub fn name(self) -> Option<String> {
        let everyday = EVERYDAY_NAMES.iter().find(|(_, keysym)| Self::of(*keysym) == self && self.is_modifier());
        let plain = everyday.map(|(names, _)| names[0].into());
        let plain = plain.or_else(|| self.to_char().filter(|c| !c.is_whitespace()).map(String::from));
        plain.or_else(|| Some(Keysym::new(self.0).name()?.replacen("XK_", "", 1).replace("Return", "Enter")))
    }

    pub fn to_char(self) -> Option<char> {
        Keysym::new(self.0).key_char().filter(|c| !c.is_control())
    }
}

/// A key pressed while some modifiers are down.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Vec<Key>,
    pub key: Key,
}

impl From<Key> for Chord {
    fn from(key: Key) -> Self {
        Self { modifiers: Vec::new(), key }
    }
}

impl Chord {
    /// Whether a modifier is among its own, on either side of the keyboard.
    pub fn holds(&self, left: Key) -> bool {
        self.modifiers.iter().any(|key| key.0 == left.0 || key.0 == left.0 + 1)
    }

    /// Whether it types a character, and so may be part of a password.
    pub fn is_text(&self) -> bool {
        self.key.to_char().is_some() && self.modifiers.iter().all(|key| *key == Key::SHIFT)
    }

    /// Whether it stands for a command, as Delete, F2 and ctrl+c do, and neither types nor moves about.
    pub fn is_shortcut(&self) -> bool {
        let is_everyday = self.key.activates() || [Key::TAB, Key::ESCAPE, Key::BACKSPACE].contains(&self.key);
        !(self.is_text() || self.key.moves_selection() || (is_everyday && self.modifiers.is_empty()))
    }
}

const EVERYDAY_NAMES: &[(&[&str], Keysym)] = &[
    (&["ctrl", "control", "ctl", "controlleft", "controlormeta"], Keysym::Control_L),
    (&["shift", "shiftleft"], Keysym::Shift_L),
    (&["alt", "option", "altleft"], Keysym::Alt_L),
    (&["super", "meta", "win", "windows", "cmd", "command", "metaleft"], Keysym::Super_L),
    (&["controlright"], Keysym::Control_R),
    (&["shiftright"], Keysym::Shift_R),
    (&["altright", "altgr"], Keysym::Alt_R),
    (&["enter", "return"], Keysym::Return),
    (&["numpadenter"], Keysym::KP_Enter),
    (&["escape", "esc"], Keysym::Escape),
    (&["tab"], Keysym::Tab),
    (&["space", "spacebar"], Keysym::space),
    (&["backspace"], Keysym::BackSpace),
    (&["delete", "del"], Keysym::Delete),
    (&["insert", "ins"], Keysym::Insert),
    (&["home"], Keysym::Home),
    (&["end"], Keysym::End),
    (&["pageup", "pgup", "prior"], Keysym::Page_Up),
    (&["pagedown", "pgdn", "pgdown", "next"], Keysym::Page_Down),
    (&["up", "arrowup", "uparrow"], Keysym::Up),
    (&["down", "arrowdown", "downarrow"], Keysym::Down),
    (&["left", "arrowleft", "leftarrow"], Keysym::Left),
    (&["right", "arrowright", "rightarrow"], Keysym::Right),
    (&["menu", "contextmenu", "apps"], Keysym::Menu),
    (&["printscreen", "prtsc"], Keysym::Print),
    (&["dash", "hyphen"], Keysym::minus),
    (&["equals"], Keysym::equal),
    (&["dot"], Keysym::period),
    (&["backquote", "backtick"], Keysym::grave),
    (&["quote"], Keysym::apostrophe),
];

fn folded(name: &str) -> String {
    name.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}

fn named_key(name: &str) -> Option<Key> {
    let wanted = folded(name);
    if let Some((_, keysym)) = EVERYDAY_NAMES.iter().find(|(names, _)| names.contains(&wanted.as_str())) {
        return Some(Key::of(*keysym));
    }
    // The browser's physical key codes: KeyA, Digit1.
    if let Some(&[c]) = wanted.strip_prefix("key").or(wanted.strip_prefix("digit")).map(str::as_bytes) {
        return c.is_ascii_alphanumeric().then(|| Key::from_char(c.into()));
    }
    let known = || {
        (0x20..=0xff)
            .chain(0xfe00..=0xffff)
            .chain(0x1008_ff00..=0x1008_ffff)
            .filter_map(|raw| Keysym::new(raw).name().map(|name| (Key(raw), name.replacen("XK_", "", 1))))
    };
    known()
        .find(|(_, known)| known == name)
        .or_else(|| known().find(|(_, known)| folded(known) == wanted))
        .map(|(key, _)| key)
}

pub fn parse_key(name: &str) -> Result<Key> {
    let mut chars = name.chars();
    if let (Some(c), None) = (chars.next(), chars.next())
        && (!c.is_control() || matches!(c, '\n' | '\t'))
    {
        return Ok(Key::from_char(c));
    }
    named_key(name).ok_or_else(|| {
        let hint = did_you_mean(name, EVERYDAY_NAMES.iter().map(|(names, _)| names[0]));
        Error::invalid(
            format!("{} is not a key", quote_short(name, 40)),
            format!("{hint}Keys look like Enter, F5, ctrl+s or \"Tab Tab Enter\". To enter text, use agent_type."),
        )
    })
}

pub fn parse_modifier(name: &str) -> Result<Key> {
    parse_key(name).ok().filter(|key| key.is_modifier()).ok_or_else(|| {
        Error::invalid(
            format!("{} is not a modifier", quote_short(name, 40)),
            format!("{}Use ctrl, shift, alt or super.", did_you_mean(name, ["ctrl", "shift", "alt", "super"])),
        )
    })
}

/// Reads `["ctrl", "shift"]` and `["ctrl+shift"]` alike.
pub fn parse_modifiers(names: &[String]) -> Result<Vec<Key>> {
    names
        .iter()
        .flat_map(|name| name.split(['+', ',', ' ']))
        .filter(|name| !name.is_empty())
        .map(parse_modifier)
        .collect()
}

fn parse_chord(word: &str) -> Result<Chord> {
    let (modifiers, key) = match word.strip_suffix("++") {
        Some(modifiers) => (modifiers, "+"),
        None if word == "+" => ("", "+"),
        None => word.rsplit_once('+').unwrap_or(("", word)),
    };
    if key.is_empty() {
        return Err(Error::invalid(
            format!("{} ends without a key", quote_short(word, 40)),
            "Write a chord with no spaces, as in ctrl+s; the plus key is ctrl++.",
        ));
    }
    let modifiers: Vec<Key> =
        modifiers.split('+').filter(|name| !name.is_empty()).map(parse_modifier).collect::<Result<_>>()?;
    // Ctrl+S means ctrl+s: a shortcut's letter has no case unless shift is named.
    let key = if !modifiers.is_empty() && key.chars().count() == 1 { key.to_lowercase() } else { key.to_owned() };
    Ok(Chord { modifiers, key: parse_key(&key)? })
}

pub fn parse_keys(keys: &str) -> Result<Vec<Chord>> {
    if keys == " " {
        return Ok(vec![Chord { modifiers: Vec::new(), key: Key::SPACE }]);
    }
    let chords: Vec<Chord> = keys.split_whitespace().map(parse_chord).collect::<Result<_>>()?;
    if chords.is_empty() {
        return Err(Error::invalid("no key was named", "Name one, such as Enter or ctrl+s."));
    }
    Ok(chords)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn spellings_agree() {
        for same in [
            &["Return", "enter", "ENTER"][..],
            &["ArrowDown", "down", "Down"],
            &["Page_Down", "PageDown", "pgdn", "Next"],
            &["ctrl++", "Control+plus", "CTRL++"],
            &["ctrl+s", "Ctrl+S", "Control_L+KeyS"],
            &["F5", "f5"],
            &["KP_Enter", "NumpadEnter"],
        ] {
            for spelling in same {
                assert_eq!(parse_keys(spelling), Ok(parse_keys(same[0]).unwrap()), "{spelling}");
            }
        }
        assert_eq!(parse_keys("ctrl++").unwrap(), [Chord { modifiers: vec![Key::CTRL], key: Key(0x2b) }]);
        assert_eq!(parse_keys("Tab Tab Enter").unwrap().len(), 3);
    }

    #[test]
    fn a_misspelt_key_gets_the_right_one() {
        assert!(parse_keys("Entr").unwrap_err().suggestion.contains("\"enter\""));
        assert!(parse_keys("crtl+s").unwrap_err().suggestion.contains("\"ctrl\""));
        assert!(parse_keys("ctrl+").is_err() && parse_keys("").is_err() && parse_keys("a+b").is_err());
    }

    proptest! {
        #[test]
        fn any_text_is_read_or_refused(keys in "\\PC{0,12}") {
            prop_assert!(parse_keys(&keys).map_or_else(|error| !error.suggestion.is_empty(), |chords| !chords.is_empty()));
        }
    }
}
