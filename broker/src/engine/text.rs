//! Reading all of an element's text, of which a tree holds only the start.

use aquarium_elements::{
    Found, Gap, Presence, Reach, drawn,
    outline::{is_blank_cell, share_a_row},
};
use aquarium_protocols::{Result, element::State, limits::MAX_READ_CHARS, role::Role};

use super::Driver;

#[derive(Default)]
pub struct WholeText {
    pub text: String,
    /// Why there may be more.
    pub doubt: Option<&'static str>,
}

impl Driver<'_> {
    /// A field's or a paragraph's own text. Never a password's.
    pub async fn own_text(&self, node: &Found) -> Result<WholeText> {
        let is_named_by_text = node.role.is_static_text() || node.role == Role::Cell;
        let start =
            node.value.clone().unwrap_or_else(|| if is_named_by_text { node.name.clone() } else { String::new() });
        if !node.is_text_cut {
            return Ok(WholeText { text: start, doubt: None });
        }
        let whole = if node.has_text { self.ask(node, self.source().text(node, MAX_READ_CHARS)).await? } else { None };
        Ok(match whole {
            Some(whole) => {
                WholeText { text: whole.text, doubt: whole.is_cut.then_some("a text is too long to read whole") }
            }
            None => WholeText { text: start, doubt: Some("only the start of a text could be read") },
        })
    }

    /// An element with what is scrolled away inside it. If that cannot be had, the element as it is, and why.
    pub async fn with_all_inside(&self, node: Found) -> Result<(Found, Option<Gap>)> {
        let is_whole = node.tree.reach == Reach::Everything || node.tree.out_of_view == 0;
        let shows_whole = node.bounds == node.visible && (node.role.is_control() || node.role.is_static_text());
        if is_whole || shows_whole || node.role == Role::Textbox {
            return Ok((node, None));
        }
        let whole = self.tree(node.window().id, Reach::Everything).await?;
        Ok(match whole.as_ref().and_then(|tree| tree.find(&node.id)) {
            Some(whole) => (whole, None),
            None => (node, Some(whole.and_then(|tree| tree.gap()).unwrap_or(Gap::Changed))),
        })
    }

    /// All the text of an element and of what is in it, a line for each. A table's rows have tabs.
    pub async fn whole_text(&self, root: &Found) -> Result<WholeText> {
        if root.is_from_pixels() && root.parent.is_none() {
            return Ok(WholeText { text: drawn::text(&root.tree), doubt: root.gap.map(Gap::reason) });
        }
        if root.is(State::Password)
            || (root.value.is_some() && !root.is(State::Offscreen))
            || root.role == Role::Textbox
        {
            return self.own_text(root).await;
        }
        let mut whole = WholeText { text: String::new(), doubt: root.gap_inside().map(Gap::reason) };
        let mut last: Option<Found> = None;
        let is_read = |node: &Found| match node.index == root.index {
            true => node.parent.is_some(),
            false => node.presence != Presence::InClosedMenu && !is_blank_cell(node),
        };
        // A cell of a document's table is named after its address, and has its text in paragraphs.
        let is_an_address = |it: &Found| {
            it.role == Role::Cell && it.profile.reading.has_spreadsheets && it.descendants().next().is_some()
        };
        for node in root.self_and_descendants().filter(|node| is_read(node) && !is_an_address(node)) {
            let own = self.own_text(&node).await?;
            whole.doubt = whole.doubt.or(own.doubt);
            let is_named_by_text = node.role.is_static_text() || node.role == Role::Cell || node.value.is_none();
            let line = match node.name.as_str() {
                name if own.text.is_empty() && node.role != Role::Cell => name.into(),
                name if is_named_by_text || name.is_empty() => own.text,
                name => format!("{name}: {}", own.text),
            };
            if !line.is_empty() {
                whole.text.extend(last.as_ref().map(|last| if share_a_row(last, &node) { '\t' } else { '\n' }));
                whole.text.push_str(&line);
                last = Some(node);
            }
        }
        Ok(whole)
    }
}
