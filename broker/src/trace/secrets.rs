//! What must stay out of a trace: the texts themselves, and the fields that may show them.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use aquarium_elements::{Found, Tree, target::Identity};
use aquarium_protocols::{
    Rect,
    element::State,
    role::Role,
    text::quote,
    window::{WindowId, WindowInfo},
};
use serde_json::Value;

use super::format::Arguments;
use crate::base::{
    masks::Masks,
    secrets::{self, MIN_SEARCHED_CHARS},
};

pub const NUMBERED_START: &str = "‹secret ";

#[derive(Default)]
pub struct Secrets {
    texts: RefCell<Vec<String>>,
    /// Also for what went into password fields. An answer may show that, and a trace may not.
    masks: RefCell<Masks>,
    /// For each window that was sent one, where its secret fields were last seen.
    areas: RefCell<BTreeMap<WindowId, Vec<Rect>>>,
    known_fields: RefCell<Vec<Identity>>,
}

impl Secrets {
    /// From 1, and the same for the same text.
    pub fn number(&self, text: &str) -> usize {
        let mut texts = self.texts.borrow_mut();
        if let Some(index) = texts.iter().position(|known| known == text) {
            return index + 1;
        }
        for part in secrets::parts_of(text).filter(|part| part.trim().chars().count() >= MIN_SEARCHED_CHARS) {
            self.masks.borrow_mut().add(part);
        }
        texts.push(text.into());
        texts.len()
    }

    pub fn scrub(&self, text: &str) -> String {
        let mut text = secrets::masked(text);
        self.masks.borrow().text(&mut text);
        text
    }

    /// Where a whole secret stood its number is left, so that a script can put it back.
    pub fn scrub_arguments(&self, args: &mut Arguments) {
        for value in args.values_mut() {
            self.scrub_argument(value);
        }
    }

    fn scrub_argument(&self, value: &mut Value) {
        match value {
            Value::Array(items) => {
                for item in items {
                    self.scrub_argument(item);
                }
            }
            Value::Object(arguments) => self.scrub_arguments(arguments),
            Value::String(text) if !text.contains(NUMBERED_START) => *text = self.numbered(text, 0),
            _ => {}
        }
    }

    /// Piece by piece, so that a secret such as "secret" is not found again in a stand-in.
    fn numbered(&self, text: &str, first: usize) -> String {
        let is_in_it =
            |(_, secret): &(usize, String)| secret.chars().count() >= MIN_SEARCHED_CHARS && text.contains(secret);
        let found = self.texts.borrow().iter().cloned().enumerate().skip(first).find(is_in_it);
        let Some((index, secret)) = found else { return self.scrub(text) };
        let pieces: Vec<String> = text.split(&secret).map(|piece| self.numbered(piece, index + 1)).collect();
        pieces.join(&format!("{NUMBERED_START}{}›", index + 1))
    }

    pub fn note_window(&self, window: WindowId) {
        self.areas.borrow_mut().entry(window).or_default();
    }

    pub fn may_show(&self) -> bool {
        !self.areas.borrow().is_empty()
    }

    pub fn areas(&self) -> Vec<Rect> {
        self.areas.borrow().values().flatten().copied().collect()
    }

    /// Those of the open windows that were sent a secret. The others are forgotten.
    pub fn windows_among<'a>(&self, open: &'a [WindowInfo]) -> Vec<&'a WindowInfo> {
        self.areas.borrow_mut().retain(|id, _| open.iter().any(|window| window.id == *id));
        open.iter().filter(|window| self.areas.borrow().contains_key(&window.id)).collect()
    }

    /// The password fields of a tree, and those that were password fields until they were made to show their text. An
    /// app may make such a field anew, so it is known by its name as well.
    pub fn fields_in(&self, tree: &Rc<Tree>) -> Vec<Found> {
        let mut known = self.known_fields.borrow_mut();
        let is_known = |known: &[Identity], node: &Found| {
            let is_namesake =
                |it: &Identity| it.window == node.window().id && !it.name.is_empty() && it.name == node.name;
            known.iter().any(|it| it.id == node.id || is_namesake(it))
        };
        let mut fields = Vec::new();
        for node in tree.all().filter(|node| node.is(State::Password) || node.role == Role::Textbox) {
            if node.is(State::Password) && known.iter().all(|it| it.id != node.id) {
                known.push(Identity::of(&node));
            }
            if is_known(&known, &node) {
                fields.push(node);
            }
        }
        fields
    }

    /// Notes where a window shows secrets, and keeps what its secret fields show out of the trace's texts.
    pub fn locate_in(&self, tree: &Rc<Tree>) {
        let fields = self.fields_in(tree);
        for shown in fields.iter().filter_map(|field| field.value.as_deref()).filter(|shown| !shown.is_empty()) {
            // A short one is hidden only where it stands as a field's value.
            let is_searchable = shown.chars().count() >= MIN_SEARCHED_CHARS;
            self.masks.borrow_mut().add(&if is_searchable { shown.into() } else { format!("= {}", quote(shown)) });
        }
        let has_secret = |text: &String| self.scrub(text) != *text;
        let echoes =
            tree.all().skip(1).filter(|node| has_secret(&node.name) || node.value.as_ref().is_some_and(has_secret));
        let areas = fields.into_iter().chain(echoes).filter_map(|node| node.visible).collect();
        self.areas.borrow_mut().insert(tree.window.id, areas);
    }
}
