//! Finding text within elements, and reading what is selected and how it is formatted.

use std::{ops::Range, rc::Rc};

use aquarium_elements::{Found, Gap, Presence, Tree, raw::RawRole, sheet, text::WholeText};
use aquarium_protocols::{Rect, Result, element::Format, limits::MAX_READ_CHARS, role::Role, text::quote_short};

use super::{Elements, Selected, only_drawn};

const MAX_TOLD_CHARS: usize = 80;
/// Firefox pads each character beyond the BMP with this, so that its offsets count UTF-16 units.
const PADDING: char = '\u{feff}';

/// Where `wanted` occurs in a toolkit's text, in that toolkit's offsets.
fn occurrences(text: &str, wanted: &str, counts_utf16: bool) -> Vec<Range<i32>> {
    let pad = |c: char| std::iter::once(c).chain((c.len_utf16() > 1 && text.contains(PADDING)).then_some(PADDING));
    let wanted: String = wanted.chars().flat_map(pad).collect();
    let length = |part: &str| if counts_utf16 { part.encode_utf16().count() } else { part.chars().count() } as i32;
    let (mut counted, mut offset) = (0, 0);
    let place = |(at, _): (usize, &str)| {
        offset += length(&text[std::mem::replace(&mut counted, at)..at]);
        offset..offset + length(&wanted)
    };
    text.match_indices(&wanted).map(place).collect()
}

/// The elements within one that have text of their own. What a field holds is not listed again under it.
fn texts_in(root: &Found) -> Vec<Found> {
    let is_field = |it: &Found| it.has_text && (it.role == Role::Textbox || it.role == Role::Terminal);
    let is_own = |it: &Found| !it.ancestors().any(|above| above.index >= root.index && is_field(&above));
    root.self_and_descendants()
        .filter(|it| it.has_text && it.presence != Presence::InClosedMenu && is_own(it))
        .collect()
}

/// Like [`texts_in`], and no words come twice.
fn runs_in(root: &Found) -> Vec<Found> {
    let is_run = |node: &Found| !node.profile.reading.has_text_runs || node.descendants().all(|it| !it.has_text);
    texts_in(root).into_iter().filter(is_run).collect()
}

/// A window's selection is that of the field or the document that has the focus. Other fields keep their old ones.
fn where_selected(root: &Found) -> Found {
    let focused = root.tree.focused().filter(|_| root.parent.is_none());
    let holder =
        focused.iter().flat_map(Found::self_and_ancestors).find(|it| matches!(it.role, Role::Textbox | Role::Document));
    holder.unwrap_or(root.clone())
}

