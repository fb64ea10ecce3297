//! What the person does to the desktop from a viewer, and the end of a session. Neither passes the gate.

use std::time::Duration;

use aquarium_compositor::{Desktop, Selection};
use aquarium_protocols::{
    feed::PersonInput,
    keys::{Chord, Key},
    limits::MAX_KEY_PRESSES,
};
use tokio::time::timeout;

use super::{Driver, Engine, clipboard};
use crate::base::{activity, processes};

const RECEIPT_TIMEOUT: Duration = Duration::from_secs(1);

impl Engine {
    /// Returns once the compositor has it, so that no viewer can send faster than that takes it in.
    pub async fn relay(&self, input: PersonInput, has_control: impl Fn() -> bool) {
        let screen = &self.screen;
        let _ = match input {
            PersonInput::Move(point) => screen.drive(move |it| it.move_pointer(point)).await,
            PersonInput::Button { button, down } => screen.drive(move |it| it.press_button(button, down)).await,
            PersonInput::Wheel { x, y } => screen.drive(move |it| it.turn_wheel(x, y)).await,
            PersonInput::Key { key, down } => {
                self.make_way_for(Some(key).filter(|_| down), false).await;
                screen.drive(move |it| _ = it.press_key(key, down)).await
            }
            PersonInput::ReleaseAll => screen.drive(|it| it.release_all()).await,
            PersonInput::Paste(text) => return self.paste(text).await,
            PersonInput::Text(text) => {
                return self.relay_text(text.chars().take(MAX_KEY_PRESSES).collect(), has_control).await;
            }
        };
    }

    /// Shift+Insert pastes in terminals too, though there from the primary selection.
    async fn paste(&self, text: String) {
        let offer = move |desktop: &mut Desktop| {
            desktop.release_all();
            for selection in [Selection::Clipboard, Selection::Primary] {
                clipboard::offer(desktop, selection, None, Some(text.clone()));
            }
        };
        let _ = self.screen.drive(offer).await;
        let _ = timeout(RECEIPT_TIMEOUT, self.let_earlier_keys_land()).await;
        let _ = self.screen.drive(|it| it.press_chord(&Chord { modifiers: vec![Key::SHIFT], key: Key::INSERT })).await;
    }

    async fn relay_text(&self, mut rest: String, has_control: impl Fn() -> bool) {
        self.make_way_for(rest.chars().next().map(Key::from_char), !rest.is_ascii()).await;
        while has_control() {
            rest = self.screen.drive(move |it| rest[it.type_portion(&rest)..].to_owned()).await.unwrap_or_default();
            if rest.is_empty() {
                return;
            }
            let _ = timeout(RECEIPT_TIMEOUT, self.let_earlier_keys_land()).await;
        }
    }

    /// An X11 app reads a key by the keymap of the moment at which it gets to it. And any app may take the input method's
    /// text at once, ahead of keys that it has queued.
    async fn make_way_for(&self, key: Option<Key>, may_be_text: bool) {
        let changes_keymap = self.screen.look(move |desktop| key.is_some_and(|key| desktop.needs_other_keymap(key)));
        if may_be_text || changes_keymap.await == Ok(true) {
            let _ = timeout(RECEIPT_TIMEOUT, self.let_earlier_keys_land()).await;
        }
    }

    async fn let_earlier_keys_land(&self) -> Option<()> {
        let window = self.screen.look(|desktop| desktop.focused_window()).await.ok()??;
        let id = window.id;
        for _ in 0..2 {
            self.screen.drive(move |desktop| desktop.ping(id)).await.ok()??.await.ok()?;
        }
        if window.x11 {
            match self.screen.drive(move |desktop| desktop.ping_x11(id)).await.ok()? {
                Some(receipt) => receipt.await.ok()?,
                None => activity::until_asleep(window.pid?, &processes::x_servers()).await,
            }
        }
        Some(())
    }

    pub fn paste_in(&self, text: String) {
        self.screen.post(move |desktop| clipboard::offer(desktop, Selection::Clipboard, None, Some(text)));
    }

    pub async fn shut_down(&self) {
        let _ = self.screen.drive(|desktop| desktop.shut_down()).await;
    }
}

impl Driver<'_> {
    /// Returns once the app in front has handled what the person did, and its tree shows that.
    pub async fn catch_up_with_the_person(&self) {
        let _ = timeout(RECEIPT_TIMEOUT, self.engine.let_earlier_keys_land()).await;
        if let Ok(Some(window)) = self.look(|desktop| desktop.focused_window()).await {
            if window.x11 {
                let _ = self.round_trip(&window).await;
            }
            self.catch_up(&window).await;
        }
        self.engine.reader.forget_trees();
    }
}
