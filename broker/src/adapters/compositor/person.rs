//! What the person does to the desktop from a viewer. It passes no gate.

use std::time::Duration;

use aquarium_compositor::Desktop;
use aquarium_engine::ports::Seat;
use aquarium_protocols::{
    feed::PersonInput,
    keys::{Chord, Key},
    limits::MAX_KEY_PRESSES,
    seat::{PLAIN_TEXT, Selection},
};
use tokio::time::timeout;

use super::Screen;

const RECEIPT_TIMEOUT: Duration = Duration::from_secs(1);

fn offer(desktop: &mut Desktop, selection: Selection, text: &str) {
    desktop.set_selection(selection, PLAIN_TEXT.map(String::from).into(), text.as_bytes().into());
}

impl Screen {
    /// Returns once the compositor has the input, so that no viewer can send faster than it takes input in.
    pub async fn relay(&self, input: PersonInput, has_control: impl Fn() -> bool) {
        let _ = match input {
            PersonInput::Move(point) => self.drive(move |it| it.move_pointer(point)).await,
            PersonInput::Button { button, down } => self.drive(move |it| it.press_button(button, down)).await,
            PersonInput::Wheel { x, y } => self.drive(move |it| it.turn_wheel(x, y)).await,
            PersonInput::Key { key, down } => {
                self.make_way_for(Some(key).filter(|_| down), false).await;
                self.drive(move |it| _ = it.press_key(key, down)).await
            }
            PersonInput::ReleaseAll => self.drive(|it| it.release_all()).await,
            PersonInput::Paste(text) => return self.paste(text).await,
            PersonInput::Text(text) => {
                return self.relay_text(text.chars().take(MAX_KEY_PRESSES).collect(), has_control).await;
            }
        };
    }

    /// Shift+Insert pastes in terminals too, though there from the primary selection.
    async fn paste(&self, text: String) {
        let prepare = move |desktop: &mut Desktop| {
            desktop.release_all();
            offer(desktop, Selection::Clipboard, &text);
            offer(desktop, Selection::Primary, &text);
        };
        let _ = self.drive(prepare).await;
        self.let_earlier_keys_land().await;
        let _ = self.drive(|it| it.press_chord(&Chord { modifiers: vec![Key::SHIFT], key: Key::INSERT })).await;
    }

    async fn relay_text(&self, mut rest: String, has_control: impl Fn() -> bool) {
        self.make_way_for(rest.chars().next().map(Key::from_char), !rest.is_ascii()).await;
        while has_control() {
            rest = self.drive(move |it| rest[it.type_portion(&rest)..].to_owned()).await.unwrap_or_default();
            if rest.is_empty() {
                return;
            }
            self.let_earlier_keys_land().await;
        }
    }

    /// An X11 app reads a key by the keymap of the moment at which it gets to that key. And any app may take the input
    /// method's text at once, ahead of keys that it has queued.
    async fn make_way_for(&self, key: Option<Key>, may_be_text: bool) {
        let changes_keymap = self.look(move |desktop| key.is_some_and(|key| desktop.needs_other_keymap(key)));
        if may_be_text || changes_keymap.await == Ok(true) {
            self.let_earlier_keys_land().await;
        }
    }

    /// The person's input goes on after a second, whether or not the app has answered.
    async fn let_earlier_keys_land(&self) {
        let landing = async {
            let window = self.look(Desktop::focused_window).await.ok()??;
            self.ping(&window).await.ok()?;
            self.ping(&window).await.ok()
        };
        let _ = timeout(RECEIPT_TIMEOUT, landing).await;
    }

    pub fn paste_in(&self, text: String) {
        self.compositor.send(move |desktop| offer(desktop, Selection::Clipboard, &text));
    }
}