impl Elements<'_> {
    /// Each element within `root` that has `text`, and where in its own text.
    pub(crate) async fn occurrences_in(&self, root: &Found, text: &str) -> Result<Vec<(Found, Range<i32>)>> {
        let (mut found, trimmed) = (Vec::new(), text.trim());
        let may_hold = |it: &Found| {
            it.is_text_cut || [Some(&it.name), it.value.as_ref()].iter().flatten().any(|it| it.contains(trimmed))
        };
        for node in texts_in(root).into_iter().filter(may_hold) {
            let whole = self.text_between(&node, 0..MAX_READ_CHARS as i32).await?;
            let places = occurrences(&whole, text, node.profile.reading.counts_utf16);
            // Chromium gives the same words for a holder and for the run of text in it.
            if !places.is_empty() && node.profile.reading.has_text_runs {
                found.retain(|(outer, _): &(Found, _)| !outer.contains(&node));
            }
            found.extend(places.into_iter().map(|place| (node.clone(), place)));
        }
        Ok(found)
    }

    pub async fn selected_text(&self, root: &Found) -> Result<WholeText> {
        if root.is_from_pixels() {
            let hint = "Read the primary selection with agent_clipboard.";
            return Err(only_drawn(root, "its selection is not known", hint));
        }
        let (mut parts, mut last) = (Vec::new(), None::<Found>);
        for node in runs_in(&where_selected(root)) {
            let selection = self.selection(&node).await?.unwrap_or_default();
            if !selection.is_empty() {
                let text = self.text_between(&node, selection).await?;
                let is_below =
                    |last: &Found| last.bounds.zip(node.bounds).is_none_or(|(a, b)| a.bottom() <= b.centre().y);
                parts.extend(last.as_ref().is_some_and(is_below).then(|| "\n".to_owned()));
                parts.push(text.replace([PADDING, '\u{fffc}'], ""));
                last = Some(node);
            }
        }
        Ok(WholeText { text: parts.concat(), doubt: root.gap_inside().map(Gap::reason) })
    }

    /// What is selected where a window has its focus, in a line.
    pub(super) async fn selection_line(&self, tree: &Rc<Tree>) -> Result<Option<String>> {
        let field = tree.focused().filter(|it| it.has_text && it.is_editable() && it.role != Role::Cell);
        // A document keeps its selection while the focus is on a tool, or in a dialog.
        let is_document = |it: &Found| matches!(it.raw_role, RawRole::DocumentText | RawRole::DocumentPresentation);
        let document = tree
            .all()
            .find(|it| is_document(it) && it.is_editable() && field.as_ref().is_none_or(|own| it.contains(own)));
        if let Some(holder) = document.or(field) {
            let text = self.selected_text(&holder).await?.text;
            // A text document describes only the paragraphs that show.
            let may_go_on = holder.raw_role == RawRole::DocumentText && text.contains('\n');
            let more = if may_go_on { ", as far as it shows" } else { "" };
            return Ok((!text.is_empty()).then(|| quote_short(&text, MAX_TOLD_CHARS) + more));
        }
        let Some(sheet) = sheet::in_tree(tree) else { return Ok(None) };
        Ok(self.selected_cells(&sheet).await?.map(|selected| match selected {
            Selected::Range(range) => range.to_string(),
            Selected::Scattered(words) => words,
        }))
    }

    /// Of all the text in an element, or of what is selected there. A window stands for its document.
    pub async fn formats(&self, root: &Found, is_of_selection: bool) -> Result<Vec<Format>> {
        if root.is_from_pixels() {
            return Err(only_drawn(root, "its formats are not known", "Look with agent_screenshot."));
        }
        let is_shown = |it: &Found| root.parent.is_none() && it.is_shown_document();
        let document = root.descendants().filter(is_shown).max_by_key(|it| it.visible.map(Rect::area));
        let mut all = Vec::new();
        for node in runs_in(&if is_of_selection { where_selected(root) } else { document.unwrap_or(root.clone()) }) {
            let offsets = if is_of_selection { self.selection(&node).await?.unwrap_or_default() } else { 0..i32::MAX };
            let runs = if offsets.is_empty() { Vec::new() } else { self.formats_of(&node, offsets).await? };
            all.extend(runs.into_iter().filter(|it| node.index == root.index || !it.text.is_empty()));
        }
        Ok(all)
    }

    pub(super) async fn formats_of(&self, node: &Found, offsets: Range<i32>) -> Result<Vec<Format>> {
        let runs = self.ask(node, self.source.formats(node, offsets)).await?.unwrap_or_default();
        let cell = node.is_spreadsheet_cell().then(|| node.name.clone());
        Ok(runs.into_iter().map(|run| Format { cell: cell.clone(), ..run }).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::occurrences;

    #[test]
    fn offsets_are_the_toolkits_own() {
        assert_eq!(occurrences("😀 a a", "a", false), [2..3, 4..5]);
        assert_eq!(occurrences("😀 a a", "a", true), [3..4, 5..6]);
        assert_eq!(occurrences("😀\u{feff} a 😀\u{feff} a", "😀 a", false), [0..4, 5..9]);
    }
}
