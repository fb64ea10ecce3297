//! Recognising a file dialog, and its parts.

use std::{path::Path, rc::Rc};

use aquarium_protocols::{role::Role, selector::loose_name, window::WindowInfo};

use crate::{
    Found, Tree,
    raw::{Flags, RawRole},
};

const SAVING: &[&str] = &["save", "export", "speichern", "enregistrer", "guardar", "сохранить", "保存"];
const CHOOSING: &[&str] =
    &["open", "select", "choose", "upload", "import", "extract", "öffnen", "ouvrir", "abrir", "открыть", "打开"];
const PLACES_AND_COLUMNS: &[&str] = &["recent", "home", "other locations", "name", "size", "modified", "accessed"];

fn has_word(text: &str, words: &[&str]) -> bool {
    let text = loose_name(text);
    words.iter().any(|word| text.contains(word))
}

pub struct FileDialog {
    pub window: WindowInfo,
    pub tree: Option<Rc<Tree>>,
    /// With no tree, the words on the button that accepts it.
    drawn_button: String,
}

impl FileDialog {
    /// With no tree, only its title tells.
    pub fn recognise(window: &WindowInfo, tree: Option<Rc<Tree>>) -> Option<Self> {
        let is_titled_so = has_word(&window.title, SAVING) || has_word(&window.title, CHOOSING);
        let is_one = match &tree {
            Some(tree) => {
                let is_marked = |node: Found| {
                    node.raw_role == RawRole::FileChooser
                        || node.profile.reading.file_dialog_names.contains(&loose_name(&node.name).as_str())
                };
                let lists_files = tree.all().any(|it| matches!(it.role, Role::Table | Role::Tree | Role::List));
                tree.all().any(is_marked) || (is_titled_so && window.parent.is_some() && lists_files)
            }
            None => is_titled_so,
        };
        is_one.then(|| Self { window: window.clone(), tree, drawn_button: String::new() })
    }

    /// For one with neither a tree nor a title that tells: it has the columns of a list of files, and a button to accept.
    pub fn recognise_drawn(words: &Rc<Tree>) -> Option<Self> {
        let is_word = |it: &Found, words: &[&str]| words.contains(&loose_name(&it.name).as_str());
        let button = words.all().rfind(|it| it.parent.is_some() && (is_word(it, SAVING) || is_word(it, CHOOSING)))?;
        let lists_files = words.all().filter(|it| has_word(&it.name, PLACES_AND_COLUMNS)).count() > 1;
        lists_files.then(|| Self { window: words.window.clone(), tree: None, drawn_button: button.name.clone() })
    }

    /// The field that takes a file's name or its path.
    pub fn field(&self) -> Option<Found> {
        let fields: Vec<Found> =
            self.tree.as_ref()?.all().filter(|it| it.role == Role::Textbox && it.is_editable()).collect();
        let is_for_names = |field: &&Found| has_word(&field.name, &["name", "location", "directory"]);
        let focused = fields.iter().find(|field| field.flags.contains(Flags::FOCUSED));
        focused.or(fields.iter().find(is_for_names)).cloned()
    }

    /// Whether accepting it now would take this path from its field.
    pub fn holds(&self, path: &Path) -> bool {
        let counts =
            |field: &Found| field.flags.contains(Flags::FOCUSED) || !field.profile.acting.forgets_paths_unfocused;
        self.field().filter(counts).is_some_and(|field| field.value.as_ref().is_some_and(|it| Path::new(it) == path))
    }

    pub fn accept_button(&self) -> Option<Found> {
        let buttons: Vec<Found> = self.tree.as_ref()?.all().filter(|it| it.role == Role::Button).collect();
        let is_named_so = |it: &&Found| has_word(&it.name, SAVING) || has_word(&it.name, CHOOSING) || it.name == "OK";
        let default = buttons.iter().find(|button| button.flags.contains(Flags::IS_DEFAULT));
        default.or(buttons.iter().rfind(is_named_so)).cloned()
    }

    pub fn saves(&self) -> bool {
        has_word(&self.window.title, SAVING)
            || has_word(&self.drawn_button, SAVING)
            || self.accept_button().is_some_and(|it| has_word(&it.name, SAVING))
    }
}

/// The button with which a question about an existing file agrees to replace it.
pub fn replace_button(question: &Rc<Tree>) -> Option<Found> {
    const YES: &[&str] = &["replace", "overwrite", "yes", "ersetzen", "ja", "remplacer", "oui", "reemplazar", "sí"];
    question.all().find(|it| it.role == Role::Button && YES.contains(&loose_name(&it.name).as_str()))
}

/// Whether a window that a file dialog has opened is a form, such as a format's options. The app has then taken the path.
pub fn asks_for_options(window: &Rc<Tree>) -> bool {
    let is_setting =
        |it: &Found| it.role.is_checkable() || matches!(it.role, Role::Combobox | Role::Slider | Role::SpinButton);
    // A question may have one box, for "Do not ask again".
    window.all().filter(is_setting).count() > 1 && replace_button(window).is_none()
}
