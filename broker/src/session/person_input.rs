//! The person's keys and pointer, on their way from a viewer to the apps.

use std::time::Duration;

use aquarium_protocols::{
    feed::{Mode, PersonInput},
    limits::MAX_KEY_PRESSES,
};
use tokio::time::timeout;

use super::Session;

const KEYS_PATIENCE: Duration = Duration::from_secs(1);

pub fn is_wanted(session: &Session) -> bool {
    session.policy.mode() == Mode::PersonInControl
}

/// Returns once the compositor has it, so that no viewer can send faster than that takes it in.
pub async fn deliver(session: &Session, input: PersonInput) {
    let _ = match input {
        PersonInput::Move(point) => session.desktop(move |it| it.move_pointer(point)).await,
        PersonInput::Button { button, down } => session.desktop(move |it| it.press_button(button, down)).await,
        PersonInput::Wheel { x, y } => session.desktop(move |it| it.turn_wheel(x, y)).await,
        PersonInput::Key { key, down } => session.desktop(move |it| _ = it.press_key(key, down)).await,
        PersonInput::ReleaseAll => session.desktop(|it| it.release_all()).await,
        PersonInput::Text(text) => return type_text(session, text.chars().take(MAX_KEY_PRESSES).collect()).await,
    };
}

async fn type_text(session: &Session, mut rest: String) {
    // GTK queues keys but takes the input method's text at once, so that text could overtake them.
    if !rest.is_ascii() {
        let _ = timeout(KEYS_PATIENCE, let_earlier_keys_land(session)).await;
    }
    while is_wanted(session) {
        rest = session.desktop(move |it| rest[it.type_portion(&rest)..].to_owned()).await.unwrap_or_default();
        if rest.is_empty() {
            return;
        }
        let _ = timeout(KEYS_PATIENCE, let_earlier_keys_land(session)).await;
    }
}

async fn let_earlier_keys_land(session: &Session) -> Option<()> {
    for _ in 0..2 {
        session.desktop(|desktop| desktop.ping(desktop.focused_window()?.id)).await.ok()??.await.ok()?;
    }
    Some(())
}
