//! Carries input out, on the compositor's thread. No request of an app comes between an input's check and its effect.

use aquarium_compositor::Desktop;
use aquarium_engine::ports::{Destination, Expected, Held, Input, Keys, Sent, Stroke};
use aquarium_protocols::{
    Point,
    keys::Key,
    tools::screen::{Window, WindowAction},
    window::{WindowInfo, WindowState},
};

pub(super) fn apply(input: Input, desktop: &mut Desktop) -> Sent {
    match input {
        Input::Pointer(destination, how) if holds(destination, desktop) => stroke(how, destination.point, desktop),
        Input::Keyboard(id, keys) if desktop.focused_window().is_some_and(|it| it.id == id) => {
            return press(keys, desktop);
        }
        Input::Pointer(..) | Input::Keyboard(..) => return Sent::Nothing,
        Input::Release(Held::Key(key)) => _ = desktop.press_key(key, false),
        Input::Release(Held::Button(button)) => desktop.press_button(button, false),
        Input::Abandon(button, modifiers) => {
            desktop.abandon_button(button);
            modifiers.into_iter().for_each(|key| _ = desktop.press_key(key, false));
        }
        Input::ReleaseAll => desktop.release_all(),
        Input::Raise(id) => desktop.focus(id),
        Input::Arrange(how) => arrange(desktop, &how.0, &how.1),
        Input::MoveWindow(id, corner) => desktop.move_window(id, corner),
        Input::Close(ids) => ids.into_iter().for_each(|id| desktop.close_window(id)),
        Input::SetClipboard(selection, types, text) => {
            desktop.set_selection(selection, types, text.into_bytes().into())
        }
    }
    Sent::Done(0)
}

fn holds(destination: Destination, desktop: &Desktop) -> bool {
    let Some(Expected { hit, window }) = destination.expected else { return true };
    desktop.hit(destination.point) == hit
        && window.is_none_or(|(id, bounds)| desktop.window(id).is_some_and(|now| now.bounds == bounds))
}

/// Modifiers that were already held stay down.
fn with_modifiers(desktop: &mut Desktop, modifiers: Vec<Key>, act: impl FnOnce(&mut Desktop)) {
    let pressed: Vec<Key> = modifiers.into_iter().filter(|key| desktop.press_key(*key, true)).collect();
    act(desktop);
    for key in pressed.into_iter().rev() {
        desktop.press_key(key, false);
    }
}

fn stroke(how: Stroke, point: Point, desktop: &mut Desktop) {
    let stays = matches!(how, Stroke::Click { is_repeat: true, .. } | Stroke::Up { .. } | Stroke::Wheel { .. });
    if !stays || desktop.pointer_position() != point {
        desktop.move_pointer(point);
    }
    match how {
        Stroke::Hover => {}
        Stroke::Click { button, modifiers, is_repeat } => with_modifiers(desktop, modifiers, |desktop| {
            if is_repeat {
                desktop.click_again(button);
            } else {
                desktop.press_button(button, true);
                desktop.press_button(button, false);
            }
        }),
        Stroke::Down { button, modifiers } => {
            for key in modifiers {
                desktop.press_key(key, true);
            }
            desktop.press_button(button, true);
        }
        Stroke::Up { button, modifiers } => {
            desktop.press_button(button, false);
            for key in modifiers {
                desktop.press_key(key, false);
            }
        }
        Stroke::Wheel { notch, count, modifiers } => with_modifiers(desktop, modifiers, |desktop| {
            for _ in 0..count {
                desktop.turn_wheel(notch.x, notch.y);
            }
        }),
    }
}

fn press(keys: Keys, desktop: &mut Desktop) -> Sent {
    match keys {
        Keys::Chord(chord) => desktop.press_chord(&chord),
        Keys::Down(key) => _ = desktop.press_key(key, true),
        Keys::Text { text, by_word: true } => return Sent::Done(desktop.type_portion_until(&text, |c| c == ' ')),
        Keys::Text { text, by_word: false } => return Sent::Done(desktop.type_portion(&text)),
        Keys::Insert(text) => return desktop.insert_portion(&text).map_or(Sent::Nothing, Sent::Done),
    }
    Sent::Done(0)
}

fn arrange(desktop: &mut Desktop, window: &WindowInfo, how: &Window) {
    let (id, bounds) = (window.id, window.bounds);
    let state = match how.action {
        WindowAction::Focus => return desktop.focus(id),
        WindowAction::Close => return desktop.close_window(id),
        WindowAction::Minimize => return desktop.set_window_state(id, WindowState::Minimized),
        WindowAction::Restore if window.state == WindowState::Minimized => return desktop.focus(id),
        WindowAction::Move | WindowAction::Resize => {
            if how.width.or(how.height).is_some() {
                desktop.resize_window(id, how.width.unwrap_or(bounds.width), how.height.unwrap_or(bounds.height));
            }
            return;
        }
        WindowAction::Maximize => WindowState::Maximized,
        WindowAction::Fullscreen => WindowState::Fullscreen,
        WindowAction::Restore => WindowState::Normal,
    };
    desktop.set_window_state(id, state);
    desktop.focus(id);
}
