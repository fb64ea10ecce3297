//! The keyboard: who has it, and keys going down and up.

use aquarium_protocols::{
    Error, Result,
    keys::{Chord, Key},
};
use smithay::{
    backend::input::KeyState,
    input::{
        Seat,
        keyboard::{FilterResult, KeyboardHandle, KeyboardTarget, Keycode, XkbConfig},
    },
    reexports::wayland_server::Resource,
    utils::SERIAL_COUNTER,
    wayland::selection::{data_device::set_data_device_focus, primary_selection::set_primary_focus},
    xwayland::X11Surface,
};

use super::{
    keymap::{Keymap, Stroke},
    timestamp,
};
use crate::Desktop;

const NUM_LOCK: Key = Key(smithay::input::keyboard::keysyms::KEY_Num_Lock);

pub(crate) struct Keyboard {
    handle: KeyboardHandle<Desktop>,
    pub(super) keymap: Keymap,
    /// Keys that are down, oldest first, with whether Shift was pressed for their sake.
    held: Vec<(Key, Stroke)>,
    x11_focus: Option<X11Surface>,
}

impl Keyboard {
    pub fn new(seat: &mut Seat<Desktop>) -> Result<Self> {
        // Every field is given, or XKB_DEFAULT_* would bring in the host's layout.
        let us = XkbConfig { rules: "evdev", model: "pc105", layout: "us", variant: "", options: Some(String::new()) };
        // No repeat: a slow app must not see a key twice.
        let handle = seat.add_keyboard(us, 600, 0).map_err(|_| Error::missing("the XKB keyboard data", "xkb-data"))?;
        Ok(Self { handle, keymap: Keymap::default(), held: Vec::new(), x11_focus: None })
    }
}

impl Desktop {
    pub(crate) fn learn_layout(&mut self) {
        self.keyboard.keymap = self.keyboard.handle.clone().with_xkb_state(self, |context| {
            let Ok(xkb) = context.xkb().lock() else { return Keymap::default() };
            // SAFETY: the reference must not outlive `xkb`, and `learn` keeps only copies of what it reads.
            Keymap::learn(unsafe { xkb.keymap() })
        });
    }

    pub(crate) fn update_keyboard_focus(&mut self) {
        let window = self.stack.focused.and_then(|id| self.stack.get(id));
        let x11 = window.and_then(|window| window.x11().cloned());
        // An open menu leaves the focus on its window, as in sway. GTK 3 would tell the app that its text has lost it.
        let surface = window.and_then(|window| window.surface.clone());
        let handle = self.keyboard.handle.clone();
        if handle.current_focus() != surface {
            let client = surface.as_ref().and_then(Resource::client);
            set_data_device_focus(&self.display, &self.seat, client.clone());
            set_primary_focus(&self.display, &self.seat, client);
            handle.set_focus(self, surface.clone(), SERIAL_COUNTER.next_serial());
            self.text_inputs.set_focus(surface);
        }
        if self.keyboard.x11_focus != x11 {
            let (seat, serial) = (self.seat.clone(), SERIAL_COUNTER.next_serial());
            // This is how smithay sets the focus within the X server.
            match (std::mem::replace(&mut self.keyboard.x11_focus, x11.clone()), x11) {
                (_, Some(focused)) => KeyboardTarget::enter(&focused, &seat, self, Vec::new(), serial),
                (Some(left), None) => KeyboardTarget::leave(&left, &seat, self, serial),
                (None, None) => {}
            }
        }
    }

    pub(super) fn lend_keys(&mut self, upcoming: impl Iterator<Item = Key>) {
        let source = self.keyboard.keymap.lend(upcoming);
        if let Err(error) = self.keyboard.handle.clone().set_keymap_from_string(self, source) {
            tracing::warn!("could not change the keymap: {error}");
        }
    }

    /// Whether pressing `key` changes the keymap. An X11 app must have read all earlier keys by then.
    pub fn needs_other_keymap(&self, key: Key) -> bool {
        let keymap = &self.keyboard.keymap;
        if keymap.is_in_us(key) { keymap.is_lent() } else { keymap.stroke(key).is_none() }
    }

