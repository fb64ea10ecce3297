//! The letters that press a control: with Alt, and alone in a menu or among a dialog's buttons.

use std::rc::Rc;

use aquarium_protocols::{keys::Key, role::Role};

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
    let is_on_a_button = focused.as_ref().is_none_or(|it| it.role == Role::Button || !it.role.is_control());
    let is_typing = focused.as_ref().is_some_and(|it| it.is_editable() || it.is_in_page());
    let is_in_reach = |node: &Found| match node.role {
        _ if !node.is_pressable() || node.presence == Presence::InClosedMenu => false,
        _ if has_alt => true,
        Role::Button => is_on_a_button && !is_typing && dialog_of(node).is_some(),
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
