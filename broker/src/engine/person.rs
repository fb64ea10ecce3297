//! What the person does to the desktop from a viewer, and the end of a session. Neither passes the gate.

use std::time::Duration;

use aquarium_compositor::{Desktop, Selection};
use aquarium_protocols::{
    feed::PersonInput,
    keys::{Chord, Key},
    limits::MAX_KEY_PRESSES,
    window::WindowInfo,
};
use tokio::time::timeout;

use super::{Driver, Engine, clipboard};

const RECEIPT_TIMEOUT: Duration = Duration::from_secs(1);

impl Engine {
    /// Returns once the compositor has it, so that no viewer can send faster than that takes it in.
    pub async fn relay(&self, input: PersonInput, has_control: impl Fn() -> bool) {
        let screen = &self.screen;
        let _ = match input {
            PersonInput::Move(point) => screen.drive(move |it| it.move_pointer(point)).await,
            PersonInput::Button { button, down } => screen.drive(move |it| it.press_button(button, down)).await,
            PersonInput::Wheel { x, y } => screen.drive(move |it| it.turn_wheel(x, y)).await,
            PersonInput::Key { key, down } => screen.drive(move |it| _ = it.press_key(key, down)).await,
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
        // An app may queue keys and take the input method's text at once, so that text could overtake them.
        if !rest.is_ascii() {
            let _ = timeout(RECEIPT_TIMEOUT, self.let_earlier_keys_land()).await;
        }
        while has_control() {
            rest = self.screen.drive(move |it| rest[it.type_portion(&rest)..].to_owned()).await.unwrap_or_default();
            if rest.is_empty() {
                return;
            }
            let _ = timeout(RECEIPT_TIMEOUT, self.let_earlier_keys_land()).await;
        }
    }

    async fn let_earlier_keys_land(&self) -> Option<()> {
        for _ in 0..2 {
            self.screen.drive(|desktop| desktop.ping(desktop.focused_window()?.id)).await.ok()??.await.ok()?;
        }
        Some(())
    }

    pub fn paste_in(&self, text: String) {
        self.screen.post(move |desktop| clipboard::offer(desktop, Selection::Clipboard, None, Some(text)));
    }

    pub fn ask_to_close(&self, windows: &[WindowInfo]) {
        for id in windows.iter().map(|window| window.id) {
            self.screen.post(move |desktop| desktop.close_window(id));
        }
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
