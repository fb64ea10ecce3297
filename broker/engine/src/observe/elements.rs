//! Asking an app about one element. An answer of `None` means that the element has gone, or has no such thing.

use std::{ops::Range, rc::Rc};

use aquarium_elements::{
    Found, Gap, NodeId, Reach,
    build::content,
    raw::Flags,
    sheet,
    text::{self, WholeText},
    verify::{Asked, Held, Verdict, verify},
};
use aquarium_protocols::{Result, element::State, limits::MAX_READ_CHARS, role::Role};

use super::{Link, Trees, trees::unreadable};
use crate::ports::{Fault, Number, Probe, Reply, Source};

pub(crate) const UNTOLD_RESULT: &str = "a formula has no text, and may show an error that the sheet does not describe";

pub struct Elements<'a> {
    link: Rc<Link<'a>>,
    trees: Rc<Trees<'a>>,
    pub(super) source: &'a dyn Source,
}

impl<'a> Elements<'a> {
    pub(super) fn new(link: &Rc<Link<'a>>, trees: &Rc<Trees<'a>>) -> Self {
        Self { link: link.clone(), trees: trees.clone(), source: link.source }
    }

    pub(super) async fn ask<T>(&self, node: &Found, question: impl Future<Output = Reply<T>>) -> Result<Option<T>> {
        if node.is_from_pixels() {
            return Ok(None);
        }
        match self.link.ask(node.window(), question).await? {
            Ok(answer) => Ok(Some(answer)),
            Err(Fault::Missing) => Ok(None),
            // Some toolkits answer for an object that has gone as they do for any other error.
            Err(fault) => {
                match self.trees.read(node.window().id, Reach::InView).await?.and_then(|it| it.find(&node.id)) {
                    Some(_) => Err(unreadable(&node.label(), &fault)),
                    None => Ok(None),
                }
            }
        }
    }

    pub(super) async fn probe(&self, node: &Found) -> Result<Option<Probe>> {
        self.ask(node, self.source.probe(node)).await
    }

    pub(crate) async fn has_gone(&self, node: &Found) -> bool {
        !node.is_from_pixels() && matches!(self.probe(node).await, Ok(None))
    }

    pub(crate) async fn is_focused(&self, node: &Found) -> Result<Option<bool>> {
        Ok(self.probe(node).await?.map(|now| now.flags.contains(Flags::FOCUSED)))
    }

    /// Whether it is selected, or has the focus.
    pub(crate) async fn is_current(&self, node: &Found) -> Result<bool> {
        Ok(self.probe(node).await?.is_some_and(|now| now.flags.intersects(Flags::FOCUSED | Flags::SELECTED)))
    }

    /// The field of an element's app that has the focus, even if it is in no tree.
    pub(crate) async fn focused_field(&self, near: &Found) -> Result<Option<NodeId>> {
        self.ask(near, self.source.focused_field(near)).await
    }

    /// Whether the app itself shows dots. That a field was once sent a secret does not count.
    pub async fn hides_its_text(&self, field: &Found) -> Result<bool> {
        Ok(self.probe(field).await?.is_some_and(|now| content::hides_its_text(now.role, &field.actions, field.profile)))
    }

    /// From now on the field is read as a password is: not at all.
    pub(crate) fn keep_secret(&self, field: &Found) {
        self.source.keep_secret(field);
        self.trees.forget();
    }

    pub async fn url(&self, document: &Found) -> Result<Option<String>> {
        self.ask(document, self.source.url(document)).await
    }

    pub(crate) async fn actions(&self, node: &Found) -> Result<Vec<String>> {
        Ok(self.ask(node, self.source.actions(node)).await?.unwrap_or_default())
    }

    pub(crate) async fn key_binding(&self, node: &Found) -> Result<Option<String>> {
        self.ask(node, self.source.key_binding(node)).await
    }

    /// `id` is the element's own, or that of one of its scroll bars.
    pub(crate) async fn number(&self, node: &Found, id: &NodeId) -> Result<Option<Number>> {
        self.ask(node, self.source.number(node, id)).await
    }

    pub async fn text_length(&self, field: &Found) -> Result<Option<usize>> {
        self.ask(field, self.source.text_length(field)).await
    }

    /// The start of an element's own text. Empty if it has none.
    pub(crate) async fn text(&self, node: &Found, max_chars: usize) -> Result<String> {
        let text = if node.has_text { self.ask(node, self.source.text(node, max_chars)).await? } else { None };
        Ok(text.unwrap_or_default().text)
    }

    /// The offsets are the toolkit's own.
    pub(crate) async fn text_between(&self, node: &Found, offsets: Range<i32>) -> Result<String> {
        Ok(self.ask(node, self.source.text_between(node, offsets)).await?.unwrap_or_default())
    }

    pub(crate) async fn selection(&self, node: &Found) -> Result<Option<Range<i32>>> {
        self.ask(node, self.source.selection(node)).await
    }

    /// Like [`text::of`], and asks the app for what the tree lacks.
    pub async fn whole_text(&self, node: &Found) -> Result<WholeText> {
        let own = text::of(node);
        if let Some((sheet, place)) = node.ancestors().next().zip(sheet::place_of(node)).filter(|_| own.text.is_empty())
        {
            return Ok(WholeText { doubt: self.cell(&sheet, place).await?.formula.map(|_| UNTOLD_RESULT), ..own });
        }
        let can_ask = node.has_text && node.is_text_cut && node.own_text.as_ref().is_some_and(|it| it.is_cut);
        let whole = if can_ask { self.ask(node, self.source.text(node, MAX_READ_CHARS)).await? } else { None };
        Ok(whole.as_ref().map_or(own, WholeText::from))
    }

    /// Whether a field, a paragraph or a cell holds a text.
    pub(crate) async fn holds(&self, field: &Found, asked: Asked<'_>) -> Result<Verdict> {
        let held = match field.is(State::Password) {
            true => self.text_length(field).await?.map(Held::Length),
            false => Some(self.whole_text(field).await?).filter(|it| it.doubt.is_none()).map(|it| Held::Text(it.text)),
        };
        Ok(verify(asked, &held.unwrap_or(Held::Unknown)))
    }

    /// An element with what is scrolled away inside it. If that cannot be had, the element as it is, and why.
    pub async fn with_all_inside(&self, node: Found) -> Result<(Found, Option<Gap>)> {
        let shows_whole = node.bounds == node.visible && (node.role.is_control() || node.role.is_static_text());
        if node.tree.is_whole() || shows_whole || node.role == Role::Textbox {
            return Ok((node, None));
        }
        let whole = self.trees.read(node.window().id, Reach::Everything).await?;
        Ok(match whole.as_ref().and_then(|tree| tree.find(&node.id)) {
            Some(whole) => (whole, None),
            None => (node, Some(whole.and_then(|tree| tree.gap()).unwrap_or(Gap::Changed))),
        })
    }
}