    fn stroke_for(&mut self, key: Key) -> Option<Stroke> {
        if self.needs_other_keymap(key) {
            let is_foreign = !self.keyboard.keymap.is_in_us(key);
            self.lend_keys(is_foreign.then_some(key).into_iter());
        }
        self.keyboard.keymap.stroke(key)
    }

    fn send_key(&mut self, code: Keycode, down: bool) {
        let state = if down { KeyState::Pressed } else { KeyState::Released };
        let (handle, serial) = (self.keyboard.handle.clone(), SERIAL_COUNTER.next_serial());
        handle.input::<(), _>(self, code, state, serial, timestamp(), |_, _, _| FilterResult::Forward);
    }

    fn send_shift(&mut self, down: bool) {
        if let Some(shift) = self.keyboard.keymap.stroke(Key::SHIFT) {
            self.send_key(shift.code, down);
        }
    }

    fn send_stroke(&mut self, stroke: Stroke, down: bool) {
        let is_num_lock_wrong = stroke.num_lock.is_some_and(|on| on != self.keyboard.handle.modifier_state().num_lock);
        if let Some(num_lock) = self.keyboard.keymap.stroke(NUM_LOCK)
            && down
            && is_num_lock_wrong
        {
            self.tap(num_lock);
        }
        if stroke.shifted && down {
            self.send_shift(true);
        }
        self.send_key(stroke.code, down);
        if stroke.shifted && !down {
            self.send_shift(false);
        }
    }

    pub(super) fn tap(&mut self, stroke: Stroke) {
        self.send_stroke(stroke, true);
        self.send_stroke(stroke, false);
    }

    /// Says whether that changed anything.
    pub fn press_key(&mut self, key: Key, down: bool) -> bool {
        match self.keyboard.held.iter().position(|(held, _)| *held == key) {
            None if down => {
                let Some(mut stroke) = self.stroke_for(key) else { return false };
                stroke.shifted &= !self.keyboard.handle.modifier_state().shift;
                self.keyboard.held.push((key, stroke));
                self.send_stroke(stroke, true);
            }
            Some(index) if !down => {
                let (_, stroke) = self.keyboard.held.remove(index);
                self.send_stroke(stroke, false);
            }
            _ => return false,
        }
        true
    }

    /// Presses and releases a chord. Modifiers that were already held stay down.
    pub fn press_chord(&mut self, chord: &Chord) {
        let keys = chord.modifiers.iter().chain([&chord.key]);
        let pressed: Vec<Key> = keys.copied().filter(|key| self.press_key(*key, true)).collect();
        for key in pressed.into_iter().rev() {
            self.press_key(key, false);
        }
    }

    pub(super) fn release_keys(&mut self) -> Vec<Key> {
        let held: Vec<Key> = self.keyboard.held.iter().map(|(key, _)| *key).collect();
        for key in held.iter().rev() {
            self.press_key(*key, false);
        }
        held
    }

    /// Runs `typing` with no modifier in force, so that text comes out as written.
    pub(super) fn without_modifiers<R>(&mut self, typing: impl FnOnce(&mut Self) -> R) -> R {
        let held = self.release_keys();
        let caps_lock = Key(smithay::input::keyboard::keysyms::KEY_Caps_Lock);
        let caps_lock =
            if self.keyboard.handle.modifier_state().caps_lock { self.keyboard.keymap.stroke(caps_lock) } else { None };
        if let Some(stroke) = caps_lock {
            self.tap(stroke);
        }
        let result = typing(self);
        if let Some(stroke) = caps_lock {
            self.tap(stroke);
        }
        for key in held.into_iter().filter(|key| key.is_modifier()) {
            if let Some(stroke) = self.keyboard.keymap.stroke(key) {
                self.keyboard.held.push((key, stroke));
                self.send_stroke(stroke, true);
            }
        }
        result
    }
}
