//! What must stay out of a trace: the texts themselves, and the fields that may show them.

use std::{cell::RefCell, collections::BTreeMap};

use aquarium_protocols::{Rect, element::State, window::WindowId};
use serde_json::Value;

use crate::{a11y::Tree, dispatch::Context, masks::Masks};

/// Anything shorter is part of too many harmless words to be searched for.
pub const MIN_SEARCHED_CHARS: usize = 4;

pub const NUMBERED_START: &str = "‹secret ";

#[derive(Default)]
pub struct Secrets {
    texts: RefCell<Vec<String>>,
    masks: RefCell<Masks>,
    /// For each window that was sent one, where its secret fields were last seen.
    fields: RefCell<BTreeMap<WindowId, Vec<Rect>>>,
}

impl Secrets {
    /// From 1, and the same for the same text.
    pub fn number(&self, text: &str) -> usize {
        let mut texts = self.texts.borrow_mut();
        if let Some(index) = texts.iter().position(|known| known == text) {
            return index + 1;
        }
        // What was typed may have gone to several fields.
        let parts = text.split(['\n', '\r', '\t']).filter(|part| part.trim().chars().count() >= MIN_SEARCHED_CHARS);
        parts.for_each(|part| self.masks.borrow_mut().add(part));
        texts.push(text.into());
        texts.len()
    }

    pub fn scrub(&self, text: &str) -> String {
        let mut text = text.into();
        self.masks.borrow().text(&mut text);
        text
    }

    /// Where a whole secret stood its number is left, so that a script can put it back.
    pub fn scrub_argument(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_argument(item)),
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
        self.fields.borrow_mut().entry(window).or_default();
    }

    pub fn may_show(&self) -> bool {
        !self.fields.borrow().is_empty()
    }

    pub fn areas(&self) -> Vec<Rect> {
        self.fields.borrow().values().flatten().copied().collect()
    }

    /// Looks where the fields are now. A window that does not answer keeps its last places.
    pub async fn locate(&self, context: &Context<'_>) {
        if !self.may_show() {
            return;
        }
        let Ok(open) = context.session.windows().await else { return };
        self.fields.borrow_mut().retain(|id, _| open.iter().any(|window| window.id == *id));
        for window in &open {
            if self.fields.borrow().contains_key(&window.id)
                && let Some(tree) = super::step::quick_tree(context, window).await
            {
                self.fields.borrow_mut().insert(window.id, secret_fields(&tree));
            }
        }
    }
}

fn secret_fields(tree: &Tree) -> Vec<Rect> {
    tree.nodes.iter().filter(|node| node.is(State::Password)).filter_map(|node| node.visible).collect()
}
