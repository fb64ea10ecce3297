//! Typing any text, in portions that no app chokes on.

use aquarium_protocols::keys::Key;

use crate::Desktop;

/// With Shift, a portion is about 4 KB of events: what an app reads from its socket in one go.
const KEYS_PER_PORTION: usize = 32;
/// A field lays its text out again after every key, so a longer line is given to it whole. Short
/// ones stay keys, for the sake of fields that watch each key.
const MOST_TYPED_KEY_BY_KEY: usize = 100;
/// A Wayland message holds 4096 bytes.
const BYTES_PER_COMMIT: usize = 3000;
/// How far ahead to look for characters that can share a keymap.
const LOOKAHEAD_CHARS: usize = 2000;

impl Desktop {
    /// Types the start of `text`, and returns how many bytes that was. The caller waits for a
    /// receipt before it sends the rest.
    ///
    /// A portion goes one way only, as keys or through the input method, because an app may handle
    /// the two out of order. It ends at Enter or Tab, which can move the focus.
    ///
    /// A new keymap is a portion of its own, of no bytes. Chromium on X11 learns of it over another connection than
    /// the one that brings the keys.
    pub fn type_portion(&mut self, text: &str) -> usize {
        self.type_portion_until(text, |_| false)
    }

    /// Like [`Self::type_portion`], but a key for which `is_boundary` holds starts a portion of its own.
    pub fn type_portion_until(&mut self, text: &str, is_boundary: fn(char) -> bool) -> usize {
        let Some(first) = text.chars().next() else { return 0 };
        let is_prose = text.chars().take_while(|c| !c.is_control()).nth(MOST_TYPED_KEY_BY_KEY).is_some();
        if (is_prose || !self.is_on_keyboard(first)) && self.text_inputs.is_active() {
            return self.commit_portion(text, is_prose);
        }
        let upcoming = || text.chars().take(LOOKAHEAD_CHARS).map(Key::from_char);
        let keymap = &self.keyboard.keymap;
        let is_plain =
            self.text_inputs.is_active() || upcoming().take(KEYS_PER_PORTION).all(|key| keymap.is_in_us(key));
        let needs_other_keymap =
            if is_plain { keymap.is_lent() } else { keymap.stroke(Key::from_char(first)).is_none() };
        // White space has the same key in every keymap.
        if needs_other_keymap && !" \t\r\n".contains(first) {
            self.lend_keys(upcoming().filter(|_| !is_plain));
            return 0;
        }
        let boundary = text.char_indices().skip(1).take(KEYS_PER_PORTION).find(|(_, c)| is_boundary(*c));
        let text = boundary.map_or(text, |(at, _)| &text[..at]);
        self.without_modifiers(|desktop| desktop.tap_portion(text)).max(first.len_utf8())
    }

    /// Gives the start of `text` to the focused field through the input method, so that the app sees no key, not even
    /// for a newline. Returns how many bytes that was, or `None` if the field takes no such text.
    pub fn insert_portion(&mut self, text: &str) -> Option<usize> {
        let end = text.floor_char_boundary(BYTES_PER_COMMIT);
        self.text_inputs.is_active().then(|| {
            self.text_inputs.insert(&text[..end]);
            end
        })
    }

    fn is_on_keyboard(&self, c: char) -> bool {
        self.keyboard.keymap.is_in_us(Key::from_char(c))
    }

    fn commit_portion(&mut self, text: &str, is_prose: bool) -> usize {
        let needs_a_key = |c: char| c.is_control() || (!is_prose && self.is_on_keyboard(c));
        let end = text.char_indices().find(|(at, c)| *at >= BYTES_PER_COMMIT || needs_a_key(*c));
        let end = end.map_or(text.len(), |(at, _)| at);
        self.text_inputs.insert(&text[..end]);
        end
    }

    fn tap_portion(&mut self, text: &str) -> usize {
        let mut typed = 0;
        for c in text.chars().take(KEYS_PER_PORTION) {
            let Some(stroke) = self.keyboard.keymap.stroke(Key::from_char(c)) else { break };
            self.tap(stroke);
            typed += c.len_utf8();
            if c.is_control() {
                break;
            }
        }
        typed
    }

    /// Whether the focused field has said that it takes a password.
    pub fn is_typing_secret(&self) -> bool {
        self.text_inputs.is_secret()
    }

    /// Whether a field that takes text from an input method has the focus.
    pub fn is_taking_text(&self) -> bool {
        self.text_inputs.is_active()
    }
}
