//! The keys that press a control from afar: its shortcut, and its letter with Alt, in a menu or in a dialog.

use std::rc::Rc;

use aquarium_protocols::{
    keys::{Chord, Key, parse_keys},
    role::Role,
};

use super::{Input, context::dialog_of};
use crate::{Found, Presence, Tree};

/// The letters of an input that may be taken for mnemonics, in lower case, and the controls that they may press.
pub fn in_reach(tree: &Rc<Tree>, input: Input<'_>) -> (String, Vec<Found>) {
    let (letters, has_alt) = match input {
        Input::Key(chord) if chord.is_text() || chord.holds(Key::ALT) => {
            (chord.key.to_char().map(String::from).unwrap_or_default(), chord.holds(Key::ALT))
        }
        Input::Text(text) => (text.into(), false),
        _ => return Default::default(),
    };
    let focused = tree.focused();
    let takes_letters = |it: Found| it.is_editable() || it.is_in_page() || it.is_row() || it.role == Role::Combobox;
    // In Qt a dock may be a dialog, and its current tab looks focused wherever the keys go.
    let is_beside_docks = |it: &Found| {
        it.role == Role::Tab && it.profile.reading.current_rows_look_focused && tree.root().role != Role::Dialog
    };
    let is_typing = match focused {
        Some(tab) if is_beside_docks(&tab) => tree.focus_candidates().into_iter().any(takes_letters),
        focused => focused.is_some_and(takes_letters),
    };
    let is_in_reach = |node: &Found| match node.role {
        _ if !node.is_pressable() || node.presence == Presence::InClosedMenu => false,
        _ if has_alt => true,
        Role::Button => !is_typing && dialog_of(node).is_some(),
        role => role.is_menu_item() && (node.popup.is_some() || node.is_in_drawn_list()),
    };
    (letters.to_lowercase(), tree.all().filter(is_in_reach).collect())
}

/// Whether a letter presses a control. `binding` is what its app says, such as `<Alt>d`, `Alt+D` or `d;<Alt>e:d;Delete`.
pub fn presses(letter: char, control: &Found, binding: &str) -> bool {
    let mnemonic = binding.split(';').find(|part| !part.is_empty()).and_then(|it| it.rsplit(['>', '+', ':']).next());
    match mnemonic.map(str::to_lowercase).filter(|it| it.chars().count() == 1) {
        Some(stated) => stated.starts_with(letter),
        None if control.is_in_page() || control.ancestors().any(|above| above.role == Role::Toolbar) => false,
        None => {
            let rivals = control.tree.all().filter(|it| it.visible.is_some() && it.popup == control.popup);
            let names: Vec<String> = rivals
                .filter(|it| it.role == Role::Button || it.role.is_menu_item())
                .map(|it| it.name.clone())
                .collect();
            may_be_marked(letter, &control.name, &names)
        }
    }
}

/// For a name whose mark is not known. A letter that starts a word is marked before one that does not.
pub fn may_be_marked(letter: char, name: &str, rivals: &[String]) -> bool {
    let starts_a_word =
        |name: &str| name.to_lowercase().split([' ', '(']).any(|word| word.trim_start_matches('_').starts_with(letter));
    let has_it = letter.is_alphanumeric() && name.to_lowercase().contains(letter);
    has_it && (starts_a_word(name) || !rivals.iter().any(|rival| starts_a_word(rival)))
}

/// Whether a chord could be a command's shortcut. Those that edit text in every app are none, and Shift+Delete asks first.
pub fn may_be_shortcut(chord: &Chord) -> bool {
    let edits_text = chord.modifiers == [Key::CTRL] && chord.key.to_char().is_some_and(|it| "acflsvxyz".contains(it));
    let has_modifier = chord.modifiers.iter().any(|key| *key != Key::SHIFT);
    let is_function_key = chord.key.name().is_some_and(|name| name.len() > 1 && name.starts_with('F'));
    (has_modifier || is_function_key) && !edits_text && !chord.key.moves_selection()
}

/// Whether a binding such as `d;<Alt>e:d;<Primary>d` or `Ctrl+Return` ends in this chord.
pub fn is_shortcut(chord: &Chord, binding: &str) -> bool {
    let last = binding.rsplit(';').next().unwrap_or_default().replace("<Primary>", "ctrl+").replace('<', "");
    let folded = |key: Key| {
        if key.is_enter() {
            Key::ENTER
        } else {
            key.to_char().map_or(key, |it| Key::from_char(it.to_ascii_lowercase()))
        }
    };
    let is_the_same = |own: &Chord| {
        let has_its_modifiers =
            own.modifiers.len() == chord.modifiers.len() && own.modifiers.iter().all(|it| chord.holds(*it));
        has_its_modifiers && folded(own.key) == folded(chord.key)
    };
    parse_keys(&last.replace('>', "+")).is_ok_and(|own| own.iter().any(is_the_same))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortcut_is_known_in_each_toolkits_spelling() {
        for (keys, binding, is_it) in [
            ("ctrl+d", "d;<Alt>e:d;<Primary>d", true),
            ("ctrl+KP_Enter", "Ctrl+Return", true),
            ("ctrl+shift+d", "Ctrl+D", false),
            ("F8", "F8", true),
            ("ctrl+d", "", false),
        ] {
            let chord = &parse_keys(keys).unwrap()[0];
            assert_eq!(may_be_shortcut(chord) && is_shortcut(chord, binding), is_it, "{keys} and {binding}");
        }
    }
}
