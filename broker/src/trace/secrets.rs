//! What must stay out of a trace: the texts themselves, and the fields that may show them.

use std::{cell::RefCell, collections::BTreeMap};

use aquarium_protocols::{Rect, element::State, text::quote, window::WindowId};
use serde_json::Value;

use crate::{a11y::Tree, dispatch::Context};

/// Anything shorter is part of too many harmless words to be searched for.
const MIN_SEARCHED_CHARS: usize = 4;
const STAND_IN: &str = "‹secret›";

#[derive(Default)]
pub struct Secrets {
    texts: RefCell<Vec<String>>,
    /// For each window that was sent one, where its secret fields were last seen.
    fields: RefCell<BTreeMap<WindowId, Vec<Rect>>>,
}

impl Secrets {
    /// From 1, and the same for the same text.
    pub fn number(&self, text: &str) -> usize {
        let mut texts = self.texts.borrow_mut();
        texts.iter().position(|known| known == text).map_or_else(
            || {
                texts.push(text.into());
                texts.len()
            },
            |index| index + 1,
        )
    }

    /// Its lines and fields count too, and so does the form that answers quote it in.
    fn spellings(&self) -> Vec<String> {
        let texts = self.texts.borrow();
        let parts = texts.iter().flat_map(|text| text.split(['\n', '\r', '\t']));
        let quoted = |part: &str| quote(part).strip_prefix('"').and_then(|it| it.strip_suffix('"').map(String::from));
        let searched = parts.filter(|part| part.trim().chars().count() >= MIN_SEARCHED_CHARS);
        searched.flat_map(|part| quoted(part).into_iter().chain([part.into()])).collect()
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.spellings().iter().any(|secret| text.contains(secret))
    }

    pub fn scrub(&self, text: &str) -> String {
        self.spellings().iter().fold(text.into(), |text, secret| text.replace(secret, STAND_IN))
    }

    pub fn scrub_value(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item)),
            _ => {}
        }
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
