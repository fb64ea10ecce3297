//! Reading all of an element's text, of which a tree may hold only a part.

use aquarium_elements::{
    Found, Gap, Reach,
    text::{self, WholeText},
};
use aquarium_protocols::{Result, limits::MAX_READ_CHARS, role::Role};

use super::Driver;

pub(super) const UNTOLD_RESULT: &str = "a formula has no text, and may show an error that the sheet does not describe";

impl Driver<'_> {
    /// Like [`text::of`], and asks the app for what the tree lacks.
    pub async fn whole_text(&self, node: &Found) -> Result<WholeText> {
        let own = text::of(node);
        if node.is_spreadsheet_cell() && own.text.is_empty() {
            let formula = self.ask(node, self.source().formula(node)).await?;
            return Ok(WholeText { doubt: formula.map(|_| UNTOLD_RESULT), ..own });
        }
        let can_ask = node.has_text && node.is_text_cut && node.own_text.as_ref().is_some_and(|it| it.is_cut);
        let whole = if can_ask { self.ask(node, self.source().text(node, MAX_READ_CHARS)).await? } else { None };
        Ok(whole.as_ref().map_or(own, WholeText::from))
    }

    /// An element with what is scrolled away inside it. If that cannot be had, the element as it is, and why.
    pub async fn with_all_inside(&self, node: Found) -> Result<(Found, Option<Gap>)> {
        let shows_whole = node.bounds == node.visible && (node.role.is_control() || node.role.is_static_text());
        if node.tree.is_whole() || shows_whole || node.role == Role::Textbox {
            return Ok((node, None));
        }
        let whole = self.tree(node.window().id, Reach::Everything).await?;
        Ok(match whole.as_ref().and_then(|tree| tree.find(&node.id)) {
            Some(whole) => (whole, None),
            None => (node, Some(whole.and_then(|tree| tree.gap()).unwrap_or(Gap::Changed))),
        })
    }
}
